#include "exec/sweeping.h"

#include "base/report.h"
#include "base/text.h"
#include "exec/executor.h"
#include "exec/staging.h"

#include <math.h>

typedef struct sweeping {
    const clp_sweeps *sweeps;
    const clp_call *call;
    double start, end; /* The current sweep covers this stretch of the call's progress. */
    bool is_cancelled; /* A request at the very end of a sweep stops the next one. */
} sweeping;

static int report_progress(void *user, double fraction)
{
    sweeping *work = user;
    const double done = fmin(work->start + fraction * (work->end - work->start), work->end);
    /* The end of one sweep has told of the start of the next. */
    if (!work->is_cancelled && (fraction > 0 || work->start == 0))
        work->is_cancelled =
            work->call->progress(work->call->progress_user, fraction < 1 ? done : work->end) != 0;
    return work->is_cancelled;
}

static clplace_status execute_until(sweeping *work, clp_operation *operation, double end)
{
    clplace_report *total = work->call->report;
    clplace_report report = {sizeof report, .predicted_seconds = NAN, .split = CLPLACE_SPLIT_NONE};
    clp_call own = *work->call;
    own.report = &report;
    own.progress = own.progress ? report_progress : NULL;
    own.progress_user = work;
    own.has_warned_of_fallback = total->fell_back;
    /* A split that did not apply to the first sweep has had its warning. */
    if (work->start > 0 && own.split > CLPLACE_SPLIT_NONE)
        own.split = total->split;
    work->end = end;
    const clplace_status status = clp_execute(operation, &own);
    work->start = end;
    clp_report_add(total, &report);
    return status;
}

static double progress_after(const clp_sweeps *sweeps, int index)
{
    double done = 0;
    double all = 0;
    for (int i = 0; i < sweeps->count; i++) {
        all += sweeps->list[i].work;
        done = i <= index ? all : done;
    }
    return done / all;
}

static clplace_status open_files(clp_sweep *sweep)
{
    for (int i = 0; i < sweep->file_count; i++)
        CLP_TRY(clp_file_array_open(&sweep->files[i]));
    return CLPLACE_OK;
}

/* Closes the files that no sweep after this one reads. */
static void close_files(const clp_sweeps *sweeps, int index)
{
    for (clp_sweep *sweep = sweeps->list; sweep < sweeps->list + sweeps->count; sweep++) {
        for (int i = 0; i < sweep->file_count && sweep->last_reader <= index; i++)
            clp_file_array_close(&sweep->files[i]);
    }
}

static clplace_status explain(const clp_sweeps *sweeps, clplace_status status)
{
    for (const clp_sweep *sweep = sweeps->list; sweep < sweeps->list + sweeps->count; sweep++) {
        for (int i = 0; i < sweep->file_count; i++)
            CLP_TRY(clp_file_array_check(&sweep->files[i]));
    }
    return status;
}

/* Only the last sweep writes outputs, so until then the job can start again. */
static clplace_status do_without_files(sweeping *work, clp_operation *whole)
{
    char cause[CLP_MESSAGE_SIZE] = "";
    clp_text_append(cause, sizeof cause, "%s", clplace_error_message());
    clp_log(&work->call->settings->logger, CLPLACE_LOG_WARNING,
            "the %s needs more time and memory, because %s", whole->name, cause);
    close_files(work->sweeps, work->sweeps->count);
    const clplace_status status = execute_until(work, whole, 1);
    if (status == CLPLACE_ERROR_DEVICE_MEMORY)
        clp_error_prefix("%s", cause);
    return status;
}

static clplace_status execute_all(const clp_sweeps *sweeps, clp_operation *whole,
                                  const clp_call *call)
{
    clp_log(&call->settings->logger, CLPLACE_LOG_INFO,
            "the %s takes %d sweeps through scratch files", whole->name, sweeps->count);
    sweeping work = {sweeps, .call = call};
    call->report->predicted_seconds = 0;
    for (int i = 0; i < sweeps->count; i++) {
        clp_sweep *sweep = &sweeps->list[i];
        if (open_files(sweep) != CLPLACE_OK)
            return do_without_files(&work, whole);
        const clplace_status status =
            execute_until(&work, &sweep->run.operation, progress_after(sweeps, i));
        if (status != CLPLACE_OK)
            return explain(sweeps, status);
        close_files(sweeps, i);
    }
    return CLPLACE_OK;
}

/*
 * The last sweep may not read the input that its output overlaps. That output is staged all the
 * same, so that a failure leaves the input intact.
 */
clplace_status clp_execute_sweeps(const clp_sweeps *sweeps, clp_operation *whole,
                                  const clp_call *call)
{
    if (sweeps->count == 0)
        return clp_execute(whole, call);
    clp_staging staging;
    clplace_status status = clp_staging_begin(&staging, whole);
    clp_operation *last = &sweeps->list[sweeps->count - 1].run.operation;
    for (int i = 0; i < whole->operand_count; i++) {
        if (whole->operands[i].is_written)
            last->operands[i] = whole->operands[i];
    }
    if (status == CLPLACE_OK)
        status = execute_all(sweeps, whole, call);
    return clp_staging_end(&staging, whole, call, status);
}
