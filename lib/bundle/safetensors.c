#include "bundle/safetensors.h"

#include "base/error.h"
#include "base/region.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define WRAPPER_PREFIX "module."

enum {
    COMPARED_BYTES = 1 << 14
};

static clplace_status about(const char *path, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", path);
    return status;
}

static struct timespec modification_time(const clp_input *input)
{
    struct stat facts;
    return fstat(input->descriptor, &facts) == 0 ? facts.st_mtim : (struct timespec){0};
}

static clplace_status read_header(clp_safetensors *file)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return clp_fail_argument("safetensors is little-endian, and this machine is not");
#endif
    clp_input *input = &file->input;
    unsigned char start[CLP_LENGTH_BYTES] = {0};
    int64_t length = 0;
    CLP_TRY(clp_input_open(input, file->path));
    file->modified = modification_time(input);
    CLP_TRY(clp_input_read(input, 0, clp_min(input->bytes, sizeof start), start));
    CLP_TRY(clp_header_length(start, input->bytes, &length));
    char *text = malloc((size_t)length + 1);
    if (!text)
        return clp_fail_host_memory();
    clplace_status status = clp_input_read(input, sizeof start, length, text);
    if (status == CLPLACE_OK)
        status = clp_header_parse(&file->header, text, length, input->bytes);
    free(text);
    return status;
}

clplace_status clp_safetensors_open(clp_safetensors *file, const char *path)
{
    *file = (clp_safetensors){.path = strdup(path)};
    return file->path ? about(path, read_header(file)) : clp_fail_host_memory();
}

void clp_safetensors_close(clp_safetensors *file)
{
    clp_header_clear(&file->header);
    clp_input_close(&file->input);
    free(file->path);
    file->path = NULL;
}

void clp_safetensors_suspend(clp_safetensors *file)
{
    clp_input_close(&file->input);
}

static clplace_status open_again(clp_safetensors *file)
{
    const int64_t bytes = file->input.bytes;
    CLP_TRY(clp_input_open(&file->input, file->path));
    const struct timespec modified = modification_time(&file->input);
    if (file->input.bytes == bytes && modified.tv_sec == file->modified.tv_sec &&
        modified.tv_nsec == file->modified.tv_nsec)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                    "it has changed since its header was read");
}

clplace_status clp_safetensors_resume(clp_safetensors *file)
{
    return file->input.is_open ? CLPLACE_OK : about(file->path, open_again(file));
}

clplace_status clp_safetensors_read(const clp_safetensors *file, const clp_tensor *tensor,
                                    int64_t start, int64_t bytes, void *data)
{
    return about(file->path, clp_input_read(&file->input, tensor->offset + start, bytes, data));
}

clplace_status clp_safetensors_compare(const clp_safetensors *first_file, const clp_tensor *first,
                                       const clp_safetensors *second_file, const clp_tensor *second,
                                       bool *is_same)
{
    *is_same = strcmp(first->dtype, second->dtype) == 0 && first->bytes == second->bytes &&
               json_equal(first->shape, second->shape);
    for (int64_t start = 0; *is_same && start < first->bytes; start += COMPARED_BYTES) {
        char parts[2][COMPARED_BYTES];
        const int64_t bytes = clp_min(COMPARED_BYTES, first->bytes - start);
        CLP_TRY(clp_safetensors_read(first_file, first, start, bytes, parts[0]));
        CLP_TRY(clp_safetensors_read(second_file, second, start, bytes, parts[1]));
        *is_same = memcmp(parts[0], parts[1], (size_t)bytes) == 0;
    }
    return CLPLACE_OK;
}

const char *clp_name_unwrapped(const char *name)
{
    while (strncmp(name, WRAPPER_PREFIX, strlen(WRAPPER_PREFIX)) == 0)
        name += strlen(WRAPPER_PREFIX);
    return name;
}
