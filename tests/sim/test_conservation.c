/* Invariants of every sketch on every card: every instruction issues once, and no resource exceeds
 * its rate. */
#include <math.h>

#include "analysis/batch.h"
#include "api/handles.h"
#include "base/arithmetic.h"
#include "tests/fixtures/random_sketch.h"

enum { SEED_COUNT = 40, WARP_ITERATION_COUNT = 4000 };

static const void *
count_simulated_instructions(void *context, [[maybe_unused]] const struct kernel_instance *instance,
                             [[maybe_unused]] const struct launch_misses *misses,
                             const struct kernel_stats *stats)
{
    *(double *)context += stats->instruction_count;
    return nullptr;
}

static void every_instruction_is_reported_and_issued_once(void **state)
{
    for (int seed = 0; seed < SEED_COUNT; seed++) {
        const struct random_sketch sketch =
            generate_random_sketch(*state, seed, WARP_ITERATION_COUNT);
        const struct replay_options options = sketch.options;
        ws_trace *trace = open_sketch(*state, sketch.text);
        ws_card *card = open_card(*state, options);
        double simulated_count = 0;
        const struct simulation_request request = { .trace = import_trace_handle(trace),
                                                    .card = import_card_handle(card),
                                                    .sm_count = options.sm_count,
                                                    .is_exact = true,
                                                    .observer = { count_simulated_instructions,
                                                                  .context = &simulated_count } };

        sweep_free(sweep_run(&request, 1, &(struct sweep_options){ .job_count = 1 }));
        assert_near(simulated_count, sketch.total_issued_count, 0);
        assert_near(replay_trace(*state, trace, options).warp_instructions,
                    sketch.total_issued_count, 0);
        ws_card_free(card);
        ws_trace_free(trace);
    }
}

/* The time for which the sketch occupies the card's busiest resource. */
static double compute_lower_bound_ns(const struct card *card, const struct random_sketch *sketch)
{
    const double busiest_sm_fraction =
        (double)divide_round_up(sketch->block_count, sketch->options.sm_count) /
        sketch->block_count;
    const double sm_ns = busiest_sm_fraction * 1000 / card->sm.clock_mhz;
    const double *issued = sketch->issued_counts, *bytes = sketch->sector_bytes;
    const double bounds[] = {
        sm_ns * sketch->total_issued_count * card->sm.issue_cycles / card->sm.schedulers,
        sm_ns * issued[ITEM_FP32] * 32 / card->fp32.lanes,
        sm_ns * issued[ITEM_INT] * 32 / card->integer.lanes,
        sm_ns * issued[ITEM_SFU] * 32 / card->sfu.lanes,
        sm_ns * bytes[ITEM_LOAD] / card->l1.read_bytes_per_cycle,
        sm_ns * bytes[ITEM_STORE] / card->l1.write_bytes_per_cycle,
        (bytes[ITEM_LOAD] + bytes[ITEM_ATOMIC]) / card->dram.gbytes_per_s,
        (bytes[ITEM_STORE] - card->l2.keeps_none_share * card->l2.bytes) / card->dram.gbytes_per_s,
        card->l2.bytes ? bytes[ITEM_LOAD] / card->l2.gbytes_per_s +
                             bytes[ITEM_STORE] / card->l2.write_gbytes_per_s
                       : 0,
        bytes[ITEM_ATOMIC] / SECTOR_BYTES / card->atomics.sectors_per_ns,
        (sketch->block_count - 1) * card->dispatch.chip_cycles * 1000 / card->sm.clock_mhz,
    };
    double ns = 0;

    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        ns = fmax(ns, bounds[i]);
    return ns;
}

static void no_pipe_port_or_bandwidth_queue_exceeds_its_rate(void **state)
{
    for (int seed = 0; seed < SEED_COUNT; seed++) {
        struct random_sketch sketch = generate_random_sketch(*state, seed, WARP_ITERATION_COUNT);
        ws_card *card = open_card(*state, sketch.options);
        const double lower_bound_ns = compute_lower_bound_ns(import_card_handle(card), &sketch);

        ws_card_free(card);
        for (int exact = 0; exact < 2; exact++) {
            sketch.options.is_exact = exact;

            const double ns = 1000 * replay_sketch(*state, sketch.text, sketch.options).kernel_us;
            if (ns < lower_bound_ns)
                fail_msg("%g ns is under %g for %s", ns, lower_bound_ns,
                         describe_random_sketch(*state, &sketch));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_instruction_is_reported_and_issued_once),
        ARENA_TEST(no_pipe_port_or_bandwidth_queue_exceeds_its_rate),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
