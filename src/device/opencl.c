#include "device/opencl.h"

#include <dlfcn.h>

bool opencl_load(OpenCl *cl) {
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    bool whole = library;
#define LOOK_UP(name) whole = whole && (*(void **)&cl->name = dlsym(library, #name));
    OPENCL_FUNCTIONS(LOOK_UP)
    return whole;
}
