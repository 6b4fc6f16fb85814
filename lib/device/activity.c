#include "device/activity.h"

#include "device/device.h"

typedef struct counters {
    atomic_int calls, compiles; /* those that are under way */
    atomic_uint returns;
} counters;

static atomic_bool is_enabled;
static counters of_device[CLP_MAX_DEVICES]; /* by the device's index */
static _Thread_local counters *current;

void clp_activity_enable(void)
{
    is_enabled = true;
}

void clp_activity_begin(const clp_device *device)
{
    current = is_enabled && device->kind != CLP_CPU ? &of_device[device->index] : NULL;
}

void clp_activity_end(void)
{
    current = NULL;
}

bool clp_activity_is_counted(void)
{
    return current != NULL;
}

void clp_activity_enter(void)
{
    if (current)
        current->calls++;
}

static void leave(void)
{
    if (!current)
        return;
    current->returns++;
    current->calls--;
}

int32_t clp_activity_return_code(int32_t code)
{
    leave();
    return code;
}

void *clp_activity_return_handle(void *handle)
{
    leave();
    return handle;
}

void clp_activity_compile_begin(void)
{
    if (current)
        current->compiles++;
}

void clp_activity_compile_end(void)
{
    if (current)
        current->compiles--;
}

bool clp_activity_is_silent(int index, unsigned *returns)
{
    const counters *counted = &of_device[index];
    const unsigned earlier = *returns;
    *returns = counted->returns;
    return counted->calls > 0 && counted->compiles == 0 && *returns == earlier;
}
