/*
 * Interprets a small program for every element, so that no expression needs a build of its own. A
 * group takes a block of elements at a time, and each instruction goes over the whole block, which
 * spreads the cost of decoding it. The registers are in local memory. An item only ever touches its
 * own places in them, so no barrier is needed.
 *
 * All inputs of a block are loaded before its results are stored, so the output may be an input.
 *
 * Required options: FUNCTIONS (1 adds the slow-building powers, logarithms and trigonometry),
 * CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#ifndef FUNCTIONS
#error "missing option -DFUNCTIONS"
#endif

#include "cl/expression/reals.clh"
#include "cl/expression/transfers.clh"

#define INPUT(n) __global const uchar *input_##n
#define PICK(n) step.a == n ? input_##n

/* `table` is `program` again, because Mesa 22.3 misreads the one through a cast to the other. */
__kernel void evaluate(const clp_evaluation job, __global const clp_instruction *program,
                       __global const clp_field *table, __local cell *reals, __local long *integers,
                       __global uchar *output, INPUT(0), INPUT(1), INPUT(2), INPUT(3), INPUT(4),
                       INPUT(5), INPUT(6), INPUT(7), INPUT(8), INPUT(9), INPUT(10), INPUT(11),
                       INPUT(12), INPUT(13), INPUT(14), INPUT(15) GUARD_PARAMETERS)
{
    const long first = (job.first_unit + get_group_id(0)) * job.per_unit;
    const long end = min(first + job.per_unit, job.count);
    for (long start = first; start < end; start += job.block) {
        const registers at = {table, reals, integers, job.block, min(job.block, end - start),
                              start};
        for (int i = 0; i < job.instruction_count; i++) {
            const clp_instruction step = program[i];
            if (step.op < CLP_FIRST_INTEGER) {
                do_real(&step, reals, at.block, at.count);
            } else if (step.op < CLP_FIRST_TRANSFER) {
                do_integer(&step, integers, at.block, at.count);
            } else if (step.op < CLP_REAL_LOAD) {
                do_crossing(&step, &at);
            } else if (step.op < CLP_REAL_STORE) {
                /* clang-format off */
                do_load(&job, &step, &at,
                        PICK(0) : PICK(1) : PICK(2) : PICK(3) : PICK(4) : PICK(5) : PICK(6) :
                        PICK(7) : PICK(8) : PICK(9) : PICK(10) : PICK(11) : PICK(12) : PICK(13) :
                        PICK(14) : input_15);
                /* clang-format on */
            } else {
                do_store(&job, &step, &at, output);
            }
        }
    }
    GUARD_LOOPS();
}
