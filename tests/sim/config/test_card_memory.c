/* Cards from YAML in memory. */
#include <string.h>

#include "base/yaml.h"
#include "tests/support.h"
#include "warpstep/warpstep.h"

static ws_card *open_text(const char *name, const char *text, ws_error *err)
{
    return ws_card_open_memory(name, text, strlen(text), err);
}

static void a_card_in_memory_equals_the_same_file(void **state)
{
    static const char *const texts[] = { "extends: h100\nchip.sms: [66, \"documented: half\"]",
                                         "extends: sm_86\nl2.bytes: 3145728\ndevices: [X]" };

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        ws_card *file_card = ws_card_open(write_temp_file(*state, "mine.yaml", texts[i]), nullptr);
        ws_card *card = open_text("mine.yaml", texts[i], nullptr);
        ws_parameter expected;
        ws_parameter actual;

        assert_non_null(card);
        assert_string_equal(ws_card_describe(card).name, "mine");
        for (size_t index = 0; ws_card_parameter(file_card, index, &expected); index++) {
            assert_true(ws_card_parameter(card, index, &actual));
            assert_string_equal(actual.value, expected.value);
            assert_string_equal(actual.source, expected.source);
        }
        ws_card_free(card);
        ws_card_free(file_card);
    }
}

static void only_count_bytes_are_read_and_none_is_borrowed(void **)
{
    char name[] = "mine";
    char text[] = "{extends: h100, title: Half, chip.sms: 66}not YAML";
    ws_card *card = ws_card_open_memory(name, text, strlen(text) - strlen("not YAML"), nullptr);

    memset(name, 0, sizeof name);
    memset(text, 0, sizeof text);
    assert_non_null(card);
    assert_string_equal(ws_card_describe(card).name, "mine");
    assert_string_equal(ws_card_describe(card).title, "Half");
    assert_int_equal(ws_card_describe(card).sms, 66);
    ws_card_free(card);
}

static void errors_equal_those_of_the_same_file(void **state)
{
    char *oversized = arena_alloc(*state, YAML_MAX_BYTES + 2, 1);
    const char *const texts[] = {
        "",
        "extends: h100\nchip.sms: 13x2",
        "extends: h10",
        "chip.sms: 2",
        "{extends: h100",
        "blocks: 1\nthreads: 32\nbody: [fp32: 1]",
        memset(oversized, ' ', YAML_MAX_BYTES + 1),
    };

    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const char *path = write_temp_file(*state, "mine.yaml", texts[i]);
        ws_error expected;
        ws_error actual;

        assert_null(ws_card_open(path, &expected));
        assert_null(open_text(path, texts[i], &actual));
        assert_string_equal(actual.message, expected.message);
    }
}

static void no_bytes_is_an_error(void **)
{
    ws_error err;

    assert_null(ws_card_open_memory("upload", nullptr, 0, &err));
    assert_contains(err.message, "upload: holds 0 YAML documents");
}

static void a_card_in_memory_cannot_extend_a_file(void **state)
{
    const char *path = write_temp_file(*state, "base.yaml", "extends: h100");
    ws_error err;

    assert_null(open_text("upload", arena_printf(*state, "extends: %s", path), &err));
    assert_contains(err.message, "upload:1:10: extends is the file ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_card_in_memory_equals_the_same_file),
        ARENA_TEST(only_count_bytes_are_read_and_none_is_borrowed),
        ARENA_TEST(errors_equal_those_of_the_same_file),
        ARENA_TEST(no_bytes_is_an_error),
        ARENA_TEST(a_card_in_memory_cannot_extend_a_file),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
