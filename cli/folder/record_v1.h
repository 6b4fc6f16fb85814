/*
 * Judges records of version 1. They digest a context as a whole, and list no sidecars. Some of
 * their outputs have cells that are now known to be wrong, though the input and parameters are the
 * same.
 */
#ifndef CLI_FOLDER_RECORD_V1_H
#define CLI_FOLDER_RECORD_V1_H

#include "formats/identity.h"
#include "raster/input.h"

/* Reasons that hold for records of any version. */
#define CLI_INPUT_HAS_CHANGED "it was made from another input, or the input has changed"
#define CLI_CONTEXT_HAS_CHANGED \
    "it was made with another --context, or the cells around it have changed"

/* One output of one input, as today's run would make it. */
typedef struct cli_record_subject {
    const cli_filter_request *request;
    cli_filter_input *input;
    int number;
    const char *path;
    cli_halo halo;
    bool has_context; /* The output depends on a mosaic or a survey. */
} cli_record_subject;

/*
 * The record's parameters are the subject's. *reason is NULL for a finished output. `context`
 * starts as zeros, keeps the identity of --context from one call to the next, and is the caller's
 * to clear.
 */
clplace_status cli_record_v1_judge(const json_t *record, const cli_record_subject *subject,
                                   cli_identity *context, const char **reason);

#endif
