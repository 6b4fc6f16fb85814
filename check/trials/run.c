#include "check/trials/describe.h"
#include "check/trials/layout.h"
#include "check/trials/trial.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* As a float this is huge but finite, so it passes neither for a result nor for a missing one. */
enum {
    POISON = 0x7b
};

typedef struct workbench {
    const trial *attempt;
    layout placed;
    uint8_t *block;
    uint8_t *block_before;
    void *cells[LAYOUT_ROLES]; /* These hold a copy of each array in C order. */
    clplace_array *arrays[LAYOUT_ROLES];
    clplace_array *footprints[REF_MAX_STEPS];
} workbench;

static clplace_status lay_out(workbench *bench)
{
    const ref_job *job = &bench->attempt->job;
    const layout_view *views = bench->placed.views;
    const size_t size = (size_t)bench->placed.size;
    bench->block = aligned_alloc(LAYOUT_ALIGNMENT, size);
    bench->block_before = malloc(size);
    if (!bench->block || !bench->block_before)
        return clp_fail_host_memory();
    memset(bench->block, POISON, size);
    layout_scatter(job, &views[LAYOUT_INPUT], bench->block, job->input);
    layout_scatter(job, &views[LAYOUT_INPUT_MASK], bench->block, job->input_mask);
    memcpy(bench->block_before, bench->block, size);

    const size_t count = (size_t)ref_cell_count(job->rank, job->shape);
    for (int role = 0; role < LAYOUT_ROLES; role++) {
        const layout_view *view = &views[role];
        if (!view->type)
            continue;
        bench->cells[role] = calloc(count + 1, clplace_type_size(view->type));
        if (!bench->cells[role])
            return clp_fail_host_memory();
        /* An input that repeats along an axis now holds other values than were drawn. */
        layout_gather(job, view, bench->block, bench->cells[role]);
        CLP_TRY(clplace_array_wrap(bench->block + view->offset, view->type, job->rank, job->shape,
                                   view->strides, &bench->arrays[role]));
    }
    return CLPLACE_OK;
}

static clplace_status wrap_footprint(const ref_footprint *footprint, int rank, clplace_step *step,
                                     clplace_array **array)
{
    const int axes = step->axes.count ? (int)step->axes.count : rank;
    if (footprint->weights) {
        CLP_TRY(clplace_array_wrap_const(footprint->weights, CLPLACE_FLOAT64, axes,
                                         footprint->shape, NULL, array));
        step->weights = *array;
    } else if (footprint->cells) {
        CLP_TRY(clplace_array_wrap_const(footprint->cells, CLPLACE_UINT8, axes, footprint->shape,
                                         NULL, array));
        step->footprint = *array;
    }
    return CLPLACE_OK;
}

static clplace_status call(workbench *bench, clplace_runtime *runtime, clplace_report *report)
{
    const ref_job *job = &bench->attempt->job;
    clplace_step steps[REF_MAX_STEPS];
    for (size_t i = 0; i < job->step_count; i++) {
        steps[i] = job->steps[i];
        CLP_TRY(wrap_footprint(&job->footprints[i], job->rank, &steps[i], &bench->footprints[i]));
    }
    clplace_filter_options options = clplace_filter_options_default();
    options.nan_policy = job->nan_policy;
    options.residual = job->residual;
    options.zero_sum_derivatives = job->zero_sum_derivatives;
    options.input_nodata = job->input_nodata;
    options.output_nodata = job->output_nodata;
    options.input_mask = bench->arrays[LAYOUT_INPUT_MASK];
    options.output_mask = bench->arrays[LAYOUT_OUTPUT_MASK];
    options.progress = bench->attempt->progress;
    options.progress_user = bench->attempt->progress_user;
    trial_filter_fn *filter = bench->attempt->filter ? bench->attempt->filter : clplace_filter;
    return filter(runtime, steps, job->step_count, bench->arrays[LAYOUT_INPUT],
                  bench->arrays[LAYOUT_OUTPUT], &options, report);
}

/*
 * Gathers the outputs, and returns whether all other memory is unchanged. For that it copies what
 * the call was free to write into the old copy of the block, and compares the two.
 */
