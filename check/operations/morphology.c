/* Grey and binary morphology, one cell and one step at a time, in up to three axes. */
#include "base/text.h"
#include "check/operations/operation.h"
#include "check/reference/window.h"
#include "check/trials/random.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    RANK = 3,
    MOST_CELLS = 2400,
    MOST_SIDE = 5,
    MOST_TAPS = MOST_SIDE * MOST_SIDE * MOST_SIDE,
    TEXT_SIZE = 64,
    CVAL = 3
};

typedef struct kind {
    bool is_binary, is_dilation;
} kind;

/* A call of lower rank has leading axes of one cell here. */
typedef struct drawn {
    kind is;
    int rank;
    int64_t shape[RANK], window[RANK], origin[RANK];
    int64_t count, tap_count;
    int mode, policy, iterations;
    bool border, has_mask;
    float structure[MOST_TAPS];
    float cells[MOST_CELLS], mask[MOST_CELLS];
} drawn;

static void draw_shapes(random_source *random, drawn *call)
{
    call->rank = (int)random_between(random, 1, RANK);
    call->count = call->tap_count = 1;
    for (int axis = RANK - 1; axis >= 0; axis--) {
        const bool is_used = axis >= RANK - call->rank;
        const int64_t room = MOST_CELLS / call->count / (axis > RANK - call->rank ? 4 : 1);
        const int64_t side = is_used ? random_between(random, 1, MOST_SIDE) : 1;
        call->shape[axis] = is_used ? random_scale(random, 1, room) : 1;
        call->window[axis] = side;
        call->origin[axis] = random_between(random, -(side / 2), (side - 1) / 2);
        call->count *= call->shape[axis];
        call->tap_count *= side;
    }
}

/* Sixteenths keep every sum exact. */
static float draw_height(random_source *random)
{
    return (float)random_between(random, -64, 64) / 16;
}

static void draw(random_source *random, drawn *call)
{
    const bool is_binary = call->is.is_binary;
    draw_shapes(random, call);
    call->mode = is_binary ? CLPLACE_MODE_CONSTANT : (int)random_between(random, 0, 4);
    call->policy = (int)random_between(random, 0, 2);
    call->iterations = is_binary ? (int)random_scale(random, 1, 9) : 1;
    call->border = random_chance(random, 0.5);
    call->has_mask = is_binary && random_chance(random, 0.5);
    const int64_t kept = random_between(random, 0, call->tap_count - 1);
    for (int64_t i = 0; i < call->tap_count; i++) {
        const bool is_tap =
            i == kept || random_chance(random, fmin(4 / (double)call->tap_count, 0.7));
        call->structure[i] = is_binary ? (float)is_tap : is_tap ? draw_height(random) : -INFINITY;
    }
    const double holes = random_chance(random, 0.5) ? 0.3 : 0.005;
    const double zeros = !is_binary ? 0 : call->is.is_dilation ? 0.97 : 0.03;
    for (int64_t i = 0; i < call->count; i++) {
        call->cells[i] = random_chance(random, zeros) ? 0 : draw_height(random);
        call->cells[i] = random_chance(random, holes) ? NAN : call->cells[i];
        call->mask[i] = call->has_mask && random_chance(random, 0.2) ? 0 : 1;
    }
}

/* The cell that a tap of the window of cell `index` reads. */
static float read_tap(const drawn *call, const float *cells, int64_t index, int64_t tap)
{
    int64_t found = 0;
    int64_t stride = 1;
    for (int axis = RANK - 1; axis >= 0; axis--) {
        const int64_t offset =
            tap % call->window[axis] - call->window[axis] / 2 - call->origin[axis];
        const int64_t place = index % call->shape[axis] + (call->is.is_dilation ? -offset : offset);
        const int64_t inside = ref_border_index(call->mode, place, call->shape[axis]);
        if (inside < 0)
            return call->is.is_binary ? (float)call->border : CVAL;
        found += inside * stride;
        stride *= call->shape[axis];
        index /= call->shape[axis];
        tap /= call->window[axis];
    }
    return cells[found];
}

