#include "device/health.h"

#include "base/files.h"
#include "base/region.h"
#include "base/signals.h"
#include "base/text.h"
#include "device/describe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PASSED_NAME "passed"
#define FAULT_NAME "fault"
#define BAR_PREFIX "build-"

enum {
    SECONDS_PER_DAY = 24 * 60 * 60
};

typedef struct bar {
    struct bar *next;
    clp_record record;
} bar;

struct clp_health {
    const clp_logger *logger;
    clp_digest identity;
    char *folder; /* NULL: nothing is stored */
    char *proofs; /* They have a subfolder, so that loading the records does not visit them. */
    bool is_cpu;

    pthread_mutex_t lock; /* guards all below */
    bool passed;
    int loop_limit; /* outlives `passed`, since work may be under way during a retest */
    bool is_retesting;
    bool has_run; /* a program has worked in this runtime */
    int crashes;  /* in a row, before this runtime */
    clp_record fault;
    clp_record trouble; /* marks the device as degraded, but still usable */
    bar *bars;
};

/* Equal devices at one address share their costs, but each has its own faults and proofs. */
static clp_digest identify(const clp_device *device)
{
    const clp_digest identity = clp_device_identity(device);
    char number[16] = "";
    clp_text_append(number, sizeof number, "%d", device->number_at_address);
    const char *const parts[] = {clplace_version(), identity.hex, number};
    return clp_digest_of(parts, CLP_COUNT(parts) - (device->number_at_address == 0));
}

static bool stores_faults(const clp_health *health)
{
    return health->folder && !health->is_cpu;
}

static bool is_bar(const clp_record *record)
{
    return strncmp(record->name, BAR_PREFIX, strlen(BAR_PREFIX)) == 0;
}

/* If memory is short the bar is forgotten, and the build is merely tried again. */
static void remember_bar(clp_health *health, const clp_record *record)
{
    bar *added = malloc(sizeof *added);
    if (!added)
        return;
    *added = (bar){.next = health->bars, .record = *record};
    health->bars = added;
}

/* Returns the bar of that name, or any for NULL. */
static const clp_record *find_bar(const clp_health *health, const char *name)
{
    for (const bar *known = health->bars; known; known = known->next) {
        if ((!name || strcmp(name, known->record.name) == 0) && clp_record_holds(&known->record))
            return &known->record;
    }
    return NULL;
}

static void forget(clp_health *health)
{
    while (health->bars) {
        bar *first = health->bars;
        health->bars = first->next;
        free(first);
    }
    health->passed = false;
    health->crashes = 0;
    health->fault = health->trouble = (clp_record){0};
}

static void load_file(void *user, const clp_file_facts *file)
{
    clp_health *health = user;
    clp_record record;
    if (!clp_record_read(health->folder, file->name, &record))
        return;
    if (!clp_record_holds(&record)) {
        clp_record_remove(health->folder, record.name);
    } else if (strcmp(record.name, PASSED_NAME) == 0) {
        health->passed = true;
        health->loop_limit = record.loop_limit;
    } else if (strcmp(record.name, FAULT_NAME) == 0 && stores_faults(health)) {
        health->fault = record;
    } else if (is_bar(&record) && stores_faults(health)) {
        remember_bar(health, &record);
    }
}

static void load_crashes(clp_health *health)
{
    const clp_record last = clp_crashes_find(health->folder);
    health->crashes = (int)clp_min(last.attempt, CLP_CRASHES_TO_BAR);
    if (health->crashes < CLP_CRASHES_TO_BAR || clp_record_holds(&health->fault))
        return;
    health->fault = clp_record_make(FAULT_NAME, "two processes in a row crashed", 0);
    clp_text_append(health->fault.reason, sizeof health->fault.reason,
                    " while it built or first ran a program (%s)", last.reason);
}

static void load(clp_health *health)
{
    forget(health);
    if (health->folder)
        (void)clp_folder_visit(health->folder, load_file, health);
    if (stores_faults(health))
        load_crashes(health);
}

static void store(const clp_health *health, clp_record *record, const char *log)
{
    if (health->folder && !clp_record_write(health->folder, record, log))
        clp_log(health->logger, CLPLACE_LOG_INFO, "cannot write to %s: %s", health->folder,
                strerror(errno));
}

clplace_status clp_health_create(const clp_device *device, const clp_settings *settings,
                                 clp_health **health)
{
    clp_health *made = *health = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->logger = &settings->logger;
    made->identity = identify(device);
    made->is_cpu = device->kind == CLP_CPU;
    pthread_mutex_init(&made->lock, NULL);
    if (settings->cache_dir && !settings->is_helper)
        made->folder = clp_text_format("%s/health/%s", settings->cache_dir, made->identity.hex);
    if (stores_faults(made))
        made->proofs = clp_text_format("%s/proven", made->folder);
    load(made);
    return CLPLACE_OK;
}

