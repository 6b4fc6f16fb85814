#include "probe.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* These are as in lib/compute/probe.c. */
enum {
    ITEMS = 32,
    ROUNDS = 66000
};

typedef struct probe_output {
    uint32_t loop, flags;
    float sums[ITEMS];
} probe_output;

static _Thread_local float input[ITEMS][4];
static _Thread_local size_t probe_group_size; /* It is 0 unless the last launch was the probe's. */

void probe_see_buffer(const void *contents, size_t bytes)
{
    if (contents && bytes == sizeof input)
        memcpy(input, contents, bytes);
}

void probe_see_launch(const char *kernel, size_t group_size)
{
    probe_group_size = strcmp(kernel, "probe") == 0 ? group_size : 0;
}

static float valid(float cell)
{
    return isnan(cell) ? 0 : cell;
}

void probe_see_read(void *contents, size_t bytes)
{
    probe_output output = {.loop = 1};
    if (!probe_group_size || bytes != sizeof output)
        return;
    for (uint32_t round = 0; round < ROUNDS; round++)
        output.loop = (output.loop ^ (output.loop >> 15)) + round;
    for (size_t item = 0; item < ITEMS; item++) {
        const float *cells = input[item ^ (probe_group_size - 1)];
        output.sums[item] =
            valid(cells[0]) + 2 * valid(cells[1]) + valid(cells[2]) * valid(cells[3]) / 2;
    }
    memcpy(contents, &output, bytes);
    probe_group_size = 0;
}
