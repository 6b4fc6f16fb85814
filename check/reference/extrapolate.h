/* The ground continued into its holes, as docs/internals/filters.md defines it for weights that
 * cancel. */
#ifndef CHECK_REFERENCE_EXTRAPOLATE_H
#define CHECK_REFERENCE_EXTRAPOLATE_H

#include "check/reference/window.h"

typedef struct ref_holed_array {
    int rank;
    const int64_t *shape;
    ref_cell (*cell_at)(void *user, int64_t index);
    void *user;
    bool is_missing_outside; /* The constant border is NaN. */
    double tolerance;
} ref_holed_array;

/* It is the array with a margin on both ends of each axis whose outside is missing. */
typedef struct ref_extrapolation ref_extrapolation;

/* Gives NULL when memory is short. */
ref_extrapolation *ref_extrapolation_create(const ref_holed_array *array, const ref_window *window);
void ref_extrapolation_destroy(ref_extrapolation *self);

const int64_t *ref_extrapolation_shape(const ref_extrapolation *self);

/* Where the array's cell lies in that shape. */
int64_t ref_extrapolation_index(const ref_extrapolation *self, int64_t index);

ref_cell ref_extrapolation_cell(ref_extrapolation *self, int64_t index);

#endif
