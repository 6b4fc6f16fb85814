#include "compute/cells.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

clp_cell clp_cell_from(clp_cell_type type, clp_number value)
{
    clp_cell cell = {.halves = {0, 0}};
    if (type == CLP_CELL_FLOAT) {
        cell.as_float = (float)value;
    } else if (type == CLP_CELL_DOUBLE) {
        cell.as_double = (double)value;
    } else if (type == CLP_CELL_BYTE) {
        cell.as_byte = (cl_uchar)clp_number_bits(value);
    } else if (type == CLP_CELL_SHORT) {
        cell.as_short = (cl_ushort)clp_number_bits(value);
    } else {
        cell.halves[0] = value < 0 ? -1 : 0;
        cell.halves[1] = clp_number_bits(value);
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

int clp_cell_vector(clp_cell_type type, const clp_schedule *schedule)
{
    const int cells = schedule->network.vector_bytes / (int)type;
    return clp_schedule_is_for_cpu(schedule) && cells > 1 ? cells : 1;
}

void clp_cell_options(char options[CLP_OPTIONS_SIZE], clp_cell_type type, int vector,
                      const clp_schedule *schedule)
{
    (void)snprintf(options, CLP_OPTIONS_SIZE, "-DCELL_BITS=%d -DVECTOR=%d -DCPU_SCHEDULE=%d",
                   8 * (int)type, vector, schedule->group_size == 1);
}

clplace_status clp_idle_take(clp_idle_planes *idle, clp_batch *batch, int64_t bytes, cl_mem *plane)
{
    size_t best = idle->count;
    for (size_t i = 0; i < idle->count; i++) {
        const int64_t size = idle->planes[i].bytes;
        if (size >= bytes && (best == idle->count || size <= idle->planes[best].bytes))
            best = i;
    }
    if (best == idle->count)
        return clp_batch_scratch(batch, bytes, plane);
    *plane = idle->planes[best].buffer;
    idle->planes[best] = idle->planes[--idle->count];
    return CLPLACE_OK;
}

/* A full list forgets its smallest plane, or small ones could keep all larger ones out. */
void clp_idle_give(clp_idle_planes *idle, int64_t bytes, cl_mem plane)
{
    size_t place = 0;
    if (idle->count < CLP_COUNT(idle->planes)) {
        place = idle->count++;
    } else {
        for (size_t i = 1; i < idle->count; i++)
            place = idle->planes[i].bytes < idle->planes[place].bytes ? i : place;
        if (idle->planes[place].bytes >= bytes)
            return;
    }
    idle->planes[place].buffer = plane;
    idle->planes[place].bytes = bytes;
}

/* Those programs have no trial, so only a device that needs none gets them. */
bool clp_planes_may_specialise(const clp_planes *planes)
{
    const clp_engine *engine = planes->batch->engine;
    return engine->device->kind == CLP_CPU &&
           planes->cell_count >= engine->schedule.specialised_cells;
}

clplace_status clp_planes_take(clp_planes *planes, cl_mem *plane)
{
    return clp_idle_take(planes->idle, planes->batch, planes->cell_count * planes->type, plane);
}

void clp_planes_give(clp_planes *planes, cl_mem plane)
{
    clp_idle_give(planes->idle, planes->cell_count * planes->type, plane);
}
