#include "graph/sweeps.h"

#include "graph/regions.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A halo of fewer cells than this never costs as much as a trip through a file. */
    FEWEST_HALO_CELLS = 1024,
    /* A node that reaches less than this share of the widest one's way is not divided. */
    NARROW_SHARE = 8
};

typedef struct dividing {
    const clp_job_run *whole;
    const clp_device_limits *head;
    bool stores_results;
    int64_t widest;
    clp_sweeps *sweeps;
} dividing;

/* Returns how far a node reaches along any axis, or 0 if it cannot be divided. */
static int64_t reach_of(const clplace_job *job, int node)
{
    const clp_fitted_node *fitted = &job->nodes[node].fitted;
    int64_t reach = 0;
    for (int axis = 0; axis < job->space.rank && fitted->division.part_count > 0; axis++)
        reach = clp_max(reach, fitted->halo[axis]);
    return reach;
}

static int64_t widest_reach(const clplace_job *job)
{
    int64_t widest = 0;
    for (int node = 0; node < job->node_count; node++)
        widest = clp_max(widest, reach_of(job, node));
    return widest;
}

bool clp_job_has_wide_windows(const clplace_job *job)
{
    for (const clp_action *next = job->actions; next < job->actions + job->action_count; next++) {
        double cells = 1;
        int axes = 0;
        for (int axis = 0; axis < job->space.rank; axis++) {
            cells *=
                (double)clp_min(2 * next->margin.cells[axis] + 1, job->shape.whole.count[axis]);
            axes += next->margin.cells[axis] > 0;
        }
        if (axes > 1 && cells >= FEWEST_HALO_CELLS)
            return widest_reach(job) > 0;
    }
    return false;
}

/* Returns how many of the node's parts have a sweep to themselves. */
static int stored_parts(const dividing *work, int node)
{
    const clplace_job *job = work->whole->job;
    if (reach_of(job, node) * NARROW_SHARE < work->widest)
        return 0;
    return job->nodes[node].fitted.division.part_count - !work->stores_results;
}

static int sweeps_of_action(const dividing *work, const clp_action *action)
{
    return action->kind == CLP_ACTION_NODE ? stored_parts(work, action->node) : 0;
}

static void choose_part(clp_job_node *own, int part)
{
    const clp_division *division = &own->fitted.division;
    own->is_divided = true;
    own->part = part;
    for (int axis = 0; axis < CLPLACE_MAX_RANK; axis++)
        own->fitted.halo[axis] = part < division->part_count ? division->halos[part][axis] : 0;
}

/* Starts a job in which each wide node does only what is left after its own sweeps. */
static clplace_status copy_job(const dividing *work, clplace_job *job)
{
    const clplace_job *original = work->whole->job;
    CLP_TRY(clp_job_init_like(job, original));
    job->is_sweep = true;
    memcpy(job->nodes, original->nodes, (size_t)job->node_count * sizeof *job->nodes);
    for (int node = 0; node < job->node_count; node++) {
        if (stored_parts(work, node) > 0)
            choose_part(&job->nodes[node], stored_parts(work, node));
    }
    for (int i = 0; i < job->port_count; i++)
        job->ports[i].action = -1;
    return CLPLACE_OK;
}

/* Whether the action reads what the job `writer` stores. */
static bool loads_from(const clplace_job *job, const clp_action *action, const clplace_job *writer)
{
    return action->kind == CLP_ACTION_LOAD && action->node == writer->stored->index &&
           action->format == writer->stored_format &&
           job->nodes[action->node].part == writer->nodes[action->node].part + 1;
}

/* Widens a box, which has the rank 0 at first, to hold a region that may wrap. */
static void include(clp_region *box, const clp_region *region, const clp_region *whole)
{
    for (int axis = 0; axis < whole->rank; axis++) {
        int64_t start = region->start[axis];
        int64_t end = start + region->count[axis];
        if (end > whole->count[axis]) {
            start = 0;
            end = whole->count[axis];
        } else if (box->rank > 0) {
            start = clp_min(start, box->start[axis]);
            end = clp_max(end, box->start[axis] + box->count[axis]);
        }
        box->start[axis] = start;
        box->count[axis] = end - start;
    }
    box->rank = whole->rank;
}

/* A sweep computes only the cells that later ones read. */
static clp_region find_readers(const clp_sweeps *sweeps, int index)
{
    clp_sweep *writer = &sweeps->list[index];
    clp_region box = {0};
    for (int later = index + 1; later < sweeps->count; later++) {
        const clplace_job *job = &sweeps->list[later].job;
        for (const clp_action *next = job->actions; next < job->actions + job->action_count;
             next++) {
            if (!loads_from(job, next, &writer->job))
                continue;
            const clp_region read = clp_action_region(job, next, &job->space);
            include(&box, &read, &job->shape.whole);
            writer->last_reader = later;
        }
    }
    return box;
}

