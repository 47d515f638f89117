/* Producer and consumer warps, with bulk copies and warpgroup MMAs. An MMA of 64 x 256 x 16 on 16
 * lanes takes 16,384 cycles; the other instructions of an iteration take under 1% of that. */
#include "base/arithmetic.h"
#include "sim/sampling/approximations.h"
#include "tests/fixtures/pipeline.h"
#include "tests/fixtures/replay.h"
#include "traces/format/wst.h"

enum { MMA_CYCLES = 64 * 256 * 16 / 16, L2_CYCLES = 200 };

static ws_trace *save_and_reopen_trace(void **state, struct trace *trace)
{
    const char *path = get_temp_path(*state, "launch.wst");
    struct error err;

    assert_true(wst_write(trace, path, &err));
    trace_free(trace);
    return open_input(path);
}

static struct replay_options make_pipeline_options(void **state, const char *overrides,
                                                   int sm_count, bool exact)
{
    return (struct replay_options){ .overrides = arena_printf(
                                        *state, "sm.schedulers=4 warpgroup.lanes=16 %s", overrides),
                                    .sm_count = sm_count,
                                    .is_blind = true,
                                    .is_exact = exact };
}

static double simulate_pipeline_cycles(void **state, struct pipeline_options pipeline,
                                       struct replay_options options)
{
    ws_trace *trace = save_and_reopen_trace(state, build_pipeline_trace(*state, pipeline));
    const double cycles = 1000 * replay_trace(*state, trace, options).kernel_us;

    ws_trace_free(trace);
    return cycles;
}

/* Asserts the cycles that each of 20 more iterations adds, with sampling and with `exact`. */
static void assert_iteration_cycles(void **state, struct pipeline_options pipeline,
                                    const char *overrides, double cycles)
{
    struct pipeline_options longer = pipeline;

    pipeline.trip_count = 20;
    longer.trip_count = 40;
    for (int exact = 0; exact < 2; exact++) {
        const struct replay_options options = make_pipeline_options(state, overrides, 4, exact);

        assert_near((simulate_pipeline_cycles(state, longer, options) -
                     simulate_pipeline_cycles(state, pipeline, options)) /
                        20,
                    cycles, 0.01 * cycles);
    }
}

static void a_second_stage_hides_the_copy(void **state)
{
    assert_iteration_cycles(state, (struct pipeline_options){}, "l1.bulk_cycles=10000", MMA_CYCLES);
    assert_iteration_cycles(state, (struct pipeline_options){ .has_one_stage = true },
                            "l1.bulk_cycles=10000 dram.latency_ns=200",
                            MMA_CYCLES + 10000 + L2_CYCLES);
}

static void a_warp_waits_for_the_latency_of_its_mma(void **state)
{
    assert_iteration_cycles(state, (struct pipeline_options){}, "warpgroup.latency_cycles=5000",
                            MMA_CYCLES + 5000);
}

static void warpgroup_mmas_lower_the_clock(void **state)
{
    assert_iteration_cycles(state, (struct pipeline_options){}, "sm.warpgroup_clock_share=0.5",
                            2 * MMA_CYCLES);
}

static void clock_droop_grows_with_the_number_of_sms_that_run_mmas(void **state)
{
    /* Tensor cores that are always busy, on two SMs of four and on all: 0.8 x (1/2)^2, and 0.2. */
    assert_iteration_cycles(state, (struct pipeline_options){ .block_count = 2 },
                            "sm.warpgroup_droop=0.8", MMA_CYCLES / (1 - 0.2));
    assert_iteration_cycles(state, (struct pipeline_options){ .block_count = 4 },
                            "sm.warpgroup_droop=0.2", MMA_CYCLES / (1 - 0.2));
}

static void mma_operands_use_shared_memory_wavefronts_and_bulk_copies_do_not(void **state)
{
    /* Operands of 64 and 256 rows of 32 bytes take 80 wavefronts, and ten mbarrier operations take
     * one each. */
    assert_iteration_cycles(state, (struct pipeline_options){},
                            "shared.cycles_per_pass=1000 l1.bytes_per_cycle=1", (80 + 10) * 1000);
}

static void multicast_uses_each_sm_port_and_reads_l2_once(void **state)
{
    const struct pipeline_options unicast = { .block_count = 2 };
    const struct pipeline_options multicast = { .block_count = 2, .uses_multicast = true };

    assert_iteration_cycles(state, unicast, "l1.read_bytes_per_cycle=0.125", TILE_BYTES * 8);
    assert_iteration_cycles(state, multicast, "l1.read_bytes_per_cycle=0.125", 2 * TILE_BYTES * 8);
    /* Each of the two blocks gets two tiles, and fetches one. */
    assert_iteration_cycles(state, multicast, "l2.gbytes_per_s=0.125", 2 * TILE_BYTES * 8);
}

static void new_tiles_come_from_dram(void **state)
{
    assert_iteration_cycles(state, (struct pipeline_options){ .tile_count = 40 },
                            "dram.gbytes_per_s=0.125", TILE_BYTES * 8);
    assert_iteration_cycles(state, (struct pipeline_options){}, "dram.gbytes_per_s=100",
                            MMA_CYCLES);
}

