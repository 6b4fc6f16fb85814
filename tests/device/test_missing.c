/* Cards that hwloc sees and OpenCL does not. */
#include "faults/rig.h"

#include "base/files.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define A100 "0302 [10de:20b0]"
#define RADEON "0300 [1002:744c]"
#define ARC "0300 [8086:56a0]"
#define FIRST "0000:17:00.0 "
#define SECOND "0000:65:00.0 "

/* Each card is its address, a space, its class and its IDs. The list ends with NULL. */
static void describe_cards(const char *const *cards)
{
    const char *sets = "cpuset=\"0x1\" complete_cpuset=\"0x1\" nodeset=\"0x1\" "
                       "complete_nodeset=\"0x1\" os_index=\"0\"";
    const char *objects = "";
    for (; *cards; cards++)
        objects = test_format("%s<object type=\"PCIDev\" pci_busid=\"%.12s\" "
                              "pci_type=\"%s [0000:0000] a1\"/>\n",
                              objects, *cards, *cards + 13);
    const char *xml = test_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                  "<!DOCTYPE topology SYSTEM \"hwloc2.dtd\">\n"
                                  "<topology version=\"2.0\">\n<object type=\"Machine\" %s>\n"
                                  "<object type=\"NUMANode\" %s local_memory=\"4294967296\"/>\n"
                                  "<object type=\"PU\" %s/>\n%s</object>\n</topology>\n",
                                  sets, sets, sets, objects);
    test_write_file(test_path("machine.xml"), xml, strlen(xml));
    setenv("HWLOC_XMLFILE", test_path("machine.xml"), 1);
    setenv("HWLOC_COMPONENTS", "xml,stop", 1); /* The file counts, and not the root. */
    setenv("HWLOC_FSROOT", test_folder(), 1);
}

static const struct {
    const char *cards[5];
    const char *devices;
    const char *variable;
    const char *explanation; /* of the last card, which alone is missing; NULL if none is */
} cases[] = {
    {{FIRST A100}, "", NULL, "no OpenCL driver: install NVIDIA's"},
    {{FIRST RADEON}, "", NULL, "no OpenCL driver: install ROCm's"},
    {{FIRST "1200 [1002:74a1]"}, "", NULL, "no OpenCL driver: install ROCm's"},
    {{FIRST ARC}, "type=cpu vendor=intel platform=Intel(R)+OpenCL", NULL, "intel-opencl-icd"},
    {{FIRST RADEON}, "type=none platform=rusticl", NULL, "only with RUSTICL_ENABLE=radeonsi"},
    {{FIRST ARC}, "type=none platform=rusticl", "RUSTICL_ENABLE=llvmpipe", "RUSTICL_ENABLE=iris"},
    {{FIRST ARC}, "type=none platform=rusticl", "RUSTICL_ENABLE=iris", "a newer Mesa"},
    {{FIRST A100}, "type=none vendor=nvidia", NULL, "is installed, but does not list it"},
    {{FIRST A100, SECOND RADEON}, "type=gpu vendor=nvidia pci=0:17:00.0", NULL, "ROCm's"},
    {{FIRST A100}, "", "CUDA_VISIBLE_DEVICES=", "hidden by CUDA_VISIBLE_DEVICES"},
    {{FIRST A100}, "", "CUDA_VISIBLE_DEVICES=-1", "hidden by CUDA_VISIBLE_DEVICES"},
    {{FIRST A100}, "", "CUDA_VISIBLE_DEVICES=0", "no OpenCL driver"},
    {{FIRST A100}, "", "NVIDIA_VISIBLE_DEVICES=all", "no OpenCL driver"},
    {{FIRST A100, SECOND A100},
     "type=gpu vendor=nvidia pci=0:17:00.0",
     "CUDA_VISIBLE_DEVICES=GPU-8932f937",
     "hidden by CUDA_VISIBLE_DEVICES"},
    {{FIRST RADEON, SECOND RADEON},
     "type=gpu vendor=amd pci=0:17:00.0",
     "ROCR_VISIBLE_DEVICES=0",
     "hidden by ROCR_VISIBLE_DEVICES"},
    {{FIRST RADEON}, "type=gpu vendor=amd", NULL, NULL},
    {{FIRST RADEON}, "type=gpu vendor=amd pci=0:17:00.0", "HIP_VISIBLE_DEVICES=-1", NULL},
    {{"0002:17:00.0 " RADEON}, "type=gpu vendor=amd pci=2:17:00.0 pci-query=amd", NULL, NULL},
    {{FIRST ARC, "0000:17:00.1 0380 [8086:56a0]"},
     "type=gpu vendor=intel pci=0:17:00.0",
     NULL,
     NULL},
    /* These are three BMCs and a virtual adapter, and then an NPU, a switch and a sound card. */
    {{"0000:01:00.0 0300 [1a03:2000]", "0000:02:00.0 0300 [102b:0536]",
      "0000:03:00.0 0300 [1002:515e]", "0000:04:00.0 0300 [1af4:1050]"},
     "",
     NULL,
     NULL},
    {{"0000:01:00.0 1200 [8086:7d1d]", "0000:02:00.0 0680 [10de:1af1]",
      "0000:03:00.0 0403 [1002:ab30]"},
     "",
     NULL,
     NULL},
};

