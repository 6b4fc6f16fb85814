#include "check/reference/extrapolate.h"

#include <math.h>
#include <stdlib.h>

/* Cells span an axis if their squared offsets along it, less what the others explain, exceed this.
 */
#define LEAST_SPREAD 0.0123L

/* Above this height, sums may overflow in floats, and the ground then goes on level. */
#define HIGHEST_SAFE 1e30L

enum {
    FAR = INT32_MAX / 2,
    MOST_TERMS = CLPLACE_MAX_RANK + 1
};

typedef struct point {
    int64_t at[CLPLACE_MAX_RANK];
} point;

struct ref_extrapolation {
    ref_holed_array array;
    int64_t shape[CLPLACE_MAX_RANK], margins[CLPLACE_MAX_RANK], reach[CLPLACE_MAX_RANK];
    bool wraps[CLPLACE_MAX_RANK];
    int axis_count, axes[CLPLACE_MAX_RANK]; /* These have a reach. */
    /* These memoise the missing cells. A distance is 0 until it is known. */
    int32_t *distances;
    ref_cell *filled;
    bool *is_filled;
};

static const ref_cell missing = {.value = NAN, .is_missing = true};

/* The index of a point in the shape with margins, or -1 if it lies outside. */
static int64_t index_of(const ref_extrapolation *self, const point *p)
{
    int64_t index = 0;
    for (int axis = 0; axis < self->array.rank; axis++) {
        const int64_t place =
            ref_border_index(self->wraps[axis] ? CLPLACE_MODE_WRAP : CLPLACE_MODE_CONSTANT,
                             p->at[axis], self->shape[axis]);
        if (place < 0)
            return -1;
        index = index * self->shape[axis] + place;
    }
    return index;
}

static ref_cell given_at(const ref_extrapolation *self, const point *p)
{
    int64_t index = 0;
    for (int axis = 0; axis < self->array.rank; axis++) {
        const int64_t place =
            ref_border_index(self->wraps[axis] ? CLPLACE_MODE_WRAP : CLPLACE_MODE_CONSTANT,
                             p->at[axis] - self->margins[axis], self->array.shape[axis]);
        if (place < 0)
            return missing;
        index = index * self->array.shape[axis] + place;
    }
    return self->array.cell_at(self->array.user, index);
}

static int64_t distance_of(ref_extrapolation *self, int axis_count, const point *p);

/* Moves along the last of so many axes, to where the rest of the way to a valid cell starts. */
static int64_t move_nearer(ref_extrapolation *self, int axis_count, point *p)
{
    const int axis = self->axes[axis_count - 1];
    point next = *p;
    const int64_t start = p->at[axis];
    int64_t best = FAR;
    for (int64_t length = 0; length <= self->reach[axis] && length < best; length++) {
        for (int64_t sign = length ? -1 : 1; sign <= 1; sign += 2) {
            next.at[axis] = start + sign * length;
            const int64_t distance = length + distance_of(self, axis_count - 1, &next);
            if (distance < best) {
                best = distance;
                *p = next;
            }
        }
    }
    return best;
}

/* The fewest steps to a valid cell, along the first `axis_count` axes. */
static int64_t distance_of(ref_extrapolation *self, int axis_count, const point *p)
{
    if (!given_at(self, p).is_missing)
        return 0;
    const int64_t index = axis_count > 0 ? index_of(self, p) : -1;
    if (index < 0)
        return FAR;
    int32_t *kept = &self->distances[index * self->axis_count + axis_count - 1];
    point moved = *p;
    if (*kept == 0)
        *kept = (int32_t)move_nearer(self, axis_count, &moved);
    return *kept;
}

/* The normal equations of a lattice's valid cells. The terms are 1 and an offset for each axis. */
typedef struct samples {
    long double products[MOST_TERMS][MOST_TERMS], rises[MOST_TERMS];
    long double largest_rise, largest_height, largest_bound;
} samples;

static void add_sample(samples *sums, int count, const int64_t *terms, ref_cell cell,
                       long double base)
{
    for (int i = 0; i < count; i++) {
        sums->rises[i] += (long double)terms[i] * (cell.value - base);
        for (int k = 0; k < count; k++)
            sums->products[i][k] += (long double)(terms[i] * terms[k]);
    }
    sums->largest_rise = fmaxl(sums->largest_rise, fabsl(cell.value - base));
    sums->largest_height = fmaxl(sums->largest_height, fabsl(cell.value));
    sums->largest_bound = fmaxl(sums->largest_bound, cell.bound);
}

static samples sum_lattice(const ref_extrapolation *self, const point *centre,
                           const int64_t *spacings, int64_t radius, long double base)
{
    samples sums = {0};
    int64_t count = 1;
    for (int i = 0; i < self->axis_count; i++)
        count *= 2 * radius + 1;
    for (int64_t sample = 0; sample < count; sample++) {
        int64_t terms[MOST_TERMS] = {1};
        point p = *centre;
        int64_t rest = sample;
        for (int i = 0; i < self->axis_count; i++, rest /= 2 * radius + 1) {
            terms[i + 1] = rest % (2 * radius + 1) - radius;
            p.at[self->axes[i]] += terms[i + 1] * spacings[i];
        }
        const ref_cell cell = given_at(self, &p);
        if (!cell.is_missing)
            add_sample(&sums, self->axis_count + 1, terms, cell, base);
    }
    return sums;
}

typedef struct plane {
    long double rise;
    long double gain; /* An error in the cells moves the rise by at most this factor. */
    bool spans_all, is_doubtful;
} plane;

