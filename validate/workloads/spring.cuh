/* A mass on a spring in two dimensions: four FP32 multiply-adds a step, in two chains. */
#ifndef VALIDATE_WORKLOADS_SPRING_CUH
#define VALIDATE_WORKLOADS_SPRING_CUH

#include "workload.cuh"

/* Explicit fmaf rounds the same way on the host, so the check can be exact. */
__host__ __device__ inline float simulate_spring(float start, int step_count, float dt)
{
    float x = start, y = 0, vx = 0, vy = 1;
    for (int step = 0; step < step_count; step++) {
        vx = fmaf(-dt, x, vx);
        vy = fmaf(-dt, y, vy);
        x = fmaf(dt, vx, x);
        y = fmaf(dt, vy, y);
    }
    return x + y;
}

#endif
