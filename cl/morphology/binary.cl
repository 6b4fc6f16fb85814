/*
 * Binary erosion and dilation, any number of times. Cells are packed into planes of bits, with
 * their border. A set bit is the value that spreads: true in a dilation, and false in an erosion.
 * So a step is the union of shifted planes. Other planes tell which cells are missing, and which
 * may change; the border may not. Each step reads one of a pair of planes and writes the other.
 *
 * A step notes the first and the last vector that it changes, and the next looks only near those.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/lanes.clh"
#include "cl/morphology/padding.clh"

typedef VECTOR_OF(uint) bits;

typedef struct {
    __global uint *spread;
    __global uint *holes;
} planes;

/* Makes every cell a part of the border. The unit's indices are words. */
INLINE void clear_planes(const clp_binary_steps *steps, unit own, planes pairs,
                         __global uint *changeable, __global int *notes)
{
    for (long at = own.left + ITEM; at < own.right; at += ITEMS) {
        pairs.spread[at] = pairs.spread[steps->second_plane + at] =
            steps->border_spreads ? UINT_MAX : 0;
        if (steps->has_holes)
            pairs.holes[at] = pairs.holes[steps->second_plane + at] = 0;
        changeable[at] = 0;
    }
    for (int i = 0; i < 2 * CLP_CHANGE_SLOTS && own.left == 0 && ITEM == 0; i++)
        notes[i] = 0;
}

/* Of a word's cells, those that are not zero and those that are missing. */
typedef struct {
    uint nonzero, missing;
} packed;

INLINE packed pack_cells(__global const cell *source, int count)
{
    packed found = {0, 0};
    for (int i = 0; i < count; i++) {
        /* A GPU may flush a subnormal number to zero when it compares floats. */
        const word stored = PASTE(as_, WORD)(source[i]);
        found.nonzero |= (uint)((stored & WORD_MAX) != 0) << i;
        found.missing |= (uint)IS_MISSING(source[i]) << i;
    }
    return found;
}

/* A constant count lets the compiler use whole vectors. */
INLINE packed pack_word(__global const cell *source, int count)
{
    return count == CLP_PACKED_CELLS ? pack_cells(source, CLP_PACKED_CELLS)
                                     : pack_cells(source, count);
}

/* The unit's indices are words. Bits beyond the row's end keep the border that they have. */
INLINE void pack_row(const clp_morphology_job *job, const clp_binary_steps *steps, unit own,
                     long row, __global const cell *source, __global const cell *mask, planes state,
                     __global uint *changeable)
{
    const long width = job->padding.x.extent;
    const long start = padded_start(&job->padding, row) / CLP_PACKED_CELLS;
    for (long at = own.left + ITEM; at < own.right; at += ITEMS) {
        const long first = row * width + at * CLP_PACKED_CELLS;
        const int count = min(width - at * CLP_PACKED_CELLS, (long)CLP_PACKED_CELLS);
        const uint inside = UINT_MAX >> (CLP_PACKED_CELLS - count);
        const packed found = pack_word(source + first, count);
        const uint spreads = (job->is_dilation ? found.nonzero : ~found.nonzero) & ~found.missing;
        state.spread[start + at] = (spreads & inside) | (state.spread[start + at] & ~inside);
        if (steps->has_holes)
            state.holes[start + at] = found.missing;
        const packed allowed =
            steps->has_mask ? pack_word(mask + first, count) : (packed){inside, 0};
        changeable[start + at] = allowed.nonzero & ~allowed.missing;
    }
}

/* Whether each cell of the vector that starts at `column` has its bit set. */
#define IS_SET(line, column)                                                               \
    (((words)(word)((line)[(column) / CLP_PACKED_CELLS] >> (column) % CLP_PACKED_CELLS) >> \
          LANE_NUMBERS(words) &                                                            \
      1) != 0)

INLINE void unpack_row(const clp_morphology_job *job, const clp_binary_steps *steps, unit own,
                       long row, planes state, __global cell *target)
{
    const long start = padded_start(&job->padding, row) / CLP_PACKED_CELLS;
    const cell spreading = job->is_dilation != 0;
    for (ulong at = own.left + ITEM * VECTOR; at < own.right; at += BATCH_STEP) {
        cells value = IS_SET(state.spread + start, at) ? (cells)spreading : (cells)(1 - spreading);
        if (steps->has_holes)
            value = IS_SET(state.holes + start, at) ? (cells)MISSING : value;
        store_part(value, target + row * job->units.width + at, own.right - at);
    }
}

