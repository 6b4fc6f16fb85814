/* Values of options as people type or paste them. */
#ifndef CLI_TYPED_VALUES_H
#define CLI_TYPED_VALUES_H

#include <clplace/status.h>

#include <stdbool.h>

/*
 * Rewrites numbers: a typographic minus as a plain one, and in a list "3x5", "3 5" and
 * "(3, 5)" as "3,5". Text that is not made of numbers stays as it is. A new text lives as long
 * as the process, like the command line.
 */
clplace_status cli_value_tidy(const char **text, bool is_list);

/*
 * Refuses a list in which a comma can hardly separate two values: before a leading zero, as in
 * "0,05", and, where one value is enough, before the only unit, as in "2,5m".
 */
clplace_status cli_value_check_commas(const char *text, bool takes_one_value);

/* Adds a hint to the message of a failure, if the value looks like a number with a decimal comma.
 */
clplace_status cli_value_explain(const char *text, clplace_status status);

/* Takes NumPy's and GDAL's names of types in any letter case. The field is a clplace_type. */
clplace_status cli_read_type(const char *text, void *field);

#endif