static float result_at(const drawn *call, const float *cells, int64_t index)
{
    float result = NAN;
    bool has_hole = false;
    for (int64_t tap = 0; tap < call->tap_count; tap++) {
        if (call->structure[tap] == (call->is.is_binary ? 0 : -INFINITY))
            continue;
        const float value = read_tap(call, cells, index, tap);
        const float height = call->is.is_binary ? 0 : call->structure[tap];
        has_hole |= isnan(value);
        result =
            call->is.is_dilation ? fmaxf(result, value + height) : fminf(result, value - height);
    }
    const bool is_missing = call->policy == CLPLACE_NAN_PROPAGATE
                                ? has_hole
                                : call->policy == CLPLACE_NAN_OMIT && isnan(cells[index]);
    return is_missing ? NAN : result;
}

static void compute(const drawn *call, float *results)
{
    float cells[MOST_CELLS];
    for (int64_t i = 0; i < call->count; i++) {
        const float value = call->cells[i];
        results[i] = call->is.is_binary && !isnan(value) ? (float)(value != 0) : value;
    }
    for (int step = 0; step < call->iterations; step++) {
        memcpy(cells, results, (size_t)call->count * sizeof *cells);
        for (int64_t i = 0; i < call->count; i++)
            results[i] = call->mask[i] != 0 ? result_at(call, cells, i) : cells[i];
    }
}

static clplace_array *wrap(const drawn *call, float *cells, const int64_t *shape)
{
    return check_wrap(cells, CLPLACE_FLOAT32, call->rank, shape + RANK - call->rank);
}

static bool run(const check_operation *operation, drawn *call, float *results,
                clplace_runtime *runtime, trial_outcome *outcome)
{
    static const char *const modes[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
    static const char *const policies[] = {"propagate", "omit", "fill"};
    char origin[TEXT_SIZE] = "";
    char number[TEXT_SIZE];
    for (int axis = RANK - call->rank; axis < RANK; axis++)
        clp_text_append(origin, sizeof origin, "%s%d", *origin ? "," : "", (int)call->origin[axis]);
    const bool is_binary = call->is.is_binary;
    (void)snprintf(number, sizeof number, "%d", is_binary ? call->iterations : CVAL);
    const char *edge = !is_binary ? modes[call->mode] : call->border ? "true" : "false";
    const char *const settings[] = {"origin",
                                    origin,
                                    "nan",
                                    policies[call->policy],
                                    is_binary ? "iterations" : "cval",
                                    number,
                                    is_binary ? "border" : "mode",
                                    edge,
                                    NULL};
    clplace_array *structure = wrap(call, call->structure, call->window);
    const clplace_argument array =
        clplace_argument_value("structure", clplace_value_array(structure));
    const check_call wanted = {operation,
                               .input_count = 1 + call->has_mask,
                               {"x", "mask"},
                               {wrap(call, call->cells, call->shape),
                                call->has_mask ? wrap(call, call->mask, call->shape) : NULL},
                               settings,
                               wrap(call, results, call->shape),
                               &array};
    const bool has_run = check_run(&wanted, runtime, outcome);
    clplace_array_release(structure);
    return has_run;
}

static bool run_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                      trial_outcome *outcome)
{
    random_source random = {seed};
    drawn call = {.is = *(const kind *)operation->reference};
    draw(&random, &call);
    float got[MOST_CELLS];
    float wanted[MOST_CELLS];
    if (!run(operation, &call, got, runtime, outcome))
        return false;
    compute(&call, wanted);
    for (int64_t i = 0; i < call.count; i++) {
        if (isnan(wanted[i]) ? !isnan(got[i]) : got[i] != wanted[i])
            return workload_mismatch(outcome, i, got[i], wanted[i]);
    }
    return true;
}

#define MORPHOLOGY(name, ...)                                           \
    const check_operation check_operation_##name = {.trial = run_trial, \
                                                    .reference = &(const kind){__VA_ARGS__}}

MORPHOLOGY(grey_erosion, .is_dilation = false);
MORPHOLOGY(grey_dilation, .is_dilation = true);
MORPHOLOGY(binary_erosion, .is_binary = true);
MORPHOLOGY(binary_dilation, .is_binary = true, .is_dilation = true);
