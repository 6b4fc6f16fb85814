/* Facts about element types. */
#ifndef CLP_BASE_TYPE_H
#define CLP_BASE_TYPE_H

#include <clplace/array.h>

#include <stdbool.h>

/*
 * Whether the type only stores values: float16, bfloat16 and opaque. No operation computes in such
 * a type, and the functions below do not accept it, apart from clp_type_is_short_float().
 */
bool clp_type_is_for_storage(clplace_type type);

/* Whether it is float16, bfloat16 or float32, which convert to each other. */
bool clp_type_is_short_float(clplace_type type);

bool clp_type_is_float(clplace_type type);
bool clp_type_is_signed(clplace_type type);

/* Whether a float holds every value of the type. */
bool clp_type_fits_float(clplace_type type);

/* Finds a type by NumPy's name. */
bool clp_type_from_name(const char *name, clplace_type *type);

/* Whether every value of the integer type `other` is a value of the integer type `type`. */
bool clp_type_includes(clplace_type type, clplace_type other);

/* Reads the element at `address`, which needs no alignment. */
double clp_type_read(clplace_type type, const void *address);

/* Writes a value that the type holds, or that a float type rounds. */
void clp_type_write(clplace_type type, void *address, double value);

#endif
