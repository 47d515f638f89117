/* GPU detection. The driver is loaded on demand with dlopen(), so that the rest of warpstep works
 * without a driver. */
#ifndef TRACES_CAPTURE_GPU_H
#define TRACES_CAPTURE_GPU_H

#include "base/arena.h"

/* Only loads the driver's library, without initializing CUDA. */
bool gpu_has_driver(struct error *err);

/* Initializes CUDA, which is slow, and returns the name and SM count of device 0. */
bool gpu_query_device(struct arena *arena, const char **name, int *sm_count, struct error *err);

#endif
