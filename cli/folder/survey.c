#include "folder/survey.h"

#include "base/error.h"
#include "base/region.h"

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

clplace_status cli_survey_find(cli_survey *survey, const char *const *inputs, size_t count,
                               cli_halo halo)
{
    *survey = (cli_survey){.halo = halo};
    survey->by_input = (const cli_survey_member **)calloc(count, sizeof(cli_survey_member *));
    if (!survey->by_input)
        return clp_fail_host_memory();
    CLP_TRY(cli_find_survey_members(inputs, count, &survey->members, &survey->count));
    qsort(survey->members, survey->count, sizeof *survey->members, compare_members);
    for (size_t i = 0; i < survey->count; i++) {
        const cli_survey_member *member = &survey->members[i];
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

static cli_halo_parts halo_of(const cli_survey *survey, const cli_survey_member *member)
{
    return cli_halo_around(&survey->halo, member->place.area, member->place.shape);
}

cli_survey_place cli_survey_place_of(const cli_survey *survey, size_t input)
{
    const cli_survey_member *member = survey->count ? survey->by_input[input] : NULL;
    if (!member || (halo_of(survey, member).count == 0 && !member->is_widened))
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
    const cli_halo_parts halo = halo_of(survey, own);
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
        for (int i = 0; i < halo.count; i++) {
            if (cli_rectangles_meet(halo.parts[i], found->area))
                return true;
        }
    }
    return false;
}
