/* The random numbers that docs/internals/arrays.md defines. */
#ifndef CHECK_REFERENCE_SEQUENCE_H
#define CHECK_REFERENCE_SEQUENCE_H

#include <clplace/array.h>

typedef struct ref_sequence {
    clplace_type type;
    uint64_t seed, stream;
} ref_sequence;

/* Returns the exact uniform number at `index`. The type must hold `low` and `high`. */
double ref_uniform(const ref_sequence *sequence, int64_t index, double low, double high);

/* Returns the normal number at `index`, with mean 0 and deviation 1. */
long double ref_normal(const ref_sequence *sequence, int64_t index);

#endif