static bool collect_output(workbench *bench, bool succeeded)
{
    const ref_job *job = &bench->attempt->job;
    const layout_view *views = bench->placed.views;
    static const layout_role written[] = {LAYOUT_OUTPUT, LAYOUT_OUTPUT_MASK};
    static const layout_role read[] = {LAYOUT_INPUT, LAYOUT_INPUT_MASK};
    for (size_t i = 0; i < CLP_COUNT(written); i++) {
        layout_gather(job, &views[written[i]], bench->block, bench->cells[written[i]]);
        layout_scatter(job, &views[written[i]], bench->block_before, bench->cells[written[i]]);
    }
    for (size_t i = 0; !succeeded && i < CLP_COUNT(read); i++)
        layout_scatter(job, &views[read[i]], bench->block_before, bench->cells[read[i]]);
    return memcmp(bench->block, bench->block_before, (size_t)bench->placed.size) == 0;
}

/* Cells that were not checked may be clipped or not. */
static void judge_count(const trial *attempt, const ref_verdict *verdict, int64_t clipped,
                        char *problem)
{
    const int64_t unchecked =
        ref_cell_count(attempt->job.rank, attempt->job.shape) - verdict->checked;
    const int64_t most = verdict->most_clipped + unchecked;
    if (clipped < verdict->least_clipped || clipped > most)
        clp_text_append(problem, TRIAL_TEXT_SIZE,
                        "%" PRId64 " cells are reported as clipped, expected %" PRId64
                        " to %" PRId64,
                        clipped, verdict->least_clipped, most);
}

static void judge(const workbench *bench, int64_t clipped, char *problem)
{
    ref_job job = bench->attempt->job;
    job.input = bench->cells[LAYOUT_INPUT];
    job.input_mask = bench->cells[LAYOUT_INPUT_MASK];
    ref_verdict verdict;
    if (!ref_compare(&job, bench->cells[LAYOUT_OUTPUT], bench->cells[LAYOUT_OUTPUT_MASK],
                     bench->attempt->samples, &verdict))
        clp_text_append(problem, TRIAL_TEXT_SIZE, "%s (%" PRId64 " of %" PRId64 " wrong)",
                        verdict.message, verdict.wrong, verdict.checked);
    else
        judge_count(bench->attempt, &verdict, clipped, problem);
}

static void clear_bench(workbench *bench)
{
    for (int role = 0; role < LAYOUT_ROLES; role++) {
        clplace_array_release(bench->arrays[role]);
        free(bench->cells[role]);
    }
    for (int i = 0; i < REF_MAX_STEPS; i++)
        clplace_array_release(bench->footprints[i]);
    free(bench->block);
    free(bench->block_before);
}

bool trial_run(const trial *attempt, clplace_runtime *runtime, trial_outcome *outcome)
{
    workbench bench = {.attempt = attempt, .placed = layout_draw(attempt)};
    *outcome = (trial_outcome){.status = lay_out(&bench), .report = clplace_report_default()};
    if (outcome->status == CLPLACE_OK) {
        outcome->status = call(&bench, runtime, &outcome->report);
        outcome->is_memory_intact = collect_output(&bench, outcome->status == CLPLACE_OK);
    }
    if (outcome->status != CLPLACE_OK)
        clp_text_append(outcome->problem, TRIAL_TEXT_SIZE, "%s: %s",
                        clplace_status_name(outcome->status), clplace_error_message());
    else if (!outcome->is_memory_intact)
        clp_text_append(outcome->problem, TRIAL_TEXT_SIZE, "memory outside the output changed");
    else
        judge(&bench, outcome->report.clipped_cells, outcome->problem);

    outcome->output = bench.cells[LAYOUT_OUTPUT];
    bench.cells[LAYOUT_OUTPUT] = NULL;
    clear_bench(&bench);
    if (!*outcome->problem)
        return true;
    clp_text_append(outcome->problem, TRIAL_TEXT_SIZE, "; in ");
    trial_describe(attempt, outcome->problem);
    return false;
}

void trial_outcome_clear(trial_outcome *outcome)
{
    free(outcome->output);
    outcome->output = NULL;
}

bool trial_run_seed(const trial_family *family, uint64_t seed, clplace_runtime *runtime,
                    trial_outcome *outcome)
{
    trial drawn;
    *outcome = (trial_outcome){.status = CLPLACE_ERROR_HOST_MEMORY,
                               .problem = "out of memory for the trial"};
    const bool passed = trial_draw(&drawn, family, seed) && trial_run(&drawn, runtime, outcome);
    trial_outcome_clear(outcome);
    trial_clear(&drawn);
    return passed;
}
