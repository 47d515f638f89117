/* configs/model.yaml: loading, validation, and its exclusion from the catalogue. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/file.h"
#include "sim/config/catalogue.h"
#include "sim/config/model_loader.h"
#include "tests/support.h"

#define EXPONENT_KEY "l2.duplex_exponent"

/* Sets $WARPSTEP_HOME to a data directory with no files. */
static int set_up_data_directory(void **state)
{
    return arena_setup(state) || mkdir(get_temp_path(*state, "configs"), 0700) ||
           mkdir(get_temp_path(*state, "configs/architectures"), 0700) ||
           setenv("WARPSTEP_HOME", get_temp_path(*state, "."), 1);
}

static int tear_down_data_directory(void **state)
{
    return unsetenv("WARPSTEP_HOME") || arena_teardown(state);
}

#define DATA_DIRECTORY_TEST(test)                                                                  \
    cmocka_unit_test_setup_teardown(test, set_up_data_directory, tear_down_data_directory)

/* Writes the shipped file to the data directory, with `line` instead of the line of `key`. */
static void write_model_file(struct arena *arena, const char *key, const char *line)
{
    struct error err;
    size_t count;
    const char *text = file_read(arena, "configs/model.yaml", 1 << 20, &count, &err);

    assert_non_null(text);

    const char *start = strstr(text, arena_printf(arena, "\n%s:", key));
    assert_non_null(start);
    write_temp_file(arena, "configs/model.yaml",
                    arena_printf(arena, "%.*s\n%s%s", (int)(start - text), text, line,
                                 strchr(start + 1, '\n')));
}

static const char *get_load_error(struct arena *arena, const char *key, const char *line)
{
    struct model_constants model;
    struct error err;

    write_model_file(arena, key, line);
    assert_false(model_constants_load(&model, &err));
    return arena_strdup(arena, err.message);
}

static void a_card_has_the_constants_of_the_data_directory(void **state)
{
    char *architecture_path = realpath("configs/architectures/sm_10.yaml", nullptr);
    struct error err;

    assert_int_equal(
        symlink(architecture_path, get_temp_path(*state, "configs/architectures/sm_10.yaml")), 0);
    free(architecture_path);
    write_model_file(*state, EXPONENT_KEY, EXPONENT_KEY ": [3, unknown]");

    struct card *card = card_open("sm_10", &err);
    assert_non_null(card);
    assert_near(card->model.l2.duplex_exponent, 3, 0);
    card_free(card);
}

static void a_data_directory_without_the_file_uses_the_installed_one(void **)
{
    struct model_constants actual = {};
    struct model_constants expected = {};
    struct error err;

    assert_true(model_constants_load(&actual, &err));
    unsetenv("WARPSTEP_HOME");
    assert_true(model_constants_load(&expected, &err));
    assert_memory_equal(&actual, &expected, sizeof actual);
}

static void invalid_constants_are_rejected(void **state)
{
    static const char *const cases[][2] = {
        { "", EXPONENT_KEY " is missing" },
        { EXPONENT_KEY ": 3", "must be [value, \"source\"]" },
        { EXPONENT_KEY ": [3, a guess]", "must be [value, \"source\"]" },
        { EXPONENT_KEY ": [0, unknown]", "is 0; expected a number from 1 to 16" },
        { "l2.duplex_exponen: [3, unknown]", "did you mean " EXPONENT_KEY },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(get_load_error(*state, EXPONENT_KEY, cases[i][0]), cases[i][1]);
    assert_contains(get_load_error(*state, "l2.full_coverage_fraction",
                                   "l2.full_coverage_fraction: [0, unknown]"),
                    "must be less than l2.full_coverage_fraction (0)");
}

static void every_field_has_a_row(void **)
{
    struct model_constants from_zeroes = {};
    struct model_constants from_ones;
    struct error err;

    /* A field with no row would keep its initial bytes. */
    memset(&from_ones, 0xff, sizeof from_ones);
    assert_true(model_constants_load(&from_zeroes, &err));
    assert_true(model_constants_load(&from_ones, &err));
    assert_memory_equal(&from_zeroes, &from_ones, sizeof from_ones);
}

static void the_file_is_not_a_card_and_its_keys_are_not_card_keys(void **state)
{
    name_list names = {};
    struct error err;

    assert_true(catalogue_list_cards(*state, &names, &err));
    VEC_FOR_EACH (name, &names)
        assert_string_not_equal(*name, "model");
    assert_null(card_open("model", &err));
    assert_contains(err.message, "unknown card 'model'");

    struct card *card = card_open("h100", &err);
    assert_false(card_set(card, EXPONENT_KEY, "3", &err));
    assert_contains(err.message, "unknown key");
    card_free(card);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATA_DIRECTORY_TEST(a_card_has_the_constants_of_the_data_directory),
        DATA_DIRECTORY_TEST(a_data_directory_without_the_file_uses_the_installed_one),
        DATA_DIRECTORY_TEST(invalid_constants_are_rejected),
        ARENA_TEST(every_field_has_a_row),
        ARENA_TEST(the_file_is_not_a_card_and_its_keys_are_not_card_keys),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
