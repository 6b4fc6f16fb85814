/* Which files a new model may take the place of, and which old ones go with them. */
#ifndef CLI_FORMATS_CHECKPOINT_OVERWRITE_H
#define CLI_FORMATS_CHECKPOINT_OVERWRITE_H

#include "formats/checkpoint.h"

/* The single file, the index and the shards all lie in one folder. */
typedef struct cli_overwrite {
    const cli_checkpoint *input;
    const char *adapter_path; /* may be NULL */
    const char *single_path, *index_path;
    bool is_sharded;
    json_t *shard_paths; /* a list of those of the new model */
    bool is_allowed;
} cli_overwrite;

/*
 * Refuses to replace a file that the run reads or that another index names. The input is exempt if
 * it is the output too. Appends to the list `stale` the old model's files that no new one replaces.
 */
clplace_status cli_overwrite_check(const cli_overwrite *request, json_t *stale);

#endif
