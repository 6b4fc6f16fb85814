#include "tune/fixtures.h"

#include "base/error.h"
#include "check/trials/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As a float this is huge but finite, so it passes neither for a result nor for a missing one. */
enum {
    POISON = 0x7b
};

static bool holds_weights(const cli_matrix *matrix)
{
    return matrix->contents == CLI_WEIGHTS || matrix->contents == CLI_WEIGHTS_WITH_ZERO;
}

static void fill(const cli_matrix *matrix)
{
    if (matrix->contents == CLI_POISON) {
        memset(matrix->cells, POISON, matrix->bytes);
        return;
    }
    const int64_t count = matrix->shape[0] * matrix->shape[1];
    const double scale = holds_weights(matrix) ? 1 / (double)count : 1;
    random_source random = {(uint64_t)matrix->shape[0]};
    for (int64_t i = 0; i < count; i++) {
        const bool is_hole = matrix->contents == CLI_HOLED && random_chance(&random, 0.01);
        const bool is_zero = matrix->contents == CLI_WEIGHTS_WITH_ZERO && i == count / 2;
        const double value = is_hole ? NAN : is_zero ? 0 : scale * random_fraction(&random);
        if (matrix->type == CLPLACE_FLOAT32)
            ((float *)matrix->cells)[i] = (float)value;
        else
            ((double *)matrix->cells)[i] = value;
    }
}

static void unplace(cli_matrix *matrix)
{
    if (matrix->placed != matrix->host)
        clplace_array_release(matrix->placed);
    matrix->placed = matrix->host;
}

clplace_status cli_fixtures_refill(const cli_fixtures *fixtures, cli_matrix *matrix)
{
    fill(matrix);
    unplace(matrix);
    if (!fixtures->uploads || holds_weights(matrix))
        return CLPLACE_OK;
    return clplace_array_upload(fixtures->runtime, NULL, matrix->type, matrix->host,
                                &matrix->placed);
}

clplace_status cli_fixtures_get(cli_fixtures *fixtures, cli_contents contents, clplace_type type,
                                int64_t rows, int64_t columns, cli_matrix **matrix)
{
    for (cli_matrix *held = fixtures->first; held; held = held->next) {
        if (held->contents == contents && held->type == type && held->shape[0] == rows &&
            held->shape[1] == columns) {
            *matrix = held;
            return CLPLACE_OK;
        }
    }
    cli_matrix *made = *matrix = malloc(sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    const size_t bytes = (size_t)(rows * columns) * clplace_type_size(type);
    *made = (cli_matrix){fixtures->first, contents, type,
                         {rows, columns}, bytes,    .cells = malloc(bytes)};
    fixtures->first = made;
    if (!made->cells)
        return clp_fail_host_memory();
    CLP_TRY(clplace_array_wrap(made->cells, type, 2, made->shape, NULL, &made->host));
    return cli_fixtures_refill(fixtures, made);
}

void cli_fixtures_clear(cli_fixtures *fixtures)
{
    while (fixtures->first) {
        cli_matrix *matrix = fixtures->first;
        fixtures->first = matrix->next;
        unplace(matrix);
        clplace_array_release(matrix->host);
        free(matrix->cells);
        free(matrix);
    }
}

clplace_status cli_matrix_fetch(const cli_matrix *matrix)
{
    return matrix->placed == matrix->host ? CLPLACE_OK
                                          : clplace_array_download(matrix->placed, matrix->host);
}
