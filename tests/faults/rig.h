/* Runs jobs on a simulated machine, in this process, in another, or through the program. */
#ifndef FAULTS_RIG_H
#define FAULTS_RIG_H

#include "support/support.h"

#include <clplace/clplace.h>

#include <jansson.h>
#include <sys/types.h>

/*
 * Describes the devices (see machine.h) for every process that has not used OpenCL yet, and gives
 * them the test's own cache folder. A sound CPU is added unless one is described.
 */
void rig_devices(const char *description);

/* Shows hwloc two NUMA nodes: CPU 0 with a card at 0:17:00.0, and CPU 1 with one at 0:b3:00.0. */
void rig_two_sockets(void);

/* How often `part` is in `text`. */
int rig_count(const char *text, const char *part);

/* How often an action such as "build 0" has happened since rig_devices(). */
int rig_calls(const char *action);

/* A filter of a small raster, whose result is compared with the reference. Zero is a Gaussian. */
typedef struct rig_job {
    const char *device;
    const char *memory_limit;
    bool no_fallback;
    bool uses_helper;
    bool uses_disk_minimum;
    bool uses_doubles;
    bool in_place;
    bool ignores_children; /* SIGCHLD is set to SIG_IGN. */
} rig_job;

typedef struct rig_result {
    int signal; /* that ended the job's process, which leaves the rest unset; or 0 */
    clplace_status status;
    bool is_right;
    bool input_is_intact;
    int warnings;
    char message[CLP_MESSAGE_SIZE];
    clplace_report report;
} rig_result;

/* The runtime counts its warnings for rig_run(). `options` may be NULL. */
clplace_runtime *rig_open(const clplace_runtime_options *options);

/* Only the job's `device` applies to the open runtime. */
rig_result rig_run(clplace_runtime *runtime, const rig_job *job);

/* These fork, so this process must not have used OpenCL. */
typedef struct rig_process {
    pid_t id;
    rig_result *result;
} rig_process;

rig_process rig_start(const rig_job *job);
rig_result rig_finish(rig_process process);
#define RIG_PROCESS(...) rig_finish(rig_start(&(rig_job){__VA_ARGS__}))

/* The job gave right numbers, from exactly these devices. It warned once if it fell back. */
#define assert_ran(result, on, has_fallen_back)                                        \
    do {                                                                               \
        const rig_result seen = (result);                                              \
        ck_assert_int_eq(seen.signal, 0);                                              \
        ck_assert_msg(seen.status == CLPLACE_OK && seen.is_right, "%s", seen.message); \
        ck_assert_str_eq(seen.report.devices, on);                                     \
        ck_assert_int_eq(seen.report.fell_back, has_fallen_back);                      \
        ck_assert_int_eq(seen.warnings, has_fallen_back);                              \
    } while (0)

clplace_device_info rig_describe(clplace_runtime *runtime, const char *selector);

/* The canonical spelling, or the error's message. */
const char *rig_resolve(clplace_runtime *runtime, const char *selector);

const char *rig_program(void);
#define RIG_CLI(...) TEST_RUN_CLPLACE(__VA_ARGS__)

/* A field of the JSON object in `output`, or of one of its `devices`. Strings lose their quotes. */
const char *rig_field(const char *output, const char *selector, const char *field);

/* The same, from a new run of `clplace devices`. */
const char *rig_listed(const char *selector, const char *field);

/* The paths that match a pattern under the test's cache folder, followed by NULL. */
const char **rig_cached(const char *pattern);

#endif
