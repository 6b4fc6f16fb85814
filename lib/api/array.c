#include "exec/array.h"

clplace_status clplace_array_wrap(void *data, clplace_type type, int rank, const int64_t *shape,
                                  const int64_t *strides, clplace_array **array)
{
    clplace_array model = {0};
    CLP_TRY(clp_array_begin(array));
    CLP_TRY(clp_array_layout(type, rank, shape, strides, &model.view));
    if (!data && clp_view_bytes(&model.view) > 0)
        return clp_fail_argument("the array's data is NULL");
    model.view.data = data;
    return clp_array_create(&model, array);
}

clplace_status clplace_array_wrap_const(const void *data, clplace_type type, int rank,
                                        const int64_t *shape, const int64_t *strides,
                                        clplace_array **array)
{
    CLP_TRY(clplace_array_wrap((void *)data, type, rank, shape, strides, array));
    (*array)->is_read_only = true;
    return CLPLACE_OK;
}

clplace_type clplace_array_type(const clplace_array *array)
{
    return array->view.type;
}

int clplace_array_rank(const clplace_array *array)
{
    return array->view.rank;
}

const int64_t *clplace_array_shape(const clplace_array *array)
{
    return array->view.shape;
}

const int64_t *clplace_array_strides(const clplace_array *array)
{
    return array->view.strides;
}

const void *clplace_array_data(const clplace_array *array)
{
    return array->view.data;
}
