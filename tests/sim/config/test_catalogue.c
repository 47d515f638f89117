/* The shipped cards: finding them, and matching them to captured devices. */
#include <stdlib.h>
#include <string.h>

#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"
#include "tests/support.h"
#include "traces/trace.h"
#include "warpstep/warpstep.h"

static const struct device_properties h100 = { .name = "NVIDIA H100 80GB HBM3",
                                               .architecture = 90,
                                               .sm_count = 132 };

static struct card *open_card(const char *name)
{
    struct error err = { "" };
    struct card *card = card_open(name, &err);

    assert_string_equal(err.message, "");
    return card;
}

static struct card *open_device(const struct device_properties *device)
{
    struct error err = { "" };
    struct card *card = card_open_for_device(device, &err);

    assert_string_equal(err.message, "");
    assert_true(card_matches_device(card, device));
    return card;
}

static void every_shipped_number_has_a_source(void **state)
{
    name_list names = {};
    struct error err;

    assert_true(catalogue_list_cards(*state, &names, &err));
    assert_true(catalogue_list_architectures(*state, &names, &err));
    assert_true(names.count >= 40 + 12 + 21); /* cards, slices, architectures */
    VEC_FOR_EACH (name, &names) {
        struct card *card = open_card(*name);

        for (size_t i = 0; i < card_param_count; i++) {
            const char *source = card_get_source(card, i);

            if (strstr(source, "no source given") || strlen(strchr(source, ':')) < 5)
                fail_msg("%s gives no source for %s", *name, card_params[i].key);
        }
        card_free(card);
    }
}

static void every_field_has_one_row(void **state)
{
    const size_t first = offsetof(struct card, chip);
    const size_t field_count =
        (sizeof(struct card) - first) / 8; /* each is an int64_t or a double */
    int *row_counts = ARENA_NEW(*state, int, field_count);

    for (size_t i = 0; i < card_param_count; i++)
        row_counts[(card_params[i].offset - first) / 8]++;
    for (size_t i = 0; i < field_count; i++)
        assert_int_equal(row_counts[i], 1);
}

static void names_ignore_case_spaces_and_hyphens(void **)
{
    static const char *const cases[][2] = {
        { "GTX 280", "gtx280" }, { "geforce-gtx-280", "gtx280" }, { "NVIDIA H200", "h200" },
        { "SM86", "sm_86" },     { "H100 PCIe", "h100-pcie" },    { "A100 1g.10gb", "a100-1g.10gb" }
    };
    struct error err;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct card *card = open_card(cases[i][0]);

        assert_string_equal(card->name, cases[i][1]);
        card_free(card);
    }
    assert_null(card_open("8800", &err));
    assert_contains(err.message, "unknown card '8800' (near: 8800gt");
    assert_null(card_open("", &err));
    assert_contains(err.message, "`warpstep cards` lists");
}

static void peaks_follow_from_lanes_and_clock(void **)
{
    ws_error err;
    ws_card *card = ws_card_open("gtx280", &err);
    const ws_card_info info = ws_card_describe(card);

    assert_int_equal(info.cores, 240);                 /* 30 x 8 */
    assert_near(info.fp32_gflops, 622.08, 1e-9);       /* 240 x 2 x 1.296 */
    assert_near(info.advertised_gflops, 933.12, 1e-9); /* 240 x 3 x 1.296 */
    assert_near(info.fp64_gflops, 77.76, 1e-9);        /* 30 x 2 x 1.296 */
    ws_card_free(card);
}

static void a_card_reports_its_provenance(void **state)
{
    const char *const cases[][2] = {
        { "h100", "calibrated" },
        { "h200", "calibrated" },
        { "h100-1g.10gb", "data sheet" },
        { "gtx280", "data sheet" },
        { write_temp_file(*state, "what-if.yaml", "extends: h100\nchip.sms: 2"), "data sheet" },
        { write_temp_file(*state, "own.yaml", "extends: sm_86\nchecked_against: my timings"),
          "checked" },
        { write_temp_file(*state, "child.yaml", "extends: own.yaml"), "data sheet" },
    };
    ws_error err;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ws_card *card = ws_card_open(cases[i][0], &err);

        assert_string_equal(ws_card_describe(card).basis, cases[i][1]);
        ws_card_free(card);
    }
}

