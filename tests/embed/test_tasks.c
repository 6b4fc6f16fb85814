#include "faults/rig.h"
#include "memory/arrays.h"

#include <clplace/opencl.h>

#include <stdlib.h>

typedef struct task {
    clplace_runtime *runtime;
    const char *source;
    int calls, programs_built;
    cl_int answer;
} task;

/* The fault layer knows a program by the name of its file. */
static const char answering[] = "#line 1 \"answer.cl\"\n"
                                "__kernel void answer(__global int *out) { *out = VALUE; }";

static clplace_status launch(const clplace_opencl_site *site, cl_kernel kernel, cl_int *answer)
{
    const size_t one = 1;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(site->context, 0, sizeof *answer, NULL, &code);
    CLP_TRY(clplace_opencl_check(code, "making a buffer"));
    code = clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(site->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(site->queue, buffer, CL_TRUE, 0, sizeof *answer, answer, 0, NULL,
                                   NULL);
    ck_assert_int_eq(clReleaseMemObject(buffer), CL_SUCCESS);
    return clplace_opencl_check(code, "answering");
}

static clplace_status build_and_launch(void *user, const clplace_opencl_site *site)
{
    task *work = user;
    clplace_report report = clplace_report_default();
    cl_kernel kernel = NULL;
    work->calls++;
    char *source = strdup(work->source); /* to show that the library keeps no pointer to it */
    clplace_status status = clplace_opencl_build(work->runtime, site->device, source, "answer",
                                                 "-DVALUE=42", &kernel, &report);
    free(source);
    work->programs_built += report.programs_built;
    CLP_TRY(status);
    status = launch(site, kernel, &work->answer);
    ck_assert_int_eq(clReleaseKernel(kernel), CL_SUCCESS);
    return status;
}

START_TEST(a_function_moves_on_and_its_program_is_remembered)
{
    rig_devices("type=gpu build=fail program=answer");
    for (int round = 0; round < 2; round++) {
        task work = {.runtime = rig_open(NULL), .source = answering};
        clplace_report report = clplace_report_default();
        assert_ok(clplace_opencl_run(work.runtime, NULL, build_and_launch, &work, &report));
        ck_assert_int_eq(work.answer, 42);
        ck_assert_int_eq(work.calls, 2);
        ck_assert_str_eq(report.devices, "cpu");
        assert_contains(report.fallback_reason, "program answer");
        ck_assert_int_eq(work.programs_built, round == 0);
        ck_assert_int_eq(rig_calls("build 0"), 3); /* the known-answer run, and two failures */
        clplace_runtime_release(work.runtime);
    }
}
END_TEST

START_TEST(an_applications_program_gets_no_option_for_rounding)
{
    rig_devices("type=gpu");
    task work = {.runtime = rig_open(NULL), .source = answering};
    assert_ok(clplace_opencl_run(work.runtime, NULL, build_and_launch, &work, NULL));
    ck_assert_int_eq(rig_calls("build 0"), 2);
    ck_assert_int_eq(rig_calls("rounding 0"), 1); /* the known-answer run */
    clplace_runtime_release(work.runtime);
}
END_TEST

START_TEST(a_change_to_an_included_file_takes_effect)
{
    rig_devices("type=cpu");
    const char *header = test_path("answer.h");
    task work = {.runtime = rig_open(NULL),
                 .source = test_format("# include \"%s\"\n"
                                       "__kernel void answer(__global int *out) { *out = NUMBER; }",
                                       header)};
    for (int number = 1; number <= 2; number++) {
        const char *text = test_format("#define NUMBER %d\n", number);
        test_write_file(header, text, strlen(text));
        assert_ok(clplace_opencl_run(work.runtime, NULL, build_and_launch, &work, NULL));
        ck_assert_int_eq(work.answer, number);
    }
    clplace_runtime_release(work.runtime);
}
END_TEST

START_TEST(a_compile_error_is_quoted)
{
    task work = {.runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL),
                 .source = "__kernel void answer(__global int *out) { *out = misspelt; }"};
    assert_refused(clplace_opencl_run(work.runtime, NULL, build_and_launch, &work, NULL),
                   CLPLACE_ERROR_BUILD, "misspelt");
    clplace_runtime_release(work.runtime);
}
END_TEST

static clplace_status fail_with_answer(void *user, const clplace_opencl_site *site)
{
    (void)site;
    task *work = user;
    work->calls++;
    return (clplace_status)work->answer;
}

START_TEST(only_device_failures_are_retried)
{
    const int cases[][2] = {
        {CLPLACE_ERROR_ARGUMENT, 1}, {CLPLACE_ERROR_DEVICE, 2}, {CLPLACE_ERROR_DEVICE_MEMORY, 4}};
    rig_devices("type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    for (size_t i = 0; i < CLP_COUNT(cases); i++) {
        task work = {.answer = cases[i][0]};
        ck_assert_int_eq(clplace_opencl_run(runtime, NULL, fail_with_answer, &work, NULL),
                         cases[i][0]);
        ck_assert_int_eq(work.calls, cases[i][1]);
    }
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_function_moves_on_and_its_program_is_remembered);
    tcase_add_test(tests, an_applications_program_gets_no_option_for_rounding);
    tcase_add_test(tests, a_change_to_an_included_file_takes_effect);
    tcase_add_test(tests, a_compile_error_is_quoted);
    tcase_add_test(tests, only_device_failures_are_retried);
}
