/* A mock of libcuda.so.1 with the three functions that gpu_query_device() calls. */
#include <stdio.h>

int cuInit(unsigned flags)
{
    return (int)flags;
}

int cuDeviceGetName(char *name, int bytes, int device)
{
    (void)snprintf(name, (size_t)bytes, "NVIDIA H100 80GB HBM3");
    return device;
}

/* The only attribute that is queried is the SM count. */
int cuDeviceGetAttribute(int *value, [[maybe_unused]] int attribute, int device)
{
    *value = 132;
    return device;
}
