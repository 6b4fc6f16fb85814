/* What things cost on one device: as measured where it is calibrated, and otherwise as guessed. */
#ifndef CLP_PLAN_COST_MODEL_H
#define CLP_PLAN_COST_MODEL_H

#include "base/digest.h"
#include "compute/work.h"
#include "device/discovery.h"

typedef struct clp_line {
    double start, per_byte, per_operation; /* in seconds */
    bool is_measured;
} clp_line;

/* What has a line: each clp_family, and then these. */
enum {
    CLP_UPLOAD = CLP_FAMILY_COUNT,
    CLP_DOWNLOAD,
    CLP_FAR_UPLOAD, /* from another NUMA node */
    CLP_FAR_DOWNLOAD,
    CLP_FRESH_MEMORY, /* the first use of a new buffer */
    CLP_OPENING,
    CLP_BUILD,
    CLP_LOAD,
    CLP_CLBLAST_BUILD,
    CLP_SUBJECT_COUNT
};

/* The way to another device, through the host. */
typedef struct clp_peer {
    clp_digest identity;
    clp_line line;
} clp_peer;

typedef struct clp_cost_model {
    bool is_calibrated;
    clp_line lines[CLP_SUBJECT_COUNT];
    int peer_count;
    clp_peer peers[CLP_MAX_DEVICES];
} clp_cost_model;

void clp_cost_model_guess(clp_cost_model *model, const clp_device *device);

static inline double clp_line_seconds(const clp_line *line, clp_work work)
{
    return work.starts * line->start + work.bytes * line->per_byte +
           work.operations * line->per_operation;
}

/* Clears *is_measured if that rests on a guess. */
double clp_cost_model_kernel_seconds(const clp_cost_model *model, const clp_work_count *work_count,
                                     bool *is_measured);

/* What the programs that the work count lacks take to get. */
double clp_cost_model_program_seconds(const clp_cost_model *model,
                                      const clp_work_count *work_count);

/* NULL if that way has not been measured. */
const clp_line *clp_cost_model_peer(const clp_cost_model *model, const clp_device *target);

#endif
