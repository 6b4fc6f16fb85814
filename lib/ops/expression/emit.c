#include "ops/expression/emit.h"

#include "base/text.h"
#include "base/type.h"

#include <float.h>
#include <math.h>
#include <string.h>

bool clp_term_is_literal(int type)
{
    return type == CLP_TERM_INTEGER_LITERAL || type == CLP_TERM_REAL_LITERAL;
}

bool clp_term_is_integer(int type)
{
    return type <= CLPLACE_UINT64 || type == CLP_TERM_INTEGER_LITERAL;
}

const char *clp_term_type_name(int type)
{
    if (type < CLP_TERM_BOOL)
        return clplace_type_name((clplace_type)type);
    return type == CLP_TERM_BOOL ? "bool" : type == CLP_TERM_REAL_LITERAL ? "float64" : "int64";
}

bool clp_term_is_missing(const clp_emitter *emitter, clp_expression_term term)
{
    return clp_emitter_uses_cells(emitter) && term.place == CLP_IN_CONSTANT && isnan(term.constant);
}

static int promote_integers(clplace_type a, clplace_type b)
{
    if (clp_type_is_signed(a) == clp_type_is_signed(b))
        return (int)(a > b ? a : b);
    const int signed_type = (int)(clp_type_is_signed(a) ? a : b);
    const int unsigned_type = (int)(clp_type_is_signed(a) ? b : a);
    if (unsigned_type == CLPLACE_UINT64)
        return CLPLACE_FLOAT64;
    /* Each unsigned type is numbered just before the next wider signed one. */
    return signed_type > unsigned_type ? signed_type : unsigned_type + 1;
}

int clp_term_promote(const clp_emitter *emitter, int a, int b)
{
    const int low = a < b ? a : b;
    const int high = a < b ? b : a;
    if (low == CLP_TERM_BOOL && high == CLP_TERM_BOOL)
        return CLP_TERM_BOOL;
    if (clp_emitter_uses_cells(emitter))
        return CLPLACE_FLOAT64;
    if (high == CLP_TERM_REAL_LITERAL)
        return low == CLPLACE_FLOAT32 ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
    if (high >= CLP_TERM_BOOL)
        return low >= CLP_TERM_BOOL ? CLPLACE_INT64 : low;
    if (high == CLPLACE_FLOAT32)
        return clp_type_fits_float((clplace_type)low) ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
    return high == CLPLACE_FLOAT64 ? high : promote_integers((clplace_type)low, (clplace_type)high);
}

clp_expression_term clp_term_constant(int type, clp_number value)
{
    return (clp_expression_term){type, CLP_IN_CONSTANT, .constant = value};
}

clp_expression_term clp_term_copy(clp_emitter *emitter, clp_expression_term term)
{
    if (term.place == CLP_IN_REGISTER)
        emitter->uses[clp_term_is_integer(term.type)][term.index]++;
    return term;
}

static clplace_status take_register(clp_emitter *emitter, int type, clp_expression_term *term)
{
    clp_expression_program *program = emitter->program;
    const bool is_integer = clp_term_is_integer(type);
    int *count = is_integer ? &program->integer_registers : &program->real_registers;
    int index = 0;
    while (index < *count && emitter->uses[is_integer][index] > 0)
        index++;
    if (index == *count && !emitter->is_storing &&
        program->real_registers + program->integer_registers == CLP_MAX_REGISTERS)
        return clp_fail_argument("it needs more than %d values at once", CLP_MAX_REGISTERS);
    *count += index == *count;
    emitter->uses[is_integer][index] = 1;
    *term = (clp_expression_term){type, CLP_IN_REGISTER, .index = index};
    program->needs_doubles |= type == CLPLACE_FLOAT64 && !clp_emitter_uses_cells(emitter);
    return CLPLACE_OK;
}

