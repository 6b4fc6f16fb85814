/* The machine code that Clang, which is PoCL's compiler too, makes for AVX-512. None of it runs. */
#include "cl/sources.h"
#include "program/schedule.h"
#include "support/support.h"

#include <stdlib.h>

static const int cell_sizes[] = {4, 8};

static const char *assemble(const char *source, const char *options)
{
    const char *clang = getenv("CLPLACE_TEST_CLANG");
    if (!clang)
        test_skip("this needs clang");
    const char *program = test_path("program.cl");
    test_write_file(program, source, strlen(source));
    test_write_file(test_path("options"), options, strlen(options));
    const test_process run =
        TEST_RUN(clang, "--target=x86_64-linux-gnu", "-march=skylake-avx512", "-cl-std=CL1.2", "-w",
                 "-O2", test_format("@%s", test_path("options")), "-S", "-o", "-", program);
    ck_assert_msg(run.status == 0, "%.3000s", run.err);
    return run.out;
}

/* How many lines of a function hold both texts. */
static int count_lines(const char *assembly, const char *function, const char *one,
                       const char *other)
{
    const char *start = strstr(assembly, test_format("\n%s:", function));
    ck_assert_msg(start, "%s is not a function", function);
    const char *end = strstr(start, ".Lfunc_end");
    ck_assert_ptr_nonnull(end);
    char *rest = test_format("%.*s", (int)(end - start), start);
    int count = 0;
    while (rest) {
        const char *line = strsep(&rest, "\n");
        count += strstr(line, one) && strstr(line, other);
    }
    return count;
}

START_TEST(a_tile_stays_in_whole_registers)
{
    const clp_device_limits limits = {
        .is_cpu = true, .float_vector_width = 16, .local_bytes = 1 << 20};
    const clp_matmul_schedule shape = clp_schedule_choose(&limits, CLPLACE_SCHEDULE_CPU).matmul;
    const char *assembly = assemble(
        clp_source_matmul,
        test_format("-DCELL_BITS=%d -DVECTOR=%d -DCPU_SCHEDULE=1 -DROWS=%d -DUNROLL=%d -DDEPTH=%d "
                    "-DACROSS=1 -DDOWN=1 -DPACKED_ROWS=%d",
                    8 * cell_sizes[_i], shape.tile.vector_bytes / cell_sizes[_i], shape.tile.rows,
                    shape.tile.unroll, shape.depth, shape.packed_rows));
    const char *const functions[] = {"make_whole_tile", "make_tile_in_place", "sum_ragged"};
    for (size_t i = 0; i < CLP_COUNT(functions); i++) {
        ck_assert_int_ge(count_lines(assembly, functions[i], "vfmadd", "%zmm"),
                         (intmax_t)shape.tile.rows * shape.tile.unroll);
        ck_assert_int_eq(count_lines(assembly, functions[i], "vfmadd", "%ymm"), 0);
        ck_assert_int_eq(count_lines(assembly, functions[i], "mm", "Spill"), 0);
    }
}
END_TEST

START_TEST(conversions_use_whole_registers)
{
    const char *options =
        test_format("-DCELL_BITS=%d -DVECTOR=1 -DCPU_SCHEDULE=1", 8 * cell_sizes[_i]);
    ck_assert_int_gt(count_lines(assemble(clp_source_decode, options), "decode", "cvt", "%zmm"), 0);
    ck_assert_int_gt(count_lines(assemble(clp_source_encode, options), "encode", "cvt", "%zmm"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_tile_stays_in_whole_registers, cell_sizes);
    add_table_test(tests, conversions_use_whole_registers, cell_sizes);
}
