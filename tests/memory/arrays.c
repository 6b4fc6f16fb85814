#include "memory/arrays.h"

#include "check/reference/element.h"
#include "memory/array.h"

static clplace_array *kept[4096];
static size_t kept_count;

clplace_array *test_keep(clplace_array *array)
{
    ck_assert_uint_lt(kept_count, CLP_COUNT(kept));
    return kept[kept_count++] = array;
}

void test_release_arrays(clplace_runtime *runtime)
{
    clplace_runtime_release(runtime);
    for (size_t i = 0; i < kept_count; i++)
        clplace_array_release(kept[i]);
    kept_count = 0;
}

clplace_array *test_wrap(void *data, clplace_type type, const int64_t *shape)
{
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(data, type, 2, shape, NULL, &array));
    return test_keep(array);
}

clplace_array *test_empty(clplace_runtime *runtime, clplace_type type, const int64_t *shape)
{
    clplace_array *array = NULL;
    assert_ok(clplace_array_empty(runtime, NULL, type, 2, shape, &array));
    return test_keep(array);
}

clplace_array *test_upload(clplace_runtime *runtime, const clplace_array *source)
{
    clplace_array *array = NULL;
    assert_ok(clplace_array_upload(runtime, NULL, clplace_array_type(source), source, &array));
    return test_keep(array);
}

clplace_array *test_slice(const clplace_array *array, int axis, int64_t start, int64_t count,
                          int64_t step)
{
    clplace_array *view = NULL;
    assert_ok(clplace_array_slice(array, axis, start, count, step, &view));
    return test_keep(view);
}

clplace_array *test_transpose(const clplace_array *array)
{
    clplace_array *view = NULL;
    assert_ok(clplace_array_transpose(array, NULL, &view));
    return test_keep(view);
}

clplace_array *test_terrain(clplace_type type, const int64_t *shape)
{
    void *data = test_alloc((size_t)(shape[0] * shape[1]) * clplace_type_size(type) + 1);
    for (int64_t i = 0; i < shape[0] * shape[1]; i++)
        ref_store(type, data, i, (i * i * 31 + i * 17) % 113);
    return test_wrap(data, type, shape);
}

void *test_elements(const clplace_array *array)
{
    const clp_view *view = &array->view;
    void *data = test_alloc((size_t)clp_view_bytes(view) + 1);
    clplace_array dense = {.view = clp_view_dense(data, view->type, view->rank, view->shape)};
    if (view->storage)
        assert_ok(clplace_array_download(array, &dense));
    else
        clp_view_copy(&dense.view, view);
    return data;
}

void assert_same_elements(const clplace_array *array, const clplace_array *expected)
{
    const int64_t count = clp_product(expected->view.shape, expected->view.rank);
    ck_assert_int_eq(clp_product(array->view.shape, array->view.rank), count);
    const void *got = test_elements(array);
    const void *wanted = test_elements(expected);
    for (int64_t i = 0; i < count; i++) {
        const long double a = ref_load(array->view.type, got, i);
        const long double b = ref_load(expected->view.type, wanted, i);
        if (a != b)
            ck_abort_msg("element %ld is %Lg, not %Lg", (long)i, a, b);
    }
}

void assert_all_equal(const clplace_array *array, double value)
{
    const void *got = test_elements(array);
    for (int64_t i = 0; i < clp_product(array->view.shape, array->view.rank); i++) {
        if (ref_load(array->view.type, got, i) != value)
            ck_abort_msg("element %ld is %Lg", (long)i, ref_load(array->view.type, got, i));
    }
}

clplace_pool_statistics test_pool(clplace_runtime *runtime)
{
    clplace_pool_statistics statistics = clplace_pool_statistics_default();
    assert_ok(clplace_pool_get_statistics(runtime, NULL, &statistics));
    return statistics;
}
