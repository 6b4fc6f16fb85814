#include "check/operations/terrain.h"

#include <math.h>

static long double light_from(ref_gradient rise, long double azimuth, long double altitude)
{
    const long double toward = rise.p * sinl(azimuth) + rise.q * cosl(azimuth);
    return fmaxl(0, sinl(altitude) - cosl(altitude) * toward) / hypotl(1, hypotl(rise.p, rise.q));
}

static ref_cell hillshade_at(const ref_surface *surface, const int64_t index[2])
{
    const long double degree = M_PIl / 180;
    const ref_gradient rise = ref_gradient_of(surface, index);
    const long double altitude = ref_number(surface, "altitude", "45") * degree;
    ref_cell result = {.bound = 2 * rise.error + 1e-6L};
    if (!ref_setting(surface, "multidirectional", NULL)) {
        result.value = light_from(rise, ref_number(surface, "azimuth", "315") * degree, altitude);
        return result;
    }
    for (int azimuth = 225; azimuth <= 360; azimuth += 45) {
        const long double share = cosl(atan2l(-rise.p, -rise.q) - azimuth * degree);
        result.value += share * share * light_from(rise, azimuth * degree, altitude) / 2;
    }
    return result;
}

static const char *const low_in_the_east[] = {
    "azimuth", "100", "altitude", "20", "method", "zevenbergen-thorne", NULL};
static const char *const four_lights[] = {"multidirectional", "true", "altitude", "60", NULL};

const check_operation check_operation_hillshade =
    CHECK_TERRAIN(1e-5, hillshade_at, .variants = {low_in_the_east, four_lights});
