#include "formats/gdal/stack.h"

#include "base/error.h"
#include "base/region.h"
#include "formats/gdal/source.h"

#define DESCRIPTION "TIFFTAG_IMAGEDESCRIPTION"

const char *cli_tiff_description(GDALDatasetH page)
{
    const char *text = GDALGetMetadataItem(page, DESCRIPTION, NULL);
    return text ? text : "";
}

static const cli_stack_dialect *dialect_of(GDALDatasetH page)
{
    static const cli_stack_dialect *const dialects[] = {&cli_imagej_dialect, &cli_shaped_dialect,
                                                        &cli_ome_dialect};
    for (size_t i = 0; i < CLP_COUNT(dialects); i++) {
        if (dialects[i]->recognizes(cli_tiff_description(page)))
            return dialects[i];
    }
    return NULL;
}

bool cli_tiff_has_intensities(GDALDatasetH page)
{
    const cli_stack_dialect *dialect = dialect_of(page);
    return dialect && dialect->has_intensities;
}

bool cli_tiff_needs_adjacent_planes(GDALDatasetH first)
{
    const cli_stack_dialect *dialect = dialect_of(first);
    return dialect && dialect->has_adjacent_planes &&
           !GDALGetMetadataItem(first, "COMPRESSION", "IMAGE_STRUCTURE");
}

clplace_status cli_stack_arrange(const cli_stack_reading *reading, const cli_scene *scenes,
                                 size_t scene_count, const int64_t *plane_pages)
{
    int64_t planes = 0;
    for (size_t i = 0; i < scene_count; i++)
        planes += clp_min(cli_scene_planes(&scenes[i]), INT64_MAX - planes);
    CLP_TRY(cli_tiff_pages_require(&reading->stack->pages, reading->first, planes));
    if (planes == reading->stack->pages.count)
        return cli_axes_arrange(reading->axes, scenes, scene_count, plane_pages);
    /* Single pictures that were joined into a file are a plain stack. */
    reading->axes->is_unclear |= planes > 1;
    return CLPLACE_OK;
}

clplace_status cli_tiff_stack_read(cli_tiff_stack *stack, GDALDatasetH *first, cli_axes *axes)
{
    cli_tiff_pages *pages = &stack->pages;
    CLP_TRY(cli_tiff_pages_list(pages, first));
    const cli_stack_dialect *dialect = pages->count > 0 ? dialect_of(*first) : NULL;
    if (dialect) {
        /* GDAL's own text lives only until more metadata are read. */
        char *text = CPLStrdup(cli_tiff_description(*first));
        const clplace_status status =
            dialect->read(&(cli_stack_reading){stack, *first, axes}, text);
        CPLFree(text);
        return status;
    }
    if (pages->count != 1 || pages->metamorph_planes < 2)
        return CLPLACE_OK;
    axes->is_unclear = true; /* They may be depths or times. */
    return cli_tiff_pages_require(pages, *first, (int64_t)(pages->metamorph_planes & INT64_MAX));
}

void cli_tiff_stack_clear(cli_tiff_stack *stack)
{
    cli_tiff_pages_clear(&stack->pages);
    CPLFree(stack->description);
    stack->description = NULL;
}

bool cli_stack_changes_values(const cli_sink_plan *plan)
{
    return plan->is_difference || plan->is_picture || plan->offset_gain != 1;
}

static clplace_status set_description(GDALDatasetH output, const char *text)
{
    return cli_gdal_check(GDALSetMetadataItem(output, DESCRIPTION, text, NULL) == CE_None);
}

clplace_status cli_tiff_stack_describe(GDALDatasetH output, const cli_sink_plan *plan, int64_t page)
{
    const cli_stack_dialect *dialect = dialect_of(output);
    if (!dialect)
        return CLPLACE_OK;
    /* Only a source that GDAL reads can have given the output a description. */
    const char *text = ((const cli_gdal_source *)plan->source)->stack.description;
    if (!text || cli_sink_band_count(plan) != plan->source->raster.band_count)
        return set_description(output, NULL);
    if (!dialect->update)
        return page == 0 ? set_description(output, text) : CLPLACE_OK;
    char *updated = page == 0 ? dialect->update(text, plan) : NULL;
    const clplace_status status = set_description(output, updated);
    CPLFree(updated);
    return status;
}
