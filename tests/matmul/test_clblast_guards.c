/* What CLBlast gets wrong when left to itself: some tunings, long grids and unaligned memory. */
#include "faults/rig.h"
#include "matmul/product.h"
#include "ops/matmul/clblast_library.h"
#include "support/filtering.h"

#include <clplace/opencl.h>

#include <unistd.h>

#define SKYLAKE "type=integrated vendor=intel name=Intel(R)+HD+Graphics+Skylake+ULT+GT2"

/* Parameters of CLBlast's kernel for large matrices. */
typedef struct tuning {
    size_t gemmk, mwg, nwg;
} tuning;

static void check(clplace_runtime *runtime, product job)
{
    const clplace_report report = product_check(runtime, job);
    ck_assert_str_eq(report.backend, "clblast");
    ck_assert_int_eq(report.fell_back, 0);
}

static void check_by_name(clplace_runtime *runtime, product job)
{
    job.backend = CLPLACE_BACKEND_CLBLAST;
    check(runtime, job);
}

static clplace_status copy_site(void *user, const clplace_opencl_site *site)
{
    *(clplace_opencl_site *)user = *site;
    return CLPLACE_OK;
}

static clplace_opencl_site site_of(clplace_runtime *runtime)
{
    clplace_opencl_site site;
    assert_ok(clplace_opencl_run(runtime, NULL, copy_site, &site, NULL));
    return site;
}

/* Tunes float64 as an application may, and gives that kernel all products from 64^3 on. */
static void impose(clplace_runtime *runtime, tuning wanted)
{
    const char *names[] = {"GEMMK", "MWG",   "NWG", "KREG", "KWG", "KWI", "MDIMA", "MDIMC",
                           "NDIMB", "NDIMC", "VWM", "VWN",  "SA",  "SB",  "STRM",  "STRN"};
    const size_t values[CLP_COUNT(names)] = {
        wanted.gemmk, wanted.mwg, wanted.nwg, wanted.gemmk ? 4 : 1, 1, 1, 4, 4, 4, 4, 4, 4};
    cl_device_id device = site_of(runtime).device;
    ck_assert_int_eq(CLBlastOverrideParameters(device, "Xgemm", CLBlastPrecisionDouble,
                                               CLP_COUNT(names), names, values),
                     CLBlastSuccess);
    ck_assert_int_eq(CLBlastOverrideParameters(device, "GemmRoutine", CLBlastPrecisionDouble, 1,
                                               (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"},
                                               (size_t[]){64}),
                     CLBlastSuccess);
}

START_TEST(a_gpu_with_a_bad_tuning_gives_right_cells)
{
    rig_devices(SKYLAKE);
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_device_info gpu = rig_describe(runtime, "gpu:0");
    ck_assert_str_eq(gpu.name, "Intel(R) HD Graphics Skylake ULT GT2");
    check(runtime, (product){.m = 300, .n = 400, .k = 700});
    check_by_name(runtime, (product){.m = 400, .n = 300, .k = 200, .is_scaled = true, 2, 0.5});
    check(runtime, (product){.m = 256, .n = 256, .k = 256, .is_on_device = true});
    check(runtime, (product){.m = 200, .n = 210, .k = 220, .b_batch = {0, 0, 3}});
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_bad_tuning_from_the_application_gives_right_cells)
{
    rig_devices("type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    const product job = {.m = 150, .n = 200, .k = 90, .is_double = true};
    impose(runtime, (tuning){.gemmk = 1, .mwg = 16, .nwg = 32});
    check(runtime, job);
    /* The tuning may change between two calls. */
    impose(runtime, (tuning){.gemmk = 1, .mwg = 16, .nwg = 32});
    check_by_name(runtime, job);
    check(runtime, (product){.m = 70, .n = 80, .k = 90, .is_double = true, .b_batch = {0, 0, 3}});
    clplace_runtime_release(runtime);
}
END_TEST

static const struct {
    tuning parameters;
    bool is_bad;
} tunings[] = {
    {{1, 16, 32}, true},  {{1, 128, 64}, true}, {{1, 48, 16}, true},
    {{1, 32, 32}, false}, {{0, 16, 32}, false}, {{0, 64, 64}, false},
};

START_TEST(only_a_bad_tuning_is_set_aside)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_DEFAULT, NULL);
    impose(runtime, tunings[_i].parameters);
    clplace_opencl_site site = site_of(runtime);
    ck_assert_int_eq(clp_clblast_avoid_bad_tuning(site.device, site.queue, CLPLACE_FLOAT64),
                     CLBlastSuccess);
    size_t workspace = 0;
    ck_assert_int_eq(CLBlastDGemmTempBufferSize(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                                                CLBlastTransposeNo, 999, 999, 999, 0, 999, 0, 999,
                                                0, 999, &site.queue, &workspace),
                     CLBlastSuccess);
    ck_assert_int_eq(workspace == 0,
                     tunings[_i].is_bad && !clp_clblast_has_grid_fix(clp_clblast_version()));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_version_is_that_of_the_loaded_file)
{
    const char *version = clp_clblast_version();
    const char *maps = TEST_RUN("cat", test_format("/proc/%d/maps", (int)getpid())).out;
    ck_assert_int_eq(*version != '\0', strstr(maps, "/libclblast.so.1.") != NULL);
    if (*version)
        assert_contains(maps, test_format("/libclblast.so.%s\n", version));
    const char *const faulty[] = {"", "1", "1.5.3", "1.6", "1.6.2"};
    const char *const fixed[] = {"1.6.3", "1.6.10", "1.7.0", "1.10.0", "2.0.0"};
    for (size_t i = 0; i < CLP_COUNT(faulty); i++)
        ck_assert(!clp_clblast_has_grid_fix(faulty[i]) && clp_clblast_has_grid_fix(fixed[i]));
}
END_TEST

