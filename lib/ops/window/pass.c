#include "ops/window/pass.h"

#include "base/text.h"
#include "base/type.h"
#include "cl/common/arguments.h"
#include "compute/walk.h"

#include <stdlib.h>

_Static_assert((int)CLP_REFLECT == CLPLACE_MODE_REFLECT &&
                   (int)CLP_CONSTANT == CLPLACE_MODE_CONSTANT,
               "the kernels number modes as the API does");

enum {
    /* Writing past the cache pays only if most cache lines are written whole. */
    UNCACHED_RUN_BYTES = 512,
    /* This is half of the constant memory that every device has. */
    CONSTANT_TABLE_BYTES = 32 << 10
};

/* A pass that only picks cells needs no floats, and a vector holds more small integers. */
static clp_cell_type choose_type(const clp_planes *planes, const clp_pass_shape *shape,
                                 const clp_inline_conversion *conversion)
{
    if (!conversion || !clp_conversion_keeps_elements(conversion) || shape->fold == CLP_FOLD_SUM ||
        shape->fold == CLP_FOLD_MOMENTS)
        return planes->type;
    const clp_cell_type narrow = (clp_cell_type)clplace_type_size(conversion->source.type);
    return clp_pass_fit(planes, shape, narrow, false).kernel.family == CLP_FAMILY_RANK_SEARCH
               ? planes->type
               : narrow;
}

static clplace_status upload_table(clp_batch *batch, const clp_fitted_pass *p, cl_mem *table)
{
    const int64_t bytes = p->kernel.table_bytes;
    if (clp_batch_is_dry_run(batch))
        return clp_batch_scratch(batch, bytes, table);
    void *contents = malloc((size_t)bytes);
    if (!contents)
        return clp_fail_host_memory();
    p->kernel.write_table(&p->kernel, &p->layout, contents);
    return clp_batch_table(batch, contents, bytes, table);
}

static clp_pass describe(const clp_planes *planes, const clp_pass_data *data,
                         const clp_fitted_pass *p)
{
    const clp_pass_shape *shape = p->kernel.shape;
    const int64_t target_bytes =
        data->conversion ? (int64_t)clplace_type_size(data->conversion->target.type) : planes->type;
    clp_pass pass = {
        .x = clp_pass_x_axis(shape),
        .y = {shape->height, shape->y.size, shape->y.before, shape->y.mode},
        .strip = p->layout.strip,
        .band = p->layout.band,
        .levels = p->kernel.scratch.lines,
        .line_pitch = p->layout.line_pitch,
        .ring_pitch = p->layout.ring_pitch,
        .scratch_cells = p->layout.scratch_cells,
        .take = data->take,
        .is_maximum = shape->fold == CLP_FOLD_MAXIMUM,
        .is_mean = data->is_mean,
        .divides_target = data->divides_target,
        .keeps_holes = data->keeps_holes,
        .bypasses_cache = (!data->divides_target || data->dividend != data->target) &&
                          p->layout.strip * target_bytes >= UNCACHED_RUN_BYTES &&
                          planes->cell_count * target_bytes >= CLP_UNCACHED_BYTES,
        .pivot = shape->x.has_pivot ? shape->x.pivot : shape->y.pivot,
        .block = p->kernel.block,
        .blocks_at_once = p->kernel.blocks_at_once,
        .skip = p->kernel.skip,
        .dividend_border = clp_real_field(CLPLACE_FLOAT32, data->dividend_border),
        .weights_offset = p->kernel.weights_offset,
        .outer_rank = shape->outer_rank,
    };
    if (data->conversion) {
        pass.source_nodata = clp_encoding_float_nodata(&data->conversion->source);
        pass.target_nodata = clp_encoding_float_nodata(&data->conversion->target);
    }
    for (int axis = 0; axis < shape->outer_rank; axis++) {
        pass.outer_extent[axis] = shape->outer_extents[axis];
        pass.outer_mode[axis] = shape->outer[axis].mode;
    }
    return pass;
}

static bool is_narrow(const clp_fitted_pass *p)
{
    return p->kernel.type < CLP_CELL_FLOAT;
}

static bool is_unsigned(const clp_fitted_pass *p, const clp_pass_data *data)
{
    return is_narrow(p) && !clp_number_fits(-1, data->conversion->source.type);
}

/*
 * Narrow cells are signed, so unsigned elements are moved down by half their range: see access.clh.
 */
static clp_cell border_of(const clp_fitted_pass *p, const clp_pass_data *data)
{
    const int offset = is_unsigned(p, data) ? 1 << (8 * p->kernel.type - 1) : 0;
    return clp_cell_from(p->kernel.type, data->border - offset);
}

