/*
 * An operation keeps its parameters in a struct of its own. A table of these describes the fields,
 * so that reading, checking, comparing and recording them is written once.
 */
#ifndef CLP_GRAPH_PARAMETER_H
#define CLP_GRAPH_PARAMETER_H

#include "base/number.h"

#include <clplace/graph.h>

#include <jansson.h>

/* Lengths along axes, counted as in clplace_reals. */
typedef struct clp_lengths {
    int64_t count;
    double values[CLPLACE_MAX_RANK];
    unsigned in_metres; /* It has a bit for each value; the others count cells. */
} clp_lengths;

/* The comments give the C type of the field. */
typedef enum clp_parameter_kind {
    CLP_PARAMETER_FLAG,          /* bool */
    CLP_PARAMETER_INTEGER,       /* int64_t */
    CLP_PARAMETER_INTEGERS,      /* clplace_integers */
    CLP_PARAMETER_REAL,          /* double */
    CLP_PARAMETER_NUMBER,        /* clp_number, for a value of a cell */
    CLP_PARAMETER_LENGTH,        /* clp_lengths with one value */
    CLP_PARAMETER_LENGTHS,       /* clp_lengths */
    CLP_PARAMETER_WHOLE_LENGTHS, /* clp_lengths, whole unless they are in metres */
    CLP_PARAMETER_CHOICE,        /* int64_t, the value of a clp_choice */
    CLP_PARAMETER_CHOICES,       /* clplace_integers of those */
    CLP_PARAMETER_TEXT,          /* const char * */
    CLP_PARAMETER_ARRAY          /* const clplace_array *, in host memory */
} clp_parameter_kind;

/* A list of these ends with a NULL name. Aliases come last, starting with one for the first. */
typedef struct clp_choice {
    const char *name;
    int value;
} clp_choice;

typedef struct clp_parameter {
    const char *name;
    const char *placeholder; /* A flag has none. */
    const char *help;
    clp_parameter_kind kind;
    size_t offset;
    const clp_choice *choices;
    double lowest, highest; /* These limit every number that is given, unless they are equal. */
    bool is_hidden;         /* Help leaves it out, since the program sets it for the whole run. */
} clp_parameter;

/* Compares the field in two structs of parameters. Arrays must be dense, or the same. */
bool clp_parameter_is_equal(const clp_parameter *parameter, const void *one, const void *other);

/* Sets the field from an argument. It borrows a text or an array. */
clplace_status clp_parameter_read(const clp_parameter *parameter, const clplace_argument *argument,
                                  void *parameters);

/* The field as records store it. An array must be dense. Gives NULL when memory is short. */
json_t *clp_parameter_json(const clp_parameter *parameter, const void *parameters);

#endif
