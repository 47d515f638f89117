/* Every command reports the same limiter, and describes it correctly for the card. */
#include <string.h>
#include <warpstep/explain.h>
#include <warpstep/scaling.h>

#include "tests/cli_support.h"
#include "tests/fixtures/replay.h"

#define CONVOLUTION "tests/tiled-convolution.yaml"

static void check_limiter(const char *input, const char *command, const char *limiter,
                          const char *expected)
{
    if (strcmp(limiter, expected) != 0)
        fail_msg("%s: %s names %s; run names %s", input, command, limiter, expected);
}

static const ws_group_result *find_group(const ws_result *result, const char *kernel)
{
    for (size_t i = 0; i < result->group_count; i++)
        if (strcmp(result->groups[i].name, kernel) == 0)
            return &result->groups[i];
    fail_msg("no group is named %s", kernel);
    return result->groups;
}

static void check_kernel(const char *input, const ws_finding *finding, const ws_result *run)
{
    const ws_group_result *group = find_group(run, finding->kernel);

    check_limiter(input, "explain", finding->limiter, group->limiter);
    assert_near(finding->kernel_us, group->kernel_us, 1e-9 * group->kernel_us);
    /* A launch with a resource at 70% utilization is not latency-bound, except by barriers. */
    if (finding->launches == 1 && strstr(finding->limiter, "latency"))
        for (size_t i = 0; i < finding->busy.count; i++)
            assert_true(finding->busy.items[i].value < 0.7);
}

/* `sweep` uses the same API call as `run`, and `report` combines the other commands. */
static void check_example(const char *input)
{
    ws_error err;
    ws_trace *trace = open_input(input);
    ws_card *card = require_non_null(ws_card_of_trace(trace, &err), &err);
    const int sm_count = ws_card_describe(card).sms;
    const ws_question request = { trace, card, .sms = sm_count, .group_by = WS_BY_KERNEL };
    const ws_fit_goal goal = { .within_pct = 10, .step = sm_count };
    ws_result *run = require_non_null(ws_run(&request, &err), &err);
    ws_explanation *explanation = require_non_null(ws_explain(&request, nullptr, &err), &err);
    ws_fit *fit = require_non_null(ws_fit_run(&request, &goal, nullptr, &err), &err);

    check_limiter(input, "explain", explanation->whole.limiter, run->limiter);
    check_limiter(input, "fit", fit->points[fit->count - 1].result->limiter, run->limiter);
    assert_int_equal(explanation->kernel_count, run->group_count);
    for (size_t i = 0; i < explanation->kernel_count; i++)
        check_kernel(input, &explanation->kernels[i], run);
    ws_fit_free(fit);
    ws_explanation_free(explanation);
    ws_result_free(run);
    ws_card_free(card);
    ws_trace_free(trace);
}

static void the_commands_agree_on_every_example(void **)
{
    ws_error err;
    ws_strings *examples = require_non_null(ws_examples(&err), &err);

    for (size_t i = 0; i < examples->count; i++)
        check_example(examples->items[i]);
    ws_strings_free(examples);
}

static void the_dominant_limiter_determines_the_bottleneck(void **state)
{
    /* A chain of 400 FP32 instructions takes 4 us, and a chain of 6 DRAM loads 3 us. 30 warps with
     * 160 FP32 instructions each take 4.8 us: less than the two chains together, but more than
     * either. */
    const char *sketch = write_temp_file(
        *state, "mixed.yaml",
        "kernel: a\nblocks: 1\nthreads: 32\nbody: [fp32: 400]\n---\n"
        "kernel: b\nblocks: 1\nthreads: 32\nbody: [{repeat: 6, body: [{load: 4, dependent: true}]}]"
        "\n---\nkernel: c\nblocks: 1\nthreads: 960\nbody: [fp32: 160]\n");
    const struct csv_table csv =
        CSV(state, "explain", sketch, "--card", "tests/round_card.yaml", "--set", "l2.bytes=0");

    assert_string_equal(csv_get_text(&csv, 0, "limiter"), "fp32");
    assert_string_equal(csv_get_text(&csv, 0, "verdict"), "compute");
    assert_near(csv_get_number(&csv, 0, "verdict_pct"), 100 * 4.8 / (4 + 3 + 4.8), 1);
}

