/* The host's rates and latencies stay the same when the card changes. */
#include <math.h>

#include "sim/simulate.h"
#include "tests/fixtures/replay.h"
#include "warpstep/explain.h"

static const struct device_properties h100 = { "NVIDIA H100 80GB HBM3", 90, 132,
                                               .granted_sm_count = 132 };

static struct host_config get_host(void **state, const struct device_properties *device,
                                   struct replay_options options)
{
    ws_card *card = open_card(*state, options);
    const struct trace trace = { .device = (struct device_properties *)device };
    const struct host_config host =
        get_requested_card(&(struct simulation_request){ &trace, .card = (struct card *)card })
            .host;

    ws_card_free(card);
    return host;
}

static void check_same_host(struct host_config actual, struct host_config expected)
{
    assert_memory_equal(&actual, &expected, sizeof actual);
}

static void another_card_keeps_the_host_of_the_capture(void **state)
{
    const struct host_config captured =
        get_host(state, &h100, (struct replay_options){ .card = "h100" });
    struct host_config pcie_4 = captured;

    check_same_host(get_host(state, &h100, (struct replay_options){ .card = "h200" }), captured);
    check_same_host(get_host(state, nullptr, (struct replay_options){ .card = "h200" }), captured);
    pcie_4.gbytes_per_s = 25;
    check_same_host(get_host(state, &h100, (struct replay_options){ .card = "a100" }), pcie_4);
}

static void a_captured_launch_cost_applies_unless_the_user_sets_one(void **state)
{
    struct device_properties device = h100;

    device.launch_call_ns = 6000;
    assert_near(get_host(state, &device, (struct replay_options){ .card = "h100" }).launch_call_ns,
                6000, 0);
    assert_near(get_host(state, &device, (struct replay_options){ .card = "a100" }).launch_call_ns,
                6000, 0);
    assert_near(get_host(state, &device,
                         (struct replay_options){ "h100", .overrides = "host.launch_call_ns=9" })
                    .launch_call_ns,
                9, 0);
}

static void a_slow_link_limits_pageable_copies_too(void **state)
{
    const struct host_config host =
        get_host(state, &h100, (struct replay_options){ .card = "8800gts-512" });

    assert_near(host.gbytes_per_s, 5.7, 0);
    assert_near(host.pageable_gbytes_per_s, 5.7, 0);
}

static void the_users_values_apply_on_any_card(void **state)
{
    const char *path =
        write_temp_file(*state, "card.yaml", "{extends: h200, host.sync_latency_ns: 7}");
    /* 5.28 is the value in the H200's own file. */
    const struct host_config host =
        get_host(state, &h100,
                 (struct replay_options){ path, .overrides = "host.pageable_gbytes_per_s=5.28" });

    assert_near(host.sync_latency_ns, 7, 0);
    assert_near(host.pageable_gbytes_per_s, 5.28, 0);
    assert_near(host.launch_call_ns,
                get_host(state, &h100, (struct replay_options){ .card = "h100" }).launch_call_ns,
                0);
}

static void a_calibrated_host_applies_to_sketches_and_to_its_own_device(void **state)
{
    const struct replay_options options = {
        .card = write_temp_file(
            *state, "card.yaml",
            "{extends: sm_89, devices: [Own], host.launch_call_ns: [7, \"measured: x\"]}")
    };
    const struct device_properties own = { "Own", 89, 128, .granted_sm_count = 128 };

    assert_near(get_host(state, nullptr, options).launch_call_ns, 7, 0);
    assert_near(get_host(state, &own, options).launch_call_ns, 7, 0);
    assert_true(get_host(state, &h100, options).launch_call_ns != 7);
}

/* Pageable copies take nearly all of the stream example's total time. */
static void a_copy_bound_program_is_as_fast_on_an_h200(void **state)
{
    ws_trace *trace = open_input("stream");
    ws_card *from = open_card(*state, (struct replay_options){ .card = "h100" });
    ws_card *to = open_card(*state, (struct replay_options){ .card = "h200" });
    ws_error err;
    ws_attribution *attribution =
        require_non_null(ws_attribute(&(ws_question){ trace, .card = to }, from,
                                      &(ws_explain_options){ .total_time = true }, &err),
                         &err);

    assert_near(attribution->speedup, 1.01, 0.01);
    ws_attribution_free(attribution);
    ws_card_free(to);
    ws_card_free(from);
    ws_trace_free(trace);
}

static double get_non_kernel_us(void **state, struct replay_options options)
{
    ws_trace *trace = open_input("stream");
    ws_card *card = open_card(*state, options);
    ws_error err;
    ws_result *result = require_non_null(
        ws_run(&(ws_question){ trace, .card = card, .blind = options.is_blind }, &err), &err);
    const double non_kernel_us = result->total_us - result->kernel_us;

    ws_result_free(result);
    ws_card_free(card);
    ws_trace_free(trace);
    return non_kernel_us;
}

static void measured_copy_times_apply_on_another_architecture(void **state)
{
    const double captured_us = get_non_kernel_us(state, (struct replay_options){ .card = "h100" });
    const double blind_us =
        get_non_kernel_us(state, (struct replay_options){ "h100", .is_blind = true });

    /* The trace's copy times must differ from the model's. */
    assert_true(fabs(blind_us / captured_us - 1) > 0.1);
    assert_near(get_non_kernel_us(state, (struct replay_options){ .card = "b200" }), captured_us,
                0.01 * captured_us);
    assert_near(get_non_kernel_us(state, (struct replay_options){ "b200", .is_blind = true }),
                blind_us, 0.01 * blind_us);
}

/* At 1 GB/s, the link limits the copies, however fast the captured host was. */
static void a_measured_copy_is_no_faster_than_the_link(void **state)
{
    struct replay_options options = { "b200",
                                      .overrides =
                                          "host.pageable_gbytes_per_s=1 host.gbytes_per_s=1" };
    const double anchored_us = get_non_kernel_us(state, options);

    options.is_blind = true;
    assert_true(anchored_us > 0.99 * get_non_kernel_us(state, options));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(another_card_keeps_the_host_of_the_capture),
        ARENA_TEST(a_captured_launch_cost_applies_unless_the_user_sets_one),
        ARENA_TEST(a_slow_link_limits_pageable_copies_too),
        ARENA_TEST(the_users_values_apply_on_any_card),
        ARENA_TEST(a_calibrated_host_applies_to_sketches_and_to_its_own_device),
        ARENA_TEST(a_copy_bound_program_is_as_fast_on_an_h200),
        ARENA_TEST(measured_copy_times_apply_on_another_architecture),
        ARENA_TEST(a_measured_copy_is_no_faster_than_the_link),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
