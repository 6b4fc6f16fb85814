#include "program/program.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "device/health.h"
#include "device/pocl_cache.h"
#include "program/cache.h"
#include "program/compiler.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Builds that run side by side can fail for no lasting reason, so one failure proves nothing. */
enum {
    FAILURES_TO_BAR = 2
};

struct clp_program {
    clp_program *next;
    clp_device *device;
    const clp_settings *settings;
    clp_program_spec spec; /* its kernel and options point into `texts` */
    clp_digest key;
    atomic_bool is_built;
    atomic_bool is_trusted;
    bool was_cached; /* when it was first asked for */

    pthread_mutex_t lock; /* held while building, and because a kernel has one set of arguments */
    clp_compiled compiled;
    char *log;
    bool from_source;
    bool has_run;
    char texts[];
};

struct clp_programs {
    clp_device *device;
    const clp_settings *settings;
    pthread_mutex_t lock; /* for the list only, so that a build holds up no other program */
    clp_program *first;
};

double clp_build_begin(const clp_build_costs *costs)
{
    if (costs->watch)
        clp_stopwatch_pause(costs->watch);
    return clp_clock_seconds();
}

void clp_build_end(clp_build_costs *costs, double start)
{
    costs->seconds += clp_clock_seconds() - start;
    if (costs->watch)
        clp_stopwatch_resume(costs->watch);
}

clplace_status clp_programs_create(clp_device *device, const clp_settings *settings,
                                   clp_programs **programs)
{
    *programs = calloc(1, sizeof **programs);
    if (!*programs)
        return clp_fail_host_memory();
    (*programs)->device = device;
    (*programs)->settings = settings;
    pthread_mutex_init(&(*programs)->lock, NULL);
    return CLPLACE_OK;
}

void clp_programs_destroy(clp_programs *programs)
{
    if (!programs)
        return;
    while (programs->first) {
        clp_program *program = programs->first;
        programs->first = program->next;
        clp_compiled_release(&program->compiled);
        pthread_mutex_destroy(&program->lock);
        free(program->log);
        free(program);
    }
    pthread_mutex_destroy(&programs->lock);
    free(programs);
}

static clp_program *find_or_add(clp_programs *programs, const clp_program_spec *spec,
                                bool copies_source)
{
    for (clp_program *known = programs->first; known; known = known->next) {
        const bool has_source = copies_source ? strcmp(known->spec.source, spec->source) == 0
                                              : known->spec.source == spec->source;
        if (has_source && strcmp(known->spec.kernel, spec->kernel) == 0 &&
            strcmp(known->spec.options, spec->options) == 0)
            return known;
    }
    const size_t kernel_size = strlen(spec->kernel) + 1;
    const size_t options_size = strlen(spec->options) + 1;
    const size_t source_size = copies_source ? strlen(spec->source) + 1 : 0;
    clp_program *added = calloc(1, sizeof *added + kernel_size + options_size + source_size);
    if (!added)
        return NULL;
    added->device = programs->device;
    added->settings = programs->settings;
    added->spec.source =
        copies_source ? memcpy(added->texts + kernel_size + options_size, spec->source, source_size)
                      : spec->source;
    added->spec.kernel = memcpy(added->texts, spec->kernel, kernel_size);
    added->spec.options = memcpy(added->texts + kernel_size, spec->options, options_size);
    added->key = clp_compiler_key(programs->device, spec);
    added->was_cached = clp_cache_has(programs->settings->cache_dir, &added->key);
    pthread_mutex_init(&added->lock, NULL);
    added->next = programs->first;
    programs->first = added;
    return added;
}

static bool load_cached(clp_program *program)
{
    const clp_settings *settings = program->settings;
    size_t size = 0;
    unsigned char *binary = clp_cache_load(settings->cache_dir, &program->key, &size);
    if (!binary)
        return false;
    const clplace_status status =
        clp_compile_binary(program->device, &program->spec, binary, size, &program->compiled);
    free(binary);
    if (status != CLPLACE_OK)
        clp_log(&settings->logger, CLPLACE_LOG_INFO, "%s: rebuilding %s: %s",
                program->device->selector, program->spec.kernel, clplace_error_message());
    return status == CLPLACE_OK;
}

