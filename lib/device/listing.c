#include "device/listing.h"

#include "base/cancel.h"
#include "base/key_lock.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/timed_call.h"
#include "device/describe.h"
#include "device/icd.h"
#include "device/icd_child.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Another process's child gets this much more than its deadline, for being ended. */
#define GRACE_SECONDS 5.0
#define LINKER_SECONDS 3.0

enum {
    MOST_PLATFORMS = 32,
    PLATFORM_NOT_FOUND_KHR = -1001
};

/* One call into a driver, which is made at most once in a process. */
typedef struct step {
    clp_skipped_driver driver; /* It has a reason only if the driver is skipped. */
    const char *activity;      /* It completes "the driver hung ...". */
    clp_digest key;
    clp_timed_call call;
    bool is_begun;
    bool has_record_to_end;
} step;

typedef struct driver_start {
    step step;
    const clp_icd *icd;
    bool is_loaded;
} driver_start;

typedef struct platform_listing {
    step describing, listing;
    clp_platform platform;
    bool is_described;
    char problem[CLP_MESSAGE_SIZE];
    int count;
    clp_device devices[CLP_MAX_DEVICES];
} platform_listing;

/* An abandoned thread may write its results at any time, so these last as long as the process. */
static struct {
    bool has_found_icds;
    clp_icd_list icds;
    driver_start starts[CLP_MOST_ICDS];
    step loading;
    cl_int code;
    cl_uint platform_count;
    cl_platform_id platform_ids[MOST_PLATFORMS];
    platform_listing *platforms[MOST_PLATFORMS];
    char skipped_keys[CLP_MOST_SKIPPED_DRIVERS * sizeof(clp_digest) + 1];
    const step *blocker; /* It hung inside dlopen(). */
    bool restart_helps;  /* The same call in a new process would skip the blocker. */
} process;

typedef struct lister {
    const clp_driver_records *records;
    const clp_settings *settings;
    double seconds;
    bool retries;
    clp_inventory *list;
    clp_digest skipped_keys[CLP_MOST_SKIPPED_DRIVERS];
} lister;

static void name_step(step *at, const char *name, const char *activity, clp_digest key)
{
    clp_text_copy_printable(at->driver.name, sizeof at->driver.name, name);
    at->activity = activity;
    at->key = key;
}

static bool is_skipped(const step *at)
{
    return at->driver.reason[0] != '\0';
}

/* Returns whether other processes will skip the driver too. */
static bool skip(const lister *self, step *at, bool has_hung)
{
    char seconds[CLP_REAL_TEXT_SIZE];
    (void)clp_text_real(seconds, self->seconds);
    char *reason = at->driver.reason;
    clp_text_append(reason, sizeof at->driver.reason, "the OpenCL driver '%s' ", at->driver.name);
    if (has_hung)
        clp_text_append(reason, sizeof at->driver.reason, "hung for %s s %s", seconds,
                        at->activity);
    else
        clp_text_append(reason, sizeof at->driver.reason, "crashed %s", at->activity);
    return clp_driver_record_write(self->records, &at->key, reason);
}

/* Returns whether the driver is known to start. A helper must list what its parent has listed. */
static bool heed_record(const lister *self, step *at)
{
    if (self->settings->is_helper) {
        if (strstr(self->settings->skipped_drivers, at->key.hex))
            clp_text_copy_printable(at->driver.reason, sizeof at->driver.reason,
                                    "the parent process has skipped a driver");
        return true;
    }
    const clp_record record = clp_driver_record_read(self->records, &at->key);
    at->has_record_to_end = record.reason[0] != '\0';
    if (!self->retries && clp_record_holds(&record))
        clp_text_copy_printable(at->driver.reason, sizeof at->driver.reason, record.reason);
    return record.name[0] && !record.reason[0];
}

static void *use_linker(void *unused)
{
    (void)unused;
    void *program = dlopen(NULL, RTLD_LAZY);
    if (program)
        (void)dlclose(program);
    return NULL;
}

/* A library's constructor runs under the dynamic linker's lock, which every driver needs. */
static bool is_linker_blocked(void)
{
    const volatile int *flag = clp_cancel_flag();
    static clp_timed_call call; /* Nothing is listed again once it has hung. */
    call.state = CLP_CALL_NOT_STARTED;
    clplace_cancel_when(NULL);
    (void)clp_timed_call_run(&call, use_linker, NULL, LINKER_SECONDS);
    clplace_cancel_when(flag);
    return call.state == CLP_CALL_HUNG;
}

static clplace_status refuse_if_blocked(void)
{
    if (!process.blocker)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_HOST,
                    process.restart_helps ? ERESTART : EDEADLK,
                    "%s, and keeps this process from loading any other library%s",
                    process.blocker->driver.reason,
                    process.restart_helps ? "; a new process will skip it" : "");
}

