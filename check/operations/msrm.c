#include "check/operations/means.h"

#include <math.h>

static ref_cell msrm_at(const ref_surface *surface, const int64_t index[2])
{
    const double cell = fmin(ref_dy(surface), ref_dx(surface));
    const double power = ref_number(surface, "power", "2");
    const char *largest = ref_setting(surface, "largest", "20m");
    const double least = (ref_cells(ref_setting(surface, "smallest", "0m"), cell) - 1) / 2;
    const double most = (ref_cells(largest, cell) - 1) / 2;
    int roots[2] = {0, 1};
    while (pow(roots[0] + 1, power) <= least)
        roots[0]++;
    while (roots[1] <= roots[0] || pow(roots[1], power) < most)
        roots[1]++;
    ref_cell reliefs[2];
    for (int i = 0; i < 2; i++) {
        ref_window_of_means square = ref_square(largest);
        square.radius = pow(roots[i], power) * (square.is_radius_in_metres ? cell : 1);
        reliefs[i] = ref_relief(surface, index, &square);
    }
    return (ref_cell){(reliefs[1].value - reliefs[0].value) / (roots[1] - roots[0]),
                      .bound = reliefs[0].bound + reliefs[1].bound};
}

static const char *const linear[] = {"smallest", "3", "largest", "9", "power", "1", NULL};
static const char *const cubic[] = {"smallest", "17", "largest", "55", "power", "3", NULL};
static const char *const in_metres[] = {"smallest", "4m", "largest", "7m", NULL};

const check_operation check_operation_msrm =
    CHECK_TERRAIN(1e-5, msrm_at, .variants = {linear, in_metres, cubic}, .cells_to_check = 50);
