/* clplace matmul: the product of two NPY files. */
#include "base/text.h"
#include "commands/commands.h"
#include "formats/commit.h"
#include "formats/npy.h"
#include "json.h"
#include "message.h"
#include "raster/report.h"
#include "redirect.h"

#include <clplace/matmul.h>

#include <stdlib.h>
#include <unistd.h>

enum {
    A,
    B,
    C,
    MATRICES
};

typedef struct request {
    bool transpose_a;
    bool transpose_b;
    bool overwrite;
    clplace_backend backend;
    clplace_split split;
} request;

typedef struct matrix {
    cli_source *source; /* for C, only a description */
    void *cells;
    clplace_array *array;
} matrix;

typedef struct job {
    const char *paths[MATRICES];
    matrix matrices[MATRICES];
    cli_source product;
    clplace_matmul_options options;
    clplace_runtime *runtime;
    clplace_report report;
    cli_staging staging;
    cli_sink *sink;
} job;

static clplace_status read_backend(const char *text, void *field)
{
    static const char *const names[] = {[CLPLACE_BACKEND_AUTO] = "auto",
                                        [CLPLACE_BACKEND_NATIVE] = "native",
                                        [CLPLACE_BACKEND_CLBLAST] = "clblast"};
    const int backend = clp_text_find(text, names, CLP_COUNT(names));
    if (backend < 0)
        return clp_fail_argument("unknown back end '%s'; expected auto, native or clblast", text);
    *(clplace_backend *)field = (clplace_backend)backend;
    return CLPLACE_OK;
}

static const cli_option options[] = {
    {"transpose-a", NULL, "swap the last two axes of A", cli_read_flag,
     offsetof(request, transpose_a)},
    {"transpose-b", NULL, "swap the last two axes of B", cli_read_flag,
     offsetof(request, transpose_b)},
    {"backend", "NAME", "auto (default), native or clblast", read_backend,
     offsetof(request, backend)},
    CLI_SPLIT_OPTION(offsetof(request, split)),
    {"overwrite", NULL, "replace an existing output", cli_read_flag, offsetof(request, overwrite)},
};

static clplace_status about_file(const job *work, int index, clplace_status status)
{
    if (status == CLPLACE_OK)
        return status;
    if (index == C)
        cli_staging_tidy_message(&work->staging);
    clp_error_prefix("cannot %s '%s'", index == C ? "write" : "read", work->paths[index]);
    return status;
}

/*
 * The total is checked before any page is touched, because Linux overcommits and would kill the
 * process later.
 */
static clplace_status allocate(matrix *held, double *total_bytes)
{
    const cli_raster *raster = &held->source->raster;
    const cli_box whole = cli_raster_whole(raster);
    const size_t count = (size_t)cli_box_cells(&whole, raster->rank);
    const double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    *total_bytes += (double)count * (double)clplace_type_size(raster->type);
    if (present > 0 && *total_bytes > present)
        return cli_fail("the matrices need at least %.1f GiB of memory, and there are %.1f GiB",
                        *total_bytes / 0x1p30, present / 0x1p30);
    held->cells = calloc(count + 1, clplace_type_size(raster->type));
    if (!held->cells)
        return clp_fail_host_memory();
    return clplace_array_wrap(held->cells, raster->type, raster->rank, raster->shape, NULL,
                              &held->array);
}

static clplace_status open_factor(const char *path, matrix *factor, double *total_bytes)
{
    CLP_TRY(cli_source_open(path, &factor->source));
    if (factor->source->format != &cli_npy_format)
        return cli_fail("it is not an NPY file");
    return allocate(factor, total_bytes);
}

/* Shapes are checked before any cell is read. */
static clplace_status prepare(job *work)
{
    matrix *matrices = work->matrices;
    double total_bytes = 0;
    if (!cli_npy_format.writes(cli_path_extension(work->paths[C])))
        return about_file(work, C, clp_fail_argument("its name must end in .npy"));
    for (int i = A; i <= B; i++)
        CLP_TRY(about_file(work, i, open_factor(work->paths[i], &matrices[i], &total_bytes)));

    cli_raster *raster = &work->product.raster;
    *raster = (cli_raster){.type = matrices[A].source->raster.type, .band_count = 1};
    matrices[C].source = &work->product;
    CLP_TRY(clplace_matmul_shape(matrices[A].array, matrices[B].array, &work->options,
                                 &raster->rank, raster->shape));
    return allocate(&matrices[C], &total_bytes);
}

