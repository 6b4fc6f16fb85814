/* Bands that are tagged as alpha but hold data, as the infrared of many aerial images is. */
#ifndef CLI_FORMATS_ALPHA_H
#define CLI_FORMATS_ALPHA_H

#include "formats/format.h"

/*
 * Applies --alpha data to every file that this process opens, so that an input, its neighbours, its
 * context and its outputs agree on their bands. It is called before any is open.
 */
void cli_alpha_set_is_data(bool is_data);
bool cli_alpha_is_data(void);

/* Warns of each alpha band whose cells look like data, judging by a sample. */
clplace_status cli_alpha_warn_of_data(cli_source *source);

#endif
