/* The steps that trace building derives for mbarriers and bulk copies, which are not logged. */
#include "base/arithmetic.h"
#include "tests/fixtures/pipeline.h"

static struct trace *build_code_trace(void **state, uint32_t thread_count, const char *code)
{
    return build_launch_trace(*state,
                              (struct synthetic_launch){ .sass = assemble_sass(*state, 90, code),
                                                         .block_count = 1,
                                                         .thread_count = thread_count });
}

static void a_tensor_map_gives_the_box_and_the_extent(void **state)
{
    /* 10 rows of 128 bytes with a stride of 512 bytes, and a box of 64 rows. */
    const struct byte_span bytes = create_tensor_map(*state, 10, 512);
    struct tensor_map map;

    assert_true(tensor_map_read(&(struct constant_bank){ bytes.data, bytes.size }, 0, &map));
    assert_int_equal(map.box_bytes, 64 * 128);
    assert_int_equal(map.moved_bytes, 10 * 128);
    assert_int_equal(map.data_bytes, 10 * 128);
    assert_int_equal(map.span_bytes, 9 * 512 + 128);
    assert_true(tensor_map_contains(&map, 512 + 127));
    assert_false(tensor_map_contains(&map, 512 + 128));
    assert_false(tensor_map_read(&(struct constant_bank){ bytes.data, bytes.size }, 4, &map));
}

static void each_wait_is_for_the_signals_of_its_phase(void **state)
{
    struct trace *trace = BUILD_PIPELINE_TRACE(state, .trip_count = 10);

    assert_false(trace->launches->has_inferred_trip_counts);
    /* A full stage is 2 signals: an arrival and a copy. The warpgroup's 4 warps also synchronize in
     * each iteration. */
    assert_near(sum_step_counts(trace, 0, STEP_WAIT), 10 * (2 + 4), 0);
    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_SIGNAL), 10, 0);
    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_SIGNAL_AFTER_COPIES), 10, 0);
    /* The two stages start empty. Each later wait is for one arrival of each of the 4 warps. */
    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_WAIT), (10 - 2) * 4, 0);
    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_BULK_COPY), 10 * TILE_BYTES, 0);
    /* 6 instructions before the loop, 13 per iteration with one mbarrier test, and 2 after. */
    assert_near(sum_step_counts(trace, 0, STEP_RUN), 6 + 10 * 13 + 2, 0);
    trace_free(trace);
}

static void the_step_count_is_independent_of_the_trip_count(void **state)
{
    struct trace *short_loop = BUILD_PIPELINE_TRACE(state, .trip_count = 20);
    struct trace *long_loop = BUILD_PIPELINE_TRACE(state, .trip_count = 2000);

    assert_int_equal(long_loop->kernels->path_count, short_loop->kernels->path_count);
    for (uint32_t i = 0; i < short_loop->kernels->path_count; i++)
        assert_int_equal(long_loop->kernels->paths[i].step_count,
                         short_loop->kernels->paths[i].step_count);
    trace_free(short_loop);
    trace_free(long_loop);
}

static void each_copied_line_of_a_tensor_is_sampled_once(void **state)
{
    struct trace *small_tensor =
        BUILD_PIPELINE_TRACE(state, .trip_count = 10, .block_count = 2, .tile_count = 3);
    struct trace *large_tensor =
        BUILD_PIPELINE_TRACE(state, .trip_count = 10, .block_count = 2, .tile_count = 100);

    assert_int_equal(small_tensor->launches->line_access_count, 3 * TILE_BYTES / LINE_BYTES);
    assert_int_equal(large_tensor->launches->line_access_count, 2 * 10 * TILE_BYTES / LINE_BYTES);
    assert_int_equal(large_tensor->note_count, 0);
    trace_free(small_tensor);
    trace_free(large_tensor);
}

static void a_copy_with_no_map_has_the_bytes_that_its_phase_expects(void **state)
{
    struct trace *trace = BUILD_PIPELINE_TRACE(state, .trip_count = 10, .omits_tensor_map = true);

    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_BULK_COPY), 10 * TILE_BYTES, 0);
    assert_int_equal(trace->note_count, 1);
    assert_contains(trace->notes[0], "tensors are not known");
    trace_free(trace);
}

