/* Filters many files into one folder, and reports what became of each. */
#ifndef CLI_FOLDER_FOLDER_H
#define CLI_FOLDER_FOLDER_H

#include "folder/pool.h"

/* Fails if any file did. After Ctrl-C it ends the process. */
clplace_status cli_filter_folder(const cli_pool_settings *settings,
                                 const cli_filter_request *request, const char *const *inputs,
                                 size_t count);

#endif
