#include "measure/testbed.h"

#include "measure/series.h"

#include <inttypes.h>
#include <stdlib.h>

/* Two testbeds may be open on a device, and kernels need scratch beside them. */
enum {
    ARRAYS_IN_MEMORY = 10
};

clplace_status clp_testbed_open(clp_testbed *bed, clp_engine *engine)
{
    const int64_t room = clp_min(clp_pool_room(engine->pool) / ARRAYS_IN_MEMORY,
                                 engine->device->limits.max_buffer_bytes);
    *bed = (clp_testbed){engine, .cells = clp_min(CLP_MOST_CELLS, room / (int64_t)sizeof(float))};
    if (bed->cells < CLP_FEWEST_CELLS)
        return clp_fail(CLPLACE_ERROR_DEVICE_MEMORY, CLPLACE_LAYER_ARGUMENT, 0,
                        "%" PRId64 " bytes of memory are too few to measure anything",
                        clp_pool_room(engine->pool));
    const int64_t bytes = bed->cells * (int64_t)sizeof(float);
    bed->input = malloc((size_t)bytes);
    bed->output = malloc((size_t)bytes);
    if (!bed->input || !bed->output)
        return clp_fail_host_memory();
    CLP_TRY(clp_storage_create(clp_engine_home(engine), bytes, &bed->device_input));
    return clp_storage_create(clp_engine_home(engine), bytes, &bed->device_output);
}

void clp_testbed_close(clp_testbed *bed)
{
    clp_storage_release(bed->device_input);
    clp_storage_release(bed->device_output);
    free(bed->input);
    free(bed->output);
}

clp_view clp_testbed_row(float *host, clp_storage *storage, int64_t cells)
{
    clp_view row = clp_view_dense(host, CLPLACE_FLOAT32, 1, &cells);
    row.storage = storage;
    return row;
}

clplace_status clp_testbed_fill(clp_testbed *bed, int64_t cells)
{
    if (cells <= bed->filled_cells)
        return CLPLACE_OK;
    /* The values are scattered, and are ordinary numbers also when read as doubles or integers. */
    for (int64_t i = bed->filled_cells; i < cells; i++) {
        const uint32_t scrambled = (uint32_t)i * 2654435761U;
        bed->input[i] = 100 + (float)((scrambled ^ scrambled >> 15) * 2246822519U >> 12) / 4096;
    }
    bed->filled_cells = cells;
    const clp_view host = clp_testbed_row(bed->input, NULL, cells);
    const clp_view device = clp_testbed_row(NULL, bed->device_input, cells);
    return clp_storage_write(&device, &host);
}
