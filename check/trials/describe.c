#include "check/trials/describe.h"

#include "base/text.h"
#include "check/operations/operation.h"
#include "check/reference/element.h"
#include "check/trials/layout.h"

#include <inttypes.h>

#define SAY(...) clp_text_append(text, TRIAL_TEXT_SIZE, __VA_ARGS__)

static void say_list(char *text, const char *name, const int64_t *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        SAY("%s%" PRId64, i ? "," : name, values[i]);
}

static void say_window(char *text, const clplace_step *step, const ref_footprint *footprint,
                       int rank)
{
    for (int i = 0; i < step->sigma.count; i++)
        SAY("%s%.9g", i ? "," : " --sigma ", step->sigma.values[i]);
    if (step->truncate != 4)
        SAY(" --truncate %.9g", step->truncate);
    say_list(text, " --radius ", step->radius.values, step->radius.count);
    say_list(text, " --order ", step->order.values, step->order.count);
    if (step->op == CLPLACE_OP_PERCENTILE)
        SAY(" --percentile %.9g", step->percentile);
    say_list(text, " --rank ", &step->rank, step->rank >= 0);
    say_list(text, " --size ", step->size.values, step->size.count);
    say_list(text, " --disk ", &step->disk, step->disk >= 0);
    say_list(text, " --diamond ", &step->diamond, step->diamond >= 0);
    if (footprint->cells || footprint->weights)
        say_list(text, footprint->cells ? " --footprint of shape " : " --weights of shape ",
                 footprint->shape, step->axes.count ? step->axes.count : rank);
}

static void say_border(char *text, const clplace_step *step)
{
    static const char *const modes[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
    for (int i = 0; i < step->mode.count; i++) {
        const size_t mode = (size_t)step->mode.values[i];
        SAY("%s%s", i ? "," : " --mode ", mode < CLP_COUNT(modes) ? modes[mode] : "?");
    }
    if (step->cval != 0)
        SAY(" --cval %g", step->cval);
    say_list(text, " --origin ", step->origin.values, step->origin.count);
    say_list(text, " --axes ", step->axes.values, step->axes.count);
}

static void say_options(char *text, const ref_job *job)
{
    static const char *const policies[] = {"propagate", "omit", "fill"};
    SAY(" --nan %s%s", policies[job->nan_policy], job->residual ? " --residual" : "");
    if (job->zero_sum_derivatives)
        SAY(" (zero_sum_derivatives)");
    if (job->input_nodata)
        SAY(" --nodata %.20Lg", ref_load(job->input_type, job->input_nodata, 0));
    if (job->output_nodata)
        SAY(" --nodata-out %.20Lg", ref_load(job->output_type, job->output_nodata, 0));
}

static void say_arrays(char *text, const trial *attempt)
{
    static const char *const roles[] = {"input", "output", "input mask", "output mask"};
    const layout placed = layout_draw(attempt);
    say_list(text, "; shape ", attempt->job.shape, attempt->job.rank);
    for (int role = 0; role < LAYOUT_ROLES; role++) {
        const layout_view *view = &placed.views[role];
        if (view->type)
            SAY("; %s %s", roles[role], clplace_type_name(view->type));
        if (view->type && attempt->layout_seed) {
            SAY(" at %" PRId64, view->offset);
            say_list(text, " strides ", view->strides, attempt->job.rank);
        }
    }
}

void trial_describe(const trial *attempt, char *text)
{
    const ref_job *job = &attempt->job;
    for (size_t i = 0; i < job->step_count; i++) {
        SAY("%s%s", i ? " ! " : "", check_filter_name(job->steps[i].op));
        say_window(text, &job->steps[i], &job->footprints[i], job->rank);
        say_border(text, &job->steps[i]);
    }
    say_options(text, job);
    say_arrays(text, attempt);
}
