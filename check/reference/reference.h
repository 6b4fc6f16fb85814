/*
 * The filters as docs/internals/filters.md defines them, computed plainly on the host in long
 * double, which holds every 64-bit integer. It shares no arithmetic with the library, and is only
 * for checking. Requests must be valid ones.
 */
#ifndef CHECK_REFERENCE_REFERENCE_H
#define CHECK_REFERENCE_REFERENCE_H

#include <clplace/filter.h>

#include <stdbool.h>

enum {
    REF_MAX_STEPS = 4,
    REF_MESSAGE_SIZE = 256
};

/* A step's footprint or weights in C order, since a clplace_array does not give them back. */
typedef struct ref_footprint {
    const uint8_t *cells; /* This is NULL if the step has no footprint. */
    int64_t shape[CLPLACE_MAX_RANK];
    const double *weights; /* This is NULL if the step has no weights. */
} ref_footprint;

/* A call of clplace_filter(). Arrays are in C order without gaps. Pointers are borrowed. */
typedef struct ref_job {
    int rank;
    int64_t shape[CLPLACE_MAX_RANK];
    clplace_type input_type;
    clplace_type output_type; /* This also decides the tolerance. */
    const void *input;
    size_t step_count;
    clplace_step steps[REF_MAX_STEPS];
    ref_footprint footprints[REF_MAX_STEPS];
    clplace_nan_policy nan_policy;
    bool residual;
    bool zero_sum_derivatives;
    const void *input_nodata; /* these three may be NULL */
    const void *output_nodata;
    const uint8_t *input_mask;
} ref_job;

typedef struct ref_cell {
    /* This is the value before rounding to the output's type, or NaN if the cell is missing. */
    long double value;
    long double bound; /* This much error is allowed before that rounding. */
    bool is_missing;
    bool may_overflow; /* Unlike a mean, the value need not lie within the input's range. */
} ref_cell;

typedef enum ref_access {
    REF_MOST_CELLS, /* Partial results are memoised, at 64 bytes a cell for each pass. */
    REF_FEW_CELLS   /* Nothing is memoised, so each cell costs its whole window. */
} ref_access;

typedef struct ref_filter ref_filter;

/* `job` must outlive the result. NULL when memory is short. */
ref_filter *ref_filter_create(const ref_job *job, ref_access access);
void ref_filter_destroy(ref_filter *filter);

/* The result at a C-order index. */
ref_cell ref_filter_cell(ref_filter *filter, int64_t index);

int64_t ref_cell_count(int rank, const int64_t *shape);

typedef struct ref_verdict {
    int64_t checked;
    int64_t wrong;
    /* The error bounds allow this range for the number of checked cells that were clipped. */
    int64_t least_clipped, most_clipped;
    /* This describes the first wrong cell, or says why nothing could be checked. */
    char message[REF_MESSAGE_SIZE];
} ref_verdict;

/*
 * Whether `output`, and `output_mask` unless NULL, hold what `job` must give. With `samples` 0 it
 * checks every cell, else about that many: both ends and cells spread over the rest.
 */
bool ref_compare(const ref_job *job, const void *output, const uint8_t *output_mask,
                 int64_t samples, ref_verdict *verdict);

/* Which of `count` cells a sampled comparison takes as its `sample`th. */
int64_t ref_sample_index(int64_t sample, int64_t count);

#endif
