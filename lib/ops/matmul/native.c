/* The project's own kernels: cutting products into units, and launching them. */
#include "ops/matmul/backend.h"

#include "cl/sources.h"

#include <math.h>
#include <stdio.h>

enum {
    OPTIONS_SIZE = 192,
    TERMS_AT_ONCE = 16,    /* A core adds up roughly this many terms at once. */
    LONGEST_BAND = 1 << 20 /* The kernels count a unit's rows in an int. */
};

/*
 * The cost of packing a row of A and a column of B, where computing a cell of the result costs 1.
 */
#define ROW_COST 8.0
#define COLUMN_COST 12.0

typedef struct kernel_setup {
    clp_products products;
    int64_t cell_bytes;
    const char *kernel;
    const char *source;
    char options[OPTIONS_SIZE];
    int64_t scratch_cells;
} kernel_setup;

static void cut(clp_gemm *job, int64_t band, int64_t strip)
{
    job->band = band;
    job->strip = strip;
    job->bands = clp_divide_up(job->rows, band);
    job->strips = clp_divide_up(job->columns, strip);
}

/* Returns the size of each of `count` nearly equal parts, rounded up to a multiple. */
static int64_t part_size(int64_t extent, int64_t count, int64_t multiple)
{
    return clp_round_up(clp_divide_up(extent, count), multiple);
}

/* Estimates how long the busiest compute unit takes, with some allowance for uneven progress. */
static double finishing_time(const clp_gemm *job, int64_t matrices, int compute_units)
{
    const double band = (double)job->band;
    const double strip = (double)job->strip;
    const int64_t rounds = clp_divide_up(matrices * job->bands * job->strips, compute_units);
    return ((double)rounds + 0.05) * (band * strip + ROW_COST * band + COLUMN_COST * strip);
}

/*
 * Searches for the quickest size of unit: large ones need less packing, small ones balance better.
 */
static void cut_for_cores(clp_products *products, int compute_units, int64_t tile_rows,
                          int64_t tile_columns, int64_t widest)
{
    clp_gemm candidate = products->layout;
    const int64_t least_bands = clp_divide_up(candidate.rows, LONGEST_BAND);
    const int64_t least_strips = clp_divide_up(candidate.columns, widest);
    double best = INFINITY;
    for (int64_t more_strips = 0; more_strips < compute_units; more_strips += 1 + more_strips / 4) {
        for (int64_t bands = 1; bands <= 4 * (int64_t)compute_units; bands += 1 + bands / 8) {
            cut(&candidate, part_size(candidate.rows, least_bands * bands, tile_rows),
                part_size(candidate.columns, least_strips + more_strips, tile_columns));
            const double time =
                finishing_time(&candidate, clp_products_count(products), compute_units);
            if (time < best) {
                best = time;
                products->layout = candidate;
            }
        }
    }
}

static void set_up_matmul(kernel_setup *work, const clp_engine *engine)
{
    const clp_matmul_schedule *shape = &engine->schedule.matmul;
    const clp_device_limits *limits = &engine->device->limits;
    const clp_matmul_tiling tiling =
        clp_schedule_matmul_tiling(&engine->schedule, (int)work->cell_bytes);
    const bool is_for_cpu = clp_schedule_is_for_cpu(&engine->schedule);
    if (is_for_cpu) {
        const int64_t most_cells = clp_min(shape->block_bytes / work->cell_bytes,
                                           limits->local_bytes / work->cell_bytes - tiling.a_cells);
        cut_for_cores(&work->products, limits->compute_units, tiling.height, tiling.width,
                      clp_max(most_cells / tiling.panel_cells, 1) * tiling.width);
    } else {
        cut(&work->products.layout, tiling.height, tiling.width);
    }
    work->scratch_cells =
        tiling.a_cells + work->products.layout.strip / tiling.width * tiling.panel_cells;
    work->kernel = "matmul";
    work->source = clp_source_matmul;
    (void)snprintf(work->options, sizeof work->options,
                   "-DCELL_BITS=%d -DVECTOR=%d -DCPU_SCHEDULE=%d -DROWS=%d -DUNROLL=%d -DDEPTH=%d "
                   "-DACROSS=%d -DDOWN=%d -DPACKED_ROWS=%d",
                   8 * (int)work->cell_bytes, tiling.vector, is_for_cpu, shape->tile.rows,
                   shape->tile.unroll, shape->depth, tiling.across, tiling.down,
                   shape->packed_rows);
}

/* One column of results lies in memory as one row does, so its transpose is the same product. */
static void make_one_row(clp_products *products)
{
    const clp_products given = *products;
    if (given.layout.rows == 1)
        return;
    products->layout.rows = 1;
    products->layout.columns = given.layout.rows;
    products->layout.a = given.layout.b;
    products->layout.b = given.layout.a;
    products->a = given.b;
    products->b = given.a;
}

