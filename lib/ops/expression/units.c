#include "ops/expression/units.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* Weights such as thirds need not add up to exactly 1. */
#define GAIN_TOLERANCE 1e-6

typedef clp_expression_term term;

static const clp_term_unit no_unit = {.kind = CLP_TERM_NO_UNIT};
static const clp_term_unit unknown = {.kind = CLP_TERM_UNKNOWN_UNIT};

clp_term_unit clp_unit_of_variable(const clp_variable *variable)
{
    if (variable->unit == CLPLACE_UNIT_HEIGHTS)
        return (clp_term_unit){CLP_TERM_HEIGHT_UNIT, .gain = 1};
    return variable->unit == CLPLACE_UNIT_NONE ? no_unit : unknown;
}

static bool is_plain(const term *given)
{
    return given->type == CLP_TERM_BOOL || given->unit.kind == CLP_TERM_NO_UNIT;
}

/* A plain number beside heights, as in maximum(x, 0), is taken for a height. */
static clp_term_unit combine(clp_term_unit a, clp_term_unit b, double gain)
{
    if (a.kind == CLP_TERM_NO_UNIT || b.kind == CLP_TERM_NO_UNIT)
        return a.kind == CLP_TERM_NO_UNIT ? b : a;
    if (a.kind == CLP_TERM_UNKNOWN_UNIT || b.kind == CLP_TERM_UNKNOWN_UNIT)
        return unknown;
    return (clp_term_unit){CLP_TERM_HEIGHT_UNIT, gain, a.is_scaled || b.is_scaled};
}

static clp_term_unit unit_of(const term *given)
{
    return is_plain(given) ? no_unit : given->unit;
}

static clp_term_unit negated(clp_term_unit unit)
{
    unit.gain = -unit.gain;
    return unit;
}

static clp_term_unit sum(clp_term_unit a, clp_term_unit b)
{
    return combine(a, b, a.gain + b.gain);
}

static clp_term_unit choice(const term *among, int count)
{
    clp_term_unit chosen = unit_of(among);
    for (int i = 1; i < count; i++) {
        const clp_term_unit next = unit_of(&among[i]);
        const bool agrees = fabs(chosen.gain - next.gain) <= GAIN_TOLERANCE;
        chosen = combine(chosen, next, agrees ? next.gain : NAN);
    }
    return chosen;
}

/* A truth value as a factor only masks. */
static clp_term_unit product(const term *heights, const term *factor, bool divides)
{
    clp_term_unit unit = heights->unit;
    if (factor->type == CLP_TERM_BOOL)
        return unit;
    if (factor->place != CLP_IN_CONSTANT)
        return unknown;
    unit.gain *= (double)(divides ? 1 / factor->constant : factor->constant);
    unit.is_scaled |= fabsl(factor->constant) != 1;
    return unit;
}

typedef enum rule {
    PICKS, /* It gives one of its arguments, or nearly so. */
    PICKS_BY_FIRST,
    NEGATES,
    ADDS,
    SUBTRACTS,
    MULTIPLIES,
    DIVIDES,
    CHANGES_UNIT
} rule;

static rule rule_of(const clp_function *function)
{
    static const char *const picking[] = {"minimum",  "maximum", "fmin",     "fmax",    "clip",
                                          "positive", "abs",     "absolute", "fabs",    "floor",
                                          "ceil",     "trunc",   "round",    "rint",    "int16",
                                          "uint16",   "int32",   "int64",    "float32", "float64"};
    static const struct {
        const char *name;
        rule rule;
    } others[] = {{"where", PICKS_BY_FIRST}, {"negative", NEGATES},    {"add", ADDS},
                  {"subtract", SUBTRACTS},   {"multiply", MULTIPLIES}, {"divide", DIVIDES},
                  {"true_divide", DIVIDES}};
    for (size_t i = 0; i < CLP_COUNT(others); i++) {
        if (strcmp(function->name, others[i].name) == 0)
            return others[i].rule;
    }
    return clp_text_find(function->name, picking, CLP_COUNT(picking)) >= 0 ? PICKS : CHANGES_UNIT;
}

clp_term_unit clp_unit_of_call(const clp_function *function, const term *arguments)
{
    const term *a = &arguments[0];
    const term *b = &arguments[1];
    bool has_unit = false;
    for (int i = 0; i < function->argument_count; i++)
        has_unit |= !is_plain(&arguments[i]);
    if (!has_unit)
        return no_unit;
    switch (rule_of(function)) {
    case PICKS:
        return choice(arguments, function->argument_count);
    case PICKS_BY_FIRST:
        return choice(arguments + 1, function->argument_count - 1);
    case NEGATES:
        return negated(a->unit);
    case ADDS:
        return sum(unit_of(a), unit_of(b));
    case SUBTRACTS:
        return sum(unit_of(a), negated(unit_of(b)));
    case MULTIPLIES:
        return is_plain(a) ? product(b, a, false) : product(a, b, false);
    case DIVIDES:
        return is_plain(a) ? unknown : product(a, b, true);
    default:
        return unknown;
    }
}

clplace_unit clp_unit_of_result(term result)
{
    const clp_term_unit unit = unit_of(&result);
    if (unit.kind == CLP_TERM_NO_UNIT)
        return CLPLACE_UNIT_NONE;
    const bool is_rescaled = unit.is_scaled && !(fabs(fabs(unit.gain) - 1) <= GAIN_TOLERANCE);
    return unit.kind == CLP_TERM_UNKNOWN_UNIT || is_rescaled ? CLPLACE_UNIT_UNKNOWN
                                                             : CLPLACE_UNIT_HEIGHTS;
}
