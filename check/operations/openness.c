#include "check/operations/rays.h"

#include <math.h>

static ref_cell openness_at(const ref_surface *surface, const int64_t index[2])
{
    const int directions = (int)ref_number(surface, "directions", "16");
    const int sign = ref_setting(surface, "negative", NULL) ? -1 : 1;
    long double sum = 0;
    for (int ray = 0; ray < directions; ray++)
        sum += ref_horizon(surface, index, 2 * M_PI * ray / directions, sign);
    return (ref_cell){90 - sum / directions * 180 / M_PIl, .bound = 1e-4L};
}

static const char *const upward[] = {"radius", "3", "directions", "6", NULL};
static const char *const downward[] = {"radius", "6m", "inner", "3m", "negative", "true", NULL};

const check_operation check_operation_openness =
    CHECK_TERRAIN(1e-4, openness_at, .variants = {upward, downward}, .cells_to_check = 100);
