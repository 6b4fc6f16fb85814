/*
 * A streamed array that keeps one box of its cells in a scratch file. The file holds panels of
 * columns one after another, so that both wide tiles and tall ones are a few long runs in it.
 */
#ifndef CLP_MEMORY_FILE_ARRAY_H
#define CLP_MEMORY_FILE_ARRAY_H

#include "memory/view.h"

#include <stdatomic.h>

typedef struct clp_file_array {
    clp_view view; /* It has the whole shape, but only the box may be read and written. */
    clp_region box;
    int file;
    atomic_int error; /* It is the errno of a failed read or write. */
} clp_file_array;

/*
 * The array must not move after this, and has no file yet. After a failure too, it is released with
 * clp_file_array_clear().
 */
clplace_status clp_file_array_init(clp_file_array *array, clplace_type type,
                                   const clp_region *whole, const clp_region *box);
void clp_file_array_clear(clp_file_array *array);

clplace_status clp_file_array_open(clp_file_array *array);
void clp_file_array_close(clp_file_array *array); /* Frees the file, if there is one. */

/* Fails, in better words than a stream's, if a read or a write has failed. */
clplace_status clp_file_array_check(const clp_file_array *array);

#endif
