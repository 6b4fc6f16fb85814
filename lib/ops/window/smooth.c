/*
 * The host's side of cl/window/smooth.cl: the length of its blocks, and its interpolation weights.
 */
#include "ops/window/smooth.h"

#include "base/text.h"
#include "cl/common/arguments.h"
#include "cl/sources.h"

#include <math.h>

enum {
    /* The kernel's sums are not compensated, so this limit bounds their rounding. */
    LONGEST_BLOCK = 256,
    /* This is the cost of a separate pass and of transposing, in multiplications per cell. */
    OVERHEAD = 48,
    /* Along x, each line is read and written in runs of about this length. */
    STRETCH_BYTES = 2048,
    /*
     * The runs of a vector of lines should stay in the first-level cache while they are transposed.
     */
    TRANSPOSED_BYTES = 32 << 10
};

/*
 * A bound on the error of each interpolated weight, relative to that weight. It holds in the far
 * tail too, so results stay right where missing cells leave nothing but the tail.
 */
static double interpolation_error(const clp_window *window, int64_t block, int nodes)
{
    const double half_block = (double)(block - 1) / 2 / window->sigma;
    const double reach = (double)(window->size - 1) / 2 / window->sigma;
    /* The Gaussian's nth derivative is itself times a Hermite polynomial. Cramer bounds that. */
    const double hermite = 1.09 * sqrt(tgamma(nodes + 1)) * exp(reach * reach / 4);
    /* Chebyshev's bound, for the input's and the output's interpolation together. */
    return 4 * pow(half_block / 2, nodes) / tgamma(nodes + 1) * hermite;
}

bool clp_smooth_may_interpolate(const clp_window *window, clp_cell_type type, int64_t block)
{
    /* In the tail, rounding grows with the ratio of the weights across a block, and needs room. */
    const double allowed = (type == CLP_CELL_FLOAT ? 2e-6 : 2e-13) / (window->needs_tail ? 10 : 1);
    return interpolation_error(window, block, clp_smooth_nodes(type)) <= allowed;
}

/* Returns the multiplications per cell. */
static int64_t cost_of(const clp_window *window, int64_t block, int64_t nodes)
{
    const int64_t whole = clp_smooth_whole_blocks(window, block);
    return 2 * nodes + nodes * nodes / 2 * whole / block + window->size - whole * block;
}

int64_t clp_smooth_block(const clp_window *window, clp_cell_type type, const clp_schedule *schedule)
{
    if (!clp_schedule_is_for_cpu(schedule))
        return clp_smooth_tile_block(window, type);
    const int nodes = clp_smooth_nodes(type);
    int64_t best = 0;
    int64_t best_cost = window->size - OVERHEAD;
    for (int64_t block = nodes; window->sigma > 0 && block < clp_min(best_cost, LONGEST_BLOCK);
         block += CLP_SMOOTH_TILE) {
        if (!clp_smooth_may_interpolate(window, type, block))
            break;
        const int64_t cost = cost_of(window, block, nodes);
        if (cost < best_cost &&
            clp_smooth_whole_blocks(window, block) * nodes <= CLP_SMOOTH_MOST_TERMS) {
            best = block;
            best_cost = cost;
        }
    }
    return best;
}

/* Lagrange's polynomial: 1 at node `own`, and 0 at the others. */
static double share(const double *places, int nodes, int own, double place)
{
    double product = 1;
    for (int other = 0; other < nodes; other++) {
        if (other != own)
            product *= (place - places[other]) / (places[own] - places[other]);
    }
    return product;
}

/* Node `input` of the whole blocks pairs with the one as far from their other end. */
static void write_transfer(const clp_kernel *kernel, const double *places, void *table,
                           int64_t next)
{
    const clp_window *window = clp_smooth_window(kernel->shape);
    const int nodes = clp_smooth_nodes(kernel->type);
    const int64_t whole = clp_smooth_whole_blocks(window, kernel->block);
    const double peak = window->weights[window->size / 2] * (double)kernel->block;
    for (int64_t input = 0; input < whole * nodes / 2; input++, next += nodes) {
        const int64_t start = (2 * (input / nodes) + 1 - whole) * kernel->block / 2;
        const double place = (double)start + places[input % nodes];
        for (int k = 0; k < nodes / 2; k++) {
            const double own = clp_gaussian(place - places[k], window->sigma);
            const double mirrored = clp_gaussian(place - places[nodes - 1 - k], window->sigma);
            clp_cell_set_weight(table, next + k, kernel->type, peak * (own + mirrored) / 2);
            clp_cell_set_weight(table, next + nodes / 2 + k, kernel->type,
                                peak * (own - mirrored) / 2);
        }
    }
}

