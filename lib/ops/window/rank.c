/* The host's side of cl/window/rank.cl. */
#include "base/text.h"
#include "cl/sources.h"
#include "ops/window/kernel.h"

#include <string.h>

enum {
    HEADER_INTS = 3,
    CHORD_INTS = 4
};

static bool starts_layer(const clp_footprint *footprint, int64_t chord)
{
    return chord == 0 || footprint->chords[chord].layer != footprint->chords[chord - 1].layer;
}

static void write_table(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    const clp_pass_shape *shape = kernel->shape;
    const clp_footprint *footprint = shape->footprint;
    int32_t *header = table;
    header[0] = (int32_t)clp_footprint_layer_count(footprint);
    header[1] = (int32_t)footprint->chord_count;
    header[2] = (int32_t)footprint->cell_count;

    int32_t *offsets = header + HEADER_INTS;
    int32_t *next = offsets + (int64_t)header[0] * shape->outer_rank;
    int32_t layer = -1;
    for (int64_t i = 0; i < footprint->chord_count; i++, next += CHORD_INTS) {
        const clp_chord *chord = &footprint->chords[i];
        if (starts_layer(footprint, i))
            clp_layer_offsets(shape, chord->layer, offsets + (int64_t)++layer * shape->outer_rank);
        const int32_t start = (int32_t)(chord->start * clp_tap_spacing(shape));
        memcpy(next, (const int32_t[]){layer, chord->row, start, chord->length},
               CHORD_INTS * sizeof *next);
    }
    memcpy(next, shape->ranks, (size_t)(footprint->cell_count + 1) * sizeof *next);
}

/*
 * Returns the smallest network in which padding can put the rank in the middle, or 0 if none can.
 */
static int choose_network(int64_t cells, int64_t rank)
{
    static const int sizes[] = {9, CLP_LARGEST_NETWORK};
    for (size_t i = 0; i < CLP_COUNT(sizes); i++) {
        if (clp_max(rank, cells - 1 - rank) <= sizes[i] / 2)
            return sizes[i];
    }
    return 0;
}

void clp_fit_rank(clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_pass_shape *shape = kernel->shape;
    const int64_t cells = shape->footprint->cell_count;
    const int64_t layers = clp_footprint_layer_count(shape->footprint);
    const int64_t ring_rows = layers * shape->y.size + 2;
    /* A network finds its keys by int offsets, which a huge, sparse footprint would overflow. */
    const bool is_compact = ring_rows * (shape->x.size + schedule->widest_strip) < 1 << 24;
    const int network = is_compact && kernel->type != CLP_CELL_INTEGER
                            ? choose_network(cells, shape->ranks[cells])
                            : 0;
    kernel->name = "rank";
    kernel->source = clp_source_rank;
    clp_text_append(kernel->defines, sizeof kernel->defines, "-DNETWORK=%d", network);
    kernel->network = network;
    kernel->blocking = network ? schedule->network : schedule->box;
    kernel->scratch = (clp_scratch_need){.ring_rows = ring_rows, .ring_has_halo = true};
    kernel->family = network ? CLP_FAMILY_RANK_NETWORK : CLP_FAMILY_RANK_SEARCH;
    kernel->cost = (clp_cell_cost){layers, CLP_PASSES_PER_SEARCH * (network ? network : cells)};
    kernel->table_bytes =
        (int64_t)sizeof(int32_t) * (HEADER_INTS + layers * shape->outer_rank +
                                    CHORD_INTS * shape->footprint->chord_count + cells + 1);
    kernel->write_table = write_table;
}
