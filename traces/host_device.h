/* HOST_AND_DEVICE marks an inline function of a header that both C and CUDA code include. */
#ifndef TRACES_HOST_DEVICE_H
#define TRACES_HOST_DEVICE_H

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

#endif
