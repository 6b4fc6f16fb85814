#include "plan/cost_model.h"

#include "device/describe.h"

#include <string.h>

/*
 * The guesses only rank devices and tell small jobs from large. No time that rests on them is
 * reported.
 */
void clp_cost_model_guess(clp_cost_model *model, const clp_device *device)
{
    const clp_device_limits *limits = &device->limits;
    const double bandwidth = device->kind == CLP_DISCRETE_GPU ? 200e9 : 15e9;
    const double rate = limits->compute_units * (limits->is_cpu ? 10e9 : 20e9);
    *model = (clp_cost_model){.lines = {[CLP_OPENING] = {.start = limits->is_cpu ? 0.001 : 0.2},
                                        [CLP_BUILD] = {.start = 1},
                                        [CLP_LOAD] = {.start = 0.005},
                                        [CLP_CLBLAST_BUILD] = {.start = 5}}};
    for (int family = 0; family < CLP_FAMILY_COUNT; family++)
        model->lines[family] = (clp_line){20e-6, 1 / bandwidth, .per_operation = 1 / rate};
    for (int link = CLP_UPLOAD; link <= CLP_FAR_DOWNLOAD; link++)
        model->lines[link] = (clp_line){20e-6, .per_byte = 1 / 10e9};
}

/*
 * Returns what a double costs relative to a float, which ranges from 2 to 64. Only matmul is
 * measured in doubles, so its ratio serves for all kernels.
 */
static double double_penalty(const clp_cost_model *model)
{
    const clp_line *narrow = &model->lines[CLP_FAMILY_MATMUL];
    const clp_line *wide = &model->lines[CLP_FAMILY_MATMUL_DOUBLE];
    if (!narrow->is_measured || !wide->is_measured || narrow->per_operation == 0 ||
        wide->per_operation < narrow->per_operation)
        return 2;
    return wide->per_operation / narrow->per_operation;
}

double clp_cost_model_kernel_seconds(const clp_cost_model *model, const clp_work_count *work_count,
                                     bool *is_measured)
{
    double seconds = 0;
    for (int family = 0; family < CLP_FAMILY_COUNT; family++) {
        clp_work work = work_count->kernels[family];
        if (work.starts == 0)
            continue;
        if (family != CLP_FAMILY_MATMUL_DOUBLE)
            work.operations += work_count->wide_operations[family] * (double_penalty(model) - 1);
        seconds += clp_line_seconds(&model->lines[family], work);
        *is_measured &= model->lines[family].is_measured;
    }
    return seconds;
}

double clp_cost_model_program_seconds(const clp_cost_model *model, const clp_work_count *work_count)
{
    return work_count->to_build * model->lines[CLP_BUILD].start +
           work_count->to_load * model->lines[CLP_LOAD].start +
           work_count->clblast_to_build * model->lines[CLP_CLBLAST_BUILD].start;
}

const clp_line *clp_cost_model_peer(const clp_cost_model *model, const clp_device *target)
{
    const clp_digest identity = clp_device_identity(target);
    for (const clp_peer *peer = model->peers; peer < model->peers + model->peer_count; peer++) {
        if (strcmp(peer->identity.hex, identity.hex) == 0)
            return &peer->line;
    }
    return NULL;
}