static void write_options(char options[CLP_OPTIONS_SIZE], const clp_planes *planes,
                          const clp_fitted_pass *p, const clp_pass_data *data)
{
    const clp_kernel *kernel = &p->kernel;
    const clp_fold fold = kernel->shape->fold;
    const char *terms = fold == CLP_FOLD_SUM       ? "SUMS"
                        : fold == CLP_FOLD_MOMENTS ? "MOMENTS"
                                                   : "KEYS";
    const clp_schedule *schedule = &planes->batch->engine->schedule;
    clp_cell_options(options, kernel->type, p->vector, schedule);
    clp_text_append(options, CLP_OPTIONS_SIZE, " -DLINES=%d -DCONSTANT_TABLE=%d",
                    clp_lines_at_once(kernel, schedule),
                    schedule->group_size > 1 && kernel->table_bytes <= CONSTANT_TABLE_BYTES &&
                        !kernel->shape->forces_global_table);
    clp_text_append(options, CLP_OPTIONS_SIZE,
                    " -DUNROLL=%d -DROWS=%d -DFOLD=%s -DLONG_SUMS=%d -DSPILLS=%d %s",
                    kernel->blocking.unroll, kernel->blocking.rows, terms, kernel->long_sums,
                    p->layout.spills, kernel->defines);
    clp_conversion_options(options, is_narrow(p) ? NULL : data->conversion);
    if (is_unsigned(p, data))
        clp_text_append(options, CLP_OPTIONS_SIZE, " -DIS_UNSIGNED=1");
    if (p->is_paired)
        clp_text_append(options, CLP_OPTIONS_SIZE, " -DPAIRED=1");
    if (clp_tap_spacing(kernel->shape) > 1)
        clp_text_append(options, CLP_OPTIONS_SIZE, " -DCHANNELS=%d", (int)kernel->shape->channels);
}

/* Returns how many planes the pass reads or writes. */
static int trips_of(const clp_fitted_pass *p, const clp_pass_data *data)
{
    const bool writes_pairs = p->is_paired && p->kernel.family == CLP_FAMILY_SMOOTH;
    if (writes_pairs || p->kernel.shape->reads_pairs)
        return 3;
    return 2 + data->divides_target + data->keeps_holes;
}

static clp_work work_of(const clp_fitted_pass *p, const clp_pass_data *data)
{
    const clp_pass_shape *shape = p->kernel.shape;
    const double row_cells = (double)shape->width * (double)shape->planes;
    const int64_t halo_rows = clp_divide_up(shape->height, p->layout.band) * (shape->y.size - 1);
    const double written = row_cells * (double)shape->height;
    const double read = written + row_cells * (double)halo_rows;
    const clp_inline_conversion *conversion = data->conversion;
    const double saved = conversion ? (double)(2 * (size_t)p->kernel.type -
                                               clplace_type_size(conversion->source.type) -
                                               clplace_type_size(conversion->target.type))
                                    : 0;
    /* The cost model counts operations on floats, of which a vector holds fewer. */
    const double share = is_narrow(p) ? (double)p->kernel.type / CLP_CELL_FLOAT : 1;
    return (clp_work){.bytes = written * (trips_of(p, data) * (double)p->kernel.type - saved),
                      .operations = share * (read * (double)p->kernel.cost.input +
                                             written * (double)p->kernel.cost.output)};
}

clplace_status clp_pass_enqueue(clp_planes *planes, const clp_pass_shape *shape,
                                const clp_pass_data *data)
{
    const clp_cell_type type = choose_type(planes, shape, data->conversion);
    const clp_fitted_pass p = clp_pass_fit(planes, shape, type, data->take == CLP_TAKE_PAIR);
    const clp_layout *layout = &p.layout;
    if (layout->exceeds_loop_limit)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "this window needs more rounds than the driver's loop limit of %d",
                        planes->batch->engine->loop_limit);
    const int64_t group_bytes = layout->scratch_cells * type;
    cl_mem table = NULL;
    cl_mem spill = NULL;
    clp_batch_note(planes->batch, p.kernel.family, planes->type, work_of(&p, data));
    CLP_TRY(upload_table(planes->batch, &p, &table));
    if (layout->spills)
        CLP_TRY(clp_batch_scratch(planes->batch, group_bytes * layout->units_per_launch, &spill));
    const clp_kept_cells kept = data->conversion ? data->conversion->kept : (clp_kept_cells){0};
    cl_mem clipped = NULL;
    if (kept.counts_clipped)
        CLP_TRY(clp_batch_counter(planes->batch, kept.counter, &clipped));

    char options[CLP_OPTIONS_SIZE] = "";
    if (clp_batch_needs_options(planes->batch))
        write_options(options, planes, &p, data);
    const clp_program_spec spec = {
        .kernel = p.kernel.name, .source = p.kernel.source, .options = options};
    clp_pass pass = describe(planes, data, &p);
    const clp_cell border = border_of(&p, data);
    const clp_cell scale = clp_cell_from(type, data->scale);
    const clp_cell divisor = clp_cell_from(type, data->divisor);
    const clp_argument arguments[] = {
        CLP_ARGUMENT(pass),
        {type, &border},
        {type, &scale},
        {type, &divisor},
        CLP_BUFFER_ARGUMENT(data->source),
        CLP_BUFFER_ARGUMENT(data->target),
        CLP_BUFFER_ARGUMENT(data->original),
        CLP_BUFFER_ARGUMENT(data->dividend),
        CLP_BUFFER_ARGUMENT(table),
        layout->spills ? CLP_BUFFER_ARGUMENT(spill) : (clp_argument){(size_t)group_bytes, NULL},
        CLP_ARGUMENT(kept.box), /* Only a kernel that counts clipped cells takes these last two. */
        CLP_BUFFER_ARGUMENT(clipped),
    };
    const size_t count = CLP_COUNT(arguments) - (kept.counts_clipped ? 0 : 2);
    for (; pass.first_unit < layout->units; pass.first_unit += layout->units_per_launch)
        CLP_TRY(
            clp_batch_launch(planes->batch, &spec, arguments, count,
                             clp_min(layout->units_per_launch, layout->units - pass.first_unit)));
    return CLPLACE_OK;
}
