#include "folder/assignment.h"

#include "base/region.h"
#include "base/text.h"
#include "measure/selected.h"
#include "message.h"
#include "raster/graph.h"

#include <clplace/device.h>

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    SAMPLED_FILES = 16, /* A run plans this many of its files to choose the split for all. */
    CPU_PROCESSES = 2,  /* One reads or writes while the other computes. */
    /* Less input than this does not pay for starting a second process. */
    LEAST_SHARED_BYTES = 2 << 20,
    /* A wider window keeps the cores busy by itself, and its tiles may need much memory. */
    MOST_SHARED_REACH = 256
};

/*
 * Workers win a near tie, because they also share the reading and writing, which no forecast
 * counts.
 */
#define WORKERS_ALLOWANCE 1.1

/* The healthy GPUs that a call could choose among, but no more than there are files. */
static clp_device_names gpus_for(const cli_folder_job *job, const clp_selected *selected)
{
    clp_device_names gpus = selected->gpus;
    gpus.count = (int)clp_min(gpus.count, (int64_t)job->count);
    return gpus;
}

/* The devices that the workers of --jobs take. */
static clplace_status find_workers_devices(const cli_folder_job *job, clp_device_names *devices)
{
    cli_common common = *job->common;
    const int64_t count = clp_min(clp_min(job->jobs, CLP_MAX_DEVICES), (int64_t)job->count);
    for (int64_t i = 0; i < count; i++) {
        common.worker = (int)((clp_max(job->common->worker, 0) + i) % INT_MAX);
        clplace_runtime *runtime = NULL;
        clp_selected selected;
        CLP_TRY(cli_runtime_open(&common, &runtime));
        const clplace_status status = clp_selected_describe(runtime, &selected);
        if (status == CLPLACE_OK)
            (void)clp_device_names_add(devices, selected.selector);
        clplace_runtime_release(runtime);
        CLP_TRY(status);
    }
    return CLPLACE_OK;
}

/*
 * The forecasts for the files so far, both as the command line asks and with one worker for each
 * GPU.
 */
typedef struct estimate {
    clplace_runtime *runtime;
    cli_mosaic mosaic;
    clp_device_names workers;
    cli_candidates *table;
    clplace_candidate loads[CLP_MAX_DEVICES]; /* is_chosen counts the files */
    double chosen_seconds;                    /* Each row's is_chosen counts that worker's files. */
    int files;
} estimate;

/*
 * The next file goes to the worker that is free first. Without forecasts, the workers take turns.
 */
static int next_worker(const estimate *work)
{
    int next = 0;
    for (int i = 1; i < work->workers.count; i++) {
        const clplace_candidate *load = &work->loads[i];
        const clplace_candidate *least = &work->loads[next];
        if (isnan(load->seconds + least->seconds) ? load->is_chosen < least->is_chosen
                                                  : load->seconds < least->seconds)
            next = i;
    }
    return next;
}

/* Adds the file's candidates to `table`, unless that is NULL, and the chosen one to `chosen`. */
static clplace_status plan_file(clplace_runtime *runtime, const cli_filter_request *request,
                                const cli_filter_task *file, cli_candidates *table,
                                clplace_candidate *chosen)
{
    cli_candidates rows = {0};
    cli_filter_task task = *file;
    task.candidates = &rows;
    clplace_status status = cli_filter_file(runtime, request, &task, NULL);
    for (int i = 0; i < rows.count && status == CLPLACE_OK; i++) {
        if (rows.rows[i].is_chosen)
            cli_candidate_add(chosen, &rows.rows[i]);
        if (table)
            status = cli_candidates_add(table, &rows.rows[i]);
    }
    free(rows.rows);
    return status;
}

static clplace_status estimate_input(estimate *work, const cli_folder_job *job,
                                     cli_filter_input *input)
{
    cli_filter_request request = *job->request;
    if (request.split == CLPLACE_SPLIT_DATA && (job->jobs || work->workers.count > 1))
        request.split = CLPLACE_SPLIT_NONE;
    cli_filter_task task = {.input = input,
                            .device = job->jobs ? work->workers.selectors[0] : NULL};
    clplace_candidate chosen = {0};
    CLP_TRY(plan_file(work->runtime, &request, &task, work->table, &chosen));
    work->chosen_seconds += chosen.seconds;
    work->files++;
    if (work->workers.count < 2)
        return CLPLACE_OK;
    const int next = next_worker(work);
    const int earlier_files = work->loads[next].is_chosen;
    request.split = CLPLACE_SPLIT_NONE;
    task.device = work->workers.selectors[next];
    CLP_TRY(plan_file(work->runtime, &request, &task, NULL, &work->loads[next]));
    work->loads[next].is_chosen = earlier_files + 1;
    return CLPLACE_OK;
}

static clplace_status estimate_file(estimate *work, const cli_folder_job *job, const char *path)
{
    work->mosaic.files.path = job->request->context;
    cli_filter_input input = {.path = path, .mosaic = job->request->context ? &work->mosaic : NULL};
    const clplace_status status = estimate_input(work, job, &input);
    cli_filter_input_close(&input);
    return status;
}

