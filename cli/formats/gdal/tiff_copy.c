#include "formats/gdal/tiff_copy.h"

#include "base/error.h"
#include "formats/gdal/stack.h"
#include "formats/gdal/tiff.h"
#include "formats/gdal/tiff_inks.h"
#include "formats/walk.h"

typedef struct page_copy {
    const cli_sink_plan *plan;
    const char *path;
    GDALDatasetH scratch;
    GDALDatasetH *page;
    int64_t index;
} page_copy;

static clplace_status copy_window(const page_copy *copy, GDALRasterBandH from, GDALRasterBandH to,
                                  const cli_box *box, void *cells)
{
    const GDALDataType type = GDALGetRasterDataType(from);
    cli_window below = cli_window_of(box, 2);
    below.y += (int)copy->index * GDALGetRasterYSize(*copy->page);
    CLP_TRY(cli_gdal_transfer(from, GF_Read, below, type, cells));
    return cli_gdal_transfer(to, GF_Write, cli_window_of(box, 2), type, cells);
}

static clplace_status copy_box(void *user, const cli_box *box, void *cells)
{
    const page_copy *copy = user;
    GDALDatasetH page = *copy->page;
    const int band_count = GDALGetRasterCount(page);
    for (int i = 1; i <= band_count; i++)
        CLP_TRY(copy_window(copy, GDALGetRasterBand(copy->scratch, i), GDALGetRasterBand(page, i),
                            box, cells));
    for (int i = 1; i <= band_count; i++)
        CLP_TRY(cli_gdal_require(GDALFlushRasterCache(GDALGetRasterBand(page, i)) == CE_None,
                                 "write its cells"));
    if (!copy->plan->has_mask)
        return CLPLACE_OK;
    return copy_window(copy, GDALGetMaskBand(GDALGetRasterBand(copy->scratch, 1)),
                       GDALGetMaskBand(GDALGetRasterBand(page, 1)), box, cells);
}

static clplace_status fill_page(page_copy *copy)
{
    const cli_sink_plan *plan = copy->plan;
    cli_raster page = {.rank = 2,
                       .shape = {GDALGetRasterYSize(*copy->page), GDALGetRasterXSize(*copy->page)}};
    cli_gdal_block(*copy->page, 2, page.block);
    CLP_TRY(cli_walk(&page, page.block, cli_sink_band_count(plan) * clplace_type_size(plan->type),
                     copy_box, copy));
    return cli_gdal_close(copy->page);
}

static clplace_status skip_first_page(const cli_tiff_chain *chain)
{
    cli_tiff_directory first;
    CLP_TRY(cli_tiff_chain_read(chain, chain->first, &first));
    return cli_tiff_chain_start_at(chain, first.next);
}

/* The file is opened anew, because a buffer would still hold what GDAL has since replaced. */
static clplace_status shorten_chain(const char *path)
{
    cli_tiff_chain chain;
    clplace_status status = cli_tiff_chain_open(&chain, path, "r+b");
    if (status == CLPLACE_OK)
        status = skip_first_page(&chain);
    cli_tiff_chain_close(&chain);
    return status;
}

static clplace_status append_page(page_copy *copy)
{
    CLP_TRY(cli_tiff_create_page(copy->path, copy->plan, copy->index, copy->page));
    CLP_TRY(fill_page(copy));
    return shorten_chain(copy->path);
}

static clplace_status append_directory(page_copy *copy)
{
    CLP_TRY(cli_tiff_create_page(copy->path, copy->plan, copy->index, copy->page));
    CLP_TRY(cli_gdal_close(copy->page));
    return shorten_chain(copy->path);
}

static clplace_status fill_directory(page_copy *copy)
{
    *copy->page =
        cli_tiff_open_alone(CPLSPrintf(CLI_TIFF_RAW_PREFIX "%s", copy->path), GDAL_OF_UPDATE);
    CLP_TRY(cli_gdal_require(*copy->page != NULL, "open one of its pages"));
    CLP_TRY(fill_page(copy));
    return shorten_chain(copy->path);
}

/* GDAL would walk the whole chain for each page. So meanwhile, the header skips those before. */
static clplace_status for_each_page(page_copy *copy, int64_t first,
                                    clplace_status (*act)(page_copy *))
{
    cli_tiff_chain whole;
    clplace_status status = cli_tiff_chain_open(&whole, copy->path, "r+b");
    const int64_t count = copy->plan->source->raster.shape[0];
    for (copy->index = first; status == CLPLACE_OK && copy->index < count; copy->index++)
        status = act(copy);
    if (status == CLPLACE_OK)
        status = cli_tiff_chain_start_at(&whole, whole.first);
    cli_tiff_chain_close(&whole);
    return status;
}

static clplace_status write_directories_first(page_copy *copy)
{
    CLP_TRY(cli_gdal_close(copy->page));
    CLP_TRY(cli_tiff_create_page(copy->path, copy->plan, 0, copy->page));
    CLP_TRY(cli_gdal_close(copy->page));
    CLP_TRY(for_each_page(copy, 1, append_directory));
    return for_each_page(copy, 0, fill_directory);
}

clplace_status cli_tiff_copy_pages(const cli_sink *sink, GDALDatasetH scratch, GDALDatasetH *page)
{
    cli_sink_plan plan = sink->plan;
    page_copy copy = {&plan, sink->staging->path, scratch, page, 0};
    if (plan.source->raster.rank == 2)
        return fill_page(&copy);
    if (!cli_tiff_needs_adjacent_planes(*page)) {
        CLP_TRY(fill_page(&copy));
        return for_each_page(&copy, 1, append_page);
    }
    char **options = CSLSetNameValue(cli_gdal_options(&plan), "SPARSE_OK", "YES");
    plan.options = (const char *const *)options;
    const clplace_status status = write_directories_first(&copy);
    CSLDestroy(options);
    return status;
}
