#include "graph/job.h"

#include "base/type.h"

#include <math.h>
#include <stdlib.h>

/* Nodes come after their inputs, so one pass from the end finds all that the outputs need. */
static void mark_needed(clplace_job *job)
{
    const clplace_graph *graph = job->graph;
    for (int i = 0; i < graph->output_count; i++) {
        const clp_output *output = &graph->outputs[i];
        job->nodes[output->node->index].fitted.node = output->node;
        if (output->minuend)
            job->nodes[output->minuend->index].fitted.node = output->minuend;
    }
    for (int i = job->node_count - 1; i >= 0; i--) {
        const clp_node *node = job->nodes[i].fitted.node;
        for (int k = 0; node && k < node->input_count; k++)
            job->nodes[node->inputs[k]->index].fitted.node = node->inputs[k];
    }
}

static void name_node(const clplace_job *job, const clp_node *node)
{
    if (node->step > 0)
        clp_error_prefix("step %d", node->step);
    else if (job->node_count > 2)
        clp_error_prefix("%s", node->descriptor->name);
}

/* Elements start afresh: nothing that led to them bears on the cells that they become. */
static void inherit(const clplace_job *job, clp_job_node *own)
{
    const clp_fitted_node *fitted = &own->fitted;
    const clp_node *node = fitted->node;
    const bool gives_elements = clp_node_gives_elements(node);
    const clp_number border = isnan(fitted->border) ? 0 : fitted->border;
    own->is_exact = gives_elements || fitted->is_exact;
    own->is_mean = gives_elements || (fitted->is_mean && border == floorl(border));
    own->needs_double = !gives_elements && fitted->needs_double;
    own->may_miss = gives_elements ? node->result.may_miss : fitted->makes_holes;
    own->lowest_border = own->highest_border = border;
    for (int i = 0; i < node->input_count && !gives_elements; i++) {
        const clp_job_node *input = &job->nodes[node->inputs[i]->index];
        own->is_exact &= input->is_exact;
        own->is_mean &= input->is_mean;
        own->needs_double |= input->needs_double;
        own->may_miss |= input->may_miss;
        own->lowest_border = fminl(own->lowest_border, input->lowest_border);
        own->highest_border = fmaxl(own->highest_border, input->highest_border);
    }
}

static clplace_status fit_node(clplace_job *job, clp_job_node *own)
{
    clp_fitted_node *fitted = &own->fitted;
    const clp_node *node = fitted->node;
    fitted->border = NAN;
    for (int axis = 0; axis < job->space.rank; axis++) {
        fitted->halo[axis] = node->halo[job->shape.order[axis]];
        job->wraps[axis] |= node->wraps[job->shape.order[axis]];
    }
    const bool has_fit = node->descriptor && node->descriptor->fit;
    const clplace_status status = has_fit ? node->descriptor->fit(&job->shape, fitted) : CLPLACE_OK;
    if (status == CLPLACE_OK)
        inherit(job, own);
    else
        name_node(job, node);
    return status;
}

static clplace_status fit_nodes(clplace_job *job)
{
    for (int i = 0; i < job->node_count; i++) {
        if (job->nodes[i].fitted.node)
            CLP_TRY(fit_node(job, &job->nodes[i]));
    }
    return CLPLACE_OK;
}

static bool is_wider_than_float(const clplace_job *job, const clp_node *node)
{
    return node && (!node->result.fits_float || job->nodes[node->index].needs_double);
}

/* Most filters give a value that lies among their cells, and need not pay for a count. */
static bool may_clip(const clplace_job *job, const clp_port *port)
{
    const clp_job_node *own = &job->nodes[port->node->index];
    const clplace_type input = port->node->result.source_type;
    const clplace_type output = port->encoding.type;
    if (clp_type_is_float(output))
        return output == CLPLACE_FLOAT32 &&
               (is_wider_than_float(job, port->node) || is_wider_than_float(job, port->minuend));
    return port->minuend || clp_type_is_float(input) || !clp_type_includes(output, input) ||
           !own->is_mean || !clp_number_fits(own->lowest_border, output) ||
           !clp_number_fits(own->highest_border, output);
}

clplace_status clp_job_init(clplace_job *job, clplace_graph *graph, clplace_job_arrays arrays,
                            const int64_t *output_start)
{
    *job = (clplace_job){.graph = graph, .shape.graph = graph};
    if (graph->rank == 0 || graph->output_count == 0)
        return clp_fail_argument("the graph has %s, and so cannot run",
                                 graph->rank ? "no output" : "rank 0");
    job->nodes = calloc((size_t)graph->node_count, sizeof *job->nodes);
    if (!job->nodes)
        return clp_fail_host_memory();
    job->node_count = graph->node_count;
    mark_needed(job);
    CLP_TRY(clp_job_read_arrays(job, arrays, output_start));
    CLP_TRY(fit_nodes(job));
    for (int i = job->input_count; i < job->port_count; i++)
        job->ports[i].may_clip = may_clip(job, &job->ports[i]);
    return clp_job_lower(job);
}

static void move_last_axis_first(clplace_job *job, const clplace_job *picture)
{
    const int rank = picture->space.rank;
    for (int axis = 0; axis < rank; axis++) {
        const int old = (axis + rank - 1) % rank;
        job->shape.order[axis] = picture->shape.order[old];
        job->shape.whole.count[axis] = picture->shape.whole.count[old];
        job->space.count[axis] = picture->space.count[old];
        job->output_start[axis] = picture->output_start[old];
        job->wraps[axis] = picture->wraps[old];
    }
    for (clp_port *port = job->ports; port < job->ports + job->input_count; port++)
        port->broadcast = (port->broadcast << 1 | port->broadcast >> (rank - 1)) & ~(~0U << rank);
}

clplace_status clp_job_init_like(clplace_job *job, const clplace_job *original)
{
    *job = *original;
    job->actions = NULL;
    job->action_count = job->node_action_count = 0;
    job->action_capacity = 0;
    job->nodes = calloc((size_t)original->node_count, sizeof *job->nodes);
    job->node_count = job->nodes ? original->node_count : 0;
    return job->nodes ? CLPLACE_OK : clp_fail_host_memory();
}

/* The graph may have grown since the picture's job was made, so its lists are not read again. */
clplace_status clp_job_init_planes(clplace_job *job, const clplace_job *picture)
{
    CLP_TRY(clp_job_init_like(job, picture));
    for (int i = 0; i < job->node_count; i++)
        job->nodes[i].fitted.node = picture->nodes[i].fitted.node;
    job->shape.has_channels = false;
    move_last_axis_first(job, picture);
    CLP_TRY(fit_nodes(job));
    return clp_job_lower(job);
}

void clp_job_clear(clplace_job *job)
{
    for (int i = 0; i < job->node_count; i++) {
        const clp_fitted_node *fitted = &job->nodes[i].fitted;
        if (fitted->state)
            fitted->node->descriptor->release(fitted->state);
    }
    free(job->nodes);
    free(job->actions);
}
