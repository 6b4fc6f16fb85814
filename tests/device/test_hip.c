/* AMD's cards are hidden and numbered as HIP would. */
#include "faults/rig.h"

#include "base/files.h"

#include <stdlib.h>

#define ROCM(bus) "type=gpu vendor=amd pci-query=amd pci=0:" #bus ":00.0;"
#define MESA(bus) "type=gpu vendor=amd platform=rusticl pci=0:" #bus ":00.0;"
#define THREE ROCM(01) ROCM(02) ROCM(03)
#define HIP "HIP_VISIBLE_DEVICES="
#define CUDA "CUDA_VISIBLE_DEVICES="
#define ROCR "ROCR_VISIBLE_DEVICES="
#define ORDINAL "GPU_DEVICE_ORDINAL="

/* The devices are those that the drivers would list under the variables. */
static const struct {
    const char *devices;
    const char *variables[3];
    const char *numbers; /* of each GPU in the list, for torch; "-" if it is hidden */
} cases[] = {
    {THREE, {NULL}, "0 1 2"},
    {THREE, {HIP "1"}, "- 0 -"},
    {THREE, {HIP "2,0"}, "1 - 0"},
    {THREE, {HIP "1,1,2,"}, "- 0 1"},
    {THREE, {HIP "0,-1,2"}, "0 - -"},
    {THREE, {HIP "1,3,0"}, "- 0 -"},
    {THREE, {HIP "01"}, "- - -"},
    {THREE, {HIP "-1"}, "- - -"},
    {THREE, {HIP ""}, "- - -"},
    {THREE, {HIP "NoDevFiles"}, "- - -"},
    {THREE, {CUDA "2"}, "- - 0"},
    {THREE, {CUDA ""}, "- - -"},
    {THREE, {HIP "0", CUDA "2"}, "0 - -"},
    {THREE, {HIP "GPU-00000000000000c3,GPU-a1"}, "1 - 0"},
    {THREE, {HIP "GPU-ffff"}, "- - -"},
    {ROCM(03) ROCM(01), {HIP "0"}, "- 0"},
    {"type=gpu vendor=nvidia pci=0:00:01.0;" ROCM(01), {HIP "-1"}, "0 -"},
    {ROCM(03), {ROCR "2", HIP "2"}, "0"},
    {ROCM(03), {ROCR "2", CUDA "0"}, "0"},
    {ROCM(02) ROCM(03), {ROCR "1,2", HIP "1"}, "- 0"},
    {ROCM(02) ROCM(03), {ROCR "1,2", CUDA "1,2"}, "1 0"},
    {ROCM(03), {ORDINAL "2", CUDA "2"}, "0"},
    {ROCM(02) ROCM(03), {ORDINAL "1,2", HIP "2"}, "- 0"},
    {ROCM(03), {ORDINAL "2"}, "2"},
    {ROCM(01), {ROCR "0", ORDINAL "0", CUDA "0"}, "0"},
    {ROCM(01) ROCM(02) MESA(01) MESA(02), {HIP "1"}, "- 0 - 0"},
    {ROCM(02) MESA(01) MESA(02), {ROCR "1"}, "- 0 0"},
    {MESA(01) ROCM(02), {NULL}, "1 0"},
    {MESA(02) MESA(01), {HIP "1"}, "- 0"},
    {MESA(01) MESA(02), {ROCR "1", CUDA "1"}, "- 0"},
    {MESA(01) MESA(02), {ROCR ""}, "- -"},
    {MESA(01) MESA(02), {ORDINAL "1"}, "- 0"},
    {ROCM(01) "type=gpu vendor=amd platform=Old;", {HIP "0"}, "0 -"},
};

static void write_uuid(const char *bus, const char *digits)
{
    const char *folder = test_path(test_format("sys/bus/pci/devices/0000:%s:00.0", bus));
    ck_assert(clp_file_write(folder, "unique_id", digits, strlen(digits)));
}

