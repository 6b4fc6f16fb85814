/* What a tile's kernels have to do, in the terms of the cost model. A dry run adds it up. */
#ifndef CLP_COMPUTE_WORK_H
#define CLP_COMPUTE_WORK_H

/* Kernels whose operations cost about the same. Each is calibrated by itself. */
typedef enum clp_family {
    CLP_FAMILY_SEPARABLE,
    CLP_FAMILY_SMOOTH,
    CLP_FAMILY_BOX_SUM,
    CLP_FAMILY_BOX_EXTREME,
    CLP_FAMILY_FOOTPRINT,
    CLP_FAMILY_WEIGHTS,
    CLP_FAMILY_MOMENTS,
    CLP_FAMILY_RANK_NETWORK,
    CLP_FAMILY_RANK_SEARCH,
    CLP_FAMILY_CONVERT,
    CLP_FAMILY_MATMUL,
    CLP_FAMILY_MATMUL_DOUBLE,
    CLP_FAMILY_MATVEC,
    CLP_FAMILY_CLBLAST,
    CLP_FAMILY_COUNT
} clp_family;

typedef struct clp_work {
    double starts; /* This counts launches or transfers. */
    double bytes;  /* This counts the bytes read and written. */
    double operations;
} clp_work;

typedef struct clp_work_count {
    clp_work kernels[CLP_FAMILY_COUNT];
    /* These count the operations on cells of more than 32 bits. */
    double wide_operations[CLP_FAMILY_COUNT];
    clp_family family; /* The next launches are counted for this family. */

    /* These count the programs that this runtime does not have yet. */
    int to_build, to_load, clblast_to_build;
    /* The first few programs are listed, so that each counts once. */
    struct clp_program *programs[32];
    int program_count;
} clp_work_count;

#endif
