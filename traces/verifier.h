/* Verifies all invariants of a trace, so that later stages need no checks of their own. */
#ifndef TRACES_VERIFIER_H
#define TRACES_VERIFIER_H

#include <stdint.h>

struct error;
struct trace;

/* CUDA's limits, the same on every card since compute capability 3.2. */
enum {
    TRACE_MAX_GRID_X = INT32_MAX,
    TRACE_MAX_GRID_YZ = 65535,
    TRACE_MAX_THREADS = 1024,
    TRACE_MAX_BLOCK_Z = 64,
    TRACE_MAX_REGISTERS = 255,
    TRACE_MAX_BARRIERS = 16,
    TRACE_MAX_LANE_BYTES = 32,
};

/* warpstep's limits: a line access stores its block index in 32 bits, and totals fit in 63 bits
 * even in picoseconds. */
#define TRACE_MAX_BLOCKS ((int64_t)UINT32_MAX)
#define TRACE_MAX_TOTAL_NS INT64_C(1000000000000000)
#define TRACE_MAX_TOTAL_BYTES (INT64_C(1) << 50)
#define TRACE_MAX_INSTRUCTIONS 0x1p62

/* Verifies what trace.h and its headers state or imply. The error locates the first violation,
 * using the names that .wst files store. */
bool trace_verify(const struct trace *trace, struct error *err);

#endif