static clplace_status read_factor(const matrix *factor)
{
    cli_source *source = factor->source;
    const cli_box whole = cli_raster_whole(&source->raster);
    return source->format->read(source, 0, &whole, source->raster.type, factor->cells);
}

static clplace_status multiply(job *work)
{
    const matrix *matrices = work->matrices;
    const cli_redirect redirect = cli_redirect_begin();
    return cli_redirect_end(redirect,
                            clplace_matmul(work->runtime, 1, matrices[A].array, matrices[B].array,
                                           0, matrices[C].array, &work->options, &work->report));
}

static clplace_status plan_product(const job *work, cli_candidates *table)
{
    const matrix *matrices = work->matrices;
    clplace_plan *plan = NULL;
    CLP_TRY(clplace_plan_matmul(work->runtime, 1, matrices[A].array, matrices[B].array, 0,
                                matrices[C].array, &work->options, &plan));
    return cli_candidates_add_plan(table, plan);
}

static clplace_status write_product(job *work)
{
    const cli_sink_plan plan = {.source = &work->product,
                                .type = work->product.raster.type,
                                .options = (const char *const[]){NULL}};
    const cli_box whole = cli_raster_whole(&work->product.raster);
    CLP_TRY(cli_npy_format.create(&plan, &work->staging, &work->sink));
    CLP_TRY(cli_npy_format.write(work->sink, 0, &whole, work->matrices[C].cells));
    CLP_TRY(cli_npy_format.finish(work->sink));
    return cli_staging_commit(&work->staging);
}

static clplace_status print_report(const job *work, const cli_common *common)
{
    const clplace_report *report = &work->report;
    if (common->verbose && *report->devices)
        cli_message("wrote '%s': %.3f s on %s with the %s back end, %.3f s for programs",
                    work->paths[C], report->seconds, report->devices, report->backend,
                    report->build_seconds);
    if (!common->json)
        return CLPLACE_OK;
    json_t *object = cli_report_json(report);
    json_t *backend = cli_json_text(*report->backend ? report->backend : NULL);
    if (json_object_set_new(object, "backend", backend) != 0) {
        json_decref(object);
        return clp_fail_host_memory();
    }
    return cli_json_print(object);
}

static clplace_status execute(job *work, cli_call *call, cli_candidates *table)
{
    request asked = {0};
    CLP_TRY(cli_parse(call, &asked, work->paths, MATRICES));
    if (!work->paths[C])
        return clp_fail_argument("expected A.npy, B.npy and C.npy; see 'clplace matmul --help'");
    work->options.transpose_a = asked.transpose_a;
    work->options.transpose_b = asked.transpose_b;
    work->options.backend = asked.backend;
    work->options.split = asked.split;

    CLP_TRY(cli_runtime_open(&call->common, &work->runtime));
    CLP_TRY(prepare(work));
    if (table)
        return plan_product(work, table);
    CLP_TRY(about_file(work, C, cli_staging_open(&work->staging, work->paths[C], asked.overwrite)));
    for (int i = A; i <= B; i++)
        CLP_TRY(about_file(work, i, read_factor(&work->matrices[i])));
    CLP_TRY(multiply(work));
    CLP_TRY(about_file(work, C, write_product(work)));
    if (!call->common.quiet)
        cli_warnings_print();
    return print_report(work, &call->common);
}

clplace_status cli_run_matmul(cli_call *call, cli_candidates *table)
{
    job work = {.options = clplace_matmul_options_default(), .report = clplace_report_default()};
    const clplace_status status = execute(&work, call, table);
    cli_sink_close(work.sink);
    cli_staging_close(&work.staging);
    for (int i = 0; i < MATRICES; i++) {
        clplace_array_release(work.matrices[i].array);
        free(work.matrices[i].cells);
    }
    cli_source_close(work.matrices[A].source);
    cli_source_close(work.matrices[B].source);
    clplace_runtime_release(work.runtime);
    return status;
}

static clplace_status run(cli_call *call)
{
    return cli_run_matmul(call, NULL);
}

const cli_command cli_matmul_command = {
    .name = "matmul",
    .summary = "multiply two matrices, or batches of them, in NPY files",
    .usage = "[OPTIONS] A.npy B.npy C.npy",
    .common = CLI_TAKES_ALL,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};
