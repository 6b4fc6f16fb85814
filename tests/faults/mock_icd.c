/*
 * A driver with one platform and no device. It hangs in the call that MOCK_ICD_HANG names, and
 * aborts in that of MOCK_ICD_ABORT: constructor, platforms, platform-info or devices. Like a real
 * driver it takes one lock for all of them, and again when the process exits. The file MOCK_ICD_LOG
 * gets a line "load" for each process, and a line "hang".
 */
#include <CL/cl_icd.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void note(const char *action)
{
    const char *path = getenv("MOCK_ICD_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log)
        return;
    (void)fprintf(log, "%s\n", action);
    (void)fclose(log);
}

static bool names(const char *variable, const char *call)
{
    const char *value = getenv(variable);
    return value && strcmp(value, call) == 0;
}

static void enter(const char *call)
{
    pthread_mutex_lock(&lock);
    if (names("MOCK_ICD_ABORT", call)) {
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        abort();
    }
    if (names("MOCK_ICD_HANG", call)) {
        note("hang");
        for (;;)
            pause();
    }
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void construct(void)
{
    note("load");
    enter("constructor");
}

__attribute__((destructor)) static void destruct(void)
{
    enter("destructor");
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *size_out)
{
    (void)platform;
    enter("platform-info");
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : name == CL_PLATFORM_VERSION  ? "OpenCL 1.2 mock"
                                                      : "Mock";
    const size_t size = strlen(text) + 1;
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, text, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type, (void)room, (void)devices;
    enter("devices");
    if (count)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static const cl_icd_dispatch table = {.clGetPlatformInfo = get_platform_info,
                                          .clGetDeviceIDs = get_devices};
    static const cl_icd_dispatch *platform = &table;
    enter("platforms");
    if (platforms && room > 0)
        platforms[0] = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): C has no cast from a function to void * */
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)(uintptr_t)get_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)(uintptr_t)get_platform_info
                                                       : NULL;
    /* NOLINTEND(performance-no-int-to-ptr) */
}
