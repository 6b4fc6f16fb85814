#include "ops/terrain/lengths.h"

#include "base/text.h"

/* Sines are rounded to so many decimals, so that every machine finds the same ties. */
#define SINE_UNIT 1e12

double clp_length_cells(const clp_geometry *geometry, const clp_lengths *length, int axis)
{
    return length->in_metres ? length->values[0] / clp_cell_size(geometry, axis) * CLP_METRE_SLACK
                             : length->values[0];
}

double clp_length_whole_cells(const clp_geometry *geometry, const clp_lengths *length, int axis)
{
    return floor(clp_length_cells(geometry, length, axis) + 0.5);
}

int clp_shorter_axis(const clp_geometry *geometry)
{
    return fabs(geometry->row_step) < fabs(geometry->column_step) ? geometry->row_axis
                                                                  : geometry->column_axis;
}

clplace_status clp_set_reach(const clplace_graph *graph, clp_node *node, int axis, double cells)
{
    if (cells > CLP_MAX_TERRAIN_REACH)
        return clp_fail_argument("the window reaches %.0f cells; the most is %d", cells,
                                 CLP_MAX_TERRAIN_REACH);
    if (graph->rank > 0)
        node->halo[axis] = (int64_t)cells;
    return CLPLACE_OK;
}

clplace_status clp_refuse_short(const clplace_graph *graph, const char *name,
                                const clp_lengths *length)
{
    char texts[2][CLP_REAL_TEXT_SIZE];
    clp_text_real(texts[0], length->values[0]);
    if (!length->in_metres)
        return clp_fail_argument("%s is %s, which reaches no other cell", name, texts[0]);
    const double cell = clp_cell_size(&graph->geometry, clp_shorter_axis(&graph->geometry));
    return clp_fail_argument("%s is %s m, which reaches no other cell of %s m", name, texts[0],
                             clp_text_real(texts[1], cell));
}

clp_ring clp_ring_of(const clp_geometry *geometry, const clp_lengths *inner,
                     const clp_lengths *radius)
{
    const int axis = clp_shorter_axis(geometry);
    return (clp_ring){fmax(clp_length_whole_cells(geometry, inner, axis), 1),
                      clp_length_whole_cells(geometry, radius, axis)};
}

/* How many cells along an axis one shorter side is. Sides that differ by rounding are equal. */
static double per_shorter_side(const clp_geometry *geometry, int axis)
{
    const double ratio =
        clp_cell_size(geometry, clp_shorter_axis(geometry)) / clp_cell_size(geometry, axis);
    return ratio * CLP_METRE_SLACK >= 1 ? 1 : ratio;
}

clplace_status clp_ring_check(const clplace_graph *graph, clp_node *node, const clp_lengths *inner,
                              const clp_lengths *radius, clplace_meaning meaning)
{
    clp_node_gives_values(node, meaning, CLPLACE_FLOAT32);
    node->result.info.uses_geometry = node->result.info.uses_z_factor = true;
    if (!clp_length_is_known(graph, radius))
        return CLPLACE_OK;
    const clp_geometry *geometry = &graph->geometry;
    const clp_ring ring = clp_ring_of(geometry, inner, radius);
    if (ring.outer < 1)
        return clp_refuse_short(graph, "radius", radius);
    if (clp_length_is_known(graph, inner) && ring.inner > ring.outer)
        return clp_fail_argument("inner is %.0f cells, and so lies beyond the radius of %.0f",
                                 ring.inner, ring.outer);
    const int axes[] = {geometry->row_axis, geometry->column_axis};
    for (size_t i = 0; i < CLP_COUNT(axes); i++)
        CLP_TRY(clp_set_reach(graph, node, axes[i],
                              rint(ring.outer * per_shorter_side(geometry, axes[i]))));
    return CLPLACE_OK;
}

clp_ground_offset clp_offset_along(const clp_geometry *geometry, double distance, double radians)
{
    const double north = distance * (rint(cos(radians) * SINE_UNIT) / SINE_UNIT);
    const double west = distance * (rint(sin(radians) * SINE_UNIT) / SINE_UNIT);
    return (clp_ground_offset){rint(north * per_shorter_side(geometry, geometry->row_axis)),
                               -rint(west * per_shorter_side(geometry, geometry->column_axis))};
}
