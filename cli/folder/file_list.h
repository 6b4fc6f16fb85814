/* Which output each input of a folder run gets. All clashes are found here, before any work. */
#ifndef CLI_FOLDER_FILE_LIST_H
#define CLI_FOLDER_FILE_LIST_H

#include "raster/request.h"

typedef enum cli_file_outcome {
    CLI_PENDING,
    CLI_WRITTEN,
    CLI_SKIPPED,
    CLI_FAILED
} cli_file_outcome;

typedef struct cli_folder_file {
    const char *input;
    char *output;
    double weight; /* its share of the work, for the progress bar */
    cli_file_outcome outcome;
    char *error; /* why it failed; NULL too if memory was short */
} cli_folder_file;

typedef struct cli_file_list {
    cli_folder_file *files; /* in the order of the command line */
    size_t count;
} cli_file_list;

/* Creates `folder`. After a failure too, `list` is released with cli_file_list_clear(). */
clplace_status cli_file_list_make(cli_file_list *list, const cli_filter_request *request,
                                  const char *folder, const char *const *inputs, size_t count);
void cli_file_list_clear(cli_file_list *list);

#endif
