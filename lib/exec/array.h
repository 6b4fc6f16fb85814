/* Helpers for the entry points that make or check arrays. */
#ifndef CLP_EXEC_ARRAY_H
#define CLP_EXEC_ARRAY_H

#include "memory/array.h"
#include "memory/storage.h"

/* Checks the pointer that will receive a new array, and sets *array to NULL. */
clplace_status clp_array_begin(clplace_array **array);

/* Checks a layout, and makes a view that has no memory yet. NULL strides mean C order. */
clplace_status clp_array_layout(clplace_type type, int rank, const int64_t *shape,
                                const int64_t *strides, clp_view *view);

/* Makes a handle with references of its own to the model's storage and runtime. */
clplace_status clp_array_create(const clplace_array *model, clplace_array **array);

/*
 * Allocates an array of the model's shape in C order, with undefined elements. It is on exactly the
 * device `home`, which is not blamed for a failure. If `home` is NULL, the array owns host memory.
 */
clplace_status clp_array_allocate(clplace_runtime *runtime, const clp_home *home, clplace_type type,
                                  const clp_view *model, clplace_array **array);

/* Drops a new array if filling it failed, and returns `status`. */
clplace_status clp_array_keep_if(clplace_array **array, clplace_status status);

/* Checks an axis, which counts from the end if it is negative. */
clplace_status clp_axis_read(int given, int rank, int *axis);

/* Refuses NULL, a host array and a forked child. */
clplace_status clp_check_device_array(const clplace_array *array, const char *role);

#endif
