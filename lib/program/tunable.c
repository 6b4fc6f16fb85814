#include "program/tunable.h"

#include "base/region.h"

#include <stddef.h>
#include <string.h>

enum {
    MOST_SUMS_IN_CPU_TILE = 28, /* of the 32 vector registers that the widest processors have */
    MOST_BYTES_IN_GPU_TILE = 256
};

/* clang-format off */
#define FIELD(member) offsetof(clp_schedule, member), sizeof((clp_schedule){0}.member)
#define ONE_OF(...) {(int)(sizeof((int[]){__VA_ARGS__}) / sizeof(int)), {__VA_ARGS__}}
#define FIXED {0, {0}}
#define VECTORS ONE_OF(16, 32, 64)
#define KIB 1024

const clp_tunable clp_tunables[] = {
    {"group", "size", FIELD(group_size), FIXED, ONE_OF(2, 4, 8, 16, 32, 64, 128, 256), false},

    {"strips", "widest_strip", FIELD(widest_strip), ONE_OF(256, 512, 1024, 2048, 4096, 8192), ONE_OF(64, 128, 256, 512), false},
    {"strips", "scratch_bytes", FIELD(scratch_bytes), ONE_OF(64 * KIB, 128 * KIB, 256 * KIB, 512 * KIB, 1024 * KIB), ONE_OF(8 * KIB, 16 * KIB, 32 * KIB), false},
    {"strips", "groups_per_unit", FIELD(groups_per_unit), ONE_OF(1, 2, 4, 8, 16), ONE_OF(4, 8, 16, 32, 64), false},

    {"separable", "vector_bytes", FIELD(separable.vector_bytes), VECTORS, FIXED, true},
    {"separable", "unroll", FIELD(separable.unroll), ONE_OF(2, 4, 8), FIXED, false},
    {"separable", "rows", FIELD(separable.rows), ONE_OF(2, 4, 8), ONE_OF(2, 4, 8), false},

    {"box", "vector_bytes", FIELD(box.vector_bytes), VECTORS, FIXED, false},
    {"box", "rows", FIELD(box.rows), FIXED, ONE_OF(2, 4, 8), false},

    {"footprint", "vector_bytes", FIELD(footprint.vector_bytes), VECTORS, FIXED, true},
    {"footprint", "rows", FIELD(footprint.rows), ONE_OF(2, 4, 8), ONE_OF(2, 4, 8), false},

    {"smooth", "vector_bytes", FIELD(smooth.vector_bytes), ONE_OF(16, 32, 64, 128), FIXED, false},

    {"network", "vector_bytes", FIELD(network.vector_bytes), VECTORS, FIXED, false},

    {"long_separable", "vector_bytes", FIELD(long_separable.vector_bytes), VECTORS, FIXED, true},
    {"long_separable", "unroll", FIELD(long_separable.unroll), ONE_OF(4, 8), FIXED, false},
    {"long_separable", "rows", FIELD(long_separable.rows), ONE_OF(4, 8), ONE_OF(2, 4, 8), false},

    {"matmul", "vector_bytes", FIELD(matmul.tile.vector_bytes), VECTORS, FIXED, true},
    {"matmul", "unroll", FIELD(matmul.tile.unroll), ONE_OF(2, 4), ONE_OF(2, 4), true},
    {"matmul", "rows", FIELD(matmul.tile.rows), ONE_OF(3, 6, 12), ONE_OF(4, 8), false},
    {"matmul", "items_across", FIELD(matmul.items_across), FIXED, ONE_OF(8, 16, 32), false},
    {"matmul", "depth", FIELD(matmul.depth), ONE_OF(64, 128, 256, 384, 512), ONE_OF(8, 16, 32), false},
    {"matmul", "block_bytes", FIELD(matmul.block_bytes), ONE_OF(130 * KIB, 195 * KIB, 260 * KIB, 390 * KIB, 520 * KIB, 1040 * KIB), FIXED, false},

    {"backend", "prefers_clblast", FIELD(matmul.prefers_clblast), ONE_OF(0, 1), ONE_OF(0, 1), false},
};
/* clang-format on */
const size_t clp_tunable_count = CLP_COUNT(clp_tunables);

const clp_choices *clp_tunable_choices(const clp_tunable *field, const clp_schedule *schedule)
{
    return clp_schedule_is_for_cpu(schedule) ? &field->for_cpu : &field->for_gpu;
}

bool clp_tunable_allows(const clp_tunable *field, const clp_schedule *schedule, int64_t value)
{
    const clp_choices *choices = clp_tunable_choices(field, schedule);
    for (int i = 0; i < choices->count; i++) {
        if (choices->values[i] == value)
            return true;
    }
    return false;
}

int64_t clp_tunable_get(const clp_tunable *field, const clp_schedule *schedule)
{
    const void *place = (const char *)schedule + field->offset;
    if (field->size == sizeof(bool))
        return *(const bool *)place;
    return field->size == sizeof(int) ? *(const int *)place : *(const int64_t *)place;
}

void clp_tunable_set(const clp_tunable *field, clp_schedule *schedule, int64_t value)
{
    void *place = (char *)schedule + field->offset;
    if (field->size == sizeof(bool))
        *(bool *)place = value != 0;
    else if (field->size == sizeof(int))
        *(int *)place = (int)value;
    else
        *(int64_t *)place = value;
}

bool clp_tunables_differ(const clp_schedule *a, const clp_schedule *b, const char *section)
{
    for (const clp_tunable *field = clp_tunables; field < clp_tunables + clp_tunable_count;
         field++) {
        if ((!section || strcmp(field->section, section) == 0) &&
            clp_tunable_get(field, a) != clp_tunable_get(field, b))
            return true;
    }
    return false;
}

static bool tile_fits_registers(const clp_schedule *schedule)
{
    const clp_blocking *tile = &schedule->matmul.tile;
    const int sums = tile->rows * tile->unroll;
    return clp_schedule_is_for_cpu(schedule) ? sums <= MOST_SUMS_IN_CPU_TILE
                                             : sums * tile->vector_bytes <= MOST_BYTES_IN_GPU_TILE;
}

/* The items of a group load equal shares of each block. */
static bool blocks_divide(const clp_schedule *schedule, const clp_matmul_tiling *tiling)
{
    const int depth = schedule->matmul.depth;
    return tiling->height * depth % schedule->group_size == 0 &&
           tiling->width * depth % schedule->group_size == 0;
}

static clplace_status check_matmul(const clp_schedule *schedule, const clp_device_limits *limits,
                                   int cell_bytes)
{
    const clp_matmul_tiling tiling = clp_schedule_matmul_tiling(schedule, cell_bytes);
    if (!blocks_divide(schedule, &tiling))
        return clp_fail_argument("matmul's blocks do not divide among a group's items");
    if ((tiling.a_cells + tiling.panel_cells) * cell_bytes > limits->local_bytes)
        return clp_fail_argument("matmul's blocks exceed the device's local memory");
    return CLPLACE_OK;
}

/* Only matmul needs a check, because the filters fit their scratch to the device themselves. */
clplace_status clp_tunables_check(const clp_schedule *schedule, const clp_device_limits *limits)
{
    if (schedule->group_size > limits->max_group_size)
        return clp_fail_argument("a group of %d exceeds the device's limit", schedule->group_size);
    if (!tile_fits_registers(schedule))
        return clp_fail_argument("matmul's tile needs too many registers");
    CLP_TRY(check_matmul(schedule, limits, sizeof(float)));
    return limits->has_doubles ? check_matmul(schedule, limits, sizeof(double)) : CLPLACE_OK;
}
