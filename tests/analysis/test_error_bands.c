#include <math.h>

#include "analysis/error_bands.h"
#include "sim/config/catalogue.h"
#include "tests/support.h"

#define H100 "NVIDIA H100 80GB HBM3"

static const char bands_csv[] =
    "programs,question,captured_device,min_captured_sms,card,min_sms,max_sms,error_pct\n"
    "cuda,fewer-sms," H100 ",132,h100,8,132,1\n"
    "cuda,more-sms," H100 ",30,h100,30,132,2\n"
    "cuda,other-card," H100 ",132,h200,30,132,3\n"
    "cuda,blind," H100 ",132,h100,8,132,4\n"
    "frameworks,fewer-sms," H100 ",132,h100,16,132,5\n";

/* The zero value describes one launch that was captured on a full H100 and is simulated on an
 * H100. */
struct band_test_case {
    int64_t sm_count;
    const char *card_name, *clock_mhz, *captured_device;
    int32_t captured_sm_count;
    enum op_class op;
    bool is_timing_only, has_note, has_unknown_instructions, is_sketch;
    struct simulation_request request;
};

static double get_band_pct(struct arena *arena, struct band_test_case test_case)
{
    const struct error_band_table bands =
        error_bands_read(arena, write_temp_file(arena, "bands.csv", bands_csv));
    struct device_properties device = {
        test_case.captured_device ? test_case.captured_device : H100, .architecture = 90,
        .sm_count = 132,
        .granted_sm_count = test_case.captured_sm_count ? test_case.captured_sm_count : 132
    };
    struct instruction instruction = { .op = test_case.op };
    struct kernel kernel = { .code = &instruction, .instruction_count = 1 };
    struct launch launch = { .is_timing_only = test_case.is_timing_only };
    const struct trace trace = { .device = test_case.is_sketch ? nullptr : &device,
                                 .kernels = &kernel,
                                 .kernel_count = 1,
                                 .launches = &launch,
                                 .launch_count = 1,
                                 .note_count = test_case.has_note };
    const struct simulation_result result = { .sm_count = test_case.sm_count,
                                              .is_anchored = !test_case.request.is_blind,
                                              .has_unknown_instructions =
                                                  test_case.has_unknown_instructions };
    struct error err;
    struct card *card = card_open(test_case.card_name ? test_case.card_name : "h100", &err);

    assert_non_null(card);
    assert_true(!test_case.clock_mhz || card_set(card, "sm.clock_mhz", test_case.clock_mhz, &err));
    test_case.request.trace = &trace;
    test_case.request.card = card;

    const double pct = error_bands_find_pct(&bands, &test_case.request, &result);
    card_free(card);
    return pct;
}

#define BAND(state, ...) get_band_pct(*(state), (struct band_test_case){ .sm_count = __VA_ARGS__ })
#define assert_no_band(state, ...) assert_true(isnan(BAND(state, __VA_ARGS__)))

static void each_request_kind_has_its_own_band(void **state)
{
    assert_near(BAND(state, 8), 1, 0);
    assert_near(BAND(state, 132), 1, 0);
    assert_near(BAND(state, 132, .captured_sm_count = 30), 2, 0);
    assert_near(BAND(state, 30, .card_name = "h200"), 3, 0);
    assert_near(BAND(state, 8, .request.is_blind = true), 4, 0);
    assert_near(BAND(state, 16, .op = OP_TENSOR), 1, 0);
    assert_near(BAND(state, 16, .op = OP_WARPGROUP_MMA), 5, 0);
}

static void sm_counts_outside_the_measured_range_have_no_band(void **state)
{
    assert_no_band(state, 7);
    assert_no_band(state, 133);
    assert_no_band(state, 7, .request.is_blind = true);
    assert_no_band(state, 29, .card_name = "h200");
    assert_no_band(state, 15, .op = OP_WARPGROUP_MMA);
    assert_no_band(state, 132, .captured_sm_count = 8);
    assert_no_band(state, 16, .captured_sm_count = 30);
}

static void cards_that_were_not_measured_have_no_band(void **state)
{
    const char *invented =
        write_temp_file(*state, "invented.yaml", "extends: h100\nchip.sms: 64\n");
    /* This card file declares the captured device's name. */
    const char *edited = write_temp_file(
        *state, "edited.yaml", "extends: h100\ndevices: [" H100 "]\ndram.gbytes_per_s: 99\n");

    assert_no_band(state, 16, .card_name = "h100-1g.10gb");
    assert_no_band(state, 132, .card_name = "h100-7g.80gb");
    assert_no_band(state, 64, .card_name = "h100-pcie");
    assert_no_band(state, 64, .card_name = invented);
    assert_no_band(state, 64, .card_name = edited);
    assert_no_band(state, 64, .clock_mhz = "1000");
    assert_no_band(state, 8, .card_name = "gtx280", .request.is_blind = true);
    assert_no_band(state, 64, .captured_device = "NVIDIA H100 PCIe");
}

static void request_kinds_that_were_not_measured_have_no_band(void **state)
{
    assert_no_band(state, 64, .request.scales_memory = true);
    assert_no_band(state, 64, .request.block_count = 5);
    assert_no_band(state, 64, .request.kernel_pattern = "scan");
    assert_no_band(state, 64, .request.is_exact = true);
    assert_no_band(state, 64, .card_name = "h200", .request.is_blind = true);
    assert_no_band(state, 132, .card_name = "h200", .captured_sm_count = 30);
    assert_no_band(state, 132, .op = OP_WARPGROUP_MMA, .captured_sm_count = 30);
}

static void incomplete_traces_have_no_band(void **state)
{
    assert_no_band(state, 64, .is_timing_only = true);
    assert_no_band(state, 64, .has_note = true);
    assert_no_band(state, 64, .has_unknown_instructions = true);
    assert_no_band(state, 64, .is_sketch = true, .request.is_blind = true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_request_kind_has_its_own_band),
        ARENA_TEST(sm_counts_outside_the_measured_range_have_no_band),
        ARENA_TEST(cards_that_were_not_measured_have_no_band),
        ARENA_TEST(request_kinds_that_were_not_measured_have_no_band),
        ARENA_TEST(incomplete_traces_have_no_band),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
