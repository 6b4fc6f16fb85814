#include "folder/survey.h"

#include "base/error.h"
#include "base/region.h"
#include "folder/kept.h"
#include "raster/graph.h"

#include <stdlib.h>

static bool comes_before(const cli_survey_member *member, size_t survey, int64_t row)
{
    return member->survey != survey ? member->survey < survey : member->place.area.top < row;
}

static int compare_members(const void *first, const void *second)
{
    const cli_survey_member *a = first;
    const cli_survey_member *b = second;
    return (int)comes_before(b, a->survey, a->place.area.top) -
           (int)comes_before(a, b->survey, b->place.area.top);
}

/* `first` is the first member of its survey. */
static cli_number find_centre(const cli_survey *survey, const cli_survey_member *first,
                              const char *const *inputs, const cli_filter_request *request)
{
    const cli_survey_member *end = survey->members + survey->count;
    cli_number centre = {0};
    if (!survey->traits.uses_cell_size || request->cell_size.north > 0)
        return centre;
    for (const cli_survey_member *at = first;
         at < end && at->survey == first->survey && !centre.is_set; at++)
        centre = cli_kept_centre(request, inputs[at->input], &first->place.ground);
    return centre;
}

/* Lengths in metres reach over more cells in a finer survey. */
static clplace_status find_halo(cli_survey_member *member, const char *path,
                                const cli_filter_request *request)
{
    cli_geometry geometry = CLI_PLAIN_GEOMETRY;
    if (cli_chain_traits(&request->chain, CLI_ALL_OUTPUTS).uses_cell_size) {
        const clplace_status status =
            cli_geometry_find(&member->place.ground, request->cell_size, &geometry);
        if (status != CLPLACE_OK) {
            clp_error_prefix("cannot filter the survey of '%s'", path);
            return status;
        }
        cli_geometry_warn(&member->place.ground, request->cell_size);
    }
    member->halo = cli_request_halo(request, CLI_ALL_OUTPUTS, geometry);
    return CLPLACE_OK;
}

clplace_status cli_survey_find(cli_survey *survey, const char *const *inputs, size_t count,
                               const cli_filter_request *request)
{
    *survey = (cli_survey){.traits = cli_chain_traits(&request->chain, CLI_ALL_OUTPUTS)};
    const cli_halo halo = cli_request_halo(request, CLI_ALL_OUTPUTS, CLI_PLAIN_GEOMETRY);
    if (cli_halo_is_empty(&halo) && !survey->traits.uses_cell_size)
        return CLPLACE_OK; /* No step reads another cell, so the inputs need not match. */
    survey->by_input = (const cli_survey_member **)calloc(count, sizeof(cli_survey_member *));
    if (!survey->by_input)
        return clp_fail_host_memory();
    CLP_TRY(cli_find_survey_members(inputs, count, survey->traits.uses_z_factor, &survey->members,
                                    &survey->count));
    qsort(survey->members, survey->count, sizeof *survey->members, compare_members);
    for (size_t i = 0; i < survey->count; i++) {
        cli_survey_member *member = &survey->members[i];
        if (i > 0 && member[-1].survey == member->survey) {
            member->place.ground.centre = member[-1].place.ground.centre;
            member->halo = member[-1].halo;
        } else {
            member->place.ground.centre = find_centre(survey, member, inputs, request);
            CLP_TRY(find_halo(member, inputs[member->input], request));
        }
        survey->by_input[member->input] = member;
        survey->most_rows =
            clp_max(survey->most_rows, member->place.area.bottom - member->place.area.top);
    }
    return CLPLACE_OK;
}

void cli_survey_clear(cli_survey *survey)
{
    free(survey->members);
    free((void *)survey->by_input);
    *survey = (cli_survey){0};
}

bool cli_survey_matters(const cli_survey_place *place, const cli_halo *halo, cli_traits traits)
{
    return place->is_widened || traits.uses_cell_size ||
           cli_halo_around(halo, place->area, place->shape).count > 0;
}

cli_survey_place cli_survey_place_of(const cli_survey *survey, size_t input)
{
    const cli_survey_member *member = survey->count ? survey->by_input[input] : NULL;
    if (!member || !cli_survey_matters(&member->place, &member->halo, survey->traits))
        return (cli_survey_place){.type = 0};
    return member->place;
}

/* The index of the first member that does not come before this row of this survey. */
static size_t find_row(const cli_survey *survey, size_t which, int64_t row)
{
    size_t low = 0;
    for (size_t high = survey->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (comes_before(&survey->members[middle], which, row))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool cli_survey_next_neighbour(const cli_survey *survey, size_t input, size_t *cursor,
                               cli_neighbour *found)
{
    const cli_survey_member *own = survey->count ? survey->by_input[input] : NULL;
    if (!own)
        return false;
    const cli_halo_parts halo = cli_halo_around(&own->halo, own->place.area, own->place.shape);
    int64_t top = own->place.area.top;
    int64_t bottom = own->place.area.bottom;
    for (int i = 0; i < halo.count; i++) {
        top = clp_min(top, halo.parts[i].top);
        bottom = clp_max(bottom, halo.parts[i].bottom);
    }
    if (*cursor == 0)
        *cursor = find_row(survey, own->survey, top - survey->most_rows);
    while (*cursor < survey->count &&
           comes_before(&survey->members[*cursor], own->survey, bottom)) {
        const cli_survey_member *other = &survey->members[(*cursor)++];
        *found = (cli_neighbour){other->input, other->place.area};
        if (cli_parts_meet(&halo, found->area))
            return true;
    }
    return false;
}
