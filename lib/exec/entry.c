#include "exec/entry.h"

#include "base/sized.h"
#include "base/type.h"
#include "memory/array.h"

#include <math.h>
#include <string.h>

static const clplace_report empty_report = {
    .struct_size = sizeof(clplace_report), .predicted_seconds = NAN, .split = CLPLACE_SPLIT_NONE};

void clplace_report_init(clplace_report *report, size_t size)
{
    clp_sized_write(report, size, &empty_report);
}

clplace_status clp_call_begin(clp_call *call, clplace_runtime *runtime, clplace_report *ours,
                              clplace_report *theirs)
{
    *ours = empty_report;
    CLP_TRY(clp_sized_read(ours, theirs, CLP_SIZE_THROUGH(clplace_report, predicted_seconds),
                           "clplace_report"));
    *ours = empty_report;
    if (theirs)
        clplace_report_init(theirs, theirs->struct_size);
    if (!runtime)
        return clp_fail_argument("the runtime is NULL");
    *call = (clp_call){.settings = &runtime->settings,
                       .machine = runtime->machine,
                       .engines = runtime->engines,
                       .report = ours};
    return CLPLACE_OK;
}

clplace_status clp_call_set_options(clp_call *call, const char *selector, clplace_split split,
                                    clplace_progress_fn progress, void *progress_user)
{
    if (!clplace_split_name(split))
        return clp_fail_argument("split %d is not a clplace_split", (int)split);
    call->selector = selector;
    call->split = split;
    call->progress = progress;
    call->progress_user = progress_user;
    return CLPLACE_OK;
}

clplace_status clp_call_end(const clp_call *call, clplace_report *theirs, clplace_status status)
{
    if (theirs)
        clp_sized_write(theirs, theirs->struct_size, call->report);
    return status;
}

clplace_status clp_check_same_shape(const clplace_array *array, const char *role,
                                    const clplace_array *model, const char *model_role)
{
    const clp_view *a = &array->view;
    const clp_view *b = &model->view;
    if (a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0)
        return CLPLACE_OK;
    char texts[2][CLP_SHAPE_TEXT_SIZE];
    return clp_fail_argument("the %s has shape %s, but the %s has %s", role,
                             clp_shape_text(texts[0], a->rank, a->shape), model_role,
                             clp_shape_text(texts[1], b->rank, b->shape));
}

clplace_status clp_check_writable(const clplace_array *array, const char *role)
{
    const clp_view *view = &array->view;
    if (array->is_read_only)
        return clp_fail_argument("the %s is read-only", role);
    const int axis = clp_view_bytes(view) > 0 ? clp_view_crowded_axis(view) : -1;
    if (axis >= 0)
        return clp_fail_argument("the %s's stride along axis %d makes its elements overlap", role,
                                 axis);
    return CLPLACE_OK;
}

clplace_status clp_check_computable(const clplace_array *array, const char *role)
{
    if (!array || !clp_type_is_for_storage(array->view.type))
        return CLPLACE_OK;
    return clp_fail_argument("the %s is %s, a type that is only for storage%s", role,
                             clplace_type_name(array->view.type),
                             clp_type_is_short_float(array->view.type) ? "; use float32" : "");
}

clplace_status clp_check_one_device(const clp_call *call, const clp_named_array *arrays,
                                    size_t count)
{
    const clp_named_array *first = NULL;
    for (const clp_named_array *next = arrays; next < arrays + count; next++) {
        if (!next->array || !next->array->view.storage)
            continue;
        const clp_device *device = next->array->view.storage->home.device;
        if (next->array->runtime->engines != call->engines)
            return clp_fail_argument("the %s belongs to another runtime than the call", next->role);
        if (clp_pool_has_taken_fallback(next->array->view.storage->home.pool) ||
            (next->array->runtime->has_fallen_back && device == call->machine->cpu))
            continue;
        first = first ? first : next;
        const clp_device *home = first->array->view.storage->home.device;
        if (device != home)
            return clp_fail_argument("the %s is on %s, but the %s is on %s", next->role,
                                     device->selector, first->role, home->selector);
    }
    return CLPLACE_OK;
}
