#include "check/operations/means.h"

static ref_cell deviation_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_window_of_means window = ref_square(ref_setting(surface, "radius", "10"));
    return ref_relief_in_deviations(surface, index, &window);
}

static const char *const small[] = {"radius", "2", NULL};
static const char *const in_metres[] = {"radius", "20m", NULL};

const check_operation check_operation_deviation =
    CHECK_TERRAIN(1e-4, deviation_at, .variants = {small, in_metres}, .cells_to_check = 100);
