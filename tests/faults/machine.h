/*
 * The machine that the fault layer presents. FAULTS_DEVICES describes it: devices separated by
 * semicolons, each a list of KEY=VALUE. The Nth description takes PoCL's Nth device. A + in
 * a value stands for a space. Every device refuses more than 65,535 groups in y or z.
 *
 *   type      gpu, integrated, accelerator, cpu; or none or broken, for a platform with no device
 *   vendor    nvidia, amd, intel, apple
 *   platform  its name; by default the vendor's, and PoCL's for a CPU
 *   name, driver, pci (0000:65:00.0), pci-query (khr, amd, nv)
 *   doubles=0, group (work-group limit), kernel-group (a built kernel's), memory, buffer (bytes)
 *   width     floats in a vector register
 *   units     compute units
 *   division  loose: it cannot be asked to round quotients correctly
 *   opencl, opencl-c  the versions of the device and of its language, such as 1.1
 *
 * Faults:
 *   build       fail, fail-once, unknown-cpu, abort or hang, when building from source
 *   binary      reject
 *   launch      abort; hang; wrong (numbers); nothing (is computed); silent (fails only in the
 *               event's status)
 *   context     exclusive: only one process at a time can open the device
 *   hang        the call that never returns: devices (their list), info, queue, load (of a binary),
 *               write, read, wait, release (of a queue); or exit, in a process that has listed it
 *   program     limits `build` and `launch` to the kernel of this name, "filters" or "clblast"
 *   spare       exempts the kernel of this name from them
 *   trials      pass: exempts the trials of programs from `launch`
 *   free        launches fail while the live buffers exceed this many bytes
 *   free-code   the code that they fail with, in place of CL_MEM_OBJECT_ALLOCATION_FAILURE
 *   upload-free the same as `free` for uploads, as with a driver that allocates at first use
 *   lost-after  the device is gone after this many launches of filters
 *   dead-after  after this many launches of filters, every launch gives CL_OUT_OF_RESOURCES
 *   dead-event  makes those launches fail only in their events, with this status
 *   signals     replaces the process's signal handlers at the first queue, build or launch
 *
 * Times, which come on top of PoCL's own:
 *   latency     microseconds for each transfer
 *   bandwidth   MB/s; or far-bandwidth, for a thread that is not on the CPU numbered near-cpu
 *   delay       microseconds for each launch
 *   kernel-time microseconds that a wait takes for each launch up to the one it waits for
 *   build-time  microseconds for each build from source
 *   pace        nanoseconds for each cell of a filter's pass, or hundred terms of a matmul
 *
 * With thin=N, a launch of fewer than N groups is also noted as a "thinness".
 * With meets=1, a download lasts until a launch and an upload have begun beside it (meeting.c).
 *
 * The file FAULTS_LOG gets a line "ACTION N" for each build, load (of a binary), launch, refusal
 * (of a launch), write, pin (of host memory), meeting and hang on description N. A launch in a
 * program's trial is a "trial" there. The faults that count launches or bytes leave trials out.
 * A build that asks for exact quotients is also a "rounding", and one that mends loose ones a
 * "correction".
 */
#ifndef FAULTS_MACHINE_H
#define FAULTS_MACHINE_H

#include "layer.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MOST_FAKES = 16,
    MOST_SETTINGS = 16
};

typedef struct fake {
    int number;
    cl_device_id device;
    const char *settings[MOST_SETTINGS];
    atomic_int builds;
    atomic_int launches;
    atomic_bool corrupts_reads;
} fake;

/* Reads the descriptions on first use. */
fake *all_fakes(int *count);
cl_platform_id real_platform(void);

/* These three give NULL for a device that has no description. */
fake *fake_of_device(cl_device_id device);
fake *fake_of_context(cl_context context);
fake *fake_of_queue(cl_command_queue queue);

/* These accept a NULL `described`. */
const char *setting(const fake *described, const char *key, const char *otherwise);
bool setting_is(const fake *described, const char *key, const char *value);
long long setting_number(const fake *described, const char *key, long long otherwise);
/* Whether the calling thread is in the trial of a program. */
bool is_in_trial(void);

void note(const fake *described, const char *action);

void install_disguises(cl_icd_dispatch *layer);
void install_faults(cl_icd_dispatch *layer);
void install_driver_habits(cl_icd_dispatch *layer);
void install_delays(cl_icd_dispatch *layer);
void install_meeting(cl_icd_dispatch *layer);
void install_hangs(cl_icd_dispatch *layer);
void install_grid_limit(cl_icd_dispatch *layer);

#endif
