#include "check/operations/means.h"

static ref_cell local_relief_at(const ref_surface *surface, const int64_t index[2])
{
    ref_window_of_means window = ref_square(ref_setting(surface, "radius", "20"));
    window.sigma = ref_setting(surface, "sigma", NULL);
    return ref_relief(surface, index, &window);
}

static const char *const small[] = {"radius", "1", NULL};
static const char *const gaussian[] = {"sigma", "1.3", NULL};
static const char *const in_metres[] = {"radius", "9m", NULL};
static const char *const wide[] = {"radius", "33", NULL};
static const char *const gaussian_in_metres[] = {"sigma", "3m", NULL};

const check_operation check_operation_local_relief = CHECK_TERRAIN(
    1e-5, local_relief_at, .variants = {small, gaussian, in_metres, wide, gaussian_in_metres},
    .cells_to_check = 100);
