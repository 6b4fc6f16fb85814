#include "rig.h"

#include "check/reference/reference.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROWS = 96,
    COLUMNS = 80,
    CELLS = ROWS * COLUMNS
};

typedef union raster {
    float floats[CELLS];
    double doubles[CELLS];
    unsigned char bytes[CELLS * sizeof(double)];
} raster;

static _Thread_local int warnings;

void rig_devices(const char *description)
{
    if (!strstr(description, "type=cpu"))
        description = test_format("%s%stype=cpu", description, *description ? ";" : "");
    const char *drivers = "pthread";
    for (const char *next = strchr(description, ';'); next; next = strchr(next + 1, ';'))
        drivers = test_format("%s pthread", drivers);
    setenv("POCL_DEVICES", drivers, 1);
    setenv("OPENCL_LAYERS", test_variable("CLPLACE_TEST_FAULT_LAYER"), 1);
    setenv("FAULTS_DEVICES", description, 1);
    setenv("FAULTS_LOG", test_path("calls"), 1);
    setenv("CLPLACE_CACHE_DIR", test_path("cache"), 1);
    test_write_file(test_path("calls"), "", 0);
}

/* A package with one CPU, one NUMA node and one card. */
static const char *package(int number, const char *pci_address)
{
    const int mask = 1 << number;
    const char *sets = test_format("os_index='%d' cpuset='0x%x' complete_cpuset='0x%x' "
                                   "nodeset='0x%x' complete_nodeset='0x%x'",
                                   number, mask, mask, mask, mask);
    return test_format("<object type='Package' %s>\n"
                       "<object type='NUMANode' %s local_memory='4294967296'/>\n"
                       "<object type='PU' %s/>\n"
                       "<object type='PCIDev' pci_busid='%s' "
                       "pci_type='0302 [10de:20b0] [10de:134f] a1'/>\n"
                       "</object>\n",
                       sets, sets, sets, pci_address);
}

