#include "formats/axes.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* The best kind that the scenes have becomes the first axis of their volumes. */
typedef enum axis_kind {
    KIND_OTHER,
    KIND_TIME,
    KIND_UNKNOWN,
    KIND_SPACE
} axis_kind;

static axis_kind kind_of(char letter)
{
    if (strchr("ZYX", letter))
        return KIND_SPACE;
    if (strchr("QI", letter))
        return KIND_UNKNOWN;
    return letter == 'T' ? KIND_TIME : KIND_OTHER;
}

static int64_t planes_from(const cli_scene *scene, int first_axis)
{
    int64_t planes = 1;
    for (int axis = first_axis; scene->letters[axis]; axis++) {
        if (__builtin_mul_overflow(planes, scene->sizes[axis], &planes))
            planes = INT64_MAX;
    }
    return planes;
}

int64_t cli_scene_planes(const cli_scene *scene)
{
    return planes_from(scene, 0);
}

/* Counts the axes of a kind that have several planes. *last is the last of them. */
static int count_axes(const cli_scene *scene, axis_kind kind, int *last)
{
    int count = 0;
    for (int axis = 0; scene->letters[axis]; axis++) {
        if (scene->sizes[axis] > 1 && kind_of(scene->letters[axis]) == kind) {
            *last = axis;
            count++;
        }
    }
    return count;
}

/* Gives the most axes of this kind that any scene has. */
static int most_axes(const cli_scene *scenes, size_t scene_count, axis_kind kind)
{
    int most = 0;
    for (size_t i = 0; i < scene_count; i++) {
        int last;
        const int count = count_axes(&scenes[i], kind, &last);
        most = count > most ? count : most;
    }
    return most;
}

/* The scene's planes start at `first`, and so do its entries in axes->pages. */
static void add_scene(cli_axes *axes, const cli_scene *scene, axis_kind kind, int64_t first)
{
    int axis = 0;
    const bool has_depth = count_axes(scene, kind, &axis) > 0;
    const int64_t depth = has_depth ? scene->sizes[axis] : 1;
    const int64_t stride = has_depth ? planes_from(scene, axis + 1) : 1;
    const int64_t count = cli_scene_planes(scene) / depth;
    int64_t *entry = axes->pages + first;
    if (axes->group_count == 0 || axes->groups[axes->group_count - 1].depth != depth)
        axes->groups[axes->group_count++] = (cli_volumes){0, depth, entry};
    axes->groups[axes->group_count - 1].count += count;
    for (int64_t volume = 0; volume < count; volume++) {
        for (int64_t level = 0; level < depth; level++)
            *entry++ = first + (volume / stride * depth + level) * stride + volume % stride;
    }
}

clplace_status cli_axes_arrange(cli_axes *axes, const cli_scene *scenes, size_t scene_count,
                                const int64_t *plane_pages)
{
    axis_kind kind = KIND_SPACE;
    while (kind > KIND_OTHER && most_axes(scenes, scene_count, kind) == 0)
        kind--;
    if (kind >= KIND_UNKNOWN && most_axes(scenes, scene_count, kind) > 1) {
        axes->is_unclear = true;
        return CLPLACE_OK;
    }
    int64_t planes = 0;
    for (size_t i = 0; i < scene_count; i++)
        planes += cli_scene_planes(&scenes[i]);
    if (planes < 2)
        return CLPLACE_OK;
    axes->apart |= kind < KIND_UNKNOWN;
    axes->groups = calloc(scene_count, sizeof *axes->groups);
    axes->pages = calloc((size_t)planes, sizeof *axes->pages);
    if (!axes->groups || !axes->pages)
        return clp_fail_host_memory();
    for (int64_t i = 0, first = 0; first < planes; first += cli_scene_planes(&scenes[i++]))
        add_scene(axes, &scenes[i], kind, first);
    for (int64_t i = 0; plane_pages && i < planes; i++)
        axes->pages[i] = plane_pages[axes->pages[i]];
    return CLPLACE_OK;
}

double cli_volumes_progress(const cli_axes *axes, const cli_volumes *group, double part)
{
    const cli_volumes *last = &axes->groups[axes->group_count - 1];
    return ((double)(group->pages - axes->pages) + part * (double)(group->count * group->depth)) /
           (double)(last->pages - axes->pages + last->count * last->depth);
}

void cli_axes_clear(cli_axes *axes)
{
    free(axes->groups);
    free(axes->pages);
    *axes = (cli_axes){0};
}
