/* The values that an expression is made of, their types, and the instructions that compute them. */
#ifndef CLP_OPS_EXPRESSION_EMIT_H
#define CLP_OPS_EXPRESSION_EMIT_H

#include "ops/expression/program.h"

/* A term has one of these types, or a clplace_type. A literal takes the type of what it meets. */
enum {
    CLP_TERM_BOOL = 100,
    CLP_TERM_INTEGER_LITERAL,
    CLP_TERM_REAL_LITERAL
};

typedef enum clp_term_place {
    CLP_IN_CONSTANT,
    CLP_IN_VARIABLE, /* It is loaded only when it is needed, and into the bank that needs it. */
    CLP_IN_REGISTER
} clp_term_place;

/* The parser follows each term's unit: see units.h. */
typedef struct clp_term_unit {
    enum {
        CLP_TERM_NO_UNIT,
        CLP_TERM_HEIGHT_UNIT,
        CLP_TERM_UNKNOWN_UNIT
    } kind;
    double gain;    /* Adding 1 to all heights adds this to the term. It is NaN if that varies. */
    bool is_scaled; /* Some height in the term has been multiplied. */
} clp_term_unit;

/* Each term is used once, unless clp_term_copy() has made another of it. */
typedef struct clp_expression_term {
    int type;
    clp_term_place place;
    int index; /* It is a variable's or a register's. */
    clp_number constant;
    clp_term_unit unit;
} clp_expression_term;

typedef struct clp_emitter {
    const clp_expression_source *source;
    clp_expression_program *program;
    bool is_storing;
    /* So many terms are in each register. Reals come first, and integers second. */
    int uses[2][CLP_MAX_REGISTERS + CLP_STORE_REGISTERS];
} clp_emitter;

static inline bool clp_emitter_uses_cells(const clp_emitter *emitter)
{
    return emitter->source->rules == CLP_RULES_CELLS;
}

bool clp_term_is_integer(int type);
bool clp_term_is_literal(int type);
const char *clp_term_type_name(int type);

/* Whether the term is a constant NaN, under the rules that take NaN for a missing cell. */
bool clp_term_is_missing(const clp_emitter *emitter, clp_expression_term term);

/* The type in which NumPy 2 computes with values of these two types. It is never a literal's. */
int clp_term_promote(const clp_emitter *emitter, int a, int b);

clp_expression_term clp_term_constant(int type, clp_number value);
clp_expression_term clp_term_copy(clp_emitter *emitter, clp_expression_term term);
clplace_status clp_term_variable(clp_emitter *emitter, int index, clp_expression_term *term);

/* Converts a term to a type, as NumPy's astype() does under CLP_RULES_WRAP. */
clplace_status clp_term_cast(clp_emitter *emitter, clp_expression_term *term, int type);

/*
 * Computes a result of `type` from up to three terms, which have the types that `op` needs. The
 * result replaces terms[0], and is brought into the range or the precision of its type.
 */
clplace_status clp_emit(clp_emitter *emitter, int op, int type, clp_expression_term *terms,
                        int count);

/* Ends the program by storing the result. */
clplace_status clp_emit_store(clp_emitter *emitter, clp_expression_term result);

#endif
