/* Bands that are tagged as alpha but hold data, as the infrared of many aerial images is. */
#ifndef CLI_FORMATS_ALPHA_H
#define CLI_FORMATS_ALPHA_H

#include "formats/format.h"

typedef enum cli_alpha_role {
    CLI_ALPHA_UNSAID, /* It is a mask, with a warning if it looks like data. */
    CLI_ALPHA_MASK,
    CLI_ALPHA_DATA
} cli_alpha_role;

/* The cli_reader of --alpha. */
clplace_status cli_read_alpha_role(const char *text, void *field);

/*
 * Applies --alpha to every file that this process opens, so that an input, its neighbours, its
 * context and its outputs agree on their bands. It is called before any is open.
 */
void cli_alpha_set_role(cli_alpha_role role);
bool cli_alpha_is_data(void);

/* Warns of each alpha band whose cells look like data, judging by a sample. */
clplace_status cli_alpha_warn_of_data(cli_source *source);

/*
 * Warns if --alpha data is given and neither of these has an alpha band. The results are as
 * asked all the same, so one command can serve mixed files. `context` may be NULL.
 */
void cli_alpha_warn_if_unused(cli_source *input, cli_source *context);

/* The same for a folder run, whose inputs are open only in its workers, or are skipped. */
void cli_alpha_warn_if_unused_by_files(const char *const *inputs, size_t count,
                                       const char *context);

#endif
