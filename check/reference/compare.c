/* Judges an output by the reference. */
#include "check/reference/element.h"
#include "check/reference/reference.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

static long double output_nodata(const ref_job *job)
{
    return job->output_nodata ? ref_load(job->output_type, job->output_nodata, 0) : NAN;
}

static bool marks_missing(const ref_job *job, long double got)
{
    const long double marker = ref_round(job->output_type, output_nodata(job));
    return isnan(marker) ? isnan(got) : got == marker;
}

/* Rounding keeps order, so the ends of the allowed range round to the ends of the allowed output.
 */
static bool is_within_bound(const ref_job *job, ref_cell expected, long double got)
{
    const clplace_type type = job->output_type;
    const long double nodata = output_nodata(job);
    if (got == nodata)
        return false;
    /*
     * A mean lies between its cells, so the error bound excuses no overflow in a type that can hold
     * those cells.
     */
    if (isinf(got) && !expected.may_overflow &&
        ref_type_highest(type) >= ref_type_highest(job->input_type))
        return got == ref_round(type, expected.value);
    long double low = ref_round(type, expected.value - expected.bound);
    long double high = ref_round(type, expected.value + expected.bound);
    if (low == nodata)
        low = ref_next(type, low, -1);
    if (high == nodata)
        high = ref_next(type, high, 1);
    return got >= low && got <= high;
}

static bool lies_beyond(clplace_type type, long double value)
{
    if (ref_type_is_float(type))
        return type == CLPLACE_FLOAT32 && isfinite(value) && isinf((float)value);
    return rintl(value) < ref_type_lowest(type) || rintl(value) > ref_type_highest(type);
}

static void count_clipped(const ref_job *job, ref_cell expected, ref_verdict *verdict)
{
    const clplace_type type = job->output_type;
    const long double low = expected.value - expected.bound;
    const long double high = expected.value + expected.bound;
    /* A float that has overflowed in the arithmetic is an infinity before it is converted. */
    const bool stays_finite =
        !ref_type_is_float(type) || (job->input_type == CLPLACE_FLOAT64 && !expected.may_overflow);
    /* Ground that is continued from heights near a double's limit has no finite bound. */
    verdict->most_clipped +=
        lies_beyond(type, low) || lies_beyond(type, high) || isinf(expected.bound);
    verdict->least_clipped += stays_finite && lies_beyond(type, low) && lies_beyond(type, high) &&
                              (low > 0) == (high > 0);
}

static void describe(const ref_job *job, int64_t index, ref_cell expected, long double got,
                     char *message)
{
    clp_text_append(message, REF_MESSAGE_SIZE, "cell ");
    for (int axis = 0; axis < job->rank; axis++) {
        const int64_t stride = ref_cell_count(job->rank - axis - 1, job->shape + axis + 1);
        clp_text_append(message, REF_MESSAGE_SIZE, "[%" PRId64 "]",
                        index / stride % job->shape[axis]);
    }
    clp_text_append(message, REF_MESSAGE_SIZE, " is %.20Lg, expected ", got);
    if (expected.is_missing)
        clp_text_append(message, REF_MESSAGE_SIZE, "a missing cell");
    else
        clp_text_append(message, REF_MESSAGE_SIZE, "%.20Lg within %.3Lg", expected.value,
                        expected.bound);
}

static void judge(const ref_job *job, ref_cell expected, const void *output, const uint8_t *mask,
                  int64_t index, ref_verdict *verdict)
{
    const long double got = ref_load(job->output_type, output, index);
    const bool value_is_right =
        expected.is_missing ? marks_missing(job, got) : is_within_bound(job, expected, got);
    const bool mask_is_right = !mask || mask[index] == (expected.is_missing ? 1 : 0);
    verdict->checked++;
    count_clipped(job, expected, verdict);
    if ((value_is_right && mask_is_right) || verdict->wrong++ > 0)
        return;
    describe(job, index, expected, got, verdict->message);
    if (!mask_is_right)
        clp_text_append(verdict->message, REF_MESSAGE_SIZE, "; its mask is %d", mask[index]);
}

/* Multiples of the golden ratio spread evenly, and do not fall into step with any row length. */
int64_t ref_sample_index(int64_t sample, int64_t count)
{
    const double fraction = fmod((double)sample * 0.6180339887498949, 1);
    return sample == 1 ? count - 1 : (int64_t)(fraction * (double)count);
}

bool ref_compare(const ref_job *job, const void *output, const uint8_t *output_mask,
                 int64_t samples, ref_verdict *verdict)
{
    const int64_t count = ref_cell_count(job->rank, job->shape);
    const bool is_sampled = samples > 0 && samples < count;
    ref_filter *filter = ref_filter_create(job, is_sampled ? REF_FEW_CELLS : REF_MOST_CELLS);
    if (!filter) {
        *verdict = (ref_verdict){.message = "out of memory for the reference"};
        return false;
    }
    *verdict = (ref_verdict){0};
    for (int64_t i = 0; i < (is_sampled ? samples : count); i++) {
        const int64_t index = is_sampled ? ref_sample_index(i, count) : i;
        judge(job, ref_filter_cell(filter, index), output, output_mask, index, verdict);
    }
    ref_filter_destroy(filter);
    return verdict->wrong == 0;
}