static void set_up_matvec(kernel_setup *work, const clp_engine *engine)
{
    const clp_device_limits *limits = &engine->device->limits;
    const int group_size = engine->schedule.group_size;
    const int vector =
        group_size == 1 ? engine->schedule.matmul.tile.vector_bytes / (int)work->cell_bytes : 1;
    make_one_row(&work->products);
    clp_gemm *job = &work->products.layout;
    if (group_size == 1) {
        const int64_t widest =
            clp_min(engine->schedule.widest_strip, limits->local_bytes / 2 / work->cell_bytes);
        const int64_t strips =
            clp_round_up(clp_divide_up(job->columns, widest),
                         clp_divide_up(limits->compute_units, clp_products_count(&work->products)));
        cut(job, 1, part_size(job->columns, strips, clp_max(vector, CLP_MATVEC_ROWS)));
    } else {
        cut(job, 1,
            job->b.depth_step == 1 ? CLP_MATVEC_ROWS : clp_min(CLP_MATVEC_COLUMNS, group_size));
    }
    work->scratch_cells =
        clp_max(job->strip, (int64_t)(group_size + CLP_MATVEC_PADDING) * CLP_MATVEC_ROWS);
    work->kernel = "matvec";
    work->source = clp_source_matvec;
    (void)snprintf(work->options, sizeof work->options,
                   "-DCELL_BITS=%d -DVECTOR=%d -DCPU_SCHEDULE=%d", 8 * (int)work->cell_bytes,
                   vector, group_size == 1);
}

static clplace_status launch(const kernel_setup *work, const clp_products *part, int64_t units,
                             clp_batch *batch)
{
    const float narrow[] = {(float)part->alpha, (float)part->beta};
    const bool is_narrow = part->type == CLPLACE_FLOAT32;
    const clp_argument arguments[] = {
        CLP_ARGUMENT(part->layout),
        is_narrow ? CLP_ARGUMENT(narrow[0]) : CLP_ARGUMENT(part->alpha),
        is_narrow ? CLP_ARGUMENT(narrow[1]) : CLP_ARGUMENT(part->beta),
        CLP_BUFFER_ARGUMENT(part->a),
        CLP_BUFFER_ARGUMENT(part->b),
        CLP_BUFFER_ARGUMENT(part->addend),
        CLP_BUFFER_ARGUMENT(part->target),
        {.size = (size_t)(work->scratch_cells * work->cell_bytes)},
    };
    const clp_program_spec spec = {
        .kernel = work->kernel, .source = work->source, .options = work->options};
    return clp_batch_launch(batch, &spec, arguments, CLP_COUNT(arguments), units);
}

/* A CPU's units are few and large, so a bound on its launches is met by taking fewer terms. */
static int64_t terms_per_launch(const clp_engine *engine, const clp_gemm *job, int64_t units)
{
    const clp_matmul_schedule *shape = &engine->schedule.matmul;
    const int64_t terms = clp_max(clp_min(job->depth, shape->launch_depth), 1);
    if (!engine->device->limits.is_cpu)
        return terms;
    const double block_work = (double)units * (double)(job->band * job->strip * shape->depth);
    const double blocks =
        fmax(floor(clp_engine_launch_work(engine, TERMS_AT_ONCE) / block_work), 1);
    return (int64_t)fmin((double)terms, blocks * shape->depth);
}

/* No launch gets more work than the schedule allows, and no unit more than its share of that. */
static clplace_status launch_all(const kernel_setup *work, clp_batch *batch)
{
    const clp_gemm *job = &work->products.layout;
    const int64_t units = clp_products_count(&work->products) * job->bands * job->strips;
    const int64_t terms = terms_per_launch(batch->engine, job, units);
    const double unit_work = (double)job->band * (double)job->strip * (double)terms;
    const int64_t at_once =
        clp_min(clp_engine_launch_units(batch->engine, TERMS_AT_ONCE, unit_work), 1 << 22);
    for (int64_t term = 0; term < clp_max(job->depth, 1); term += terms) {
        clp_products part = clp_products_terms(&work->products, term, terms);
        for (int64_t first = 0; first < units; first += at_once) {
            part.layout.first_unit = first;
            CLP_TRY(launch(work, &part, clp_min(at_once, units - first), batch));
        }
    }
    return CLPLACE_OK;
}

clplace_status clp_native_enqueue(const clp_products *products, clp_batch *batch)
{
    if (clp_batch_is_dry_run(batch) && !batch->work_count && !batch->engine->loop_limit)
        return CLPLACE_OK;
    kernel_setup work = {.products = *products,
                         .cell_bytes = (int64_t)clplace_type_size(products->type)};
    const bool is_vector = products->layout.rows == 1 || products->layout.columns == 1;
    (is_vector ? set_up_matvec : set_up_matmul)(&work, batch->engine);
    const clp_family family = is_vector                           ? CLP_FAMILY_MATVEC
                              : products->type == CLPLACE_FLOAT64 ? CLP_FAMILY_MATMUL_DOUBLE
                                                                  : CLP_FAMILY_MATMUL;
    clp_batch_note(batch, family, work.cell_bytes, clp_products_work(products));

    const int64_t local_bytes = batch->engine->device->limits.local_bytes;
    if (work.scratch_cells * work.cell_bytes > local_bytes)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "%s needs more than the device's %d bytes of local memory", work.kernel,
                        (int)local_bytes);
    return launch_all(&work, batch);
}
