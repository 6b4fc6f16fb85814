#include "compute/cells.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

clp_cell clp_cell_from(clp_cell_type type, double value)
{
    clp_cell cell = {.halves = {0, 0}};
    if (type == CLP_CELL_FLOAT) {
        cell.as_float = (float)value;
    } else if (type == CLP_CELL_DOUBLE) {
        cell.as_double = value;
    } else {
        cell.halves[0] = value < 0 ? -1 : 0;
        cell.halves[1] = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    }
    return cell;
}

void clp_cell_set_weight(void *table, int64_t index, clp_cell_type type, double weight)
{
    /* A weight that rounded to zero would leave the window, or turn an infinity into NaN. */
    const double least = type == CLP_CELL_FLOAT ? FLT_MIN : DBL_MIN;
    const clp_cell cell =
        clp_cell_from(type, weight == 0 ? 0 : copysign(fmax(fabs(weight), least), weight));
    memcpy((char *)table + index * type, &cell, type);
}

void clp_cell_options(char options[CLP_OPTIONS_SIZE], clp_cell_type type, int vector,
                      const clp_schedule *schedule)
{
    (void)snprintf(options, CLP_OPTIONS_SIZE, "-DCELL_BITS=%d -DVECTOR=%d -DCPU_SCHEDULE=%d",
                   8 * (int)type, vector, schedule->group_size == 1);
}

clplace_status clp_planes_take(clp_planes *planes, cl_mem *plane)
{
    if (planes->idle_count == 0)
        return clp_batch_scratch(planes->batch, planes->cell_count * planes->type, plane);
    *plane = planes->idle[--planes->idle_count];
    return CLPLACE_OK;
}

void clp_planes_give(clp_planes *planes, cl_mem plane)
{
    if (planes->idle_count < CLP_COUNT(planes->idle))
        planes->idle[planes->idle_count++] = plane;
}
