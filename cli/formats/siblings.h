/* Keeps the outputs of one run from replacing each other or each other's sidecars. */
#ifndef CLI_FORMATS_SIBLINGS_H
#define CLI_FORMATS_SIBLINGS_H

#include "formats/staging.h"

/* Fails if the two paths would be one file. */
clplace_status cli_siblings_check_paths(const char *path, const char *other);

/* A finished output, with the names of the sidecars that its format has written. */
typedef struct cli_sibling {
    cli_staging *staging;
    json_t *sidecars;
} cli_sibling;

/* Fails if the two have a file of one name, unless that is a sidecar that says the same for both.
 */
clplace_status cli_siblings_check_sidecars(const cli_sibling *output, const cli_sibling *other);

/*
 * Once their old sidecars are settled, this keeps `output` from removing a file that `other` needs,
 * and leaves a sidecar that both have staged to `other`.
 */
clplace_status cli_siblings_share(const cli_sibling *output, const cli_sibling *other);

#endif
