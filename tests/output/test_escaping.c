/* Names that contain markup, spreadsheet formulas or terminal escape sequences are escaped in every
 * output. */
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/text.h"
#include "cli/command.h"
#include "tests/cli_support.h"

static const char *write_special_character_sketch(void **state)
{
    return write_chain_sketch(*state, "k.yaml", "\"=f<\\\"a\\\",'b'>&\\e[2J\\n\"");
}

static void csv_quotes_and_escapes_a_kernel_name(void **state)
{
    const struct csv_table csv = CSV(state, "run", write_special_character_sketch(state));

    assert_string_equal(csv_get_text(&csv, 0, "kernel"), "'=f<\"a\",'b'>&\\x1b[2J\\x0a");
}

static void no_field_starts_a_formula(void **state)
{
    const char *const names[] = { "+1", "-1", "@sum", " =1" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct csv_table csv =
            CSV(state, "run",
                write_chain_sketch(*state, "k.yaml", arena_printf(*state, "'%s'", names[i])));

        assert_string_equal(csv_get_text(&csv, 0, "kernel"), arena_printf(*state, "'%s", names[i]));
    }
}

static void json_preserves_a_kernel_name(void **state)
{
    json_t *rows =
        json_loads(OUTPUT(state, "run", write_special_character_sketch(state), "--format", "json"),
                   0, nullptr);

    assert_string_equal(json_string_value(json_object_get(json_array_get(rows, 0), "kernel")),
                        "=f<\"a\",'b'>&\x1b[2J\n");
    json_decref(rows);
}

static void the_terminal_gets_no_control_characters(void **state)
{
    assert_contains(OUTPUT(state, "run", write_special_character_sketch(state)), "&\\x1b[2J\\x0a ");
    assert_refused(WARPSTEP(state, "run", "\x1b[2J\xff"), 1, "\\x1b[2J\\xff");
}

static void a_long_name_is_truncated_to_the_column_width(void **state)
{
    const char *name = arena_printf(*state, "k%0300d", 0);

    assert_fits_100_columns(OUTPUT(state, "run", write_chain_sketch(*state, "k.yaml", name)));
}

static void a_file_name_is_escaped_in_plots_and_json(void **state)
{
    const char *sketch = write_chain_sketch(*state, "<b> & $(x)\x01\xff.yaml", "k");
    const char *plot = get_temp_path(*state, "plot.svg");
    const char *json =
        OUTPUT(state, "sweep", sketch, "--sms", "1,2", "--plot", plot, "--format", "json");
    const char *svg = read_well_formed_svg(*state, plot);

    assert_contains(json, "\"input\": \"<b> & $(x)\\u0001\\\\xff\"");
    assert_contains(svg, ">&lt;b&gt; &amp; $(x)\\x01\\xff<");
    assert_null(strstr(svg, "<b>"));
}

/* Used as the name of a kernel, a sketch file, a card and a measured workload. */
#define NAME "=<x a=\"1\">,'b'&\x1b"
#define NAME_IN_YAML "\"=<x a=\\\"1\\\">,'b'&\\e\""

enum { TAKES_FORMAT = 1, TAKES_PLOT = 2, WRITES_PAGE = 4, WRITES_JSON = 8, WRITES_CSV = 16 };

struct command_invocation {
    int output_mask;
    const char *const *arguments; /* with WRITES_*, the last is the output file's option */
};

static struct process_result run_with_arguments(struct arena *arena, const char *const *arguments,
                                                const char *option, const char *value)
{
    VEC(const char *) all = {};

    for (; *arguments; arguments++)
        VEC_PUSH(arena, &all, *arguments);
    VEC_PUSH(arena, &all, option);
    VEC_PUSH(arena, &all, value);
    VEC_PUSH(arena, &all, nullptr);

    const struct process_result result = run_warpstep(arena, all.items);
    assert_null(strchr(get_output(result), '\x1b'));
    assert_null(strchr(result.stderr_text, '\x1b'));
    return result;
}

static void assert_plain_csv(struct arena *arena, const char *text)
{
    const struct csv_table csv = csv_read(arena, text);
    double number;

    VEC_FOR_EACH (field, &csv.fields) {
        assert_true(!text_is_formula(*field) || text_parse_number(*field, &number));
        if (strstr(*field, "<x"))
            assert_contains(*field, "=<x a=\"1\">,'b'&");
    }
}

static void assert_is_json(const char *text)
{
    json_t *json = json_loads(text, 0, nullptr);

    assert_non_null(json);
    json_decref(json);
}

static void assert_no_markup(const char *text)
{
    assert_null(strstr(text, "<x"));
    assert_null(strstr(text, "a=\"1\""));
    assert_null(strchr(text, '\x1b'));
}

