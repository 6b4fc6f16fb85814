/*
 * A trial runs one program on a little made-up data, whose results are known. The host file of each
 * program in cl/ defines clp_trial_KERNEL(), or the library does not link. A trial learns from the
 * build options which variant it must reach, since a child process knows nothing else of the job.
 */
#ifndef CLP_COMPUTE_TRIAL_H
#define CLP_COMPUTE_TRIAL_H

#include "base/child.h"
#include "base/digest.h"
#include "cl/sources.h"
#include "compute/cells.h"

/* What a trial has found, beside its status and message. */
typedef struct clp_finding {
    bool is_wrong;  /* The program ran, and gave wrong numbers. */
    bool is_fatal;  /* The driver crashed or hung. */
    int loop_limit; /* Only the known-answer run measures this. */
    int programs_built;
    char log[CLP_CHILD_OUTPUT_SIZE];
} clp_finding;

typedef struct clp_trial {
    clp_batch batch;
    clp_finding *finding;
} clp_trial;

typedef clplace_status clp_trial_fn(clp_trial *trial);

#define CLP_DECLARE_TRIAL(kernel, source) clp_trial_fn clp_trial_##kernel;
CLP_EACH_PROGRAM(CLP_DECLARE_TRIAL)

/* What is tried: a program, or a library's routine, whose spec has no source. */
typedef struct clp_subject {
    clp_program_spec spec;
    clp_trial_fn *trial;
    clp_digest key;     /* This names its proof. */
    clp_digest bar_key; /* A failure bars this, which several routines may share. */
} clp_subject;

/* Describes the program of cl/ that has this kernel. Returns false if there is none. */
bool clp_subject_of_kernel(const clp_device *device, const char *kernel, const char *options,
                           clp_subject *subject);

/* Opens the device, builds the program and tries it, all in this process. */
clplace_status clp_trial_run(clp_engine *engine, const clp_subject *subject, clp_finding *finding);

/* The rest is for the trials themselves. */

/* Returns the number that a build option such as CELL_BITS has, or 0 if it is absent. */
int clp_trial_option(const clp_trial *trial, const char *name);
bool clp_trial_has_option(const clp_trial *trial, const char *name, const char *value);

/* These two go by the cell type that the options name. */
clplace_type clp_trial_cell_elements(const clp_trial *trial);
clp_planes clp_trial_planes(clp_trial *trial, clp_idle_planes *idle, int64_t cell_count);

/* Whole numbers from 1 to 100 in no order, which every type holds. */
double clp_trial_number(int64_t index);

/* A dense buffer. Its type is 0 if it holds integer cells, where NaN stands for a missing one. */
typedef struct clp_trial_array {
    clplace_type type;
    int64_t count;
    cl_mem memory;
} clp_trial_array;

/* These give the array its memory. An output starts with bytes that are no trial's answer. */
clplace_status clp_trial_input(clp_trial *trial, clp_trial_array *array, const double *values);
clplace_status clp_trial_output(clp_trial *trial, clp_trial_array *array);

/* These two wait for the work so far. */
clplace_status clp_trial_read(clp_trial *trial, const clp_trial_array *array, double *values);
clplace_status clp_trial_expect(clp_trial *trial, const clp_trial_array *array,
                                const double *wanted, double tolerance);

/* Fails the trial unless the values are equal within the tolerance, or are both NaN. */
clplace_status clp_trial_compare(clp_trial *trial, int64_t index, double got, double wanted,
                                 double tolerance);

#endif
