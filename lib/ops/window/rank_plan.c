#include "ops/window/rank_plan.h"

#include <math.h>

enum {
    MOST_TILE_CELLS = 1 << 25,
    MOST_BYTES_PER_CELL = 24, /* of scratch */
    MOST_SCRATCH_BYTES = 256 << 20,
    /* The scratch of a tile with so many cells outgrows a CPU's first and second cache. */
    FIRST_CACHE_CELLS = 1 << 13,
    SECOND_CACHE_CELLS = 1 << 16,
    GROUPS_TO_FILL_A_UNIT = 4 /* of a GPU */
};

/* What each part of the work costs, in steps of the search: one key compared in every lane. */
typedef struct prices {
    double tile;
    double sorted_cell;
    double counted_cell; /* It enters or leaves a window, or a vector of windows. */
    double output;
    double walked_ordinal;
} prices;

static const prices column_prices = {2500, 7, 0.8, 9, 0.06};
static const prices run_prices = {2500, 7, 1.7, 7, 0.02};
/* A CPU's are measured. These are estimated from instructions, of which a step has four. */
static const prices gpu_prices = {100000, 50, 2, 8, 2.5};

int clp_rank_lanes(const clp_engine *engine)
{
    return clp_cell_vector(CLP_CELL_FLOAT, &engine->schedule);
}

double clp_rank_search_work(const clp_stage *stage, const clp_engine *engine, int64_t width)
{
    const int64_t step = (int64_t)clp_rank_lanes(engine) * engine->schedule.group_size;
    return (double)clp_round_up(width, step) * CLP_PASSES_PER_SEARCH *
           (double)stage->footprint.cell_count;
}

static double cache_penalty(int64_t cells)
{
    return cells > SECOND_CACHE_CELLS ? 1.7 : cells > FIRST_CACHE_CELLS ? 1.2 : 1;
}

/* Returns the cost of keeping a window's counts, over one run. */
static double counting_cost(const clp_rank_plan *plan, const clp_rank_outline *outline,
                            const prices *price)
{
    const int64_t moved = 2 * outline->edges[plan->axis] * (plan->run - 1);
    return price->counted_cell * (double)(outline->stage->footprint.cell_count + moved);
}

/*
 * Returns the cost of finding the answers of one run. A move changes the count by about the root of
 * the edges, and the first pivot is off by about an eighth of the tile.
 */
static double finding_cost(const clp_rank_plan *plan, const clp_rank_outline *outline,
                           const prices *price)
{
    const double share =
        sqrt((double)outline->edges[plan->axis]) / (double)outline->stage->footprint.cell_count;
    const double walked = (double)plan->tile_cells * ((double)plan->run * share + 0.125);
    return price->output * (double)plan->run + price->walked_ordinal * walked;
}

/* Sets the length of runs, and returns the cost of selecting all of a tile's outputs. */
static double plan_runs(clp_rank_plan *plan, const clp_rank_outline *outline,
                        const clp_engine *engine, const prices *price)
{
    const int64_t length = plan->outputs[plan->axis];
    const int64_t lines = clp_product(plan->outputs, CLP_RANK_AXES) / length;
    const int64_t items = engine->schedule.group_size;
    plan->run = clp_divide_up(length, clp_max(items / lines, 1));
    const double counting = counting_cost(plan, outline, price);
    const double finding = finding_cost(plan, outline, price);
    if (plan->method != CLP_RANK_RUNS) {
        const int64_t lanes = (int64_t)clp_rank_lanes(engine) * 32 / plan->place_bits;
        const int64_t vectors =
            clp_divide_up(plan->outputs[CLP_RANK_X], lanes) * plan->outputs[CLP_RANK_Z];
        return (double)vectors * counting + (double)lines * finding * plan->place_bits / 16;
    }
    const int64_t runs = clp_round_up(lines * clp_divide_up(length, plan->run), items);
    /* A GPU's neighbouring items read neighbouring cells, unless they move along x. */
    const double scatter = items > 1 && plan->axis == CLP_RANK_X ? 2 : 1;
    return (double)runs * scatter * (counting + finding);
}

