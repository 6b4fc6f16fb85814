#include "bundle/merge.h"

#include "base/report.h"
#include "bundle/finite.h"
#include "exec/array.h"

#include <clplace/elementwise.h>
#include <clplace/matmul.h>
#include <clplace/memory.h>

static const clp_home *home_of(const clplace_array *array)
{
    return array->view.storage ? &array->view.storage->home : NULL;
}

static clplace_status convert(const clp_merge *merge, const clplace_array *input,
                              clplace_array *output)
{
    clplace_elementwise_options options = clplace_elementwise_options_default();
    options.device = home_of(output) ? NULL : merge->device;
    clplace_report report = clplace_report_default();
    const clplace_status status = clplace_convert(merge->runtime, input, output, &options, &report);
    clp_report_add(merge->report, &report);
    return status;
}

/* Makes a dense copy in another type. The copy is at `home`, unless the conversion falls back. */
static clplace_status copy_as(const clp_merge *merge, const clplace_array *input, clplace_type type,
                              const clp_home *home, clplace_array **copy)
{
    const clplace_status status =
        clp_array_allocate(merge->runtime, home, type, &input->view, copy);
    CLP_TRY(home ? clp_device_blame(home->device, status) : status);
    if (home || home_of(input) || type != input->view.type)
        return clp_array_keep_if(copy, convert(merge, input, *copy));
    clp_view_copy(&(*copy)->view, &input->view);
    return CLPLACE_OK;
}

/* Reads `rows` of a tensor from `first_row` on, as an array of `type` at `home`. */
static clplace_status load(const clp_merge *merge, const clp_tensor *tensor, int64_t first_row,
                           int64_t rows, clplace_type type, const clp_home *home,
                           clplace_array **array)
{
    clp_form form = tensor->form;
    form.shape[0] = rows;
    clp_view model;
    clplace_array *stored = NULL;
    CLP_TRY(clp_array_layout(form.type, form.rank, form.shape, NULL, &model));
    CLP_TRY(clp_array_allocate(NULL, NULL, form.type, &model, &stored));
    clplace_status status =
        clp_safetensors_read(&merge->adapter->file, tensor, first_row * model.strides[0],
                             clp_view_bytes(&model), stored->view.data);
    if (status == CLPLACE_OK)
        status = copy_as(merge, stored, type, home, array);
    clplace_array_release(stored);
    return status;
}

/* A dense array with its later axes as one, which makes a convolution's weight a matrix. */
static clplace_array as_matrix(const clplace_array *array)
{
    const int64_t *shape = clplace_array_shape(array);
    const int64_t flat[] = {shape[0], clp_product(&shape[1], clplace_array_rank(array) - 1)};
    clplace_array matrix = *array;
    matrix.view = clp_view_dense(array->view.data, array->view.type, 2, flat);
    matrix.view.storage = array->view.storage;
    return matrix;
}

static clplace_status load_factor(const clp_merge *merge, const clp_tensor *tensor,
                                  clplace_array **factor)
{
    if (*factor)
        return CLPLACE_OK;
    clplace_array *loaded = NULL;
    CLP_TRY(load(merge, tensor, 0, tensor->form.shape[0], CLPLACE_FLOAT32, NULL, &loaded));
    const clplace_array matrix = as_matrix(loaded);
    const clplace_status status = merge->update->is_transposed
                                      ? clplace_array_transpose(&matrix, NULL, factor)
                                      : clp_array_create(&matrix, factor);
    clplace_array_release(loaded);
    return status;
}

/* The transpose of B A is A transposed times B transposed. */
static clplace_status add_product(clp_merge *merge, int64_t first_row, const clplace_array *sum)
{
    const clp_update *update = merge->update;
    CLP_TRY(load_factor(merge, update->is_transposed ? update->a : update->b, &merge->left));
    CLP_TRY(load_factor(merge, update->is_transposed ? update->b : update->a, &merge->right));
    clplace_array *left = NULL;
    CLP_TRY(clplace_array_slice(merge->left, 0, first_row, sum->view.shape[0], 1, &left));
    clplace_array matrix = as_matrix(sum);
    clplace_matmul_options options = clplace_matmul_options_default();
    options.device = home_of(sum) ? NULL : merge->device;
    clplace_report report = clplace_report_default();
    const clplace_status status = clplace_matmul(merge->runtime, update->scale, left, merge->right,
                                                 1, &matrix, &options, &report);
    clp_report_add(merge->report, &report);
    clplace_array_release(left);
    return status;
}

static clplace_status start_from(const clp_merge *merge, const clplace_array *rows,
                                 int64_t first_row, clplace_type type, clplace_array **start)
{
    const clp_tensor *replacement = merge->update->replacement;
    return replacement ? load(merge, replacement, first_row, rows->view.shape[0], type,
                              home_of(rows), start)
                       : copy_as(merge, rows, type, home_of(rows), start);
}

static clplace_status compute(clp_merge *merge, const clplace_array *rows, int64_t first_row,
                              clplace_array **result)
{
    const clplace_type type = rows->view.type;
    if (!merge->update->a)
        return start_from(merge, rows, first_row, type, result);
    clplace_array *sum = NULL;
    CLP_TRY(start_from(merge, rows, first_row, CLPLACE_FLOAT32, &sum));
    clplace_status status = add_product(merge, first_row, sum);
    if (status == CLPLACE_OK)
        status = type == CLPLACE_FLOAT32 ? clp_array_create(sum, result)
                                         : copy_as(merge, sum, type, home_of(sum), result);
    clplace_array_release(sum);
    return status;
}

/* After a fallback the result is on the device that did the work. */
static clplace_status bring_home(const clplace_array *result, clp_home home)
{
    CLP_TRY(clplace_array_synchronize(result));
    bool source_failed;
    const clplace_status status =
        clp_storage_move(result->view.storage, home, true, &source_failed);
    return source_failed ? status : clp_device_blame(home.device, status);
}

clplace_status clp_merge_rows(clp_merge *merge, const clplace_array *rows, int64_t first_row,
                              clplace_array **result)
{
    *result = NULL;
    CLP_TRY(compute(merge, rows, first_row, result));
    if (home_of(rows))
        CLP_TRY(clp_array_keep_if(result, bring_home(*result, *home_of(rows))));
    return clp_array_keep_if(result, clp_check_finite(*result, first_row));
}

void clp_merge_clear(clp_merge *merge)
{
    clplace_array_release(merge->left);
    clplace_array_release(merge->right);
    merge->left = merge->right = NULL;
}
