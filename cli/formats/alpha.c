#include "formats/alpha.h"

#include "base/region.h"
#include "base/text.h"
#include "message.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/alpha_tag.h"
#endif

#define UNUSED_WARNING "--alpha data has no effect: no input has an alpha band"

enum {
    WINDOW_SIDE = 32,
    WINDOWS_PER_AXIS = 4
};

static cli_alpha_role given_role;

clplace_status cli_read_alpha_role(const char *text, void *field)
{
    const bool is_data = clp_text_matches(text, "data");
    if (!is_data && !clp_text_matches(text, "mask"))
        return clp_fail_argument("unknown role '%s'; expected mask or data", text);
    *(cli_alpha_role *)field = is_data ? CLI_ALPHA_DATA : CLI_ALPHA_MASK;
    return CLPLACE_OK;
}

void cli_alpha_set_role(cli_alpha_role role)
{
    given_role = role;
}

bool cli_alpha_is_data(void)
{
    return given_role == CLI_ALPHA_DATA;
}

/* Pairs of cells side by side of which neither is transparent. */
typedef struct pairs {
    int64_t count, unequal;
} pairs;

static cli_box window_at(const cli_raster *raster, int number)
{
    const int places[] = {number / WINDOWS_PER_AXIS, number % WINDOWS_PER_AXIS};
    cli_box box = {{0}, {0}};
    for (int axis = 0; axis < raster->rank; axis++) {
        const int which = axis - (raster->rank - 2);
        box.extent[axis] = which < 0 ? 1 : clp_min(raster->shape[axis], WINDOW_SIDE);
        const int64_t room = which < 0 ? 0 : raster->shape[axis] - box.extent[axis];
        box.start[axis] = room * (2 * places[which > 0] + 1) / (2 * (int64_t)WINDOWS_PER_AXIS);
    }
    return box;
}

static clplace_status count_pairs(cli_source *source, int band, const cli_box *box, pairs *found)
{
    double cells[WINDOW_SIDE * WINDOW_SIDE];
    CLP_TRY(source->format->read(source, band, box, CLPLACE_FLOAT64, cells));
    const int64_t width = box->extent[source->raster.rank - 1];
    for (int64_t i = 1; i < cli_box_cells(box, source->raster.rank); i++) {
        if (i % width == 0 || !(cells[i] > 0 && cells[i - 1] > 0))
            continue;
        found->count++;
        found->unequal += cells[i] != cells[i - 1];
    }
    return CLPLACE_OK;
}

/* A real alpha band is even, apart from its edges. Measurements change from cell to cell. */
static clplace_status warn_if_data(cli_source *source, int band)
{
    pairs found = {0, 0};
    for (int i = 0; i < WINDOWS_PER_AXIS * WINDOWS_PER_AXIS; i++) {
        const cli_box box = window_at(&source->raster, i);
        CLP_TRY(count_pairs(source, band, &box, &found));
    }
    if (3 * found.unequal <= found.count)
        return CLPLACE_OK;
    if (source->raster.bands[band].is_alpha)
        cli_warn("band %d is tagged as alpha, and so is not filtered, but looks like data such as "
                 "infrared; give --alpha data to filter it too, or else --alpha mask",
                 band + 1);
    else
        cli_warn("band %d is alpha by the TIFF's tags, but not by GDAL's metadata, and is filtered "
                 "as data; give --alpha data to confirm that",
                 band + 1);
    return CLPLACE_OK;
}

static bool is_tagged(cli_source *source, int band)
{
#ifdef CLI_HAS_GDAL
    if (band == source->raster.band_count - 1 && cli_tiff_tags_alpha(source))
        return true;
#endif
    return source->raster.bands[band].is_alpha;
}

clplace_status cli_alpha_warn_of_data(cli_source *source)
{
    for (int band = 0; band < source->raster.band_count && given_role == CLI_ALPHA_UNSAID; band++) {
        if (is_tagged(source, band))
            CLP_TRY(warn_if_data(source, band));
    }
    return CLPLACE_OK;
}

static bool role_applies_to(cli_source *source)
{
    bool applies = false;
    for (int band = 0; !applies && band < source->raster.band_count; band++)
        applies = source->raster.bands[band].is_alpha_data || is_tagged(source, band);
    return applies;
}

void cli_alpha_warn_if_unused(cli_source *input, cli_source *context)
{
    if (cli_alpha_is_data() && !role_applies_to(input) && !(context && role_applies_to(context)))
        cli_warn(UNUSED_WARNING);
}

/* A file that does not open will fail later, with its cause. */
static bool role_applies_to_file(const char *path)
{
    const size_t mark = cli_warnings_mark();
    cli_source *source;
    const bool applies =
        cli_source_open_header(path, &source) != CLPLACE_OK || role_applies_to(source);
    cli_source_close(source);
    cli_warnings_take_back(mark);
    return applies;
}

void cli_alpha_warn_if_unused_by_files(const char *const *inputs, size_t count, const char *context)
{
    if (!cli_alpha_is_data() || (context && role_applies_to_file(context)))
        return;
    for (size_t i = 0; i < count; i++) {
        if (role_applies_to_file(inputs[i]))
            return;
    }
    cli_warn(UNUSED_WARNING);
}
