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
    trial_range length;       /* of one axis, which may be any */
    trial_range other_length; /* of the rest */
    int64_t most_cells;
    trial_range window; /* along that one axis */
    trial_range other_window;
    int64_t most_footprint_cells;
    trial_range steps;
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
    uint64_t layout_seed; /* decides strides and overlap; 0: separate arrays in C order */
    int64_t samples;      /* as for ref_compare() */
    clplace_progress_fn progress;
    void *progress_user;
    trial_filter_fn *filter; /* another way to the same result; NULL: clplace_filter() */

    /* What a drawn trial's job points to. */
    void *owned[REF_MAX_STEPS + 4];
    size_t owned_count;
} trial;

/* False when memory is short. Either way, release with trial_clear(). */
bool trial_draw(trial *drawn, const trial_family *family, uint64_t seed);
void trial_clear(trial *drawn);

typedef struct trial_outcome {
    clplace_status status;
    clplace_report report;
    void *output; /* what the call left there, in C order */
    /* Empty if the call succeeded and was right. Else the fault, then all that was passed. */
    char problem[TRIAL_TEXT_SIZE];
    bool is_memory_intact; /* outside the output's cells; after a failure, in all of the input's */
} trial_outcome;

/* Poisons the output and the gaps, makes the call and judges it. True if there is no problem. */
bool trial_run(const trial *attempt, clplace_runtime *runtime, trial_outcome *outcome);
void trial_outcome_clear(trial_outcome *outcome);

/* Draws a trial and runs it. The outcome needs no clearing, and has no output. */
bool trial_run_seed(const trial_family *family, uint64_t seed, clplace_runtime *runtime,
                    trial_outcome *outcome);

#endif
