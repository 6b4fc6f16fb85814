#include "formats/gdal/tiff_pages.h"

#include "base/text.h"
#include "formats/gdal/tiff_inks.h"
#include "message.h"

#include <cpl_minixml.h>
#include <inttypes.h>
#include <stdlib.h>

#define SPARSE_PREFIX "/vsisparse/"

static bool is_power_of_two(int64_t count)
{
    return (count & (count - 1)) == 0;
}

static clplace_status add_directory(cli_tiff_pages *pages, const cli_tiff_directory *directory)
{
    if (directory->is_page && is_power_of_two(pages->count)) {
        cli_tiff_page *list = realloc(pages->list, (size_t)(2 * pages->count + 1) * sizeof *list);
        if (!list)
            return clp_fail_host_memory();
        pages->list = list;
    }
    if (directory->is_page)
        pages->list[pages->count++] =
            (cli_tiff_page){.number = pages->directory_count, .offset = directory->offset};
    if (pages->count > 0)
        pages->list[pages->count - 1].link = directory->link;
    if (pages->directory_count++ == 0)
        pages->metamorph_planes = directory->planes;
    return CLPLACE_OK;
}

/* A loop is found as Brent does: it comes back to a landmark that moves on ever more rarely. */
static clplace_status walk(cli_tiff_pages *pages)
{
    uint64_t landmark = 0;
    for (cli_tiff_directory directory = {.next = pages->chain.first}; directory.next;) {
        if (directory.next == landmark)
            return cli_fail("the file is damaged: its TIFF directories form a loop");
        landmark = is_power_of_two(pages->directory_count) ? directory.next : landmark;
        CLP_TRY(cli_tiff_chain_read(&pages->chain, directory.next, &directory));
        CLP_TRY(add_directory(pages, &directory));
    }
    if (VSIFSeekL(pages->chain.file, 0, SEEK_END) != 0)
        return cli_fail_errno();
    pages->file_size = VSIFTellL(pages->chain.file);
    return CLPLACE_OK;
}

clplace_status cli_tiff_pages_list(cli_tiff_pages *pages, GDALDatasetH *first)
{
    const char *name = GDALGetDescription(*first);
    if (!cli_gdal_is_driver(GDALGetDatasetDriver(*first), "GTiff") ||
        STARTS_WITH_CI(name, "GTIFF_DIR:"))
        return CLPLACE_OK;
    const bool is_raw = STARTS_WITH_CI(name, CLI_TIFF_RAW_PREFIX);
    pages->path = CPLStrdup(name + (is_raw ? strlen(CLI_TIFF_RAW_PREFIX) : 0));
    pages->is_raw = is_raw || cli_tiff_has_inks(*first);
    clplace_status status = cli_tiff_chain_open(&pages->chain, pages->path, "rb");
    if (status == CLPLACE_OK)
        status = walk(pages);
    cli_tiff_chain_close(&pages->chain);
    if (status != CLPLACE_OK || pages->count == 0 || pages->list[0].number == 0)
        return status;
    CLP_TRY(cli_gdal_close(first));
    CLP_TRY(cli_tiff_pages_open(pages, 0, first));
    /* The view's own name leads nowhere once it is open. */
    GDALSetDescription(
        *first, CPLSPrintf("GTIFF_DIR:%d:%s", (int)cli_tiff_pages_number(pages, 0), pages->path));
    return CLPLACE_OK;
}

void cli_tiff_pages_clear(cli_tiff_pages *pages)
{
    CPLFree(pages->path);
    free(pages->list);
    *pages = (cli_tiff_pages){0};
}

