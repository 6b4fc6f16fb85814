#include "check/reference/sequence.h"

#include "check/reference/element.h"

#include <math.h>

typedef struct block {
    uint32_t words[4];
} block;

static block philox(const ref_sequence *sequence, uint64_t number)
{
    block x = {{(uint32_t)number, (uint32_t)(number >> 32), (uint32_t)sequence->stream,
                (uint32_t)(sequence->stream >> 32)}};
    for (uint32_t round = 0; round < 10; round++) {
        const uint32_t low_key = (uint32_t)sequence->seed + round * 0x9E3779B9U;
        const uint32_t high_key = (uint32_t)(sequence->seed >> 32) + round * 0xBB67AE85U;
        const uint64_t first = UINT64_C(0xD2511F53) * x.words[0];
        const uint64_t second = UINT64_C(0xCD9E8D57) * x.words[2];
        x = (block){{(uint32_t)(second >> 32) ^ x.words[1] ^ low_key, (uint32_t)second,
                     (uint32_t)(first >> 32) ^ x.words[3] ^ high_key, (uint32_t)first}};
    }
    return x;
}

static double fraction(const ref_sequence *sequence, int64_t index)
{
    if (sequence->type == CLPLACE_FLOAT32)
        return ldexp(philox(sequence, (uint64_t)index / 4).words[index % 4] >> 8, -24);
    const block x = philox(sequence, (uint64_t)index / 2);
    const uint32_t *pair = &x.words[index % 2 * 2];
    return ldexp((double)(((uint64_t)pair[1] << 32 | pair[0]) >> 11), -53);
}

/* A float operation done in double and rounded again has the same result. */
static double rounded(const ref_sequence *sequence, double value)
{
    return (double)ref_round(sequence->type, value);
}

double ref_uniform(const ref_sequence *sequence, int64_t index, double low, double high)
{
    const double scaled =
        rounded(sequence, rounded(sequence, high - low) * fraction(sequence, index));
    return fmin(rounded(sequence, low + scaled), (double)ref_next(sequence->type, high, -1));
}

long double ref_normal(const ref_sequence *sequence, int64_t index)
{
    const int64_t pair = index - index % 2;
    const long double radius = sqrtl(-2 * logl(1.0L - fraction(sequence, pair)));
    const long double angle = 2 * acosl(-1) * fraction(sequence, pair + 1);
    return radius * (index % 2 ? sinl(angle) : cosl(angle));
}
