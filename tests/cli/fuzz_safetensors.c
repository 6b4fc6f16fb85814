/*
 * A libFuzzer target. The input is a header, whose tensors must tile the file's data if it is
 * accepted. Their names also serve as an adapter's patterns, which must end.
 */
#include "bundle/header.h"
#include "bundle/pattern.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum {
    DATA_BYTES = 24
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_form(const clp_tensor *tensor)
{
    const clp_form *form = &tensor->form;
    require(form->rank >= 1 && form->rank <= CLPLACE_MAX_RANK);
    int64_t bytes = (int64_t)clplace_type_size(form->type);
    for (int axis = 0; axis < form->rank; axis++) {
        require(form->shape[axis] >= 0);
        bytes *= form->shape[axis];
    }
    require(bytes == tensor->bytes);
}

static void try_as_pattern(const char *text)
{
    clp_pattern *pattern = NULL;
    if (clp_pattern_compile(text, &pattern) == CLPLACE_OK)
        (void)clp_pattern_match(pattern, "h.0.q", &(bool){false});
    clp_pattern_destroy(pattern);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const int64_t file_bytes = CLP_LENGTH_BYTES + (int64_t)size + DATA_BYTES;
    int64_t length = 0;
    if (size >= CLP_LENGTH_BYTES && clp_header_length(bytes, file_bytes, &length) == CLPLACE_OK)
        require(length >= 0 && CLP_LENGTH_BYTES + length <= file_bytes);

    clp_header header;
    if (clp_header_parse(&header, (const char *)bytes, (int64_t)size, file_bytes) == CLPLACE_OK) {
        int64_t end = file_bytes - DATA_BYTES;
        for (const clp_tensor *next = header.tensors; next < header.tensors + header.count;
             next++) {
            require(next->offset == end);
            end += next->bytes;
            check_form(next);
            try_as_pattern(next->name);
        }
        require(end == file_bytes);
    }
    clp_header_clear(&header);
    return 0;
}
