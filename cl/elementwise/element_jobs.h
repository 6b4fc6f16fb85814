/* What the host tells the element-wise kernels. As in arguments.h, every field has 64 bits. */
#ifndef CLP_CL_ELEMENT_JOBS_H
#define CLP_CL_ELEMENT_JOBS_H

#include "cl/common/arguments.h"

enum {
    CLP_MAX_WALK_AXES = 8
};

/*
 * A box of indices in C order, and where each lies in the source and in the target. Starts and
 * steps count elements.
 */
typedef struct clp_walk {
    clp_field count, per_group;
    clp_field rank;
    clp_field extent[CLP_MAX_WALK_AXES];
    clp_field source_start, source_step[CLP_MAX_WALK_AXES];
    clp_field target_start, target_step[CLP_MAX_WALK_AXES];
} clp_walk;

enum {
    CLP_TRANSPOSED_SIDE = 32
};

/* A copy in square tiles. The source is read down a tile, and the target is written across it. */
typedef struct clp_transposition {
    clp_walk corners; /* one for each tile; its last two axes go down and across */
    clp_field rows, columns;
    clp_field source_down, source_across, target_down, target_across; /* steps */
} clp_transposition;

/* The first seven are the values of clplace_binary_op. */
enum {
    CLP_ADD = 1,
    CLP_SUBTRACT,
    CLP_MULTIPLY,
    CLP_DIVIDE,
    CLP_MINIMUM,
    CLP_MAXIMUM,
    CLP_HYPOT,
    CLP_ABS,
    CLP_SQRT,
    CLP_CONVERT,
    CLP_DIVIDE_BY_INTEGER
};

typedef struct clp_term {
    clp_field type;        /* an array's; 0 for a scalar */
    clp_field bits;        /* a scalar as the kernel's float or double, or as a magnitude */
    clp_field is_negative; /* goes with a magnitude */
} clp_term;

typedef struct clp_arithmetic_job {
    clp_field count, per_group;
    clp_field op;
    clp_field output_type;
    clp_term terms[2];
} clp_arithmetic_job;

typedef struct clp_halves_job {
    clp_field count, per_group;
    clp_field source_type, target_type;
} clp_halves_job;

typedef struct clp_random_job {
    clp_walk walk; /* its source is the position in the random sequence */
    clp_field seed, stream;
    clp_field is_normal;
    /* These hold floats or doubles as bits. A result is min(shift + scale * x, ceiling). */
    clp_field shift, scale, ceiling;
} clp_random_job;

#endif
