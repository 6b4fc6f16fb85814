#include "commands/candidates.h"

#include "base/device_names.h"
#include "base/text.h"
#include "json.h"
#include "raster/report.h"
#include "units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

clplace_status cli_read_split(const char *text, void *field)
{
    for (clplace_split split = CLPLACE_SPLIT_AUTO; clplace_split_name(split); split++) {
        if (clp_text_matches(text, clplace_split_name(split))) {
            *(clplace_split *)field = split;
            return CLPLACE_OK;
        }
    }
    return clp_fail_argument(
        "unknown strategy '%s'; expected auto, none, data, halo, tensor, pipeline or routed", text);
}

void cli_candidate_add(clplace_candidate *row, const clplace_candidate *more)
{
    if (!*row->reason)
        memcpy(row->reason, more->reason, sizeof row->reason);
    row->is_chosen += more->is_chosen;
    row->tiles += more->tiles;
    row->seconds += more->seconds;
    row->transfer_seconds += more->transfer_seconds;
    row->compute_seconds += more->compute_seconds;
    row->overlap_seconds += more->overlap_seconds;
    row->setup_seconds = isnan(row->seconds) ? NAN : fmax(row->setup_seconds, more->setup_seconds);
}

clplace_status cli_candidates_add(cli_candidates *table, const clplace_candidate *candidate)
{
    for (int i = 0; i < table->count; i++) {
        clplace_candidate *row = &table->rows[i];
        if (row->split == candidate->split &&
            (row->split != CLPLACE_SPLIT_NONE || strcmp(row->devices, candidate->devices) == 0)) {
            cli_candidate_add(row, candidate);
            return CLPLACE_OK;
        }
    }
    clplace_candidate *rows = realloc(table->rows, (size_t)(table->count + 1) * sizeof *rows);
    if (!rows)
        return clp_fail_host_memory();
    table->rows = rows;
    rows[table->count++] = *candidate;
    return CLPLACE_OK;
}

clplace_status cli_candidates_add_plan(cli_candidates *table, clplace_plan *plan)
{
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < clplace_plan_count(plan) && status == CLPLACE_OK; i++) {
        clplace_candidate candidate = clplace_candidate_default();
        status = clplace_plan_describe(plan, i, &candidate);
        if (status == CLPLACE_OK)
            status = cli_candidates_add(table, &candidate);
    }
    clplace_plan_release(plan);
    return status;
}

static int most_chosen(const cli_candidates *table)
{
    int chosen = 0;
    for (int i = 1; i < table->count; i++)
        chosen = table->rows[i].is_chosen > table->rows[chosen].is_chosen ? i : chosen;
    return chosen;
}

static json_t *row_json(const clplace_candidate *row, bool is_chosen)
{
    json_t *shares = json_array();
    for (int i = 0; i < row->device_count && shares; i++) {
        if (json_array_append_new(shares, cli_json_real(row->shares[i])) != 0) {
            json_decref(shares);
            shares = NULL;
        }
    }
    return json_pack("{s:s, s:o, s:o, s:b, s:o, s:I, s:o, s:o, s:o, s:o, s:o}",  //
                     "split", clplace_split_name(row->split),                    //
                     "devices", cli_devices_json(row->devices),                  //
                     "shares", shares,                                           //
                     "chosen", is_chosen,                                        //
                     "reason", cli_json_text(*row->reason ? row->reason : NULL), //
                     "tiles", (json_int_t)row->tiles,                            //
                     "predicted_seconds", cli_json_real(row->seconds),           //
                     "transfer_seconds", cli_json_real(row->transfer_seconds),   //
                     "compute_seconds", cli_json_real(row->compute_seconds),     //
                     "overlap_seconds", cli_json_real(row->overlap_seconds),     //
                     "setup_seconds", cli_json_real(row->setup_seconds));
}

static json_t *table_json(const cli_candidates *table)
{
    const int chosen = most_chosen(table);
    json_t *rows = json_array();
    for (int i = 0; i < table->count && rows; i++) {
        if (json_array_append_new(rows, row_json(&table->rows[i], i == chosen)) != 0) {
            json_decref(rows);
            rows = NULL;
        }
    }
    return json_pack("{s:O, s:o}", "chosen", json_array_get(rows, (size_t)chosen), "candidates",
                     rows);
}

#define ROW_START "%s %-9s"
#define ROW_TIMES " %9s %9s %9s %9s %9s"

static void print_row(const clplace_candidate *row, bool is_chosen)
{
    printf(ROW_START, is_chosen ? "*" : " ", clplace_split_name(row->split));
    if (*row->reason) {
        printf(" left out: %s\n", row->reason);
        return;
    }
    printf(ROW_TIMES " %6lld ", cli_seconds(row->transfer_seconds).text,
           cli_seconds(row->compute_seconds).text, cli_seconds(row->overlap_seconds).text,
           cli_seconds(row->seconds).text, cli_seconds(row->setup_seconds).text,
           (long long)row->tiles);
    const clp_device_names names = clp_device_names_parse(row->devices);
    for (int i = 0; i < row->device_count && i < names.count; i++) {
        printf("%s %s", i ? "," : "", names.selectors[i]);
        if (row->device_count > 1)
            printf(" %s", cli_percent(row->shares[i]).text);
    }
    printf("\n");
}

clplace_status cli_candidates_print(const cli_candidates *table, bool as_json)
{
    if (table->count == 0)
        return clp_fail_argument("there is nothing to plan: the input has only alpha bands");
    if (as_json)
        return cli_json_print(table_json(table));
    printf(ROW_START ROW_TIMES " %6s  %s\n", " ", "SPLIT", "TRANSFER", "COMPUTE", "OVERLAP",
           "TOTAL", "SET-UP", "TILES", "DEVICES");
    const int chosen = most_chosen(table);
    for (int i = 0; i < table->count; i++)
        print_row(&table->rows[i], i == chosen);
    printf("\n* would run.%s\n",
           isnan(table->rows[chosen].seconds) ? " Run 'clplace calibrate' to get times." : "");
    return CLPLACE_OK;
}
