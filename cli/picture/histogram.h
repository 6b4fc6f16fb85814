/*
 * Counts float32 results by their leading 22 bits. The bins are fixed, so percentiles do not depend
 * on how the cells are cut into tiles or files, nor on an outlier. It takes 64 KiB for each power
 * of two that the results reach.
 */
#ifndef CLI_PICTURE_HISTOGRAM_H
#define CLI_PICTURE_HISTOGRAM_H

#include "picture/range.h"

#include <stddef.h>
#include <stdint.h>

enum {
    CLI_OCTAVES = 1 << 9, /* Each sign and exponent has one. */
    CLI_OCTAVE_BINS = 1 << 13
};

typedef struct cli_octave {
    uint64_t counts[CLI_OCTAVE_BINS];
} cli_octave;

/* All zero is empty. */
typedef struct cli_histogram {
    cli_octave *octaves[CLI_OCTAVES]; /* One without cells is NULL. */
} cli_histogram;

clplace_status cli_histogram_count(cli_histogram *histogram, const float *cells, size_t count);

/* Adds an octave of another histogram. */
clplace_status cli_histogram_merge(cli_histogram *histogram, int number, const cli_octave *octave);

/* Whether no cell has been counted, not even a missing one. */
bool cli_histogram_is_empty(const cli_histogram *histogram);

/* The 2nd and the 98th percentile of the finite cells, rounded so that a note can state them. */
cli_range cli_histogram_range(const cli_histogram *histogram, bool is_signed);

/* Leaves it empty. */
void cli_histogram_clear(cli_histogram *histogram);

#endif