static clplace_status append(clp_emitter *emitter, clp_instruction instruction)
{
    clp_expression_program *program = emitter->program;
    if (program->count == CLP_MAX_INSTRUCTIONS && !emitter->is_storing)
        return clp_fail_argument("it takes more than %d steps", CLP_MAX_INSTRUCTIONS);
    program->has_functions |=
        instruction.op >= CLP_FIRST_FUNCTION && instruction.op < CLP_FIRST_INTEGER;
    program->instructions[program->count++] = instruction;
    return CLPLACE_OK;
}

/* It also notes whether the constant needs doubles. */
static int64_t bits_of_constant(clp_emitter *emitter, clp_expression_term term)
{
    const double real = term.type == CLPLACE_FLOAT32 ? (float)term.constant : (double)term.constant;
    if (clp_emitter_uses_cells(emitter))
        emitter->program->needs_doubles |=
            !clp_number_fits(real, CLPLACE_FLOAT32) || (real != 0 && fabs(real) < FLT_MIN);
    if (clp_term_is_integer(term.type))
        return clp_number_bits(term.constant);
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static clplace_status load_constant(clp_emitter *emitter, clp_expression_term *term)
{
    clp_instruction constant = {.op = clp_term_is_integer(term->type) ? CLP_INTEGER_CONSTANT
                                                                      : CLP_REAL_CONSTANT,
                                .bits = bits_of_constant(emitter, *term)};
    CLP_TRY(take_register(emitter, term->type, term));
    constant.target = term->index;
    return append(emitter, constant);
}

/* Puts a term into a register of the bank that its type belongs to. */
static clplace_status load(clp_emitter *emitter, clp_expression_term *term)
{
    if (term->place == CLP_IN_REGISTER)
        return CLPLACE_OK;
    if (term->place == CLP_IN_CONSTANT)
        return load_constant(emitter, term);
    const int input = term->index;
    const clp_variable *variable = &emitter->source->variables[input];
    CLP_TRY(take_register(emitter, term->type, term));
    return append(
        emitter,
        (clp_instruction){.op = clp_term_is_integer(term->type) ? CLP_INTEGER_LOAD : CLP_REAL_LOAD,
                          .target = term->index,
                          .a = input,
                          .type = variable->type});
}

static int flags_for(const clp_emitter *emitter, const clp_expression_term *terms, int count)
{
    return (terms[0].type == CLPLACE_UINT64 ? CLP_A_IS_UNSIGNED : 0) |
           (terms[count > 1].type == CLPLACE_UINT64 ? CLP_B_IS_UNSIGNED : 0) |
           (emitter->source->rules == CLP_RULES_SATURATE ? CLP_SATURATES : 0) |
           (clp_emitter_uses_cells(emitter) ? CLP_KEEPS_MISSING : 0);
}

/* Whether the instruction can hold its second operand. It may swap the two for that. */
static bool holds_constant(int op, clp_expression_term *terms)
{
    if (op < CLP_REAL_ADD || op > CLP_REAL_COPYSIGN)
        return false;
    if (terms[0].place == CLP_IN_CONSTANT && (op == CLP_REAL_ADD || op == CLP_REAL_MULTIPLY)) {
        const clp_expression_term constant = terms[0];
        terms[0] = terms[1];
        terms[1] = constant;
    }
    return terms[1].place == CLP_IN_CONSTANT;
}

/* Adds exactly one instruction, apart from loads. */
static clplace_status emit_one(clp_emitter *emitter, int op, int type, clp_expression_term *terms,
                               int count)
{
    const bool has_constant = holds_constant(op, terms);
    count -= has_constant;
    for (int i = 0; i < count; i++)
        CLP_TRY(load(emitter, &terms[i]));
    clp_instruction instruction = {op,
                                   .a = terms[0].index,
                                   .b = terms[count > 1].index,
                                   .c = terms[count - 1].index,
                                   .type = type,
                                   .flags = flags_for(emitter, terms, count)};
    if (has_constant) {
        instruction.flags |= CLP_B_IS_CONSTANT;
        instruction.bits = bits_of_constant(emitter, terms[1]);
    }
    for (int i = 0; i < count; i++)
        emitter->uses[clp_term_is_integer(terms[i].type)][terms[i].index]--;
    CLP_TRY(take_register(emitter, type, &terms[0]));
    instruction.target = terms[0].index;
    return append(emitter, instruction);
}

/* Whether a result of this instruction lies within its operands' type as it is. */
static bool is_exact(int op)
{
    return (op >= CLP_REAL_MINIMUM && op <= CLP_REAL_CONSTANT && op != CLP_REAL_SQRT &&
            op != CLP_REAL_SMALL_POWER) ||
           (op >= CLP_INTEGER_MINIMUM && op <= CLP_INTEGER_OR) || op == CLP_INTEGER_REMAINDER ||
           op >= CLP_INTEGER_SHIFT_RIGHT;
}

clplace_status clp_emit(clp_emitter *emitter, int op, int type, clp_expression_term *terms,
                        int count)
{
    CLP_TRY(emit_one(emitter, op, type, terms, count));
    if (is_exact(op) || (type != CLPLACE_FLOAT32 && type > CLPLACE_UINT32))
        return CLPLACE_OK;
    CLP_TRY(emit_one(emitter, type == CLPLACE_FLOAT32 ? CLP_REAL_SINGLE : CLP_INTEGER_NARROW, type,
                     terms, 1));
    /* Operations on bits never saturate. */
    if (op == CLP_INTEGER_XOR || op == CLP_INTEGER_SHIFT_LEFT)
        emitter->program->instructions[emitter->program->count - 1].flags &= ~CLP_SATURATES;
    return CLPLACE_OK;
}

clplace_status clp_term_variable(clp_emitter *emitter, int index, clp_expression_term *term)
{
    const clp_variable *variable = &emitter->source->variables[index];
    const int type = variable->is_boolean              ? CLP_TERM_BOOL
                     : clp_emitter_uses_cells(emitter) ? CLPLACE_FLOAT64
                                                       : (int)variable->type;
    emitter->program->variables_used |= 1U << index;
    clp_expression_term pair[2] = {{type, CLP_IN_VARIABLE, .index = index}};
    if (clp_emitter_uses_cells(emitter) && variable->scale != 1) {
        pair[1] = clp_term_constant(type, variable->scale);
        CLP_TRY(clp_emit(emitter, CLP_REAL_MULTIPLY, type, pair, 2));
    }
    if (clp_emitter_uses_cells(emitter) && variable->offset != 0) {
        pair[1] = clp_term_constant(type, variable->offset);
        CLP_TRY(clp_emit(emitter, CLP_REAL_ADD, type, pair, 2));
    }
    *term = pair[0];
    return CLPLACE_OK;
}

static clplace_status refuse_literal(clp_expression_term term, int type)
{
    char text[CLP_REAL_TEXT_SIZE];
    if (clp_term_is_integer(term.type))
        return clp_fail_argument("%.0Lf is no value of %s", term.constant,
                                 clp_term_type_name(type));
    return clp_fail_argument("%s is no value of %s", clp_text_real(text, (double)term.constant),
                             clp_term_type_name(type));
}

static clplace_status cast_literal(const clp_emitter *emitter, clp_expression_term *term, int type)
{
    if (clp_term_is_integer(type) && !clp_number_fits(term->constant, (clplace_type)type))
        return refuse_literal(*term, type);
    if (type == CLP_TERM_BOOL && !clp_term_is_missing(emitter, *term))
        term->constant = term->constant != 0;
    else if (type == CLPLACE_FLOAT32)
        term->constant = (float)term->constant;
    else if (type == CLPLACE_FLOAT64)
        term->constant = (double)term->constant;
    term->type = type;
    return CLPLACE_OK;
}

static clplace_status cast_to_bool(clp_emitter *emitter, clp_expression_term *term)
{
    /* A real holds a short integer, and is quicker to compare. */
    if (term->place == CLP_IN_VARIABLE && term->type <= CLPLACE_UINT16)
        term->type = CLPLACE_FLOAT32;
    clp_expression_term pair[] = {*term, clp_term_constant(term->type, 0)};
    CLP_TRY(clp_emit(emitter,
                     clp_term_is_integer(term->type) ? CLP_INTEGER_NOT_EQUAL : CLP_REAL_NOT_EQUAL,
                     CLP_TERM_BOOL, pair, 2));
    *term = pair[0];
    return CLPLACE_OK;
}

static clplace_status cast_to_integer(clp_emitter *emitter, clp_expression_term *term, int type)
{
    const bool is_loaded_as_integer = term->type == CLP_TERM_BOOL && term->place != CLP_IN_REGISTER;
    const bool fits = term->type == CLP_TERM_BOOL ||
                      (clp_term_is_integer(term->type)
                           ? clp_type_includes((clplace_type)type, (clplace_type)term->type)
                           : type >= CLPLACE_INT64);
    if (!clp_term_is_integer(term->type) && !is_loaded_as_integer)
        CLP_TRY(emit_one(emitter, CLP_REAL_TO_INTEGER,
                         type == CLPLACE_UINT64 ? type : CLPLACE_INT64, term, 1));
    if (!fits)
        return emit_one(emitter, CLP_INTEGER_NARROW, type, term, 1);
    term->type = type;
    return CLPLACE_OK;
}

static clplace_status cast_to_real(clp_emitter *emitter, clp_expression_term *term, int type)
{
    if (term->place == CLP_IN_CONSTANT)
        return cast_literal(emitter, term, type);
    const bool is_loaded_as_real = term->place == CLP_IN_VARIABLE && term->type <= CLPLACE_UINT16;
    if (clp_term_is_integer(term->type) && !is_loaded_as_real)
        return emit_one(emitter, CLP_INTEGER_TO_REAL, type, term, 1);
    if (type == CLPLACE_FLOAT32 && term->type == CLPLACE_FLOAT64)
        return emit_one(emitter, CLP_REAL_SINGLE, type, term, 1);
    term->type = type;
    emitter->program->needs_doubles |= type == CLPLACE_FLOAT64 && !clp_emitter_uses_cells(emitter);
    return CLPLACE_OK;
}

clplace_status clp_term_cast(clp_emitter *emitter, clp_expression_term *term, int type)
{
    if (term->type == type)
        return CLPLACE_OK;
    if (clp_term_is_literal(term->type))
        return cast_literal(emitter, term, type);
    if (type == CLP_TERM_BOOL)
        return cast_to_bool(emitter, term);
    return (clp_term_is_integer(type) ? cast_to_integer : cast_to_real)(emitter, term, type);
}

clplace_status clp_emit_store(clp_emitter *emitter, clp_expression_term result)
{
    clp_expression_program *program = emitter->program;
    emitter->is_storing = true;
    if (clp_term_is_literal(result.type)) {
        const bool is_unsigned = result.type == CLP_TERM_INTEGER_LITERAL &&
                                 !clp_emitter_uses_cells(emitter) && result.constant > INT64_MAX;
        CLP_TRY(clp_term_cast(emitter, &result,
                              is_unsigned ? CLPLACE_UINT64
                                          : clp_term_promote(emitter, result.type, result.type)));
    }
    program->is_boolean = result.type == CLP_TERM_BOOL;
    program->type = program->is_boolean ? CLPLACE_UINT8 : (clplace_type)result.type;
    const clplace_type output = emitter->source->output ? emitter->source->output : program->type;
    if (clp_emitter_uses_cells(emitter))
        CLP_TRY(clp_term_cast(emitter, &result, CLPLACE_FLOAT64));
    else if (!program->is_boolean || output > CLPLACE_UINT8)
        CLP_TRY(clp_term_cast(emitter, &result, (int)output));
    CLP_TRY(load(emitter, &result));
    return append(emitter,
                  (clp_instruction){.op = clp_term_is_integer(result.type) ? CLP_INTEGER_STORE
                                                                           : CLP_REAL_STORE,
                                    .a = result.index,
                                    .type = output});
}
