/* ImageJ describes a stack in lines of KEY=VALUE. */
#include "base/region.h"
#include "base/text.h"
#include "formats/gdal/stack.h"

#include <stdlib.h>

static bool recognizes(const char *text)
{
    return STARTS_WITH(text, "ImageJ=") || STARTS_WITH(text, "SCIFIO=");
}

static char **split_lines(const char *text)
{
    return CSLTokenizeString2(text, "\r\n", 0);
}

static int64_t count_of(char **lines, const char *key)
{
    return clp_max(strtoll(CSLFetchNameValueDef(lines, key, "1"), NULL, 10), 1);
}

/* The key "order" names the fastest axis first. */
static cli_scene scene_of(char **lines, int64_t channels)
{
    static const char *const orders[] = {"czt", "ctz", "zct", "ztc", "tcz", "tzc"};
    const int found =
        clp_text_find(CSLFetchNameValueDef(lines, "order", "czt"), orders, CLP_COUNT(orders));
    cli_scene scene = {"", {0}};
    for (int axis = 0; axis < 3; axis++) {
        const char letter = (char)(orders[found < 0 ? 0 : found][2 - axis] - 'a' + 'A');
        scene.letters[axis] = letter;
        scene.sizes[axis] =
            letter == 'C' ? channels : count_of(lines, letter == 'Z' ? "slices" : "frames");
    }
    return scene;
}

static cli_scene find_scene(const cli_stack_reading *reading, char **lines)
{
    const int64_t channels = count_of(lines, "channels");
    const int64_t images = count_of(lines, "images");
    const cli_scene one_channel = scene_of(lines, 1);
    /* Bio-Formats counts the colours within a page as channels. */
    if (channels > 1 && channels == GDALGetRasterCount(reading->first) &&
        cli_scene_planes(&one_channel) == reading->stack->pages.count)
        return one_channel;
    const cli_scene scene = scene_of(lines, channels);
    const int64_t planes = cli_scene_planes(&scene);
    if (images == 1 || images == planes)
        return scene;
    reading->axes->is_unclear = planes > 1;
    return (cli_scene){"Z", {images}};
}

static clplace_status read_stack(const cli_stack_reading *reading, const char *text)
{
    char **lines = split_lines(text);
    const cli_scene scene = find_scene(reading, lines);
    CSLDestroy(lines);
    reading->stack->description = CPLStrdup(text);
    return cli_stack_arrange(reading, &scene, 1, NULL);
}

/* Releases the lines. */
static char *join_lines(char **lines)
{
    size_t size = 1;
    for (char **line = lines; *line; line++)
        size += strlen(*line) + 1;
    char *text = CPLCalloc(size, 1);
    for (char **line = lines; *line; line++)
        clp_text_append(text, size, "%s\n", *line);
    CSLDestroy(lines);
    return text;
}

static char *update(const char *text, const cli_sink_plan *plan)
{
    static const char *const calibration[] = {"cf", "c0", "c1", "c2", "c3", "c4", "vunit"};
    char **lines = split_lines(text);
    const bool changes_values = cli_stack_changes_values(plan);
    if (changes_values || plan->type != plan->source->raster.type)
        lines = CSLSetNameValue(CSLSetNameValue(lines, "min", NULL), "max", NULL);
    for (size_t i = 0; changes_values && i < CLP_COUNT(calibration); i++)
        lines = CSLSetNameValue(lines, calibration[i], NULL);
    return join_lines(lines);
}

const cli_stack_dialect cli_imagej_dialect = {recognizes, read_stack, update,
                                              .has_intensities = true, .has_adjacent_planes = true};