static clplace_status compile(clp_program *program)
{
    clplace_status status = CLPLACE_ERROR_BUILD;
    for (int tries = 0; tries < FAILURES_TO_BAR && status == CLPLACE_ERROR_BUILD; tries++) {
        char *log = NULL;
        status = clp_compile_source(program->device, &program->spec, &program->compiled, &log);
        free(program->log);
        program->log = log;
    }
    if (status == CLPLACE_ERROR_BUILD) {
        clp_log(&program->settings->logger, CLPLACE_LOG_DEBUG, "the compiler's log: %s",
                program->log ? program->log : "");
        clp_health_bar(program->device->health, &program->key, CLP_FOR_A_DAY,
                       clplace_error_message(), program->log);
    }
    return status;
}

static clplace_status build(clp_program *program, clp_build_costs *costs)
{
    clp_health *health = program->device->health;
    CLP_TRY(clp_health_allows(health, &program->key));
    CLP_TRY(clp_cancel_check());
    CLP_TRY(clp_pocl_cache_check_room(program->device));
    const double start = clp_clock_seconds();
    const clp_marker marker = clp_health_enter_driver(health, &program->key, program->spec.kernel);
    program->from_source = !load_cached(program);
    const clplace_status status = program->from_source ? compile(program) : CLPLACE_OK;
    clp_health_leave_driver(health, &marker, &program->key, false);
    CLP_TRY(status);

    costs->programs_built += program->from_source;
    program->is_built = true;
    clp_log(&program->settings->logger, program->from_source ? CLPLACE_LOG_INFO : CLPLACE_LOG_DEBUG,
            "%s: %s %s in %d ms", program->device->selector,
            program->from_source ? "built" : "loaded", program->spec.kernel,
            (int)(1e3 * (clp_clock_seconds() - start)));
    clp_log(&program->settings->logger, CLPLACE_LOG_DEBUG, "its options: %s",
            program->spec.options);
    return CLPLACE_OK;
}

static clplace_status find(clp_programs *programs, const clp_program_spec *spec, bool copies_source,
                           clp_program **program)
{
    pthread_mutex_lock(&programs->lock);
    *program = find_or_add(programs, spec, copies_source);
    pthread_mutex_unlock(&programs->lock);
    return *program ? CLPLACE_OK : clp_fail_host_memory();
}

clplace_status clp_programs_find(clp_programs *programs, const clp_program_spec *spec,
                                 clp_program **program)
{
    return find(programs, spec, false, program);
}

clplace_status clp_program_build(clp_program *program, clp_build_costs *costs)
{
    if (program->is_built)
        return CLPLACE_OK;
    const double start = clp_build_begin(costs);
    pthread_mutex_lock(&program->lock);
    const clplace_status status = program->is_built ? CLPLACE_OK : build(program, costs);
    pthread_mutex_unlock(&program->lock);
    clp_build_end(costs, start);
    return status;
}

const clp_program_spec *clp_program_spec_of(const clp_program *program)
{
    return &program->spec;
}

void clp_program_copy_log(clp_program *program, char *log, size_t size)
{
    pthread_mutex_lock(&program->lock);
    (void)snprintf(log, size, "%s", program->log ? program->log : "");
    pthread_mutex_unlock(&program->lock);
}

bool clp_program_is_trusted(const clp_program *program)
{
    return program->is_trusted;
}

void clp_program_set_trusted(clp_program *program, bool is_trusted)
{
    program->is_trusted = is_trusted;
}

clp_readiness clp_program_readiness(const clp_program *program)
{
    if (program->is_built)
        return CLP_PROGRAM_BUILT;
    return program->was_cached ? CLP_PROGRAM_CACHED : CLP_PROGRAM_SOURCE;
}

size_t clp_program_max_group_size(const clp_program *program)
{
    return program->compiled.max_group_size;
}

static clplace_status enqueue(const clp_program *program, const clp_launch *launch, cl_event *event)
{
    cl_kernel kernel = program->compiled.kernel;
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < launch->argument_count && code == CL_SUCCESS; i++)
        code = clSetKernelArg(kernel, (cl_uint)i, launch->arguments[i].size,
                              launch->arguments[i].value);
    CLP_TRY(clp_cl_check(code, "setting a kernel's arguments"));
    const size_t items = launch->group_size * launch->group_count;
    const clp_device *device = program->device;
    code = clEnqueueNDRangeKernel(launch->on_callers_queue ? device->array_queue : device->queue,
                                  kernel, 1, NULL, &items, &launch->group_size,
                                  launch->after ? 1 : 0, launch->after, event);
    if (code == CL_SUCCESS && launch->was_accepted)
        *launch->was_accepted = true;
    return clp_cl_check(code, "launching a kernel");
}

