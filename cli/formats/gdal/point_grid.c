#include "formats/gdal/point_grid.h"

#include "formats/gdal/point_table.h"
#include "message.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* A point may be off by this part of a cell, as one of 1" is when degrees have five decimals. */
#define TOLERANCE 0.05
/* Coordinates that differ by less than this part of their size differ only by rounding. */
#define ROUNDING 1e-12
#define ADVICE "grid them first, as gdal_grid does"

enum {
    MAX_CELLS_PER_POINT = 256 /* This keeps the grid's memory in proportion to the file. */
};

typedef struct axis {
    double first, step;
    double count;
} axis;

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int compare_doubles(const void *a, const void *b)
{
    return compare(*(const double *)a, *(const double *)b);
}

/* Gives the different coordinates in rising order, and returns their count. */
static size_t list_coordinates(const cli_point_table *table, int which, double *values)
{
    size_t listed = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (listed == 0 || table->points[i].place[which] != values[listed - 1])
            values[listed++] = table->points[i].place[which];
    }
    qsort(values, listed, sizeof *values, compare_doubles);
    const double noise = ROUNDING * fmax(fabs(values[0]), fabs(values[listed - 1]));
    size_t count = 1;
    for (size_t i = 1; i < listed; i++) {
        if (values[i] - values[count - 1] > noise)
            values[count++] = values[i];
    }
    return count;
}

/* The median gap is about one step. The gaps of that size together give it to more digits. */
static double estimate_step(const double *values, size_t gap_count, double *gaps)
{
    for (size_t i = 0; i < gap_count; i++)
        gaps[i] = values[i + 1] - values[i];
    qsort(gaps, gap_count, sizeof *gaps, compare_doubles);
    const double median = gaps[(gap_count - 1) / 2];
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < gap_count; i++) {
        if (fabs(gaps[i] - median) <= 2 * TOLERANCE * median) {
            sum += gaps[i];
            count++;
        }
    }
    return sum / count;
}

/* The step is 0 if all points have one coordinate. */
static clplace_status fit_axis(const cli_point_table *table, int which, axis *fitted)
{
    double *values = calloc(table->count, 2 * sizeof *values);
    if (!values)
        return clp_fail_host_memory();
    const size_t count = list_coordinates(table, which, values);
    *fitted = (axis){values[0], 0, 1};
    if (count > 1) {
        const double span = values[count - 1] - values[0];
        const double step = estimate_step(values, count - 1, values + count);
        const double steps = rint(span / step);
        /* If an outermost point is astray, the estimate is what shows which one it is. */
        const bool ends_fit = fabs(span / step - steps) <= 2 * TOLERANCE;
        *fitted = (axis){values[0], ends_fit ? span / steps : step, steps + 1};
    }
    free(values);
    return CLPLACE_OK;
}

/* Replaces each point's x and y by its column and its row, which counts from the north. */
static clplace_status snap(cli_point_table *table, const axis axes[2])
{
    for (cli_table_point *point = table->points; point < table->points + table->count; point++) {
        for (int i = 0; i < 2; i++) {
            const double index = (point->place[i] - axes[i].first) / axes[i].step;
            if (!(fabs(index - rint(index)) <= TOLERANCE))
                return cli_fail("line %ld: its %c, %.15g, is off the grid that starts at %.15g in "
                                "steps of %.9g; if the points are scattered, " ADVICE,
                                point->line, "xy"[i], point -> place[i], axes[i].first,
                                axes[i].step);
            point->place[i] = i == 0 ? rint(index) : axes[i].count - 1 - rint(index);
        }
    }
    return CLPLACE_OK;
}

/* Whether the file has whole rows, or whole columns, and then stops within one. */
static bool stops_early(const cli_point_table *table, const axis axes[2], int along)
{
    const cli_table_point *points = table->points;
    const size_t length = (size_t)axes[along].count;
    bool is_regular = length > 1 && table->count > length && table->count % length != 0;
    for (size_t i = 0; i < table->count && is_regular; i++)
        is_regular = points[i].place[along] == points[i % length].place[along] &&
                     points[i].place[!along] == points[i - i % length].place[!along];
    return is_regular;
}

