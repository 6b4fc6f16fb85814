/* Builds a program on the first GPU, and makes its kernel: build_program FILE OPTIONS */
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

static void require(cl_int code, const char *what)
{
    if (code == CL_SUCCESS)
        return;
    (void)fprintf(stderr, "error %d in %s\n", code, what);
    exit(EXIT_FAILURE);
}

static char *read_text(const char *path)
{
    char *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&text, &room, '\0', file) <= 0 || fclose(file) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return text;
}

static cl_device_id find_gpu(void)
{
    cl_platform_id platform;
    cl_device_id device;
    require(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL), "finding a GPU");
    return device;
}

static void print_log(cl_program program, cl_device_id device)
{
    static char log[1 << 20];
    require(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL),
            "fetching the log");
    (void)fputs(log, stderr);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("usage: build_program FILE OPTIONS\n", stderr);
        return 2;
    }
    char *source = read_text(argv[1]);
    cl_device_id device = find_gpu();
    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "creating a context");
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &code);
    free(source);
    require(code, "creating the program");
    code = clBuildProgram(program, 1, &device, argv[2], NULL, NULL);
    print_log(program, device);
    require(code, "the build");

    /* Mesa makes machine code on another thread, which this query waits for. */
    cl_kernel kernel;
    size_t group_size;
    require(clCreateKernelsInProgram(program, 1, &kernel, NULL), "creating the kernel");
    require(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group_size,
                                     &group_size, NULL),
            "describing the kernel");
    require(clReleaseKernel(kernel), "releasing the kernel");
    require(clReleaseProgram(program), "releasing the program");
    require(clReleaseContext(context), "releasing the context");
    return EXIT_SUCCESS;
}
