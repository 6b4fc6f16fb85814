#include "picture/histogram.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TAIL 0.02

enum {
    OCTAVE_SHIFT = 23,
    BIN_SHIFT = 10,
    FIRST_NEGATIVE = CLI_OCTAVES / 2,
    FINITE_OCTAVES = FIRST_NEGATIVE - 1, /* Each sign has so many. */
    DIGITS_OF_SPAN = 3
};

static cli_octave *octave_of(cli_histogram *histogram, uint32_t number)
{
    if (!histogram->octaves[number])
        histogram->octaves[number] = calloc(1, sizeof(cli_octave));
    return histogram->octaves[number];
}

clplace_status cli_histogram_count(cli_histogram *histogram, const float *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &cells[i], sizeof bits);
        cli_octave *octave = octave_of(histogram, bits >> OCTAVE_SHIFT);
        if (!octave)
            return clp_fail_host_memory();
        octave->counts[(bits >> BIN_SHIFT) % CLI_OCTAVE_BINS]++;
    }
    return CLPLACE_OK;
}

clplace_status cli_histogram_merge(cli_histogram *histogram, int number, const cli_octave *octave)
{
    cli_octave *own = octave_of(histogram, (uint32_t)number);
    if (!own)
        return clp_fail_host_memory();
    for (int i = 0; i < CLI_OCTAVE_BINS; i++)
        own->counts[i] += octave->counts[i];
    return CLPLACE_OK;
}

bool cli_histogram_is_empty(const cli_histogram *histogram)
{
    for (int i = 0; i < CLI_OCTAVES; i++) {
        if (histogram->octaves[i])
            return false;
    }
    return true;
}

/*
 * Goes up through the finite cells until `rank` have been passed, and returns how many were. *value
 * gets that end of the last bin which is nearer to 0, so that a small whole number stays exact.
 */
static uint64_t climb(const cli_histogram *histogram, uint64_t rank, float *value)
{
    uint64_t passed = 0;
    for (int step = -FINITE_OCTAVES; step < FINITE_OCTAVES; step++) {
        const uint32_t number = (uint32_t)(step < 0 ? FIRST_NEGATIVE - 1 - step : step);
        const cli_octave *octave = histogram->octaves[number];
        for (uint32_t i = 0; octave && i < CLI_OCTAVE_BINS && passed <= rank; i++) {
            const uint32_t bin = step < 0 ? CLI_OCTAVE_BINS - 1 - i : i;
            const uint32_t bits = number << OCTAVE_SHIFT | bin << BIN_SHIFT;
            memcpy(value, &bits, sizeof bits);
            passed += octave->counts[bin];
        }
    }
    return passed;
}

/* `tail` cells lie beyond each end. */
static cli_range range_without(const cli_histogram *histogram, uint64_t total, uint64_t tail,
                               bool is_signed)
{
    float low = 0;
    float high = 0;
    (void)climb(histogram, tail, &low);
    (void)climb(histogram, total - 1 - tail, &high);
    const double reach = fmaxf(fabsf(low), fabsf(high));
    return is_signed ? (cli_range){CLI_RANGE_OF_SIGNED_PERCENTILES, -reach, reach}
                     : (cli_range){CLI_RANGE_OF_PERCENTILES, low, high};
}

/* The result is the very number that --stretch would read from a note. Adding 0 mends a -0. */
static double rounded(double value, double span)
{
    const double unit = pow(10, floor(log10(span)) + 1 - DIGITS_OF_SPAN);
    char text[32];
    (void)snprintf(text, sizeof text, "%.9g", rint(value / unit) * unit + 0);
    return strtod(text, NULL);
}

cli_range cli_histogram_range(const cli_histogram *histogram, bool is_signed)
{
    float last;
    const uint64_t total = climb(histogram, UINT64_MAX, &last);
    if (total == 0)
        return (cli_range){CLI_RANGE_OF_NO_CELLS, is_signed ? -1 : 0, 1};
    cli_range range =
        range_without(histogram, total, (uint64_t)rint(TAIL * (double)(total - 1)), is_signed);
    if (range.low == range.high) {
        range = range_without(histogram, total, 0, is_signed);
        range.origin = CLI_RANGE_OF_EXTREMES;
    }
    /* One value alone becomes the middle grey. */
    const double margin = range.low == range.high ? fmax(fabs(range.low), 1) : 0;
    const double span = range.high - range.low + 2 * margin;
    return (cli_range){range.origin, rounded(range.low - margin, span),
                       rounded(range.high + margin, span)};
}

void cli_histogram_clear(cli_histogram *histogram)
{
    for (int i = 0; i < CLI_OCTAVES; i++) {
        free(histogram->octaves[i]);
        histogram->octaves[i] = NULL;
    }
}