void clp_health_destroy(clp_health *health)
{
    if (!health)
        return;
    /* This runtime used the device and lived, so the next crash is not the second in a row. */
    if (health->has_run && health->crashes > 0 && health->crashes < CLP_CRASHES_TO_BAR)
        clp_crashes_forget(health->folder, NULL);
    forget(health);
    pthread_mutex_destroy(&health->lock);
    free(health->folder);
    free(health->proofs);
    free(health);
}

const clp_digest *clp_health_identity(const clp_health *health)
{
    return &health->identity;
}

static clplace_device_state state_of(const clp_health *health)
{
    if (clp_record_holds(&health->fault))
        return CLPLACE_STATE_FAILED;
    if (clp_record_holds(&health->trouble) || find_bar(health, NULL))
        return CLPLACE_STATE_DEGRADED;
    return health->passed ? CLPLACE_STATE_OK : CLPLACE_STATE_UNTESTED;
}

void clp_health_diagnose(clp_health *health, clp_diagnosis *diagnosis)
{
    pthread_mutex_lock(&health->lock);
    diagnosis->state = state_of(health);
    diagnosis->reason[0] = diagnosis->log_path[0] = '\0';
    const clp_record *const gravest_first[] = {&health->fault, find_bar(health, NULL),
                                               &health->trouble};
    for (size_t i = 0; i < CLP_COUNT(gravest_first); i++) {
        const clp_record *record = gravest_first[i];
        if (!record || !clp_record_holds(record))
            continue;
        if (!diagnosis->reason[0])
            memcpy(diagnosis->reason, record->reason, sizeof diagnosis->reason);
        if (!diagnosis->log_path[0] && record->has_log)
            clp_text_append(diagnosis->log_path, sizeof diagnosis->log_path, "%s/%s.log",
                            health->folder, record->name);
    }
    pthread_mutex_unlock(&health->lock);
}

bool clp_health_is_usable(clp_health *health)
{
    pthread_mutex_lock(&health->lock);
    const bool usable = health->is_cpu || !clp_record_holds(&health->fault);
    pthread_mutex_unlock(&health->lock);
    return usable;
}

bool clp_health_has_passed(clp_health *health)
{
    pthread_mutex_lock(&health->lock);
    const bool passed = health->passed;
    pthread_mutex_unlock(&health->lock);
    return passed;
}

int clp_health_loop_limit(clp_health *health)
{
    pthread_mutex_lock(&health->lock);
    const int limit = health->loop_limit;
    pthread_mutex_unlock(&health->lock);
    return limit;
}

static void store_pass(const clp_health *health)
{
    clp_record record = clp_record_make(PASSED_NAME, "", 0);
    record.loop_limit = health->loop_limit;
    store(health, &record, NULL);
}

void clp_health_pass(clp_health *health, int loop_limit)
{
    pthread_mutex_lock(&health->lock);
    health->passed = true;
    health->loop_limit = loop_limit;
    if (health->is_cpu)
        health->fault = (clp_record){0};
    /* A retest may yet crash, and until it is over other processes must not trust the device. */
    if (!health->is_retesting)
        store_pass(health);
    pthread_mutex_unlock(&health->lock);
}

static clp_record make_fault(const char *name, clp_duration duration, const char *reason)
{
    clp_record record =
        clp_record_make(name, reason, duration == CLP_FOR_A_DAY ? SECONDS_PER_DAY : 0);
    if (duration == CLP_FOR_SOME_MINUTES)
        record.seconds = CLP_HANG_RECORD_SECONDS;
    record.attempt = duration == CLP_UNTIL_RETRIED_IN_CHILD ? CLP_CRASHES_TO_BAR : 0;
    return record;
}

void clp_health_fail(clp_health *health, clp_duration duration, const char *reason, const char *log)
{
    clp_record record = make_fault(FAULT_NAME, duration, reason);
    if (duration != CLP_FOR_THIS_RUNTIME && stores_faults(health))
        store(health, &record, log);
    pthread_mutex_lock(&health->lock);
    if (duration != CLP_FOR_THIS_RUNTIME || !clp_record_holds(&health->fault))
        health->fault = record;
    pthread_mutex_unlock(&health->lock);
}

void clp_health_degrade(clp_health *health, const char *reason)
{
    pthread_mutex_lock(&health->lock);
    health->trouble = clp_record_make("trouble", reason, 0);
    pthread_mutex_unlock(&health->lock);
}

void clp_health_add_proof(const clp_health *health, const clp_digest *program)
{
    if (health->proofs && !clp_file_write(health->proofs, program->hex, "", 0))
        clp_log(health->logger, CLPLACE_LOG_INFO, "cannot write to %s: %s", health->proofs,
                strerror(errno));
}

bool clp_health_has_proof(const clp_health *health, const clp_digest *program)
{
    return health->proofs && clp_file_exists(health->proofs, program->hex);
}

void clp_health_bar(clp_health *health, const clp_digest *program, clp_duration duration,
                    const char *reason, const char *log)
{
    if (health->is_cpu)
        return;
    if (health->proofs)
        (void)clp_file_remove(health->proofs, program->hex);
    clp_record record = make_fault(BAR_PREFIX, duration, reason);
    clp_text_append(record.name, sizeof record.name, "%s", program->hex);
    store(health, &record, log);
    pthread_mutex_lock(&health->lock);
    remember_bar(health, &record);
    pthread_mutex_unlock(&health->lock);
}

