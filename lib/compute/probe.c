#include "compute/probe.h"

#include "cl/common/flags.h"
#include "cl/sources.h"
#include "compute/trial.h"
#include "device/health.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    ITEMS = 32,
    LARGEST_GROUP = 16,
    ROUNDS = 66000,
    LEAST_LOOP_LIMIT = 4096 /* No filter would fit a lower limit. */
};

const clp_program_spec clp_probe_spec = {"probe", clp_source_probe, ""};

/* cl/common/probe.cl writes the loop's result, the guard's flag, and each work-item's sum. */
typedef struct probe_output {
    cl_uint loop;
    cl_int flags;
    cl_uint sums[ITEMS];
} probe_output;

typedef struct probe_input {
    float cells[ITEMS][4];
} probe_input;

/* The inputs are small integers, so that every order of operations gives the same bits. */
static probe_input make_input(void)
{
    probe_input made;
    for (int item = 0; item < ITEMS; item++) {
        for (int k = 0; k < 4; k++)
            made.cells[item][k] = (float)(1 + item * (k + 3));
        made.cells[item][item % 2] = NAN;
    }
    return made;
}

/* Returns the number of rounds after which the loop has this result, or 0 if it never has. */
static int rounds_run(cl_uint result)
{
    int found = 0;
    cl_uint state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        state = (state ^ (state >> 15)) + (cl_uint)round;
        found = state == result ? round + 1 : found;
    }
    return found;
}

static bool has_right_sums(const probe_input *input, size_t group_size, const probe_output *output)
{
    cl_uint right[ITEMS];
    for (size_t item = 0; item < ITEMS; item++) {
        const float *cells = input->cells[item ^ (group_size - 1)];
        const float sum = (isnan(cells[0]) ? 2 * cells[1] : cells[0]) + cells[2] * cells[3] / 2;
        memcpy(&right[item], &sum, sizeof sum);
    }
    return memcmp(output->sums, right, sizeof right) == 0;
}

static clplace_status finish(cl_event event, const char *what)
{
    const clplace_status status = clp_cl_wait(event, what);
    clp_cl_release_event(event);
    return status;
}

static clplace_status read_output(cl_command_queue queue, cl_mem buffer, probe_output *output)
{
    cl_event event = NULL;
    CLP_TRY(clp_cl_check(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof *output, output, 0, NULL, &event),
        "reading a buffer"));
    return finish(event, "reading a buffer");
}

static clplace_status run(const clp_device *device, clp_program *program, size_t group_size,
                          const cl_mem buffers[2], probe_output *output)
{
    const cl_uint rounds = ROUNDS;
    const cl_int guard_rounds = CLP_GUARD_ROUNDS;
    const clp_argument arguments[] = {{sizeof(cl_mem), (const void *)&buffers[0]},
                                      {sizeof(cl_mem), (const void *)&buffers[1]},
                                      {group_size * sizeof(float), NULL},
                                      {sizeof rounds, &rounds},
                                      {sizeof guard_rounds, &guard_rounds}};
    const clp_launch launch = {arguments, CLP_COUNT(arguments), group_size,
                               .group_count = ITEMS / group_size};
    clp_build_costs uncounted = {0};
    cl_event event = NULL;
    CLP_TRY(clp_program_launch(program, &launch, &uncounted, &event));
    CLP_TRY(finish(event, "running a kernel"));
    /* A failure may have killed any one of the queues, so each is used. */
    if (device->upload_queue != device->download_queue)
        CLP_TRY(read_output(device->upload_queue, buffers[1], output));
    return read_output(device->download_queue, buffers[1], output);
}

/* The zeroed output is uploaded too, so that a kernel that never runs leaves zeros. */
static clplace_status upload_and_run(const clp_device *device, clp_program *program,
                                     size_t group_size, probe_input *input, probe_output *output)
{
    *output = (probe_output){0};
    cl_int code = CL_SUCCESS;
    cl_mem buffers[2] = {NULL, NULL};
    buffers[0] = clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, sizeof *input, input, &code);
    if (code == CL_SUCCESS)
        buffers[1] =
            clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, sizeof *output, output, &code);
    clplace_status status = clp_cl_check(code, "creating a buffer");
    if (status == CLPLACE_OK)
        status = run(device, program, group_size, buffers, output);
    for (size_t i = 0; i < CLP_COUNT(buffers); i++)
        clp_cl_release_buffer(buffers[i]);
    return status;
}

/*
 * Sets *mistake if the device ran the kernel and got it wrong. A loop that was cut short is no
 * mistake if the guard saw it, since the guard would then see it in any kernel.
 */
