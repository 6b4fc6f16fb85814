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

/* A model has a cost line for each clp_family, and then for each of these subjects. */
enum {
    CLP_UPLOAD = CLP_FAMILY_COUNT,
    CLP_DOWNLOAD,
    CLP_FAR_UPLOAD, /* The host memory is on another NUMA node. */
    CLP_FAR_DOWNLOAD,
    CLP_FRESH_MEMORY, /* This is the cost of a new buffer's first use. */
    CLP_OPENING,
    CLP_BUILD,
    CLP_LOAD,
    CLP_CLBLAST_BUILD,
    CLP_SUBJECT_COUNT
};

/* The cost of a transfer to another device, through the host. */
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

/* Predicts the kernels' time. Clears *is_measured if any line that it uses is a guess. */
double clp_cost_model_kernel_seconds(const clp_cost_model *model, const clp_work_count *work_count,
                                     bool *is_measured);

/* Predicts the time to build or load the programs that the work still lacks. */
double clp_cost_model_program_seconds(const clp_cost_model *model,
                                      const clp_work_count *work_count);

/* Returns the cost line of a transfer to `target`, or NULL if that has not been measured. */
const clp_line *clp_cost_model_peer(const clp_cost_model *model, const clp_device *target);

#endif
