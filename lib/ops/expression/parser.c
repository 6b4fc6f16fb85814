/* Parses Python's notation by precedence climbing, and emits instructions as it goes. */
#include "base/text.h"
#include "ops/expression/literals.h"
#include "ops/expression/units.h"

#include <math.h>
#include <string.h>

/* From the loosest to the tightest, as in Python. */
typedef enum precedence {
    OR = 1,
    AND,
    NOT,
    COMPARISON,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    SHIFT,
    SUM,
    PRODUCT,
    UNARY,
    POWER
} precedence;

typedef struct symbol {
    const char *text;
    precedence level;
    const char *function;
} symbol;

/* A symbol comes before any that it starts with. */
static const symbol binary_symbols[] = {
    {"**", POWER, "power"},
    {"//", PRODUCT, "floor_divide"},
    {"<<", SHIFT, "left_shift"},
    {">>", SHIFT, "right_shift"},
    {"<=", COMPARISON, "less_equal"},
    {">=", COMPARISON, "greater_equal"},
    {"==", COMPARISON, "equal"},
    {"!=", COMPARISON, "not_equal"},
    {"<", COMPARISON, "less"},
    {">", COMPARISON, "greater"},
    {"+", SUM, "add"},
    {"-", SUM, "subtract"},
    {"*", PRODUCT, "multiply"},
    {"/", PRODUCT, "divide"},
    {"%", PRODUCT, "remainder"},
    {"&", BIT_AND, "bitwise_and"},
    {"^", BIT_XOR, "bitwise_xor"},
    {"|", BIT_OR, "bitwise_or"},
    {"and", AND, "logical_and"},
    {"or", OR, "logical_or"},
};

static const symbol unary_symbols[] = {
    {"-", UNARY, "negative"},
    {"+", UNARY, "positive"},
    {"~", UNARY, "invert"},
    {"not", NOT, "logical_not"},
};

static const struct {
    const char *name;
    int type;
    double value;
} constants[] = {
    {"pi", CLP_TERM_REAL_LITERAL, M_PI},
    {"e", CLP_TERM_REAL_LITERAL, M_E},
    {"inf", CLP_TERM_REAL_LITERAL, INFINITY},
    {"nan", CLP_TERM_REAL_LITERAL, NAN},
    {"True", CLP_TERM_BOOL, 1},
    {"False", CLP_TERM_BOOL, 0},
};

typedef struct parser {
    clp_emitter emitter;
    const char *next;
    const char *blamed; /* An error points here. */
    int depth;
} parser;

static clplace_status parse(parser *in, precedence least, clp_expression_term *result);

static size_t name_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

static bool is_name(const char *text, size_t length, const char *name)
{
    return strncmp(text, name, length) == 0 && !name[length];
}

/* Moves to the next token, which an error would now be about. */
static char peek(parser *in)
{
    in->blamed = in->next += strspn(in->next, " \t\r\n");
    return *in->next;
}

static const symbol *find_symbol(parser *in, const symbol *symbols, size_t count)
{
    const char first = peek(in);
    for (const symbol *next = symbols; next < symbols + count; next++) {
        if (*next->text != first)
            continue;
        const bool is_word = name_length(next->text) > 0;
        if (is_word ? is_name(in->next, name_length(in->next), next->text)
                    : strncmp(in->next, next->text, strlen(next->text)) == 0)
            return next;
    }
    return NULL;
}

static clplace_status call(parser *in, const clp_function *function, clp_expression_term *terms)
{
    const clp_term_unit unit = clp_unit_of_call(function, terms);
    CLP_TRY(function->apply(&in->emitter, function, terms));
    terms[0].unit = unit;
    return CLPLACE_OK;
}

static clplace_status apply(parser *in, const char *place, const symbol *operator_symbol,
                            clp_expression_term *terms)
{
    const char *name = operator_symbol->function;
    const clp_function *function = clp_function_find(name, strlen(name));
    in->blamed = place;
    if (clp_literals_combine(&in->emitter, function, terms))
        return CLPLACE_OK;
    return call(in, function, terms);
}

static clplace_status expect(parser *in, char wanted)
{
    if (peek(in) != wanted)
        return clp_fail_argument("'%c' is missing", wanted);
    in->next++;
    return CLPLACE_OK;
}

static clplace_status parse_number(parser *in, clp_expression_term *result)
{
    const char *end;
    CLP_TRY(clp_literal_scan(in->next, &end, result));
    const size_t decimal = strspn(in->next, "0123456789.eE+-");
    if (end == in->next || end > in->next + decimal || name_length(end) > 0 || *end == '.')
        return clp_fail_argument("this is not a decimal number");
    in->next = end;
    return CLPLACE_OK;
}

static clplace_status parse_call(parser *in, const char *name, size_t length,
                                 clp_expression_term *result)
{
    const clp_function *function = clp_function_find(name, length);
    in->blamed = name;
    if (!function)
        return clp_fail_argument("there is no function '%.*s'", (int)length, name);
    clp_expression_term terms[CLP_MAX_FUNCTION_ARGUMENTS];
    for (int i = 0; i < function->argument_count; i++) {
        in->next++;
        CLP_TRY(parse(in, OR, &terms[i]));
        if (peek(in) == (i + 1 < function->argument_count ? ')' : ','))
            return clp_fail_argument("%s takes %d argument%s", function->name,
                                     function->argument_count,
                                     function->argument_count > 1 ? "s" : "");
        if (i + 1 < function->argument_count && peek(in) != ',')
            return expect(in, ',');
    }
    CLP_TRY(expect(in, ')'));
    in->blamed = name;
    CLP_TRY(call(in, function, terms));
    *result = terms[0];
    return CLPLACE_OK;
}

