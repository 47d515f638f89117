/* L2's effective capacity. Without hardware counters, a hit is identified by its latency, so the
 * reader keeps the load light and times every line. */
#include "sweep.h"

#include <stdlib.h>

constexpr int BIN_COUNT = 128, BIN_CYCLES = 16, READER_WARP_COUNT = 8, STEPS_PER_L2 = 16,
              STEP_COUNT = 2 * STEPS_PER_L2;

/* One block per SM. Lines are assigned round-robin; `rotation` changes the SM that reads each
 * line. */
static __global__ void time_lines(const unsigned *memory, unsigned line_count, unsigned rotation,
                                  long long *histogram)
{
    __shared__ unsigned counts[BIN_COUNT];
    __shared__ volatile unsigned sink;
    unsigned sm;

    asm("mov.u32 %0, %%smid;" : "=r"(sm));
    if (threadIdx.x < BIN_COUNT)
        counts[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned line = (sm + rotation) % gridDim.x * READER_WARP_COUNT + threadIdx.x / WARP_LANES;
         line < line_count; line += gridDim.x * READER_WARP_COUNT) {
        const long long start = clock64();
        sink = memory[line * WARP_LANES + threadIdx.x % WARP_LANES];
        const unsigned bin = (unsigned)(clock64() - start) / BIN_CYCLES;
        if (threadIdx.x % WARP_LANES == 0)
            atomicAdd(&counts[min(bin, BIN_COUNT - 1)], 1);
    }
    __syncthreads();
    if (threadIdx.x < BIN_COUNT)
        atomicAdd((unsigned long long *)&histogram[threadIdx.x], counts[threadIdx.x]);
}

/* How the data was accessed before the timed read. */
enum access_history {
    NOT_ACCESSED,
    READ_BY_SAME_SM,
    READ_BY_OTHER_SMS,
    READ_ONCE,
    WRITTEN,
    COPIED_IN
};
static const char *const history_names[] = { "untouched",           "read by the same SM",
                                             "read by other SMs",   "read once by another SM",
                                             "written by a kernel", "copied from the host" };

struct l2_probe {
    const struct gpu_context *gpu;
    void *host_buffer; /* as large as L2 */
    int miss_bin;      /* the first latency bin that counts as a miss */
};

static void read_lines(const struct gpu_context *gpu, size_t bytes, int rotation)
{
    time_lines<<<gpu->sm_count, READER_WARP_COUNT * WARP_LANES>>>(
        (unsigned *)gpu->memory, bytes / LINE_BYTES, rotation, gpu->results);
}

/* Fills `fractions` with the fraction of lines whose latency is in each bin. */
static void measure_reread_latencies(const struct l2_probe *probe, enum access_history history,
                                     size_t bytes, double *fractions)
{
    const struct gpu_context *gpu = probe->gpu;
    long long counts[BIN_COUNT];

    flush_l2(gpu);
    if (history == WRITTEN) {
        struct memory_sweep sweep = make_dram_sweep(gpu, WRITE);
        sweep.line_count = bytes / LINE_BYTES;
        sweep_launch(gpu, sweep);
    } else if (history == COPIED_IN) {
        CHECK(cudaMemcpy(gpu->memory, probe->host_buffer, bytes, cudaMemcpyHostToDevice));
    } else if (history != NOT_ACCESSED) {
        for (int pass = 1; pass <= (history == READ_ONCE ? 1 : 4); pass++)
            read_lines(gpu, bytes, history == READ_BY_SAME_SM ? 0 : pass * 7);
    }
    clear_results(gpu);
    read_lines(gpu, bytes, 0);
    fetch_results(gpu, counts, BIN_COUNT);
    for (int bin = 0; bin < BIN_COUNT; bin++)
        fractions[bin] = (double)counts[bin] * LINE_BYTES / bytes;
}

/* Returns the threshold bin that best separates known hits from known misses. */
static int find_miss_bin(const struct l2_probe *probe)
{
    const struct gpu_context *gpu = probe->gpu;
    double hits[BIN_COUNT], misses[BIN_COUNT], separation = 0, best_separation = 0;
    int best = 0;

    measure_reread_latencies(probe, READ_ONCE, gpu->l2_bytes / 4, hits);
    measure_reread_latencies(probe, NOT_ACCESSED, gpu->l2_bytes / 4, misses);
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        if (hits[bin] > 0.002)
            print_curve_point(gpu, bin * BIN_CYCLES, hits[bin], "share of loads by cycles: hits");
        if (misses[bin] > 0.002)
            print_curve_point(gpu, bin * BIN_CYCLES, misses[bin],
                              "share of loads by cycles: misses");
        separation += hits[bin] - misses[bin];
        if (separation > best_separation) {
            best_separation = separation;
            best = bin + 1;
        }
    }
    print_curve_point(gpu, best * BIN_CYCLES, best_separation,
                      "separation of hits from misses at the best cut");
    return best;
}

