/* The colours of a picture's bytes: a built-in map, or those of a colour file. */
#ifndef CLI_PICTURE_COLORMAP_H
#define CLI_PICTURE_COLORMAP_H

#include "picture/range.h"

#include <stddef.h>
#include <stdint.h>

typedef struct cli_colour {
    uint8_t channels[4]; /* They are red, green, blue and alpha. */
} cli_colour;

typedef struct cli_colour_stop {
    double value;
    bool is_percent; /* The value is a place within the picture's range. */
    cli_colour colour;
} cli_colour_stop;

/* Without stops the picture is grey, and has no palette. */
typedef struct cli_colormap {
    const char *name; /* It is NULL for a file. */
    cli_colour_stop *stops;
    size_t count, capacity;
    cli_colour missing;
} cli_colormap;

/* `text` is a name or a path. After a failure too, `map` is released with cli_colormap_clear(). */
clplace_status cli_colormap_load(cli_colormap *map, const char *text);
void cli_colormap_clear(cli_colormap *map);

/* The lowest and the highest value of a file; none if any of its stops is a percentage. */
cli_range cli_colormap_range(const cli_colormap *map);

/* The colour of a byte, in a picture of this range. That of a hole is transparent. */
cli_colour cli_colormap_colour(const cli_colormap *map, cli_range range, int byte);

#endif
