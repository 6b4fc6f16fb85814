#include "ops/expression/evaluate.h"

#include "base/text.h"
#include "cl/sources.h"
#include "compute/walk.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A few registers of this many elements stay in a CPU's first cache. */
    CPU_BLOCK = 512,
    CPU_BLOCKS_PER_UNIT = 32,
    GPU_ELEMENTS_PER_ITEM = 4,
    /* OpenCL 1.2 promises 32 KiB, and a driver may need some of that for itself. */
    LOCAL_BYTES = 28 << 10,
    FUNCTION_OPERATIONS = 30,
    FIXED_ARGUMENTS = 6
};

_Static_assert(CLP_MAX_NODE_INPUTS == 16, "the kernel has a parameter for each input");

const clp_parameter clp_expression_text = {"expr", "TEXT", "the formula, in NumPy's notation",
                                           CLP_PARAMETER_TEXT,
                                           .offset = offsetof(clp_expression_parameters, text)};

clplace_status clp_expression_of_node(const clp_node *node, const clp_node_tile *tile,
                                      clp_expression_program *program)
{
    const clp_expression_parameters *given = clp_node_parameters(node);
    clp_variable variables[CLP_MAX_NODE_INPUTS];
    for (int i = 0; i < node->input_count; i++) {
        const clp_result *input = &node->inputs[i]->result;
        variables[i] = (clp_variable){node->input_names[i],
                                      tile ? tile->inputs[i].type : input->info.type,
                                      input->info.is_boolean && (given->rules == CLP_RULES_CELLS ||
                                                                 input->info.type == CLPLACE_UINT8),
                                      input->scale,
                                      input->offset,
                                      input->info.unit};
    }
    const clp_expression_source source = {given->text, (clp_expression_rules)given->rules,
                                          variables, node->input_count,
                                          tile ? tile->output.type : 0};
    return clp_expression_compile(&source, program);
}

clplace_status clp_expression_check(clp_node *node, clp_expression_program *program)
{
    const clp_expression_parameters *given = clp_node_parameters(node);
    if (!given->text)
        return clp_fail_argument("%s needs an expr", node->descriptor->name);
    CLP_TRY(clp_expression_of_node(node, NULL, program));
    int kept = 0;
    for (int i = 0; i < node->input_count; i++) {
        node->inputs[kept] = node->inputs[i];
        node->input_names[kept] = node->input_names[i];
        kept += (int)(program->variables_used >> i & 1);
    }
    node->input_count = kept;
    return CLPLACE_OK;
}

/* Where the elements of an input lie in its buffer. The output follows the inputs. */
static clp_view layout_of(const clp_node_tile *tile, int index, const clp_node_buffer *buffer)
{
    if (tile->layouts)
        return tile->layouts[index];
    int64_t shape[CLPLACE_MAX_RANK];
    for (int axis = 0; axis < tile->job->whole.rank; axis++)
        shape[axis] = buffer->broadcast >> axis & 1 ? 1 : tile->shape[axis];
    return clp_view_dense(NULL, buffer->type, tile->job->whole.rank, shape);
}

static double bytes_moved(const clp_node *node, const clp_node_tile *tile)
{
    size_t bytes = clplace_type_size(tile->output.type);
    for (int i = 0; i < node->input_count; i++)
        bytes += tile->inputs[i].broadcast ? 0 : clplace_type_size(tile->inputs[i].type);
    return (double)tile->planes.cell_count * (double)bytes;
}

/* An output that is also an input has just been read into the cache. */
static bool bypasses_cache(const clp_node *node, const clp_node_tile *tile)
{
    for (int i = 0; i < node->input_count; i++) {
        if (tile->inputs[i].memory == tile->output.memory)
            return false;
    }
    return bytes_moved(node, tile) >= CLP_UNCACHED_BYTES;
}

/* Tells a load or a store its layout, for which it may add an entry to the table. */
static void locate(const clp_node *node, const clp_node_tile *tile, clp_instruction *transfer,
                   clp_instruction *table, int64_t *entries)
{
    const bool stores = transfer->op >= CLP_REAL_STORE;
    const clp_node_buffer *buffer = stores ? &tile->output : &tile->inputs[transfer->a];
    const clp_view layout = layout_of(tile, stores ? node->input_count : (int)transfer->a, buffer);
    const int64_t size = (int64_t)clplace_type_size(buffer->type);
    if (stores && bypasses_cache(node, tile))
        transfer->flags |= CLP_BYPASSES_CACHE;
    transfer->c = layout.offset / size;
    if (!buffer->broadcast && clp_view_is_dense(&layout))
        return;
    clp_field steps[CLPLACE_MAX_RANK] = {0};
    for (int axis = 0; axis < layout.rank; axis++)
        steps[axis] = buffer->broadcast >> axis & 1 ? 0 : layout.strides[axis] / size;
    _Static_assert(sizeof steps == sizeof *table, "the steps take the place of one instruction");
    transfer->bits = (*entries)++;
    memcpy(&table[transfer->bits], steps, sizeof steps);
}

