#include "folder/adjacency.h"

#include "base/region.h"
#include "base/text.h"
#include "base/type.h"
#include "formats/georeference.h"
#include "message.h"
#include "raster/quantities.h"

#include <math.h>
#include <stdlib.h>

#define ALONE_ADVICE "--context none to filter each input alone"
/* A mosaic is no way out for tiles that differ, since it has to match each of them. */
#define ADVICE CLI_CONVERT_ADVICE ", or give " ALONE_ADVICE

/* A georeferenced input. Those of one survey form a tree, as in union-find. */
typedef struct tile {
    size_t input;
    const char *path;
    clplace_type type;
    bool is_text, has_pages;
    cli_georeference reference;
    int band_count; /* Alpha bands do not count. */
    cli_quantity *quantities;
    char *problem;       /* It is NULL unless this is a VRT whose own tiles differ. */
    cli_point low, high; /* of its bounds on the ground */

    struct tile *parent; /* NULL at the root */
    int64_t row, column; /* where it starts, in its parent's cells */
    size_t size;         /* of its tree */
    /* These fields describe the whole survey, and are valid only in the root. */
    cli_rectangle extent;
    const struct tile *widest;
    const struct tile *with_unit; /* This one names a unit in the band that is being checked. */
    const char *fullest_crs;
    cli_ground ground;
} tile;

typedef struct search {
    tile *tiles;
    size_t count;
    bool uses_z_factor;
    int most_bands;
    const tile *adjacent[2], *covering[2], *misaligned[2]; /* the first pair of each kind */
    const char *compared[2];                               /* the last two coordinate systems */
    bool have_matched;
    size_t first_warning;
} search;

static void find_bounds(tile *entry)
{
    const cli_grid *grid = &entry->reference.grid;
    entry->low = entry->high = cli_grid_to_ground(grid, 0, 0);
    for (int corner = 0; corner < 4; corner++) {
        const cli_point at = cli_grid_to_ground(
            grid, corner & 1 ? (double)grid->columns + CLI_GRID_TOLERANCE : -CLI_GRID_TOLERANCE,
            corner & 2 ? (double)grid->rows + CLI_GRID_TOLERANCE : -CLI_GRID_TOLERANCE);
        entry->low = (cli_point){fmin(entry->low.x, at.x), fmin(entry->low.y, at.y)};
        entry->high = (cli_point){fmax(entry->high.x, at.x), fmax(entry->high.y, at.y)};
    }
}

