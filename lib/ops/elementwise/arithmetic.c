#include "ops/elementwise/arithmetic.h"

#include "base/number.h"
#include "base/type.h"
#include "cl/sources.h"
#include "compute/trial.h"
#include "memory/array.h"

#include <math.h>
#include <string.h>

_Static_assert((int)CLP_ADD == CLPLACE_ADD && (int)CLP_HYPOT == CLPLACE_HYPOT,
               "the kernel numbers operations as the API does");

enum {
    OUTPUT = 2,
    LARGEST_SHORT_SCALAR = 1 << 16
};

static clplace_type type_of(clplace_value value)
{
    return value.array ? value.array->view.type : value.type;
}

static bool is_negative(clplace_value integer)
{
    return integer.type == CLPLACE_INT64 && (int64_t)integer.integer < 0;
}

static uint64_t magnitude(clplace_value integer)
{
    return is_negative(integer) ? -integer.integer : integer.integer;
}

/* Returns a scalar's value in a float type, rounded only once. */
static double real_value(clplace_value scalar, clplace_type type)
{
    if (scalar.type == CLPLACE_FLOAT64)
        return scalar.real;
    const double size =
        type == CLPLACE_FLOAT32 ? (double)(float)magnitude(scalar) : (double)magnitude(scalar);
    return is_negative(scalar) ? -size : size;
}

static clplace_type choose_number(int op, const clplace_value operands[2], clplace_type output)
{
    bool are_integers = !clp_type_is_float(output) && op != CLP_SQRT && op != CLP_HYPOT;
    bool fit_float = clp_type_fits_float(output);
    bool are_short = op != CLP_DIVIDE_BY_INTEGER; /* A GPU's float quotient could miss a tie. */
    for (int i = 0; i < 2; i++) {
        const clplace_value operand = operands[i];
        are_integers &= !clp_type_is_float(type_of(operand));
        fit_float &= operand.array
                         ? clp_type_fits_float(type_of(operand))
                         : clp_number_fits(real_value(operand, CLPLACE_FLOAT64), CLPLACE_FLOAT32);
        are_short &= operand.array || magnitude(operand) <= LARGEST_SHORT_SCALAR;
    }
    /* On short integers, floats are faster, and inexact only where the result saturates. */
    if (are_integers && !(fit_float && are_short))
        return CLPLACE_INT64;
    if (op == CLP_CONVERT && output != CLPLACE_FLOAT64)
        fit_float |= output == CLPLACE_FLOAT32 || type_of(operands[0]) == CLPLACE_FLOAT32;
    return fit_float ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
}

static clp_term term_of(clplace_value operand, clplace_type number)
{
    if (operand.array)
        return (clp_term){.type = type_of(operand)};
    if (number == CLPLACE_INT64)
        return (clp_term){.bits = (int64_t)magnitude(operand), .is_negative = is_negative(operand)};
    return (clp_term){.bits = clp_real_field(number, real_value(operand, number))};
}

static clplace_status enqueue(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch)
{
    const clp_arithmetic *arithmetic = (const clp_arithmetic *)operation;
    const clplace_type number = arithmetic->number;
    if (number == CLPLACE_FLOAT64 && !batch->engine->device->limits.has_doubles)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "this %s needs doubles, which the device lacks", operation->name);
    clp_arithmetic_job job = arithmetic->job;
    job.count = clp_region_cells(tile);
    job.per_group = clp_elements_per_group(batch);
    const clp_argument arguments[] = {CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(buffers[0]),
                                      CLP_BUFFER_ARGUMENT(buffers[1]),
                                      CLP_BUFFER_ARGUMENT(buffers[OUTPUT])};
    const char *define = number == CLPLACE_FLOAT32   ? "-DNUMBER_BITS=32"
                         : number == CLPLACE_FLOAT64 ? "-DNUMBER_BITS=64"
                                                     : "-DNUMBER_BITS=0";
    return clp_elementwise_launch(batch, "arithmetic", clp_source_arithmetic, define, arguments,
                                  CLP_COUNT(arguments), job.count);
}

void clp_arithmetic_prepare(clp_arithmetic *arithmetic, int op, const clplace_value operands[2],
                            const clp_view *output)
{
    if (op == CLP_DIVIDE && !clp_type_is_float(type_of(operands[1])))
        op = CLP_DIVIDE_BY_INTEGER;
    const clp_view *views[] = {[OUTPUT] = output};
    arithmetic->number = choose_number(op, operands, output->type);
    arithmetic->job = (clp_arithmetic_job){.op = op, .output_type = output->type};
    for (int i = 0; i < 2; i++) {
        views[i] = operands[i].array ? &operands[i].array->view : NULL;
        arithmetic->job.terms[i] = term_of(operands[i], arithmetic->number);
    }
    clp_elementwise_init(&arithmetic->operation, op == CLP_CONVERT ? "conversion" : "arithmetic",
                         views, CLP_COUNT(views));
    arithmetic->operation.enqueue = enqueue;
    arithmetic->operation.reads_in_place = true;
}

