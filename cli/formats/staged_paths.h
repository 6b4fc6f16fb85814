/* Takes the hidden folder in which an output is made out of messages, and out of the output. */
#ifndef CLI_FORMATS_STAGED_PATHS_H
#define CLI_FORMATS_STAGED_PATHS_H

#include "formats/staging.h"

/* Turns the staged paths in a string into the paths of their destinations. */
void cli_staged_paths_hide(char *text);

/* Does the same to the staged files, because many drivers write a file's path into its header. */
clplace_status cli_staged_paths_scrub(const cli_staging *staging);

#endif