static void multicast_receives_the_bytes_of_the_peer_block(void **state)
{
    struct trace *trace =
        BUILD_PIPELINE_TRACE(state, .trip_count = 10, .block_count = 8, .uses_multicast = true);

    assert_int_equal(trace->launches->blocks_per_cluster, 2);
    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_BULK_COPY), 10 * TILE_BYTES, 0);
    assert_near(sum_step_counts(trace, PRODUCER_WARP, STEP_MULTICAST_RECEIVE), 10 * TILE_BYTES, 0);
    trace_free(trace);
}

static void a_wait_is_emitted_at_the_first_use_of_the_test_result(void **state)
{
    /* A wait at the test itself would deadlock, since the arrival follows the test. */
    struct trace *trace = build_code_trace(
        state, 32,
        "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ+0x400], RZ;"
        "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ+0x400], RZ; NOP; @P0 BRA `(end); NOP; end:; EXIT");
    const struct path_step *steps = trace->kernels->paths->steps;

    assert_int_equal(steps[1].kind, STEP_SIGNAL);
    assert_int_equal(steps[3].kind, STEP_WAIT);
    assert_int_equal(steps[4].first, 3);
    assert_int_equal(trace->note_count, 0);
    trace_free(trace);
}

static void a_wait_for_another_block_does_not_block(void **state)
{
    struct trace *trace = build_code_trace(
        state, 32,
        "again:; SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ+0x400], RZ; @!P0 BRA `(again); EXIT");

    assert_near(sum_step_counts(trace, 0, STEP_WAIT), 0, 0);
    assert_near(sum_step_counts(trace, 0, STEP_RUN), 3, 0);
    trace_free(trace);
}

static void a_spilled_address_is_tracked_and_an_unknown_address_is_reported(void **state)
{
    const char *format = "%s; STL [R1+0x8], R2; MOV R2, RZ; LDL R3, [R1+0x8]; "
                         "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [R3+URZ], RZ; EXIT";
    struct trace *known =
        build_code_trace(state, 32, arena_printf(*state, format, "MOV R2, 0x400"));
    struct trace *unknown =
        build_code_trace(state, 32, arena_printf(*state, format, "S2R R2, SR_CLOCKLO"));

    assert_near(sum_step_counts(known, 0, STEP_SIGNAL), 1, 0);
    assert_int_equal(known->note_count, 0);
    assert_near(sum_step_counts(unknown, 0, STEP_SIGNAL), 0, 0);
    assert_contains(unknown->notes[0], "could not be resolved, and are omitted: f (1 launch)");
    trace_free(known);
    trace_free(unknown);
}

static void a_register_indexed_barrier_synchronizes_only_its_own_warps(void **state)
{
    /* Warps 0 and 1 synchronize at barrier 0, and warps 2 and 3 at barrier 1. */
    struct trace *trace =
        build_code_trace(state, 128,
                         "UCGABAR_ARV; UCGABAR_WAIT; S2R R0, SR_TID.X; SHF.R.U32.HI R0, "
                         "RZ, 0x6, R0; BAR.SYNC R0, 0x40; EXIT");

    for (uint32_t warp = 0; warp < 4; warp++)
        assert_near(sum_step_counts(trace, warp, STEP_WAIT), 4 + 2, 0);
    trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_tensor_map_gives_the_box_and_the_extent),
        ARENA_TEST(each_wait_is_for_the_signals_of_its_phase),
        ARENA_TEST(the_step_count_is_independent_of_the_trip_count),
        ARENA_TEST(each_copied_line_of_a_tensor_is_sampled_once),
        ARENA_TEST(a_copy_with_no_map_has_the_bytes_that_its_phase_expects),
        ARENA_TEST(multicast_receives_the_bytes_of_the_peer_block),
        ARENA_TEST(a_wait_is_emitted_at_the_first_use_of_the_test_result),
        ARENA_TEST(a_wait_for_another_block_does_not_block),
        ARENA_TEST(a_spilled_address_is_tracked_and_an_unknown_address_is_reported),
        ARENA_TEST(a_register_indexed_barrier_synchronizes_only_its_own_warps),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