static double measure_hit_fraction(const struct l2_probe *probe, enum access_history history,
                                   size_t bytes)
{
    double fractions[BIN_COUNT], hit_fraction = 0, cycles = 0;

    measure_reread_latencies(probe, history, bytes, fractions);
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        hit_fraction += bin < probe->miss_bin ? fractions[bin] : 0;
        cycles += fractions[bin] * (bin + 0.5) * BIN_CYCLES;
    }
    const double footprint = (double)bytes / probe->gpu->l2_bytes;
    print_curve_point(probe->gpu, footprint, cycles, "cycles by share of L2: %s",
                      history_names[history]);
    return print_curve_point(probe->gpu, footprint, hit_fraction, "hits by share of L2: %s",
                             history_names[history]);
}

/* hit_fraction[i] is for a footprint of (i + 1) / STEPS_PER_L2 of the L2. */
static void measure_hit_curve(const struct l2_probe *probe, enum access_history history,
                              double *hit_fraction)
{
    for (int step = 0; step < STEP_COUNT; step++)
        hit_fraction[step] =
            measure_hit_fraction(probe, history, (step + 1) * probe->gpu->l2_bytes / STEPS_PER_L2);
}

/* Returns the footprint at which the hit fraction first falls to last + level x (first - last). */
static double find_crossing_footprint(const double *hit_fraction, double level)
{
    const double target =
        hit_fraction[STEP_COUNT - 1] + level * (hit_fraction[0] - hit_fraction[STEP_COUNT - 1]);
    int step = 1;

    while (step < STEP_COUNT - 1 && hit_fraction[step] > target)
        step++;
    return (step +
            (hit_fraction[step - 1] - target) / (hit_fraction[step - 1] - hit_fraction[step])) /
           STEPS_PER_L2;
}

/* The first SMs to reread a line may find it only in the far L2 partition. A fraction p of hits
 * that take d longer adds p d to the mean and p (1 - p) d^2 to the variance. */
static void measure_far_hits(const struct l2_probe *probe)
{
    double means[2] = {}, variances[2] = {};

    for (int far = 0; far < 2; far++) {
        double fractions[BIN_COUNT], hits = 0, squares = 0;

        measure_reread_latencies(probe, far ? READ_ONCE : READ_BY_OTHER_SMS,
                                 probe->gpu->l2_bytes / 4, fractions);
        for (int bin = 0; bin < probe->miss_bin; bin++) {
            hits += fractions[bin];
            means[far] += fractions[bin] * bin * BIN_CYCLES;
            squares += fractions[bin] * pow(bin * BIN_CYCLES, 2);
        }
        means[far] /= hits;
        variances[far] = squares / hits - means[far] * means[far];
    }

    const double added = means[1] - means[0];
    const double cycles =
        added > BIN_CYCLES ? added + fmax(variances[1] - variances[0], 0) / added : 0;
    print_parameter("l2.far_cycles", round(cycles),
                    "the slower mode of hits on lines that one other SM has read");
    print_parameter("l2.far_share", cycles > 0 ? added / cycles : 0,
                    "the fraction of such hits in that mode");
}

static size_t find_max_cached_copy_bytes(struct l2_probe *probe)
{
    size_t cached_bytes = 0;

    probe->host_buffer = calloc(probe->gpu->l2_bytes, 1);
    CHECK(probe->host_buffer == NULL);
    for (size_t bytes = 128 * KIB; bytes <= probe->gpu->l2_bytes; bytes *= 2)
        cached_bytes = measure_hit_fraction(probe, COPIED_IN, bytes) > 0.5 ? bytes : cached_bytes;
    free(probe->host_buffer);
    return cached_bytes;
}

void measure_retention(const struct gpu_context *gpu)
{
    struct l2_probe probe = { gpu, NULL, 0 };
    double hit_fraction[STEP_COUNT];

    probe.miss_bin = find_miss_bin(&probe);
    measure_far_hits(&probe);
    measure_hit_curve(&probe, READ_BY_OTHER_SMS, hit_fraction);
    const double high_hit_footprint = find_crossing_footprint(hit_fraction, 0.8),
                 low_hit_footprint = find_crossing_footprint(hit_fraction, 0.2),
                 tail = (low_hit_footprint - high_hit_footprint) / 3;
    print_parameter(
        "l2.keeps_all_share", high_hit_footprint - tail,
        "a line through the footprints at which 80% and 20% of re-reads by other SMs hit");
    print_parameter("l2.keeps_none_share", low_hit_footprint + tail,
                    "the other end of the line for l2.keeps_all_share");
    print_parameter("l2.copy_bytes", (double)find_max_cached_copy_bytes(&probe),
                    "the largest copy from the host of which most lines then hit");
    for (enum access_history history : { READ_BY_SAME_SM, READ_ONCE, WRITTEN })
        if (gpu->prints_curves)
            measure_hit_curve(&probe, history, hit_fraction);
}
