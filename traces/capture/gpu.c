#include "traces/capture/gpu.h"

#include <dlfcn.h>

/* The attribute's value is from cuda.h, which this file is built without. */
enum { ATTRIBUTE_MULTIPROCESSOR_COUNT = 16, NAME_BYTES = 256 };

/* The driver cannot be unloaded safely, hence RTLD_NODELETE. */
static void *open_driver(struct error *err)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);

    if (!driver)
        error_set(err,
                  "this needs an NVIDIA GPU, and there is no NVIDIA driver here (libcuda.so.1). "
                  "Bundled traces and sketches need none: see `warpstep examples`");
    return driver;
}

bool gpu_has_driver(struct error *err)
{
    return open_driver(err) != nullptr;
}

bool gpu_query_device(struct arena *arena, const char **name, int *sm_count, struct error *err)
{
    void *driver = open_driver(err);

    if (!driver)
        return false;

    int (*initialize)(unsigned flags) = dlsym(driver, "cuInit");
    int (*get_name)(char *name, int bytes, int device) = dlsym(driver, "cuDeviceGetName");
    int (*get_attribute)(int *value, int attribute, int device) =
        dlsym(driver, "cuDeviceGetAttribute");
    char *name_buffer = arena_alloc(arena, NAME_BYTES, 1);
    int result = initialize && get_name && get_attribute ? initialize(0) : -1;

    result = result ? result : get_name(name_buffer, NAME_BYTES - 1, 0);
    result = result ? result : get_attribute(sm_count, ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
    *name = name_buffer;
    return result == 0 || error_set(err,
                                    "this needs an NVIDIA GPU, and the driver finds none that it "
                                    "can use (CUDA error %d); "
                                    "check nvidia-smi and CUDA_VISIBLE_DEVICES",
                                    result);
}