static clplace_status read_quantities(const search *self, tile *entry, cli_source *source)
{
    entry->band_count = cli_raster_data_bands(&source->raster, source->raster.band_count);
    entry->quantities = calloc((size_t)entry->band_count, sizeof *entry->quantities);
    if (!entry->quantities)
        return clp_fail_host_memory();
    cli_ground ground = {.grid = entry->reference.grid};
    if (self->uses_z_factor)
        ground.units = cli_crs_units_of(entry->reference.crs);
    const cli_cell_use use = {
        .halo.reach = {1, 1}, .has_context = true, .ground = self->uses_z_factor ? &ground : NULL};
    for (int band = 0; band < entry->band_count; band++) {
        if (cli_quantity_find(source, band, &use, &entry->quantities[band]) == CLPLACE_OK)
            continue;
        entry->problem = strdup(clplace_error_message());
        return entry->problem ? CLPLACE_OK : clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

static clplace_status add_tile(search *self, size_t input, const char *path)
{
    cli_source *source;
    if (cli_source_open_header(path, &source) != CLPLACE_OK)
        return CLPLACE_OK;
    const cli_raster *raster = &source->raster;
    tile *entry = &self->tiles[self->count];
    *entry = (tile){input, path, raster->type, raster->is_text, raster->rank != 2, .size = 1};
    clplace_status status = CLPLACE_OK;
    if (cli_georeference_read(source, &entry->reference) == CLPLACE_OK &&
        entry->reference.grid.is_set) {
        find_bounds(entry);
        self->count++;
        status = read_quantities(self, entry, source);
        self->most_bands = (int)clp_max(self->most_bands, entry->band_count);
    } else {
        cli_georeference_clear(&entry->reference);
    }
    cli_source_close(source);
    return status;
}

/* Comparing two spellings takes milliseconds, and the next pair mostly has the same two. */
static bool have_same_crs(search *self, const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return true;
    const bool is_ordered = strcmp(a, b) < 0;
    const char *pair[] = {is_ordered ? a : b, is_ordered ? b : a};
    if (!self->compared[0] || strcmp(pair[0], self->compared[0]) != 0 ||
        strcmp(pair[1], self->compared[1]) != 0)
        self->have_matched = cli_crs_match(a, b);
    memcpy((void *)self->compared, (const void *)pair, sizeof pair);
    return self->have_matched;
}

/* Gives the root of the tile's tree, and where the tile starts in the root's cells. */
static tile *root_of(tile *entry, int64_t *row, int64_t *column)
{
    *row = *column = 0;
    for (; entry->parent; entry = entry->parent) {
        *row += entry->row;
        *column += entry->column;
    }
    return entry;
}

/* Merges two trees, given that `b` starts at `start` in the cells of `a`. */
static void join(tile *a, tile *b, cli_point start)
{
    int64_t rows[2];
    int64_t columns[2];
    tile *first = root_of(a, &rows[0], &columns[0]);
    tile *second = root_of(b, &rows[1], &columns[1]);
    if (first == second)
        return;
    const int sign = first->size >= second->size ? 1 : -1;
    tile *child = sign > 0 ? second : first;
    child->parent = sign > 0 ? first : second;
    child->row = sign * (rows[0] + (int64_t)start.y - rows[1]);
    child->column = sign * (columns[0] + (int64_t)start.x - columns[1]);
    child->parent->size += child->size;
}

static cli_difference compare_cells(const tile *a, const tile *b)
{
    cli_difference found = {""};
    if (a->band_count != b->band_count)
        clp_text_append(found.text, sizeof found.text, "their bands (%d and %d)", a->band_count,
                        b->band_count);
    for (int band = 0; band < a->band_count && !*found.text; band++)
        found = cli_quantity_compare(&a->quantities[band], &b->quantities[band]);
    const uint64_t palettes[] = {a->reference.palette, b->reference.palette};
    if (!*found.text && palettes[0] && palettes[1] && palettes[0] != palettes[1])
        clp_text_append(found.text, sizeof found.text, "palette");
    return found;
}

static clplace_status check_neighbours(const tile *a, const tile *b)
{
    const tile *mixed = a->problem ? a : b;
    if (mixed->problem)
        return clp_fail_argument("'%s' has neighbours, and %s", mixed->path, mixed->problem);
    if (a->has_pages || b->has_pages)
        return clp_fail_argument("'%s' and '%s' are neighbours, but a TIFF of several pages can "
                                 "have no context; give " ALONE_ADVICE,
                                 a->path, b->path);
    const cli_difference difference = compare_cells(a, b);
    if (*difference.text)
        return clp_fail_argument("'%s' and '%s' are neighbours, but differ in %s; " ADVICE, a->path,
                                 b->path, difference.text);
    return CLPLACE_OK;
}

typedef struct span {
    double low, high;
} span;

static double length_of(span a)
{
    return a.high - a.low;
}

static double shared_length(span a, span b)
{
    return fmax(fmin(a.high, b.high) - fmax(a.low, b.low), 0);
}

/*
 * Two spans are staggered if each reaches beyond the other, and they share less than half of the
 * longer.
 */
static bool are_staggered(span a, span b)
{
    return (a.low - b.low) * (a.high - b.high) > 0 &&
           2 * shared_length(a, b) < fmax(length_of(a), length_of(b));
}

/*
 * A tile is given as its span of columns and its span of rows. The last tile in a row of
 * overlapping ones may be so narrow that most of it is overlap, and is still a neighbour.
 */
static bool cover_each_other(const span a[2], const span b[2])
{
    int staggered = 0;
    int equal = 0;
    for (int axis = 0; axis < 2; axis++) {
        staggered += are_staggered(a[axis], b[axis]);
        equal += a[axis].low == b[axis].low && a[axis].high == b[axis].high;
    }
    if (staggered > 0 && staggered + equal == 2)
        return false;
    return 2 * shared_length(a[0], b[0]) * shared_length(a[1], b[1]) >=
           fmin(length_of(a[0]) * length_of(a[1]), length_of(b[0]) * length_of(b[1]));
}

static void remember(const tile *pair[2], const tile *a, const tile *b)
{
    if (pair[0])
        return;
    pair[0] = a->input < b->input ? a : b;
    pair[1] = a->input < b->input ? b : a;
}

/* Decides how two tiles whose bounds on the ground meet are related. */
static clplace_status relate(search *self, tile *a, tile *b)
{
    const cli_grid *ours = &a->reference.grid;
    const cli_grid *theirs = &b->reference.grid;
    cli_point start;
    const bool is_aligned = cli_grid_locate(theirs, ours, &start) == CLI_GRIDS_MATCH;
    const cli_point end = {start.x + (double)theirs->columns, start.y + (double)theirs->rows};
    const cli_point size = {(double)ours->columns, (double)ours->rows};
    const bool covers =
        is_aligned ? cover_each_other((span[]){{0, size.x}, {0, size.y}},
                                      (span[]){{start.x, end.x}, {start.y, end.y}})
                   : cover_each_other((span[]){{a->low.x, a->high.x}, {a->low.y, a->high.y}},
                                      (span[]){{b->low.x, b->high.x}, {b->low.y, b->high.y}});
    if (is_aligned ? start.x > size.x || start.y > size.y || end.x < 0 || end.y < 0
                   : covers || self->misaligned[0])
        return CLPLACE_OK;
    const bool has_same_crs = have_same_crs(self, a->reference.crs, b->reference.crs);
    if (is_aligned != has_same_crs && !covers)
        remember(self->misaligned, a, b);
    if (!is_aligned || (covers && !has_same_crs))
        return CLPLACE_OK;
    if (!has_same_crs)
        return check_neighbours(a, b); /* heights in feet are part of a coordinate system */
    remember(covers ? self->covering : self->adjacent, a, b);
    if (covers)
        return CLPLACE_OK;
    join(a, b, start);
    return check_neighbours(a, b);
}

static int compare_west_edges(const void *first, const void *second)
{
    const tile *a = first;
    const tile *b = second;
    if (a->low.x != b->low.x)
        return a->low.x < b->low.x ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

static clplace_status relate_all(search *self)
{
    tile *end = self->tiles + self->count;
    qsort(self->tiles, self->count, sizeof *self->tiles, compare_west_edges);
    for (tile *a = self->tiles; a < end; a++) {
        for (tile *b = a + 1; b < end && b->low.x <= a->high.x; b++) {
            if (b->low.y <= a->high.y && a->low.y <= b->high.y)
                CLP_TRY(relate(self, a, b));
        }
    }
    if (self->adjacent[0] && self->covering[0])
        return clp_fail_argument(
            "'%s' and '%s' are neighbours, while '%s' and '%s' cover each "
            "other; filter each survey by itself, give --context MOSAIC, or " ALONE_ADVICE,
            self->adjacent[0]->path, self->adjacent[1]->path, self->covering[0]->path,
            self->covering[1]->path);
    return CLPLACE_OK;
}

static tile *locate(tile *entry, cli_rectangle *area)
{
    tile *root = root_of(entry, &area->top, &area->left);
    area->bottom = area->top + entry->reference.grid.rows;
    area->right = area->left + entry->reference.grid.columns;
    return root;
}

static cli_ground ground_of_survey(const tile *root)
{
    const cli_rectangle extent = root->extent;
    cli_grid grid = root->reference.grid;
    const cli_point corner = cli_grid_to_ground(&grid, (double)extent.left, (double)extent.top);
    grid.transform[0] = corner.x;
    grid.transform[3] = corner.y;
    grid.rows = extent.bottom - extent.top;
    grid.columns = extent.right - extent.left;
    return cli_ground_of(grid, root->fullest_crs);
}

static void measure_surveys(const search *self)
{
    for (tile *entry = self->tiles; entry < self->tiles + self->count; entry++) {
        cli_rectangle area;
        tile *root = locate(entry, &area);
        const cli_rectangle old = root->extent; /* it starts as a point at the root's own corner */
        root->extent =
            (cli_rectangle){clp_min(old.top, area.top), clp_min(old.left, area.left),
                            clp_max(old.bottom, area.bottom), clp_max(old.right, area.right)};
        if (!root->widest || entry->type > root->widest->type)
            root->widest = entry;
        root->fullest_crs = cli_crs_fuller(root->fullest_crs, entry->reference.crs);
    }
    for (tile *entry = self->tiles; entry < self->tiles + self->count; entry++) {
        if (!entry->parent && entry->size > 1)
            entry->ground = ground_of_survey(entry);
    }
}

static clplace_status check_unit(const search *self, tile *entry, int band)
{
    cli_rectangle area;
    const tile *root = locate(entry, &area);
    const tile *named = root->with_unit;
    if (!named || named == entry)
        return CLPLACE_OK;
    const cli_difference difference =
        cli_quantity_compare_on(self->uses_z_factor ? &root->ground : NULL,
                                &named->quantities[band], &entry->quantities[band]);
    if (*difference.text)
        return clp_fail_argument("'%s' and '%s' are tiles of one survey, but differ in %s; " ADVICE,
                                 named->path, entry->path, difference.text);
    return CLPLACE_OK;
}

/* Neighbours have been compared, but one that names no unit may lie between feet and metres. */
static clplace_status check_units(const search *self, int band)
{
    tile *end = self->tiles + self->count;
    for (tile *entry = self->tiles; entry < end; entry++)
        entry->with_unit = NULL;
    for (tile *entry = self->tiles; entry < end; entry++) {
        cli_rectangle area;
        tile *root = locate(entry, &area);
        if (!root->with_unit && band < entry->band_count && *entry->quantities[band].unit)
            root->with_unit = entry;
    }
    for (tile *entry = self->tiles; entry < end; entry++)
        CLP_TRY(check_unit(self, entry, band));
    return CLPLACE_OK;
}

/* A text grid of whole numbers is still a tile of a survey whose others have fractions. */
static clplace_status list_members(const search *self, cli_survey_member *members, size_t *count)
{
    for (tile *entry = self->tiles; entry < self->tiles + self->count; entry++) {
        cli_rectangle area;
        const tile *root = locate(entry, &area);
        const cli_rectangle extent = root->extent;
        const clplace_type type = root->widest->type;
        if (root->size == 1)
            continue;
        if (entry->type != type && !(entry->is_text && clp_type_is_float(type)))
            return clp_fail_argument(
                "'%s' and '%s' are tiles of one survey, but differ in type (%s and %s); " ADVICE,
                entry->path, root->widest->path, clplace_type_name(entry->type),
                clplace_type_name(type));
        const cli_box box = cli_box_within(area, extent);
        const cli_survey_place place = {{extent.bottom - extent.top, extent.right - extent.left},
                                        cli_box_rectangle(&box),
                                        type,
                                        entry->type != type,
                                        root->ground};
        members[(*count)++] = (cli_survey_member){entry->input, root->input, .place = place};
    }
    return CLPLACE_OK;
}

static clplace_status find(search *self, cli_survey_member *members, size_t *member_count)
{
    CLP_TRY(relate_all(self));
    measure_surveys(self);
    for (int band = 0; band < self->most_bands; band++)
        CLP_TRY(check_units(self, band));
    CLP_TRY(list_members(self, members, member_count));
    cli_warnings_take_back(self->first_warning); /* The workers repeat those about one file. */
    if (self->misaligned[0])
        cli_warn("'%s' and '%s' touch, but differ in grid or coordinate system, so a seam may show "
                 "between them",
                 self->misaligned[0]->path, self->misaligned[1]->path);
    return CLPLACE_OK;
}

clplace_status cli_find_survey_members(const char *const *inputs, size_t count, bool uses_z_factor,
                                       cli_survey_member **members, size_t *member_count)
{
    search self = {.tiles = calloc(count, sizeof *self.tiles),
                   .uses_z_factor = uses_z_factor,
                   .first_warning = cli_warnings_mark()};
    *members = calloc(count, sizeof **members);
    *member_count = 0;
    clplace_status status = self.tiles && *members ? CLPLACE_OK : clp_fail_host_memory();
    for (size_t i = 0; i < count && status == CLPLACE_OK; i++)
        status = add_tile(&self, i, inputs[i]);
    if (status == CLPLACE_OK)
        status = find(&self, *members, member_count);
    for (size_t i = 0; i < self.count; i++) {
        cli_georeference_clear(&self.tiles[i].reference);
        free(self.tiles[i].quantities);
        free(self.tiles[i].problem);
    }
    free(self.tiles);
    return status;
}
