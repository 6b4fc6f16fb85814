#include "tune/workloads.h"

#include "base/error.h"

#include <string.h>

/* Matmul is no operation of the graph, so no descriptor lists these. */
static const struct {
    const char *section;
    cli_workload workload;
} products[] = {
    {"group", {.divisor = 3}},
    {"matmul", {.divisor = 3}},
    {"matmul", {.divisor = 8}},
    {"backend", {.divisor = 3, .uses_preferred = true}},
    {"backend", {.divisor = 8, .uses_preferred = true}},
};

int cli_workloads_of(const char *section, cli_workload *workloads, int most)
{
    int count = 0;
    clp_sample_cursor cursor = {CLP_SAMPLES_TO_TUNE, .section = section};
    for (clp_sample_call call; clp_sample_next(&cursor, &call); count++) {
        if (count < most)
            workloads[count] = (cli_workload){.call = call};
    }
    for (size_t i = 0; i < CLP_COUNT(products); i++) {
        if (strcmp(products[i].section, section) == 0 && count++ < most)
            workloads[count - 1] = products[i].workload;
    }
    return count;
}
