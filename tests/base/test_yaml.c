#include <string.h>

#include "base/yaml.h"
#include "tests/support.h"

static const struct yaml_node *parse_yaml(void **state, const char *text)
{
    struct error err;
    const struct yaml_node *documents = yaml_parse(*state, "t.yaml", text, strlen(text), &err);

    assert_non_null(documents);
    return documents;
}

static const char *get_error_message(void **state, const char *text)
{
    struct error err;

    assert_null(yaml_parse(*state, "t.yaml", text, strlen(text), &err));
    return arena_strdup(*state, err.message);
}

static void nodes_record_their_line_and_column(void **state)
{
    const struct yaml_node *root = parse_yaml(state, "a: 1\nList:\n  - x\n  - [y, z]\n")->items;
    const struct yaml_node *list = yaml_get(root, "list");
    const struct yaml_node *z = &list->items[1].items[1];

    assert_int_equal(list->key_location.line_number, 2);
    assert_string_equal(z->text, "z");
    assert_int_equal(z->location.line_number, 4);
    assert_int_equal(z->location.column_number, 9); /* after the 8 characters of "  - [y, " */
    assert_null(yaml_get(root, "b"));
    assert_null(yaml_get(list, "x"));
}

static void empty_documents_are_omitted(void **state)
{
    assert_int_equal(parse_yaml(state, "# nothing\n")->item_count, 0);
    assert_int_equal(parse_yaml(state, "---\na: 1\n---\n---\nb: 2\n---\n")->item_count, 2);
}

static void utf16_and_crlf_files_are_parsed(void **state)
{
    static const char utf16[] = "\xff\xfe"
                                "a\0:\0 \0x\0\r\0\n\0";
    struct error err;
    const struct yaml_node *wide = yaml_parse(*state, "t.yaml", utf16, sizeof utf16 - 1, &err);

    assert_string_equal(yaml_get(wide->items, "a")->text, "x");
    assert_string_equal(yaml_get(parse_yaml(state, "\xef\xbb\xbfk: x\r\n")->items, "k")->text, "x");
}

static void errors_report_line_and_column(void **state)
{
    assert_string_equal(get_error_message(state, "a: 1\nb: 2\nA: 3\n"),
                        "t.yaml:3:1: A is repeated; it was given on line 1");
    assert_contains(get_error_message(state, "a:\n\tb: 1\n"), "t.yaml:2:1: bad YAML");
    assert_contains(get_error_message(state, "a:\n\tb: 1\n"), "tabs");
    assert_contains(get_error_message(state, "[a]: 1\n"), "t.yaml:1:1: a key is a list");
    assert_contains(get_error_message(state, "a: \"x\\0y\"\n"),
                    "t.yaml:1:4: text must not hold a NUL");
    assert_contains(get_error_message(state, "a: \xe9t\xe9\n"), "t.yaml: not UTF-8");
}

static void an_alias_copies_its_anchor(void **state)
{
    const struct yaml_node *root = parse_yaml(state, "a: &pair [x, y]\nb: *pair\n")->items;

    assert_string_equal(yaml_get(root, "b")->items[1].text, "y");
    assert_contains(get_error_message(state, "a: &loop [*loop]\n"),
                    "t.yaml:1:11: *loop names no anchor");
}

static void exponential_alias_expansion_is_rejected(void **state)
{
    const char *text = "- &n0 [x, x]\n";

    /* Each line doubles the last: 2^40 values in all. */
    for (int i = 1; i < 40; i++)
        text = arena_printf(*state, "%s- &n%d [*n%d, *n%d]\n", text, i, i - 1, i - 1);
    assert_contains(get_error_message(state, text), "more than 1000000 keys and values");
}

static void deep_nesting_is_rejected(void **state)
{
    char *brackets = arena_alloc(*state, 10001, 1);
    const char *aliases = "- &n0 x\n";

    memset(brackets, '[', 10000);
    assert_string_equal(get_error_message(state, brackets),
                        "t.yaml:1:65: nested more than 64 levels deep");
    for (int i = 1; i < 100; i++)
        aliases = arena_printf(*state, "%s- &n%d [*n%d]\n", aliases, i, i - 1);
    assert_contains(get_error_message(state, aliases), "nested more than 64 levels deep");
}

static void a_file_over_the_size_limit_is_rejected(void **state)
{
    struct error err;

    assert_null(yaml_load(*state, "/dev/zero", &err));
    assert_contains(err.message, "/dev/zero: larger than the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(nodes_record_their_line_and_column),
        ARENA_TEST(empty_documents_are_omitted),
        ARENA_TEST(utf16_and_crlf_files_are_parsed),
        ARENA_TEST(errors_report_line_and_column),
        ARENA_TEST(an_alias_copies_its_anchor),
        ARENA_TEST(exponential_alias_expansion_is_rejected),
        ARENA_TEST(deep_nesting_is_rejected),
        ARENA_TEST(a_file_over_the_size_limit_is_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