static const char *torch_number(clplace_runtime *runtime, const clplace_device_info *info)
{
    char text[64];
    const clplace_status status =
        clplace_device_resolve(runtime, info->selector, CLPLACE_SPELLING_TORCH, text, sizeof text);
    if (status == CLPLACE_OK) {
        const char *number = test_format("%s", text + strlen("cuda:"));
        if (strstr(info->vendor, "Advanced") && strncmp(info->selector, "gpu", 3) == 0)
            ck_assert_str_eq(rig_resolve(runtime, test_format("amd:%s", number)), info->selector);
        return number;
    }
    assert_contains(clplace_error_message(), "is hidden by");
    ck_assert_int_eq(info->state, CLPLACE_STATE_EXCLUDED);
    assert_contains(info->reason, "hidden by");
    return "-";
}

START_TEST(cards_are_hidden_and_numbered_as_by_hip)
{
    rig_devices(test_format("%stype=cpu", cases[_i].devices));
    for (size_t i = 0; i < CLP_COUNT(cases[_i].variables) && cases[_i].variables[i]; i++)
        ck_assert_int_eq(putenv((char *)cases[_i].variables[i]), 0);
    write_uuid("01", "a1000000000000a1\n");
    write_uuid("03", "00000000000000c3\n");
    clplace_runtime *runtime = rig_open(NULL);
    int count = 0;
    /* Only clplace's own look at the files may be redirected, not PoCL's through hwloc. */
    clplace_runtime *starter = rig_open(NULL);
    assert_ok(clplace_device_count(starter, &count));
    clplace_runtime_release(starter);
    setenv("HWLOC_FSROOT", test_folder(), 1);
    assert_ok(clplace_device_count(runtime, &count));
    unsetenv("HWLOC_FSROOT");
    const char *numbers = "";
    for (int i = 0; i < count; i++) {
        clplace_device_info info = clplace_device_info_default();
        assert_ok(clplace_device_describe(runtime, i, &info));
        if (info.type == CLPLACE_DEVICE_GPU)
            numbers = test_format("%s%s%s", numbers, i ? " " : "", torch_number(runtime, &info));
    }
    ck_assert_str_eq(numbers, cases[_i].numbers);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_hidden_card_gets_no_work)
{
    rig_devices(ROCM(01) ROCM(02) MESA(01) "type=cpu");
    setenv("HIP_VISIBLE_DEVICES", "1", 1);
    ck_assert_str_eq(rig_listed("gpu:0", "reason"), "hidden by HIP_VISIBLE_DEVICES");
    static const char *const open_choices[] = {"auto", "all", "gpu", "amd", "amd:0"};
    for (size_t i = 0; i < CLP_COUNT(open_choices); i++)
        assert_ran(RIG_PROCESS(.device = open_choices[i]), "gpu:1", false);
    static const char *const names[] = {"gpu:0", "pci:01:00.0", "opencl:0:0", "opencl:1:0"};
    static const char *const commands[] = {"warm", "calibrate", "tune", "check"};
    for (size_t i = 0; i < CLP_COUNT(names); i++) {
        assert_contains(RIG_PROCESS(.device = names[i]).message, "hidden by HIP_VISIBLE_DEVICES");
        assert_contains(RIG_CLI(commands[i], "--device", names[i]).err, "hidden by HIP_VISIBLE");
    }
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "auto", "--worker", "0").out, "gpu:1\n");
    setenv("CLPLACE_VISIBLE_DEVICES", "0", 1);
    assert_ran(RIG_PROCESS(0), "cpu", false);
    ck_assert_int_eq(RIG_CLI("warm").status, 0);
    static const char *const actions[] = {"build", "load", "launch", "trial", "write"};
    for (size_t i = 0; i < CLP_COUNT(actions); i++)
        ck_assert_int_eq(rig_calls(test_format("%s 0", actions[i])) +
                             rig_calls(test_format("%s 2", actions[i])),
                         0);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, cards_are_hidden_and_numbered_as_by_hip, cases);
    tcase_add_test(tests, a_hidden_card_gets_no_work);
}
