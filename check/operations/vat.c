#include "check/operations/terrain.h"

#include <math.h>
#include <string.h>

typedef struct preset {
    const char *name, *altitude, *radius, *inner;
    double slope, openness[2], sky;
} preset;

static const preset presets[] = {{"general", "35", "10", "1", 50, {68, 93}, 0.7},
                                 {"flat", "15", "20", "8", 15, {85, 93}, 0.9},
                                 {"steep", "55", "10", "1", 60, {55, 95}, 0.55}};

static long double stretched(ref_cell cell, double low, double high)
{
    return fminl(fmaxl((cell.value - low) / (high - low), 0), 1);
}

static long double picture_at(const ref_surface *surface, const int64_t index[2],
                              const preset *chosen)
{
    const char *const settings[] = {"method", "zevenbergen-thorne", "altitude", chosen->altitude,
                                    "radius", chosen->radius,       "inner",    chosen->inner,
                                    NULL};
    const ref_cell shade = ref_terrain_cell(&check_operation_hillshade, settings, surface, index);
    const ref_cell slope = ref_terrain_cell(&check_operation_slope, settings, surface, index);
    const ref_cell open = ref_terrain_cell(&check_operation_openness, settings, surface, index);
    const ref_cell sky = ref_terrain_cell(&check_operation_sky_view, settings, surface, index);
    const long double b = (shade.value + 1 - stretched(slope, 0, chosen->slope)) / 2;
    const long double o = stretched(open, chosen->openness[0], chosen->openness[1]);
    const long double overlaid = b <= 0.5L ? 2 * b * o : 1 - 2 * (1 - b) * (1 - o);
    const double weight = ref_number(surface, "overlay", "0.5");
    return ((1 - weight) * b + weight * overlaid) * (0.75L + stretched(sky, chosen->sky, 1) / 4);
}

static ref_cell vat_at(const ref_surface *surface, const int64_t index[2])
{
    const char *name = ref_setting(surface, "preset", "general");
    for (size_t i = 0; i < CLP_COUNT(presets); i++) {
        if (strcmp(name, presets[i].name) == 0)
            return (ref_cell){picture_at(surface, index, &presets[i]), .bound = 2e-5L};
    }
    return (ref_cell){
        (picture_at(surface, index, &presets[0]) + picture_at(surface, index, &presets[1])) / 2,
        .bound = 2e-5L};
}

static const char *const steep[] = {"preset", "steep", "overlay", "1", NULL};
static const char *const flat[] = {"preset", "flat", "overlay", "0.25", NULL};
static const char *const combined[] = {"preset", "combined", NULL};

const check_operation check_operation_vat =
    CHECK_TERRAIN(2e-5, vat_at, .variants = {steep, flat, combined}, .cells_to_check = 30);
