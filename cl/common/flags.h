/* What kernels can tell the host, as the bits of one int. Both compilers read this file. */
#ifndef CLP_CL_FLAGS_H
#define CLP_CL_FLAGS_H

enum {
    CLP_FLAG_ERROR = 1,    /* an argument was wrong */
    CLP_LOOPS_WERE_CUT = 2 /* the driver ended a loop early: see item.clh */
};

enum {
    CLP_GUARD_ROUNDS = 4
};

#endif
