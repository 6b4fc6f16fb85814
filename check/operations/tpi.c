#include "check/operations/means.h"

static ref_cell tpi_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_window_of_means window = {.outer = ref_setting(surface, "radius", "10"),
                                        .inner = ref_setting(surface, "inner", "0")};
    return ref_relief(surface, index, &window);
}

static const char *const neighbours[] = {"radius", "1.5", NULL};
static const char *const ring[] = {"radius", "5", "inner", "3", NULL};
static const char *const in_metres[] = {"radius", "9m", "inner", "2.5m", NULL};

const check_operation check_operation_tpi =
    CHECK_TERRAIN(1e-5, tpi_at, .variants = {neighbours, ring, in_metres}, .cells_to_check = 100);