/* The guard on signals needs the linker, so it cannot be ended while that may be blocked. */
static clplace_status call_driver(const lister *self, step *at, void *(*function)(void *),
                                  void *argument)
{
    if (at->call.state == CLP_CALL_NOT_STARTED)
        clp_signals_guard_begin();
    const clplace_status status = clp_timed_call_run(&at->call, function, argument, self->seconds);
    if (status != CLPLACE_OK)
        return status;
    if (at->call.state == CLP_CALL_HUNG) {
        process.restart_helps = skip(self, at, true) && !self->retries;
        process.blocker = is_linker_blocked() ? at : NULL;
        CLP_TRY(refuse_if_blocked());
    } else if (at->has_record_to_end) {
        (void)clp_driver_record_write(self->records, &at->key, "");
    }
    clp_signals_guard_end();
    return CLPLACE_OK;
}

/* A step that was cancelled is resumed, and one that is over only gives its outcome again. */
static clplace_status take_step(lister *self, step *at, void *(*function)(void *), void *argument)
{
    if (!at->is_begun)
        (void)heed_record(self, at);
    at->is_begun = true;
    if (!is_skipped(at) && at->call.state != CLP_CALL_RETURNED)
        CLP_TRY(call_driver(self, at, function, argument));
    clp_inventory *list = self->list;
    if (is_skipped(at) && list->skipped_count < CLP_MOST_SKIPPED_DRIVERS) {
        self->skipped_keys[list->skipped_count] = at->key;
        list->skipped[list->skipped_count++] = at->driver;
        if (!strstr(process.skipped_keys, at->key.hex))
            clp_text_append(process.skipped_keys, sizeof process.skipped_keys, "%s,", at->key.hex);
    }
    return CLPLACE_OK;
}

static bool needs_child(const lister *self, step *at)
{
    const bool is_known = heed_record(self, at);
    return !is_skipped(at) && (self->retries || !is_known);
}

static clplace_status try_in_child(const lister *self, driver_start *start)
{
    step *at = &start->step;
    const char *helper = self->settings->helper_program;
    if (!helper || !needs_child(self, at))
        return CLPLACE_OK;
    const int lock =
        clp_key_lock(self->settings->cache_dir, &at->key, self->seconds + GRACE_SECONDS);
    if (needs_child(self, at)) {
        const clp_icd_outcome outcome =
            clp_icd_start_in_child(helper, start->icd->library, self->seconds);
        if (outcome == CLP_ICD_STARTED)
            (void)clp_driver_record_write(self->records, &at->key, "");
        else if (outcome != CLP_ICD_UNDECIDED)
            (void)skip(self, at, outcome == CLP_ICD_HUNG);
    }
    clp_key_unlock(lock);
    return clp_cancel_check();
}

static void *start_driver(void *argument)
{
    driver_start *start = argument;
    start->is_loaded = clp_icd_start(start->icd->library);
    return NULL;
}

static clplace_status start_drivers(lister *self)
{
    clp_icd_list *icds = &process.icds;
    if (!process.has_found_icds)
        clp_icd_find_all(icds);
    process.has_found_icds = true;
    for (int i = 0; i < icds->count; i++) {
        driver_start *start = &process.starts[i];
        clp_icd *icd = &icds->icds[i];
        if (!start->step.is_begun) {
            start->icd = icd;
            name_step(&start->step, icd->library, "as it started", clp_icd_key(icd));
            /* If the only driver fails, no job can run, so a child would save nothing. */
            if (icds->count > 1)
                CLP_TRY(try_in_child(self, start));
        }
        CLP_TRY(take_step(self, &start->step, start_driver, start));
        icd->is_hidden = is_skipped(&start->step);
        if (!icd->is_hidden && start->is_loaded)
            clp_inventory_add_driver_name(self->list, icd->library);
    }
    return CLPLACE_OK;
}

static void *get_platforms(void *unused)
{
    (void)unused;
    process.code = clGetPlatformIDs(MOST_PLATFORMS, process.platform_ids, &process.platform_count);
    return NULL;
}

static clp_digest key_of(const char *name, const char *version)
{
    const char *const parts[] = {name, version};
    return clp_digest_of(parts, CLP_COUNT(parts));
}

static clplace_status start_loader(lister *self)
{
    step *at = &process.loading;
    name_step(at, "libOpenCL", "as it started the other drivers", key_of("libOpenCL", ""));
    if (at->is_begun || self->list->skipped_count == 0)
        return take_step(self, at, get_platforms, NULL);
    clp_icd_hiding hiding;
    clplace_status status = clp_icd_hide_begin(&hiding, &process.icds, self->settings->cache_dir);
    if (status == CLPLACE_OK)
        status = take_step(self, at, get_platforms, NULL);
    else
        clp_error_prefix("%s", self->list->skipped[0].reason);
    clp_icd_hide_end(&hiding);
    return status;
}