static clplace_status refuse_name(const clp_expression_source *source, const char *name,
                                  size_t length)
{
    char known[CLP_MESSAGE_SIZE / 2] = "";
    for (int i = 0; i < source->variable_count; i++)
        clp_text_append(known, sizeof known, "%s%s", i ? ", " : " (the inputs are ",
                        source->variables[i].name);
    return clp_fail_argument("unknown name '%.*s'%s%s", (int)length, name, known,
                             *known ? ")" : "");
}

/* An input hides a constant of its name, unless that is written with NumPy's prefix. */
static clplace_status parse_name(parser *in, clp_expression_term *result)
{
    const clp_expression_source *source = in->emitter.source;
    const bool has_prefix = strncmp(in->next, "np.", strlen("np.")) == 0;
    const char *name = in->next + (has_prefix ? strlen("np.") : 0);
    const size_t length = name_length(name);
    in->next = name + length;
    if (peek(in) == '(')
        return parse_call(in, name, length, result);
    in->blamed = name;
    for (int i = 0; i < source->variable_count && !has_prefix; i++) {
        if (!is_name(name, length, source->variables[i].name))
            continue;
        CLP_TRY(clp_term_variable(&in->emitter, i, result));
        result->unit = clp_unit_of_variable(&source->variables[i]);
        return CLPLACE_OK;
    }
    for (size_t i = 0; i < CLP_COUNT(constants); i++) {
        *result = clp_term_constant(constants[i].type, constants[i].value);
        if (is_name(name, length, constants[i].name))
            return CLPLACE_OK;
    }
    return refuse_name(source, name, length);
}

static clplace_status parse_operand(parser *in, precedence least, clp_expression_term *result)
{
    const symbol *prefix = find_symbol(in, unary_symbols, CLP_COUNT(unary_symbols));
    const char *place = in->next;
    if (prefix && prefix->level < least)
        return clp_fail_argument("'%s' needs parentheses here", prefix->text);
    if (prefix) {
        clp_expression_term terms[CLP_MAX_FUNCTION_ARGUMENTS];
        in->next += strlen(prefix->text);
        CLP_TRY(parse(in, prefix->level, &terms[0]));
        CLP_TRY(apply(in, place, prefix, terms));
        *result = terms[0];
        return CLPLACE_OK;
    }
    if (*place == '(') {
        in->next++;
        CLP_TRY(parse(in, OR, result));
        return expect(in, ')');
    }
    if (*place == '.' || (*place >= '0' && *place <= '9'))
        return parse_number(in, result);
    return name_length(place) > 0 ? parse_name(in, result)
                                  : clp_fail_argument("a value is missing");
}

/* Parses as far as operators bind at least this tightly. */
static clplace_status parse(parser *in, precedence least, clp_expression_term *result)
{
    if (++in->depth > CLP_MAX_EXPRESSION_DEPTH)
        return clp_fail_argument("it nests more than %d deep", CLP_MAX_EXPRESSION_DEPTH);
    clp_expression_term terms[CLP_MAX_FUNCTION_ARGUMENTS];
    CLP_TRY(parse_operand(in, least, &terms[0]));
    for (bool has_compared = false;;) {
        const symbol *found = find_symbol(in, binary_symbols, CLP_COUNT(binary_symbols));
        if (!found || found->level < least)
            break;
        /* NumPy cannot chain comparisons, and a > 0 & b > 0 is such a chain by mistake. */
        if (found->level == COMPARISON && has_compared)
            return clp_fail_argument("comparisons cannot be chained; write (a < b) & (b < c)");
        has_compared = found->level == COMPARISON;
        const char *place = in->next;
        in->next += strlen(found->text);
        CLP_TRY(parse(in, found->level == POWER ? UNARY : found->level + 1, &terms[1]));
        CLP_TRY(apply(in, place, found, terms));
    }
    in->depth--;
    *result = terms[0];
    return CLPLACE_OK;
}

static clplace_status parse_all(parser *in)
{
    clp_expression_term result;
    CLP_TRY(parse(in, OR, &result));
    if (peek(in))
        return clp_fail_argument(*in->next == ')' ? "this has no '('" : "an operator is missing");
    in->emitter.program->unit = clp_unit_of_result(result);
    return clp_emit_store(&in->emitter, result);
}

clplace_status clp_expression_compile(const clp_expression_source *source,
                                      clp_expression_program *program)
{
    memset(program, 0, offsetof(clp_expression_program, instructions));
    if (strnlen(source->text, CLP_MAX_EXPRESSION_LENGTH + 1) > CLP_MAX_EXPRESSION_LENGTH)
        return clp_fail_argument("the expression is longer than %d characters",
                                 CLP_MAX_EXPRESSION_LENGTH);
    parser in = {.emitter = {.source = source, .program = program},
                 .next = source->text,
                 .blamed = source->text};
    const clplace_status status = parse_all(&in);
    if (status == CLPLACE_OK)
        return status;
    char excerpt[24];
    clp_text_copy_printable(excerpt, sizeof excerpt, in.blamed);
    if (*in.blamed)
        clp_error_prefix("at character %td of the expression ('%s')", in.blamed - source->text + 1,
                         excerpt);
    else
        clp_error_prefix("at the end of the expression");
    return status;
}
