#include "graph/sweep_files.h"

#include "compute/walk.h"

int clp_sweep_files_find(const clp_job_run *run, int action, int plane, clp_cell_type type)
{
    int operand = run->job->operand_count;
    while (run->file_actions[operand] != action)
        operand++;
    return operand + plane * clp_cell_words(type);
}

/* One word of each of the cells in a buffer that holds `held`. */
static clp_view word_view(clp_cell_type type, int word, const clp_region *held,
                          const clp_region *wanted)
{
    clp_view view = clp_view_held(NULL, clp_cell_word_type(type), held, wanted);
    for (int axis = 0; axis < view.rank; axis++)
        view.strides[axis] *= clp_cell_words(type);
    view.offset = view.offset * clp_cell_words(type) + word * (int64_t)sizeof(uint64_t);
    return view;
}

clplace_status clp_sweep_files_copy(const clp_planes *planes, cl_mem cells, const clp_region *held,
                                    const cl_mem *files, const clp_region *part, bool stores)
{
    clp_batch *batch = planes->batch;
    const clp_view dense =
        clp_view_dense(NULL, clp_cell_word_type(planes->type), part->rank, part->count);
    clp_batch_note(batch, CLP_FAMILY_CONVERT, planes->type,
                   (clp_work){.bytes = 2 * (double)(clp_region_cells(part) * planes->type)});
    for (int i = 0; i < clp_cell_words(planes->type); i++) {
        const clp_view words = word_view(planes->type, i, held, part);
        CLP_TRY(stores ? clp_copy_strided(batch, files[i], &dense, cells, &words)
                       : clp_copy_strided(batch, cells, &words, files[i], &dense));
    }
    return CLPLACE_OK;
}
