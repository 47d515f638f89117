/* Measures which SMs a context runs on, and the SM clock rate. Each block spins for
 * PROBE_DURATION_NS, so that the grid occupies every available SM. */
#include "traces/capture/records/probe.h"

static __device__ unsigned long long read_global_timer_ns()
{
    unsigned long long now_ns;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
    return now_ns;
}

struct ClockSample {
    unsigned long long time_ns, cycle;
};

/* Not inlined, so that the compiler cannot move the clock64() read before the spin loop. */
static __device__ __noinline__ ClockSample sample_clocks_after(unsigned long long deadline_ns)
{
    ClockSample sample;

    do
        sample = { read_global_timer_ns(), (unsigned long long)clock64() };
    while (sample.time_ns <= deadline_ns);
    return sample;
}

extern "C" __global__ void warpstep_probe(probe_record *probe)
{
    const unsigned long long entry_ns = read_global_timer_ns();
    /* %globaltimer ticks at intervals of up to 1 us, so both samples directly follow a tick. */
    const ClockSample start = sample_clocks_after(entry_ns);
    const ClockSample end = sample_clocks_after(start.time_ns + PROBE_DURATION_NS);
    unsigned sm_id;

    atomicAdd(&probe->elapsed_cycles, end.cycle - start.cycle);
    atomicAdd(&probe->elapsed_ns, end.time_ns - start.time_ns);
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm_id));
    probe->sm_was_used[sm_id % PROBE_MAX_SMS] = 1;
}