static int64_t groups_at_once(const clp_engine *engine)
{
    return (int64_t)engine->device->limits.compute_units *
           (clp_schedule_is_for_cpu(&engine->schedule) ? 1 : GROUPS_TO_FILL_A_UNIT);
}

/*
 * More groups than can run at once only share the work better, which is worth no more memory than
 * the array's own.
 */
static void plan_scratch(clp_rank_plan *plan, const clp_planes *planes)
{
    const clp_engine *engine = planes->batch->engine;
    const clp_device_limits *limits = &engine->device->limits;
    /* Vectors read beyond a tile's last cell. Each cell has a copy, and three and a half places. */
    plan->capacity = clp_round_up(plan->tile_cells, CLP_RANK_BLOCK) + CLP_RANK_BLOCK;
    plan->scratch_bytes = plan->capacity * (planes->type + 7 * plan->place_bits / 16);
    const int64_t units = limits->compute_units;
    const int64_t cheap = planes->cell_count * planes->type / (units * plan->scratch_bytes);
    const int64_t wanted =
        clp_max(units * clp_min(cheap, engine->schedule.groups_per_unit), groups_at_once(engine));
    const int64_t room = clp_min(MOST_SCRATCH_BYTES, limits->max_buffer_bytes);
    plan->groups = clp_min(wanted, clp_max(room / plan->scratch_bytes, 1));
}

void clp_rank_plan_complete(clp_rank_plan *plan, const clp_rank_outline *outline,
                            const clp_planes *planes)
{
    const clp_engine *engine = planes->batch->engine;
    plan->tile_count = outline->volumes;
    plan->tile_cells = 1;
    for (int axis = 0; axis < CLP_RANK_AXES; axis++) {
        plan->tile_count *= clp_divide_up(outline->axes[axis].extent, plan->outputs[axis]);
        plan->tile_cells *= plan->outputs[axis] + outline->axes[axis].window - 1;
    }
    const bool is_cpu = clp_schedule_is_for_cpu(&engine->schedule);
    const prices *price = !is_cpu                         ? &gpu_prices
                          : plan->method == CLP_RANK_RUNS ? &run_prices
                                                          : &column_prices;
    const double sorting =
        price->sorted_cell * (double)plan->tile_cells * cache_penalty(plan->tile_cells);
    plan->tile_work =
        (price->tile + sorting + plan_runs(plan, outline, engine, price)) * clp_rank_lanes(engine);
    plan_scratch(plan, planes);
    const int64_t rounds =
        clp_divide_up(plan->tile_count, clp_min(plan->groups, groups_at_once(engine)));
    plan->work = plan->tile_work * (double)(rounds * groups_at_once(engine));
}

static int64_t widest_tile(const clp_rank_plan *plan)
{
    return plan->method == CLP_RANK_RUNS ? MOST_TILE_CELLS
           : plan->place_bits == 16      ? CLP_RANK_WIDEST_SMALL_TILE
                                         : CLP_RANK_WIDEST_LARGE_TILE;
}

static int64_t most_tile_cells(const clp_rank_plan *plan, const clp_engine *engine)
{
    return clp_min(clp_min(widest_tile(plan) * widest_tile(plan), MOST_TILE_CELLS),
                   engine->device->limits.max_buffer_bytes / MOST_BYTES_PER_CELL);
}

/* Returns how many outputs a tile can have along `axis`, if it stays the same along the others. */
static int64_t most_outputs(const clp_rank_plan *plan, const clp_rank_outline *outline,
                            const clp_engine *engine, int axis)
{
    const clp_pass_axis *along = &outline->axes[axis];
    const int64_t section = plan->tile_cells / (plan->outputs[axis] + along->window - 1);
    const int64_t longest = clp_min(widest_tile(plan), most_tile_cells(plan, engine) / section);
    /* Flat columns have no coordinate to tell layers apart. */
    const bool is_flat = plan->method != CLP_RANK_RUNS && axis == CLP_RANK_Z && along->window == 1;
    return clp_min(is_flat ? 1 : along->extent, longest + 1 - along->window);
}

