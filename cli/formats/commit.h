/* Moves finished outputs into place with their sidecars: all of their files, or none. */
#ifndef CLI_FORMATS_COMMIT_H
#define CLI_FORMATS_COMMIT_H

#include "formats/staging.h"

/*
 * Only the last output is replaced in one step, so an output that is also the input belongs there.
 * After a failure, *culprit is the index of the output that it is about.
 */
clplace_status cli_commit(cli_staging *const *stagings, int count, int *culprit);

/* The same for one output. */
clplace_status cli_staging_commit(cli_staging *staging);

#endif
