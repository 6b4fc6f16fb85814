#include "program/schedule.h"

#include "base/region.h"

#include <math.h>

enum {
    WIDEST_VECTOR_BYTES = 64,
    PACKED_ROW_PADDING = 16, /* cells after a row of A, as in matmul.cl */
    SUMS_IN_FLIGHT = 8       /* registers that keep two multiply-add units busy */
};

/* AVX-512 and NEON have 32 registers, and the others 16. */
static bool has_32_registers(int register_bytes)
{
#ifdef __aarch64__
    (void)register_bytes;
    return true;
#else
    return register_bytes == 64;
#endif
}

/* The tile takes three quarters of the registers. */
static clp_matmul_schedule cpu_matmul(const clp_device_limits *limits, int register_bytes)
{
    const int unroll = has_32_registers(register_bytes) ? 4 : 2;
    const bool is_roomy = limits->local_bytes >= 256 << 10;
    return (clp_matmul_schedule){
        .tile = {.vector_bytes = register_bytes, .unroll = unroll, .rows = 6},
        .items_across = 1,
        .depth = is_roomy ? 256 : 64,
        .packed_rows = is_roomy ? 48 : 12,
        .block_bytes = 260 << 10,
        .launch_depth = INT64_MAX,
    };
}

/* A block's sums and one stack of weights fill 26 of 32 registers, or 14 of 16. */
static clp_weights_schedule cpu_weights(int register_bytes)
{
    return has_32_registers(register_bytes)
               ? (clp_weights_schedule){{register_bytes, 4, 8}, .across = 2, .block_rows = 4}
               : (clp_weights_schedule){{register_bytes, 4, 9}, .across = 1, .block_rows = 3};
}

/* One item per group, with vectors. Scratch is sized for the second-level cache. */
static clp_schedule cpu_schedule(const clp_device_limits *limits)
{
    const int register_bytes = limits->float_vector_width >= 16  ? 64
                               : limits->float_vector_width >= 8 ? 32
                                                                 : 16;
    const int pair_bytes = (int)clp_min(2 * (int64_t)register_bytes, WIDEST_VECTOR_BYTES);
    const int pairs = SUMS_IN_FLIGHT * register_bytes / pair_bytes;
    /* PoCL reports that cache as its local memory. */
    const int64_t widening = limits->local_bytes >= 1 << 20 ? 2 : 1;
    return (clp_schedule){
        .group_size = 1,
        .separable = {.vector_bytes = pair_bytes, .unroll = pairs, .rows = pairs},
        .long_separable = {.vector_bytes = register_bytes,
                           .unroll = SUMS_IN_FLIGHT,
                           .rows = SUMS_IN_FLIGHT},
        .network = {.vector_bytes = register_bytes, .unroll = 1, .rows = 1},
        .smooth = {.vector_bytes = 2 * register_bytes, .unroll = 1, .rows = 1},
        .box = {.vector_bytes = pair_bytes, .unroll = 4, .rows = 1},
        .footprint = {.vector_bytes = pair_bytes, .unroll = 4, .rows = pairs},
        .weights = cpu_weights(register_bytes),
        .matmul = cpu_matmul(limits, register_bytes),
        .widest_strip = 1024 * widening,
        .scratch_bytes = (256 << 10) * widening,
        .streaming_bytes = 2048,
        .groups_per_unit = 4,
        .elements_per_item = 1 << 16,
        .specialised_cells = 1 << 18,
    };
}

/* Neighbouring items take neighbouring cells. */
static clp_schedule gpu_schedule(const clp_device_limits *limits)
{
    int group_size = 128;
    while (group_size > limits->max_group_size && group_size > 1)
        group_size /= 2;
    return (clp_schedule){
        .group_size = group_size,
        .separable = {.unroll = 1, .rows = 4},
        .long_separable = {.unroll = 1, .rows = 4},
        .network = {.unroll = 1, .rows = 1},
        .smooth = {.unroll = 1, .rows = 1},
        .box = {.unroll = 1, .rows = 4},
        .footprint = {.unroll = 1, .rows = 4},
        .weights = {{.unroll = 1, .rows = 4}, .across = 1, .block_rows = 4},
        .matmul = {.tile = {.vector_bytes = 16, .unroll = 2, .rows = 8},
                   .items_across = 16,
                   .depth = 8,
                   .launch_depth = 4096},
        .widest_strip = 128,
        .scratch_bytes = 16 << 10,
        .local_bytes_per_item = 256,
        .groups_per_unit = 16,
        .elements_per_item = 8,
        .specialised_cells = INT64_MAX,
    };
}

clp_schedule clp_schedule_choose(const clp_device_limits *limits, clplace_schedule wanted)
{
    const bool for_cpu =
        wanted == CLPLACE_SCHEDULE_DEFAULT ? limits->is_cpu : wanted == CLPLACE_SCHEDULE_CPU;
    clp_schedule schedule =
        for_cpu || limits->max_group_size < 2 ? cpu_schedule(limits) : gpu_schedule(limits);
    /* A display driver resets a GPU whose launch runs for about two seconds. */
    schedule.launch_work = limits->is_cpu ? INFINITY : 0x1p28 * limits->compute_units;
    schedule.matmul.prefers_clblast = !limits->is_cpu;
    return schedule;
}

clp_matmul_tiling clp_schedule_matmul_tiling(const clp_schedule *schedule, int cell_bytes)
{
    const clp_matmul_schedule *shape = &schedule->matmul;
    clp_matmul_tiling tiling = {.vector = shape->tile.vector_bytes / cell_bytes,
                                .across = (int)clp_min(shape->items_across, schedule->group_size)};
    tiling.down = schedule->group_size / tiling.across;
    tiling.height = (int64_t)tiling.down * shape->tile.rows;
    tiling.width = (int64_t)tiling.across * shape->tile.unroll * tiling.vector;
    if (clp_schedule_is_for_cpu(schedule)) {
        tiling.a_cells = (int64_t)shape->packed_rows * (shape->depth + PACKED_ROW_PADDING);
        tiling.panel_cells = tiling.width * (shape->depth + 1);
    } else {
        tiling.a_cells = (tiling.height + tiling.vector) * shape->depth;
        tiling.panel_cells = (tiling.width + tiling.vector) * shape->depth;
    }
    return tiling;
}
