/*
 * The devices of this machine, their health, and warming them up. docs/devices.md defines
 * the selectors. Unless its comment says otherwise, a call here is a first use of OpenCL, after
 * which the process cannot fork. Threads may share `runtime`.
 */
#ifndef CLPLACE_DEVICE_H
#define CLPLACE_DEVICE_H

#include <clplace/runtime.h>

#include <stddef.h>
#include <stdint.h>

CLPLACE_BEGIN_DECLS

/* Zero is no type. */
typedef enum clplace_device_type {
    CLPLACE_DEVICE_CPU = 1,
    CLPLACE_DEVICE_GPU = 2,
    CLPLACE_DEVICE_ACCELERATOR = 3
} clplace_device_type;

typedef enum clplace_device_state {
    CLPLACE_STATE_UNTESTED = 0, /* it has not been given work yet */
    CLPLACE_STATE_OK = 1,
    CLPLACE_STATE_DEGRADED = 2, /* some programs fail on it; the others run there */
    CLPLACE_STATE_FAILED = 3,   /* it gets no work, unless it is a CPU */
    CLPLACE_STATE_EXCLUDED = 4  /* hidden, disabled, or a second listing of one card */
} clplace_device_state;

/* A static string such as "degraded". */
CLPLACE_API const char *clplace_device_state_name(clplace_device_state state);

/* Belongs to the caller and holds no pointers. A text that is not known is empty. */
typedef struct clplace_device_info {
    size_t struct_size;
    char selector[32]; /* canonical: "gpu:1", "cpu", "opencl:2:0" */
    char name[256];
    char vendor[128];
    char platform[128];
    char driver[128];      /* its version */
    char pci_address[32];  /* "0000:65:00.0" */
    char nearby_cpus[256]; /* "0-15,32-47" */
    char reason[1024];     /* why the state is degraded, failed or excluded */
    char log_path[4096];   /* a file with the compiler's or the driver's words on that */
    int64_t memory_bytes;
    int64_t max_buffer_bytes;
    clplace_device_type type;
    clplace_device_state state;
    int platform_index; /* the P and D of opencl:P:D */
    int device_index;
    int numa_node; /* -1: not known, or several */
    int compute_units;
    int integrated;  /* nonzero: a GPU that shares the host's memory */
    int has_doubles; /* nonzero if it does */
} clplace_device_info;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_device_info_init(clplace_device_info *info, size_t size);

static inline clplace_device_info clplace_device_info_default(void)
{
    clplace_device_info info;
    clplace_device_info_init(&info, sizeof info);
    return info;
}

/* Counts excluded devices too. With no OpenCL driver the count is 0, which is no error. */
CLPLACE_API clplace_status clplace_device_count(clplace_runtime *runtime, int *count);

/* Devices are indexed from 0, GPUs first. */
CLPLACE_API clplace_status clplace_device_describe(clplace_runtime *runtime, int index,
                                                   clplace_device_info *info);

/* A driver that was skipped, or a GPU on the PCI bus that no driver lists. */
typedef struct clplace_missing_info {
    size_t struct_size;
    char name[256];
    char pci_address[32]; /* empty for a driver */
    char reason[1024];    /* why it is missing, and what to do */
} clplace_missing_info;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_missing_info_init(clplace_missing_info *info, size_t size);

static inline clplace_missing_info clplace_missing_info_default(void)
{
    clplace_missing_info info;
    clplace_missing_info_init(&info, sizeof info);
    return info;
}

/* A runtime's first such call searches the PCI bus. Entries are indexed from 0, drivers first. */
CLPLACE_API clplace_status clplace_missing_count(clplace_runtime *runtime, int *count);
CLPLACE_API clplace_status clplace_missing_describe(clplace_runtime *runtime, int index,
                                                    clplace_missing_info *info);

typedef enum clplace_spelling {
    CLPLACE_SPELLING_CANONICAL = 0, /* gpu:1, cpu */
    CLPLACE_SPELLING_TORCH = 1,     /* cuda:1, xpu:0, mps, cpu */
    CLPLACE_SPELLING_INDEX = 2,     /* 1, mps, cpu, disk */
    CLPLACE_SPELLING_PYOPENCL = 3   /* 0:1 */
} clplace_spelling;

/*
 * Writes the device that `selector` (NULL: the runtime's) would give work to now, or the devices of
 * a set with commas between them. 1024 bytes always suffice.
 */
CLPLACE_API clplace_status clplace_device_resolve(clplace_runtime *runtime, const char *selector,
                                                  clplace_spelling spelling, char *text,
                                                  size_t size);

/* Sets *active to 1 if the runtime's next job would be offered to a GPU first, else to 0. */
CLPLACE_API clplace_status clplace_gpu_is_active(clplace_runtime *runtime, int *active);

/*
 * Takes every GPU that `selector` names from all runtimes of this process, for good. Work that has
 * started goes on. NULL disables all GPUs, and makes no OpenCL call.
 */
CLPLACE_API clplace_status clplace_gpu_disable(clplace_runtime *runtime, const char *selector);

/* One line for a log: the device in use, and each that has a fault. It is cut to fit `size`. */
CLPLACE_API clplace_status clplace_status_line(clplace_runtime *runtime, char *text, size_t size);

/* Runs on the calling thread after each device, with its index. It may describe that device. */
typedef void (*clplace_warmed_fn)(void *user, int index);

typedef struct clplace_warm_options {
    size_t struct_size;
    const char *device;       /* a selector; NULL: the runtime's. "auto" is all GPUs and the CPU */
    double timeout_seconds;   /* for each child process; 0: the runtime's driver timeout */
    clplace_warmed_fn warmed; /* may be NULL */
    void *warmed_user;
} clplace_warm_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_warm_options_init(clplace_warm_options *options, size_t size);

static inline clplace_warm_options clplace_warm_options_default(void)
{
    clplace_warm_options options;
    clplace_warm_options_init(&options, sizeof options);
    return options;
}

/*
 * Tests each selected device afresh, and builds and tries the common programs on it. A device that
 * passes has its faults wiped. With the runtime's helper_program each trial gets a child process,
 * so a crash or a hang is survived and recorded. Without it, a device that is on record for one is
 * left alone. As the process's first use of OpenCL, it also tries drivers that have lately hung.
 *
 * Succeeds if any device passes or, under no_fallback, if all do. `options` may be NULL.
 */
CLPLACE_API clplace_status clplace_warm(clplace_runtime *runtime,
                                        const clplace_warm_options *options);

CLPLACE_END_DECLS

#endif