/* The export has LF line ends and keeps control characters, so csv_read() cannot parse it. */
static void check_invocation(struct arena *arena, const struct command_invocation *invocation)
{
    const char *file = get_temp_path(arena, "output");
    const bool writes = invocation->output_mask & (WRITES_PAGE | WRITES_JSON | WRITES_CSV);

    (void)remove(file);
    run_with_arguments(arena, invocation->arguments, writes ? file : nullptr, nullptr);
    if (invocation->output_mask & WRITES_PAGE)
        assert_no_markup(read_file_text(arena, file));
    if (invocation->output_mask & WRITES_JSON)
        assert_is_json(read_file_text(arena, file));
    if (invocation->output_mask & WRITES_CSV)
        assert_contains(read_file_text(arena, file), "\n\"'=<x a=\"\"1\"\">,'b'&\x1b\",");
    if (invocation->output_mask & TAKES_FORMAT) {
        assert_plain_csv(
            arena, run_with_arguments(arena, invocation->arguments, "--format", "csv").stdout_text);
        assert_is_json(
            run_with_arguments(arena, invocation->arguments, "--format", "json").stdout_text);
    }
    if (invocation->output_mask & TAKES_PLOT) {
        run_with_arguments(arena, invocation->arguments, "--plot", file);
        assert_no_markup(read_well_formed_svg(arena, file));
    }
}

static void names_are_escaped_in_every_output_of_every_command(void **state)
{
    const char *input = write_chain_sketch(*state, NAME ".yaml", NAME_IN_YAML);
    const char *card = write_temp_file(*state, NAME ".yml", "extends: t4\ntitle: " NAME_IN_YAML);
    const char *table = write_temp_file(*state, "t.csv", "blocks,time_us,=<x\x1b\n1,9,1\n2,9,1\n");
    const char *db = get_temp_path(*state, NAME ".db");
    const char *trace = get_temp_path(*state, NAME ".wst");
    const int both = TAKES_FORMAT | TAKES_PLOT;
    const struct command_invocation invocations[] = {
        { 0, ARGUMENTS("import", input, "-o", trace) },
        { 0, ARGUMENTS("import", table, "--db", db, "--name", NAME, "--column", "sms==<x\x1b") },
        { WRITES_CSV, ARGUMENTS("measure", "--db", db, "--export") },
        { both, ARGUMENTS("validate", trace, "--db", db, "--card", card, "--tolerance", "1e9") },
        { TAKES_FORMAT, ARGUMENTS("run", trace, "--card", card) },
        { both,
          ARGUMENTS("sweep", input, trace, "--card", card, "--sms", "1,2", "--kernel", NAME) },
        { both, ARGUMENTS("sweep", input, "--card", card, "--blocks", "1..4") },
        { both, ARGUMENTS("explain", input, "--card", card) },
        { both, ARGUMENTS("explain", input, "--from", card, "--to", "l4") },
        { both, ARGUMENTS("fit", input, "--card", card) },
        { both, ARGUMENTS("amdahl", input, "--card", card) },
        { WRITES_PAGE, ARGUMENTS("report", input, "--card", card, "-o") },
        { WRITES_JSON, ARGUMENTS("timeline", input, "--card", card, "-o") },
        { TAKES_FORMAT, ARGUMENTS("occupancy", "--card", card, "--threads", "32") },
        { TAKES_FORMAT, ARGUMENTS("cards", card) },
        { TAKES_FORMAT, ARGUMENTS("cards", card, "l4") },
    };

    for (size_t i = 0; i < COUNT_OF(invocations); i++)
        check_invocation(*state, &invocations[i]);
    assert_contains(
        run_with_arguments(*state, invocations[3].arguments, "--format", "markdown").stdout_text,
        "| =\\<x a=\"1\"\\>,'b'\\&\\\\x1b |");

    /* Every command must be in `invocations`, unless it needs a GPU or prints no user-supplied
     * name. */
    for (const struct command *const *command = commands; *command; command++) {
        bool is_tested = strstr("capture calibrate examples help", (*command)->name);

        for (size_t i = 0; i < COUNT_OF(invocations); i++)
            is_tested |= strcmp(invocations[i].arguments[0], (*command)->name) == 0;
        if (!is_tested)
            fail_msg("%s is not tested", (*command)->name);
    }
}

static void names_round_trip_through_the_export(void **state)
{
    const char *const names[] = { NAME, "'=1", "'a", "#" };
    const char *table = write_temp_file(*state, "t.csv", "blocks,time_us\n1,9\n");
    const char *db = get_temp_path(*state, "times.db");
    const char *export = get_temp_path(*state, "times.csv");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        OUTPUT(state, "import", table, "--db", db, "--name", names[i]);
        OUTPUT(state, "measure", "--db", db, "--export", export);
        assert_contains(OUTPUT(state, "validate", "stairs", "--db", export, "--name", names[i],
                               "--tolerance", "1e9"),
                        "over 1 point");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(csv_quotes_and_escapes_a_kernel_name),
        ARENA_TEST(no_field_starts_a_formula),
        ARENA_TEST(json_preserves_a_kernel_name),
        ARENA_TEST(the_terminal_gets_no_control_characters),
        ARENA_TEST(a_long_name_is_truncated_to_the_column_width),
        ARENA_TEST(a_file_name_is_escaped_in_plots_and_json),
        ARENA_TEST(names_are_escaped_in_every_output_of_every_command),
        ARENA_TEST(names_round_trip_through_the_export),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
