/* A fit as JSON, in the one form that profiles store and `clplace calibrate` prints. */
#ifndef CLP_BASE_FIT_JSON_H
#define CLP_BASE_FIT_JSON_H

#include <clplace/calibrate.h>

#include <jansson.h>

/* Returns NULL if memory is short. */
json_t *clp_fit_json(const clplace_fit *fit);

#endif
