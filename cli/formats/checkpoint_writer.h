/* Writes a model's tensors as one safetensors file, or as shards with an index. */
#ifndef CLI_FORMATS_CHECKPOINT_WRITER_H
#define CLI_FORMATS_CHECKPOINT_WRITER_H

#include "formats/checkpoint.h"
#include "formats/staging.h"

#include <stdio.h>

typedef struct cli_writer cli_writer;

/* Gives all the bytes of weight `index` to cli_writer_put(). */
typedef clplace_status (*cli_weight_fn)(void *user, size_t index, cli_writer *writer);

struct cli_writer {
    const cli_checkpoint *model; /* gives the names, types, shapes and metadata */
    const char *adapter_path;    /* another file that the run reads, or NULL */
    const char *path;
    int64_t shard_bytes; /* the most data in a shard of several tensors; 0: one file, no index */
    bool may_overwrite;
    json_t *copies; /* Files to put beside the model, as in model_folder.h. It may be NULL, */
    json_t *stale;  /* and so may this list of further old files to remove. */
    cli_weight_fn supply;
    void *user;

    json_t *written; /* the list of the paths that it has made */
    json_t *shard_paths;
    char *index_path;
    cli_staging staging;
    FILE *file;
};

/*
 * The output appears whole or not at all, and takes the place of every file of an older model of
 * its name. Either way, the writer needs cli_writer_close().
 */
clplace_status cli_writer_run(cli_writer *writer);
void cli_writer_close(cli_writer *writer);

clplace_status cli_writer_put(cli_writer *writer, const void *data, int64_t bytes);

#endif
