/* The options that several commands share, and the runtime that they describe. */
#ifndef CLI_COMMON_H
#define CLI_COMMON_H

#include "options.h"

#include <clplace/runtime.h>

typedef struct cli_common {
    const char *device;
    const char *memory_limit;
    int worker; /* -1: none */
    bool no_fallback;
    bool quiet;
    bool verbose;
    bool json;
} cli_common;

/* A command takes whole groups, so that it accepts no option that it would ignore. */
enum {
    CLI_TAKES_DEVICE = 1 << 0,       /* --device */
    CLI_TAKES_WORKER = 1 << 1,       /* --worker */
    CLI_TAKES_NO_FALLBACK = 1 << 2,  /* --no-fallback */
    CLI_TAKES_MEMORY_LIMIT = 1 << 3, /* --memory-limit */
    CLI_TAKES_LOG = 1 << 4,          /* --quiet, --verbose */
    CLI_TAKES_JSON = 1 << 5,         /* --json */
    CLI_TAKES_ALL = (1 << 6) - 1
};

typedef struct cli_common_option {
    unsigned group;
    cli_option option;
} cli_common_option;

extern const cli_common_option cli_common_options[];
extern const size_t cli_common_option_count;

/*
 * For a command that adjusts the options before it opens a runtime. This also makes sure that PoCL
 * has a cache folder, so it must come before any OpenCL call.
 */
clplace_runtime_options cli_runtime_options(const cli_common *common);

/* Whether a hung driver has made this process useless, while a new one would pass over it. */
bool cli_needs_restart(clplace_status status);

clplace_status cli_runtime_open(const cli_common *common, clplace_runtime **runtime);

#endif
