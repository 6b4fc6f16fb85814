/* Checks that a merged weight holds only numbers. */
#ifndef CLP_BUNDLE_FINITE_H
#define CLP_BUNDLE_FINITE_H

#include <clplace/array.h>

/* `rows` is dense and may live anywhere. `first_row` is its place in the weight, for the message.
 */
clplace_status clp_check_finite(const clplace_array *rows, int64_t first_row);

#endif
