/* The trials of decode.cl and encode.cl, with each element type that the cell type serves. */
#include "base/type.h"
#include "compute/convert.h"
#include "compute/trial.h"

#include <math.h>

enum {
    COUNT = 1100, /* This is more than one group of a GPU takes. */
    NODATA = 111,
    HOLE = 5,
    MASKED = 1030
};

static bool is_served(clp_cell_type cells, clplace_type type)
{
    if (cells == CLP_CELL_INTEGER)
        return !clp_type_is_float(type);
    return cells == CLP_CELL_DOUBLE || clp_type_fits_float(type);
}

static void make_numbers(clplace_type type, double *numbers)
{
    for (int i = 0; i < COUNT; i++)
        numbers[i] = clp_trial_number(i) * (clp_type_is_signed(type) && i % 3 == 0 ? -1 : 1);
}

static clplace_status try_decoding(clp_trial *trial, clp_planes *planes, clplace_type type)
{
    double numbers[COUNT];
    const double marks[COUNT] = {[MASKED] = 1};
    make_numbers(type, numbers);
    numbers[HOLE] = NODATA;
    clp_trial_array elements = {type, COUNT, NULL};
    clp_trial_array mask = {CLPLACE_UINT8, COUNT, NULL};
    clp_trial_array cells = {clp_trial_cell_elements(trial), COUNT, NULL};
    CLP_TRY(clp_trial_input(trial, &elements, numbers));
    CLP_TRY(clp_trial_input(trial, &mask, marks));
    CLP_TRY(clp_trial_output(trial, &cells));
    const clp_encoding encoding = clp_encoding_of(type, NODATA, true);
    CLP_TRY(clp_decode(planes, &encoding, elements.memory, mask.memory, cells.memory));
    numbers[HOLE] = numbers[MASKED] = NAN;
    return clp_trial_expect(trial, &cells, numbers, 0);
}

static clplace_status try_encoding(clp_trial *trial, clp_planes *planes, clplace_type type)
{
    double numbers[COUNT];
    const double marks[COUNT] = {[HOLE] = 1};
    const bool rounds = planes->type != CLP_CELL_INTEGER && !clp_type_is_float(type);
    make_numbers(type, numbers);
    for (int i = 0; i < COUNT && rounds; i++)
        numbers[i] += i % 2 ? 0.25 : -0.25;
    numbers[HOLE] = NAN;
    clp_trial_array cells = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_trial_array elements = {type, COUNT, NULL};
    clp_trial_array mask = {CLPLACE_UINT8, COUNT, NULL};
    CLP_TRY(clp_trial_input(trial, &cells, numbers));
    CLP_TRY(clp_trial_output(trial, &elements));
    CLP_TRY(clp_trial_output(trial, &mask));
    const clp_encoding encoding = clp_encoding_of(type, NODATA, true);
    const clp_kept_cells kept = {.box = {1, {{COUNT, 0, COUNT}}}};
    CLP_TRY(clp_encode(planes, &encoding, &kept, cells.memory, NULL, false, elements.memory,
                       mask.memory));
    make_numbers(type, numbers);
    numbers[HOLE] = NODATA;
    CLP_TRY(clp_trial_expect(trial, &elements, numbers, 0));
    return clp_trial_expect(trial, &mask, marks, 0);
}

static clplace_status
try_each_type(clp_trial *trial, clplace_status (*attempt)(clp_trial *, clp_planes *, clplace_type))
{
    clp_idle_planes idle;
    clp_planes planes = clp_trial_planes(trial, &idle, COUNT);
    for (clplace_type type = CLPLACE_INT8; type <= CLPLACE_FLOAT64; type++) {
        if (is_served(planes.type, type))
            CLP_TRY(attempt(trial, &planes, type));
    }
    return CLPLACE_OK;
}

clplace_status clp_trial_decode(clp_trial *trial)
{
    return try_each_type(trial, try_decoding);
}

clplace_status clp_trial_encode(clp_trial *trial)
{
    return try_each_type(trial, try_encoding);
}