static int compare_places(const void *first, const void *second)
{
    const cli_table_point *a = first;
    const cli_table_point *b = second;
    const int order = compare(a->place[1], b->place[1]);
    return order ? order : compare(a->place[0], b->place[0]);
}

/* Scattered points with rounded coordinates lie on a fine grid too, but seldom side by side. */
static clplace_status check_sorted(const cli_point_table *table, const axis axes[2])
{
    size_t side_by_side = 0;
    for (const cli_table_point *b = table->points + 1; b < table->points + table->count; b++) {
        const cli_table_point *a = b - 1;
        side_by_side += a->place[1] == b->place[1] && a->place[0] + 1 == b->place[0];
        if (compare_places(a, b) == 0 && a->z != b->z && !(isnan(a->z) && isnan(b->z)))
            return cli_fail("lines %ld and %ld give one point two values", a->line, b->line);
    }
    if (axes[0].count > 1 && 4 * side_by_side < table->count)
        return cli_fail("its points are scattered; " ADVICE);
    return CLPLACE_OK;
}

static clplace_status arrange(cli_point_table *table, axis axes[2])
{
    for (int i = 0; i < 2; i++)
        CLP_TRY(fit_axis(table, i, &axes[i]));
    if (axes[0].step == 0 && axes[1].step == 0)
        return cli_fail("it holds only one point, which gives no cell size");
    for (int i = 0; i < 2; i++)
        axes[i].step = axes[i].step == 0 ? axes[!i].step : axes[i].step;
    CLP_TRY(snap(table, axes));
    if (axes[0].count * axes[1].count > MAX_CELLS_PER_POINT * (double)table->count ||
        fmax(axes[0].count, axes[1].count) > INT_MAX)
        return cli_fail("its %zu points are scattered over %.0f rows of %.0f cells; " ADVICE,
                        table->count, axes[1].count, axes[0].count);
    if (stops_early(table, axes, 0) || stops_early(table, axes, 1))
        return cli_fail("the file is cut off: it lacks no point but those that would follow line "
                        "%ld; if they are missing cells, list them with NA",
                        table->points[table->count - 1].line);
    qsort(table->points, table->count, sizeof *table->points, compare_places);
    return check_sorted(table, axes);
}

static void write_grid(const cli_point_table *table, const axis axes[2], FILE *copy,
                       cli_text_cells *cells)
{
    (void)fprintf(copy, "ncols %.0f\nnrows %.0f\n", axes[0].count, axes[1].count);
    for (int i = 0; i < 2; i++)
        (void)fprintf(copy, "%cllcorner %.17g\n", "xy"[i], axes[i].first - axes[i].step / 2);
    (void)fprintf(copy, "dx %.17g\ndy %.17g\n", axes[0].step, axes[1].step);
    const cli_table_point *next = table->points;
    const cli_table_point *end = next + table->count;
    for (int64_t cell = 0; cell < (int64_t)(axes[0].count * axes[1].count); cell++) {
        double z = NAN;
        for (; next < end && (int64_t)(next->place[1] * axes[0].count + next->place[0]) == cell;
             next++)
            z = next->z;
        char word[32] = "";
        if (isfinite(z))
            (void)snprintf(word, sizeof word, "%.17g", z);
        cells->has_missing |= isnan(z);
        cli_text_cell_write(copy, word, z, cell == 0);
    }
}

clplace_status cli_point_grid_copy(cli_words *words, FILE *copy, cli_text_cells *cells)
{
    cli_point_table table = {0};
    axis axes[2] = {{0}};
    clplace_status status = cli_point_table_read(words, &table, cells);
    if (status == CLPLACE_OK)
        status = arrange(&table, axes);
    if (status == CLPLACE_OK)
        write_grid(&table, axes, copy, cells);
    free(table.points);
    return status;
}
