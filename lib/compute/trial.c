#include "compute/trial.h"

#include "base/text.h"
#include "base/type.h"
#include "program/cache.h"
#include "program/compiler.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAM(kernel, source) {#kernel, source, clp_trial_##kernel},

static const struct {
    const char *kernel;
    const char *source;
    clp_trial_fn *trial;
} programs[] = {CLP_EACH_PROGRAM(PROGRAM)};

bool clp_subject_of_kernel(const clp_device *device, const char *kernel, const char *options,
                           clp_subject *subject)
{
    for (size_t i = 0; i < CLP_COUNT(programs); i++) {
        if (strcmp(programs[i].kernel, kernel) != 0)
            continue;
        const clp_program_spec spec = {kernel, programs[i].source, options};
        const clp_digest key = clp_compiler_key(device, &spec);
        *subject = (clp_subject){spec, programs[i].trial, key, key};
        return true;
    }
    return false;
}

static clplace_status build(clp_trial *trial)
{
    const clp_batch *batch = &trial->batch;
    clp_program *program = NULL;
    CLP_TRY(clp_programs_find(batch->engine->programs, batch->on_trial, &program));
    const clplace_status status = clp_program_build(program, batch->costs);
    clp_program_copy_log(program, trial->finding->log, sizeof trial->finding->log);
    return status;
}

/* The job may hold all the memory that its limit allows, so a trial has a pool of its own. */
clplace_status clp_trial_run(clp_engine *engine, const clp_subject *subject, clp_finding *finding)
{
    *finding = (clp_finding){0};
    clp_build_costs costs = {0};
    clp_trial trial = {{engine, &costs, .on_trial = &subject->spec}, finding};
    CLP_TRY(clp_device_open(engine->device));
    CLP_TRY(clp_pool_create(engine->device, engine->device->limits.global_bytes,
                            &trial.batch.own_pool));
    clplace_status status = subject->spec.source ? build(&trial) : CLPLACE_OK;
    if (status == CLPLACE_OK)
        status = subject->trial(&trial);
    clp_batch_release(&trial.batch);
    clp_pool_destroy(trial.batch.own_pool);
    finding->programs_built = costs.programs_built;
    if (finding->is_wrong)
        clp_cache_drop(engine->settings->cache_dir, &subject->key);
    return status;
}

static const char *find_option(const clp_trial *trial, const char *name)
{
    char start[CLP_OPTIONS_SIZE];
    (void)snprintf(start, sizeof start, "-D%s=", name);
    const char *found = strstr(trial->batch.on_trial->options, start);
    return found ? found + strlen(start) : "";
}

int clp_trial_option(const clp_trial *trial, const char *name)
{
    return (int)strtol(find_option(trial, name), NULL, 10);
}

bool clp_trial_has_option(const clp_trial *trial, const char *name, const char *value)
{
    return strncmp(find_option(trial, name), value, strlen(value)) == 0;
}

static clp_cell_type cell_type(const clp_trial *trial)
{
    return (clp_cell_type)(clp_trial_option(trial, "CELL_BITS") / 8);
}

clplace_type clp_trial_cell_elements(const clp_trial *trial)
{
    return clp_cell_element_type(cell_type(trial));
}

clp_planes clp_trial_planes(clp_trial *trial, clp_idle_planes *idle, int64_t cell_count)
{
    idle->count = 0;
    return (clp_planes){&trial->batch, idle, cell_type(trial), cell_count};
}

double clp_trial_number(int64_t index)
{
    const uint32_t scrambled = (uint32_t)(index + 1) * 2654435761U;
    return 1 + ((scrambled ^ scrambled >> 15) * 2246822519U >> 8) % 100;
}

static int64_t value_size(const clp_trial_array *array)
{
    return array->type ? (int64_t)clplace_type_size(array->type) : CLP_CELL_INTEGER;
}

static void write_value(clplace_type type, char *address, double value)
{
    if (type) {
        clp_type_write(type, address, value);
        return;
    }
    const clp_cell missing = {.halves = {INT64_MIN, 0}};
    const clp_cell cell = isnan(value) ? missing : clp_cell_from(CLP_CELL_INTEGER, value);
    memcpy(address, &cell, sizeof cell);
}

static double read_value(clplace_type type, const char *address)
{
    if (type)
        return clp_type_read(type, address);
    clp_cell cell;
    memcpy(&cell, address, sizeof cell);
    const clp_number low = (clp_number)(uint64_t)cell.halves[1];
    return cell.halves[0] == INT64_MIN ? NAN : (double)(cell.halves[0] * 0x1p64L + low);
}

clplace_status clp_trial_input(clp_trial *trial, clp_trial_array *array, const double *values)
{
    const int64_t size = value_size(array);
    char *contents = malloc((size_t)(array->count * size));
    if (!contents)
        return clp_fail_host_memory();
    for (int64_t i = 0; i < array->count; i++)
        write_value(array->type, contents + i * size, values[i]);
    return clp_batch_table(&trial->batch, contents, array->count * size, &array->memory);
}

clplace_status clp_trial_output(clp_trial *trial, clp_trial_array *array)
{
    static const char filler[8] = "~trial~~"; /* tests/faults knows a trial by this. */
    const int64_t bytes = clp_round_up(array->count * value_size(array), sizeof filler);
    CLP_TRY(clp_batch_scratch(&trial->batch, bytes, &array->memory));
    return clp_batch_fill(&trial->batch, array->memory, filler, sizeof filler, bytes);
}

clplace_status clp_trial_read(clp_trial *trial, const clp_trial_array *array, double *values)
{
    const int64_t size = value_size(array);
    char *contents = calloc((size_t)array->count, (size_t)size);
    if (!contents)
        return clp_fail_host_memory();
    clplace_status status = clp_batch_seal(&trial->batch);
    if (status == CLPLACE_OK)
        status = clp_batch_read(&trial->batch, array->memory, contents, array->count * size);
    if (status == CLPLACE_OK)
        status = clp_batch_finish(&trial->batch);
    for (int64_t i = 0; i < array->count; i++)
        values[i] = read_value(array->type, contents + i * size);
    free(contents);
    return status;
}

clplace_status clp_trial_expect(clp_trial *trial, const clp_trial_array *array,
                                const double *wanted, double tolerance)
{
    double *got = calloc((size_t)array->count, sizeof *got);
    if (!got)
        return clp_fail_host_memory();
    clplace_status status = clp_trial_read(trial, array, got);
    for (int64_t i = 0; i < array->count && status == CLPLACE_OK; i++)
        status = clp_trial_compare(trial, i, got[i], wanted[i], tolerance);
    free(got);
    return status;
}

clplace_status clp_trial_compare(clp_trial *trial, int64_t index, double got, double wanted,
                                 double tolerance)
{
    if (isnan(wanted) ? isnan(got) : fabs(got - wanted) <= tolerance)
        return CLPLACE_OK;
    const clp_program_spec *spec = trial->batch.on_trial;
    char texts[2][CLP_REAL_TEXT_SIZE];
    trial->finding->is_wrong = true;
    clp_text_append(trial->finding->log, sizeof trial->finding->log,
                    "%s %s\nresult %" PRId64 " of the trial is %s, not %s\n", spec->kernel,
                    spec->options, index, clp_text_real(texts[0], got),
                    clp_text_real(texts[1], wanted));
    return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0,
                    "program %s: it returns wrong numbers in its trial", spec->kernel);
}
