/* Arrays for the program to read, and its results. This shares no code with cli/formats. */
#ifndef TESTS_CLI_ARRAYS_H
#define TESTS_CLI_ARRAYS_H

#include "check/reference/element.h"
#include "check/reference/reference.h"
#include "cli/program.h"

/* Before the type below, whose name its inline functions use for parameters. */
#include <clplace/clplace.h>

/* In C order. */
typedef struct array {
    clplace_type type;
    int rank;
    int64_t shape[CLPLACE_MAX_RANK];
    void *cells;
} array;

/* Gives `layout` cells from 1 to 100 that have no symmetry and differ with `seed`. */
array array_filled(array layout, int seed);
#define ARRAY_2D(type, rows, columns) array_filled((array){type, 2, {rows, columns}, NULL}, 0)

int64_t array_count(array values);
size_t array_bytes(array values);
long double array_get(array values, int64_t index);
void array_set(array values, int64_t index, long double value);

/* The same type, shape and bytes. */
void assert_same_array(array actual, array expected);

/* One step on `input` with the program's defaults. */
ref_job job_for(array input, clplace_step step);
void assert_matches_reference(array output, const ref_job *job);

/* A file of this version whose header text is `dictionary` as it stands. */
void npy_write_raw(const char *path, int version, const char *dictionary, const void *data,
                   size_t size);
void npy_write(const char *path, array values);

/* Asserts that the file is just what NumPy would write for `layout`, and gives it the cells. */
array npy_read(const char *path, array layout);

#endif
