#include "memory/submission.h"

#include "base/list.h"
#include "cl/common/flags.h"

#include <stdlib.h>

clplace_status clp_submission_prepare(clp_submission **submission)
{
    if (!*submission)
        *submission = clp_submission_retain(calloc(1, sizeof **submission));
    clp_submission *held = *submission;
    if (!held)
        return clp_fail_host_memory();
    clp_command *commands = clp_list_grow(held->commands, sizeof *commands, held->command_count,
                                          &held->command_capacity);
    if (!commands)
        return clp_fail_host_memory();
    held->commands = commands;
    return CLPLACE_OK;
}

void clp_submission_add(clp_submission *submission, cl_event event, const char *what)
{
    submission->commands[submission->command_count++] = (clp_command){event, what};
}

cl_event clp_submission_last_event(const clp_submission *submission)
{
    return submission && submission->command_count
               ? submission->commands[submission->command_count - 1].event
               : NULL;
}

clp_submission_result clp_submission_result_of(const clp_submission *submission, cl_int waited)
{
    for (size_t i = 0; i < submission->command_count; i++) {
        const cl_int state = clp_cl_state(submission->commands[i].event);
        if (state < 0)
            return (clp_submission_result){.code = state, .what = submission->commands[i].what};
    }
    if (waited != CL_SUCCESS)
        return (clp_submission_result){.code = waited, .what = "waiting for the device"};
    if (submission->raised & CLP_LOOPS_WERE_CUT)
        return (clp_submission_result){
            .status = CLPLACE_ERROR_UNSUPPORTED,
            .what = "the driver cut a kernel's loops short at its loop limit"};
    if (submission->raised)
        return (clp_submission_result){.status = CLPLACE_ERROR_ARGUMENT,
                                       .what = submission->error_message};
    return (clp_submission_result){0};
}

void clp_submission_settle(clp_submission *submission, clp_submission_result result)
{
    for (size_t i = 0; i < submission->command_count; i++)
        clp_cl_release_event(submission->commands[i].event);
    free(submission->commands);
    submission->commands = NULL;
    submission->command_count = submission->command_capacity = 0;
    for (int i = 0; i < CLP_MAX_SOURCES; i++) {
        clp_submission_release(submission->sources[i]);
        submission->sources[i] = NULL;
    }
    submission->result = result;
    submission->is_settled = true;
}

clp_submission *clp_submission_retain(clp_submission *submission)
{
    if (submission)
        submission->references++;
    return submission;
}

void clp_submission_release(clp_submission *submission)
{
    if (!submission || --submission->references > 0)
        return;
    clp_submission_settle(submission, submission->result);
    free(submission);
}

static void CL_CALLBACK free_submission(cl_event event, cl_int state, void *submission)
{
    (void)event;
    (void)state;
    free(submission);
}

void clp_submission_abandon(clp_submission *submission)
{
    cl_event reading = NULL;
    if (submission->reads_flags && clp_cl_is_pending(clp_submission_last_event(submission)))
        clp_cl_replace_event(&reading, clp_submission_last_event(submission));
    clp_submission_settle(submission, submission->result);
    if (!reading) {
        free(submission);
        return;
    }
    /* If this fails the submission leaks, which is better than a write to freed memory. */
    (void)clSetEventCallback(reading, CL_COMPLETE, free_submission, submission);
    clp_cl_release_event(reading);
}

clplace_status clp_submission_result_report(clp_submission_result result)
{
    if (!clp_submission_result_is_failure(result) || result.code != CL_SUCCESS)
        return clp_cl_check(result.code, result.what);
    /* Kernels can find only one fault in the arguments. */
    if (result.status == CLPLACE_ERROR_ARGUMENT)
        return clp_fail(result.status, CLPLACE_LAYER_ARGUMENT, CLPLACE_CAUSE_UNMARKED_HOLES, "%s",
                        result.what);
    return clp_fail(result.status, CLPLACE_LAYER_OPENCL, 0, "%s", result.what);
}
