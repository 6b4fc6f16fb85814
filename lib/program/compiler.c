#include "program/compiler.h"

#include "base/text.h"
#include "device/pocl_cache.h"

#include <stdlib.h>
#include <string.h>

/* Without -w, PoCL prints warnings on the application's standard error. */
#define COMMON_OPTIONS "-w -cl-std=CL1.2"

/* cl/embed.py starts each of the library's programs with this, and a digest of its code. */
#define DIGEST_PREFIX "// clplace code digest "

static bool is_own_program(const char *source)
{
    const size_t length = strlen(DIGEST_PREFIX);
    return strncmp(source, DIGEST_PREFIX, length) == 0 && clp_starts_with_digest(source + length);
}

/*
 * Unless asked, a GPU may miss a quotient or a root of floats by three units in the last place.
 * Flat ground would then not stay flat, and a mean of integers could round a tie the wrong way.
 * cl/common/quotient.clh mends the results of a GPU that cannot be asked. An application's own
 * program gets neither option.
 */
static const char *common_options(const clp_device *device, const clp_program_spec *spec)
{
    if (device->limits.is_cpu || !is_own_program(spec->source))
        return COMMON_OPTIONS;
    if (device->limits.can_divide_exactly)
        return COMMON_OPTIONS " -cl-fp32-correctly-rounded-divide-sqrt";
    return COMMON_OPTIONS " -DLOOSE_DIVISION=1";
}

/* Returns the digest alone where there is one, so that editing a comment costs no rebuild. */
static const char *source_for_key(const char *source, clp_digest *code)
{
    if (!is_own_program(source))
        return source;
    memcpy(code->hex, source + strlen(DIGEST_PREFIX), CLP_DIGEST_LENGTH);
    return code->hex;
}

clp_digest clp_compiler_key(const clp_device *device, const clp_program_spec *spec)
{
    clp_digest code = {0};
    const char *source = source_for_key(spec->source, &code);
    const char *common = common_options(device, spec);
    const char *const parts[] = {device->platform.name,
                                 device->platform.version,
                                 device->vendor_name,
                                 device->name,
                                 device->version,
                                 device->driver,
                                 common,
                                 spec->options,
                                 spec->kernel,
                                 source};
    return clp_digest_of(parts, CLP_COUNT(parts));
}

void clp_compiled_release(clp_compiled *compiled)
{
    if (compiled->kernel)
        (void)clReleaseKernel(compiled->kernel);
    if (compiled->program)
        (void)clReleaseProgram(compiled->program);
    *compiled = (clp_compiled){0};
}

static clplace_status build(const clp_device *device, const clp_program_spec *spec,
                            clp_compiled *compiled)
{
    char *options = clp_text_format("%s %s", common_options(device, spec), spec->options);
    if (!options)
        return clp_fail_host_memory();
    cl_int code = clBuildProgram(compiled->program, 1, &device->id, options, NULL, NULL);
    free(options);
    CLP_TRY(clp_cl_check(code, "the build"));
    compiled->kernel = clCreateKernel(compiled->program, spec->kernel, &code);
    CLP_TRY(clp_cl_check(code, "creating the kernel"));
    code = clGetKernelWorkGroupInfo(compiled->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof(size_t), &compiled->max_group_size, NULL);
    if (compiled->max_group_size > (size_t)device->limits.max_group_size)
        compiled->max_group_size = (size_t)device->limits.max_group_size;
    return clp_cl_check(code, "describing the kernel");
}

static char *fetch_log(const clp_device *device, cl_program program)
{
    size_t size = 0;
    if (clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) !=
        CL_SUCCESS)
        return NULL;
    char *log = calloc(size + 1, 1);
    if (log && clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) !=
                   CL_SUCCESS)
        log[0] = '\0';
    return log;
}

/* Quotes the first line that mentions an error, or else the first that is not empty. */
static void quote_log(const char *log, char *quote, size_t size)
{
    const char *start = strstr(log, "error");
    if (!start)
        start = log + strspn(log, " \t\r\n");
    while (start > log && start[-1] != '\n')
        start--;
    const size_t length = strcspn(start, "\n");
    clp_text_copy_printable(quote, length < size ? length + 1 : size, start);
}

static const char *advise(const clp_device *device, const char *log)
{
    if (!device->platform.is_pocl)
        return "";
    if (strstr(log, "unknown target CPU"))
        return "; this PoCL is too old for this processor, which its LLVM does not know: install a "
               "newer PoCL, such as conda-forge's, or another OpenCL driver for the CPU";
    return device->kind == CLP_CPU ? "; PoCL also fails so when it cannot write to its cache "
                                     "folder, and POCL_CACHE_DIR moves that"
                                   : "";
}

static void explain(const clp_device *device, const clp_program_spec *spec, const char *log)
{
    char quote[300];
    quote_log(log, quote, sizeof quote);
    clp_error_set(clplace_error_layer(), clplace_error_code(), "program %s: %s%s%s%s", spec->kernel,
                  clplace_error_message(), quote[0] ? ": " : "", quote, advise(device, log));
}

clplace_status clp_compile_source(const clp_device *device, const clp_program_spec *spec,
                                  clp_compiled *compiled, char **log)
{
    *log = NULL;
    const char *source = spec->source;
    cl_int code = CL_SUCCESS;
    *compiled = (clp_compiled){0};
    CLP_TRY(clp_pocl_cache_repair_all(device));
    compiled->program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    CLP_TRY(clp_cl_check(code, "creating a program"));
    clp_activity_compile_begin();
    const clplace_status status = build(device, spec, compiled);
    clp_activity_compile_end();
    if (status == CLPLACE_OK)
        return CLPLACE_OK;
    *log = fetch_log(device, compiled->program);
    clp_compiled_release(compiled);
    explain(device, spec, *log ? *log : "");
    /* A compiler that runs out of resources is not helped by smaller tiles. */
    return status == CLPLACE_ERROR_DEVICE_LOST || status == CLPLACE_ERROR_HOST_MEMORY
               ? status
               : CLPLACE_ERROR_BUILD;
}

clplace_status clp_compile_binary(const clp_device *device, const clp_program_spec *spec,
                                  const unsigned char *binary, size_t size, clp_compiled *compiled)
{
    cl_int code = CL_SUCCESS;
    cl_int accepted = CL_SUCCESS;
    *compiled = (clp_compiled){0};
    CLP_TRY(clp_pocl_cache_repair_program(device, binary, size));
    compiled->program = clCreateProgramWithBinary(device->context, 1, &device->id, &size, &binary,
                                                  &accepted, &code);
    clplace_status status = clp_cl_check(code != CL_SUCCESS ? code : accepted, "loading a binary");
    if (status == CLPLACE_OK)
        status = build(device, spec, compiled);
    if (status != CLPLACE_OK)
        clp_compiled_release(compiled);
    return status;
}

unsigned char *clp_compiled_binary(const clp_compiled *compiled, size_t *size)
{
    if (clGetProgramInfo(compiled->program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL) !=
            CL_SUCCESS ||
        *size == 0)
        return NULL;
    unsigned char *binary = calloc(*size, 1);
    if (binary && clGetProgramInfo(compiled->program, CL_PROGRAM_BINARIES, sizeof binary,
                                   (void *)&binary, NULL) == CL_SUCCESS)
        return binary;
    free(binary);
    return NULL;
}
