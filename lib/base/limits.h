/* Limits of the library that the program checks too, so that it need not read a file to learn of
 * them. */
#ifndef CLP_BASE_LIMITS_H
#define CLP_BASE_LIMITS_H

enum {
    CLP_MAX_FOOTPRINT_CELLS = 1 << 24
};

#endif