static clplace_status add_files(const dividing *work, clp_sweep *sweep, const clp_region *box)
{
    const clplace_job *job = &sweep->job;
    const clp_job_node *own = &job->nodes[job->stored->index];
    const clp_cell_type cells = clp_format_cells(job->stored_format, work->head);
    const clplace_type type = clp_cell_word_type(cells);
    const int count = clp_carried_count(own, own->part + 1) * clp_cell_words(cells);
    while (sweep->file_count < count)
        CLP_TRY(
            clp_file_array_init(&sweep->files[sweep->file_count++], type, &job->shape.whole, box));
    return CLPLACE_OK;
}

static clplace_status lower_part(const dividing *work, int index, const clp_action *action,
                                 int part)
{
    clp_sweep *sweep = &work->sweeps->list[index];
    clplace_job *job = &sweep->job;
    CLP_TRY(copy_job(work, job));
    job->stored = job->nodes[action->node].fitted.node;
    job->stored_format = action->format;
    choose_part(&job->nodes[action->node], part);
    const clp_region box = find_readers(work->sweeps, index);
    job->space = clp_region_whole(box.rank, box.count);
    memcpy(job->output_start, box.start, sizeof box.start);
    CLP_TRY(add_files(work, sweep, &box));
    return clp_job_lower(job);
}

static clplace_status lower_backwards(const dividing *work)
{
    const clplace_job *original = work->whole->job;
    int index = work->sweeps->count - 1;
    CLP_TRY(copy_job(work, &work->sweeps->list[index].job));
    CLP_TRY(clp_job_lower(&work->sweeps->list[index].job));
    for (int i = original->action_count - 1; i >= 0; i--) {
        for (int part = sweeps_of_action(work, &original->actions[i]) - 1; part >= 0; part--)
            CLP_TRY(lower_part(work, --index, &original->actions[i], part));
    }
    return CLPLACE_OK;
}

/* Gives an action its files as operands. Returns false if a job cannot have so many. */
static bool bind_files(clp_sweep *sweep, int action, const clp_sweep *writer)
{
    clp_job_run *run = &sweep->run;
    if (run->operation.operand_count + writer->file_count > CLP_MAX_OPERANDS)
        return false;
    const bool is_written = sweep == writer;
    for (const clp_file_array *file = writer->files; file < writer->files + writer->file_count;
         file++) {
        run->file_actions[run->operation.operand_count] = action;
        run->operation.operands[run->operation.operand_count++] =
            (clp_operand){is_written ? clp_view_part(&file->view, &file->box) : file->view,
                          .is_written = is_written};
    }
    return true;
}

static bool bind_operands(const dividing *work, clp_sweep *sweep)
{
    const clplace_job *job = &sweep->job;
    clp_job_run_init_sweep(&sweep->run, work->whole, job, work->head);
    bool fits = true;
    for (int i = 0; i < job->action_count; i++) {
        for (const clp_sweep *writer = work->sweeps->list; writer < sweep; writer++) {
            if (job->actions[i].plane == 0 && loads_from(job, &job->actions[i], &writer->job))
                fits &= bind_files(sweep, i, writer);
        }
    }
    return fits && bind_files(sweep, job->action_count - 1, sweep);
}

clplace_status clp_sweeps_init(clp_sweeps *sweeps, const clp_job_run *whole,
                               const clp_device_limits *head, bool stores_results)
{
    const clplace_job *job = whole->job;
    *sweeps = (clp_sweeps){0};
    const dividing work = {whole, head, stores_results, widest_reach(job), sweeps};
    int count = 1;
    for (int i = 0; i < job->action_count; i++)
        count += sweeps_of_action(&work, &job->actions[i]);
    if (count == 1)
        return CLPLACE_OK;
    sweeps->list = calloc((size_t)count, sizeof *sweeps->list);
    if (!sweeps->list)
        return clp_fail_host_memory();
    sweeps->count = count;
    CLP_TRY(lower_backwards(&work));
    for (int i = 0; i < sweeps->count; i++) {
        if (!bind_operands(&work, &sweeps->list[i]))
            clp_sweeps_clear(sweeps);
    }
    return CLPLACE_OK;
}

void clp_sweeps_clear(clp_sweeps *sweeps)
{
    for (int i = 0; i < sweeps->count; i++) {
        clp_sweep *sweep = &sweeps->list[i];
        for (int k = 0; k < sweep->file_count; k++)
            clp_file_array_clear(&sweep->files[k]);
        free(sweep->job.nodes);
        free(sweep->job.actions);
    }
    free(sweeps->list);
    *sweeps = (clp_sweeps){0};
}
