#include "traces/capture/inject/module_origin.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/inject/session.h"

enum { MAX_FRAMES = 64 };

/* Prefixes of the file names of NVIDIA's libraries that select their kernels by architecture. */
static const char *const vendor_libraries[] = {
    "libcublas",   "libcudnn",    "libcudss", "libcufft", "libcurand",  "libcusolver",
    "libcusparse", "libcutensor", "libnccl",  "libnpp",   "libnvinfer", "libnvjpeg",
};

static bool is_in_vendor_library(const void *address)
{
    Dl_info object;

    if (!dladdr(address, &object) || !object.dli_fname)
        return false;
    for (size_t i = 0; i < COUNT_OF(vendor_libraries); i++)
        if (strncmp(basename(object.dli_fname), vendor_libraries[i], strlen(vendor_libraries[i])) ==
            0)
            return true;
    return false;
}

/* The runtime loads only code that nvcc linked into a program or a library. Code that is compiled
 * at run time goes to the driver directly. */
enum module_origin module_origin_detect(void)
{
    void *frames[MAX_FRAMES];

    for (int i = backtrace(frames, MAX_FRAMES); i-- > 0;)
        if (is_in_vendor_library(frames[i]))
            return MODULE_ORIGIN_VENDOR_LIBRARY;
    return session_is_in_runtime_call() ? MODULE_ORIGIN_PROGRAM : MODULE_ORIGIN_RUNTIME;
}
