#include "check/trials/draw.h"

#include "check/reference/element.h"

#include <math.h>

typedef enum data_kind {
    NOISE, /* Values cover an integer type's whole range. */
    /*
     * Small differences lie on a large value, where a double would lose them for 64-bit integers.
     */
    PLATEAU,
    FLAT,     /* All values are equal, so every rounding error of a sum falls the same way. */
    SPIKES,   /* Most values are zero, so that a value from outside the window would show. */
    EXTREMES, /* Noise is mixed with the type's limits and infinities. */
    LIMIT,    /* Nearly every value is one limit of the type, so that sums overflow. */
    KIND_COUNT
} data_kind;

static long double draw_noise(random_source *random, clplace_type type)
{
    const long double fraction = (long double)random_bits(random) * 0x1p-64L;
    if (ref_type_is_float(type))
        return 4000 * fraction - 1000;
    return ref_type_lowest(type) + fraction * (ref_type_highest(type) - ref_type_lowest(type));
}

static long double draw_extreme(random_source *random, clplace_type type)
{
    const long double extremes[] = {ref_type_lowest(type), ref_type_highest(type), -INFINITY,
                                    INFINITY};
    return RANDOM_PICK(random, extremes);
}

static double draw_density(random_source *random, int64_t count)
{
    const double densities[] = {2 / (double)count, 2 / (double)count, 0.01, 0.1};
    return RANDOM_PICK(random, densities);
}

static void draw_values(random_source *random, clplace_type type, void *values, int64_t count)
{
    const data_kind kind =
        random_chance(random, 0.2) ? NOISE : (data_kind)random_between(random, 0, KIND_COUNT - 1);
    const double density = draw_density(random, count);
    const long double limit =
        random_chance(random, 0.5) ? ref_type_lowest(type) : ref_type_highest(type);
    const long double level = kind == LIMIT ? limit : kind == SPIKES ? 0 : draw_noise(random, type);
    for (int64_t i = 0; i < count; i++) {
        long double value = kind == NOISE || kind == EXTREMES ? draw_noise(random, type) : level;
        if (kind == PLATEAU)
            value += 16 * random_fraction(random);
        if (kind >= SPIKES && random_chance(random, density))
            value = kind != EXTREMES && random_chance(random, 0.6) ? draw_noise(random, type)
                                                                   : draw_extreme(random, type);
        ref_store(type, values, i, value);
    }
}

/* Writes `marker` over scattered cells, long runs, nearly all, or all of them. */
static void draw_holes(random_source *random, clplace_type type, void *values, int64_t count,
                       long double marker)
{
    const double density = random_chance(random, 0.1) ? 0.97 : draw_density(random, count);
    const int64_t longest_run = random_chance(random, 0.3) ? random_scale(random, 1, count) : 1;
    for (int64_t i = 0; i < count; i++) {
        if (!random_chance(random, density / sqrt((double)longest_run)))
            continue;
        const int64_t end = i + random_between(random, 1, longest_run);
        for (; i < end && i < count; i++)
            ref_store(type, values, i, marker);
        i--;
    }
}

static void *draw_nodata(const drawing *from, clplace_type type)
{
    const long double usual[] = {-9999, -9999.9, 0, ref_type_lowest(type), ref_type_highest(type)};
    void *nodata = draw_alloc(from, 1, type);
    if (nodata)
        ref_store(type, nodata, 0, RANDOM_PICK(from->random, usual));
    return nodata;
}

static bool draw_missing_input(const drawing *from, void *values, int64_t count)
{
    ref_job *job = &from->drawn->job;
    const clplace_type type = job->input_type;
    if (ref_type_is_float(type) && random_chance(from->random, 0.35))
        draw_holes(from->random, type, values, count, NAN);
    if (random_chance(from->random, 0.25)) {
        job->input_nodata = draw_nodata(from, type);
        if (!job->input_nodata)
            return false;
        draw_holes(from->random, type, values, count, ref_load(type, job->input_nodata, 0));
    }
    if (random_chance(from->random, 0.15)) {
        uint8_t *mask = draw_alloc(from, count, CLPLACE_UINT8);
        if (!mask)
            return false;
        const long double marker = (long double)random_scale(from->random, 1, UINT8_MAX);
        draw_holes(from->random, CLPLACE_UINT8, mask, count, marker);
        job->input_mask = mask;
    }
    return true;
}

static bool may_give_missing(const ref_job *job, int64_t count)
{
    bool may = job->input_nodata || job->input_mask;
    for (size_t i = 0; i < job->step_count; i++)
        may |= !isfinite(job->steps[i].cval);
    for (int64_t i = 0; i < count && !may; i++)
        may = !isfinite(ref_load(job->input_type, job->input, i));
    return may;
}

static bool draw_missing_output(const drawing *from, int64_t count)
{
    ref_job *job = &from->drawn->job;
    const bool needs_marker = !ref_type_is_float(job->output_type) && may_give_missing(job, count);
    from->drawn->has_output_mask = random_chance(from->random, needs_marker ? 0.4 : 0.1);
    if (!random_chance(from->random, 0.15) && (!needs_marker || from->drawn->has_output_mask))
        return true;
    job->output_nodata = draw_nodata(from, job->output_type);
    return job->output_nodata != NULL;
}

bool draw_data(const drawing *from)
{
    ref_job *job = &from->drawn->job;
    const int64_t count = ref_cell_count(job->rank, job->shape);
    void *values = draw_alloc(from, count, job->input_type);
    if (!values)
        return false;
    job->input = values;
    draw_values(from->random, job->input_type, values, count);
    return draw_missing_input(from, values, count) && draw_missing_output(from, count);
}
