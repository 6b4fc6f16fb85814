/* Seeded random numbers that are the same on every machine. */
#ifndef CHECK_TRIALS_RANDOM_H
#define CHECK_TRIALS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct random_source {
    uint64_t state; /* start it at the seed */
} random_source;

uint64_t random_bits(random_source *source);

/* From 0 up to, but not including, 1. */
double random_fraction(random_source *source);

bool random_chance(random_source *source, double probability);

/* Both ends are included. */
int64_t random_between(random_source *source, int64_t low, int64_t high);

/*
 * Draws between a positive `low` and `high` inclusive, with each order of magnitude equally likely.
 */
int64_t random_scale(random_source *source, int64_t low, int64_t high);

/* Writes the numbers from 0 to count - 1 in random order. */
void random_order(random_source *source, int *order, int count);

#define RANDOM_PICK(source, table) \
    ((table)[random_between(source, 0, (int64_t)(sizeof(table) / sizeof((table)[0])) - 1)])

#endif