/*
 * At worst, as over stripes, each walk passes all the tile's cells that are outside its window.
 * That only slows a CPU a little, but it must not set off a GPU's watchdog.
 */
static double worst_work(const clp_rank_plan *plan, const clp_rank_outline *outline,
                         const clp_engine *engine)
{
    if (clp_schedule_is_for_cpu(&engine->schedule))
        return plan->tile_work;
    const double outside = (double)(plan->tile_cells - outline->stage->footprint.cell_count);
    return plan->tile_work +
           gpu_prices.walked_ordinal * outside * (double)clp_product(plan->outputs, CLP_RANK_AXES);
}

/* Where the search's smallest launch exceeds the bound, a tile may take as long as that. */
static bool fits_a_launch(const clp_rank_plan *plan, const clp_rank_outline *outline,
                          const clp_engine *engine)
{
    const double bound = clp_engine_launch_work(engine, clp_rank_lanes(engine)) /
                         engine->device->limits.compute_units;
    return worst_work(plan, outline, engine) <=
           fmax(bound, clp_rank_search_work(outline->stage, engine, 1));
}

/* Makes the tile about twice as long, in whichever direction is cheapest. */
static bool grow(clp_rank_plan *plan, const clp_rank_outline *outline, const clp_planes *planes)
{
    const clp_engine *engine = planes->batch->engine;
    const clp_rank_plan small = *plan;
    bool has_grown = false;
    for (int axis = 0; axis < CLP_RANK_AXES; axis++) {
        const int64_t extent = outline->axes[axis].extent;
        const int64_t most =
            clp_min(2 * small.outputs[axis], most_outputs(&small, outline, engine, axis));
        clp_rank_plan larger = small;
        larger.outputs[axis] = clp_divide_up(extent, clp_divide_up(extent, most));
        if (larger.outputs[axis] <= small.outputs[axis])
            continue;
        clp_rank_plan_complete(&larger, outline, planes);
        if (fits_a_launch(&larger, outline, engine) && (!has_grown || larger.work < plan->work)) {
            *plan = larger;
            has_grown = true;
        }
    }
    return has_grown;
}

static void try_method(clp_rank_plan *best, const clp_rank_outline *outline,
                       const clp_planes *planes, clp_rank_plan plan)
{
    const clp_engine *engine = planes->batch->engine;
    for (int axis = 0; axis < CLP_RANK_AXES; axis++)
        plan.outputs[axis] = 1;
    clp_rank_plan_complete(&plan, outline, planes);
    bool fits = fits_a_launch(&plan, outline, engine);
    for (int axis = 0; axis < CLP_RANK_AXES; axis++)
        fits &= most_outputs(&plan, outline, engine, axis) >= 1;
    for (double least = INFINITY; fits;
         fits = plan.work < 2 * least && grow(&plan, outline, planes)) {
        least = fmin(least, plan.work);
        if (plan.work < best->work)
            *best = plan;
    }
}

bool clp_rank_plan_choose(clp_rank_plan *plan, const clp_rank_outline *outline,
                          const clp_planes *planes)
{
    *plan = (clp_rank_plan){.work = INFINITY};
    for (int axis = 0; axis < CLP_RANK_AXES; axis++) {
        if (outline->axes[axis].window > 1)
            try_method(plan, outline, planes, (clp_rank_plan){CLP_RANK_RUNS, 32, .axis = axis});
    }
    const bool has_columns = clp_schedule_is_for_cpu(&planes->batch->engine->schedule) &&
                             (outline->is_round || outline->stage->footprint.is_box);
    const int method = outline->is_round ? CLP_RANK_ROUND_COLUMNS : CLP_RANK_BOX_COLUMNS;
    for (int bits = 16; has_columns && bits <= 32; bits *= 2)
        try_method(plan, outline, planes, (clp_rank_plan){method, bits, .axis = CLP_RANK_Y});
    return isfinite(plan->work);
}