static clplace_missing_info only_missing(clplace_runtime *runtime)
{
    int count = 0;
    assert_ok(clplace_missing_count(runtime, &count));
    ck_assert_int_eq(count, 1);
    clplace_missing_info info = clplace_missing_info_default();
    assert_ok(clplace_missing_describe(runtime, 0, &info));
    return info;
}

START_TEST(a_card_is_explained_only_if_opencl_lacks_it)
{
    rig_devices(cases[_i].devices);
    describe_cards(cases[_i].cards);
    ck_assert(!cases[_i].variable || putenv((char *)cases[_i].variable) == 0);
    clplace_runtime *runtime = rig_open(NULL);
    if (cases[_i].explanation) {
        const clplace_missing_info info = only_missing(runtime);
        assert_contains(cases[_i].cards[cases[_i].cards[1] != NULL], info.pci_address);
        assert_contains(info.reason, cases[_i].explanation);
    } else {
        int count = -1;
        assert_ok(clplace_missing_count(runtime, &count));
        ck_assert_int_eq(count, 0);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_list_and_a_job_that_wants_a_gpu_explain_it)
{
    rig_devices("");
    describe_cards((const char *[]){FIRST A100, NULL});
    assert_contains(RIG_CLI("devices").out,
                    "\n\nnot listed: NVIDIA GPU 10de:20b0 at 0000:17:00.0: it has no OpenCL");
    assert_contains(rig_field(RIG_CLI("devices", "--json").out, NULL, "missing"),
                    "[{\"name\":\"NVIDIA GPU 10de:20b0\",\"pci_address\":\"0000:17:00.0\","
                    "\"reason\":\"it has no OpenCL driver");
    assert_contains(RIG_PROCESS(.device = "gpu").report.fallback_reason, "nvidia-opencl-icd");
    assert_contains(RIG_PROCESS(.device = "cuda", .no_fallback = true).message, "nvidia.icd");
    ck_assert_str_eq(RIG_PROCESS(.device = "amd").report.fallback_reason,
                     "there is no GPU for 'amd'");
    assert_ran(RIG_PROCESS(0), "cpu", false);
}
END_TEST

static const struct {
    const char *closed_file; /* NULL: the render node does not exist */
    const char *explanation;
} closed_files[] = {{"dev/kfd", "may not open /dev/kfd: join its group"},
                    {"dev/dri/renderD129", "may not open /dev/dri/renderD129"},
                    {NULL, "/dev/dri/renderD129 is not given to this container"}};

START_TEST(a_device_file_that_cannot_be_opened_is_named)
{
    enum {
        NOBODY = 65534
    };
    rig_devices("type=none vendor=amd");
    describe_cards((const char *[]){FIRST RADEON, NULL});
    const mode_t all = ACCESSPERMS;
    (void)umask(0);
    ck_assert(clp_folder_make(test_path("sys/bus/pci/devices/0000:17:00.0/drm/renderD129"), all));
    ck_assert(clp_folder_make(test_path("dev/kfd"), all));
    if (closed_files[_i].closed_file)
        ck_assert(clp_folder_make(test_path("dev/dri/renderD129"), all) &&
                  chmod(test_path(closed_files[_i].closed_file), 0) == 0);
    clplace_runtime *runtime = rig_open(NULL);
    int count = 0;
    assert_ok(clplace_device_count(runtime, &count));
    /* Root may open any file. Paths from the working folder spare the others the folders above. */
    const bool is_root = geteuid() == 0;
    ck_assert(chdir(test_folder()) == 0 && chmod(".", all) == 0 && chmod("machine.xml", all) == 0);
    setenv("HWLOC_XMLFILE", "machine.xml", 1);
    setenv("HWLOC_FSROOT", ".", 1);
    ck_assert(!is_root || seteuid(NOBODY) == 0);
    const clplace_missing_info info = only_missing(runtime);
    ck_assert(!is_root || seteuid(0) == 0);
    assert_contains(info.reason, closed_files[_i].explanation);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    rig_devices("");
    describe_cards((const char *[]){FIRST A100, NULL});
    clplace_runtime *runtime = rig_open(NULL);
    clplace_missing_info info = clplace_missing_info_default();
    ck_assert_int_eq(clplace_missing_count(runtime, NULL), CLPLACE_ERROR_ARGUMENT);
    ck_assert_int_eq(clplace_missing_describe(NULL, 0, &info), CLPLACE_ERROR_ARGUMENT);
    ck_assert_int_eq(clplace_missing_describe(runtime, 0, NULL), CLPLACE_ERROR_ARGUMENT);
    ck_assert_int_eq(clplace_missing_describe(runtime, 1, &info), CLPLACE_ERROR_ARGUMENT);
    ck_assert_int_eq(clplace_missing_describe(runtime, -1, &info), CLPLACE_ERROR_ARGUMENT);
    info.struct_size = 0;
    ck_assert_int_eq(clplace_missing_describe(runtime, 0, &info), CLPLACE_ERROR_ARGUMENT);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_card_is_explained_only_if_opencl_lacks_it, cases);
    tcase_add_test(tests, the_list_and_a_job_that_wants_a_gpu_explain_it);
    add_table_test(tests, a_device_file_that_cannot_be_opened_is_named, closed_files);
    tcase_add_test(tests, wrong_arguments_are_refused);
}
