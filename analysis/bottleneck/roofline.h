/* The roofline model (Williams, Waterman and Patterson, 2009). Work with an arithmetic intensity of
 * I operations per DRAM byte reaches at most
 *
 *     min(peak operation rate, I x peak DRAM bandwidth)
 *
 * and the two roofs meet at the ridge, I = peak operation rate / peak DRAM bandwidth. */
#ifndef ANALYSIS_BOTTLENECK_ROOFLINE_H
#define ANALYSIS_BOTTLENECK_ROOFLINE_H

#include <math.h>

struct roofline_point {
    double operations_per_ns, bytes_per_ns; /* NAN for a duration of 0 */
    double operations_per_byte;             /* INFINITY with no DRAM traffic */
};

static inline struct roofline_point roofline_locate_work(double operation_count, double dram_bytes,
                                                         double duration_ns)
{
    const double divisor_ns = duration_ns > 0 ? duration_ns : NAN;

    return (struct roofline_point){ operation_count / divisor_ns, dram_bytes / divisor_ns,
                                    dram_bytes > 0 ? operation_count / dram_bytes : INFINITY };
}

static inline double roofline_compute_ridge(double peak_operations_per_ns, double peak_bytes_per_ns)
{
    return peak_operations_per_ns / peak_bytes_per_ns;
}

#endif
