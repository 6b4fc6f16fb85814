#include "ops/elementwise/random.h"

#include "base/text.h"
#include "base/type.h"
#include "cl/sources.h"
#include "compute/trial.h"

#include <math.h>

static clplace_status enqueue(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch)
{
    const clp_random *fill = (const clp_random *)operation;
    const clplace_type type = fill->sequence.type;
    if (type == CLPLACE_FLOAT64 && !batch->engine->device->limits.has_doubles)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "random float64 numbers need doubles, which the device lacks");
    const clp_view places = clp_view_part(&fill->sequence, tile);
    const clp_view target = clp_view_dense(NULL, type, tile->rank, tile->count);
    clp_random_job job = fill->job;
    job.walk = clp_walk_between(batch, &target, &places);
    const clp_argument arguments[] = {CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(buffers[0])};
    return clp_elementwise_launch(batch, "random", clp_source_random,
                                  type == CLPLACE_FLOAT32 ? "-DREAL_BITS=32" : "-DREAL_BITS=64",
                                  arguments, CLP_COUNT(arguments), job.walk.count);
}

static double rounded(clplace_type type, double value)
{
    return type == CLPLACE_FLOAT32 ? (float)value : value;
}

static clplace_status refuse(const clp_random_request *request, clplace_type type)
{
    char texts[2][CLP_REAL_TEXT_SIZE];
    clp_text_real(texts[0], request->first);
    clp_text_real(texts[1], request->second);
    if (request->is_normal)
        return clp_fail_argument("the mean is %s and the deviation %s; both must be finite in %s, "
                                 "and the deviation not negative",
                                 texts[0], texts[1], clplace_type_name(type));
    return clp_fail_argument("low is %s and high is %s; in %s, high must be the greater, by a "
                             "finite amount",
                             texts[0], texts[1], clplace_type_name(type));
}

clplace_status clp_random_prepare(clp_random *fill, const clp_random_request *request,
                                  const clp_view *output)
{
    const clplace_type type = output->type;
    if (!clp_type_is_float(type))
        return clp_fail_argument("the output is %s; random numbers are float32 or float64",
                                 clplace_type_name(type));
    const double shift = rounded(type, request->first);
    const double second = rounded(type, request->second);
    const double scale = request->is_normal ? second : rounded(type, second - shift);
    if (!isfinite(shift) || !isfinite(scale) || (request->is_normal ? scale < 0 : scale <= 0))
        return refuse(request, type);
    const double below_high = type == CLPLACE_FLOAT32 ? nextafterf((float)second, -INFINITY)
                                                      : nextafter(second, -INFINITY);
    fill->job = (clp_random_job){
        .seed = (int64_t)request->seed,
        .stream = (int64_t)request->stream,
        .is_normal = request->is_normal,
        .shift = clp_real_field(type, shift),
        .scale = clp_real_field(type, scale),
        .ceiling = clp_real_field(type, request->is_normal ? INFINITY : below_high),
    };
    int order[CLPLACE_MAX_RANK] = {0};
    clp_view_memory_order(output, order);
    const clp_view in_c_order = clp_view_dense(NULL, type, output->rank, output->shape);
    fill->sequence = clp_view_permuted(&in_c_order, order);
    clp_elementwise_init(&fill->operation, "random fill", &output, 1);
    fill->operation.enqueue = enqueue;
    return CLPLACE_OK;
}

static clplace_status try_numbers(clp_trial *trial, clp_trial_array *array, bool is_normal,
                                  const double *wanted)
{
    const clp_view output = clp_view_dense(NULL, array->type, 1, &array->count);
    clp_random fill;
    CLP_TRY(clp_random_prepare(&fill, &(clp_random_request){.is_normal = is_normal, .second = 1},
                               &output));
    CLP_TRY(clp_trial_output(trial, array));
    CLP_TRY(enqueue(&fill.operation, &fill.operation.space, &array->memory, &trial->batch));
    return clp_trial_expect(trial, array, wanted, is_normal ? 1e-4 : 0);
}

clplace_status clp_trial_random(clp_trial *trial)
{
    /* This is the block of Philox4x32-10 whose counter and key are 0. */
    static const uint64_t block[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    const bool is_narrow = clp_trial_option(trial, "REAL_BITS") == 32;
    clp_trial_array array = {is_narrow ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64, is_narrow ? 4 : 2,
                             NULL};
    double uniform[4];
    double normal[4];
    for (int64_t i = 0; i < array.count; i++)
        uniform[i] = is_narrow ? (double)(block[i] >> 8) * 0x1p-24
                               : (double)((block[2 * i + 1] << 32 | block[2 * i]) >> 11) * 0x1p-53;
    for (int64_t i = 0; i + 1 < array.count; i += 2) {
        const double radius = sqrt(-2 * log(1 - uniform[i]));
        normal[i] = radius * cos(2 * M_PI * uniform[i + 1]);
        normal[i + 1] = radius * sin(2 * M_PI * uniform[i + 1]);
    }
    CLP_TRY(try_numbers(trial, &array, false, uniform));
    return try_numbers(trial, &array, true, normal);
}