static void producer_and_consumer_loops_stay_matched_at_any_sm_count(void **state)
{
    static const int counts[] = { 1, 2, 7, 132 };
    ws_trace *trace = save_and_reopen_trace(
        state, BUILD_PIPELINE_TRACE(state, .trip_count = 1000, .block_count = 8));

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const double cycles = (double)divide_round_up(8, counts[i]) * 1000 * MMA_CYCLES;

        assert_near(
            1000 * replay_trace(*state, trace, make_pipeline_options(state, "", counts[i], false))
                       .kernel_us,
            cycles, 0.01 * cycles);
    }
    ws_trace_free(trace);
}

static void a_billion_iterations_are_extrapolated_from_the_prefix(void **state)
{
    struct trace *edited = BUILD_PIPELINE_TRACE(state, .trip_count = 101, .block_count = 6);
    const double cycles = 2 * 1e9 * MMA_CYCLES; /* two waves */

    /* One iteration of each loop covers both stages. */
    for (const struct warp_path *path = edited->kernels->paths;
         path < edited->kernels->paths + edited->kernels->path_count; path++)
        for (struct path_step *step = path->steps; step < path->steps + path->step_count; step++)
            step->count += step->kind == STEP_REPEAT && step->count > 40 ? 500000000 : 0;

    ws_trace *trace = save_and_reopen_trace(state, edited);
    const ws_result result =
        replay_trace(*state, trace, make_pipeline_options(state, "", 4, false));
    assert_near(1000 * result.kernel_us, cycles, 0.01 * cycles);
    assert_true(result.approximation_mask & 1U << APPROXIMATION_PREFIX_EXTRAPOLATION);
    ws_trace_free(trace);
}

static void clusters_leave_an_odd_sm_idle(void **state)
{
    const struct pipeline_options pipeline = { .trip_count = 10,
                                               .block_count = 6,
                                               .uses_multicast = true };

    /* Three waves on two of the SMs, not two on three. */
    assert_near(
        simulate_pipeline_cycles(state, pipeline, make_pipeline_options(state, "", 3, true)),
        3 * 10 * MMA_CYCLES, MMA_CYCLES);
}

/* Returns "" if the simulation succeeds. */
static const char *get_failure_message(void **state, const ws_trace *trace, int sm_count)
{
    ws_card *card = open_card(*state, make_pipeline_options(state, "", sm_count, false));
    ws_error err;
    ws_result *result = ws_run(
        &(ws_question){ .trace = trace, .card = card, .sms = sm_count, .blind = true }, &err);
    const char *message = arena_strdup(*state, result ? "" : err.message);

    ws_result_free(result);
    ws_card_free(card);
    return message;
}

static void a_deadlock_error_names_the_warp_and_the_mbarrier(void **state)
{
    struct trace *edited = BUILD_PIPELINE_TRACE(state, .trip_count = 1);
    const struct warp_path *path =
        &edited->kernels->paths[edited->launches->class_path_indices[PRODUCER_WARP]];

    /* The producer's copy no longer signals the mbarrier. */
    for (struct path_step *step = path->steps; step < path->steps + path->step_count; step++)
        step->first += step->kind == STEP_SIGNAL_AFTER_COPIES;

    ws_trace *trace = save_and_reopen_trace(state, edited);
    assert_contains(
        get_failure_message(state, trace, 1),
        "warp 0 of a block waits at mbarrier 0 for 2 arrivals and copies, and only 1 can");
    ws_trace_free(trace);
}

static void a_cooperative_grid_must_fit(void **state)
{
    const struct synthetic_launch launch = { assemble_sass(*state, 90, "EXIT"), .block_count = 4,
                                             .thread_count = 32, .is_cooperative = true };
    ws_trace *trace = save_and_reopen_trace(state, build_launch_trace(*state, launch));

    assert_string_equal(get_failure_message(state, trace, 4), "");
    assert_contains(get_failure_message(state, trace, 3),
                    "its 4 blocks are cooperative, and 3 SMs hold 3 at once");
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_second_stage_hides_the_copy),
        ARENA_TEST(a_warp_waits_for_the_latency_of_its_mma),
        ARENA_TEST(warpgroup_mmas_lower_the_clock),
        ARENA_TEST(clock_droop_grows_with_the_number_of_sms_that_run_mmas),
        ARENA_TEST(mma_operands_use_shared_memory_wavefronts_and_bulk_copies_do_not),
        ARENA_TEST(multicast_uses_each_sm_port_and_reads_l2_once),
        ARENA_TEST(new_tiles_come_from_dram),
        ARENA_TEST(producer_and_consumer_loops_stay_matched_at_any_sm_count),
        ARENA_TEST(a_billion_iterations_are_extrapolated_from_the_prefix),
        ARENA_TEST(clusters_leave_an_odd_sm_idle),
        ARENA_TEST(a_deadlock_error_names_the_warp_and_the_mbarrier),
        ARENA_TEST(a_cooperative_grid_must_fit),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
