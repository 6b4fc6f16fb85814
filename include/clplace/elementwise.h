/*
 * Arithmetic, conversion and random numbers, element by element. The arrays of a call have one
 * shape and any types, live as memory.h allows, and may overlap. `options` and `report` may be
 * NULL.
 *
 * The output's type is the result's type, and every result is rounded to it in one way: to nearest,
 * with ties to even. In an integer type, results beyond the range saturate and NaN becomes 0. So
 * 200 + 100 is 255 in uint8 and 300 in int16, and 7 / 2 is 4 in int32.
 *
 * What is rounded:
 * - The exact result, for conversions, and when all operands and the output are integers (except
 *   for the square root and CLPLACE_HYPOT).
 * - Else the float32 result, if every array is float32 or an integer type of at most 16 bits.
 *   Scalars are rounded to float32 first, unless they are beyond its range.
 * - Else the float64 result. This needs a device with doubles, as do conversions from float64 to
 *   integers and from other types to float64.
 * Some GPUs may be off by 1 unit in the last place in a float32 quotient or square root that lies
 * almost midway between two floats. A GPU may flush subnormal float32 numbers to zero.
 */
#ifndef CLPLACE_ELEMENTWISE_H
#define CLPLACE_ELEMENTWISE_H

#include <clplace/array.h>
#include <clplace/report.h>
#include <clplace/runtime.h>

CLPLACE_BEGIN_DECLS

/* Zero is no operation. */
typedef enum clplace_unary_op {
    CLPLACE_ABS = 1,
    CLPLACE_SQRT = 2 /* NaN for a negative number */
} clplace_unary_op;

typedef enum clplace_binary_op {
    CLPLACE_ADD = 1,
    CLPLACE_SUBTRACT = 2,
    CLPLACE_MULTIPLY = 3,
    CLPLACE_DIVIDE = 4,  /* by an integer zero: 0; by a real zero: an infinity or NaN */
    CLPLACE_MINIMUM = 5, /* this and the next two give NaN if either operand is NaN */
    CLPLACE_MAXIMUM = 6,
    CLPLACE_HYPOT = 7 /* sqrt(a * a + b * b), but the squares never overflow or underflow */
} clplace_binary_op;

/* An array or a scalar. Make one with the functions below. This struct will not grow. */
typedef struct clplace_value {
    const clplace_array *array; /* NULL for a scalar */
    clplace_type type;          /* a scalar's: int64, uint64 or float64 */
    uint64_t integer;           /* an int64 in two's complement */
    double real;
} clplace_value;

static inline clplace_value clplace_value_array(const clplace_array *array)
{
    /* No scalar has this type, so a NULL array is refused. */
    const clplace_value value = {array, CLPLACE_INT8, 0, 0};
    return value;
}

static inline clplace_value clplace_value_real(double real)
{
    const clplace_value value = {NULL, CLPLACE_FLOAT64, 0, real};
    return value;
}

static inline clplace_value clplace_value_integer(int64_t integer)
{
    const clplace_value value = {NULL, CLPLACE_INT64, (uint64_t)integer, 0};
    return value;
}

static inline clplace_value clplace_value_unsigned(uint64_t integer)
{
    const clplace_value value = {NULL, CLPLACE_UINT64, integer, 0};
    return value;
}

typedef struct clplace_elementwise_options {
    size_t struct_size;
    const char *device; /* a selector; NULL: that of the device arrays, else the runtime's */
} clplace_elementwise_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_elementwise_options_init(clplace_elementwise_options *options,
                                                  size_t size);

static inline clplace_elementwise_options clplace_elementwise_options_default(void)
{
    clplace_elementwise_options options;
    clplace_elementwise_options_init(&options, sizeof options);
    return options;
}

/* Sets every element to a scalar. */
CLPLACE_API clplace_status clplace_fill(clplace_runtime *runtime, clplace_value scalar,
                                        clplace_array *output,
                                        const clplace_elementwise_options *options,
                                        clplace_report *report);

/*
 * Copies `input` to `output`. Between arrays of one type, every bit is kept. Only this call takes
 * the types for storage: float16 and bfloat16 convert to each other, and to and from float32.
 */
CLPLACE_API clplace_status clplace_convert(clplace_runtime *runtime, const clplace_array *input,
                                           clplace_array *output,
                                           const clplace_elementwise_options *options,
                                           clplace_report *report);

CLPLACE_API clplace_status clplace_unary(clplace_runtime *runtime, clplace_unary_op op,
                                         const clplace_array *input, clplace_array *output,
                                         const clplace_elementwise_options *options,
                                         clplace_report *report);

/* output = left op right */
CLPLACE_API clplace_status clplace_binary(clplace_runtime *runtime, clplace_binary_op op,
                                          clplace_value left, clplace_value right,
                                          clplace_array *output,
                                          const clplace_elementwise_options *options,
                                          clplace_report *report);

/*
 * Fills a float32 or float64 array with numbers from `low` up to but not including `high`, after
 * both are rounded to its type. The generator is Philox4x32-10, with `seed` as its key. Each
 * `stream` is an independent sequence, whose number i goes to element i in C order. The bits are
 * the same on every device, at any strides, and in every release; docs/internals/arrays.md defines
 * them.
 */
CLPLACE_API clplace_status clplace_random_uniform(clplace_runtime *runtime, uint64_t seed,
                                                  uint64_t stream, double low, double high,
                                                  clplace_array *output,
                                                  const clplace_elementwise_options *options,
                                                  clplace_report *report);

/* The same for a normal distribution, except that devices may differ in the last bits. */
CLPLACE_API clplace_status clplace_random_normal(clplace_runtime *runtime, uint64_t seed,
                                                 uint64_t stream, double mean, double deviation,
                                                 clplace_array *output,
                                                 const clplace_elementwise_options *options,
                                                 clplace_report *report);

CLPLACE_END_DECLS

#endif
