/* A model in safetensors: one file, or shards with an index. Only the headers are in memory,
 * and a shard is open only from clp_safetensors_resume() until it is suspended again. */
#ifndef CLI_FORMATS_CHECKPOINT_H
#define CLI_FORMATS_CHECKPOINT_H

#include "bundle/safetensors.h"

#define CLI_SAFETENSORS_ENDING ".safetensors"
#define CLI_INDEX_ENDING ".index.json"

typedef struct cli_weight {
    const char *name; /* the tensor's, without "module." */
    const clp_tensor *tensor;
    clp_safetensors *file;
} cli_weight;

typedef struct cli_checkpoint {
    clp_safetensors *files;
    size_t file_count;
    cli_weight *weights; /* in the order of the files and their data */
    size_t count;
    int64_t bytes;
    json_t *names;          /* see base/names.h */
    json_t *metadata;       /* that of all the files */
    char *index_path;       /* NULL for a single file */
    json_t *index_metadata; /* may be NULL */
} cli_checkpoint;

/*
 * `path` is a file, an index, or a folder with one model. After a failure too, `model` is released
 * with cli_checkpoint_close(), which also accepts a struct that is all zero.
 */
clplace_status cli_checkpoint_open(cli_checkpoint *model, const char *path);
void cli_checkpoint_close(cli_checkpoint *model);

/* The path of the index, or of the only file. */
const char *cli_checkpoint_path(const cli_checkpoint *model);

/* The config.json beside the model, to release; NULL if there is none. */
clplace_status cli_checkpoint_read_config(const cli_checkpoint *model, json_t **config);

bool cli_has_ending(const char *path, const char *ending);

#endif