/* Until a kernel is running, the driver is compiling it for the launch's shape. */
static void await_running(const clp_device *device, cl_event event, clp_build_costs *costs)
{
    const double longest = 10; /* in case a driver updates the status only for those who wait */
    cl_int state = CL_QUEUED;
    if (clFlush(device->queue) != CL_SUCCESS)
        return;
    const double start = clp_build_begin(costs);
    while (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ==
               CL_SUCCESS &&
           state > CL_RUNNING && clp_clock_seconds() - start < longest)
        clp_clock_sleep(0.0005);
    clp_build_end(costs, start);
}

/* A binary taken after a launch includes the code for that launch's shape. */
static void save(const clp_program *program, clp_build_costs *costs)
{
    const clp_settings *settings = program->settings;
    const double start = clp_build_begin(costs);
    size_t size = 0;
    unsigned char *binary =
        settings->cache_dir ? clp_compiled_binary(&program->compiled, &size) : NULL;
    if (binary && !clp_cache_save(settings->cache_dir, &program->key, binary, size))
        clp_log(&settings->logger, CLPLACE_LOG_INFO, "cannot keep %s in %s: %s",
                program->spec.kernel, settings->cache_dir, strerror(errno));
    free(binary);
    clp_build_end(costs, start);
}

static clplace_status run_to_end(const clp_program *program, const clp_launch *launch,
                                 clp_build_costs *costs, cl_event *event)
{
    CLP_TRY(enqueue(program, launch, event));
    if (launch->on_callers_queue)
        return CLPLACE_OK;
    if (program->from_source)
        await_running(program->device, *event, costs);
    const clplace_status status = clp_cl_wait(*event, "running a kernel");
    if (status != CLPLACE_OK) {
        (void)clReleaseEvent(*event);
        *event = NULL;
    }
    return status;
}

static clplace_status launch_first(clp_program *program, const clp_launch *launch,
                                   clp_build_costs *costs, cl_event *event)
{
    clp_health *health = program->device->health;
    const clp_marker marker = clp_health_enter_driver(health, &program->key, program->spec.kernel);
    const clplace_status status = run_to_end(program, launch, costs, event);
    program->has_run = status == CLPLACE_OK;
    if (program->has_run && program->from_source)
        save(program, costs);
    else if (!program->from_source &&
             (status == CLPLACE_ERROR_BUILD || status == CLPLACE_ERROR_DEVICE))
        clp_cache_drop(program->settings->cache_dir, &program->key);
    clp_health_leave_driver(health, &marker, &program->key, program->has_run);
    return status;
}

clplace_status clp_program_launch(clp_program *program, const clp_launch *launch,
                                  clp_build_costs *costs, cl_event *event)
{
    CLP_TRY(clp_cancel_check());
    pthread_mutex_lock(&program->lock);
    const clplace_status status = program->has_run ? enqueue(program, launch, event)
                                                   : launch_first(program, launch, costs, event);
    pthread_mutex_unlock(&program->lock);
    if (status != CLPLACE_OK)
        clp_error_prefix("program %s", program->spec.kernel);
    return status;
}

clplace_status clp_programs_create_kernel(clp_programs *programs, const clp_program_spec *spec,
                                          clp_build_costs *costs, cl_kernel *kernel)
{
    clp_program *program = NULL;
    CLP_TRY(find(programs, spec, true, &program));
    CLP_TRY(clp_program_build(program, costs));
    /* The application launches this kernel itself, so the binary is saved now. */
    pthread_mutex_lock(&program->lock);
    if (!program->has_run && program->from_source)
        save(program, costs);
    program->has_run = true;
    pthread_mutex_unlock(&program->lock);
    cl_int code = CL_SUCCESS;
    *kernel = clCreateKernel(program->compiled.program, spec->kernel, &code);
    return clp_cl_check(code, "creating the kernel");
}
