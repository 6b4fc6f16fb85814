#include "tile/streamed.h"

#include "memory/stream.h"
#include "tile/tile.h"

static bool is_stream(const clp_operand *operand)
{
    return operand->view.stream && clp_view_bytes(&operand->view) > 0;
}

clplace_status clp_check_streams(const clp_operation *operation)
{
    const clp_operand *end = operation->operands + CLP_MAX_OPERANDS;
    for (const clp_operand *operand = operation->operands; operand < end; operand++) {
        if (!is_stream(operand))
            continue;
        CLP_TRY(clp_stream_check(&operand->view, operand->is_written));
        for (const clp_operand *other = operation->operands; other < end; other++) {
            if (operand->is_written && !other->is_written &&
                other->view.stream == operand->view.stream)
                return clp_fail_argument("the %s would read and write one stream", operation->name);
        }
    }
    return CLPLACE_OK;
}

bool clp_is_streamed(const clp_operand *operand, bool on_disk)
{
    return is_stream(operand) ||
           (on_disk && operand->view.data && clp_view_bytes(&operand->view) > 0);
}

bool clp_operation_is_streamed(const clp_operation *operation, bool on_disk)
{
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        if (clp_is_streamed(&operation->operands[i], on_disk))
            return true;
    }
    return false;
}

int64_t clp_streamed_bytes(const clp_operation *operation, bool on_disk, const clp_region *tile)
{
    int64_t bytes = 0;
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        if (clp_is_streamed(&operation->operands[i], on_disk))
            bytes += clp_tile_operand_bytes(operation, i, tile);
    }
    return bytes;
}
