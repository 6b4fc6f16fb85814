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
    bool can_divide_exactly; /* and take roots of floats with correct rounding, if asked to */
    int compute_units;
    int float_vector_width; /* the wider of native and preferred */
    int64_t max_group_size; /* along dimension 0 */
    int64_t local_bytes;
    int64_t global_bytes;
    int64_t max_buffer_bytes;
} clp_device_limits;

/* A machine lists its devices in the order of these kinds. */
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
    int vendor_number; /* the N of cuda:N; -1 unless it is a numbered GPU that is not hidden */
    int same_card_as;  /* the index of the GPU that this is a second listing of, or -1 */
    clp_pci_address pci;
    int number_at_address; /* Partitions of a card share one, and so do ROCm's PCI domains. */
    clp_device_limits limits;
    char unfit_reason[CLP_UNFIT_REASON_SIZE]; /* why it can never be given work; usually empty */
    const char *hidden_by; /* the variable with which a scheduler has hidden it, or NULL */
    bool is_remembered;    /* its driver was skipped, so it is unfit and only keeps its number */

    clp_health *health;
    atomic_bool is_in_doubt; /* a command has failed, and may have killed its queue */
    /* The most bytes that arrays have held during a launch that the driver accepted. */
    _Atomic int64_t proven_bytes;
    /* The bytes that arrays held when even a probe failed. Nothing is launched until this is 0. */
    _Atomic int64_t stalled_bytes;
    pthread_mutex_t opening;
    atomic_bool is_open; /* once set, the fields below may be read without the lock */
    double opening_seconds;
    cl_context context;     /* NULL until opened */
    cl_command_queue queue; /* in order, shared by all threads, and always the library's own */
    cl_command_queue upload_queue; /* the same, for copies from the host */
    cl_command_queue
        download_queue;           /* for copies to it: `upload_queue`, unless the link is duplex */
    cl_command_queue array_queue; /* for work on device arrays: `queue`, unless adopted */
    clp_pinned *pinned;           /* may be NULL */
    bool is_adopted;      /* the application owns the array queue, whose work may never start */
    bool is_out_of_order; /* the array queue may run commands out of order */
} clp_device;

static inline bool clp_device_is_gpu(const clp_device *device)
{
    return device->kind == CLP_DISCRETE_GPU || device->kind == CLP_INTEGRATED_GPU;
}

/* Whether an upload and a download can run at once, each at its full speed. */
static inline bool clp_device_has_duplex_link(const clp_device *device)
{
    return device->kind == CLP_DISCRETE_GPU;
}

static inline cl_command_queue clp_device_transfer_queue(const clp_device *device, bool is_upload)
{
    return is_upload ? device->upload_queue : device->download_queue;
}

static inline bool clp_device_is_numbered(const clp_device *device)
{
    return clp_device_is_gpu(device) && device->same_card_as < 0 && !device->is_adopted;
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
 * Records the calling thread's failure on this device. This runtime no longer offers a lost device,
 * unless it is a CPU. Most other failures of the driver set `is_in_doubt`.
 */
void clp_device_note_failure(clp_device *device, clplace_status status);

/* Calls clp_device_note_failure(), names the device in the message, and returns `status`. */
clplace_status clp_device_blame(clp_device *device, clplace_status status);

#endif