static clplace_status examine(const clp_engine *engine, const char **mistake, int *loop_limit)
{
    clp_build_costs uncounted = {0};
    clp_program *program = NULL;
    CLP_TRY(clp_programs_find(engine->programs, &clp_probe_spec, &program));
    CLP_TRY(clp_program_build(program, &uncounted));
    size_t group_size = LARGEST_GROUP;
    while (group_size > 1 && group_size > clp_program_max_group_size(program))
        group_size /= 2;

    probe_input input = make_input();
    probe_output output;
    CLP_TRY(upload_and_run(engine->device, program, group_size, &input, &output));
    const int rounds = rounds_run(output.loop);
    *loop_limit = rounds < ROUNDS ? rounds : 0;
    if (!has_right_sums(&input, group_size, &output))
        *mistake = "it returns wrong numbers in the known-answer run";
    else if (rounds < LEAST_LOOP_LIMIT || output.flags != (*loop_limit ? CLP_LOOPS_WERE_CUT : 0))
        *mistake = "it returns wrong numbers from a long loop in the known-answer run";
    return CLPLACE_OK;
}

clplace_status clp_trial_probe(clp_trial *trial)
{
    const char *mistake = NULL;
    CLP_TRY(examine(trial->batch.engine, &mistake, &trial->finding->loop_limit));
    trial->finding->is_wrong = mistake != NULL;
    return mistake ? clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", mistake)
                   : CLPLACE_OK;
}

/*
 * The run needs less than a kilobyte, so a driver that refuses it is not short of memory, unless
 * arrays hold more than they did at any launch. The device then stalls until they hold less.
 */
static bool is_lost(const clp_engine *engine)
{
    clp_device *device = engine->device;
    const char *mistake = NULL;
    int loop_limit = 0;
    const int64_t held = clp_pool_array_bytes(engine->pool);
    const clplace_status status = examine(engine, &mistake, &loop_limit);
    const bool has_passed = status == CLPLACE_OK && !mistake;
    const bool may_be_fatal = clp_cl_may_be_fatal(status);
    const bool may_be_full = status == CLPLACE_ERROR_DEVICE_MEMORY && device->kind != CLP_CPU &&
                             held > device->proven_bytes;
    device->stalled_bytes = may_be_fatal && may_be_full ? held : 0;
    /* A CPU is tried again after a loss, so a pass clears its failure. */
    if (!has_passed)
        device->is_in_doubt = true;
    else if (device->kind == CLP_CPU)
        clp_health_pass(device->health, loop_limit);
    if (mistake)
        clp_error_set(CLPLACE_LAYER_OPENCL, 0, "%s", mistake);
    return mistake || status == CLPLACE_ERROR_DEVICE_LOST || (may_be_fatal && !may_be_full);
}

static bool needs_probe(const clp_engine *engine)
{
    const clp_device *device = engine->device;
    const int64_t stalled_bytes = device->stalled_bytes;
    return device->is_in_doubt && device->is_open && clp_health_is_usable(device->health) &&
           (!stalled_bytes || clp_pool_array_bytes(engine->pool) < stalled_bytes);
}

static clplace_status settle_doubt(const clp_engine *engine)
{
    engine->device->is_in_doubt = false;
    if (!is_lost(engine))
        return CLPLACE_OK;
    clp_error_prefix("the device is lost: after a failure, it fails the known-answer run too");
    clp_device_note_failure(engine->device, CLPLACE_ERROR_DEVICE_LOST);
    return CLPLACE_ERROR_DEVICE_LOST;
}

clplace_status clp_probe_if_in_doubt(const clp_engine *engine)
{
    if (!needs_probe(engine))
        return CLPLACE_OK;
    /* Other threads' tiles could fill the device, and one of those threads may probe first. */
    clp_pool_pause(engine->pool);
    const clplace_status status = needs_probe(engine) ? settle_doubt(engine) : CLPLACE_OK;
    clp_pool_resume(engine->pool);
    return status;
}

clplace_status clp_probe_after(const clp_engine *engine, clplace_status status)
{
    if (!clp_cl_may_be_fatal(status))
        return status;
    const clplace_layer layer = clplace_error_layer();
    const int code = clplace_error_code();
    char message[CLP_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", clplace_error_message());
    clp_device_note_failure(engine->device, status);
    if (clp_probe_if_in_doubt(engine) == CLPLACE_OK && clp_health_is_usable(engine->device->health))
        return clp_fail(status, layer, code, "%s", message);
    return clp_fail(CLPLACE_ERROR_DEVICE_LOST, layer, code, "the device is lost: %s", message);
}
