/*
 * Erosion and dilation by a structure that has heights. The first phase copies the cells with their
 * border, and the second takes the lowest of each window's cells minus their heights. A dilation is
 * the erosion of the negated cells.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/morphology/padding.clh"
#include "cl/window/border.clh"

/* The array's row that a row of the copy shows, or -1 for the constant. */
INLINE long source_row(const clp_padding *padding, long padded_row)
{
    long row = 0;
    long stride = 1;
    bool is_constant = false;
#pragma unroll
    for (int axis = 0; axis < CLP_MAX_OUTER_AXES; axis++) {
        if (axis < padding->outer_rank) {
            const clp_padded_axis along = padding->outer[axis];
            const long index =
                resolve(padded_row % along.padded - along.before, along.extent, along.mode);
            is_constant |= index < 0;
            row += index * stride;
            stride *= along.extent;
            padded_row /= along.padded;
        }
    }
    return is_constant ? -1 : row;
}

INLINE void pad_row(const clp_morphology_job *job, unit own, long padded_row, cell cval,
                    __global const cell *source, __global cell *copy)
{
    const clp_padded_axis x = job->padding.x;
    const long row = source_row(&job->padding, padded_row);
    const cell sign = job->is_dilation ? -1 : 1;
    __global cell *line = copy + padded_row * x.padded;
    for (long at = own.left + ITEM * VECTOR; at < own.right; at += BATCH_STEP) {
        const long column = at - x.before;
        if (row >= 0 && column >= 0 && column + VECTOR <= x.extent) {
            STORE(sign * LOAD(source + row * x.extent + column), line + at);
            continue;
        }
        for (int i = 0; i < VECTOR && at + i < own.right; i++) {
            const long found = row < 0 ? -1 : resolve(column + i, x.extent, x.mode);
            line[at + i] = sign * (found < 0 ? cval : source[row * x.extent + found]);
        }
    }
}

INLINE cells result_of(const clp_morphology_job *job, cells lowest, cells holes, cells own_cell)
{
    const cell too_many = job->policy == CLP_HOLES_SPREAD ? 1 : job->tap_count;
    /* Unlike a negation, this subtraction gives no negative zero. */
    const cells value = job->is_dilation ? 0 - lowest : lowest;
    const cells filled = holes >= too_many ? (cells)MISSING : value;
    if (job->policy == CLP_HOLES_STAY)
        return IS_MISSING(own_cell) ? (cells)MISSING : filled;
    return filled;
}

/* Does the batch that starts at `first`. Its vectors beyond `right` repeat the first. */
INLINE void erode(const clp_morphology_job *job, __global const long *offsets,
                  __global const cell *heights, __global const cell *line, long first, long right,
                  __global cell *target)
{
    long at[CLP_MORPHOLOGY_BATCH];
    cells lowest[CLP_MORPHOLOGY_BATCH], holes[CLP_MORPHOLOGY_BATCH];
    FOR_VECTORS (k) {
        at[k] = first + k * BATCH_STEP < right ? first + k * BATCH_STEP : first;
        lowest[k] = INFINITY;
        holes[k] = 0;
    }
    for (int tap = 0; tap < job->tap_count; tap++) {
        __global const cell *shifted = line + offsets[tap];
        FOR_VECTORS (k) {
            const cells value = LOAD(shifted + at[k]) - heights[tap];
            lowest[k] = value < lowest[k] ? value : lowest[k];
            holes[k] = IS_MISSING(value) ? holes[k] + 1 : holes[k];
        }
    }
    FOR_VECTORS (k)
        store_part(result_of(job, lowest[k], holes[k], LOAD(line + at[k])), target + at[k],
                   right - at[k]);
}

__kernel void grey(const clp_morphology_job job, const cell cval,
                   __global const long *restrict offsets, __global const cell *restrict heights,
                   __global const cell *restrict source, __global cell *restrict copy,
                   __global cell *restrict target GUARD_PARAMETERS)
{
    const unit own = find_unit(&job.units);
    for (long row = own.top; row < own.bottom; row++) {
        if (job.phase == CLP_PHASE_COPY) {
            pad_row(&job, own, row, cval, source, copy);
            continue;
        }
        __global const cell *line = copy + padded_start(&job.padding, row);
        for (long first = own.left + ITEM * VECTOR; first < own.right;
             first += CLP_MORPHOLOGY_BATCH * BATCH_STEP)
            erode(&job, offsets, heights, line, first, own.right, target + row * job.units.width);
    }
    GUARD_LOOPS();
}
