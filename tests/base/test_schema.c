#include <string.h>

#include "base/schema.h"
#include "tests/support.h"

struct link_config {
    int64_t lane_count, mode;
    double latency_ns;
    bool is_duplex;
    const char *label;
    const struct yaml_node *hops;
};

static const char *const modes[] = { "fast", "safe", nullptr };
static const struct param params[] = {
    PARAM_KEYED("lanes", struct link_config, lane_count, 1, 1e6, ""),
    PARAM_ONE_OF(struct link_config, mode, modes, ""),
    PARAM(struct link_config, latency_ns, 0, 100, ""),
    PARAM_KEYED("duplex", struct link_config, is_duplex, 0, 0, ""),
    PARAM(struct link_config, label, 1, 8, ""),
    PARAM(struct link_config, hops, 0, 0, ""),
    {},
};

static bool read_link(void **state, const char *text, struct link_config *link, struct error *err)
{
    const struct yaml_node *documents = yaml_parse(*state, "t.yaml", text, strlen(text), err);

    return schema_read(params, documents->items, link, err);
}

static const char *get_error_message(void **state, const char *text)
{
    struct link_config link = {};
    struct error err;

    assert_false(read_link(state, text, &link, &err));
    return arena_strdup(*state, err.message);
}

static void each_type_is_parsed_and_formatted(void **state)
{
    static const char *const expected[] = { "1000", "safe", "0.1", "true", "east" };
    struct link_config link = {};
    struct error err;
    char text[32];

    assert_true(read_link(
        state, "{Lanes: 1e3, mode: SAFE, latency_ns: .1, duplex: yes, label: east, hops: [a, b]}",
        &link, &err));
    assert_int_equal(link.lane_count, 1000);
    assert_int_equal(link.hops->item_count, 2);
    for (size_t i = 0; i < 5; i++) {
        param_format(&params[i], &link, text, sizeof text);
        assert_string_equal(text, expected[i]);
    }
}

static void a_number_with_trailing_text_or_out_of_range_is_rejected(void **state)
{
    static const char *const values[] = { "13x2", "1,000", "1 000", "2.5", "0", "2e6",
                                          "nan",  "inf",   "1e999", "-1",  "~" };

    assert_string_equal(get_error_message(state, "\nlanes: 13x2"),
                        "t.yaml:2:8: lanes is 13x2; expected a whole number from 1 to 1000000");
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        assert_contains(get_error_message(state, arena_printf(*state, "lanes: %s", values[i])),
                        "expected a whole number");
    assert_contains(get_error_message(state, "latency_ns:"),
                    "latency_ns is empty; expected a number from 0");
}

static void errors_state_the_expected_value(void **state)
{
    assert_contains(get_error_message(state, "mode: slow"), "expected one of fast, safe");
    assert_contains(get_error_message(state, "duplex: maybe"), "expected true or false");
    assert_contains(get_error_message(state, "label: north-east"),
                    "10 bytes long; expected 1 to 8");
    assert_contains(get_error_message(state, "lanes: [1]"),
                    "lanes is a list; expected a single value");
    assert_contains(get_error_message(state, "- lanes"), "is a list; expected a set of");
}

static void an_unknown_key_suggests_the_most_similar_key(void **state)
{
    assert_string_equal(get_error_message(state, "mode: fast\nlnaes: 4"),
                        "t.yaml:2:1: unknown key 'lnaes'; did you mean lanes?");
    assert_contains(get_error_message(state, "latency: 4"), "did you mean latency_ns?");
    assert_contains(get_error_message(state, "colour: red"),
                    "expected one of lanes, mode, latency_ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_type_is_parsed_and_formatted),
        ARENA_TEST(a_number_with_trailing_text_or_out_of_range_is_rejected),
        ARENA_TEST(errors_state_the_expected_value),
        ARENA_TEST(an_unknown_key_suggests_the_most_similar_key),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
