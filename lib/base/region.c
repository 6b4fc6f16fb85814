#include "base/region.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

clp_region clp_region_whole(int rank, const int64_t *shape)
{
    clp_region region = {.rank = rank};
    memcpy(region.count, shape, (size_t)rank * sizeof *shape);
    return region;
}

int64_t clp_product(const int64_t *extents, int count)
{
    int64_t product = 1;
    for (int axis = 0; axis < count; axis++)
        product *= extents[axis];
    return product;
}

bool clp_index_next(int64_t *index, const int64_t *shape, int rank)
{
    for (int axis = rank - 1; axis >= 0; axis--) {
        if (++index[axis] < shape[axis])
            return true;
        index[axis] = 0;
    }
    return false;
}

const char *clp_shape_text(char text[CLP_SHAPE_TEXT_SIZE], int rank, const int64_t *shape)
{
    text[0] = '\0';
    for (int axis = 0; axis < rank; axis++)
        clp_text_append(text, CLP_SHAPE_TEXT_SIZE, "%s%" PRId64 "%s", axis ? ", " : "(",
                        shape[axis], axis == rank - 1 ? ")" : "");
    return text;
}

int64_t clp_gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
