/* netCDF files, made and read through GDAL's multidimensional API. */
#ifndef TESTS_CLI_CUBES_H
#define TESTS_CLI_CUBES_H

#include "cli/rasters.h"

struct axis {
    const char *name, *unit;
    int64_t size, first, step;
};

/*
 * An axis is a letter: t for time, x, y northwards, s for y southwards, or a and b without values.
 * The axes m, n and w are longer ones for time, y and x. An order is a string of such letters.
 */
extern const struct axis axes[];

array coordinates_of(const struct axis *axis);
array cells_for(const char *order);

typedef struct cube {
    GDALDatasetH file;
    GDALGroupH root;
    GDALMDArrayH array;
} cube;

/* Starts in.nc, with the variable v. */
cube start_cube(const char *order, GDALDataType type);

/* Writes float32 cells, and closes it. */
void finish_cube(cube made, array cells);

cube open_cube(const char *path, const char *name);
void close_cube(cube open);

GDALDimensionH add_axis(GDALGroupH root, const struct axis *axis);
GDALDimensionH add_axis_with(GDALGroupH root, const struct axis *axis, const char *option);
GDALMDArrayH add_variable(GDALGroupH root, const char *name, int rank, GDALDimensionH *dimensions,
                          GDALDataType type);
void add_attribute(GDALMDArrayH variable, const char *name, GDALDataType type, const double *values,
                   GUInt64 count);
void add_text(GDALMDArrayH variable, const char *name, const char *text);
void transfer(GDALMDArrayH variable, GDALRWFlag direction, GDALDataType type, array values);

/* An attribute that marks the first two cells as missing, and not the next two. */
typedef struct marking {
    const char *name;
    GDALDataType type, attribute_type;
    double values[2];
    GUInt64 count;
    double scale; /* It comes with an offset of 200. */
    float cells[4];
    bool has_fill;
} marking;

enum {
    MARKING_COUNT = 10
};

extern const marking markings[MARKING_COUNT];

/* Starts in.nc with the type, the fill and the scale of that marking. */
cube start_encoded(int row);

/* Makes in.nc with its attribute and its cells too. */
void make_marked(int row);

clplace_status status_of_opening(const char *path);

#endif
