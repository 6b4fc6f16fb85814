/* The host's side of cl/window/separable.cl. */
#include "base/text.h"
#include "cl/sources.h"
#include "ops/window/kernel.h"

static void write_weights(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    const clp_window *x = &kernel->shape->x;
    const clp_window *y = &kernel->shape->y;
    for (int64_t i = 0; i < x->size; i++)
        clp_cell_set_weight(table, i, kernel->type, x->weights ? x->weights[i] : 1);
    for (int64_t i = 0; i < y->size; i++)
        clp_cell_set_weight(table, x->size + i, kernel->type, y->weights ? y->weights[i] : 1);
}

void clp_fit_separable(clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_pass_shape *shape = kernel->shape;
    kernel->name = "separable";
    kernel->source = clp_source_separable;
    clp_text_append(kernel->defines, sizeof kernel->defines, "-DHAS_ZEROS=%d",
                    clp_window_has_zeros(&shape->x) || clp_window_has_zeros(&shape->y));
    if (shape->x.has_pivot || shape->y.has_pivot)
        clp_text_append(kernel->defines, sizeof kernel->defines, " -DPIVOT=%s_AXIS",
                        shape->x.has_pivot ? "X" : "Y");
    /* The errors along both axes add up, but a Gaussian's stay far below their worst case. */
    const bool are_gaussian = shape->x.sigma > 0 || shape->y.sigma > 0;
    kernel->long_sums = clp_is_long_sum(kernel, are_gaussian ? clp_max(shape->x.size, shape->y.size)
                                                             : shape->x.size + shape->y.size - 1);
    kernel->blocking = kernel->long_sums ? schedule->long_separable : schedule->separable;
    const clp_blocking *blocking = &kernel->blocking;
    const int64_t slide_bytes = (int64_t)blocking->vector_bytes * blocking->unroll;
    kernel->strip_multiple =
        clp_tap_spacing(shape) * (slide_bytes ? slide_bytes / kernel->type : blocking->rows);
    const int64_t ring_rows = shape->y.size + kernel->blocking.rows - 1;
    kernel->scratch = (clp_scratch_need){
        .lines = 1,
        .ring_rows = clp_round_up(ring_rows, clp_lines_at_once(kernel, schedule)),
        .ring_has_halo = shape->y.has_pivot && clp_lines_at_once(kernel, schedule) == 1,
        .has_odd_pitches = schedule->group_size > 1};
    kernel->family = CLP_FAMILY_SEPARABLE;
    kernel->cost = (clp_cell_cost){shape->x.size, shape->y.size};
    kernel->table_bytes = (shape->x.size + shape->y.size) * kernel->type;
    kernel->write_table = write_weights;
}
