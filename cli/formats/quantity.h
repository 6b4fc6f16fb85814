/* What the cells of a band measure, in one file and in each tile of a mosaic. */
#ifndef CLI_FORMATS_QUANTITY_H
#define CLI_FORMATS_QUANTITY_H

#include "raster/coverage.h"

#include <clplace/status.h>

enum {
    CLI_UNIT_SIZE = 32
};

/* A cell stands for cell * scale + offset, in this unit. */
typedef struct cli_quantity {
    double scale, offset;
    char unit[CLI_UNIT_SIZE]; /* It is empty if none is named. */
} cli_quantity;

/* This is the quantity of a band that states nothing. */
#define CLI_PLAIN_QUANTITY ((cli_quantity){.scale = 1})

bool cli_quantity_is_scaled(const cli_quantity *quantity);

/* The metres in a unit that a band names; 0 if it is no length that is known here. */
double cli_metres_in(const char *unit);

/* Whether two units, in metres, count as one. The foot and the US survey foot do. */
bool cli_is_same_length(double a, double b);

typedef struct cli_difference {
    char text[160]; /* such as "scale (0.1 and 0.01)"; empty if there is none */
} cli_difference;

/* Tells why equal cells would mean different things. A unit that is not named matches any. */
cli_difference cli_quantity_compare(const cli_quantity *a, const cli_quantity *b);

typedef struct cli_tile_quantity {
    cli_tile tile;
    cli_quantity quantity;
} cli_tile_quantity;

/* It starts as zeros, and `items` is released with free(). */
typedef struct cli_tile_quantities {
    cli_tile_quantity *items;
    size_t count, capacity;
} cli_tile_quantities;

clplace_status cli_tile_quantities_add(cli_tile_quantities *list, cli_tile_quantity item);

/*
 * The first item that names a unit, or else the first; NULL if there is none. If all items match
 * this one, they match each other.
 */
const cli_tile_quantity *cli_tile_quantities_reference(const cli_tile_quantity *items,
                                                       size_t count);

#endif
