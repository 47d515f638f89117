/* A program is rejected only if it does not fit in the card's memory. */
#include "sim/config/catalogue.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"
#include "warpstep/scaling.h"

/* Returns NULL if the simulation succeeds. */
static const char *get_failure_message(void **state, ws_question request,
                                       struct replay_options options)
{
    ws_card *card = open_card(*state, options);
    ws_error err;

    request.card = card;

    ws_result *result = ws_run(&request, &err);
    const char *message = result ? nullptr : arena_strdup(*state, err.message);
    ws_result_free(result);
    ws_card_free(card);
    return message;
}

/* Asserts that `request` needs exactly `bytes` of device memory. */
static void check_required_bytes(void **state, ws_question request, int64_t bytes)
{
    const char *sufficient = arena_printf(*state, "dram.bytes=%lld", (long long)bytes);
    const char *insufficient = arena_printf(*state, "dram.bytes=%lld", (long long)bytes - 1);

    assert_null(get_failure_message(state, request,
                                    (struct replay_options){ "a100", .overrides = sufficient }));
    assert_contains(
        get_failure_message(state, request,
                            (struct replay_options){ "a100", .overrides = insufficient }),
        "of device memory");
}

static void check_sketch_required_bytes(void **state, const char *text, int64_t block_count,
                                        int64_t bytes)
{
    ws_trace *trace = open_sketch(*state, text);

    check_required_bytes(state, (ws_question){ trace, .blocks = block_count }, bytes);
    ws_trace_free(trace);
}

static void a_captured_footprint_grows_with_the_block_count(void **state)
{
    ws_trace *trace = open_input("stream");
    const struct replay_options small_card = { .card = "8600gt" };

    /* Each block uses 3 x 4096 bytes, so 2,000,000 blocks use 24.6 GB and 40,000 use 0.49 GB. */
    assert_contains(
        get_failure_message(state, (ws_question){ trace, .blocks = 2000000 }, small_card),
        "needs at least 24.");
    assert_null(get_failure_message(state, (ws_question){ trace, .blocks = 40000 }, small_card));
    assert_null(
        get_failure_message(state, (ws_question){ trace, .blocks = 2000000 },
                            (struct replay_options){ "8600gt", .overrides = "dram.bytes=0" }));
    /* The bound never exceeds the true size. */
    ((struct trace *)trace)->peak_allocated_bytes = 0;
    assert_null(get_failure_message(
        state, (ws_question){ trace, .blocks = 2000000 },
        (struct replay_options){ "8600gt", .overrides = "dram.bytes=24576000000" }));
    ws_trace_free(trace);
}

static void the_peak_allocation_applies_to_the_whole_program(void **state)
{
    ws_trace *trace =
        open_sketch(*state, "{kernel: a, blocks: 10, threads: 32, body: [load: 4]}\n---\n"
                            "{kernel: b, blocks: 10, threads: 32, body: [fp32: 1]}");

    ((struct trace *)trace)->peak_allocated_bytes = 1000000;
    check_required_bytes(state, (ws_question){ .trace = trace }, 1000000);
    /* Each added block reads 128 bytes. */
    check_required_bytes(state, (ws_question){ trace, .blocks = 20 }, 1000000 + 10 * 128);
    check_required_bytes(state, (ws_question){ trace, .blocks = 5 }, 500000);
    check_required_bytes(state, (ws_question){ trace, .kernel = "a" }, 10L * 128);
    ws_trace_free(trace);
}

static void the_capture_device_holds_the_program_as_captured(void **state)
{
    ws_trace *trace = open_input("stream");
    const ws_question request = { .trace = trace };

    ((struct trace *)trace)->peak_allocated_bytes = 100000000000;
    assert_null(get_failure_message(state, request, (struct replay_options){ .card = "h100" }));
    assert_null(get_failure_message(state, request, (struct replay_options){ .card = "h200" }));
    assert_non_null(
        get_failure_message(state, request, (struct replay_options){ .card = "h100-pcie" }));
    assert_non_null(get_failure_message(
        state, request, (struct replay_options){ "h100", .overrides = "dram.bytes=1e9" }));
    ws_trace_free(trace);
}

static void a_sketch_needs_its_footprints_and_its_widest_stream(void **state)
{
    const char *arrays = "{blocks: 10, threads: 32, body: [{load: 4, footprint: 4096, array: a},"
                         " {store: 4, footprint: 8192, array: a}, {load: 4, footprint: 1024},"
                         " {repeat: 100, body: [load: 16, store: 4]}]}";

    check_sketch_required_bytes(state, arrays, 0, 8192 + 1024 + 10 * 32 * 16);
    check_sketch_required_bytes(state, arrays, 1000, 8192 + 1024 + 1000 * 32 * 16);
    check_sketch_required_bytes(
        state, "{copy_to_device: 5000}\n---\n{blocks: 1, threads: 32, body: [load: 4]}", 0, 5000);
}

static void the_programs_of_a_split_must_fit_together(void **state)
{
    ws_trace *trace =
        open_sketch(*state, format_kernel_sketch(state, 4, 32, "{load: 4, footprint: 4096}"));
    const int64_t sm_count = 8;

    for (int bytes = 2 * 4096 - 1; bytes <= 2 * 4096; bytes++) {
        ws_card *card = open_card(
            *state, (struct replay_options){
                        "a100", .overrides = arena_printf(*state, "dram.bytes=%d", bytes) });
        const ws_question request = { trace, .card = card };
        ws_error err;
        ws_split *split = ws_split_run(&request, &request, &sm_count, 1, nullptr, &err);

        assert_int_equal(split != nullptr, bytes == 2 * 4096);
        ws_split_free(split);
        ws_card_free(card);
    }
    ws_trace_free(trace);
}

static void every_catalogue_card_has_a_capacity_and_no_architecture_has(void **state)
{
    for (int is_card = 0; is_card < 2; is_card++) {
        name_list names = {};
        struct error err;

        assert_true(
            (is_card ? catalogue_list_cards : catalogue_list_architectures)(*state, &names, &err));
        VEC_FOR_EACH (name, &names) {
            struct card *card = card_open(*name, &err);

            assert_int_equal(card->dram.bytes > 0, is_card);
            card_free(card);
        }
    }
}

static int64_t load_capacity(void **state, const char *text)
{
    struct error err;
    struct card *card = card_open(write_temp_file(*state, "card.yaml", text), &err);

    assert_non_null(card);

    const int64_t bytes = card->dram.bytes;
    card_free(card);
    return bytes;
}

static void only_a_variant_of_the_same_device_inherits_the_capacity(void **state)
{
    assert_int_equal(load_capacity(state, "{extends: h100, chip.sms: 64}"), 80LL << 30);
    assert_int_equal(load_capacity(state, "{extends: h100, devices: [NVIDIA H100 NVL]}"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_captured_footprint_grows_with_the_block_count),
        ARENA_TEST(the_peak_allocation_applies_to_the_whole_program),
        ARENA_TEST(the_capture_device_holds_the_program_as_captured),
        ARENA_TEST(a_sketch_needs_its_footprints_and_its_widest_stream),
        ARENA_TEST(the_programs_of_a_split_must_fit_together),
        ARENA_TEST(every_catalogue_card_has_a_capacity_and_no_architecture_has),
        ARENA_TEST(only_a_variant_of_the_same_device_inherits_the_capacity),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
