/* Terrain to make pictures of, and checks of those. */
#ifndef TESTS_CLI_PICTURES_H
#define TESTS_CLI_PICTURES_H

#include "cli/mosaics.h"

typedef struct stretch {
    double low, high;
} stretch;

/* dem.tif: float32 hills that rise to the east, on the grid of make_whole(), with a wide hole. */
void make_hills(void);

/* Runs a line that must succeed, and gives the range in its first note. */
stretch run_noted(const char *line, const char *origin);

/* The range in the first note of a run's messages, which must name `origin`. */
stretch noted_range(const char *messages, const char *origin);

/* Each band of `picture` holds the bytes for that of `values`, apart from ties, and its holes. */
void assert_picture_of(const char *picture, const char *values, stretch range);

#endif
