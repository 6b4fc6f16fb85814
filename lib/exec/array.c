#include "exec/array.h"

#include "base/fork.h"
#include "exec/runtime.h"
#include "memory/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room to multiply by any cell size and to add a few buffers without overflow. */
#define MOST_ELEMENTS ((int64_t)1 << 52)
#define WIDEST_SPAN ((int64_t)1 << 60)

struct clp_host_block {
    atomic_int references;
    max_align_t elements[];
};

static clplace_status check_shape(clplace_type type, int rank, const int64_t *shape)
{
    if (clplace_type_size(type) == 0)
        return clp_fail_argument("type %d is not a clplace_type", (int)type);
    if (rank < 1 || rank > CLPLACE_MAX_RANK)
        return clp_fail_argument("rank is %d; it must be 1 to %d", rank, CLPLACE_MAX_RANK);
    if (!shape)
        return clp_fail_argument("the shape is NULL");
    char text[CLP_SHAPE_TEXT_SIZE];
    int64_t elements = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return clp_fail_argument("shape %s has a negative extent",
                                     clp_shape_text(text, rank, shape));
        if (shape[axis] > MOST_ELEMENTS / elements)
            return clp_fail_argument("shape %s is too large: the most is %" PRId64 " elements",
                                     clp_shape_text(text, rank, shape), MOST_ELEMENTS);
        elements *= clp_max(shape[axis], 1);
    }
    return CLPLACE_OK;
}

static clplace_status check_strides(const clp_view *view)
{
    for (int axis = 0; axis < view->rank; axis++) {
        const int64_t most = WIDEST_SPAN / CLPLACE_MAX_RANK / clp_max(view->shape[axis], 1);
        if (view->strides[axis] > most || view->strides[axis] < -most)
            return clp_fail_argument("stride %" PRId64 " is too large for an extent of %" PRId64,
                                     view->strides[axis], view->shape[axis]);
    }
    return CLPLACE_OK;
}

clplace_status clp_array_begin(clplace_array **array)
{
    if (!array)
        return clp_fail_argument("the place for the array is NULL");
    *array = NULL;
    return CLPLACE_OK;
}

clplace_status clp_array_layout(clplace_type type, int rank, const int64_t *shape,
                                const int64_t *strides, clp_view *view)
{
    CLP_TRY(check_shape(type, rank, shape));
    *view = clp_view_dense(NULL, type, rank, shape);
    if (strides)
        memcpy(view->strides, strides, (size_t)rank * sizeof *strides);
    return check_strides(view);
}

clplace_status clp_array_create(const clplace_array *model, clplace_array **array)
{
    *array = malloc(sizeof **array);
    if (!*array)
        return clp_fail_host_memory();
    **array = *model;
    clp_stream_retain(model->view.stream);
    if (model->block)
        atomic_fetch_add(&model->block->references, 1);
    if (model->view.storage) {
        clp_storage_retain(model->view.storage);
        clp_runtime_retain(model->runtime);
    }
    return CLPLACE_OK;
}

static clplace_status allocate_on_host(clplace_array *model, clplace_array **array)
{
    model->block = malloc(sizeof *model->block + (size_t)clp_view_bytes(&model->view));
    if (!model->block)
        return clp_fail_host_memory();
    atomic_init(&model->block->references, 0);
    model->view.data = (char *)model->block->elements;
    const clplace_status status = clp_array_create(model, array);
    if (status != CLPLACE_OK)
        free(model->block);
    return status;
}

clplace_status clp_array_allocate(clplace_runtime *runtime, const clp_home *home, clplace_type type,
                                  const clp_view *model, clplace_array **array)
{
    clplace_array made = {.view = clp_view_dense(NULL, type, model->rank, model->shape)};
    *array = NULL;
    if (!home)
        return allocate_on_host(&made, array);
    made.runtime = runtime;
    CLP_TRY(clp_storage_create(*home, clp_view_bytes(&made.view), &made.view.storage));
    const clplace_status status = clp_array_create(&made, array);
    clp_storage_release(made.view.storage);
    return status;
}

clplace_status clp_array_keep_if(clplace_array **array, clplace_status status)
{
    if (status != CLPLACE_OK) {
        clplace_array_release(*array);
        *array = NULL;
    }
    return status;
}

clplace_status clp_check_device_array(const clplace_array *array, const char *role)
{
    if (!array || !array->view.storage)
        return clp_fail_argument("the %s is %s", role, array ? "not on a device" : "NULL");
    return clp_refuse_if_forked();
}

void clplace_array_release(clplace_array *array)
{
    if (array && array->view.storage && !clp_is_forked()) {
        clp_storage_release(array->view.storage);
        clp_runtime_unref(array->runtime);
    }
    if (array)
        clp_stream_release(array->view.stream);
    if (array && array->block && atomic_fetch_sub(&array->block->references, 1) == 1)
        free(array->block);
    free(array);
}
