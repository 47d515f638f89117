#include "base/os/file.h"
#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"
#include "tests/support.h"
#include "traces/trace.h"
#include "validate/calibrate/calibration.h"

static const struct device_properties device = { .name = "A \"new\" card: #1\\",
                                                 .architecture = 90,
                                                 .sm_count = 114,
                                                 .clock_khz = 1755000,
                                                 .l2_bytes = 40 << 20 };

static const char *get_parameter_source(const struct card *card, const char *key)
{
    struct error err;

    return card_get_source(card, (size_t)(param_find(card_params, key, &err) - card_params));
}

static void measured_values_override_queried_device_properties(void **state)
{
    const char *path = get_temp_path(*state, "card.yaml");
    struct error err;

    assert_true(calibration_write_card(
        &device, "# a curve\t1\t2\nsm.clock_mhz\t1700\ta \"counter\"\n", path, &err));

    struct card *card = card_open(path, &err);
    assert_non_null(card);
    assert_true(card_matches_device(card, &device));
    assert_near(card->sm.clock_mhz, 1700, 0);
    assert_int_equal(card->l2.bytes, 40 << 20);
    assert_string_equal(get_parameter_source(card, "sm.clock_mhz"),
                        "measured: on the A \"new\" card: #1\\, a \"counter\"");
    assert_contains(get_parameter_source(card, "l2.bytes"), "as CUDA described");
    card_free(card);
}

static void invalid_output_preserves_the_existing_file(void **state)
{
    static const char *const cases[][2] = {
        { "sm.clock_mhz\t1700\tx\nsm.colour\t1\tx\n", ":2: " },
        { "sm.clock_mhz\tnan\tx\n", "sm.clock_mhz" },
        { "sm.clock_mhz\t100\tx\nsm.clock_mhz\t200\tx\n", "repeated" },
        { "sm.clock_mhz 1700\n", "tabs" },
        { "# nothing\n", "measured nothing" },
        { "l2.keeps_all_share\t0.9\tx\nl2.keeps_none_share\t0.1\tx\n", "no valid card" },
    };
    const char *path = write_temp_file(*state, "card.yaml", "older");
    struct error err;
    size_t bytes;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(calibration_write_card(&device, cases[i][0], path, &err));
        assert_contains(err.message, cases[i][1]);
        assert_string_equal(file_read(*state, path, 100, &bytes, &err), "older");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(measured_values_override_queried_device_properties),
        ARENA_TEST(invalid_output_preserves_the_existing_file),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
