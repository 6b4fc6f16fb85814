#include "graph/totals.h"

#include "base/list.h"
#include "memory/array.h"

#include <stdlib.h>

/* What one tile adds to one reduction. */
struct clp_partial {
    int port;
    clp_region tile;
    max_align_t contents[];
};

void clp_totals_init(clp_totals *totals, const clplace_job *job)
{
    *totals = (clp_totals){job, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void clp_totals_clear(clp_totals *totals)
{
    for (size_t i = 0; i < totals->partial_count; i++)
        free(totals->partials[i]);
    free((void *)totals->partials);
    pthread_mutex_destroy(&totals->lock);
}

static clplace_status add_partial(clp_totals *totals, const clp_region *tile,
                                  const clp_readback *readback)
{
    clp_partial **partials =
        (clp_partial **)clp_list_grow((void *)totals->partials, sizeof(clp_partial *),
                                      totals->partial_count, &totals->partial_capacity);
    if (!partials)
        return clp_fail_host_memory();
    totals->partials = partials;
    const clp_port *port = &totals->job->ports[readback->id];
    const clp_reduction *reduction = clp_node_reduction(port->node);
    clp_partial *added = calloc(1, sizeof *added + reduction->partial_size);
    if (!added)
        return clp_fail_host_memory();
    added->port = readback->id;
    added->tile = *tile;
    const bool is_float = totals->job->actions[port->action].format == CLP_FORMAT_FLOAT;
    reduction->summarize(readback, is_float ? CLP_CELL_FLOAT : CLP_CELL_DOUBLE, added->contents);
    totals->partials[totals->partial_count++] = added;
    return CLPLACE_OK;
}

clplace_status clp_totals_add(clp_totals *totals, const clp_region *tile,
                              const clp_readback *readbacks)
{
    clplace_status status = CLPLACE_OK;
    pthread_mutex_lock(&totals->lock);
    for (const clp_readback *next = readbacks; next && status == CLPLACE_OK; next = next->next) {
        if (clp_node_reduction(totals->job->ports[next->id].node))
            status = add_partial(totals, tile, next);
        else
            totals->clipped_cells[next->id] += clp_counter_value(next);
    }
    pthread_mutex_unlock(&totals->lock);
    return status;
}

static int compare_tiles(const void *one, const void *other)
{
    const clp_region *a = &(*(clp_partial *const *)one)->tile;
    const clp_region *b = &(*(clp_partial *const *)other)->tile;
    for (int axis = 0; axis < a->rank; axis++) {
        if (a->start[axis] != b->start[axis])
            return a->start[axis] < b->start[axis] ? -1 : 1;
    }
    return 0;
}

static clplace_status write_reduction(const clp_totals *totals, int port, const clp_view *output)
{
    const clp_node *node = totals->job->ports[port].node;
    const clp_reduction *reduction = clp_node_reduction(node);
    void *total = calloc(1, reduction->partial_size);
    double *values = calloc((size_t)reduction->value_count, sizeof *values);
    const clplace_status status = total && values ? CLPLACE_OK : clp_fail_host_memory();
    if (status == CLPLACE_OK) {
        for (size_t i = 0; i < totals->partial_count; i++) {
            if (totals->partials[i]->port == port)
                reduction->merge(total, totals->partials[i]->contents);
        }
        reduction->finish(total, values);
        const clp_view dense = clp_view_dense(values, CLPLACE_FLOAT64, 1, output->shape);
        clp_view_copy(output, &dense);
    }
    free(total);
    free(values);
    return status;
}

clplace_status clp_totals_write(clp_totals *totals, clplace_job_arrays arrays)
{
    const clplace_job *job = totals->job;
    if (totals->partial_count > 1)
        qsort((void *)totals->partials, totals->partial_count, sizeof(clp_partial *),
              compare_tiles);
    for (int i = job->input_count; i < job->port_count; i++) {
        if (job->ports[i].operand < 0)
            CLP_TRY(
                write_reduction(totals, i, &clp_job_array_at(arrays, job->ports[i].array)->view));
    }
    return CLPLACE_OK;
}
