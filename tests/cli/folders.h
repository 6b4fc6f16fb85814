/* Inputs for folder runs, and checks of what those report. */
#ifndef TESTS_CLI_FOLDERS_H
#define TESTS_CLI_FOLDERS_H

#include "cli/arrays.h"

#define MAXIMUM "filter maximum --size 3 "

/* A small array that differs with `seed`. */
array tile(int seed);

/* Writes a.npy, b.npy, ... from tile(0), tile(1), ... */
void write_tiles(int count);

/* The NPY file holds what MAXIMUM makes of tile(seed). */
void assert_filtered(const char *path, int seed);

/*
 * Runs `line` with --json. `expected` gives the three lists with their items separated by spaces,
 * as "WRITTEN|SKIPPED|FAILED". The status must be 1 if any failed, and else 0.
 */
test_process run_folder(const char *line, const char *expected);

void make_folder(const char *path);

/* Moves a file away, as a run does that is killed while it replaces the file. */
void leave_parked(const char *path);

#endif