/* Rounds to nearest even, whatever rounding mode the application has set. */
static clplace_value nearest_integer(double real)
{
    const double whole = isfinite(real) ? real - remainder(real, 1) : real;
    if (whole < 0)
        return clplace_value_integer(whole <= -0x1p63 ? INT64_MIN : (int64_t)whole);
    return clplace_value_unsigned(whole >= 0x1p64 ? UINT64_MAX : whole > 0 ? (uint64_t)whole : 0);
}

static uint64_t element_bits(clplace_value scalar, clplace_type type)
{
    if (clp_type_is_float(type))
        return (uint64_t)clp_real_field(type, real_value(scalar, type));
    const clplace_value integer =
        scalar.type == CLPLACE_FLOAT64 ? nearest_integer(scalar.real) : scalar;
    const bool is_signed = clp_type_is_signed(type);
    const uint64_t highest = UINT64_MAX >> (64 - 8 * clplace_type_size(type) + is_signed);
    const uint64_t most = !is_negative(integer) ? highest : is_signed ? highest + 1 : 0;
    const uint64_t size = magnitude(integer) < most ? magnitude(integer) : most;
    return is_negative(integer) ? -size : size;
}

static clplace_status enqueue_fill(const clp_operation *operation, const clp_region *tile,
                                   const cl_mem *buffers, clp_batch *batch)
{
    const size_t size = clplace_type_size(operation->operands[0].view.type);
    return clp_batch_fill(batch, buffers[0], ((const clp_filling *)operation)->element, size,
                          clp_region_cells(tile) * (int64_t)size);
}

void clp_filling_prepare(clp_filling *filling, clplace_value scalar, const clp_view *output)
{
    const uint64_t bits = element_bits(scalar, output->type);
    const size_t size = clplace_type_size(output->type);
    const size_t low_end = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof bits - size : 0;
    memcpy(filling->element, (const char *)&bits + low_end, size);
    clp_elementwise_init(&filling->operation, "fill", &output, 1);
    filling->operation.enqueue = enqueue_fill;
}

enum {
    TRIAL_COUNT = 1100
};

/* Multiplies two arrays. In 8 bits the products would saturate, so it takes the smaller there. */
static clplace_status try_type(clp_trial *trial, clplace_type number, clplace_type type)
{
    const int op = clplace_type_size(type) > 1 ? CLP_MULTIPLY : CLP_MINIMUM;
    double numbers[TRIAL_COUNT + 1];
    double wanted[TRIAL_COUNT];
    for (int i = 0; i <= TRIAL_COUNT; i++)
        numbers[i] = clp_trial_number(i);
    for (int i = 0; i < TRIAL_COUNT; i++)
        wanted[i] =
            op == CLP_MINIMUM ? fmin(numbers[i], numbers[i + 1]) : numbers[i] * numbers[i + 1];
    clp_trial_array a = {type, TRIAL_COUNT, NULL};
    clp_trial_array b = a;
    clp_trial_array result = a;
    CLP_TRY(clp_trial_input(trial, &a, numbers));
    CLP_TRY(clp_trial_input(trial, &b, numbers + 1));
    CLP_TRY(clp_trial_output(trial, &result));
    const clp_arithmetic arithmetic = {
        .number = number,
        .job = {.op = op, .output_type = type, .terms = {{.type = type}, {.type = type}}}};
    const clp_region tile = clp_region_whole(1, &a.count);
    CLP_TRY(enqueue(&arithmetic.operation, &tile,
                    (const cl_mem[]){a.memory, b.memory, result.memory}, &trial->batch));
    return clp_trial_expect(trial, &result, wanted, 0);
}

clplace_status clp_trial_arithmetic(clp_trial *trial)
{
    const int bits = clp_trial_option(trial, "NUMBER_BITS");
    const clplace_type number = bits == 0    ? CLPLACE_INT64
                                : bits == 32 ? CLPLACE_FLOAT32
                                             : CLPLACE_FLOAT64;
    const clplace_type last = number == CLPLACE_INT64 ? CLPLACE_UINT64 : number;
    for (clplace_type type = CLPLACE_INT8; type <= last; type++) {
        if (number != CLPLACE_FLOAT32 || clp_type_fits_float(type))
            CLP_TRY(try_type(trial, number, type));
    }
    return CLPLACE_OK;
}
