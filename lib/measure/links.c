#include "measure/links.h"

#include "base/clock.h"
#include "base/thread.h"
#include "measure/testbed.h"

/* The two ends of a transfer. NULL stands for the host. */
typedef struct endpoints {
    clp_testbed *from, *to;
} endpoints;

static clplace_status transfer(void *user, int64_t cells, clplace_sample *sample)
{
    const endpoints *ends = user;
    clp_testbed *bed = ends->from ? ends->from : ends->to;
    CLP_TRY(clp_testbed_fill(bed, cells));
    const clp_view host = clp_testbed_row(ends->from ? bed->output : bed->input, NULL, cells);
    const double start = clp_clock_seconds();
    if (ends->from) {
        const clp_view source = clp_testbed_row(NULL, ends->from->device_input, cells);
        CLP_TRY(clp_storage_read(&source, &host));
    }
    if (ends->to) {
        const clp_view target = clp_testbed_row(NULL, ends->to->device_output, cells);
        CLP_TRY(clp_storage_write(&target, &host));
    }
    *sample = (clplace_sample){.starts = 1,
                               .bytes = (double)clp_view_bytes(&host),
                               .seconds = clp_clock_seconds() - start};
    return CLPLACE_OK;
}

typedef struct link_request {
    clp_engine *engine;
    const clp_topology *topology;
    bool is_far;
    double seconds;
    clp_series *up, *down;
} link_request;

static clplace_status measure_link(void *argument)
{
    const link_request *asked = argument;
    const clp_device *device = asked->engine->device;
    /* If the thread cannot move near the device, its present CPUs are all equally near. */
    if (!asked->is_far)
        (void)clp_topology_bind(asked->topology, device);
    else if (!clp_topology_bind_far(asked->topology, device))
        return CLPLACE_OK;
    clp_testbed bed;
    clplace_status status = clp_testbed_open(&bed, asked->engine);
    if (status == CLPLACE_OK)
        status = clp_series_extend(asked->up, transfer, &(endpoints){.to = &bed}, bed.cells,
                                   asked->seconds);
    if (status == CLPLACE_OK)
        status = clp_series_extend(asked->down, transfer, &(endpoints){.from = &bed}, bed.cells,
                                   asked->seconds);
    clp_testbed_close(&bed);
    return status;
}

/* The measurement runs on a thread of its own, so that the caller's affinity does not change. */
clplace_status clp_measure_link(clp_engine *engine, const clp_topology *topology, bool is_far,
                                double seconds, clp_series *up, clp_series *down)
{
    link_request asked = {engine, topology, is_far, seconds, up, down};
    clp_thread thread = {0};
    clp_thread_start(&thread, measure_link, &asked);
    return clp_thread_await(&thread);
}

clplace_status clp_measure_handover(clp_engine *from, clp_engine *to, double seconds,
                                    clp_series *series)
{
    clp_testbed source;
    clp_testbed target = {0};
    clplace_status status = clp_testbed_open(&source, from);
    if (status == CLPLACE_OK)
        status = clp_testbed_open(&target, to);
    if (status == CLPLACE_OK)
        status = clp_series_extend(series, transfer, &(endpoints){&source, &target},
                                   clp_min(source.cells, target.cells), seconds);
    clp_testbed_close(&source);
    clp_testbed_close(&target);
    return status;
}
