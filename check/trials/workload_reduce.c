/* Reductions along random axes, judged by a plain walk over the elements. */
#include "base/text.h"
#include "check/reference/element.h"
#include "check/trials/random.h"
#include "check/trials/workload.h"

#include <math.h>
#include <stdlib.h>

enum {
    RANK = 4,
    MOST_ELEMENTS = 20000,
    OPS = CLPLACE_REDUCE_NANMAX
};

typedef struct side {
    clplace_type type;
    int64_t shape[RANK];
    int64_t count;
    int64_t elements[MOST_ELEMENTS];
} side;

/* What the reference has gathered for one result. */
typedef struct tally {
    long double value, magnitudes;
    bool has_begun;
} tally;

typedef struct reduction {
    clplace_reduce_op op;
    side input, output;
    tally tallies[MOST_ELEMENTS];
} reduction;

static bool sums(const reduction *call)
{
    return call->op == CLPLACE_REDUCE_SUM || call->op == CLPLACE_REDUCE_NANSUM;
}

static void draw_shapes(reduction *call, random_source *random)
{
    int order[RANK];
    random_order(random, order, RANK);
    call->input.count = call->output.count = 1;
    for (int i = 0; i < RANK; i++) {
        const int64_t extent = random_scale(random, 1, MOST_ELEMENTS / call->input.count);
        call->input.count *= call->input.shape[order[i]] = extent;
        call->output.count *= call->output.shape[order[i]] =
            random_chance(random, 0.6) ? 1 : extent;
    }
}

/* Integers span their type, but for sums, which must not wrap here. */
static void draw_elements(reduction *call, random_source *random)
{
    side *input = &call->input;
    const bool is_real = ref_type_is_float(input->type);
    const long double most = is_real ? 1000 : sums(call) ? 0x1p48L : INFINITY;
    const long double low = fmaxl(ref_type_lowest(input->type), -most / 3);
    const long double high = fminl(ref_type_highest(input->type), most);
    const double odd_share = is_real ? RANDOM_PICK(random, ((const double[]){0, 0.001, 0.9})) : 0;
    for (int64_t i = 0; i < input->count; i++) {
        static const long double odd[] = {NAN, NAN, NAN, NAN, INFINITY, -INFINITY};
        ref_store(input->type, input->elements, i,
                  random_chance(random, odd_share) ? RANDOM_PICK(random, odd)
                                                   : low + (high - low) * random_fraction(random));
    }
    const clplace_type wide = low < 0 ? CLPLACE_INT64 : CLPLACE_UINT64;
    call->output.type = sums(call) && !is_real ? wide : input->type;
}

static clplace_status run(reduction *call, clplace_runtime *runtime)
{
    side *sides[] = {&call->input, &call->output};
    clplace_array *arrays[2] = {NULL};
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < 2 && status == CLPLACE_OK; i++)
        status = clplace_array_wrap(sides[i]->elements, sides[i]->type, RANK, sides[i]->shape, NULL,
                                    &arrays[i]);
    if (status == CLPLACE_OK)
        status = clplace_reduce(runtime, call->op, arrays[0], arrays[1], NULL, NULL);
    clplace_array_release(arrays[0]);
    clplace_array_release(arrays[1]);
    return status;
}

static void gather(const reduction *call, tally *so_far, long double element)
{
    const bool omits = call->op >= CLPLACE_REDUCE_NANSUM;
    if (sums(call)) {
        so_far->value += omits && isnan(element) ? 0 : element;
        so_far->magnitudes += isfinite(element) ? fabsl(element) : 0;
    } else if (!so_far->has_begun) {
        *so_far = (tally){element, .has_begun = true};
    } else if (!omits && (isnan(element) || isnan(so_far->value))) {
        so_far->value = NAN;
    } else {
        const bool is_least = call->op == CLPLACE_REDUCE_MIN || call->op == CLPLACE_REDUCE_NANMIN;
        so_far->value = (is_least ? fminl : fmaxl)(so_far->value, element);
    }
}

static int64_t result_index(const reduction *call, int64_t index)
{
    int64_t result = 0;
    int64_t stride = 1;
    for (int axis = RANK - 1; axis >= 0; axis--) {
        result += index % call->input.shape[axis] % call->output.shape[axis] * stride;
        index /= call->input.shape[axis];
        stride *= call->output.shape[axis];
    }
    return result;
}

static bool judge(reduction *call, trial_outcome *outcome)
{
    const clplace_type type = call->input.type;
    const long double share = type == CLPLACE_FLOAT32   ? 3e-5L
                              : type == CLPLACE_FLOAT64 ? 1e-13L
                                                        : 0;
    for (int64_t i = 0; i < call->input.count; i++)
        gather(call, &call->tallies[result_index(call, i)],
               ref_load(type, call->input.elements, i));
    for (int64_t i = 0; i < call->output.count; i++) {
        const long double got = ref_load(call->output.type, call->output.elements, i);
        const tally *wanted = &call->tallies[i];
        if (got == wanted->value || (isnan(got) && isnan(wanted->value)) ||
            fabsl(got - wanted->value) <= share * wanted->magnitudes)
            continue;
        (void)workload_mismatch(outcome, i, got, wanted->value);
        clp_text_append(outcome->problem, TRIAL_TEXT_SIZE, "; in reduction %d of %s", (int)call->op,
                        clplace_type_name(type));
        return false;
    }
    return true;
}

bool workload_reduce(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    static const clplace_type types[] = {CLPLACE_FLOAT32, CLPLACE_UINT64, CLPLACE_INT8,
                                         CLPLACE_FLOAT64, CLPLACE_UINT16, CLPLACE_INT64,
                                         CLPLACE_UINT8,   CLPLACE_INT32,  CLPLACE_FLOAT32,
                                         CLPLACE_INT16,   CLPLACE_UINT32};
    reduction *call = calloc(1, sizeof *call);
    if (!call)
        return workload_begin_outcome(outcome, clp_fail_host_memory());
    random_source random = {seed};
    call->op = (clplace_reduce_op)(1 + seed % OPS);
    call->input.type = types[seed % CLP_COUNT(types)];
    draw_shapes(call, &random);
    draw_elements(call, &random);
    const bool passed = workload_begin_outcome(outcome, run(call, runtime)) && judge(call, outcome);
    free(call);
    return passed;
}
