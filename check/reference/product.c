#include "check/reference/product.h"

#include "base/text.h"
#include "check/reference/element.h"

#include <inttypes.h>
#include <math.h>

static void judge(const ref_product *job, const void *c, int64_t index, ref_verdict *verdict)
{
    const int64_t row = index / job->columns;
    const int64_t column = index % job->columns;
    long double sum = 0;
    long double magnitude = 0;
    for (int64_t k = 0; k < job->depth; k++) {
        const long double term = ref_load(job->type, job->a, row * job->depth + k) *
                                 ref_load(job->type, job->b, k * job->columns + column);
        sum += term;
        magnitude += fabsl(term);
    }
    const long double unit = job->type == CLPLACE_FLOAT32 ? 0x1p-24L : 0x1p-53L;
    const long double got = ref_load(job->type, c, index);
    verdict->checked++;
    if (fabsl(got - sum) <= (long double)(job->depth + 4) * unit * magnitude ||
        verdict->wrong++ > 0)
        return;
    clp_text_append(verdict->message, REF_MESSAGE_SIZE,
                    "cell [%" PRId64 "][%" PRId64 "] is %.20Lg, expected %.20Lg", row, column, got,
                    sum);
}

bool ref_product_compare(const ref_product *job, const void *c, int64_t samples,
                         ref_verdict *verdict)
{
    const int64_t count = job->rows * job->columns;
    const bool is_sampled = samples > 0 && samples < count;
    *verdict = (ref_verdict){0};
    for (int64_t i = 0; i < (is_sampled ? samples : count); i++)
        judge(job, c, is_sampled ? ref_sample_index(i, count) : i, verdict);
    return verdict->wrong == 0;
}
