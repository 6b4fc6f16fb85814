#include "raster/quantities.h"

#include "base/text.h"
#include "message.h"
#include "raster/geometry.h"

#include <stdlib.h>

cli_difference cli_quantity_compare_on(const cli_ground *ground, const cli_quantity *a,
                                       const cli_quantity *b)
{
    cli_difference found = cli_quantity_compare(a, b);
    if (*found.text || !ground || !*a->unit == !*b->unit)
        return found;
    const double assumed = cli_height_unit_of(ground, "");
    const double named = cli_height_unit_of(ground, *a->unit ? a->unit : b->unit);
    if (!cli_is_same_length(assumed, named > 0 ? named : 1))
        clp_text_append(found.text, sizeof found.text,
                        "unit (%s and %s; without one, heights count as %.4g m)",
                        *a->unit ? a->unit : "none", *b->unit ? b->unit : "none", assumed);
    return found;
}

static clplace_status check_all(const cli_tile_quantities *list, const cli_ground *ground)
{
    const cli_tile_quantity *reference = cli_tile_quantities_reference(list->items, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const cli_tile_quantity *other = &list->items[i];
        const cli_difference difference =
            cli_quantity_compare_on(ground, &reference->quantity, &other->quantity);
        if (*difference.text)
            return cli_fail("'%s' and '%s' differ in %s; " CLI_CONVERT_ADVICE, reference->tile.path,
                            other->tile.path, difference.text);
    }
    return CLPLACE_OK;
}

/* A window spans twice the halo. One that wraps may join any two cells along its axis. */
static bool may_share_a_window(cli_rectangle a, cli_rectangle b, const cli_halo *halo)
{
    const cli_rectangle between = cli_rectangle_overlap(a, b);
    return (halo->wraps[0] || between.top - between.bottom < 2 * halo->reach[0] ||
            between.top < between.bottom) &&
           (halo->wraps[1] || between.left - between.right < 2 * halo->reach[1] ||
            between.left < between.right);
}

/* A tile that names no unit counts as different here, since it could link two that name theirs. */
static bool are_differences_apart(const cli_tile_quantities *list, const cli_halo *halo)
{
    const cli_tile_quantity *end = list->items + list->count;
    for (const cli_tile_quantity *a = list->items; a < end; a++) {
        for (const cli_tile_quantity *b = a + 1; b < end; b++) {
            if (may_share_a_window(a->tile.area, b->tile.area, halo) &&
                (!*a->quantity.unit != !*b->quantity.unit ||
                 *cli_quantity_compare(&a->quantity, &b->quantity).text))
                return false;
        }
    }
    return true;
}

static clplace_status check_tiles(cli_tile_quantities *list, const cli_cell_use *use)
{
    /* A formula gives each cell's result in that cell's own unit. */
    for (size_t i = 0; i < list->count && cli_halo_is_empty(&use->halo) && !use->ground; i++)
        *list->items[i].quantity.unit = '\0';
    const clplace_status status = check_all(list, use->ground);
    if (status == CLPLACE_OK ||
        (!use->applies_scale && !use->has_context && are_differences_apart(list, &use->halo)))
        return CLPLACE_OK;
    clp_error_prefix("its tiles do not match");
    return status;
}

static clplace_status list_quantities(cli_source *source, int data_band, const cli_rectangle *areas,
                                      int area_count, cli_tile_quantities *list)
{
    if (!source->format->list_quantities)
        return CLPLACE_OK;
    return source->format->list_quantities(source, cli_raster_band_of(&source->raster, data_band),
                                           areas, area_count, list);
}

clplace_status cli_quantity_find(cli_source *source, int data_band, const cli_cell_use *use,
                                 cli_quantity *found)
{
    const cli_rectangle everywhere = {0, 0, INT64_MAX, INT64_MAX};
    cli_tile_quantities list = {0};
    clplace_status status = list_quantities(source, data_band, &everywhere, 1, &list);
    const cli_tile_quantity *reference = cli_tile_quantities_reference(list.items, list.count);
    *found = reference ? reference->quantity : CLI_PLAIN_QUANTITY;
    /* Without a ground, tiles may differ where no window joins them. They then have no one unit. */
    for (size_t i = 0; reference && i < list.count && !use->ground; i++) {
        if (*cli_quantity_compare(&reference->quantity, &list.items[i].quantity).text)
            *found->unit = '\0';
    }
    if (status == CLPLACE_OK)
        status = check_tiles(&list, use); /* This may clear the list's units. */
    free(list.items);
    return status;
}

/* Some tools that merge tiles drop their unit, and some their scale too. The input's then hold. */
static void restore_what_was_dropped(cli_tile_quantities *list, const cli_quantity *own)
{
    bool has_unit = false;
    bool has_scale = false;
    for (size_t i = 0; i < list->count; i++) {
        has_unit |= *list->items[i].quantity.unit != '\0';
        has_scale |= cli_quantity_is_scaled(&list->items[i].quantity);
    }
    for (size_t i = 0; i < list->count && !has_unit; i++) {
        cli_quantity *quantity = &list->items[i].quantity;
        if (has_scale)
            memcpy(quantity->unit, own->unit, sizeof own->unit);
        else
            *quantity = *own;
    }
}

static clplace_status check_around(const cli_context *context, const cli_halo_parts *around,
                                   const cli_cell_use *use, const cli_quantity *own,
                                   cli_tile_quantities *theirs)
{
    restore_what_was_dropped(theirs, own);
    cli_tile_quantities read = {0};
    clplace_status status = cli_tile_quantities_add(
        &read, (cli_tile_quantity){{context->input->path, context->place}, *own});
    for (size_t i = 0; i < theirs->count && status == CLPLACE_OK; i++) {
        if (cli_parts_meet(around, theirs->items[i].tile.area))
            status = cli_tile_quantities_add(&read, theirs->items[i]);
    }
    if (status == CLPLACE_OK)
        status = check_all(&read, use->ground);
    free(read.items);
    return status;
}

clplace_status cli_quantity_check_mosaic(const cli_context *context, int data_band,
                                         const cli_cell_use *use, const cli_quantity *own)
{
    const cli_halo_parts around =
        cli_halo_around(&use->halo, context->place, context->mosaic->raster.shape);
    /* The tiles under the input are never read, but they show whether the mosaic's tiles agree. */
    cli_rectangle areas[1 + CLI_MAX_HALO_PARTS] = {context->place};
    memcpy(areas + 1, around.parts, sizeof around.parts);
    cli_tile_quantities theirs = {0};
    clplace_status status =
        list_quantities(context->mosaic, data_band, areas, 1 + around.count, &theirs);
    if (status == CLPLACE_OK)
        status = check_around(context, &around, use, own, &theirs);
    free(theirs.items);
    return status;
}
