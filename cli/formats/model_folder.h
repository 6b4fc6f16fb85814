/* What a model's folder needs besides its weights, for Transformers to load it. */
#ifndef CLI_FORMATS_MODEL_FOLDER_H
#define CLI_FORMATS_MODEL_FOLDER_H

#include "formats/checkpoint.h"

#include <limits.h>

typedef struct cli_model_folder {
    char *path;
    char weights_path[PATH_MAX];
    json_t *copies; /* It maps the name of each file to copy to the path of its source. */
    json_t *stale;  /* It lists the paths of old files that would be mixed with the new ones. */
    bool is_created;
} cli_model_folder;

/* Whether the output of a merge is meant as a folder. */
bool cli_names_model_folder(const char *path);

/*
 * Chooses the files, from beside the model and from the adapter's folder, which may be NULL. Then
 * it makes the folder if need be. After a failure too, cli_model_folder_close() must follow.
 */
clplace_status cli_model_folder_open(cli_model_folder *folder, const char *path,
                                     const cli_checkpoint *model, const char *adapter,
                                     bool may_overwrite);

/* Removes a folder that was made, if it is still empty. Accepts a struct that is all zero. */
void cli_model_folder_close(cli_model_folder *folder);

#endif
