/* Refuses launches that some real GPUs would cut short without a word, and notes thin ones. */
#include "machine.h"

enum {
    MOST_GROUPS = 65535 /* in y and in z */
};

static cl_icd_dispatch below;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    for (cl_uint axis = 1; axis < rank; axis++) {
        if (items[axis] / (group ? group[axis] : 1) > MOST_GROUPS) {
            note(fake_of_queue(queue), "refusal");
            return CL_INVALID_GLOBAL_WORK_SIZE;
        }
    }
    const fake *described = fake_of_queue(queue);
    if (group && !is_in_trial() &&
        items[0] / group[0] < (size_t)setting_number(described, "thin", 0))
        note(described, "thinness");
    return below.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, wait_count,
                                        waits, event);
}

void install_grid_limit(cl_icd_dispatch *layer)
{
    below = *layer;
    layer->clEnqueueNDRangeKernel = launch;
}
