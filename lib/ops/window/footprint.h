/* A window of any shape as chords: runs of cells along the last axis. */
#ifndef CLP_OPS_WINDOW_FOOTPRINT_H
#define CLP_OPS_WINDOW_FOOTPRINT_H

#include "base/region.h"
#include "ops/window/step.h"

typedef struct clp_chord {
    int32_t layer; /* This is the chord's index over the outer axes, in C order. */
    int32_t length;
    int32_t start;
    int32_t row;
    int32_t first_cell; /* This is the index of the chord's first weight. */
} clp_chord;

typedef struct clp_footprint {
    clp_chord *chords; /* The chords are sorted by layer, row and start. */
    double *weights;   /* Each cell has a nonzero weight. If this is NULL, each cell counts once. */
    int64_t chord_count;
    int64_t cell_count;
    /* This counts the axes before the last two, or before the last if each row is a layer. */
    int outer_rank;
    bool is_box; /* The footprint has every cell of its bounding box. */
} clp_footprint;

/*
 * Reads the step's box, round window, footprint or nonzero weights, with its axes in the order of
 * `axes`, and `reversed` along each. Call clp_footprint_clear() afterwards, even if this fails.
 */
clplace_status clp_footprint_read(clp_footprint *footprint, const clp_step *step,
                                  const clp_step_axis *axes, const clp_region *space,
                                  bool reversed);
void clp_footprint_clear(clp_footprint *footprint);

/* Returns the chord after the last one in the layer of `first`. */
const clp_chord *clp_footprint_layer_end(const clp_footprint *footprint, const clp_chord *first);

/* Counts the layers that have a chord. */
int64_t clp_footprint_layer_count(const clp_footprint *footprint);

#endif
