/* What a call tells about its work, while it runs and afterwards. */
#ifndef CLPLACE_REPORT_H
#define CLPLACE_REPORT_H

#include <clplace/export.h>

#include <stddef.h>
#include <stdint.h>

CLPLACE_BEGIN_DECLS

/*
 * Runs on the calling thread before the first tile and as tiles finish, with the finished fraction
 * from 0 to 1. A nonzero result before the work is done cancels it.
 */
typedef int (*clplace_progress_fn)(void *user, double fraction);

/* How a filter or a matmul is divided among devices: see docs/internals/placement.md. */
typedef enum clplace_split {
    CLPLACE_SPLIT_AUTO = 0,     /* the library's choice */
    CLPLACE_SPLIT_NONE = 1,     /* one device */
    CLPLACE_SPLIT_DATA = 2,     /* independent batch items or bands */
    CLPLACE_SPLIT_HALO = 3,     /* one raster, in strips sized by the devices' speed */
    CLPLACE_SPLIT_TENSOR = 4,   /* one matmul, in panels */
    CLPLACE_SPLIT_PIPELINE = 5, /* a chain, with some of its steps on each device */
    CLPLACE_SPLIT_ROUTED = 6    /* tiles, each to whichever device is free */
} clplace_split;

/* A static string such as "halo"; NULL for a number that is no split. */
CLPLACE_API const char *clplace_split_name(clplace_split split);

/* Belongs to the caller and holds no pointers. A call fills it when it fails, too. */
typedef struct clplace_report {
    size_t struct_size;
    char devices[512];          /* selectors of those that did the work: "gpu:0,cpu" */
    char fallback_reason[1024]; /* why work left the device asked for; empty if it did not */
    int fell_back;              /* nonzero if it did */
    int programs_built;         /* compiled from source, not found in a cache */
    int64_t tiles;
    double seconds;           /* transfers and kernels, without builds */
    double build_seconds;     /* compiling and loading programs */
    double predicted_seconds; /* the forecast of `seconds`; NaN when there is none */
    char backend[16];         /* of a matmul's last tile: "native" or "clblast"; else empty */
    clplace_split split;      /* the one that the work began with */
    int reserved;
    /*
     * The cells of a filter's output whose results lay beyond the range of its type: integers that
     * saturated, and finite doubles that became infinite as float32. -1 if a result could do that
     * but the call was queued (see memory.h), so that nothing was counted. 0 for other calls.
     */
    int64_t clipped_cells;
} clplace_report;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_report_init(clplace_report *report, size_t size);

static inline clplace_report clplace_report_default(void)
{
    clplace_report report;
    clplace_report_init(&report, sizeof report);
    return report;
}

CLPLACE_END_DECLS

#endif
