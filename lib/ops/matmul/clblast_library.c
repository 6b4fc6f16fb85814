#include "ops/matmul/clblast_library.h"

#include "base/text.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* This side is a multiple of any tile's, and beyond the sizes that the direct kernel gets. */
    WHOLE_TILES = 512 * 9 * 5 * 7,
    /* CLBlast compares m n k with the cube of this, which fits its 64 bits. */
    NEVER_REACHED = 1 << 21
};

static char loaded_version[32];

/* A line of /proc/self/maps starts with a range of addresses. */
static bool maps_address(const char *line, uintptr_t address)
{
    char *dash = NULL;
    const unsigned long long start = strtoull(line, &dash, 16);
    return *dash == '-' && start <= address && address < strtoull(dash + 1, NULL, 16);
}

/*
 * CLBlast cannot be asked for its version, and all releases have one soname. Linux knows the file
 * behind that link, even if an upgrade has replaced it since. In a wheel, a hash follows the stem.
 */
static void find_version(void)
{
    static const char stem[] = "/libclblast";
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, maps) > 0) {
        const char *name = strrchr(line, '/');
        if (!maps_address(line, (uintptr_t)CLBlastClearCache) || !name ||
            strncmp(name, stem, strlen(stem)) != 0)
            continue;
        const char *suffix = strstr(name, ".so.");
        const char *version = suffix ? suffix + strlen(".so.") : "";
        clp_text_append(loaded_version, sizeof loaded_version, "%.*s",
                        (int)strspn(version, "0123456789."), version);
    }
    free(line);
    (void)fclose(maps);
}

const char *clp_clblast_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_version);
    return loaded_version;
}

bool clp_clblast_has_grid_fix(const char *version)
{
    return strverscmp(version, "1.6.3") >= 0;
}

/* Asks for the workspace size of a product of dense row-major matrices with WHOLE_TILES terms. */
static CLBlastStatusCode ask_workspace(cl_command_queue queue, clplace_type type, size_t m,
                                       size_t n, size_t offset, size_t *bytes)
{
    return (type == CLPLACE_FLOAT32 ? CLBlastSGemmTempBufferSize : CLBlastDGemmTempBufferSize)(
        CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, WHOLE_TILES, offset,
        WHOLE_TILES, offset, n, offset, n, &queue, bytes);
}

/*
 * The C API does not show a tuning, but the workspace does. Only GEMMK=1 takes row-major matrices
 * of whole tiles as they lie. Matrices at an offset are all copied and padded to whole tiles, so
 * one more row costs what one more column does only if MWG equals NWG.
 */
static CLBlastStatusCode examine_tuning(cl_command_queue queue, clplace_type type, bool *is_bad)
{
    size_t whole = 0;
    size_t taller = 0;
    size_t wider = 0;
    CLBlastStatusCode code = ask_workspace(queue, type, WHOLE_TILES, WHOLE_TILES, 0, &whole);
    if (code == CLBlastSuccess && whole == 0)
        code = ask_workspace(queue, type, WHOLE_TILES + 1, WHOLE_TILES, 1, &taller);
    if (code == CLBlastSuccess && whole == 0)
        code = ask_workspace(queue, type, WHOLE_TILES, WHOLE_TILES + 1, 1, &wider);
    *is_bad = taller != wider;
    return code;
}

CLBlastStatusCode clp_clblast_avoid_bad_tuning(cl_device_id device, cl_command_queue queue,
                                               clplace_type type)
{
    if (clp_clblast_has_grid_fix(clp_clblast_version()))
        return CLBlastSuccess;
    bool is_bad = false;
    const CLBlastStatusCode code = examine_tuning(queue, type, &is_bad);
    if (code != CLBlastSuccess || !is_bad)
        return code;
    /* The direct kernel has its own tuning for this device, which a made-up one might not fit. */
    return CLBlastOverrideParameters(
        device, "GemmRoutine",
        type == CLPLACE_FLOAT32 ? CLBlastPrecisionSingle : CLBlastPrecisionDouble, 1,
        (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"}, (const size_t[]){NEVER_REACHED});
}
