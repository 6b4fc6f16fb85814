#include "ops/matmul/shape.h"

#include "base/error.h"
#include "base/type.h"

#include <inttypes.h>
#include <string.h>

/* A result may have as many elements as any other array. */
#define MOST_RESULTS 0x1p52

clp_view clp_matrix_transposed(const clp_view *view)
{
    int order[CLPLACE_MAX_RANK];
    for (int axis = 0; axis < view->rank; axis++)
        order[axis] = axis < view->rank - 2 ? axis : 2 * view->rank - 3 - axis;
    return clp_view_permuted(view, order);
}

static void insert_axis(clp_view *view, int place)
{
    for (int axis = view->rank++; axis > place; axis--) {
        view->shape[axis] = view->shape[axis - 1];
        view->strides[axis] = view->strides[axis - 1];
    }
    view->shape[place] = 1;
    view->strides[place] = 0;
}

/*
 * Returns the view as a stack of matrices of `rank` axes. A vector gets its second axis at
 * `new_axis`.
 */
static clp_view as_stack(const clp_view *view, bool transposes, int new_axis, int rank)
{
    clp_view stack = transposes && view->rank > 1 ? clp_matrix_transposed(view) : *view;
    if (stack.rank == 1)
        insert_axis(&stack, new_axis);
    while (stack.rank < rank)
        insert_axis(&stack, 0);
    return stack;
}

static clplace_status check_types(const clp_view *a, const clp_view *b)
{
    if (a->type == b->type && clp_type_is_float(a->type))
        return CLPLACE_OK;
    return clp_fail_argument("A is %s and B is %s; both must be float32, or both float64",
                             clplace_type_name(a->type), clplace_type_name(b->type));
}

/* Broadcasts the stacks. An error gives only the reason, and the caller adds the shapes. */
static clplace_status find_stack(clp_matmul_shapes *shapes)
{
    const int rank = shapes->a.rank;
    const int64_t *a = shapes->a.shape;
    const int64_t *b = shapes->b.shape;
    if (a[rank - 1] != b[rank - 2])
        return clp_fail_argument("%" PRId64 " columns meet %" PRId64 " rows", a[rank - 1],
                                 b[rank - 2]);
    shapes->stack = clp_region_whole(rank, a);
    shapes->stack.count[rank - 1] = b[rank - 1];
    for (int axis = 0; axis < rank - 2; axis++) {
        if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1)
            return clp_fail_argument("batches of %" PRId64 " and %" PRId64 " do not broadcast",
                                     a[axis], b[axis]);
        shapes->stack.count[axis] = a[axis] == 1 ? b[axis] : a[axis];
    }
    double results = 1;
    for (int axis = 0; axis < rank; axis++)
        results *= (double)clp_max(shapes->stack.count[axis], 1);
    return results > MOST_RESULTS ? clp_fail_argument("the result is too large") : CLPLACE_OK;
}

static clp_region without_vector_axes(const clp_region *stack, bool a_is_vector, bool b_is_vector)
{
    clp_region result = *stack;
    if (a_is_vector)
        result.count[result.rank - 2] = result.count[result.rank - 1];
    if (a_is_vector || b_is_vector)
        result.rank--;
    return result;
}

clplace_status clp_matmul_shapes_find(clp_matmul_shapes *shapes, const clp_view *a,
                                      const clp_view *b, const clplace_matmul_options *options)
{
    CLP_TRY(check_types(a, b));
    const int rank = (int)clp_max(clp_max(a->rank, b->rank), 2);
    shapes->a = as_stack(a, options->transpose_a, 0, rank);
    shapes->b = as_stack(b, options->transpose_b, 1, rank);
    const clplace_status status = find_stack(shapes);
    if (status != CLPLACE_OK) {
        char texts[2][CLP_SHAPE_TEXT_SIZE];
        clp_error_prefix(
            "cannot multiply A of shape %s%s by B of shape %s%s",
            clp_shape_text(texts[0], a->rank, a->shape), options->transpose_a ? " transposed" : "",
            clp_shape_text(texts[1], b->rank, b->shape), options->transpose_b ? " transposed" : "");
        return status;
    }
    shapes->result = without_vector_axes(&shapes->stack, a->rank == 1, b->rank == 1);
    return CLPLACE_OK;
}

clplace_status clp_matmul_shapes_fit(const clp_matmul_shapes *shapes, const clp_view *c,
                                     clp_view *stack)
{
    const clp_region *result = &shapes->result;
    if (c->type != shapes->a.type)
        return clp_fail_argument("C is %s, but A and B are %s", clplace_type_name(c->type),
                                 clplace_type_name(shapes->a.type));
    if (c->rank != result->rank ||
        memcmp(c->shape, result->count, (size_t)c->rank * sizeof *c->shape) != 0) {
        char texts[2][CLP_SHAPE_TEXT_SIZE];
        return clp_fail_argument("C has shape %s, but the product of A and B has %s",
                                 clp_shape_text(texts[0], c->rank, c->shape),
                                 clp_shape_text(texts[1], result->rank, result->count));
    }
    *stack = *c;
    if (c->rank < shapes->stack.rank)
        insert_axis(stack, shapes->stack.count[c->rank] == 1 ? c->rank : c->rank - 1);
    return CLPLACE_OK;
}
