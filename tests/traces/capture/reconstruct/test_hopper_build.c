/* Reconstructs the paths of tests/traces/capture/data/hopper.cu, whose cubin and listing the build
 * puts in the working directory. */
#include "tests/fixtures/pipeline.h"
#include "tests/fixtures/records.h"

static const struct sass_function *decode_kernel(void **state, const char *name)
{
    size_t bytes;

    return decode_listing(*state, read_file_bytes(*state, "hopper.sass", &bytes), name);
}

static void linear_copies_and_token_waits_are_reconstructed(void **state)
{
    enum { BLOCK_COUNT = 8, TRIP_COUNT = 5 };
    const struct {
        uint64_t source_address, destination_address, trip_count;
    } parameters = { 1 << 20, 1 << 24, TRIP_COUNT };
    struct byte_span cubin;

    cubin.data = read_file_bytes(*state, "hopper.cubin", &cubin.size);

    struct trace *trace = build_launch_trace(
        *state, (struct synthetic_launch){ decode_kernel(state, "f"), BLOCK_COUNT, 128,
                                           OBJECT_SPAN(parameters), cubin_parse(*state, cubin),
                                           .cluster_block_count = 4 });
    for (uint32_t i = 0; i < trace->kernels->instruction_count; i++)
        assert_int_not_equal(trace->kernels->code[i].op, OP_UNKNOWN);
    assert_false(trace->launches->has_inferred_trip_counts);
    assert_false(trace->launches->is_cooperative);
    assert_int_equal(trace->launches->blocks_per_cluster, 4);
    assert_near(sum_step_counts(trace, 0, STEP_BULK_COPY), TRIP_COUNT * (4096 + 1024), 0);
    assert_near(sum_step_counts(trace, 1, STEP_BULK_COPY), 0, 0);
    /* The cluster barrier is 4 signals. Each iteration has 2 for thread 0's expect_tx and copy, 4
     * for the warps' arrivals, and 4 for the warpgroup's synchronization. */
    assert_near(sum_step_counts(trace, 1, STEP_WAIT), 4 + TRIP_COUNT * (2 + 4 + 4), 0);
    assert_int_equal(trace->launches->line_access_count,
                     BLOCK_COUNT * TRIP_COUNT * (4096 + 1024) / LINE_BYTES);
    assert_int_equal(trace->note_count, 0);
    trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(linear_copies_and_token_waits_are_reconstructed),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