/* `shift` is not 0. */
INLINE bits load_shifted(__global const uint *plane, uint shift)
{
    return LOAD(plane) >> shift | LOAD(plane + 1) << (CLP_PACKED_CELLS - shift);
}

/* For a batch, the union of the taps' bits, each of which is first flipped where `flips` is set. */
INLINE void unite(__global const long *offsets, int tap_count, __global const uint *plane,
                  uint flips, const long *at, bits *any_set)
{
    FOR_VECTORS (k)
        any_set[k] = 0;
    for (int tap = 0; tap < tap_count; tap++) {
        const uint shift = offsets[tap] & (CLP_PACKED_CELLS - 1);
        __global const uint *shifted = plane + (offsets[tap] - shift) / CLP_PACKED_CELLS;
        if (shift == 0) {
            FOR_VECTORS (k)
                any_set[k] |= LOAD(shifted + at[k]) ^ flips;
        } else {
            FOR_VECTORS (k)
                any_set[k] |= load_shifted(shifted + at[k], shift) ^ flips;
        }
    }
}

/* Writes the new bits where cells may change, and gives those that did. */
INLINE bits update(bits wanted, bits allowed, __global const uint *old, __global uint *target)
{
    const bits changed = (wanted ^ LOAD(old)) & allowed;
    STORE(LOAD(old) ^ changed, target);
    return changed;
}

/* Finds a batch's missing results. An empty structure makes none. */
INLINE void find_holes(const clp_morphology_job *job, __global const long *offsets,
                       __global const uint *holes, const long *at, bits *missing)
{
    const bool needs_all = job->policy != CLP_HOLES_SPREAD && job->tap_count > 0;
    const uint flips = needs_all ? UINT_MAX : 0;
    unite(offsets, job->tap_count, holes, flips, at, missing);
    FOR_VECTORS (k)
        missing[k] =
            (missing[k] ^ flips) | (job->policy == CLP_HOLES_STAY ? LOAD(holes + at[k]) : (bits)0);
}

/* What one step works on. Its planes start at the first word that may change. */
typedef struct {
    __global const long *offsets;
    planes from, to;
    __global const uint *changeable;
    bool has_holes;
} operands;

/*
 * Does the batch that starts at vector `first`, and returns whether it has changed. Its vectors
 * from `end` on repeat the first.
 */
INLINE bool step_batch(const clp_morphology_job *job, operands on, int first, int end)
{
    long at[CLP_MORPHOLOGY_BATCH];
    bits spread[CLP_MORPHOLOGY_BATCH], missing[CLP_MORPHOLOGY_BATCH];
    FOR_VECTORS (k) {
        at[k] = (long)(first + k * ITEMS < end ? first + k * ITEMS : first) * VECTOR;
        missing[k] = 0;
    }
    unite(on.offsets, job->tap_count, on.from.spread, 0, at, spread);
    if (on.has_holes)
        find_holes(job, on.offsets, on.from.holes, at, missing);
    bits changed = 0;
    FOR_VECTORS (k) {
        const bits allowed = LOAD(on.changeable + at[k]);
        changed |=
            update(spread[k] & ~missing[k], allowed, on.from.spread + at[k], on.to.spread + at[k]);
        if (on.has_holes)
            changed |= update(missing[k], allowed, on.from.holes + at[k], on.to.holes + at[k]);
    }
    return ANY(changed != 0);
}

/* Vectors from `low` up to `high`. */
typedef struct {
    int low, high;
} span;

INLINE span with_batch(span changes, int first)
{
    return (span){min(changes.low, first),
                  max(changes.high, first + (CLP_MORPHOLOGY_BATCH - 1) * ITEMS + 1)};
}

INLINE span step_once(const clp_morphology_job *job, operands on, span near)
{
    span changes = {INT_MAX, 0};
    for (int first = near.low + ITEM; first < near.high; first += CLP_MORPHOLOGY_BATCH * ITEMS) {
        if (step_batch(job, on, first, near.high))
            changes = with_batch(changes, first);
    }
    return changes;
}