/* The fault layer refuses more than 65,535 groups in y or z. */
START_TEST(long_products_stay_within_the_grid)
{
    rig_devices("type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    const product jobs[] = {
        {.m = 2, .n = 3, .k = 2, .a_batch = {0, 0, 100000}, .b_batch = {0, 0, 100000}},
        {.m = 2, .n = 3000000, .k = 2, .is_scaled = true, 2, 0.5},
        {.m = 2, .n = 140001, .k = 3, .b_storage = COLUMN_MAJOR, .a_batch = {0, 0, 2}},
        {.m = 140001, .n = 2, .k = 3, .a_storage = COLUMN_MAJOR},
    };
    for (size_t i = 0; i < CLP_COUNT(jobs); i++) {
        product job = jobs[i];
        check(runtime, job);
        job.backend = CLPLACE_BACKEND_NATIVE;
        ck_assert_int_eq(product_check(runtime, job).fell_back, 0);
    }
    ck_assert_int_eq(rig_calls("refusal 0"), 0);
    clplace_runtime_release(runtime);
}
END_TEST

/* The kernels that pad a matrix lay its rows along y, or the terms of the sum. */
START_TEST(padding_stays_within_the_grid)
{
    rig_devices("type=cpu");
    clplace_runtime *runtime = rig_open(NULL);
    impose(runtime, (tuning){.gemmk = 1, .mwg = 16, .nwg = 16});
    const char *names[] = {"PAD_DIMX", "PAD_DIMY", "PAD_WPTX", "PAD_WPTY"};
    ck_assert_int_eq(CLBlastOverrideParameters(site_of(runtime).device, "Pad",
                                               CLBlastPrecisionDouble, CLP_COUNT(names), names,
                                               (size_t[]){8, 4, 1, 1}),
                     CLBlastSuccess);
    check_by_name(runtime, (product){.m = 300001, .n = 2, .k = 2, .is_double = true});
    check_by_name(runtime, (product){.m = 2, .n = 2, .k = 300001, .is_double = true});
    check_by_name(
        runtime,
        (product){.m = 3, .n = 300001, .k = 2, .is_double = true, .is_scaled = true, 2, 3});
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(memory_aligned_as_by_malloc_gives_right_cells)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_DEFAULT, NULL);
    check_by_name(runtime,
                  (product){.m = 1536, .n = 1536, .k = 1536, .is_double = true, .shift = 16});
    clplace_runtime_release(runtime);
}
END_TEST

