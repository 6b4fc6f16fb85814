/*
 * The known-answer run that a device must pass before it is given work. It uses what the filters
 * rely on: vector loads, float arithmetic, NaN, local memory behind a barrier, and a long loop.
 * lib/compute/probe.c knows the answers.
 *
 * Required options: none.
 */
#define CPU_SCHEDULE 0
#define GUARDS_LOOPS 1
#include "cl/common/item.clh"

/* Some drivers silently leave a loop after 65,535 rounds. This one cannot be folded away. */
uint scramble(uint state, uint rounds)
{
    for (uint round = 0; round < rounds; round++)
        state = (state ^ (state >> 15)) + round;
    return state;
}

/* Each work-item reads four floats, and writes the sum that its mirror image in the group made. */
__kernel void probe(__global const float *input, __global uint *output, __local float *sums,
                    uint rounds, int guard_rounds)
{
    const size_t item = get_global_id(0);
    const size_t lane = get_local_id(0);

    const float4 cells = vload4(item, input);
    const float4 valid = select(cells, (float4)0.0f, isnan(cells));
    sums[lane] = valid.x + 2.0f * valid.y + 0.5f * valid.z * valid.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    output[item + 2] = as_uint(sums[get_local_size(0) - 1 - lane]);

    if (item == 0) {
        output[0] = scramble(1, rounds);
        guard_loops(guard_rounds, AS(int, output + 1));
    }
}
