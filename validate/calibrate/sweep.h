/* One kernel for all traffic beyond L1: it visits lines and reads, writes or adds to the start of
 * each, with as many accesses in flight as the SM allows. */
#ifndef VALIDATE_CALIBRATE_SWEEP_H
#define VALIDATE_CALIBRATE_SWEEP_H

#include "bench.h"

/* COPY reads in the lower half of the footprint and writes in the upper. */
enum sweep_operation { READ, WRITE, COPY, ADD_FLOAT, ADD_INTEGER };

struct memory_sweep {
    enum sweep_operation operation;
    size_t footprint_bytes; /* a power of two; addresses wrap around in it */
    size_t line_count;      /* the total of line visits */
    int bytes_per_line;     /* a power of two from 4 to 128 */
    bool is_scrambled;      /* in random order */
    bool uses_one_sm;
    bool uses_min_l1; /* with the largest carve-out for shared memory */
};

/* Whole lines in address order, from all SMs, for long enough to time. */
struct memory_sweep make_l2_sweep(const struct gpu_context *gpu, enum sweep_operation operation);
struct memory_sweep make_dram_sweep(const struct gpu_context *gpu, enum sweep_operation operation);

void sweep_launch(const struct gpu_context *gpu, struct memory_sweep sweep);
double sweep_measure_lines_per_ns(const struct gpu_context *gpu, struct memory_sweep sweep);
/* Fills L2 with clean lines from the upper half of the memory. */
void flush_l2(const struct gpu_context *gpu);

#endif
