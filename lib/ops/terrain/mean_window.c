#include "ops/terrain/mean_window.h"

#define GAUSSIAN_REACH 4

double clp_mean_reach(const clp_geometry *geometry, const clp_mean_window *window, int axis)
{
    const double cells = clp_length_cells(geometry, &window->size, axis);
    if (window->shape == CLP_MEAN_ANNULUS)
        return floor(cells);
    return floor((window->shape == CLP_MEAN_GAUSSIAN ? GAUSSIAN_REACH * cells : cells) + 0.5);
}

int64_t clp_half_column(const clp_geometry *geometry, const clp_lengths *radius, const int axes[2],
                        int64_t column)
{
    const double across = clp_length_cells(geometry, radius, axes[1]);
    const double aspect =
        radius->in_metres ? clp_cell_size(geometry, axes[1]) / clp_cell_size(geometry, axes[0]) : 1;
    const double square = across * across - (double)(column * column);
    return square < 0 ? -1 : (int64_t)fmin(sqrt(square) * aspect, CLP_MAX_TERRAIN_REACH);
}

static clplace_status check_annulus(const clplace_graph *graph, const clp_node *node,
                                    const clp_mean_window *window)
{
    const clp_geometry *geometry = &graph->geometry;
    const int axes[] = {geometry->row_axis, geometry->column_axis};
    const int64_t reach = (int64_t)clp_mean_reach(geometry, window, axes[1]);
    for (int64_t column = 0; column <= reach; column++) {
        if (clp_half_column(geometry, &window->size, axes, column) >
            clp_half_column(geometry, &window->inner, axes, column))
            return CLPLACE_OK;
    }
    return clp_fail_argument("%s has no cell beyond inner and within the radius",
                             node->descriptor->name);
}

clplace_status clp_mean_check(const clplace_graph *graph, clp_node *node,
                              const clp_mean_window *window, clplace_meaning meaning)
{
    const clp_geometry *geometry = &graph->geometry;
    clp_node_gives_values(node, meaning, CLPLACE_FLOAT32);
    node->result.info.is_signed = true;
    node->result.info.uses_geometry |= window->size.in_metres || window->inner.in_metres;
    if (!clp_length_is_known(graph, &window->size))
        return CLPLACE_OK;
    const double rows = clp_mean_reach(geometry, window, geometry->row_axis);
    const double columns = clp_mean_reach(geometry, window, geometry->column_axis);
    if (rows + columns == 0)
        return clp_refuse_short(graph, window->shape == CLP_MEAN_GAUSSIAN ? "sigma" : "radius",
                                &window->size);
    CLP_TRY(clp_set_reach(graph, node, geometry->row_axis, rows));
    CLP_TRY(clp_set_reach(graph, node, geometry->column_axis, columns));
    return window->shape == CLP_MEAN_ANNULUS && clp_length_is_known(graph, &window->inner)
               ? check_annulus(graph, node, window)
               : CLPLACE_OK;
}
