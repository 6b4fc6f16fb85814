/* One OpenCL device: what it reports, and its context and queue. */
#ifndef CLP_DEVICE_DEVICE_H
#define CLP_DEVICE_DEVICE_H

#include "base/device_names.h"
#include "device/opencl.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct clp_device_limits {
    bool is_cpu; /* runs work-groups on host threads, in host memory */
    bool has_doubles;
    int compute_units;
    int float_vector_width; /* the wider of native and preferred */
    int64_t max_group_size; /* along dimension 0 */
    int64_t local_bytes;
    int64_t global_bytes;
    int64_t max_buffer_bytes;
} clp_device_limits;

/* In the order in which a machine lists them. */
typedef enum clp_device_kind {
    CLP_DISCRETE_GPU,
    CLP_INTEGRATED_GPU,
    CLP_CPU,
    CLP_ACCELERATOR
} clp_device_kind;

typedef enum clp_vendor {
    CLP_VENDOR_OTHER,
    CLP_VENDOR_NVIDIA,
    CLP_VENDOR_AMD,
    CLP_VENDOR_INTEL,
    CLP_VENDOR_APPLE
} clp_vendor;

/* Domain, bus, device and function in one number that sorts as addresses do. */
typedef int64_t clp_pci_address;
#define CLP_NO_PCI_ADDRESS INT64_MAX
#define CLP_PCI_ADDRESS(domain, bus, device, function) \
    ((int64_t)(domain) << 16 | (int64_t)(bus) << 8 | (int64_t)(device) << 3 | (int64_t)(function))

typedef struct clp_platform {
    cl_platform_id id;
    int index; /* in the loader's order */
    clp_vendor vendor;
    bool is_pocl;
    char name[128];
    char version[256];
} clp_platform;

enum {
    CLP_UNFIT_REASON_SIZE = 512
};

typedef struct clp_health clp_health;
typedef struct clp_pinned clp_pinned;

#define CLP_STALL_REASON \
    "it refuses every launch: either its arrays fill it, or its queue has died and it is lost"

typedef struct clp_device {
    int index; /* its place in the machine's list */
    cl_device_id id;
    char selector[CLP_SELECTOR_SIZE]; /* canonical: "cpu", "gpu:1", "opencl:2:0" */
    char name[256];
    char vendor_name[128];
    char version[256];
    char driver[128];
    clp_platform platform;
    int index_in_platform;
    clp_device_kind kind;
    clp_vendor vendor;
    int vendor_number; /* the N of cuda:N; -1 unless the device is a numbered GPU */
    int same_card_as;  /* the index of the GPU that this is a second listing of, or -1 */
    clp_pci_address pci;
    clp_device_limits limits;
    char unfit_reason[CLP_UNFIT_REASON_SIZE]; /* why it can never be given work; usually empty */

    clp_health *health;
    atomic_bool is_in_doubt; /* a command has failed, and may have killed its queue */
    /* The most that arrays have held at a launch that the driver accepted. */
    _Atomic int64_t proven_bytes;
    /* While it is not 0, nothing is launched: arrays held this much when even a probe failed. */
    _Atomic int64_t stalled_bytes;
    pthread_mutex_t opening;
    atomic_bool is_open; /* once it is, the rest may be read without that lock */
    double opening_seconds;
    cl_context context;     /* NULL until opened */
    cl_command_queue queue; /* in order, shared by all threads, and always the library's own */
    cl_command_queue transfer_queue; /* likewise */
    cl_command_queue array_queue;    /* for work on device arrays: `queue`, unless adopted */
    clp_pinned *pinned;              /* may be NULL */
    bool is_adopted;      /* the array queue is the application's, and its work may never start */
    bool is_out_of_order; /* the array queue is */
} clp_device;

static inline bool clp_device_is_gpu(const clp_device *device)
{
    return device->kind == CLP_DISCRETE_GPU || device->kind == CLP_INTEGRATED_GPU;
}

static inline bool clp_device_is_unfit(const clp_device *device)
{
    return device->unfit_reason[0] != '\0';
}

/* Creates the context and queue on first need. Thread-safe. */
clplace_status clp_device_open(clp_device *device);

/* Opens the device in the context of the application's queue instead. */
clplace_status clp_device_adopt(clp_device *device, cl_command_queue queue);

void clp_device_close(clp_device *device);

/*
 * Takes note of the calling thread's failure on this device. This runtime offers a lost device no
 * more, unless it is a CPU. After most other failures of the driver, the device is in doubt.
 */
void clp_device_note_failure(clp_device *device, clplace_status status);

/* The same, and names the device in the failure's message. Returns `status`. */
clplace_status clp_device_blame(clp_device *device, clplace_status status);

#endif
