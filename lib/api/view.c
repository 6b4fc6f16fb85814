#include "exec/array.h"

#include "base/error.h"

#include <inttypes.h>

clplace_status clp_axis_read(int given, int rank, int *axis)
{
    if (given < -rank || given >= rank)
        return clp_fail_argument("there is no axis %d in an array of rank %d", given, rank);
    *axis = given < 0 ? given + rank : given;
    return CLPLACE_OK;
}

static bool is_within(int64_t extent, int64_t start, int64_t count, int64_t step)
{
    if (count <= 0)
        return count == 0;
    if (start < 0 || start >= extent)
        return false;
    const int64_t farthest = step < 0 ? 0 : extent - 1;
    return count - 1 <= (farthest - start) / step;
}

clplace_status clplace_array_slice(const clplace_array *array, int axis, int64_t start,
                                   int64_t count, int64_t step, clplace_array **view)
{
    CLP_TRY(clp_array_begin(view));
    if (!array)
        return clp_fail_argument("the array is NULL");
    CLP_TRY(clp_axis_read(axis, array->view.rank, &axis));
    if (step == 0)
        return clp_fail_argument("a slice's step is 0");
    if (!is_within(array->view.shape[axis], start, count, step))
        return clp_fail_argument("a slice of %" PRId64 " indices from %" PRId64
                                 " in steps of %" PRId64
                                 " does not fit axis %d, whose extent is %" PRId64,
                                 count, start, step, axis, array->view.shape[axis]);
    clplace_array slice = *array;
    slice.view.shape[axis] = count;
    if (clp_view_bytes(&slice.view) > 0)
        clp_view_advance(&slice.view, start * slice.view.strides[axis]);
    if (count > 1)
        slice.view.strides[axis] *= step;
    return clp_array_create(&slice, view);
}

clplace_status clplace_array_transpose(const clplace_array *array, const int *order,
                                       clplace_array **view)
{
    CLP_TRY(clp_array_begin(view));
    if (!array)
        return clp_fail_argument("the array is NULL");
    const int rank = array->view.rank;
    int axes[CLPLACE_MAX_RANK] = {0};
    bool is_taken[CLPLACE_MAX_RANK] = {false};
    for (int i = 0; i < rank; i++) {
        CLP_TRY(clp_axis_read(order ? order[i] : rank - 1 - i, rank, &axes[i]));
        if (is_taken[axes[i]])
            return clp_fail_argument("the order names axis %d twice", axes[i]);
        is_taken[axes[i]] = true;
    }
    clplace_array transposed = *array;
    transposed.view = clp_view_permuted(&array->view, axes);
    return clp_array_create(&transposed, view);
}

/*
 * From the last axis on, each new one takes its extent out of a run of evenly spaced elements. A
 * run that it does not divide must go on along the next old axis.
 */
static bool find_strides(const clp_view *old, clp_view *view)
{
    int next = old->rank - 1;
    int64_t run = 1;
    int64_t stride = (int64_t)clplace_type_size(old->type);
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        for (; run % view->shape[axis] != 0; next--) {
            if (run == 1)
                stride = old->strides[next];
            else if (old->shape[next] > 1 && old->strides[next] != stride * run)
                return false;
            run *= old->shape[next];
        }
        view->strides[axis] = stride;
        stride *= view->shape[axis];
        run /= view->shape[axis];
    }
    return true;
}

clplace_status clplace_array_reshape(const clplace_array *array, int rank, const int64_t *shape,
                                     clplace_array **view)
{
    CLP_TRY(clp_array_begin(view));
    if (!array || array->view.stream)
        return clp_fail_argument("the array is %s", array ? "streamed" : "NULL");
    const clp_view *old = &array->view;
    clplace_array reshaped = *array;
    CLP_TRY(clp_array_layout(old->type, rank, shape, NULL, &reshaped.view));
    reshaped.view.data = old->data;
    reshaped.view.storage = old->storage;
    reshaped.view.offset = old->offset;
    const int64_t bytes = clp_view_bytes(old);
    const bool is_as_large = clp_view_bytes(&reshaped.view) == bytes;
    if (is_as_large && (bytes == 0 || find_strides(old, &reshaped.view)))
        return clp_array_create(&reshaped, view);
    char texts[2][CLP_SHAPE_TEXT_SIZE];
    return clp_fail_argument("an array of shape %s cannot take the shape %s%s",
                             clp_shape_text(texts[0], old->rank, old->shape),
                             clp_shape_text(texts[1], rank, shape),
                             is_as_large ? " without a copy" : "");
}
