#include "memory/stream.h"

#include "base/error.h"
#include "base/sized.h"
#include "exec/array.h"

#include <inttypes.h>

static const clplace_stream default_stream = {.struct_size = sizeof default_stream};

void clplace_stream_init(clplace_stream *stream, size_t size)
{
    clp_sized_write(stream, size, &default_stream);
}

static clplace_status read_stream(clplace_stream *ours, const clplace_stream *theirs, int rank)
{
    *ours = default_stream;
    if (!theirs)
        return clp_fail_argument("the stream is NULL");
    CLP_TRY(
        clp_sized_read(ours, theirs, CLP_SIZE_THROUGH(clplace_stream, block), "clplace_stream"));
    if (!ours->read && !ours->write)
        return clp_fail_argument("the stream has neither a read nor a write callback");
    for (int axis = 0; axis < rank; axis++) {
        if (ours->block[axis] < 0)
            return clp_fail_argument("the stream's block has the extent %" PRId64 " on axis %d",
                                     ours->block[axis], axis);
    }
    return CLPLACE_OK;
}

clplace_status clplace_array_stream(const clplace_stream *stream, clplace_type type, int rank,
                                    const int64_t *shape, clplace_array **array)
{
    clplace_array model = {0};
    clplace_stream callbacks;
    CLP_TRY(clp_array_begin(array));
    CLP_TRY(clp_array_layout(type, rank, shape, NULL, &model.view));
    CLP_TRY(read_stream(&callbacks, stream, rank));
    CLP_TRY(clp_stream_create(&callbacks, &model.view, &model.view.stream));
    model.is_read_only = !callbacks.write;
    const clplace_status status = clp_array_create(&model, array);
    clp_stream_release(model.view.stream);
    return status;
}
