/*
 * A vendor's driver, which passes the loader on to PoCL. Like NVIDIA's it opens its other parts by
 * name, so it works only if its folder is on the search path.
 */
#include <dlfcn.h>
#include <stddef.h>

void *clGetExtensionFunctionAddress(const char *name);

void *clGetExtensionFunctionAddress(const char *name)
{
    void *pocl = dlopen("libmock-compiler.so", RTLD_NOW) ? dlopen("libpocl.so.2", RTLD_NOW) : NULL;
    if (!pocl)
        return NULL;
    void *(*find)(const char *) = NULL;
    *(void **)&find = dlsym(pocl, "clGetExtensionFunctionAddress");
    return find ? find(name) : NULL;
}
