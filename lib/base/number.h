/* Numbers that hold every double and every 64-bit integer exactly, and their text in any locale. */
#ifndef CLP_BASE_NUMBER_H
#define CLP_BASE_NUMBER_H

#include "base/error.h"

#include <clplace/elementwise.h>

#include <stdbool.h>

typedef long double clp_number;

/* Whether the value is a scalar, and not an array or nothing. */
bool clp_value_is_scalar(clplace_value value);
clp_number clp_number_of_value(clplace_value scalar);

/* The element at `address`, which needs no alignment. */
clp_number clp_number_read(clplace_type type, const void *address);

/* Whether an integer type has exactly this value; for a float type, whether it is within range. */
bool clp_number_fits(clp_number number, clplace_type type);

/* The 64 bits of a number that int64 or uint64 holds. */
static inline int64_t clp_number_bits(clp_number number)
{
    return number < 0 ? (int64_t)number : (int64_t)(uint64_t)number;
}

/*
 * Reads the number that `text` starts with, and sets *end after it, or to `text` if there is none.
 * Digits alone are an integer, and anything else is rounded to a double. Fails if that overflows.
 */
clplace_status clp_number_scan(const char *text, const char **end, clp_number *number,
                               bool *is_integer);

#endif
