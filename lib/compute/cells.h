/* The types that filters compute in: see cl/common/cell.clh. */
#ifndef CLP_COMPUTE_CELLS_H
#define CLP_COMPUTE_CELLS_H

#include "base/number.h"
#include "compute/batch.h"

/* The value is a cell's size in bytes. */
typedef enum clp_cell_type {
    CLP_CELL_BYTE = 1, /* Only a single pass has these two narrow types. */
    CLP_CELL_SHORT = 2,
    CLP_CELL_FLOAT = 4,
    CLP_CELL_DOUBLE = 8,
    CLP_CELL_INTEGER = 16
} clp_cell_type;

typedef union clp_cell {
    cl_uchar as_byte;
    cl_ushort as_short;
    cl_float as_float;
    cl_double as_double;
    cl_long halves[2];
} clp_cell;

enum {
    CLP_OPTIONS_SIZE = 384,
    /* A plane this large has left the cache before anything reads it. */
    CLP_UNCACHED_BYTES = 16 << 20
};

/* For an integer cell, `value` is one that a 64-bit integer type holds. */
clp_cell clp_cell_from(clp_cell_type type, clp_number value);

/* Gives 0 for integer cells, which no element type matches. */
static inline clplace_type clp_cell_element_type(clp_cell_type type)
{
    return type == CLP_CELL_FLOAT ? CLPLACE_FLOAT32 : type == CLP_CELL_DOUBLE ? CLPLACE_FLOAT64 : 0;
}

/* Stores a weight as cell `index` of a table. */
void clp_cell_set_weight(void *table, int64_t index, clp_cell_type type, double weight);

/* Returns how many cells fit one vector register, for kernels that have no tuning of their own. */
int clp_cell_vector(clp_cell_type type, const clp_schedule *schedule);

/* Writes the build options that cl/common/cell.clh needs. */
void clp_cell_options(char options[CLP_OPTIONS_SIZE], clp_cell_type type, int vector,
                      const clp_schedule *schedule);

/* The scratch buffers of a tile that are no longer needed, and so can be used again. */
typedef struct clp_idle_planes {
    struct {
        cl_mem buffer;
        int64_t bytes;
    } planes[16];
    size_t count;
} clp_idle_planes;

clplace_status clp_idle_take(clp_idle_planes *idle, clp_batch *batch, int64_t bytes, cl_mem *plane);
void clp_idle_give(clp_idle_planes *idle, int64_t bytes, cl_mem plane);

/* Hands out buffers of one size, for a tile's intermediate results. */
typedef struct clp_planes {
    clp_batch *batch;
    clp_idle_planes *idle;
    clp_cell_type type;
    int64_t cell_count;
} clp_planes;

/* Whether a pass over these planes may have a program that is made for its types or its policy. */
bool clp_planes_may_specialise(const clp_planes *planes);

clplace_status clp_planes_take(clp_planes *planes, cl_mem *plane);
void clp_planes_give(clp_planes *planes, cl_mem plane);

#endif
