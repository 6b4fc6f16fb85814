/* Large fills. They need no memory, since this program's clEnqueueFillBuffer() only takes notes. */
#include "compute/batch.h"
#include "exec/runtime.h"
#include "memory/arrays.h"

#define GIB ((int64_t)1 << 30)

static int64_t filled_bytes;
static int64_t refused_offset = -1;

#undef clEnqueueFillBuffer
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): these names are ours. */
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    (void)buffer;
    ck_assert_mem_eq(pattern, "pattern", pattern_size);
    ck_assert(size > 0 && size < 2 * GIB && size % pattern_size == 0);
    ck_assert_int_eq((int64_t)offset, filled_bytes);
    if ((int64_t)offset == refused_offset)
        return CL_OUT_OF_RESOURCES;
    filled_bytes += (int64_t)size;
    return clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

/* Sets *has_written as the executor would see it. */
static clplace_status fill(int64_t bytes, bool *has_written)
{
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_runtime_open(NULL, &runtime));
    assert_ok(clp_runtime_discover(runtime));
    clp_engine_snapshot snapshot;
    assert_ok(clp_engines_peek(runtime->engines, runtime->machine->cpu, &snapshot));
    assert_ok(clp_device_open(snapshot.engine->device));
    clp_batch batch = {.engine = snapshot.engine, .costs = &(clp_build_costs){0}};
    const clplace_status status = clp_batch_fill(&batch, NULL, "pattern", sizeof "pattern", bytes);
    assert_ok(clp_batch_finish(&batch));
    *has_written = status == CLPLACE_OK || batch.has_launched;
    clp_batch_release(&batch);
    clplace_runtime_release(runtime);
    return status;
}

static const int64_t sizes[] = {8, GIB, 2 * GIB - 8, 2 * GIB, 2 * GIB + 8, 40 * GIB + 24};

START_TEST(a_fill_goes_in_parts_below_2_gib_that_cover_it_once)
{
    bool has_written = false;
    assert_ok(fill(sizes[_i], &has_written));
    ck_assert_int_eq(filled_bytes, sizes[_i]);
}
END_TEST

START_TEST(a_fill_that_fails_after_its_first_part_has_written)
{
    bool has_written = false;
    refused_offset = _i * GIB;
    ck_assert_int_ne(fill(3 * GIB, &has_written), CLPLACE_OK);
    ck_assert_int_eq(has_written, _i);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_fill_goes_in_parts_below_2_gib_that_cover_it_once, sizes);
    tcase_add_loop_test(tests, a_fill_that_fails_after_its_first_part_has_written, 0, 2);
}