/* Sums up the workers as one candidate, whose times are those of the worker that finishes last. */
static clplace_candidate workers_row(const estimate *work)
{
    clplace_candidate row = work->loads[0];
    int64_t tiles = 0;
    for (int i = 0; i < work->workers.count; i++) {
        if (work->loads[i].seconds > row.seconds || isnan(work->loads[i].seconds))
            row = work->loads[i];
        tiles += work->loads[i].tiles;
    }
    row.split = CLPLACE_SPLIT_DATA;
    row.tiles = tiles;
    row.device_count = work->workers.count;
    for (int i = 0; i < work->workers.count; i++) {
        clp_device_names_append(row.devices, sizeof row.devices, work->workers.selectors[i]);
        row.shares[i] = (double)work->loads[i].is_chosen / work->files;
    }
    return row;
}

/* Leaves a count of 0 unless the files should go to one worker for each GPU. */
static void choose_gpus(clplace_runtime *runtime, const cli_folder_job *job,
                        const clp_selected *selected, clp_device_names *assignment)
{
    estimate work = {.runtime = runtime, .workers = gpus_for(job, selected)};
    assignment->count = 0;
    if (work.workers.count < 2)
        return;
    const size_t step = (job->count - 1) / SAMPLED_FILES + 1;
    const bool is_asked = job->request->split == CLPLACE_SPLIT_DATA;
    for (size_t i = 0; i < job->count && !is_asked && !isnan(work.chosen_seconds); i += step)
        (void)estimate_file(&work, job, job->inputs[i]);
    cli_mosaic_close(&work.mosaic);
    cli_warnings_drop();
    const double ratio = work.files ? workers_row(&work).seconds / work.chosen_seconds : NAN;
    if (is_asked || (isnan(ratio) ? selected->is_set : ratio <= WORKERS_ALLOWANCE))
        *assignment = work.workers;
}

static bool is_worth_sharing(const cli_folder_job *job)
{
    const cli_halo halo = cli_request_halo(job->request, CLI_ALL_OUTPUTS, CLI_PLAIN_GEOMETRY);
    int64_t bytes = 0;
    for (size_t i = 0; i < job->count && bytes < LEAST_SHARED_BYTES; i++) {
        struct stat facts;
        bytes += stat(job->inputs[i], &facts) == 0 ? facts.st_size : 0;
    }
    return bytes >= LEAST_SHARED_BYTES &&
           clp_max(halo.reach[0], halo.reach[1]) <= MOST_SHARED_REACH;
}

/* A user who limits the memory, or numbers the workers, has counted on one process. */
static bool shares_the_cpu(const cli_folder_job *job, const clp_selected *selected)
{
    return job->common->worker < 0 && selected->cpu_cores > 1 && !selected->has_memory_limit &&
           is_worth_sharing(job);
}

clplace_status cli_assignment_choose(const cli_folder_job *job, cli_assignment *assignment)
{
    const clplace_split split = job->request->split;
    cli_common quiet = *job->common;
    quiet.quiet = true;
    quiet.verbose = false;
    clplace_runtime *runtime = NULL;
    *assignment = (cli_assignment){0};
    if (job->jobs || job->count < 2 ||
        (split != CLPLACE_SPLIT_AUTO && split != CLPLACE_SPLIT_DATA) ||
        cli_runtime_open(&quiet, &runtime) != CLPLACE_OK)
        return CLPLACE_OK;
    int count = 0;
    const clplace_status status = clplace_device_count(runtime, &count);
    clp_selected selected;
    if (status == CLPLACE_OK && clp_selected_describe(runtime, &selected) == CLPLACE_OK) {
        choose_gpus(runtime, job, &selected, &assignment->gpus);
        if (assignment->gpus.count == 0 && shares_the_cpu(job, &selected))
            assignment->cpu_processes = CPU_PROCESSES;
    }
    clplace_runtime_release(runtime);
    return cli_needs_restart(status) ? status : CLPLACE_OK;
}

static clplace_status estimate_all(estimate *work, const cli_folder_job *job)
{
    cli_assignment assignment;
    CLP_TRY(cli_assignment_choose(job, &assignment));
    if (job->jobs) {
        CLP_TRY(find_workers_devices(job, &work->workers));
    } else {
        clp_selected selected;
        CLP_TRY(clp_selected_describe(work->runtime, &selected));
        work->workers = gpus_for(job, &selected);
    }
    for (size_t i = 0; i < job->count; i++)
        CLP_TRY(estimate_file(work, job, job->inputs[i]));
    for (int i = 0; i < work->table->count && work->workers.count > 1; i++) {
        clplace_candidate *row = &work->table->rows[i];
        if (row->split != CLPLACE_SPLIT_DATA)
            continue;
        *row = workers_row(work);
        row->is_chosen = job->jobs || assignment.gpus.count ? INT_MAX : 0;
    }
    return CLPLACE_OK;
}

clplace_status cli_plan_folder(const cli_folder_job *job, cli_candidates *table)
{
    estimate work = {.table = table};
    CLP_TRY(cli_runtime_open(job->common, &work.runtime));
    const clplace_status status = estimate_all(&work, job);
    cli_mosaic_close(&work.mosaic);
    clplace_runtime_release(work.runtime);
    return status;
}
