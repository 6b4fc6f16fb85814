/* What kernels can tell the host, as the bits of one int. Both compilers read this file. */
#ifndef CLP_CL_FLAGS_H
#define CLP_CL_FLAGS_H

enum {
    CLP_FLAG_ERROR = 1,    /* of an argument */
    CLP_LOOPS_WERE_CUT = 2 /* by the driver: see item.clh */
};

enum {
    CLP_GUARD_ROUNDS = 4
};

#endif
