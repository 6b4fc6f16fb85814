/*
 * A trial is one call of clplace_filter(), judged by the reference. It is drawn at random from a
 * family and a seed, or filled in by hand. The tests and `clplace check` share this.
 */
#ifndef CHECK_TRIALS_TRIAL_H
#define CHECK_TRIALS_TRIAL_H

#include "check/reference/reference.h"

enum {
    TRIAL_TEXT_SIZE = 2048
};

typedef struct trial_range {
    int64_t low, high;
} trial_range;

/*
 * The sizes from which trials are drawn. Every family draws on all operations, types, modes,
 * origins, axes, kinds of data, kinds of missing cell and layouts.
 */
typedef struct trial_family {
    const char *name;
    trial_range rank;
    trial_range length;       /* One axis, which may be any, gets this length. */
    trial_range other_length; /* The other axes get this length. */
    int64_t most_cells;
    trial_range window; /* This is the window along the axis that has `length`. */
    trial_range other_window;
    int64_t most_footprint_cells;
    trial_range steps;
    bool has_only_ranks; /* Its operations are median, percentile and rank. */
} trial_family;

extern const trial_family trial_families[];
extern const size_t trial_family_count;

/* NULL for an unknown name. */
const trial_family *trial_family_find(const char *name);

typedef clplace_status trial_filter_fn(clplace_runtime *runtime, const clplace_step *steps,
                                       size_t step_count, const clplace_array *input,
                                       clplace_array *output, const clplace_filter_options *options,
                                       clplace_report *report);

typedef struct trial {
    ref_job job;
    bool has_output_mask;
    /* This decides strides and overlap. 0 gives separate arrays in C order. */
    uint64_t layout_seed;
    int64_t samples; /* as for ref_compare() */
    clplace_progress_fn progress;
    void *progress_user;
    /* A test may reach the same result in another way. NULL means clplace_filter(). */
    trial_filter_fn *filter;

    /* A drawn trial owns the memory that its job points to. */
    void *owned[REF_MAX_STEPS + 4];
    size_t owned_count;
} trial;

/* False when memory is short. Either way, release with trial_clear(). */
bool trial_draw(trial *drawn, const trial_family *family, uint64_t seed);
void trial_clear(trial *drawn);

typedef struct trial_outcome {
    clplace_status status;
    clplace_report report;
    void *output; /* This is what the call left in the output, in C order. */
    /*
     * This is empty if the call succeeded and was right. Otherwise it gives the fault, and then the
     * trial's parameters.
     */
    char problem[TRIAL_TEXT_SIZE];
    /* Nothing outside the output's cells has changed, nor after a failure any of the input's. */
    bool is_memory_intact;
} trial_outcome;

/* Poisons the output and the gaps, makes the call and judges it. True if there is no problem. */
bool trial_run(const trial *attempt, clplace_runtime *runtime, trial_outcome *outcome);
void trial_outcome_clear(trial_outcome *outcome);

/* Draws a trial and runs it. The outcome needs no clearing, and has no output. */
bool trial_run_seed(const trial_family *family, uint64_t seed, clplace_runtime *runtime,
                    trial_outcome *outcome);

#endif
