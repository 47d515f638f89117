/* Loop reduction of nests in which no single loop is long. */
#include "analysis/batch.h"
#include "api/handles.h"
#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"

/* `depth` loops of `trip_count` iterations around `inner_items`. Each outer loop starts with
 * `outer_items`, which is empty or ends with a comma. */
static const char *format_nest(struct arena *arena, int depth, int trip_count,
                               const char *outer_items, const char *inner_items)
{
    const char *items = inner_items;

    for (int level = 0; level < depth; level++)
        items = arena_printf(arena, "{repeat: %d, body: [%s %s]}", trip_count,
                             level ? outer_items : "", items);
    return items;
}

static const void *record_instruction_count(void *context,
                                            [[maybe_unused]] const struct kernel_instance *instance,
                                            [[maybe_unused]] const struct launch_misses *misses,
                                            const struct kernel_stats *stats)
{
    *(double *)context = stats->instruction_count;
    return nullptr;
}

/* Returns the instructions that the last simulation of the launch issued. */
static double count_simulated_instructions(struct arena *arena, const char *text)
{
    ws_trace *trace = open_sketch(arena, text);
    ws_card *card = open_card(arena, (struct replay_options){ .card = "h100" });
    double count = 0;
    const struct simulation_request request = { .trace = import_trace_handle(trace),
                                                .card = import_card_handle(card),
                                                .observer = { record_instruction_count,
                                                              .context = &count } };

    sweep_free(sweep_run(&request, 1, &(struct sweep_options){ .job_count = 1 }));
    ws_card_free(card);
    ws_trace_free(trace);
    return count;
}

static void a_nest_costs_as_much_as_one_loop_of_the_same_work(void **state)
{
    const char *inner = "load: 4, fp32: 1";
    const char *loop =
        format_kernel_sketch(state, 1320, 256, format_nest(*state, 1, 1000000, "", inner));
    const char *nest =
        format_kernel_sketch(state, 1320, 256, format_nest(*state, 6, 10, "", inner));

    assert_near(count_simulated_instructions(*state, nest) /
                    count_simulated_instructions(*state, loop),
                1, 0.5);
    assert_near(REPLAY(state, nest, .card = "h100").kernel_us /
                    REPLAY(state, loop, .card = "h100").kernel_us,
                1, 0.01);
}

static void a_nest_agrees_with_exact(void **state)
{
    static const struct {
        int depth, trip_count;
        const char *outer_items, *inner_items;
    } cases[] = {
        { 4, 10, "", "load: 4, fp32: 1" },
        { 12, 2, "", "{fp32: 6, chains: 2}, sfu: 1" },
        { 4, 9, "int: 2,", "shared_load: 4, fp32: 4" },
        { 3, 20, "load: 4, barrier,", "shared_load: 4, fp32: 2" },
        { 5, 6, "{load: 4, dependent: true},", "fp32: 3" },
        { 2, 100, "store: 4,", "fp32: 2, int: 1" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *sketch =
            format_kernel_sketch(state, 8, 256,
                                 format_nest(*state, cases[i].depth, cases[i].trip_count,
                                             cases[i].outer_items, cases[i].inner_items));

        assert_near(
            REPLAY(state, sketch, .card = "h100", .sm_count = 2).kernel_us /
                REPLAY(state, sketch, .card = "h100", .sm_count = 2, .is_exact = true).kernel_us,
            1, 0.015);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_nest_costs_as_much_as_one_loop_of_the_same_work),
        ARENA_TEST(a_nest_agrees_with_exact),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
