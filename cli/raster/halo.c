#include "raster/halo.h"

#include "base/region.h"

static void add_part(cli_halo_parts *list, cli_rectangle part)
{
    if (!cli_rectangle_is_empty(part))
        list->parts[list->count++] = part;
}

static void add_sides(cli_halo_parts *list, cli_rectangle tile, cli_rectangle area)
{
    const cli_rectangle core = cli_rectangle_overlap(tile, area);
    if (cli_rectangle_is_empty(core)) {
        add_part(list, area);
        return;
    }
    add_part(list, (cli_rectangle){area.top, area.left, core.top, area.right});
    add_part(list, (cli_rectangle){core.top, area.left, core.bottom, core.left});
    add_part(list, (cli_rectangle){core.top, core.right, core.bottom, area.right});
    add_part(list, (cli_rectangle){core.bottom, area.left, area.bottom, area.right});
}

bool cli_parts_meet(const cli_halo_parts *list, cli_rectangle area)
{
    for (int i = 0; i < list->count; i++) {
        if (cli_rectangles_meet(list->parts[i], area))
            return true;
    }
    return false;
}

cli_halo_parts cli_parts_around(cli_rectangle tile, cli_rectangle area)
{
    cli_halo_parts list = {0};
    add_sides(&list, tile, area);
    return list;
}

/* Along one axis: the span around the tile, and the span at the far edge that a wrap adds. */
typedef struct spans {
    int64_t start[2], end[2];
} spans;

static spans spans_of(int64_t start, int64_t end, int64_t reach, bool wraps, int64_t length)
{
    start -= reach;
    end += reach;
    if (wraps && end - start >= length)
        return (spans){{0, 0}, {length, 0}};
    spans found = {{clp_max(start, 0), 0}, {clp_min(end, length), 0}};
    if (wraps && start < 0) {
        found.start[1] = length + start;
        found.end[1] = length;
    } else if (wraps && end > length) {
        found.end[1] = end - length;
    }
    return found;
}

cli_halo_parts cli_halo_around(const cli_halo *halo, cli_rectangle tile, const int64_t shape[2])
{
    const spans rows = spans_of(tile.top, tile.bottom, halo->reach[0], halo->wraps[0], shape[0]);
    const spans columns = spans_of(tile.left, tile.right, halo->reach[1], halo->wraps[1], shape[1]);
    cli_halo_parts list = {0};
    for (int i = 0; i < 2; i++) {
        for (int k = 0; k < 2; k++)
            add_sides(
                &list, tile,
                (cli_rectangle){rows.start[i], columns.start[k], rows.end[i], columns.end[k]});
    }
    return list;
}