/* With this tuning CLBlast takes all three matrices where they lie, through vector pointers. */
START_TEST(unaligned_views_give_right_cells)
{
    rig_devices("type=cpu");
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = "1M";
    clplace_runtime *runtime = rig_open(&options);
    impose(runtime, (tuning){.gemmk = 1, .mwg = 16, .nwg = 16});
    for (int choice = 0; choice < 4 * STORAGES; choice++) {
        product job = {
            .m = 64, .n = 96, .k = 128, .is_double = true, .is_scaled = true, .alpha = 2};
        job.shift = choice % 2 ? 8 : 16;
        job.beta = choice / 2 % 2;
        job.a_storage = job.b_storage = job.c_storage = (storage)(choice / 4);
        check_by_name(runtime, job);
        job.m = 1024; /* The limit cuts it into panels, whose copies must fit. */
        check_by_name(runtime, job);
    }
    clplace_runtime_release(runtime);
}
END_TEST

/* An application's own buffers stay away from CLBlast, however they are aligned. */
START_TEST(an_imported_buffer_takes_the_native_kernel)
{
    enum {
        SIDE = 64,
        CELLS = SIDE * SIDE
    };
    rig_devices("type=gpu");
    clplace_runtime *finder = rig_open(NULL);
    const clplace_opencl_site site = site_of(finder);
    static _Alignas(128) double memory[1 + 2 * CELLS];
    for (int i = 0; i < CELLS; i++)
        memory[1 + i] = 3;
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_opencl_adopt(site.queue, NULL, &runtime));
    clplace_array *arrays[2];
    for (size_t i = 0; i < CLP_COUNT(arrays); i++) {
        cl_int code = CL_SUCCESS;
        cl_mem buffer = clCreateBuffer(site.context, CL_MEM_USE_HOST_PTR, CELLS * sizeof *memory,
                                       &memory[1 + i * CELLS], &code);
        ck_assert_int_eq(code, CL_SUCCESS);
        assert_ok(clplace_opencl_wrap(runtime, buffer, 0, CLPLACE_FLOAT64, 2,
                                      (int64_t[]){SIDE, SIDE}, NULL, &arrays[i]));
        ck_assert_int_eq(clReleaseMemObject(buffer), CL_SUCCESS);
    }
    clplace_matmul_options named = clplace_matmul_options_default();
    named.backend = CLPLACE_BACKEND_CLBLAST;
    ck_assert_int_eq(clplace_matmul(runtime, 1, arrays[0], arrays[0], 0, arrays[1], &named, NULL),
                     CLPLACE_ERROR_UNSUPPORTED);
    clplace_report report = clplace_report_default();
    assert_ok(clplace_matmul(runtime, 1, arrays[0], arrays[0], 0, arrays[1], NULL, &report));
    ck_assert_str_eq(report.backend, "native");
    assert_ok(clplace_array_synchronize(arrays[1]));
    for (int i = 0; i < CELLS; i++)
        ck_assert(memory[1 + CELLS + i] == 9 * SIDE);
    clplace_array_release(arrays[0]);
    clplace_array_release(arrays[1]);
    clplace_runtime_release(runtime);
    clplace_runtime_release(finder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_gpu_with_a_bad_tuning_gives_right_cells);
    tcase_add_test(tests, a_bad_tuning_from_the_application_gives_right_cells);
    add_table_test(tests, only_a_bad_tuning_is_set_aside, tunings);
    tcase_add_test(tests, the_version_is_that_of_the_loaded_file);
    tcase_add_test(tests, long_products_stay_within_the_grid);
    tcase_add_test(tests, padding_stays_within_the_grid);
    tcase_add_test(tests, memory_aligned_as_by_malloc_gives_right_cells);
    tcase_add_test(tests, unaligned_views_give_right_cells);
    tcase_add_test(tests, an_imported_buffer_takes_the_native_kernel);
}
