/* The parameters that the filters of scipy.ndimage share. */
#include "ops/window/step.h"

#include <math.h>

#define FIELD(name) offsetof(clp_step, name)

const clp_step clp_step_defaults = {.truncate = 4, .percentile = NAN, .rank = -1};

static const clp_choice modes[] = {
    {"reflect", CLPLACE_MODE_REFLECT},
    {"mirror", CLPLACE_MODE_MIRROR},
    {"nearest", CLPLACE_MODE_NEAREST},
    {"wrap", CLPLACE_MODE_WRAP},
    {"constant", CLPLACE_MODE_CONSTANT},
    {"grid-mirror", CLPLACE_MODE_REFLECT},
    {"grid-wrap", CLPLACE_MODE_WRAP},
    {"grid-constant", CLPLACE_MODE_CONSTANT},
    {NULL, 0},
};

static const clp_choice nan_policies[] = {
    {"propagate", CLPLACE_NAN_PROPAGATE},
    {"omit", CLPLACE_NAN_OMIT},
    {"fill", CLPLACE_NAN_FILL},
    {NULL, 0},
};

const clp_parameter clp_step_parameters[CLP_STEP_FIELD_COUNT] = {
    [CLP_STEP_SIGMA] = {"sigma", "S[,S...]", "standard deviation in cells, or metres such as 10m",
                        CLP_PARAMETER_LENGTHS, .offset = FIELD(sigma)},
    [CLP_STEP_TRUNCATE] = {"truncate", "T", "end the window at T sigmas (default 4)",
                           CLP_PARAMETER_REAL, .offset = FIELD(truncate)},
    [CLP_STEP_RADIUS] = {"radius", "R[,R...]", "end the window at R cells or metres instead",
                         CLP_PARAMETER_WHOLE_LENGTHS, .offset = FIELD(radius)},
    [CLP_STEP_ORDER] = {"order", "N[,N...]", "take the Nth derivative (default 0)",
                        CLP_PARAMETER_INTEGERS, .offset = FIELD(order)},
    [CLP_STEP_PERCENTILE] = {"percentile", "P", "from 0, the lowest cell, to 100",
                             CLP_PARAMETER_REAL, .offset = FIELD(percentile)},
    [CLP_STEP_RANK] = {"rank", "K", "from 0, the lowest cell, to one less than the window's cells",
                       CLP_PARAMETER_INTEGER, FIELD(rank), .highest = INFINITY},
    [CLP_STEP_WEIGHTS] = {"weights", "FILE.npy", "an array of weights", CLP_PARAMETER_ARRAY,
                          .offset = FIELD(weights)},
    [CLP_STEP_SIZE] = {"size", "N[,N...]",
                       "a box of N cells along each axis, or metres such as 15m",
                       CLP_PARAMETER_WHOLE_LENGTHS, .offset = FIELD(size)},
    [CLP_STEP_DISK] = {"disk", "R", "the cells with x^2 + y^2 <= R^2, in cells or metres",
                       CLP_PARAMETER_LENGTH, FIELD(disk), .highest = INFINITY},
    [CLP_STEP_DIAMOND] = {"diamond", "R", "the cells with |x| + |y| <= R, in cells or metres",
                          CLP_PARAMETER_LENGTH, FIELD(diamond), .highest = INFINITY},
    [CLP_STEP_ANNULUS] = {"annulus", "INNER,OUTER",
                          "the cells farther than INNER, up to OUTER, in cells or metres",
                          CLP_PARAMETER_LENGTHS, FIELD(annulus), .highest = INFINITY},
    [CLP_STEP_FOOTPRINT] = {"footprint", "FILE.npy", "the nonzero cells of an array",
                            CLP_PARAMETER_ARRAY, .offset = FIELD(footprint)},
    [CLP_STEP_MODE] = {"mode", "M[,M...]",
                       "border: reflect (default), mirror, nearest, wrap or constant",
                       CLP_PARAMETER_CHOICES, FIELD(mode), .choices = modes},
    [CLP_STEP_CVAL] = {"cval", "V", "the value outside in mode constant (default 0)",
                       CLP_PARAMETER_NUMBER, .offset = FIELD(cval)},
    [CLP_STEP_ORIGIN] = {"origin", "N[,N...]", "move the window N cells toward index 0",
                         CLP_PARAMETER_INTEGERS, .offset = FIELD(origin)},
    [CLP_STEP_AXES] = {"axes", "A[,A...]", "filter only along these axes", CLP_PARAMETER_INTEGERS,
                       .offset = FIELD(axes)},
    [CLP_STEP_NAN] = {"nan", "RULE", "missing cells: propagate (default), omit or fill",
                      CLP_PARAMETER_CHOICE, FIELD(nan_policy), nan_policies, .is_hidden = true},
    [CLP_STEP_ZERO_SUM] = {"zero-sum-derivatives", NULL,
                           "make derivatives exactly 0 on flat ground", CLP_PARAMETER_FLAG,
                           FIELD(zero_sum_derivatives), .is_hidden = true},
};
