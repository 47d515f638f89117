#include <math.h>

#include "base/arithmetic.h"
#include "cli/list.h"
#include "tests/support.h"

static const struct list_constraints count_rules = {
    .requires_integers = true, .min = 1, .max = 4096, .max_value_count = 300
};
static const struct list_constraints unrestricted_rules = { .max_value_count = 300 };

/* Returns the values joined by spaces, or the error message. */
static const char *parse_and_join_list(struct arena *arena, const char *text,
                                       const struct list_constraints *rules)
{
    struct value_list list;
    const char *error_message = list_parse(arena, text, rules, &list);
    const char *joined = "";

    if (error_message)
        return error_message;
    VEC_FOR_EACH (value, &list)
        joined = arena_printf(arena, "%s %s", joined, value->text);
    return joined + 1;
}

static void values_and_ranges_keep_their_order(void **state)
{
    assert_string_equal(parse_and_join_list(*state, "30", &count_rules), "30");
    assert_string_equal(parse_and_join_list(*state, "30,8,16", &count_rules), "30 8 16");
    assert_string_equal(parse_and_join_list(*state, "7..7", &count_rules), "7");
    assert_string_equal(parse_and_join_list(*state, "1..3,8..24:8,132", &count_rules),
                        "1 2 3 8 16 24 132");
}

static void a_stepped_range_never_exceeds_its_end(void **state)
{
    assert_string_equal(parse_and_join_list(*state, "8..31:8", &count_rules), "8 16 24");
    assert_string_equal(parse_and_join_list(*state, "1..4:100", &count_rules), "1");
}

static void floating_point_ranges_include_their_end(void **state)
{
    /* In binary, (0.3 - 0.1) / 0.1 is just under 2, and 0.1 + 2 x 0.1 just over 0.3. */
    assert_string_equal(parse_and_join_list(*state, "0.1..0.3:0.1", &unrestricted_rules),
                        "0.1 0.2 0.3");
    assert_string_equal(parse_and_join_list(*state, "1e3..2e3:500", &unrestricted_rules),
                        "1000 1500 2000");
}

static void non_numeric_items_have_no_numeric_value(void **state)
{
    struct value_list list;

    assert_null(list_parse(*state, "round-robin,2.5,13x2", &unrestricted_rules, &list));
    assert_int_equal(list.count, 3);
    assert_true(isnan(list.items[0].number));
    assert_near(list.items[1].number, 2.5, 0);
    assert_true(isnan(list.items[2].number));
}

static void counts_are_plain_digits_in_range(void **state)
{
    const char *const invalid_lists[] = { "0",
                                          "4097",
                                          "-1",
                                          "1.5",
                                          "13x2",
                                          "0x10",
                                          " 8",
                                          "1e3",
                                          "inf",
                                          "..8",
                                          "8..",
                                          "8:2",
                                          "1..1000000000",
                                          "1..2..3",
                                          "99999999999999999999999" };

    for (size_t i = 0; i < COUNT_OF(invalid_lists); i++)
        assert_contains(parse_and_join_list(*state, invalid_lists[i], &count_rules),
                        "not a whole number from 1 to 4,096");
}

static void syntax_errors_are_reported(void **state)
{
    assert_contains(parse_and_join_list(*state, "", &count_rules), "missing");
    assert_contains(parse_and_join_list(*state, "8,,16", &count_rules), "missing");
    assert_contains(parse_and_join_list(*state, "8,", &count_rules), "missing");
    assert_contains(parse_and_join_list(*state, "16..8", &count_rules), "backwards");
    assert_contains(parse_and_join_list(*state, "1..8:0", &count_rules), "step");
    assert_contains(parse_and_join_list(*state, "1..8:", &count_rules), "step");
    assert_contains(parse_and_join_list(*state, "1...8", &unrestricted_rules), "two dots");
    assert_contains(parse_and_join_list(*state, "a..z", &unrestricted_rules),
                    "'a' is not a number");
}

static void the_length_is_checked_before_expanding(void **state)
{
    assert_contains(parse_and_join_list(*state, "1..300", &count_rules), " 299 300");
    assert_contains(parse_and_join_list(*state, "1..300,1", &count_rules), "at most 300 values");
    assert_contains(parse_and_join_list(*state, "0..1e300:1e-300", &unrestricted_rules),
                    "at most 300 values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_and_ranges_keep_their_order),
        ARENA_TEST(a_stepped_range_never_exceeds_its_end),
        ARENA_TEST(floating_point_ranges_include_their_end),
        ARENA_TEST(non_numeric_items_have_no_numeric_value),
        ARENA_TEST(counts_are_plain_digits_in_range),
        ARENA_TEST(syntax_errors_are_reported),
        ARENA_TEST(the_length_is_checked_before_expanding),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
