/* A libFuzzer target: an accepted program keeps to its registers, and reads none before a write. */
#include "ops/expression/program.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum {
    REALS,
    INTEGERS,
    MOST_REGISTERS = CLP_MAX_REGISTERS + CLP_STORE_REGISTERS,
    VARIABLE_COUNT = 11
};

typedef struct banks {
    int counts[2];
    bool is_written[2][MOST_REGISTERS];
} banks;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void read_register(const banks *state, int bank, int64_t index)
{
    require(index >= 0 && index < state->counts[bank] && state->is_written[bank][index]);
}

static void write_register(banks *state, int bank, int64_t index)
{
    require(index >= 0 && index < state->counts[bank]);
    state->is_written[bank][index] = true;
}

/* These are the banks that cl/expression/evaluate.cl uses for each instruction. */
static int source_bank(int64_t op)
{
    return op < CLP_FIRST_INTEGER || op == CLP_REAL_TO_INTEGER || op == CLP_REAL_STORE ? REALS
                                                                                       : INTEGERS;
}

static int target_bank(int64_t op)
{
    if (op < CLP_FIRST_TRANSFER)
        return source_bank(op);
    return op == CLP_INTEGER_WHERE || op == CLP_REAL_TO_INTEGER || op == CLP_INTEGER_LOAD ? INTEGERS
                                                                                          : REALS;
}

static void follow(banks *state, const clp_expression_program *program, const clp_instruction *step)
{
    const int64_t op = step->op;
    require(op > CLP_DO_NOTHING && op < CLP_REAL_STORE);
    require(program->has_functions || op < CLP_FIRST_FUNCTION || op >= CLP_FIRST_INTEGER);
    if (op == CLP_REAL_LOAD || op == CLP_INTEGER_LOAD) {
        require(step->a >= 0 && step->a < VARIABLE_COUNT && program->variables_used >> step->a & 1);
    } else if (op != CLP_REAL_CONSTANT && op != CLP_INTEGER_CONSTANT) {
        read_register(state, op == CLP_INTEGER_WHERE ? REALS : source_bank(op), step->a);
        read_register(state, source_bank(op), step->b);
        read_register(state, source_bank(op), step->c);
    }
    write_register(state, target_bank(op), step->target);
}

static void check_program(const clp_expression_program *program)
{
    banks state = {.counts = {program->real_registers, program->integer_registers}};
    require(state.counts[REALS] + state.counts[INTEGERS] <= MOST_REGISTERS);
    require(program->count > 1 && program->count <= CLP_MAX_INSTRUCTIONS + CLP_STORE_INSTRUCTIONS);
    const clp_instruction *last = &program->instructions[program->count - 1];
    for (const clp_instruction *step = program->instructions; step < last; step++)
        follow(&state, program, step);
    require(last->op == CLP_REAL_STORE || last->op == CLP_INTEGER_STORE);
    read_register(&state, source_bank(last->op), last->a);
}

/* The variables a to j have the ten types, and k is a boolean. */
static clplace_status compile(const char *text, clp_expression_rules rules, clplace_type output,
                              clp_expression_program *program)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"};
    const bool has_cells = rules == CLP_RULES_CELLS;
    clp_variable variables[VARIABLE_COUNT];
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        const bool is_boolean = i == VARIABLE_COUNT - 1;
        const clplace_type type = is_boolean ? CLPLACE_UINT8 : (clplace_type)(CLPLACE_INT8 + i);
        variables[i] = (clp_variable){names[i], type, is_boolean, .scale = 1};
    }
    variables[0].scale = has_cells ? 0.5 : 1;
    variables[0].offset = has_cells ? 100 : 0;
    const clp_expression_source source = {text, rules, variables, VARIABLE_COUNT, output};
    return clp_expression_compile(&source, program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return 0;
    const clp_expression_rules rules = (clp_expression_rules)(bytes[0] % 3);
    const clplace_type output = (clplace_type)(CLPLACE_INT8 + bytes[1] % 10);
    char *text = strndup((const char *)bytes + 2, size - 2);
    if (!text)
        return 0;
    clp_expression_program program;
    if (compile(text, rules, (clplace_type)0, &program) == CLPLACE_OK) {
        check_program(&program);
        /* A formula that was accepted when its node was added must not fail in a run. */
        require(compile(text, rules, output, &program) == CLPLACE_OK);
        check_program(&program);
    }
    free(text);
    return 0;
}