/* Among floats, constants have other bits, and nothing needs rounding to a float. */
static int64_t copy_program(const clp_expression_program *program, clp_cell_type type,
                            clp_instruction *table)
{
    int64_t count = 0;
    for (int i = 0; i < program->count; i++) {
        clp_instruction next = program->instructions[i];
        if (type == CLP_CELL_FLOAT && next.op == CLP_REAL_SINGLE && next.target == next.a)
            continue;
        if (type == CLP_CELL_FLOAT &&
            (next.op == CLP_REAL_CONSTANT || next.flags & CLP_B_IS_CONSTANT)) {
            double value;
            memcpy(&value, &next.bits, sizeof value);
            next.bits = clp_real_field(CLPLACE_FLOAT32, value);
        }
        table[count++] = next;
    }
    return count;
}

static clplace_status upload_program(const clp_node *node, const clp_node_tile *tile,
                                     const clp_expression_program *program, clp_cell_type type,
                                     int64_t *count, cl_mem *buffer)
{
    clp_instruction *table = malloc(2 * (size_t)program->count * sizeof *table);
    if (!table)
        return clp_fail_host_memory();
    int64_t entries = *count = copy_program(program, type, table);
    for (int64_t i = 0; i < *count; i++) {
        if (table[i].op >= CLP_REAL_LOAD)
            locate(node, tile, &table[i], table, &entries);
    }
    return clp_batch_table(tile->planes.batch, table, entries * (int64_t)sizeof *table, buffer);
}

/* A bank without registers still needs a byte, or the driver refuses its argument. */
static size_t bank_bytes(int registers, int64_t block, size_t size)
{
    return (registers ? (size_t)registers * (size_t)block : 1) * size;
}

static clp_evaluation lay_out(const clp_node_tile *tile, const clp_expression_program *program,
                              clp_cell_type type)
{
    const clp_engine *engine = tile->planes.batch->engine;
    const bool is_cpu = clp_schedule_is_for_cpu(&engine->schedule);
    const int64_t items = engine->schedule.group_size;
    const int64_t per_element = (int64_t)program->real_registers * type +
                                program->integer_registers * (int64_t)sizeof(int64_t);
    clp_evaluation job = {.count = tile->planes.cell_count,
                          .block = is_cpu ? CPU_BLOCK : items * GPU_ELEMENTS_PER_ITEM,
                          .rank = tile->job->whole.rank};
    while (job.block * per_element >
           clp_min(LOCAL_BYTES, engine->device->limits.local_bytes / 8 * 7))
        job.block /= 2;
    job.per_unit = is_cpu ? CPU_BLOCK * CPU_BLOCKS_PER_UNIT : items * GPU_ELEMENTS_PER_ITEM;
    memcpy(job.extent, tile->shape, (size_t)job.rank * sizeof *job.extent);
    return job;
}

/* Notes the work for the cost model, and gives the operations for one element. */
static double note_work(const clp_node *node, const clp_node_tile *tile,
                        const clp_expression_program *program, clp_cell_type type)
{
    double operations = 0;
    for (int i = 0; i < program->count; i++) {
        const int64_t op = program->instructions[i].op;
        operations += op >= CLP_FIRST_FUNCTION && op < CLP_FIRST_INTEGER ? FUNCTION_OPERATIONS : 3;
    }
    const double cells = (double)tile->planes.cell_count;
    clp_batch_note(tile->planes.batch, CLP_FAMILY_WEIGHTS, type,
                   (clp_work){.bytes = bytes_moved(node, tile), .operations = cells * operations});
    return operations;
}

static clplace_status launch(const clp_node *node, const clp_node_tile *tile,
                             const clp_expression_program *program, clp_cell_type type)
{
    clp_batch *batch = tile->planes.batch;
    const double operations = note_work(node, tile, program, type);
    clp_evaluation job = lay_out(tile, program, type);
    cl_mem table;
    CLP_TRY(upload_program(node, tile, program, type, &job.instruction_count, &table));
    clp_argument arguments[FIXED_ARGUMENTS + CLP_MAX_NODE_INPUTS] = {
        CLP_ARGUMENT(job),
        CLP_BUFFER_ARGUMENT(table),
        CLP_BUFFER_ARGUMENT(table),
        {bank_bytes(program->real_registers, job.block, type), NULL},
        {bank_bytes(program->integer_registers, job.block, sizeof(int64_t)), NULL},
        CLP_BUFFER_ARGUMENT(tile->output.memory)};
    for (int i = 0; i < CLP_MAX_NODE_INPUTS; i++)
        arguments[FIXED_ARGUMENTS + i] = CLP_BUFFER_ARGUMENT(tile->inputs[i].memory);
    const int vector = clp_cell_vector(type, &batch->engine->schedule);
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, type, vector, &batch->engine->schedule);
    clp_text_append(options, sizeof options, " -DFUNCTIONS=%d", program->has_functions);
    const clp_units units = {clp_divide_up(job.count, job.per_unit),
                             (double)job.per_unit * operations, vector, &job.first_unit};
    return clp_batch_launch_units(batch,
                                  &(clp_program_spec){"evaluate", clp_source_evaluate, options},
                                  arguments, CLP_COUNT(arguments), &units);
}

/* Compiling takes microseconds, and only now are the buffers' types known. */
clplace_status clp_expression_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    clp_expression_program program;
    CLP_TRY(clp_expression_of_node(fitted->node, tile, &program));
    const clp_cell_type type = program.needs_doubles ? CLP_CELL_DOUBLE : tile->planes.type;
    if (type == CLP_CELL_DOUBLE && !tile->planes.batch->engine->device->limits.has_doubles)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "this expression needs doubles, which the device lacks");
    return launch(fitted->node, tile, &program, type);
}
