#include "ops/terrain/trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS = CLP_TRIAL_ROWS,
    COLUMNS = CLP_TRIAL_COLUMNS,
    COUNT = ROWS * COLUMNS,
    MIDDLE = COUNT / 2
};

static clplace_status run(clp_trial *trial, const clp_descriptor *descriptor,
                          const void *parameters, double peak, const double *wanted,
                          double tolerance)
{
    double cells[COUNT];
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            cells[row * COLUMNS + column] =
                4000 + CLP_TRIAL_RISE_EAST * column - CLP_TRIAL_RISE_NORTH * row;
    }
    cells[MIDDLE] += peak;
    const clp_trial_array array = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_node_trial node = {descriptor, parameters, {ROWS, COLUMNS}, array, array};
    CLP_TRY(clp_trial_input(trial, &node.input, cells));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    return clp_trial_expect(trial, &node.output, wanted, tolerance);
}

clplace_status clp_plane_trial(clp_trial *trial, const clp_descriptor *descriptor,
                               const void *parameters, double wanted)
{
    double results[COUNT];
    for (int i = 0; i < COUNT; i++)
        results[i] = i == MIDDLE ? NAN : wanted;
    return run(trial, descriptor, parameters, NAN, results, 1e-5 * fabs(wanted) + 1e-5);
}

clplace_status clp_peak_trial(clp_trial *trial, const clp_descriptor *descriptor,
                              const void *parameters, double (*wanted)(int rows, int columns),
                              double tolerance)
{
    double results[COUNT];
    for (int i = 0; i < COUNT; i++)
        results[i] = wanted(abs(i / COLUMNS - ROWS / 2), abs(i % COLUMNS - COLUMNS / 2));
    return run(trial, descriptor, parameters, CLP_TRIAL_PEAK, results, tolerance);
}
