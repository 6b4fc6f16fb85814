/* The programs of one device: built on first need, kept, and launched. Thread-safe. */
#ifndef CLP_PROGRAM_PROGRAM_H
#define CLP_PROGRAM_PROGRAM_H

#include "base/settings.h"
#include "base/stopwatch.h"
#include "device/device.h"

typedef struct clp_programs clp_programs;
typedef struct clp_program clp_program;

/* A program has one kernel. */
typedef struct clp_program_spec {
    const char *kernel;  /* the kernel function's name, also used in messages */
    const char *source;  /* from cl/sources.h; must outlive the programs */
    const char *options; /* "-D..." */
} clp_program_spec;

/* What the programs of one call cost. Functions add to it. */
typedef struct clp_build_costs {
    int programs_built;   /* from source */
    double seconds;       /* building, loading and saving */
    clp_stopwatch *watch; /* times the call's work, and pauses for builds; may be NULL */
} clp_build_costs;

/* These enclose time that is spent on programs. Pass the first one's result as `start`. */
double clp_build_begin(const clp_build_costs *costs);
void clp_build_end(clp_build_costs *costs, double start);

/* A NULL value asks for `size` bytes of local memory. */
typedef struct clp_argument {
    size_t size;
    const void *value;
} clp_argument;

typedef struct clp_launch {
    const clp_argument *arguments;
    size_t argument_count;
    size_t group_size;
    size_t group_count;
    bool on_callers_queue; /* an adopted device's array queue, which is never waited for */
    const cl_event *after; /* one event to wait for, or NULL */
    bool *was_accepted;    /* set once the driver has queued the kernel; may be NULL */
} clp_launch;

/* The device and the settings must outlive the programs. */
clplace_status clp_programs_create(clp_device *device, const clp_settings *settings,
                                   clp_programs **programs);
void clp_programs_destroy(clp_programs *programs);

/* Calls no driver. The program may be unbuilt, and stays valid until `programs` is destroyed. */
clplace_status clp_programs_find(clp_programs *programs, const clp_program_spec *spec,
                                 clp_program **program);

/* Loads the program from the cache or compiles it, unless it is built already. */
clplace_status clp_program_build(clp_program *program, clp_build_costs *costs);

const clp_program_spec *clp_program_spec_of(const clp_program *program);

/* Copies the start of the compiler's log of the last build that failed. */
void clp_program_copy_log(clp_program *program, char *log, size_t size);

/* This remembers that the program has passed its trial, or needs none: see compute/proof.h. */
bool clp_program_is_trusted(const clp_program *program);
void clp_program_set_trusted(clp_program *program, bool is_trusted);

typedef enum clp_readiness {
    CLP_PROGRAM_SOURCE,
    CLP_PROGRAM_CACHED,
    CLP_PROGRAM_BUILT
} clp_readiness;

/* Tells how much building a launch would need, without calling the driver. */
clp_readiness clp_program_readiness(const clp_program *program);

/* Creates a kernel object that the application owns. The spec's source is copied. */
clplace_status clp_programs_create_kernel(clp_programs *programs, const clp_program_spec *spec,
                                          clp_build_costs *costs, cl_kernel *kernel);

/* The largest work-group that the built kernel accepts. */
size_t clp_program_max_group_size(const clp_program *program);

/*
 * Enqueues on the device's queue. On success the caller releases *event. A driver may still be
 * compiling in a program's first launch, so that launch is waited for, unless it is on the caller's
 * queue.
 */
clplace_status clp_program_launch(clp_program *program, const clp_launch *launch,
                                  clp_build_costs *costs, cl_event *event);

#endif
