#include "check/operations/means.h"

#include <math.h>
#include <string.h>

static ref_cell mstp_at(const ref_surface *surface, const int64_t index[2])
{
    static const char *const ranges[][2] = {
        {"broad", "50,500,50"}, {"meso", "5,50,5"}, {"local", "1,5,1"}};
    const char *const *range = ranges[(int)ref_number(surface, "band", "0")];
    const char *first = ref_setting(surface, range[0], range[1]);
    const double last = ref_cells(strchr(first, ',') + 1, 1);
    const double step = ref_cells(strrchr(first, ',') + 1, 1);
    ref_cell largest = {0};
    ref_window_of_means square = ref_square(first);
    while (square.radius <= last) {
        const ref_cell deviation = ref_relief_in_deviations(surface, index, &square);
        largest.value = fmaxl(largest.value, fabsl(deviation.value));
        largest.bound = fmaxl(largest.bound, deviation.bound);
        square.radius += step;
    }
    const double lightness = ref_number(surface, "lightness", "1.2");
    return (ref_cell){1 - expl(-lightness * largest.value),
                      .bound = lightness * largest.bound + 1e-6L};
}

static const char *const local[] = {"band", "2", "local", "1,4,2", "lightness", "0.5", NULL};
static const char *const in_metres[] = {"band", "1", "meso", "1m,5m,2m", NULL};
static const char *const usual_local[] = {"band", "2", NULL};
static const char *const two_broad[] = {"band", "0", "broad", "10,40,30", NULL};
static const char *const usual_meso[] = {"band", "1", NULL};
static const char *const usual_broad[] = {"band", "0", NULL};

const check_operation check_operation_mstp = CHECK_TERRAIN(
    1e-4, mstp_at, .variants = {local, in_metres, usual_local, two_broad, usual_meso, usual_broad},
    .cells_to_check = 20, .needs_settings = true);