static plane solve(samples sums, int count, long double *wanted)
{
    plane found = {.spans_all = true};
    long double leverage = 0;
    for (int i = 0; i < count; i++) {
        const long double pivot = sums.products[i][i];
        found.is_doubtful |= fabsl(pivot - LEAST_SPREAD) < LEAST_SPREAD / 100;
        found.spans_all &= pivot > LEAST_SPREAD;
        if (pivot <= LEAST_SPREAD)
            continue;
        found.rise += wanted[i] * sums.rises[i] / pivot;
        leverage += wanted[i] * wanted[i] / pivot;
        for (int k = i + 1; k < count; k++) {
            const long double share = sums.products[k][i] / pivot;
            wanted[k] -= share * wanted[i];
            sums.rises[k] -= share * sums.rises[i];
            for (int m = i; m < count; m++)
                sums.products[k][m] -= share * sums.products[i][m];
        }
    }
    found.gain = sqrtl(sums.products[0][0] * leverage);
    return found;
}

static ref_cell conclude(const ref_extrapolation *self, const samples *sums, const plane *found,
                         ref_cell nearest)
{
    if (!isfinite(sums->largest_height))
        return nearest;
    const long double bound =
        found->gain * (sums->largest_bound + self->array.tolerance * sums->largest_rise) +
        (sums->largest_height > HIGHEST_SAFE ? fabsl(found->rise) : 0);
    return (ref_cell){nearest.value + found->rise, .bound = found->is_doubtful ? INFINITY : bound};
}

static ref_cell work_out(ref_extrapolation *self, const point *own)
{
    point anchor = *own;
    bool is_adjacent = true;
    for (int i = self->axis_count; i > 0; i--) {
        move_nearer(self, i, &anchor);
        is_adjacent &= llabs(anchor.at[self->axes[i - 1]] - own->at[self->axes[i - 1]]) <= 1;
    }
    const ref_cell nearest = given_at(self, &anchor);
    bool is_doubtful = false;
    for (int64_t attempt = is_adjacent ? 1 : 2;; attempt++) {
        const point *centre = attempt == 1 ? own : &anchor;
        int64_t spacings[CLPLACE_MAX_RANK] = {0};
        long double wanted[MOST_TERMS] = {1};
        for (int i = 0; i < self->axis_count; i++) {
            const int64_t way = own->at[self->axes[i]] - centre->at[self->axes[i]];
            spacings[i] = attempt == 2 && way != 0 ? (llabs(way) + 3) / 4 : 1;
            wanted[i + 1] = (long double)way / (long double)spacings[i];
        }
        const samples sums =
            sum_lattice(self, centre, spacings, self->axis_count > 3 ? 1 : attempt, nearest.value);
        plane found = solve(sums, self->axis_count + 1, wanted);
        found.is_doubtful = is_doubtful |= found.is_doubtful;
        if (found.spans_all || attempt == 3)
            return conclude(self, &sums, &found, nearest);
    }
}

ref_cell ref_extrapolation_cell(ref_extrapolation *self, int64_t index)
{
    point p = {{0}};
    int64_t rest = index;
    for (int axis = self->array.rank - 1; axis >= 0; axis--) {
        p.at[axis] = rest % self->shape[axis];
        rest /= self->shape[axis];
    }
    const ref_cell given = given_at(self, &p);
    if (!given.is_missing || distance_of(self, self->axis_count, &p) == FAR)
        return given;
    if (!self->is_filled[index])
        self->filled[index] = work_out(self, &p);
    self->is_filled[index] = true;
    return self->filled[index];
}

int64_t ref_extrapolation_index(const ref_extrapolation *self, int64_t index)
{
    point p = {{0}};
    for (int axis = self->array.rank - 1; axis >= 0; axis--) {
        p.at[axis] = index % self->array.shape[axis] + self->margins[axis];
        index /= self->array.shape[axis];
    }
    return index_of(self, &p);
}

const int64_t *ref_extrapolation_shape(const ref_extrapolation *self)
{
    return self->shape;
}

static void read_pass(ref_extrapolation *self, const ref_pass *pass)
{
    for (int i = 0; i < pass->axis_count; i++) {
        const int axis = pass->axes[i];
        const int64_t longest = self->array.shape[axis] > 0 ? self->array.shape[axis] - 1 : 0;
        self->reach[axis] = pass->reach[i] < longest ? pass->reach[i] : longest;
        self->wraps[axis] = pass->modes[i] == CLPLACE_MODE_WRAP;
        if (pass->modes[i] == CLPLACE_MODE_CONSTANT && self->array.is_missing_outside)
            self->margins[axis] = self->reach[axis];
    }
}

ref_extrapolation *ref_extrapolation_create(const ref_holed_array *array, const ref_window *window)
{
    ref_extrapolation *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->array = *array;
    for (int p = 0; p < window->pass_count; p++)
        read_pass(self, &window->passes[p]);
    for (int axis = 0; axis < array->rank; axis++) {
        self->shape[axis] = array->shape[axis] + 2 * self->margins[axis];
        if (self->reach[axis] > 0)
            self->axes[self->axis_count++] = axis;
    }
    const size_t count = (size_t)ref_cell_count(array->rank, self->shape) + 1;
    self->distances = calloc(count * (size_t)self->axis_count + 1, sizeof *self->distances);
    self->filled = calloc(count, sizeof *self->filled);
    self->is_filled = calloc(count, sizeof *self->is_filled);
    if (self->distances && self->filled && self->is_filled)
        return self;
    ref_extrapolation_destroy(self);
    return NULL;
}

void ref_extrapolation_destroy(ref_extrapolation *self)
{
    if (!self)
        return;
    free(self->distances);
    free(self->filled);
    free(self->is_filled);
    free(self);
}
