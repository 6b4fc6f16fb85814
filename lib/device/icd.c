#include "device/icd.h"

#include "base/files.h"
#include "base/text.h"

#include <CL/cl.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    VENDORS,
    FILENAMES,
    MOST_PLATFORMS_OF_ONE = 8
};

static const char *const variables[] = {
    [VENDORS] = "OCL_ICD_VENDORS", [FILENAMES] = "OCL_ICD_FILENAMES"};

/* cl_khr_icd has every handle point to a table of functions, which starts with these. */
typedef struct dispatch_table {
    void (*unused)(void);
    cl_int (*get_platform_info)(cl_platform_id, cl_platform_info, size_t, void *, size_t *);
    cl_int (*get_devices)(cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *);
} dispatch_table;

typedef void *(*find_function_fn)(const char *);
typedef cl_int (*get_platforms_fn)(cl_uint, cl_platform_id *, cl_uint *);

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* A loader under a prefix of its own, such as conda's, reads that prefix's folder. */
static void find_folder(char folder[PATH_MAX])
{
    const char *named = variable(variables[VENDORS]);
    named = named ? named : variable("OPENCL_VENDOR_PATH");
    folder[0] = '\0';
    Dl_info loader;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no cast from a function to void * */
    if (!named && dladdr((const void *)(uintptr_t)clGetPlatformIDs, &loader)) {
        const char *slash = strrchr(loader.dli_fname, '/');
        clp_text_append(folder, PATH_MAX, "%.*s/../etc/OpenCL/vendors",
                        slash ? (int)(slash - loader.dli_fname) : 0, loader.dli_fname);
    }
    if (access(folder, F_OK) == 0)
        return;
    folder[0] = '\0';
    clp_text_append(folder, PATH_MAX, "%s", named ? named : "/etc/OpenCL/vendors");
}

/* Returns NULL if the name is empty or known already, or the list is full. */
static clp_icd *add(clp_icd_list *list, const char *library, size_t length)
{
    if (length == 0 || list->count == CLP_MOST_ICDS)
        return NULL;
    clp_icd *added = &list->icds[list->count];
    added->library[0] = '\0';
    clp_text_append(added->library, sizeof added->library, "%.*s", (int)length, library);
    for (const clp_icd *known = list->icds; known < added; known++) {
        if (strcmp(known->library, added->library) == 0)
            return NULL;
    }
    list->count++;
    return added;
}

static void add_file(clp_icd_list *list, const char *folder, const char *name)
{
    const char *extension = strrchr(name, '.');
    if (!extension || strcmp(extension, ".icd") != 0)
        return;
    size_t size = 0;
    char *text = clp_file_read(folder, name, PATH_MAX, &size);
    clp_icd *added = text ? add(list, text, strcspn(text, "\n")) : NULL;
    if (added)
        clp_text_append(added->file, sizeof added->file, "%s/%s", folder, name);
    free(text);
}

void clp_icd_find_all(clp_icd_list *list)
{
    char folder[PATH_MAX];
    find_folder(folder);
    /* Drivers that share libraries can depend on their order, so it stays that of readdir(). */
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        add_file(list, folder, entry->d_name);
    if (entries)
        (void)closedir(entries);
    for (const char *next = variable(variables[FILENAMES]); next && *next;) {
        const size_t length = strcspn(next, ":");
        (void)add(list, next, length);
        next += length + (next[length] == ':');
    }
}

/* Only dlopen() can find a library without a path, but an upgrade replaces its .icd file too. */
clp_digest clp_icd_key(const clp_icd *icd)
{
    const char *const paths[] = {icd->file, strchr(icd->library, '/') ? icd->library : ""};
    char versions[128] = "";
    for (size_t i = 0; i < CLP_COUNT(paths); i++) {
        struct stat facts;
        if (stat(paths[i], &facts) == 0)
            clp_text_append(versions, sizeof versions, "%jd %jd ", (intmax_t)facts.st_size,
                            (intmax_t)facts.st_mtime);
    }
    const char *const parts[] = {icd->library, versions};
    return clp_digest_of(parts, CLP_COUNT(parts));
}

