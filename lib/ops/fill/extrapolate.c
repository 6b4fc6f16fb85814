#include "ops/fill/extrapolate.h"

#include "base/text.h"
#include "cl/fill/fill_jobs.h"
#include "compute/trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    CPU_STRIP = 1024,
    CPU_BAND = 8,
    GPU_BAND = 4,
    /* These many operations go into a step of a search, and into a sample for each axis. */
    STEP_OPERATIONS = 16,
    SAMPLE_OPERATIONS = 10
};

int64_t clp_extrapolation_halo(int64_t reach)
{
    const int64_t spaced = 2 * clp_divide_up(reach, CLP_WAY_IN_SPACINGS);
    return reach > 0 ? reach + clp_max(spaced, CLP_LATTICE_COUNT) : 0;
}

static clp_extrapolation_job describe(const clp_engine *engine, const clp_extrapolation *wanted,
                                      const clp_region *shape)
{
    const int last = shape->rank - 1;
    const bool is_cpu = clp_schedule_is_for_cpu(&engine->schedule);
    clp_extrapolation_job job = {.width = shape->count[last],
                                 .height = clp_product(shape->count, last),
                                 .strip = is_cpu ? CPU_STRIP : engine->schedule.group_size,
                                 .band = is_cpu ? CPU_BAND : GPU_BAND,
                                 .axis_count = wanted->axis_count};
    /* A driver that limits a work-item's loops gets one cell for each. */
    if (engine->loop_limit) {
        job.strip = engine->schedule.group_size;
        job.band = 1;
    }
    for (int i = 0; i < CLPLACE_MAX_RANK; i++)
        job.axes[i] = (clp_fill_axis){.extent = 1, .stride = 1};
    for (int i = 0; i < wanted->axis_count; i++) {
        const int axis = wanted->axes[i].axis;
        job.axes[i] =
            (clp_fill_axis){shape->count[axis], clp_product(shape->count + axis + 1, last - axis),
                            wanted->axes[i].reach, wanted->axes[i].wraps, axis == last};
    }
    return job;
}

/* The most that a cell can cost in the job's phase. */
static double operations_of(const clp_extrapolation_job *job)
{
    const double count = (double)job->axis_count;
    const double samples = pow(job->axis_count > CLP_MOST_WIDE_AXES ? 3 : 5, count);
    return 1 + (job->phase > 0 ? (double)job->along.reach * STEP_OPERATIONS : 0) +
           (job->phase == job->axis_count ? samples * count * SAMPLE_OPERATIONS : 0);
}

/* Spare axes cost little, so three programs serve every rank. */
static int axes_of_program(int count)
{
    return count > CLP_MOST_WIDE_AXES ? CLPLACE_MAX_RANK : (int)clp_max(count, 2);
}

clplace_status clp_extrapolate(clp_planes *planes, const clp_extrapolation *wanted,
                               const clp_region *shape, cl_mem source, cl_mem target)
{
    clp_batch *batch = planes->batch;
    const clp_schedule *schedule = &batch->engine->schedule;
    clp_extrapolation_job job = describe(batch->engine, wanted, shape);
    const int vector = batch->engine->loop_limit ? 1 : clp_cell_vector(planes->type, schedule);
    clp_units units = {clp_divide_up(job.height, job.band) * clp_divide_up(job.width, job.strip),
                       .lanes = vector, .first = &job.first_unit};
    const int64_t bytes = planes->cell_count * planes->type;
    cl_mem distances = target; /* One axis stores none, so any buffer serves. */
    cl_mem notes;
    if (job.axis_count > 1)
        CLP_TRY(clp_idle_take(planes->idle, batch, (job.axis_count - 1) * bytes, &distances));
    CLP_TRY(clp_batch_scratch(batch, units.count * schedule->group_size, &notes));
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, planes->type, vector, schedule);
    clp_text_append(options, sizeof options, " -DAXES=%d", axes_of_program(wanted->axis_count));
    const clp_program_spec spec = {"extrapolate", clp_source_extrapolate, options};
    const clp_argument arguments[] = {CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(source),
                                      CLP_BUFFER_ARGUMENT(target), CLP_BUFFER_ARGUMENT(distances),
                                      CLP_BUFFER_ARGUMENT(notes)};
    /* The cost model cannot see the holes, and is told of the copy alone. */
    clp_batch_note(batch, CLP_FAMILY_CONVERT, planes->type, (clp_work){.bytes = 2 * (double)bytes});
    for (; job.phase <= job.axis_count; job.phase++) {
        job.along = job.axes[clp_max(job.phase - 1, 0)];
        units.work = (double)(job.strip * job.band) * operations_of(&job);
        CLP_TRY(clp_batch_launch_units(batch, &spec, arguments, CLP_COUNT(arguments), &units));
    }
    if (job.axis_count > 1)
        clp_idle_give(planes->idle, (job.axis_count - 1) * bytes, distances);
    return CLPLACE_OK;
}

/* A plane has a pinhole, and a gap across its rows whose middle is out of reach. */
clplace_status clp_trial_extrapolate(clp_trial *trial)
{
    enum {
        RANK = CLP_MOST_WIDE_AXES + 1,
        WIDTH = 141,
        COUNT = 8 * WIDTH,
        REACH = 6,
        MIDDLE = 126
    };
    const clp_region shape = clp_region_whole(RANK, (const int64_t[]){2, 2, 2, WIDTH});
    clp_extrapolation wanted = {.axis_count = (int)clp_min(clp_trial_option(trial, "AXES"), RANK)};
    for (int i = 0; i < wanted.axis_count; i++)
        wanted.axes[i] = (clp_extrapolation_axis){RANK - 1 - i, .reach = i ? 1 : REACH};
    double given[COUNT];
    double filled[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const int row = i / WIDTH;
        const int column = i % WIDTH;
        filled[i] = column == MIDDLE ? NAN : 4000.0 + 3 * column - 4 * row;
        given[i] = abs(column - MIDDLE) <= REACH || i == WIDTH + 9 ? NAN : filled[i];
    }
    clp_trial_array input = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_trial_array output = input;
    CLP_TRY(clp_trial_input(trial, &input, given));
    CLP_TRY(clp_trial_output(trial, &output));
    clp_idle_planes idle;
    clp_planes planes = clp_trial_planes(trial, &idle, COUNT);
    CLP_TRY(clp_extrapolate(&planes, &wanted, &shape, input.memory, output.memory));
    return clp_trial_expect(trial, &output, filled, 1e-3);
}
