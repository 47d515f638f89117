/* The result of the probe kernel, which runs after a measured program has ended. Both C and
 * CUDA. */
#ifndef TRACES_CAPTURE_RECORDS_PROBE_H
#define TRACES_CAPTURE_RECORDS_PROBE_H

enum { PROBE_MAX_SMS = 1024, PROBE_BLOCK_COUNT = 1024, PROBE_DURATION_NS = 100000 };

struct probe_record {
    unsigned long long elapsed_cycles, elapsed_ns; /* the same intervals, on both clocks */
    unsigned char sm_was_used[PROBE_MAX_SMS];
};

#endif
