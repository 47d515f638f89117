#include "output/text.h"
#include "tests/support.h"

static void invalid_utf8_bytes_are_escaped(void **state)
{
    assert_string_equal(text_escape_invalid(*state, "caf\xc3\xa9\n"), "caf\xc3\xa9\n");
    assert_string_equal(text_escape_invalid(*state, "caf\xe9"), "caf\\xe9");
    assert_string_equal(text_escape_invalid(*state, "\xc0\xaf"), "\\xc0\\xaf"); /* overlong */
    assert_string_equal(text_escape_invalid(*state, "\xed\xa0\x80"),
                        "\\xed\\xa0\\x80"); /* surrogate */
    assert_string_equal(text_escape_invalid(*state, "\xf0\x9f\x98"),
                        "\\xf0\\x9f\\x98"); /* truncated */
}

static void control_characters_are_escaped_for_display(void **state)
{
    assert_string_equal(text_make_printable(*state, "a\x1b[2J\tb\x7f"), "a\\x1b[2J\\x09b\\x7f");
    assert_string_equal(text_make_printable(*state, "\xc2\x9b\xef\xbf\xbf"), "\\u009b\\uffff");
}

static void truncation_preserves_utf8_boundaries(void **state)
{
    /* Each of the four characters is two columns wide. A width of 6 leaves 3 columns before the
     * ellipsis, which fit one character. */
    assert_string_equal(text_truncate(*state, "\u884c\u5217\u306e\u7a4d", 8),
                        "\u884c\u5217\u306e\u7a4d");
    assert_string_equal(text_truncate(*state, "\u884c\u5217\u306e\u7a4d", 6), "\u884c...");
}

static void numbers_keep_three_significant_digits(void **state)
{
    assert_string_equal(number_format_decimal(*state, 0.012345), "0.0123");
    assert_string_equal(number_format_decimal(*state, 9.999), "10.0");
    assert_string_equal(number_format_decimal(*state, 1234567.8), "1,234,568");
    assert_string_equal(number_format_count(*state, 1001), "1,001");
    assert_string_equal(text_format_time(*state, 12345), "12.3 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(invalid_utf8_bytes_are_escaped),
        ARENA_TEST(control_characters_are_escaped_for_display),
        ARENA_TEST(truncation_preserves_utf8_boundaries),
        ARENA_TEST(numbers_keep_three_significant_digits),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