void rig_two_sockets(void)
{
    char *xml = test_format("<?xml version='1.0' encoding='UTF-8'?>\n"
                            "<!DOCTYPE topology SYSTEM 'hwloc2.dtd'>\n<topology version='2.0'>\n"
                            "<object type='Machine' cpuset='0x3' complete_cpuset='0x3' "
                            "nodeset='0x3' complete_nodeset='0x3'>\n%s%s</object>\n</topology>\n",
                            package(0, "0000:17:00.0"), package(1, "0000:b3:00.0"));
    for (char *quote = strchr(xml, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    test_write_file(test_path("machine.xml"), xml, strlen(xml));
    setenv("HWLOC_XMLFILE", test_path("machine.xml"), 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);
}

int rig_count(const char *text, const char *part)
{
    int count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

int rig_calls(const char *action)
{
    return rig_count(test_read_file(test_path("calls"), NULL), test_format("%s\n", action));
}

static void count_warning(void *user, clplace_log_level level, const char *message)
{
    (void)user, (void)message;
    warnings += level == CLPLACE_LOG_WARNING;
}

clplace_runtime *rig_open(const clplace_runtime_options *options)
{
    clplace_runtime_options logged = options ? *options : clplace_runtime_options_default();
    logged.log = count_warning;
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_runtime_open(&logged, &runtime));
    return runtime;
}

static ref_job describe_job(const rig_job *job, raster *input)
{
    memset(input, 0, sizeof *input);
    for (int i = 0; i < CELLS; i++) {
        const int height = i * 37 % 101 + i / COLUMNS;
        if (job->uses_doubles)
            input->doubles[i] = height;
        else
            input->floats[i] = (float)height;
    }
    const clplace_type type = job->uses_doubles ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
    ref_job described = {.rank = 2,
                         .shape = {ROWS, COLUMNS},
                         .input_type = type,
                         .output_type = type,
                         .input = input,
                         .step_count = 1,
                         .steps = {clplace_step_gaussian(1.5)}};
    if (job->uses_disk_minimum) {
        described.steps[0] = clplace_step_default(CLPLACE_OP_MINIMUM);
        described.steps[0].disk = 5;
    }
    return described;
}

static clplace_array *wrap(raster *cells, const ref_job *job)
{
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(cells, job->input_type, job->rank, job->shape, NULL, &array));
    return array;
}

rig_result rig_run(clplace_runtime *runtime, const rig_job *job)
{
    raster original;
    const ref_job expected = describe_job(job, &original);
    raster given = original;
    raster separate = {.bytes = {0}};
    raster *written = job->in_place ? &given : &separate;
    clplace_array *input = wrap(&given, &expected);
    clplace_array *output = wrap(written, &expected);
    clplace_filter_options options = clplace_filter_options_default();
    options.device = job->device;

    warnings = 0;
    rig_result result = {.report = clplace_report_default()};
    result.status =
        clplace_filter(runtime, expected.steps, 1, input, output, &options, &result.report);
    result.warnings = warnings;
    result.input_is_intact = memcmp(given.bytes, original.bytes, sizeof given.bytes) == 0;
    ref_verdict verdict;
    result.is_right = ref_compare(&expected, written, NULL, 0, &verdict);
    (void)snprintf(result.message, sizeof result.message, "%s",
                   result.status == CLPLACE_OK ? verdict.message : clplace_error_message());
    clplace_array_release(input);
    clplace_array_release(output);
    return result;
}

rig_process rig_start(const rig_job *job)
{
    rig_process process = {.result = mmap(NULL, sizeof(rig_result), PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    ck_assert(process.result != MAP_FAILED);
    process.id = fork();
    ck_assert_int_ge(process.id, 0);
    if (process.id > 0)
        return process;

    if (job->ignores_children)
        (void)signal(SIGCHLD, SIG_IGN);
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = job->memory_limit;
    options.no_fallback = job->no_fallback;
    options.helper_program = job->uses_helper ? test_variable("CLPLACE_TEST_HELPER") : NULL;
    clplace_runtime *runtime = rig_open(&options);
    *process.result = rig_run(runtime, job);
    clplace_runtime_release(runtime);
    _exit(0);
}

rig_result rig_finish(rig_process process)
{
    int status = 0;
    ck_assert_int_eq(waitpid(process.id, &status, 0), process.id);
    ck_assert(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
    rig_result result = *process.result;
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    munmap(process.result, sizeof result);
    return result;
}

clplace_device_info rig_describe(clplace_runtime *runtime, const char *selector)
{
    clplace_device_info info = clplace_device_info_default();
    for (int index = 0; strcmp(info.selector, selector) != 0; index++)
        assert_ok(clplace_device_describe(runtime, index, &info));
    return info;
}

const char *rig_resolve(clplace_runtime *runtime, const char *selector)
{
    char text[1024];
    const clplace_status status =
        clplace_device_resolve(runtime, selector, CLPLACE_SPELLING_CANONICAL, text, sizeof text);
    return test_format("%s", status == CLPLACE_OK ? text : clplace_error_message());
}

const char *rig_program(void)
{
    return test_variable("CLPLACE_TEST_PROGRAM");
}

static const json_t *find_device(const json_t *root, const char *selector)
{
    const json_t *devices = json_object_get(root, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        if (strcmp(json_string_value(json_object_get(device, "selector")), selector) == 0)
            return device;
    }
    return NULL;
}

const char *rig_field(const char *output, const char *selector, const char *field)
{
    json_t *root = json_loads(output, 0, NULL);
    const json_t *value = json_object_get(selector ? find_device(root, selector) : root, field);
    ck_assert_msg(value, "no such %s in: %.3000s", field, output);
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = test_format("%s", json_is_string(value) ? json_string_value(value) : dumped);
    free(dumped);
    json_decref(root);
    return text;
}

const char *rig_listed(const char *selector, const char *field)
{
    return rig_field(RIG_CLI("devices", "--json").out, selector, field);
}

const char **rig_cached(const char *pattern)
{
    glob_t found = {0};
    const int code = glob(test_format("%s/%s", test_path("cache"), pattern), 0, NULL, &found);
    ck_assert(code == 0 || code == GLOB_NOMATCH);
    const char **paths = (const char **)test_alloc((found.gl_pathc + 1) * sizeof *paths);
    for (size_t i = 0; i < found.gl_pathc; i++)
        paths[i] = test_format("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}