/*
 * A step of one work-item in place, so that a change travels on at once: it repeats each batch
 * until that rests, and goes on for as long as changes are within reach.
 */
INLINE span sweep(const clp_morphology_job *job, operands on, span near, int reach, bool is_forward)
{
    const int count = job->units.width;
    const int last = (near.high - 1) / CLP_MORPHOLOGY_BATCH * CLP_MORPHOLOGY_BATCH;
    span changes = {INT_MAX, 0};
    int first = is_forward ? near.low : last;
    while (first >= 0 && first < count &&
           first + CLP_MORPHOLOGY_BATCH > min(near.low, changes.low - reach) &&
           first < max(near.high, changes.high + reach)) {
        if (step_batch(job, on, first, count))
            changes = with_batch(changes, first);
        else
            first += is_forward ? CLP_MORPHOLOGY_BATCH : -CLP_MORPHOLOGY_BATCH;
    }
    return changes;
}

/* The plane that step `number` reads, from its word `first` on. */
INLINE planes planes_at(const clp_binary_steps *steps, planes pairs, long number, long first)
{
    const long start = number % 2 * steps->second_plane + first;
    return (planes){pairs.spread + start, pairs.holes + (steps->has_holes ? start : 0)};
}

/*
 * The unit's indices are vectors. `notes` has two numbers in each slot: how far from the end the
 * changes start, and where they end. So zeros stand for none. A step reads one slot, raises the
 * numbers of the next, and clears the third. Returns false once nothing can change any more.
 */
INLINE bool take_step(const clp_morphology_job *job, const clp_binary_steps *steps, long number,
                      unit own, __global const long *offsets, planes pairs,
                      __global const uint *changeable, __global int *notes)
{
    const int count = job->units.width;
    __global const int *last = notes + 2 * (number % CLP_CHANGE_SLOTS);
    __global int *next = notes + 2 * ((number + 1) % CLP_CHANGE_SLOTS);
    __global int *spare = notes + 2 * ((number + 2) % CLP_CHANGE_SLOTS);
    if (own.left == 0 && ITEM == 0)
        spare[0] = spare[1] = 0;
    if (number > 0 && last[1] == 0)
        return false;
    const span near = {number > 0 ? max(own.left, count - last[0] - steps->reach) : own.left,
                       number > 0 ? min(own.right, last[1] + steps->reach) : own.right};
    const operands on = {offsets, planes_at(steps, pairs, number, steps->first_word),
                         planes_at(steps, pairs, number + 1, steps->first_word),
                         changeable + steps->first_word, steps->has_holes};
    const span changes = CPU_SCHEDULE && steps->second_plane == 0
                             ? sweep(job, on, near, steps->reach, number % 2 == 0)
                             : step_once(job, on, near);
    if (changes.high > 0) {
        atomic_max(next, count - changes.low);
        atomic_max(next + 1, changes.high);
    }
    return true;
}

/* Only a launch of one work-item takes more than one step. */
__kernel void binary(const clp_morphology_job job, const clp_binary_steps steps,
                     __global const long *restrict offsets, __global const cell *source,
                     __global const cell *mask, __global uint *spread, __global uint *holes,
                     __global uint *changeable, __global int *notes,
                     __global cell *target GUARD_PARAMETERS)
{
    const unit own = find_unit(&job.units);
    const planes pairs = {spread, holes};
    if (job.phase == CLP_PHASE_CLEAR) {
        clear_planes(&steps, own, pairs, changeable, notes);
    } else if (job.phase == CLP_PHASE_TAPS) {
        bool is_moving = true;
        for (long number = steps.first; number < steps.first + steps.count && is_moving; number++)
            is_moving = take_step(&job, &steps, number, own, offsets, pairs, changeable, notes);
    } else {
        const planes state = planes_at(&steps, pairs, steps.first, 0);
        for (long row = own.top; row < own.bottom; row++) {
            if (job.phase == CLP_PHASE_COPY)
                pack_row(&job, &steps, own, row, source, mask, state, changeable);
            else
                unpack_row(&job, &steps, own, row, state, target);
        }
    }
    GUARD_LOOPS();
}
