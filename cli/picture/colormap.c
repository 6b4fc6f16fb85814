#include "picture/colormap.h"

#include "base/text.h"
#include "formats/paths.h"
#include "message.h"
#include "picture/colour_file.h"

#include <math.h>
#include <stdlib.h>

/*
 * The colours are spaced evenly. `diverging` sets blue against an orange red, which those who
 * confuse red and green tell apart. `sequential` follows viridis (van der Walt and Smith, CC0), and
 * gets steadily lighter.
 */
static const struct {
    const char *name;
    size_t count;
    uint32_t colours[9];
} built_in[] = {
    {"gray", 0, {0}},
    {"grey", 0, {0}},
    {"diverging", 5, {0x17478F, 0x6BA3D2, 0xF5F5F5, 0xE08A52, 0x86250E}},
    {"sequential",
     9,
     {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725}},
};

static clplace_status load_built_in(cli_colormap *map, size_t which)
{
    const size_t count = built_in[which].count;
    *map = (cli_colormap){count ? built_in[which].name : "gray",
                          calloc(count + 1, sizeof *map->stops), .count = count};
    if (!map->stops)
        return clp_fail_host_memory();
    for (size_t i = 0; i < count; i++) {
        const uint32_t rgb = built_in[which].colours[i];
        map->stops[i] =
            (cli_colour_stop){100 * (double)i / (double)(count - 1),
                              true,
                              {{(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255}}};
    }
    return CLPLACE_OK;
}

clplace_status cli_colormap_load(cli_colormap *map, const char *text)
{
    *map = (cli_colormap){0};
    for (size_t i = 0; i < CLP_COUNT(built_in); i++) {
        if (clp_text_matches(text, built_in[i].name))
            return load_built_in(map, i);
    }
    /* A pipe would not do, since each worker of a folder run reads the file again. */
    if (!cli_is_regular_file(text))
        return clp_fail_argument(
            "--colormap: '%s' is not gray, diverging or sequential, nor a file of colours", text);
    const clplace_status status = cli_colour_file_read(text, map);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read the colours '%s'", text);
    return status;
}

void cli_colormap_clear(cli_colormap *map)
{
    free(map->stops);
}

cli_range cli_colormap_range(const cli_colormap *map)
{
    cli_range range = {CLI_RANGE_OF_COLOURS, INFINITY, -INFINITY};
    for (size_t i = 0; i < map->count; i++) {
        if (map->stops[i].is_percent)
            return (cli_range){0};
        range.low = fmin(range.low, map->stops[i].value);
        range.high = fmax(range.high, map->stops[i].value);
    }
    return range.low < range.high ? range : (cli_range){0};
}

static double value_of(const cli_colour_stop *stop, cli_range range)
{
    return stop->is_percent ? range.low + (range.high - range.low) * stop->value / 100
                            : stop->value;
}

/* Two stops of one value make a step, with the earlier below it and the later above. */
static cli_colour colour_at(const cli_colormap *map, cli_range range, double value)
{
    cli_colour_stop below = {.value = -INFINITY};
    cli_colour_stop above = {.value = INFINITY};
    for (size_t i = 0; i < map->count; i++) {
        const cli_colour_stop stop = {value_of(&map->stops[i], range), false, map->stops[i].colour};
        if (stop.value < value && stop.value >= below.value)
            below = stop;
        if (stop.value >= value && stop.value < above.value)
            above = stop;
    }
    if (isinf(below.value) || isinf(above.value))
        return isinf(below.value) ? above.colour : below.colour;
    const double part = (value - below.value) / (above.value - below.value);
    cli_colour mixed;
    for (size_t i = 0; i < CLP_COUNT(mixed.channels); i++)
        mixed.channels[i] =
            (uint8_t)rint(below.colour.channels[i] * (1 - part) + above.colour.channels[i] * part);
    return mixed;
}

cli_colour cli_colormap_colour(const cli_colormap *map, cli_range range, int byte)
{
    const uint8_t *missing = map->missing.channels;
    if (byte == 0)
        return (cli_colour){{missing[0], missing[1], missing[2], 0}};
    const double value = range.low + (range.high - range.low) * (byte - 1) / CLI_PICTURE_STEPS;
    /* A built-in map runs the way of the bytes, but a file's 0% is the least value, as in gdaldem.
     */
    if (!map->name)
        range = (cli_range){range.origin, fmin(range.low, range.high), fmax(range.low, range.high)};
    return colour_at(map, range, value);
}
