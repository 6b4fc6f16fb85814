/* The host's side of cl/window/smooth_gpu.clh: its blocks, its table and the shape of its tiles. */
#include "ops/window/smooth.h"

enum {
    SHORT_BLOCK = 16,
    LONG_BLOCK = 32,
    /* The separable kernel keeps this much for each item, which is all that a GPU can spare. */
    LONGEST_RING_BYTES = 200,
    /* Four groups then share 128 KiB, and one fits the least local memory that a device has. */
    MOST_SCRATCH_BYTES = 31 << 10,
    /* Beyond this, a tile would take too long for one launch. */
    LONGEST_PLAIN_WINDOW = 1 << 16,
    MOST_GROUPS = 1 << 20,
    MOVE_COST = 8 /* of a cell between the array and the ring, in multiplications */
};

/* Returns what interpolation saves for each cell, in multiplications. */
static int64_t gain_of(const clp_window *window, clp_cell_type type, int64_t block)
{
    const int64_t nodes = clp_smooth_nodes(type);
    const int64_t whole = clp_smooth_whole_blocks(window, block);
    if (window->sigma <= 0 || whole > CLP_SMOOTH_MOST_TERMS ||
        !clp_smooth_may_interpolate(window, type, block))
        return 0;
    return clp_max(whole * (block - nodes * nodes / block) - 2 * nodes, 0);
}

int64_t clp_smooth_tile_block(const clp_window *window, clp_cell_type type)
{
    if (!window->weights || window->size * type <= LONGEST_RING_BYTES || window->has_pivot ||
        clp_window_has_zeros(window))
        return 0;
    if (window->size > 6 * (int64_t)LONG_BLOCK && gain_of(window, type, LONG_BLOCK) > 0)
        return LONG_BLOCK;
    /* Long blocks make long tiles, whose halo matters less. */
    if (window->size <= 16 * (int64_t)LONG_BLOCK || gain_of(window, type, SHORT_BLOCK) > 0)
        return SHORT_BLOCK;
    return window->size <= LONGEST_PLAIN_WINDOW ? LONG_BLOCK : 0;
}

static void write_table(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    const clp_window *window = clp_smooth_window(kernel->shape);
    const int nodes = clp_smooth_nodes(kernel->type);
    double places[CLP_SMOOTH_MOST_NODES];
    int64_t next = clp_smooth_write_shares(kernel, table, places);
    const int64_t middle = window->size / 2;
    const double peak = window->weights[middle] * (double)kernel->block;
    for (int64_t start = kernel->block; next * kernel->type < kernel->table_bytes;
         start += kernel->block) {
        for (int pair = 0; pair < nodes * nodes; pair++) {
            const double offset = (double)(start - kernel->skip - middle) + places[pair / nodes] -
                                  places[pair % nodes];
            clp_cell_set_weight(table, next++, kernel->type,
                                peak * clp_gaussian(offset, window->sigma));
        }
    }
}

/* A tile has `runs` blocks of output in each of `lanes` lines, and an item for each such block. */
typedef struct tiling {
    int64_t lanes, runs;
    int64_t count; /* in a plane */
    double work;   /* of one */
} tiling;

static tiling tiling_of(const clp_kernel *kernel, int64_t items, int64_t lanes)
{
    const clp_pass_shape *shape = kernel->shape;
    const clp_window *window = clp_smooth_window(shape);
    const int64_t length = window == &shape->x ? shape->width : shape->height;
    const int64_t lines = window == &shape->x ? shape->height : shape->width;
    const int64_t outputs = items / lanes * kernel->block;
    const int64_t inputs = clp_min(outputs, length) + window->size - 1;
    return (tiling){
        lanes, items / lanes, clp_divide_up(length, outputs) * clp_divide_up(lines, lanes),
        (double)(lanes * (inputs * kernel->cost.input + outputs * kernel->cost.output))};
}

/*
 * Every tile loads a halo, so few long lines are best unless they overhang the array. Down the
 * columns, a tile's rows must still fill a sector of memory.
 */