static void only_a_calibrated_card_claims_measurements(void **state)
{
    name_list names = {};
    struct error err;

    assert_true(catalogue_list_cards(*state, &names, &err));
    VEC_FOR_EACH (name, &names) {
        struct card *card = open_card(*name);

        for (size_t i = 0; !card_get_provenance(card).is_calibrated && i < card_param_count; i++)
            if (strncmp(card_get_source(card, i), "measured", 8) == 0)
                fail_msg("%s claims to have measured %s", *name, card_params[i].key);
        card_free(card);
    }
}

/* A rate that was inherited unscaled from a larger or a smaller chip breaks this order. */
static void every_cards_rates_are_in_order(void **state)
{
    name_list names = {};
    struct error err;

    assert_true(catalogue_list_cards(*state, &names, &err));
    assert_true(catalogue_list_architectures(*state, &names, &err));
    VEC_FOR_EACH (name, &names) {
        struct card *card = open_card(*name);
        const double dram = card->dram.gbytes_per_s * card->dram.read_efficiency;
        const double ports =
            (double)card->chip.sms * card->l1.read_bytes_per_cycle * card->sm.clock_mhz / 1000;

        if (dram > card->l2.gbytes_per_s || card->l2.gbytes_per_s > 25 * dram || dram > ports)
            fail_msg("%s: DRAM gives %g GB/s, L2 %g and the SMs' ports take %g", *name, dram,
                     card->l2.gbytes_per_s, ports);
        if (card->atomics.sectors_per_ns * SECTOR_BYTES > card->l2.gbytes_per_s)
            fail_msg("%s: atomics are faster than reads", *name);
        card_free(card);
    }
}

static void a_mig_slice_has_its_fraction_of_the_memory_system(void **)
{
    struct card *full_card = open_card("h100");
    struct card *slice = open_device(&(struct device_properties){
        .name = "NVIDIA H100 80GB HBM3 MIG 3g.40gb", .architecture = 90, .sm_count = 60 });

    assert_string_equal(slice->name, "h100-3g.40gb");
    assert_int_equal(slice->l2.bytes, 25 << 20);
    assert_near(slice->dram.gbytes_per_s, 3352 / 2.0, 0);
    assert_near(slice->l2.gbytes_per_s / full_card->l2.gbytes_per_s, 0.5, 1e-3);
    assert_near(slice->dram.latency_ns, full_card->dram.latency_ns, 0);
    card_free(slice);
    card_free(full_card);
}

static void a_sketch_gets_the_default_card(void **)
{
    const struct trace sketch = {};
    ws_error err;
    ws_card *card = ws_card_of_trace((const ws_trace *)&sketch, &err);

    assert_string_equal(ws_card_describe(card).name, "h100");
    ws_card_free(card);
}

static void a_device_is_identified_by_name_and_sm_count(void **)
{
    struct device_properties reduced = h100;
    struct card *card = open_device(&h100);
    struct card *h200 = open_card("h200");

    reduced.sm_count = 114;
    assert_string_equal(card->name, "h100");
    assert_false(card_matches_device(card, &reduced));
    assert_false(card_matches_device(card, nullptr));
    assert_false(card_matches_device(h200, &h100));
    card_free(card);
    card_free(h200);

    card = open_device(&reduced);
    assert_int_equal(card->chip.sms, 114);
    card_free(card);
}

static void overrides_keep_the_device_and_its_baseline(void **state)
{
    const char *slow = "extends: h100\nchip.sms: 66\ndram.gbytes_per_s: 1000\n";
    struct card *card = open_card(write_temp_file(*state, "slow.yaml", slow));
    struct error err;

    assert_true(card_set(card, "chip.sms", "7", &err));
    assert_true(card_matches_device(card, &h100));
    /* Anchoring on the file's own 1,000 GB/s would cancel the change. */
    assert_near(card_get_baseline(card)->dram.gbytes_per_s, 3352, 0);
    card_free(card);

    card = open_card(
        write_temp_file(*state, "own.yaml", arena_printf(*state, "%sdevices: [X]", slow)));
    assert_false(card_matches_device(card, &h100));
    assert_true(
        card_matches_device(card, &(struct device_properties){ .name = "X", .sm_count = 66 }));
    assert_near(card_get_baseline(card)->dram.gbytes_per_s, 1000, 0);
    card_free(card);
}