static void only_dram_makes_a_program_bandwidth_bound(void **state)
{
    assert_contains(OUTPUT(state, "explain", "matmul"), "is shared-memory-bound");
    assert_contains(OUTPUT(state, "explain", "matmul-wmma"), "is cache-bound");
    assert_contains(OUTPUT(state, "explain", "stream"), "is bandwidth-bound");
}

static void memory_stalls_are_separate_from_arithmetic_stalls(void **state)
{
    const struct csv_table scan = CSV(state, "explain", "scan-efficient-23", "--card", "k620");
    const struct csv_table doubles = CSV(state, "explain", "sketch-double", "--card", "k620");
    const char *text = OUTPUT(state, "explain", "scan-efficient-23", "--card", "k620");
    const double peak_pct = 100 * csv_get_number(&scan, 0, "dram_gbytes_per_s") /
                            csv_get_number(&scan, 0, "peak_dram_gbytes_per_s");

    assert_true(csv_get_number(&scan, 0, "cycles_memory_queue_pct") >
                10 * csv_get_number(&scan, 0, "cycles_unit_pct"));
    assert_true(csv_get_number(&scan, 0, "cycles_memory_queue_pct") +
                    csv_get_number(&scan, 0, "cycles_memory_pct") >
                50);
    assert_true(csv_get_number(&scan, 0, "cycles_unit_pct") < 5);
    assert_true(csv_get_number(&doubles, 0, "cycles_memory_queue_pct") < 5);
    /* The summary, the metrics and the resource table print the same DRAM utilization. */
    assert_true(count_occurrences(text, arena_printf(*state, " %.0f%%",
                                                     csv_get_number(&scan, 0, "busy_dram_pct"))) >=
                3);
    assert_null(strstr(text, arena_printf(*state, " %.0f%%", peak_pct)));
}

static void hardware_that_the_card_lacks_is_not_mentioned(void **state)
{
    static const char *const absent[] = { "L1", "L2", " l1", " l2", "tensor", "cache", "atomics" };
    const char *page = get_temp_path(*state, "report.html");

    OUTPUT(state, "report", CONVOLUTION, "sketch-stream", "--card", "8800gtx", "--from", "8600gt",
           "--sms", "4,16", "--blocks", "16,64", "-o", page);

    const char *html = read_file_text(*state, page);
    /* SVG path data has commands such as L12. */
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        for (const char *match = html; (match = strstr(match, absent[i])); match++)
            if (!strchr("0123456789.", match[strlen(absent[i])]))
                fail_msg("the report has \"%.60s\"", match);
    assert_null(strstr(OUTPUT(state, "run", CONVOLUTION, "--card", "8600gt"), "L2"));
}

static void a_sweep_is_flat_until_an_sm_gets_a_second_block(void **state)
{
    /* The RTX 3060 has 28 SMs. */
    assert_contains(OUTPUT(state, "sweep", CONVOLUTION, "--card", "rtx3060", "--blocks", "1..60"),
                    "flat from 1 block to 28 blocks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_commands_agree_on_every_example),
        ARENA_TEST(the_dominant_limiter_determines_the_bottleneck),
        ARENA_TEST(only_dram_makes_a_program_bandwidth_bound),
        ARENA_TEST(memory_stalls_are_separate_from_arithmetic_stalls),
        ARENA_TEST(hardware_that_the_card_lacks_is_not_mentioned),
        ARENA_TEST(a_sweep_is_flat_until_an_sm_gets_a_second_block),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
