/* Where a trial's arrays lie in one block of memory. */
#ifndef CHECK_TRIALS_LAYOUT_H
#define CHECK_TRIALS_LAYOUT_H

#include "check/trials/trial.h"

typedef enum layout_role {
    LAYOUT_INPUT,
    LAYOUT_OUTPUT,
    LAYOUT_INPUT_MASK,
    LAYOUT_OUTPUT_MASK,
    LAYOUT_ROLES
} layout_role;

enum {
    /* The block has this alignment, and each array at least this gap around it. */
    LAYOUT_ALIGNMENT = 128
};

typedef struct layout_view {
    clplace_type type; /* This is 0 if the trial has no such array. */
    int64_t offset;    /* The cell whose indices are all 0 lies here. */
    int64_t strides[CLPLACE_MAX_RANK];
} layout_view;

typedef struct layout {
    layout_view views[LAYOUT_ROLES];
    int64_t size; /* a multiple of the alignment */
} layout;

layout layout_draw(const trial *attempt);

/* Copy between a view into `block` and an array in C order. */
void layout_scatter(const ref_job *job, const layout_view *view, uint8_t *block, const void *cells);
void layout_gather(const ref_job *job, const layout_view *view, const uint8_t *block, void *cells);

#endif
