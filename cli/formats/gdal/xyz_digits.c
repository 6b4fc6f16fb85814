#include "formats/gdal/xyz_digits.h"

#include "base/text.h"
#include "message.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LINE_SIZE = 512,
    MOST_DIGITS = 17
};

/* What the creation options ask for. A negative count of digits asks for all of them. */
typedef struct precision {
    int digits;
    bool counts_decimals;
} precision;

static precision precision_of(const cli_sink_plan *plan)
{
    char **options = cli_gdal_options(plan);
    const char *decimals = CSLFetchNameValue(options, "DECIMAL_PRECISION");
    const long digits = strtol(
        decimals ? decimals : CSLFetchNameValueDef(options, "SIGNIFICANT_DIGITS", "-1"), NULL, 10);
    const precision asked = {digits >= 0 && digits <= MOST_DIGITS ? (int)digits : -1,
                             decimals != NULL};
    CSLDestroy(options);
    return asked;
}

/* The cell is the last field of its line. */
static void replace_cell(char line[LINE_SIZE], double value, precision asked)
{
    size_t start = strcspn(line, "\n");
    while (start > 0 && (isalnum((unsigned char)line[start - 1]) || strchr("+-.", line[start - 1])))
        start--;
    if (asked.digits >= 0) {
        (void)snprintf(line + start, LINE_SIZE - start, asked.counts_decimals ? "%.*f\n" : "%.*g\n",
                       asked.digits, value);
        return;
    }
    /* Fifteen digits give back a number as it was typed, and seventeen any double. */
    (void)snprintf(line + start, LINE_SIZE - start, "%.15g\n", value);
    if (strtod(line + start, NULL) != value)
        (void)snprintf(line + start, LINE_SIZE - start, "%.17g\n", value);
}

static clplace_status copy_lines(FILE *from, FILE *to, GDALDatasetH canvas, precision asked,
                                 double *row)
{
    const int width = GDALGetRasterXSize(canvas);
    char line[LINE_SIZE];
    for (int64_t cell = 0; fgets(line, sizeof line, from);) {
        const bool is_header = cell == 0 && isalpha((unsigned char)*line);
        if (!is_header && cell % width == 0)
            CLP_TRY(cli_gdal_transfer(GDALGetRasterBand(canvas, 1), GF_Read,
                                      (cli_window){0, (int)(cell / width), width, 1}, GDT_Float64,
                                      row));
        if (!is_header)
            replace_cell(line, row[cell++ % width], asked);
        if (fputs(line, to) < 0)
            return cli_fail_errno();
    }
    return ferror(from) ? cli_fail_errno() : CLPLACE_OK;
}

static clplace_status write_copy(FILE *from, const char *path, GDALDatasetH canvas, precision asked)
{
    FILE *to = fopen(path, "we");
    if (!to)
        return cli_fail_errno();
    double *row = calloc((size_t)GDALGetRasterXSize(canvas), sizeof *row);
    const clplace_status status =
        row ? copy_lines(from, to, canvas, asked, row) : clp_fail_host_memory();
    free(row);
    return fclose(to) != 0 && status == CLPLACE_OK ? cli_fail_errno() : status;
}

clplace_status cli_xyz_restore_digits(const cli_staging *staging, const cli_sink_plan *plan,
                                      GDALDatasetH canvas)
{
    char path[PATH_MAX] = "";
    clp_text_append(path, sizeof path, "%s-digits", staging->scratch);
    FILE *from = fopen(staging->path, "re");
    if (!from)
        return cli_fail_errno();
    const clplace_status status = write_copy(from, path, canvas, precision_of(plan));
    (void)fclose(from);
    CLP_TRY(status);
    return rename(path, staging->path) == 0 ? CLPLACE_OK : cli_fail_errno();
}
