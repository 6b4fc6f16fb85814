#include "check/trials/random.h"

#include <math.h>

/* Vigna's SplitMix64, for which neighbouring seeds give unrelated streams. */
uint64_t random_bits(random_source *source)
{
    source->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = source->state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

double random_fraction(random_source *source)
{
    return (double)(random_bits(source) >> 11) * 0x1p-53;
}

bool random_chance(random_source *source, double probability)
{
    return random_fraction(source) < probability;
}

int64_t random_between(random_source *source, int64_t low, int64_t high)
{
    return high <= low ? low : low + (int64_t)(random_bits(source) % (uint64_t)(high - low + 1));
}

int64_t random_scale(random_source *source, int64_t low, int64_t high)
{
    const double ratio = (double)(high + 1) / (double)low;
    const int64_t value = (int64_t)((double)low * pow(ratio, random_fraction(source)));
    return value < high ? value : high;
}

void random_order(random_source *source, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        const int64_t other = random_between(source, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
