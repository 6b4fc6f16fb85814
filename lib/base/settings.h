/* A runtime's options, merged with the environment and checked. Constant once read. */
#ifndef CLP_BASE_SETTINGS_H
#define CLP_BASE_SETTINGS_H

#include "base/log.h"

#include <stdbool.h>
#include <stdint.h>

/* At most one of the two is nonzero; with neither there is no limit. */
typedef struct clp_memory_limit {
    int64_t bytes;
    double fraction; /* of the device's memory */
} clp_memory_limit;

typedef struct clp_settings {
    char *device;            /* NULL: auto */
    char *visible_devices;   /* NULL: all */
    char *cache_dir;         /* NULL: there is no home folder to keep a cache in */
    char *drivers_cache_dir; /* in place of a NULL cache_dir, for the records of drivers alone */
    char *helper_program;    /* NULL: start no process */
    clp_memory_limit memory_limit;
    clp_logger logger;
    clplace_schedule schedule;
    double driver_seconds; /* A driver that is silent for longer counts as hung. */
    int worker;            /* -1: none */
    bool bind_worker;
    bool no_fallback;
    bool is_helper; /* The parent process keeps the health records, so this one ignores them. */
    const char *skipped_drivers; /* A helper borrows its parent's clp_skipped_driver_keys(). */
} clp_settings;

/* After a failure too, `settings` is released with clp_settings_clear(). */
clplace_status clp_settings_read(clp_settings *settings, const clplace_runtime_options *options);
void clp_settings_clear(clp_settings *settings);

/* Parses a size such as "256M" or "3.5G" into bytes. Returns 0 if the text is not a size. */
int64_t clp_size_from_text(const char *text);

/* The bytes that the library may hold on a device that has `device_bytes`. */
int64_t clp_settings_memory_limit(const clp_settings *settings, int64_t device_bytes);

#endif
