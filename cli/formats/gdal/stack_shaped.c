/* tifffile describes each array that it writes in JSON, on the array's first page. */
#include "base/error.h"
#include "formats/gdal/stack.h"

#include <ctype.h>
#include <stdlib.h>

static bool recognizes(const char *text)
{
    return *text == '{' && strstr(text, "\"shape\":");
}

/* An array without names for its axes gets unknown ones. */
static bool read_axes(const json_t *description, cli_scene *array)
{
    const json_t *shape = json_object_get(description, "shape");
    const char *names = json_string_value(json_object_get(description, "axes"));
    const size_t rank = json_array_size(shape);
    *array = (cli_scene){"", {0}};
    if (rank > CLI_MAX_SCENE_AXES)
        return false;
    const bool is_named = names && strlen(names) == rank;
    for (size_t axis = 0; axis < rank; axis++) {
        array->letters[axis] = (char)(is_named ? toupper((unsigned char)names[axis]) : 'Q');
        array->sizes[axis] = json_integer_value(json_array_get(shape, axis));
        if (array->sizes[axis] < 1)
            return false;
    }
    return true;
}

/* Takes the last axis off the array if it has this size. *letter is its name. */
static bool take_axis(cli_scene *array, int64_t size, char *letter)
{
    size_t rank = strlen(array->letters);
    while (rank > 0 && array->sizes[rank - 1] == 1)
        array->letters[--rank] = '\0';
    *letter = 'Q';
    if (size == 1 || rank == 0 || array->sizes[rank - 1] != size)
        return size == 1;
    *letter = array->letters[rank - 1];
    array->letters[rank - 1] = '\0';
    return true;
}

/* Leaves the axes along which pages follow each other. `within` names a page's rows and columns. */
static bool find_scene(const json_t *description, GDALDatasetH page, cli_scene *scene,
                       char within[2])
{
    const int bands = GDALGetRasterCount(page);
    const bool is_interleaved = cli_gdal_is_interleaved(page);
    char samples;
    return read_axes(description, scene) &&
           take_axis(scene, is_interleaved ? bands : 1, &samples) &&
           take_axis(scene, GDALGetRasterXSize(page), &within[1]) &&
           take_axis(scene, GDALGetRasterYSize(page), &within[0]) &&
           take_axis(scene, is_interleaved ? 1 : bands, &samples);
}

static clplace_status read_later_scene(const cli_tiff_pages *pages, int64_t index, cli_scene *scene,
                                       bool *is_found)
{
    GDALDatasetH page;
    const clplace_status status = cli_tiff_pages_open(pages, index, &page);
    json_t *description = page ? json_loads(cli_tiff_description(page), 0, NULL) : NULL;
    char within[2];
    *is_found = description && find_scene(description, page, scene, within) &&
                cli_scene_planes(scene) <= pages->count - index;
    json_decref(description);
    cli_gdal_discard(&page);
    return status;
}

/* `scenes` starts with the first, and has room for one for each page. */
static clplace_status read_scenes(const cli_stack_reading *reading, cli_scene *scenes)
{
    const cli_tiff_pages *pages = &reading->stack->pages;
    size_t count = 1;
    bool is_found = true;
    for (int64_t next = cli_scene_planes(scenes); is_found && next > 1 && next < pages->count;) {
        CLP_TRY(read_later_scene(pages, next, &scenes[count], &is_found));
        if (is_found)
            next += cli_scene_planes(&scenes[count++]);
    }
    return cli_stack_arrange(reading, scenes, count, NULL);
}

static clplace_status read_array(const cli_stack_reading *reading, const json_t *description)
{
    cli_scene first;
    char within[2];
    if (!find_scene(description, reading->first, &first, within))
        return CLPLACE_OK; /* Another program has changed the file, and kept the description. */
    cli_scene *scenes = calloc((size_t)reading->stack->pages.count, sizeof *scenes);
    if (!scenes)
        return clp_fail_host_memory();
    scenes[0] = first;
    const clplace_status status = read_scenes(reading, scenes);
    free(scenes);
    for (int i = 0; i < 2; i++) {
        if (!strchr("ZYXQI", within[i]))
            reading->axes->apart |= 1U << (i + (reading->stack->pages.count > 1));
    }
    return status;
}

/* The output has a directory for each page, so it is not "truncated". */
static clplace_status keep_description(cli_tiff_stack *stack, json_t *description, const char *text)
{
    if (json_object_del(description, "truncated") != 0) {
        stack->description = CPLStrdup(text);
        return CLPLACE_OK;
    }
    char *whole = json_dumps(description, JSON_ENSURE_ASCII);
    if (!whole)
        return clp_fail_host_memory();
    stack->description = CPLStrdup(whole);
    free(whole);
    return CLPLACE_OK;
}

static clplace_status read_stack(const cli_stack_reading *reading, const char *text)
{
    json_t *description = json_loads(text, 0, NULL);
    /* Python writes NaN, which is no JSON. */
    reading->axes->is_unclear = !description && reading->stack->pages.count > 1;
    clplace_status status = read_array(reading, description);
    if (status == CLPLACE_OK)
        status = keep_description(reading->stack, description, text);
    json_decref(description);
    return status;
}

const cli_stack_dialect cli_shaped_dialect = {recognizes, read_stack, .has_adjacent_planes = true};
