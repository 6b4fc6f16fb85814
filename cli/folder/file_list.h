/* Which outputs each input of a folder run gets. All clashes are found here, before any work. */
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
    char *outputs[CLI_MAX_BRANCHES];
    double weight;            /* its share of the work, for the progress bar */
    cli_file_outcome outcome; /* It is CLI_WRITTEN if any output was. */
    cli_outputs skipped;
    char *error; /* why it failed; NULL too if memory was short */
} cli_folder_file;

typedef struct cli_file_list {
    cli_folder_file *files; /* in the order of the command line */
    size_t count;
    int output_count; /* Each file has so many. */
} cli_file_list;

/* The path of an input's output, to free(); NULL when memory is short. */
char *cli_output_path(const cli_filter_request *request, const char *input, int output);

/* Creates the folders. After a failure too, `list` is released with cli_file_list_clear(). */
clplace_status cli_file_list_make(cli_file_list *list, const cli_filter_request *request,
                                  const char *const *inputs, size_t count);
void cli_file_list_clear(cli_file_list *list);

#endif
