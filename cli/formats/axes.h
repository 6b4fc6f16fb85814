/* Which axes of a raster lie in space, and which of its pages make a volume. */
#ifndef CLI_FORMATS_AXES_H
#define CLI_FORMATS_AXES_H

#include <clplace/clplace.h>

#include <stdbool.h>

/* Volumes of one depth. Each is one channel of one scene at one time, and is filtered by itself. */
typedef struct cli_volumes {
    int64_t count, depth;
    const int64_t *pages; /* Each volume has `depth` entries. */
} cli_volumes;

/* All zero means that every axis lies in space, and that all pages make one volume. */
typedef struct cli_axes {
    unsigned apart;  /* It has a bit for each axis that a filter takes only if it is named. */
    bool is_unclear; /* A filter must name its axes. */
    bool is_flipped; /* The rows are read in reverse, so that north is at the top. */
    cli_volumes *groups;
    int group_count;
    int64_t *pages; /* The groups point into this. */
} cli_axes;

enum {
    CLI_MAX_SCENE_AXES = 16
};

/*
 * The axes along which a scene's planes follow each other, slowest first. Z, Y and X lie in space,
 * Q and I are unknown, and other letters are times, channels and the like.
 */
typedef struct cli_scene {
    char letters[CLI_MAX_SCENE_AXES + 1];
    int64_t sizes[CLI_MAX_SCENE_AXES];
} cli_scene;

/* The count saturates at INT64_MAX. */
int64_t cli_scene_planes(const cli_scene *scene);

/*
 * Sorts the pages into volumes. The scenes' planes are counted through, and there is a page for
 * each. `plane_pages` gives it, or is NULL if they are in the same order.
 */
clplace_status cli_axes_arrange(cli_axes *axes, const cli_scene *scenes, size_t scene_count,
                                const int64_t *plane_pages);

/* Converts the part that is done of one group to that of all. */
double cli_volumes_progress(const cli_axes *axes, const cli_volumes *group, double part);

void cli_axes_clear(cli_axes *axes);

#endif
