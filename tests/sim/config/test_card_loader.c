/* Users' own card files, and changing a loaded card. */
#include <sys/stat.h>

#include "models/policy.h"
#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"
#include "tests/support.h"

static struct card *open_text(void **state, const char *text)
{
    struct error err = { "" };
    struct card *card = card_open(write_temp_file(*state, "mine.yaml", text), &err);

    assert_string_equal(err.message, "");
    return card;
}

static const char *get_load_error(void **state, const char *text)
{
    struct error err;

    assert_null(card_open(write_temp_file(*state, "mine.yaml", text), &err));
    return arena_strdup(*state, err.message);
}

static const char *get_source(const struct card *card, const char *key)
{
    struct error err;

    return card_get_source(card, (size_t)(param_find(card_params, key, &err) - card_params));
}

static void a_file_overrides_the_card_that_it_extends(void **state)
{
    struct card *card = open_text(state, "extends: 8800 GTX\n"
                                         "chip.sms: 4\n"
                                         "sm:\n"
                                         "  clock_mhz: [1188, \"documented: the box\"]\n"
                                         "  policy: greedy-then-oldest\n"
                                         "dram:\n"
                                         "  # gbytes_per_s: 22.4\n");

    assert_string_equal(card->name, "mine");
    assert_string_equal(card->title, "mine");
    assert_int_equal(card->chip.sms, 4);
    assert_int_equal(card->sm.policy, POLICY_GREEDY_OLDEST);
    assert_near(card->sm.clock_mhz, 1188, 0);
    assert_near(card->dram.gbytes_per_s, 86.4, 0);
    assert_string_equal(get_source(card, "sm.clock_mhz"), "documented: the box");
    assert_string_equal(get_source(card, "chip.sms"), "estimated: no source given");
    card_free(card);
}

static void extends_is_relative_to_the_directory_of_the_file(void **state)
{
    assert_int_equal(mkdir(get_temp_path(*state, "lab"), 0700), 0);
    write_temp_file(*state, "lab/base.yaml", "extends: sm_86\nchip.sms: 28\nchip.watts: 170");
    write_temp_file(*state, "lab/next.yaml", "extends: base.yaml\nchip.sms: 30");

    struct card *card = open_text(state, "extends: lab/next.yaml");
    assert_int_equal(card->chip.architecture, 86);
    assert_int_equal(card->chip.sms, 30);
    assert_near(card->chip.watts, 170, 0);
    card_free(card);
}

static void a_measured_source_becomes_an_estimate_on_another_architecture(void **state)
{
    write_temp_file(*state, "base.yaml",
                    "extends: sm_86\nsm.branch_cycles: [9, \"measured: a loop\"]");

    struct card *same = open_text(state, "extends: base.yaml\nchip.sms: 2");
    struct card *other = open_text(state, "extends: base.yaml\nchip.architecture: 89");
    assert_string_equal(get_source(same, "sm.branch_cycles"), "measured: a loop");
    assert_string_equal(get_source(other, "sm.branch_cycles"),
                        "estimated: measured on another chip: a loop");
    card_free(same);
    card_free(other);
}

static void a_new_cards_rates_follow_its_size(void **state)
{
    static const struct {
        const char *lines;
        double read_gbytes_per_s, write_gbytes_per_s, same_address_ns;
    } cases[] = {
        /* A quarter of the L2 at twice the clock: half the rates, and half the time. */
        { "l2.bytes: 1e6\nsm.clock_mhz: 2000\ndevices: [Y]", 1000, 400, 2 },
        { "l2.gbytes_per_s: 500\ndevices: [Y]", 500, 200, 4 },
        { "l2.bytes: 2e6\nl2.write_gbytes_per_s: 777\ndevices: [Y]", 1000, 777, 4 },
        /* A hundredth of the L2 would give 20 GB/s, less than DRAM's 250. */
        { "l2.bytes: 4e4\ndevices: [Y]", 250, 100, 4 },
        /* With no L2, they follow DRAM. */
        { "l2.bytes: 0\ndram.gbytes_per_s: 125\ndevices: [Y]", 1000, 400, 4 },
        /* A file without `devices` changes only the parameters that it gives. */
        { "l2.bytes: 1e6\nsm.clock_mhz: 2000", 2000, 800, 4 },
    };

    write_temp_file(*state, "x.yaml",
                    "{extends: sm_86, devices: [X], sm.clock_mhz: 1000, dram.gbytes_per_s: 250,\n"
                    " l2: {bytes: 4e6, gbytes_per_s: 2000, write_gbytes_per_s: 800},\n"
                    " atomics: {sectors_per_ns: 20, same_address_ns: 4}}");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct card *card =
            open_text(state, arena_printf(*state, "extends: x.yaml\n%s", cases[i].lines));

        assert_near(card->l2.gbytes_per_s, cases[i].read_gbytes_per_s, 0);
        assert_near(card->l2.write_gbytes_per_s, cases[i].write_gbytes_per_s, 0);
        assert_near(card->atomics.sectors_per_ns, cases[i].read_gbytes_per_s / 100, 0);
        assert_near(card->atomics.same_address_ns, cases[i].same_address_ns, 0);
        card_free(card);
    }
}

