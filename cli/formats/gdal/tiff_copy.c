#include "formats/gdal/tiff_copy.h"

#include "base/error.h"
#include "formats/gdal/tiff.h"
#include "formats/gdal/tiff_chain.h"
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
        CLP_TRY(cli_gdal_check(GDALFlushRasterCache(GDALGetRasterBand(page, i)) == CE_None));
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

/* GDAL walks the whole chain to append a page. So until the end, the header names only the last. */
static clplace_status append_pages(page_copy *copy, const cli_tiff_chain *whole)
{
    while (++copy->index < copy->plan->source->raster.shape[0]) {
        CLP_TRY(cli_tiff_create_page(copy->path, copy->plan, copy->index, copy->page));
        CLP_TRY(fill_page(copy));
        CLP_TRY(shorten_chain(copy->path));
    }
    return cli_tiff_chain_start_at(whole, whole->first);
}

clplace_status cli_tiff_copy_pages(const cli_sink *sink, GDALDatasetH scratch, GDALDatasetH *page)
{
    page_copy copy = {&sink->plan, sink->staging->path, scratch, page, 0};
    CLP_TRY(fill_page(&copy));
    if (sink->plan.source->raster.rank == 2)
        return CLPLACE_OK;
    cli_tiff_chain whole;
    clplace_status status = cli_tiff_chain_open(&whole, copy.path, "r+b");
    if (status == CLPLACE_OK)
        status = append_pages(&copy, &whole);
    cli_tiff_chain_close(&whole);
    return status;
}
