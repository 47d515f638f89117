/* The host link and the host's launch overheads, which also depend on the host machine. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr int COPY_BYTES = 64 * MIB, SAMPLE_COUNT = 101;

static double get_time_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static double measure_blocking_copy_ns(const struct gpu_context *gpu, void *host, size_t bytes,
                                       bool is_to_device)
{
    double ns[5];

    for (double &sample : ns) {
        const double start = get_time_ns();
        CHECK(cudaMemcpy(is_to_device ? gpu->memory : host, is_to_device ? host : gpu->memory,
                         bytes, cudaMemcpyDefault));
        CHECK(cudaDeviceSynchronize());
        sample = get_time_ns() - start;
    }
    return compute_median(ns, 5);
}

static double measure_link_gbytes_per_s(const struct gpu_context *gpu, void *host, const char *name)
{
    double both_ns = 0;

    for (bool is_to_device : { true, false }) {
        for (size_t bytes = 4; bytes <= COPY_BYTES; bytes *= 16) {
            const double ns = measure_blocking_copy_ns(gpu, host, bytes, is_to_device);
            print_curve_point(gpu, (double)bytes, ns, "blocking copy ns by bytes: %s, %s the card",
                              name, is_to_device ? "to" : "from");
            both_ns += bytes == COPY_BYTES ? ns : 0;
        }
    }
    return 2.0 * COPY_BYTES / both_ns;
}

static __global__ void set_flag(volatile int *flag)
{
    *flag = 1;
}

struct launch_times {
    double call_ns, flag_ns, sync_ns; /* consecutive intervals */
};

static struct launch_times measure_launch_times(volatile int *flag)
{
    double call[SAMPLE_COUNT], seen[SAMPLE_COUNT], sync[SAMPLE_COUNT];

    for (int i = 0; i < SAMPLE_COUNT; i++) {
        *flag = 0;
        const double start = get_time_ns();
        set_flag<<<1, 1>>>(flag);
        const double submitted = get_time_ns();
        CHECK(cudaGetLastError());
        while (!*flag)
            CHECK(get_time_ns() - submitted > 5e9);
        const double raised = get_time_ns();
        CHECK(cudaDeviceSynchronize());
        sync[i] = get_time_ns() - raised;
        seen[i] = raised - submitted;
        call[i] = submitted - start;
    }
    return { compute_median(call, SAMPLE_COUNT), compute_median(seen, SAMPLE_COUNT),
             compute_median(sync, SAMPLE_COUNT) };
}

void measure_host(const struct gpu_context *gpu)
{
    void *pinned, *pageable = malloc(COPY_BYTES);

    CHECK(pageable == NULL);
    memset(pageable, 1, COPY_BYTES);
    CHECK(cudaMallocHost(&pinned, COPY_BYTES));
    print_parameter("host.gbytes_per_s", measure_link_gbytes_per_s(gpu, pinned, "pinned"),
                    "64 MiB to the card and back, from pinned memory");
    print_parameter("host.pageable_gbytes_per_s",
                    measure_link_gbytes_per_s(gpu, pageable, "pageable"),
                    "64 MiB to the card and back, from malloc");
    print_parameter(
        "host.copy_latency_ns",
        measure_queued_ns(
            gpu, [&] { CHECK(cudaMemcpyAsync(pinned, gpu->memory, 4, cudaMemcpyDefault)); }),
        "the period of queued 4-byte copies to pinned memory");

    const struct launch_times times = measure_launch_times((int *)pinned);
    print_parameter("host.launch_call_ns", times.call_ns,
                    "the host's time in a launch on an idle card");
    print_parameter("host.launch_latency_ns", times.flag_ns,
                    "from a launch's return until the host observes the kernel's first store");
    print_parameter("host.sync_latency_ns", times.sync_ns,
                    "from seeing a kernel's last store until cudaDeviceSynchronize returns");
    CHECK(cudaFreeHost(pinned));
    free(pageable);
}