/* ImageJ saves a stack of more than 4 GiB so. */
static bool find_planes_behind(cli_tiff_pages *pages, GDALDatasetH first, int64_t planes)
{
    GDALRasterBandH band = GDALGetRasterBand(first, 1);
    int64_t block[2];
    cli_gdal_block(first, 2, block);
    const char *offset = GDALGetMetadataItem(band, "BLOCK_OFFSET_0_0", "TIFF");
    if (pages->directory_count > 1 || !offset || block[1] != GDALGetRasterXSize(first) ||
        GDALGetMetadataItem(first, "COMPRESSION", "IMAGE_STRUCTURE") ||
        GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE"))
        return false;
    const uint64_t start = strtoull(offset, NULL, 10);
    const double size = (double)block[1] * GDALGetRasterYSize(first) * GDALGetRasterCount(first) *
                        GDALGetDataTypeSizeBytes(GDALGetRasterDataType(band));
    const double end = (double)start + size * (double)planes;
    const double directory = (double)pages->list[0].offset;
    if (end > (double)pages->file_size || (directory >= (double)start && directory < end))
        return false;
    pages->plane_offset = start;
    pages->plane_size = (uint64_t)size;
    pages->count = planes;
    return true;
}

clplace_status cli_tiff_pages_require(cli_tiff_pages *pages, GDALDatasetH first, int64_t planes)
{
    if (planes <= pages->count || find_planes_behind(pages, first, planes))
        return CLPLACE_OK;
    return cli_fail("it describes %" PRId64 " planes but has %" PRId64 ", so it is cut off or is "
                    "a part of a stack; to take a page alone, name it as in 'GTIFF_DIR:1:%s'",
                    planes, pages->count, pages->path);
}

/* GDAL's description of a file that is pieced together, and how far that has got. */
typedef struct patchwork {
    const char *path;
    CPLXMLNode *root;
    uint64_t end;
} patchwork;

static void add_number(CPLXMLNode *parent, const char *name, uint64_t value)
{
    (void)CPLCreateXMLElementAndValue(parent, name, CPLSPrintf(CPL_FRMT_GUIB, (GUIntBig)value));
}

static CPLXMLNode *add_region(patchwork *work, const char *kind, uint64_t size)
{
    CPLXMLNode *region = CPLCreateXMLNode(work->root, CXT_Element, kind);
    add_number(region, "DestinationOffset", work->end);
    add_number(region, "RegionLength", size);
    work->end += size;
    return region;
}

static void add_bytes_from(patchwork *work, uint64_t source, uint64_t size)
{
    CPLXMLNode *region = add_region(work, "SubfileRegion", size);
    add_number(region, "SourceOffset", source);
    /* XML would lose the spaces at the start of a name. */
    (void)CPLCreateXMLElementAndValue(
        region, "Filename", CPLSPrintf("%s%s", *work->path == '/' ? "" : "./", work->path));
}

static void keep_bytes_until(patchwork *work, uint64_t end)
{
    add_bytes_from(work, work->end, end - work->end);
}

static void show_only_page(patchwork *work, const cli_tiff_chain *chain, const cli_tiff_page *page)
{
    uint8_t link[8];
    cli_tiff_chain_encode(chain, page->offset, link);
    keep_bytes_until(work, chain->offset_size);
    for (size_t i = 0; i < chain->offset_size; i++)
        add_number(add_region(work, "ConstantRegion", 1), "Value", link[i]);
    keep_bytes_until(work, page->link);
    add_number(add_region(work, "ConstantRegion", chain->offset_size), "Value", 0);
}

static CPLXMLNode *describe_view(const cli_tiff_pages *pages, int64_t index)
{
    patchwork work = {pages->path, CPLCreateXMLNode(NULL, CXT_Element, "VSISparseFile"), 0};
    add_number(work.root, "Length", pages->file_size);
    if (pages->plane_size) {
        keep_bytes_until(&work, pages->plane_offset);
        add_bytes_from(&work, pages->plane_offset + (uint64_t)index * pages->plane_size,
                       pages->plane_size);
    } else {
        show_only_page(&work, &pages->chain, &pages->list[index]);
    }
    keep_bytes_until(&work, pages->file_size);
    return work.root;
}

GDALDatasetH cli_tiff_open_alone(const char *name, unsigned flags)
{
    static const char *const drivers[] = {"GTiff", NULL};
    static const char *const no_sidecars[] = {"", NULL};
    return GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR | flags, drivers, NULL,
                      no_sidecars);
}

/* GDAL gets a view of the file in which this is the only page, so that it reads no other. */
clplace_status cli_tiff_pages_open(const cli_tiff_pages *pages, int64_t index, GDALDatasetH *page)
{
    char name[96] = "";
    clp_text_append(name, sizeof name, "%s" SPARSE_PREFIX "/vsimem/%p page %" PRId64,
                    pages->is_raw ? CLI_TIFF_RAW_PREFIX : "", (const void *)pages,
                    cli_tiff_pages_number(pages, index));
    const char *view_path = strstr(name, "/vsimem/");
    CPLXMLNode *view = describe_view(pages, index);
    *page = CPLSerializeXMLTreeToFile(view, view_path) ? cli_tiff_open_alone(name, 0) : NULL;
    CPLDestroyXMLNode(view);
    (void)VSIUnlink(view_path);
    return cli_gdal_check_leniently(*page != NULL);
}

int64_t cli_tiff_pages_number(const cli_tiff_pages *pages, int64_t index)
{
    return 1 + (pages->plane_size ? index : pages->list[index].number);
}