static void a_card_that_extends_an_architecture_scales_its_rates(void **state)
{
    struct card *base = open_text(state, "extends: sm_86");
    struct card *card = open_text(state, "extends: sm_86\nl2.bytes: 3145728"); /* half */

    assert_near(card->l2.gbytes_per_s / base->l2.gbytes_per_s, 0.5, 1e-3);
    assert_string_equal(get_source(card, "l2.gbytes_per_s"),
                        "estimated: that of sm_86, scaled by L2 bytes x clock");
    card_free(card);
    card_free(base);
}

static void invalid_extends_is_rejected(void **state)
{
    write_temp_file(*state, "other.yaml", "extends: ./mine.yaml");
    assert_contains(get_load_error(state, "extends: other.yaml"),
                    "other.yaml:1:10: extends forms a cycle");
    assert_contains(get_load_error(state, "extends: gone.yaml"), "mine.yaml:1:10: cannot read");
    assert_contains(get_load_error(state, "extends: h10"), "mine.yaml:1:10: unknown card 'h10'");
    assert_contains(get_load_error(state, "extend: h100"), "did you mean extends?");
    for (int i = 0; i < 40; i++)
        write_temp_file(*state, arena_printf(*state, "%d.yaml", i),
                        arena_printf(*state, "extends: %d.yaml", i + 1));
    assert_contains(get_load_error(state, "extends: 0.yaml"), "more than 32 files deep");
}

static void errors_give_their_location(void **state)
{
    assert_contains(get_load_error(state, "extends: h100\nchip:\n  sms: 13x2"),
                    "mine.yaml:3:8: chip.sms is 13x2; expected a whole number from 1 to 4096");
    assert_contains(get_load_error(state, "extends: h100\nsms: 2"),
                    "mine.yaml:2:1: unknown key 'sms'; did you mean chip.sms?");
    assert_contains(get_load_error(state, "extends: h100\nchip.sms: 2\nchip: {sms: 3}"),
                    "mine.yaml:3:8: chip.sms is repeated; it was given on line 2");
    assert_contains(get_load_error(state, "extends: h100\nchip.sms: [2, a guess]"),
                    "mine.yaml:2:11: chip.sms must be a value, or [value, \"source\"]");
    assert_contains(get_load_error(state, "extends: h100\ndram: 900"),
                    "mine.yaml:2:7: dram is a single");
    assert_contains(get_load_error(state, "chip.sms: 2"),
                    "no value for chip.architecture, chip.sm_step");
    assert_contains(get_load_error(state, "# to do"), "mine.yaml: holds 0 YAML documents");
}

static void cross_field_constraints_are_checked(void **state)
{
    static const char *const cases[][2] = {
        { "{extends: h100, limits.warps: 65, sm.schedulers: 1}", "at most 64 warps" },
        { "{extends: h100, l2: {keeps_all_share: 2, keeps_none_share: 1}}", "must not exceed" },
        { "{extends: h100, l1.bytes: 1024}", "cannot hold limits.shared_bytes" },
        { "{extends: h100, shared.banks: 24}", "expected a power of two" },
        { "{extends: h100, fp64.lanes: 1e-30}", "expected 0 for no such unit" },
        { "{extends: h100, fp32.lanes: 0}", "fp32.lanes is 0" },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(get_load_error(state, cases[i][0]), cases[i][1]);
}

static void set_changes_one_copy_or_nothing(void **state)
{
    struct card *card = open_text(state, "extends: sm_10");
    struct card *copy = card_copy(card);
    struct error err;

    assert_true(card_set(copy, "DRAM.gbytes_per_s", "1e3", &err));
    assert_near(card->dram.gbytes_per_s, 86.4, 0);
    assert_ptr_equal(card_get_baseline(copy), card_get_baseline(card));
    card_free(card);

    assert_near(copy->dram.gbytes_per_s, 1000, 0);
    assert_near(card_get_baseline(copy)->dram.gbytes_per_s, 86.4, 0);
    assert_string_equal(get_source(copy, "dram.gbytes_per_s"), "estimated: set for this run");
    assert_false(card_set(copy, "limits.warps", "65", &err)); /* on one scheduler */
    assert_int_equal(copy->limits.warps, 24);
    assert_false(card_set(copy, "sm.clock", "1", &err));
    assert_string_equal(err.message, "unknown key 'sm.clock'; did you mean sm.clock_mhz?");
    card_free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_file_overrides_the_card_that_it_extends),
        ARENA_TEST(extends_is_relative_to_the_directory_of_the_file),
        ARENA_TEST(a_measured_source_becomes_an_estimate_on_another_architecture),
        ARENA_TEST(a_new_cards_rates_follow_its_size),
        ARENA_TEST(a_card_that_extends_an_architecture_scales_its_rates),
        ARENA_TEST(invalid_extends_is_rejected),
        ARENA_TEST(errors_give_their_location),
        ARENA_TEST(cross_field_constraints_are_checked),
        ARENA_TEST(set_changes_one_copy_or_nothing),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