static void an_unlisted_device_extends_its_architecture(void **)
{
    const struct device_properties device = { .name = "Some board",
                                              .architecture = 87,
                                              .sm_count = 41,
                                              .clock_khz = 1695000,
                                              .memory_clock_khz = 7500000,
                                              .memory_bus_bits = 192,
                                              .l2_bytes = 3 << 20,
                                              .threads_per_sm = 1536,
                                              .shared_bytes_per_sm = 164 << 10,
                                              .reserved_shared_bytes = 1024 };
    struct card *base = open_card("sm_86");
    struct card *card = open_device(&device);

    assert_string_equal(card->name, "Some board");
    assert_int_equal(card->chip.architecture, 87);
    assert_int_equal(card->limits.warps, 48);
    assert_int_equal(card->limits.blocks, base->limits.blocks); /* not reported */
    assert_int_equal(card->l2.bytes, 3 << 20);
    assert_near(card->dram.gbytes_per_s, 360, 1e-9); /* 7.5 GHz x 2 edges x 24 bytes */
    /* Half of the architecture's 6 MiB, at its clock. */
    assert_near(card->l2.gbytes_per_s, base->l2.gbytes_per_s / 2, 1e-9);
    assert_int_equal(card->l1.bytes, 192 << 10); /* 128 KiB + (164 - 100) KiB */
    for (size_t i = 0; i < card_param_count; i++)
        assert_true(strncmp(card_get_source(card, i), "measured", 8) != 0);
    card_free(card);
    card_free(base);
}

static void an_unknown_architecture_takes_the_nearest(void **)
{
    /* Each device's capability, and the clock that identifies the file it was built on. */
    static const int cases[][2] = {
        { 53, 1216 }, { 62, 1733 }, { 72, 1530 }, { 110, 1965 }, { 150, 2407 }
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct card *card = open_device(
            &(struct device_properties){ .name = "", .architecture = cases[i][0], .sm_count = 2 });

        assert_near(card->sm.clock_mhz, cases[i][1], 0);
        card_free(card);
    }
}

static void an_invalid_device_is_rejected(void **)
{
    struct error err;

    assert_null(card_open_for_device(
        &(struct device_properties){ .name = "X", .architecture = 90, .sm_count = 5000 }, &err));
    assert_contains(err.message, "cannot describe the captured device, X: chip.sms is 5000");
}

static void an_invalid_warpstep_home_is_an_error(void **state)
{
    struct error err;

    setenv("WARPSTEP_HOME", get_temp_path(*state, ""), 1);
    const struct card *card = card_open("h100", &err);
    unsetenv("WARPSTEP_HOME");
    assert_null(card);
    assert_contains(err.message, "WARPSTEP_HOME is ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_shipped_number_has_a_source),
        ARENA_TEST(every_field_has_one_row),
        ARENA_TEST(names_ignore_case_spaces_and_hyphens),
        ARENA_TEST(peaks_follow_from_lanes_and_clock),
        ARENA_TEST(a_card_reports_its_provenance),
        ARENA_TEST(only_a_calibrated_card_claims_measurements),
        ARENA_TEST(every_cards_rates_are_in_order),
        ARENA_TEST(a_mig_slice_has_its_fraction_of_the_memory_system),
        ARENA_TEST(a_sketch_gets_the_default_card),
        ARENA_TEST(a_device_is_identified_by_name_and_sm_count),
        ARENA_TEST(overrides_keep_the_device_and_its_baseline),
        ARENA_TEST(an_unlisted_device_extends_its_architecture),
        ARENA_TEST(an_unknown_architecture_takes_the_nearest),
        ARENA_TEST(an_invalid_device_is_rejected),
        ARENA_TEST(an_invalid_warpstep_home_is_an_error),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