/* Another process may have barred the program since this one read the records. */
static const clp_record *find_or_read_bar(clp_health *health, const clp_digest *program)
{
    char name[CLP_RECORD_NAME_SIZE];
    char file_name[CLP_RECORD_NAME_SIZE];
    (void)snprintf(name, sizeof name, BAR_PREFIX "%s", program->hex);
    (void)snprintf(file_name, sizeof file_name, BAR_PREFIX "%s.json", program->hex);
    clp_record stored;
    if (!find_bar(health, name) && stores_faults(health) && !health->is_retesting &&
        clp_record_read(health->folder, file_name, &stored) && clp_record_holds(&stored))
        remember_bar(health, &stored);
    return find_bar(health, name);
}

bool clp_health_is_barred(clp_health *health, const clp_digest *program)
{
    pthread_mutex_lock(&health->lock);
    const bool is_barred = find_or_read_bar(health, program) != NULL;
    pthread_mutex_unlock(&health->lock);
    return is_barred;
}

clplace_status clp_health_allows(clp_health *health, const clp_digest *program)
{
    pthread_mutex_lock(&health->lock);
    const clp_record *found = find_or_read_bar(health, program);
    if (found)
        clp_error_set(CLPLACE_LAYER_OPENCL, CL_BUILD_PROGRAM_FAILURE, "on record: %s",
                      found->reason);
    pthread_mutex_unlock(&health->lock);
    return found ? CLPLACE_ERROR_BUILD : CLPLACE_OK;
}

static clp_marker hold_marker(clp_health *health, const clp_digest *program, const char *kernel)
{
    if (!stores_faults(health))
        return (clp_marker){.handle = -1};
    pthread_mutex_lock(&health->lock);
    const int earlier = health->crashes;
    pthread_mutex_unlock(&health->lock);
    return clp_marker_hold(health->folder, program, kernel, earlier);
}

clp_marker clp_health_enter_driver(clp_health *health, const clp_digest *program,
                                   const char *kernel)
{
    clp_signals_guard_begin();
    const clp_marker marker = hold_marker(health, program, kernel);
    /*
     * Signals are blocked only now. If they were blocked earlier, a handler on another thread could
     * miss the marker that is being written.
     */
    clp_signals_block_begin();
    return marker;
}

void clp_health_leave_driver(clp_health *health, const clp_marker *marker,
                             const clp_digest *program, bool ran)
{
    clp_signals_block_end();
    clp_marker_release(health->folder, marker);
    clp_signals_guard_end();
    pthread_mutex_lock(&health->lock);
    health->has_run |= ran;
    /* Only this program's crashes are forgotten, since another that crashed may run next. */
    if (ran && health->crashes > 0) {
        clp_crashes_forget(health->folder, program);
        load_crashes(health);
    }
    pthread_mutex_unlock(&health->lock);
}

bool clp_health_is_fatal(clp_health *health)
{
    pthread_mutex_lock(&health->lock);
    bool fatal =
        health->crashes >= CLP_CRASHES_TO_BAR || health->fault.attempt >= CLP_CRASHES_TO_BAR;
    for (const bar *known = health->bars; known; known = known->next)
        fatal |= known->record.attempt >= CLP_CRASHES_TO_BAR;
    pthread_mutex_unlock(&health->lock);
    return fatal;
}

void clp_health_begin_retest(clp_health *health)
{
    pthread_mutex_lock(&health->lock);
    const int crashes = health->crashes;
    forget(health);
    /*
     * The count of crashes is kept, or an application that warms up at each start would never have
     * its GPU barred.
     */
    health->crashes = crashes < CLP_CRASHES_TO_BAR ? crashes : 0;
    health->is_retesting = true;
    pthread_mutex_unlock(&health->lock);
}

static void remove_fault(void *user, const clp_file_facts *file)
{
    const clp_health *health = user;
    clp_record record;
    if (clp_record_read(health->folder, file->name, &record) &&
        (is_bar(&record) || strcmp(record.name, FAULT_NAME) == 0))
        clp_record_remove(health->folder, record.name);
}

void clp_health_end_retest(clp_health *health, bool is_complete)
{
    pthread_mutex_lock(&health->lock);
    health->is_retesting = false;
    if (!is_complete) {
        load(health);
        pthread_mutex_unlock(&health->lock);
        return;
    }
    const clplace_device_state state = state_of(health);
    if (state == CLPLACE_STATE_OK && health->folder) {
        (void)clp_folder_visit(health->folder, remove_fault, health);
        clp_crashes_forget(health->folder, NULL);
        health->crashes = 0;
    }
    if (health->passed && state != CLPLACE_STATE_FAILED)
        store_pass(health);
    pthread_mutex_unlock(&health->lock);
}

void clp_health_reload(clp_health *health)
{
    pthread_mutex_lock(&health->lock);
    load(health);
    pthread_mutex_unlock(&health->lock);
}
