#include "check/trials/draw.h"

#include "check/reference/window.h"

#include <math.h>
#include <stdlib.h>

/* A trial that would cost the reference more taps than this is checked on a sample. */
#define MOST_TAPS_IN_FULL 2e7
#define TAPS_IN_SAMPLE 4e6
#define FEWEST_SAMPLES 16

void *draw_alloc(const drawing *from, int64_t count, clplace_type type)
{
    void *memory = calloc((size_t)count, clplace_type_size(type));
    from->drawn->owned[from->drawn->owned_count++] = memory;
    return memory;
}

/* Draws a length, often one that is just beside the width of a vector, a work-group or a strip. */
static int64_t draw_length(random_source *random, trial_range range, int64_t most)
{
    static const int64_t ragged[] = {1,  2,  3,   7,   8,   9,   15,  16,  17,  31,   33,   63,
                                     64, 65, 127, 128, 129, 257, 511, 512, 513, 1023, 1025, 2049};
    const int64_t high = range.high < most ? range.high : most;
    const int64_t length = RANDOM_PICK(random, ragged);
    if (length >= range.low && length <= high)
        return length;
    return random_scale(random, range.low < high ? range.low : high, high);
}

static void draw_shape(drawing *from)
{
    const trial_family *family = from->family;
    ref_job *job = &from->drawn->job;
    job->rank = (int)random_between(from->random, family->rank.low, family->rank.high);
    int order[CLPLACE_MAX_RANK] = {0};
    random_order(from->random, order, job->rank);
    from->main_axis = order[0];
    int64_t cells_left = family->most_cells;
    for (int i = 0; i < job->rank; i++) {
        const trial_range range = i == 0 ? family->length : family->other_length;
        job->shape[order[i]] = draw_length(from->random, range, cells_left);
        cells_left /= job->shape[order[i]];
    }
}

static clplace_type draw_type(random_source *random)
{
    if (random_chance(random, 0.3))
        return CLPLACE_FLOAT32;
    if (random_chance(random, 0.15))
        return CLPLACE_FLOAT64;
    return (clplace_type)random_between(random, CLPLACE_INT8, CLPLACE_FLOAT64);
}

/* Several stages are checked in full, since a sample would cost the product of their windows. */
static bool choose_samples(trial *drawn)
{
    const ref_job *job = &drawn->job;
    ref_window window;
    const bool has_window = ref_window_init(&window, job->steps, job->footprints, job->rank);
    double in_full = 0;
    double in_one_cell = 1;
    for (int p = 0; p < window.pass_count; p++) {
        in_full += (double)(window.passes[p].tap_count * ref_cell_count(job->rank, job->shape));
        in_one_cell *= (double)window.passes[p].tap_count;
    }
    ref_window_clear(&window);
    if (job->step_count == 1 && ref_stage_count(job->steps[0].op) == 1 &&
        in_full > MOST_TAPS_IN_FULL)
        drawn->samples = (int64_t)fmax(FEWEST_SAMPLES, TAPS_IN_SAMPLE / in_one_cell);
    return has_window;
}

bool trial_draw(trial *drawn, const trial_family *family, uint64_t seed)
{
    /* Families draw in the same order, so each needs a stream of its own. */
    random_source random = {seed};
    for (const char *c = family->name; *c; c++)
        random.state = random_bits(&random) + (unsigned char)*c;

    *drawn = (trial){0};
    drawing from = {.drawn = drawn, .family = family, .random = &random};
    ref_job *job = &drawn->job;
    draw_shape(&from);
    job->input_type = draw_type(&random);
    job->output_type = random_chance(&random, 0.6) ? job->input_type : draw_type(&random);
    job->nan_policy = (clplace_nan_policy)random_between(&random, 0, CLPLACE_NAN_FILL);
    job->residual = random_chance(&random, 0.15);
    drawn->layout_seed = random_chance(&random, 0.5) ? random_bits(&random) : 0;
    job->zero_sum_derivatives = seed % 2 == 1;
    job->step_count = (size_t)random_between(&random, family->steps.low, family->steps.high);
    for (size_t i = 0; i < job->step_count; i++) {
        if (!draw_step(&from, i))
            return false;
    }
    return draw_data(&from) && choose_samples(drawn);
}

void trial_clear(trial *drawn)
{
    for (size_t i = 0; i < drawn->owned_count; i++)
        free(drawn->owned[i]);
    *drawn = (trial){0};
}
