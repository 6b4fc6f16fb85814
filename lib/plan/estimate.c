#include "plan/estimate.h"

#include "device/health.h"
#include "tile/run.h"
#include "tile/streamed.h"
#include "tile/tile.h"

#include <math.h>

enum {
    WARM_UP_BUILDS = 6 /* A device's first warm-up builds this many programs. */
};

/*
 * Builds the request that a runner would make for the tile, with a dummy pointer for each piece of
 * memory.
 */
static clp_tile_request mock_request(const clp_budget *budget, const clp_region *tile, bool fetches,
                                     clp_work *kept)
{
    static max_align_t token;
    clp_tile_request request = {.tile = tile};
    for (int i = 0; i < budget->part->operand_count; i++) {
        const clp_operand *operand = &budget->part->operands[i];
        if (operand->is_intermediate || clp_is_streamed(operand, budget->on_disk) ||
            (fetches && operand->view.storage))
            request.host_regions[i] = &token;
        if (clp_budget_keeps(budget, i, tile)) {
            request.kept[i] = (cl_mem)&token;
            kept->starts++;
            kept->bytes += (double)clp_tile_operand_bytes(budget->part, i, tile);
        }
    }
    return request;
}

/*
 * Returns the bytes that the job touches for the first time. On a CPU that includes the host
 * buffers of streamed results, which its kernels touch first.
 */
static double fresh_bytes(const clp_budget *budget, const clp_region *tile, double scratch_bytes,
                          double tiles)
{
    const double idle = (double)clp_pool_statistics(budget->engine->pool).idle_bytes;
    double bytes = fmax(scratch_bytes * budget->runners - idle, 0);
    for (int i = 0; i < budget->part->operand_count && budget->engine->device->limits.is_cpu; i++) {
        const clp_operand *operand = &budget->part->operands[i];
        if (operand->is_written && clp_is_streamed(operand, budget->on_disk))
            bytes += fmin(tiles * budget->runners, 2) *
                     (double)clp_tile_operand_bytes(budget->part, i, tile);
    }
    return bytes;
}

static double opening_seconds(const clp_engine_snapshot *snapshot)
{
    const clp_device *device = snapshot->engine->device;
    if (device->is_open)
        return 0;
    const bool needs_warm_up = !device->limits.is_cpu && !clp_health_has_passed(device->health);
    return snapshot->model->lines[CLP_OPENING].start +
           (needs_warm_up ? WARM_UP_BUILDS * snapshot->model->lines[CLP_BUILD].start : 0);
}

clplace_status clp_estimate_portion(const clp_candidate_device *candidate, const clp_budget *budget,
                                    const clp_region *portion, bool fetches, clp_estimate *estimate)
{
    const clp_cost_model *model = candidate->snapshot.model;
    clp_region tile = *portion;
    clp_work_count work_count = {0};
    clp_memory_need need;
    CLP_TRY(clp_budget_find_typical(budget, &tile));
    CLP_TRY(clp_tile_need(budget->part, budget->engine, &tile, &work_count, &need));
    clp_work kept = {0};
    const clp_tile_request request = mock_request(budget, &tile, fetches, &kept);
    const clp_traffic traffic = clp_tile_traffic(budget->part, budget->engine, &request);

    const double tiles = (double)clp_region_cells(portion) / (double)clp_region_cells(&tile);
    const double scratch_bytes = (double)need.total_bytes - traffic.borrowed_bytes - kept.bytes;
    const clp_work fresh = {.bytes = fresh_bytes(budget, &tile, scratch_bytes, tiles)};
    bool is_measured = (traffic.up.starts + kept.starts == 0 || candidate->upload->is_measured) &&
                       (traffic.down.starts == 0 || candidate->download->is_measured);
    const double kernels = clp_cost_model_kernel_seconds(model, &work_count, &is_measured);
    *estimate = (clp_estimate){
        .each = {tiles * clp_line_seconds(candidate->upload, traffic.up), tiles * kernels,
                 tiles * clp_line_seconds(candidate->download, traffic.down)},
        .once = {clp_line_seconds(candidate->upload, kept),
                 clp_line_seconds(&model->lines[CLP_FRESH_MEMORY], fresh)},
        .setup = opening_seconds(&candidate->snapshot) +
                 clp_cost_model_program_seconds(model, &work_count),
        .tiles = tiles,
        .is_measured = is_measured};
    return CLPLACE_OK;
}

/*
 * A set-up may be too slow for any single job and still pay off over a series of jobs. So the time
 * of the jobs that did not use the device is deducted, which at worst doubles what they cost.
 */
double clp_unpaid_setup(const clp_candidate_device *candidate, double setup)
{
    return fmax(setup - candidate->snapshot.credit, 0);
}