static void note_platform_problem(platform_listing *found)
{
    clp_text_append(found->problem, sizeof found->problem, "skipping OpenCL platform %d: %s",
                    found->platform.index, clplace_error_message());
}

static void *describe_platform(void *argument)
{
    platform_listing *found = argument;
    clp_platform *platform = &found->platform;
    found->is_described =
        clp_describe_platform(platform->id, platform->index, platform) == CLPLACE_OK;
    if (!found->is_described)
        note_platform_problem(found);
    return NULL;
}

static void *describe_devices(void *argument)
{
    platform_listing *found = argument;
    const clp_platform *platform = &found->platform;
    cl_device_id ids[CLP_MAX_DEVICES];
    cl_uint count = 0;
    const cl_int code =
        clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, CLP_MAX_DEVICES, ids, &count);
    if (code != CL_DEVICE_NOT_FOUND && clp_cl_check(code, "listing its devices") != CLPLACE_OK)
        note_platform_problem(found);
    for (int i = 0; code == CL_SUCCESS && i < (int)count && i < CLP_MAX_DEVICES; i++) {
        if (clp_describe_device(platform, ids[i], i, &found->devices[found->count]) == CLPLACE_OK)
            found->count++;
        else
            clp_text_append(found->problem, sizeof found->problem, "%sskipping opencl:%d:%d: %s",
                            found->problem[0] ? "; " : "", platform->index, i,
                            clplace_error_message());
    }
    return NULL;
}

static platform_listing *create_platform(int index)
{
    platform_listing *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->platform = (clp_platform){.id = process.platform_ids[index], .index = index};
    char name[64] = "";
    clp_text_append(name, sizeof name, "platform %d of %u", index, process.platform_count);
    name_step(&made->describing, name, "when asked for its name", key_of(name, ""));
    return made;
}

static void add_platform(const lister *self, const platform_listing *found)
{
    clp_inventory *list = self->list;
    if (found->problem[0])
        clp_log(&self->settings->logger, CLPLACE_LOG_WARNING, "%s", found->problem);
    clp_inventory_add_driver_name(list, found->platform.name);
    list->has_pocl |= found->platform.is_pocl;
    for (int i = 0; i < found->count && list->count < CLP_MAX_DEVICES; i++)
        list->devices[list->count++] = found->devices[i];
}

static clplace_status list_platform(lister *self, int index)
{
    if (!process.platforms[index])
        process.platforms[index] = create_platform(index);
    platform_listing *found = process.platforms[index];
    if (!found)
        return clp_fail_host_memory();
    CLP_TRY(take_step(self, &found->describing, describe_platform, found));
    if (is_skipped(&found->describing))
        return CLPLACE_OK;
    const clp_platform *platform = &found->platform;
    name_step(&found->listing, platform->name, "as it listed its devices",
              key_of(platform->name, platform->version));
    if (found->is_described)
        CLP_TRY(take_step(self, &found->listing, describe_devices, found));
    if (!is_skipped(&found->listing))
        add_platform(self, found);
    return CLPLACE_OK;
}

static clplace_status list_platforms(lister *self)
{
    CLP_TRY(refuse_if_blocked());
    CLP_TRY(start_drivers(self));
    CLP_TRY(start_loader(self));
    if (is_skipped(&process.loading) || process.code == PLATFORM_NOT_FOUND_KHR)
        return CLPLACE_OK;
    if (clp_cl_check(process.code, "listing the OpenCL platforms") != CLPLACE_OK)
        return CLPLACE_ERROR_NO_DEVICE;
    for (int i = 0; i < (int)process.platform_count && i < MOST_PLATFORMS; i++)
        CLP_TRY(list_platform(self, i));
    return CLPLACE_OK;
}

clplace_status clp_list_devices(const clp_driver_records *records, double retry_seconds,
                                clp_inventory *list)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const clp_settings *settings = records->settings;
    lister self = {records, settings, fmax(settings->driver_seconds, retry_seconds),
                   .retries = retry_seconds > 0, .list = list};
    pthread_mutex_lock(&lock);
    clp_signals_block_begin();
    const clplace_status status = list_platforms(&self);
    clp_signals_block_end();
    pthread_mutex_unlock(&lock);
    /* If no device is left, a record would only keep the next job from trying. */
    for (int i = 0; status == CLPLACE_OK && list->count == 0 && i < list->skipped_count; i++)
        clp_driver_record_remove(records, &self.skipped_keys[i]);
    return status;
}

const char *clp_skipped_driver_keys(void)
{
    return process.skipped_keys;
}
