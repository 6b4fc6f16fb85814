/* What the host and statistics.cl tell each other. It is laid out as arguments.h is. */
#ifndef CLP_CL_STATISTICS_JOB_H
#define CLP_CL_STATISTICS_JOB_H

#include "cl/common/arguments.h"

enum {
    /* A plain sum of this many floats loses at most 8e-6 of their magnitudes. */
    CLP_CELLS_PER_SUMMARY = 128
};

/* A summary is these cells. Its sums are of (cell - ORIGIN) / UNIT, so they cannot overflow. */
enum {
    CLP_SUMMARY_COUNT,
    CLP_SUMMARY_MINIMUM,
    CLP_SUMMARY_MAXIMUM,
    CLP_SUMMARY_ORIGIN,
    CLP_SUMMARY_UNIT,
    CLP_SUMMARY_SUM,
    CLP_SUMMARY_SQUARES, /* These are of the deviations from the summary's mean. */
    CLP_SUMMARY_CELLS
};

typedef struct clp_statistics_job {
    clp_field count;
    clp_field summaries; /* Each has its cells this far apart. */
    clp_field summaries_per_unit, first_unit;
} clp_statistics_job;

#endif