static tiling choose_tiling(const clp_kernel *kernel, int64_t items, int64_t records)
{
    const clp_pass_shape *shape = kernel->shape;
    const int64_t most = clp_min(clp_min(items, records - items),
                                 shape->x.size > 1 ? INT32_MAX / shape->width : items);
    const int64_t wanted =
        shape->x.size > 1 ? 1 : clp_min(CLP_SECTOR_BYTES / kernel->type, shape->width);
    tiling best = tiling_of(kernel, items, 1);
    for (int64_t lanes = 2; lanes <= most; lanes *= 2) {
        const tiling wider = tiling_of(kernel, items, lanes);
        if (best.lanes < wanted ||
            wider.work * (double)wider.count < best.work * (double)best.count)
            best = wider;
    }
    return best;
}

/* Returns how often a tile is summed. */
static int64_t turns_of(const clp_pass_shape *shape)
{
    return shape->reads_pairs ? 2 : 1;
}

static clp_layout lay_out(clp_kernel *kernel, const clp_engine *engine)
{
    const clp_pass_shape *shape = kernel->shape;
    const bool along_x = shape->x.size > 1;
    const int64_t parts = 1 + kernel->scratch.extra_parts;
    const int64_t record_cells = kernel->block + parts * clp_smooth_nodes(kernel->type) + 1;
    const int64_t bytes = clp_min(engine->device->limits.local_bytes / 32 * 31, MOST_SCRATCH_BYTES);
    /* The ring holds a record for each item that works, and a quarter or a half as many more. */
    const int64_t room = clp_max(bytes / (record_cells * kernel->type), 2);
    int64_t items = engine->schedule.group_size;
    while (items + clp_divide_up(items, 4) > room)
        items /= 2;
    const int64_t records = clp_min(items + clp_divide_up(items, 2), room);
    const tiling tiles = choose_tiling(kernel, items, records);
    const int64_t outputs = tiles.runs * kernel->block;

    kernel->blocks_at_once = records / tiles.lanes;
    if (along_x) /* A pass counts only the halo along y by itself. */
        kernel->cost.output +=
            kernel->cost.input * (shape->x.size - 1) / clp_min(outputs, shape->width);
    const int64_t units = tiles.count * shape->planes;
    const int64_t rounds = 2 * turns_of(shape) * (clp_smooth_window(shape)->size + outputs);
    return (clp_layout){
        .strip = along_x ? outputs : tiles.lanes,
        .band = along_x ? tiles.lanes : outputs,
        .scratch_cells = records * record_cells,
        .exceeds_loop_limit = engine->loop_limit && rounds > engine->loop_limit,
        .units = units,
        .units_per_launch =
            clp_min(clp_min(units, MOST_GROUPS), clp_engine_launch_units(engine, 1, tiles.work))};
}

void clp_smooth_fit_tiles(clp_kernel *kernel)
{
    const clp_window *window = clp_smooth_window(kernel->shape);
    const int64_t block = kernel->block;
    const int64_t nodes = clp_smooth_nodes(kernel->type);
    const int64_t gain = gain_of(window, kernel->type, block);
    const int64_t reducing = gain > 0 ? nodes : 0;
    const int64_t offset =
        window == &kernel->shape->x ? window->before & (CLP_SECTOR_BYTES / kernel->type - 1) : 0;
    kernel->skip = offset > 0 ? block - offset : 0;
    const int64_t steps = (kernel->skip + window->size) / block;
    /* The errors along two axes add up, but a Gaussian's stay far below their worst case. */
    kernel->long_sums =
        clp_is_long_sum(kernel, gain > 0 ? 0 : (window->sigma > 0 ? 1 : 2) * (block + steps));
    const int64_t transfers = gain > 0 ? steps - 1 : 0;
    const int64_t before_transfers = window->size + 2 * block * nodes;
    const int64_t turns = turns_of(kernel->shape);
    kernel->cost = (clp_cell_cost){turns * (MOVE_COST + reducing),
                                   MOVE_COST + turns * (window->size - gain - reducing)};
    kernel->weights_offset = gain > 0 ? before_transfers : 0;
    kernel->table_bytes = kernel->type * (before_transfers + transfers * nodes * nodes);
    kernel->write_table = write_table;
    kernel->lay_out = lay_out;
}