/* ocl-icd sorts the platforms by their devices, so it lists those too. Failures are its to see. */
static void start_platform(cl_platform_id platform)
{
    const dispatch_table *table = *(const dispatch_table **)platform;
    size_t size = 0;
    cl_uint count = 0;
    if (table->get_platform_info)
        (void)table->get_platform_info(platform, CL_PLATFORM_EXTENSIONS, 0, NULL, &size);
    if (table->get_devices)
        (void)table->get_devices(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
}

static void start_platforms(void *handle)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): C has no cast from void * to a function */
    const find_function_fn find =
        (find_function_fn)(uintptr_t)dlsym(handle, "clGetExtensionFunctionAddress");
    const get_platforms_fn get_platforms =
        find ? (get_platforms_fn)(uintptr_t)find("clIcdGetPlatformIDsKHR") : NULL;
    /* NOLINTEND(performance-no-int-to-ptr) */
    cl_platform_id platforms[MOST_PLATFORMS_OF_ONE] = {NULL};
    cl_uint count = 0;
    if (!get_platforms || get_platforms(0, NULL, &count) != CL_SUCCESS || count == 0)
        return;
    count = count < MOST_PLATFORMS_OF_ONE ? count : MOST_PLATFORMS_OF_ONE;
    if (get_platforms(count, platforms, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && platforms[i]; i++)
        start_platform(platforms[i]);
}

/* The library stays loaded, or the loader would start it a second time. */
bool clp_icd_start(const char *library)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return false;
    start_platforms(handle);
    (void)dlclose(handle);
    return true;
}

static bool make_folder(char folder[PATH_MAX], const char *cache_dir)
{
    const char *const parents[] = {variable("TMPDIR"), "/tmp", cache_dir, "/dev/shm"};
    for (size_t i = 0; i < CLP_COUNT(parents); i++) {
        if (!parents[i])
            continue;
        clp_text_append(folder, PATH_MAX, "%s/clplace-icd-XXXXXX", parents[i]);
        if (mkdtemp(folder))
            return true;
        folder[0] = '\0';
    }
    return false;
}

static bool offer_the_rest(const clp_icd_list *list, const char *folder)
{
    char filenames[4 * PATH_MAX] = "";
    for (const clp_icd *icd = list->icds; icd < list->icds + list->count; icd++) {
        if (icd->is_hidden)
            continue;
        if (!icd->file[0])
            clp_text_append(filenames, sizeof filenames, "%s%s", filenames[0] ? ":" : "",
                            icd->library);
        else if (!clp_file_write(folder, strrchr(icd->file, '/') + 1, icd->library,
                                 strlen(icd->library)))
            return false;
    }
    return setenv(variables[VENDORS], folder, 1) == 0 &&
           (filenames[0] ? setenv(variables[FILENAMES], filenames, 1)
                         : unsetenv(variables[FILENAMES])) == 0;
}

clplace_status clp_icd_hide_begin(clp_icd_hiding *hiding, const clp_icd_list *list,
                                  const char *cache_dir)
{
    *hiding = (clp_icd_hiding){.folder = ""};
    for (size_t i = 0; i < CLP_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        hiding->old_values[i] = value ? strdup(value) : NULL;
        if (value && !hiding->old_values[i])
            return clp_fail_host_memory();
    }
    if (make_folder(hiding->folder, cache_dir) && offer_the_rest(list, hiding->folder))
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_HOST, errno,
                    "cannot make a temporary folder for the other drivers: %s", strerror(errno));
}

static void remove_file(void *folder, const clp_file_facts *file)
{
    (void)clp_file_remove(folder, file->name);
}

void clp_icd_hide_end(clp_icd_hiding *hiding)
{
    for (size_t i = 0; i < CLP_COUNT(variables); i++) {
        const char *value = hiding->old_values[i];
        if (hiding->folder[0])
            (void)(value ? setenv(variables[i], value, 1) : unsetenv(variables[i]));
        free(hiding->old_values[i]);
    }
    if (hiding->folder[0] && clp_folder_visit(hiding->folder, remove_file, hiding->folder))
        (void)rmdir(hiding->folder);
}
