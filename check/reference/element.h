/* Elements of any type as long double, without loss. */
#ifndef CHECK_REFERENCE_ELEMENT_H
#define CHECK_REFERENCE_ELEMENT_H

#include <clplace/array.h>

#include <stdbool.h>

bool ref_type_is_float(clplace_type type);

/* The ends of a type's finite range. */
long double ref_type_lowest(clplace_type type);
long double ref_type_highest(clplace_type type);

/* The nearest value of the type, ties to even. Integers saturate, and take NaN as 0. */
long double ref_round(clplace_type type, long double value);

/* The value of the type next to `value`, on the side of `direction`'s sign, if there is one. */
long double ref_next(clplace_type type, long double value, int direction);

/* `data` is aligned for the type. Storing rounds. */
long double ref_load(clplace_type type, const void *data, int64_t index);
void ref_store(clplace_type type, void *data, int64_t index, long double value);

#endif
