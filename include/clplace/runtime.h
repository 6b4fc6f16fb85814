/*
 * The runtime owns devices, built programs and scratch memory. One runtime may be used from several
 * threads at once, and several runtimes may coexist.
 */
#ifndef CLPLACE_RUNTIME_H
#define CLPLACE_RUNTIME_H

#include <clplace/status.h>

#include <stddef.h>

CLPLACE_BEGIN_DECLS

typedef struct clplace_runtime clplace_runtime;

typedef enum clplace_log_level {
    CLPLACE_LOG_DEFAULT = 0, /* CLPLACE_LOG, else warnings */
    CLPLACE_LOG_ERROR = 1,
    CLPLACE_LOG_WARNING = 2, /* fallbacks */
    CLPLACE_LOG_INFO = 3,    /* builds and placement */
    CLPLACE_LOG_DEBUG = 4
} clplace_log_level;

/* Runs on the thread that made the call, and must not call the library. */
typedef void (*clplace_log_fn)(void *user, clplace_log_level level, const char *message);

/* The shape in which kernels run. Results meet the same bounds under either. */
typedef enum clplace_schedule {
    CLPLACE_SCHEDULE_DEFAULT = 0, /* CLPLACE_SCHEDULE, else what suits each device */
    CLPLACE_SCHEDULE_CPU = 1,
    CLPLACE_SCHEDULE_GPU = 2
} clplace_schedule;

/* Strings are copied. A NULL string takes the environment variable named, then the default. */
typedef struct clplace_runtime_options {
    size_t struct_size;
    const char *device;          /* a selector; CLPLACE_DEVICE; "auto" */
    const char *visible_devices; /* a set of selectors; CLPLACE_VISIBLE_DEVICES; every device */
    const char *memory_limit;    /* per device: "256M", "3.5G", "50%"; CLPLACE_MEMORY_LIMIT */
    const char *cache_dir;       /* CLPLACE_CACHE_DIR; $XDG_CACHE_HOME/clplace */
    /* The path of clplace-helper or clplace, of this release. With it, a GPU builds and tries each
     * new program in a child process. With NULL the library starts no process. */
    const char *helper_program;
    clplace_log_fn log; /* NULL: no messages */
    void *log_user;     /* must outlive the runtime */
    clplace_log_level log_level;
    clplace_schedule schedule;
    int worker;             /* worker i takes visible GPU i mod n; -1, the default: no worker */
    int bind_worker;        /* nonzero: at first use, move the calling thread near that GPU */
    int no_fallback;        /* nonzero: a device's failure is the call's failure */
    int ignore_environment; /* nonzero: read no CLPLACE_ variable */
    /* A driver that is silent for this long counts as hung. 0: CLPLACE_DRIVER_TIMEOUT, else 60 */
    double driver_timeout_seconds;
} clplace_runtime_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_runtime_options_init(clplace_runtime_options *options, size_t size);

static inline clplace_runtime_options clplace_runtime_options_default(void)
{
    clplace_runtime_options options;
    clplace_runtime_options_init(&options, sizeof options);
    return options;
}

/*
 * `options` may be NULL. Opening makes no OpenCL call, so a process may fork until its first use of
 * a runtime. On failure *runtime is NULL.
 */
CLPLACE_API clplace_status clplace_runtime_open(const clplace_runtime_options *options,
                                                clplace_runtime **runtime);

/*
 * Accepts NULL. No other thread may be using the runtime. Its device arrays stay usable, and keep
 * what they need until they are released; the log callback is not called again.
 */
CLPLACE_API void clplace_runtime_release(clplace_runtime *runtime);

CLPLACE_END_DECLS

#endif
