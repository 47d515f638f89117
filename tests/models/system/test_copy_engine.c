#include "models/system/copy_engine.h"
#include "tests/support.h"

/* A GB/s is a byte a nanosecond. */
static const struct card card = {
    .dram = { .gbytes_per_s = 1000, .write_efficiency = 0.8, .mixed_efficiency = 0.5 },
    .dispatch.empty_kernel_ns = 700,
    .host = { .gbytes_per_s = 50, .pageable_gbytes_per_s = 10, .copy_latency_ns = 3000 },
};

static void a_host_link_copy_has_the_bandwidth_of_its_host_memory_type(void **)
{
    for (uint32_t kind = NODE_COPY_TO_DEVICE; kind <= NODE_COPY_TO_HOST; kind++) {
        struct trace_node copy = { .kind = kind, .bytes = 1000000 };

        assert_near(transfer_compute_ns(&card, &copy, 1), 3000 + 20000, 1e-6);
        copy.is_pageable = true;
        assert_near(transfer_compute_ns(&card, &copy, 1), 3000 + 100000, 1e-6);
    }
}

static void a_memset_writes_its_bytes_and_a_device_copy_also_reads_them(void **)
{
    const struct trace_node set = { .kind = NODE_MEMSET, .bytes = 1000000 };
    const struct trace_node copy = { .kind = NODE_COPY_ON_DEVICE, .bytes = 1000000 };

    /* 1 MB at 800 GB/s, and 2 MB at 500. */
    assert_near(transfer_compute_ns(&card, &set, 1), 700 + 1250, 1e-6);
    assert_near(transfer_compute_ns(&card, &copy, 1), 700 + 4000, 1e-6);
}

static void scaling_multiplies_the_bytes_and_not_the_latency(void **)
{
    const struct trace_node copy = { .kind = NODE_COPY_TO_DEVICE, .bytes = 1000000 };

    assert_near(transfer_compute_ns(&card, &copy, 3), 3000 + 60000, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_link_copy_has_the_bandwidth_of_its_host_memory_type),
        cmocka_unit_test(a_memset_writes_its_bytes_and_a_device_copy_also_reads_them),
        cmocka_unit_test(scaling_multiplies_the_bytes_and_not_the_latency),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