int64_t clp_smooth_write_shares(const clp_kernel *kernel, void *table, double *places)
{
    const clp_window *window = clp_smooth_window(kernel->shape);
    const int nodes = clp_smooth_nodes(kernel->type);
    const int64_t block = kernel->block;
    for (int k = 0; k < nodes; k++)
        places[k] = (double)(block - 1) / 2 * (1 - cos(M_PI * (k + 0.5) / nodes));

    const int64_t from_nodes = window->size + block * nodes;
    int64_t next = 0;
    for (int64_t tap = 0; tap < window->size; tap++)
        clp_cell_set_weight(table, next++, kernel->type, window->weights[tap]);
    for (int64_t i = 0; i < block; i++) {
        for (int k = 0; k < nodes; k++, next++) {
            const double part = share(places, nodes, k, (double)i);
            clp_cell_set_weight(table, next, kernel->type, part / (double)block);
            clp_cell_set_weight(table, from_nodes + k * block + i, kernel->type, part);
        }
    }
    return next + block * nodes;
}

static void write_table(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    double places[CLP_SMOOTH_MOST_NODES];
    const int64_t next = clp_smooth_write_shares(kernel, table, places);
    write_transfer(kernel, places, table, next);
}

static void fit_march(clp_kernel *kernel, bool along_x)
{
    const clp_pass_shape *shape = kernel->shape;
    const clp_window *window = clp_smooth_window(shape);
    const int64_t nodes = clp_smooth_nodes(kernel->type);
    const int64_t block = kernel->block;
    /* Four blocks are a whole number of vectors. */
    const int64_t cached = TRANSPOSED_BYTES / clp_max(kernel->blocking.vector_bytes, 1);
    const int64_t run = clp_min(clp_min(STRETCH_BYTES / kernel->type, cached), shape->width);
    kernel->blocks_at_once = along_x ? 4 * clp_divide_up(run, 4 * block) : 1;
    const int64_t stretch = kernel->blocks_at_once * block;
    const int64_t margin = window->size % block / 2;
    const int64_t skip = margin > 0 ? block - margin : 0;
    const int64_t positions = clp_round_up(skip + window->size - 1, block) + stretch;
    kernel->scratch = (clp_scratch_need){
        .lines = along_x ? 2 * CLP_SMOOTH_TILE : 0,
        .ring_rows = positions + clp_smooth_whole_blocks(window, block) * nodes + 1,
        .ring_has_halo = true,
        .ring_may_stream = true,
        .stretch = along_x ? stretch : 0};
    kernel->cost = (clp_cell_cost){nodes, cost_of(window, block, nodes)};
    kernel->table_bytes =
        kernel->type * (window->size + 2 * kernel->block * nodes +
                        clp_smooth_whole_blocks(window, kernel->block) * nodes * nodes / 2);
    kernel->write_table = write_table;
}

bool clp_fit_smooth(clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_pass_shape *shape = kernel->shape;
    const clp_window *window = clp_smooth_window(shape);
    const bool along_x = window == &shape->x;
    const int64_t nodes = clp_smooth_nodes(kernel->type);
    if (!clp_window_is_identity(along_x ? &shape->y : &shape->x) || clp_tap_spacing(shape) > 1)
        return false;
    const bool is_cpu = clp_schedule_is_for_cpu(schedule);
    /* A CPU filters a vector of lines at once, so too few lines would waste its lanes. */
    if (is_cpu && (along_x ? shape->height : shape->width) < 4)
        return false;
    kernel->block = clp_smooth_block(window, kernel->type, schedule);
    if (kernel->block == 0)
        return false;

    kernel->name = "smooth";
    kernel->source = clp_source_smooth;
    clp_text_append(kernel->defines, sizeof kernel->defines, "-DNODES=%d -DALONG_X=%d -DBLOCK=%d",
                    (int)nodes, along_x, is_cpu ? 0 : (int)kernel->block);
    if (shape->reads_pairs)
        clp_text_append(kernel->defines, sizeof kernel->defines, " -DREADS_PAIRS=1");
    kernel->blocking = schedule->smooth;
    kernel->family = CLP_FAMILY_SMOOTH;
    if (is_cpu)
        fit_march(kernel, along_x);
    else
        clp_smooth_fit_tiles(kernel);
    return true;
}
