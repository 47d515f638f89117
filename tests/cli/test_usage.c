#include <string.h>

#include "cli/command.h"
#include "tests/cli_support.h"

static void help_covers_every_command_and_option(void **state)
{
    const char *overview = OUTPUT(state, "--help");

    assert_string_equal(OUTPUT(state, "help"), overview);
    assert_fits_100_columns(overview);
    for (const struct command *const *command = commands; *command; command++) {
        const char *help = OUTPUT(state, "help", (*command)->name);

        assert_contains(overview, (*command)->summary);
        assert_string_equal(OUTPUT(state, (*command)->name, "--help"), help);
        assert_contains(help, "Examples:\n  warpstep ");
        assert_fits_100_columns(help);
        if (strstr(help, "\nINPUT is a"))
            assert_contains((*command)->usage, "INPUT");
        for (int id = 0; id < OPTION_COUNT; id++)
            if (syntax_has_option(&(*command)->syntax, id))
                assert_contains(help, arena_printf(*state, "--%s ", option_table[id].name));
    }
}

static void a_long_option_is_printed_on_a_separate_line(void **state)
{
    assert_contains(
        OUTPUT(state, "help", "measure"),
        "  --only tuning|check|steps|frameworks|frameworks-tuning|frameworks-check\n   ");
}

static void the_manual_lists_every_command_and_option(void **state)
{
    const char *manual = read_file_text(*state, "docs/commands.md");

    for (const struct command *const *command = commands; *command; command++)
        assert_contains(manual, arena_printf(*state, "`%s", (*command)->name));
    for (int id = 0; id < OPTION_COUNT; id++)
        assert_contains(manual, arena_printf(*state, "--%s", option_table[id].name));
}

static void the_printed_version_matches_the_library(void **state)
{
    assert_string_equal(OUTPUT(state, "--version"),
                        arena_printf(*state, "warpstep %s\n", ws_version()));
}

static void no_arguments_print_the_overview_as_an_error(void **state)
{
    const struct process_result result = WARPSTEP(state, nullptr);

    assert_int_equal(result.exit_status, 2);
    assert_contains(result.stderr_text, "Commands:");
}

static void invalid_usage_exits_with_status_2(void **state)
{
    assert_refused(WARPSTEP(state, "swoop"), 2, "no command 'swoop'");
    assert_refused(WARPSTEP(state, "help", "swoop"), 2, "no command 'swoop'");
    assert_refused(WARPSTEP(state, "run"), 2, "expected run INPUT");
    assert_refused(WARPSTEP(state, "run", "stairs", "more"), 2, "'more' is one argument too many");
    assert_refused(WARPSTEP(state, "run", "stairs", "--plot", "a.svg"), 2, "no option --plot");
    assert_refused(WARPSTEP(state, "run", "stairs", "-x"), 2, "no option -x");
    assert_refused(WARPSTEP(state, "run", "stairs", "--sms"), 2, "--sms needs a value");
    assert_refused(WARPSTEP(state, "run", "stairs", "--sms", "1,2"), 2, "not a list");
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--sms", "4-16"), 2, "written 1..8");
    assert_refused(WARPSTEP(state, "run", "stairs", "--sms=1", "--sms=2"), 2, "twice");
    assert_refused(WARPSTEP(state, "run", "stairs", "--blind=no"), 2, "takes no value");
    assert_refused(WARPSTEP(state, "run", "stairs", "--format", "xml"), 2, "table|csv|json");
    assert_refused(WARPSTEP(state, "run", "stairs", "--set", "sm.clock_mhz"), 2, "KEY=VALUE");
    assert_refused(WARPSTEP(state, "occupancy", "--card", "h100"), 2, "--threads");
}

static void oversized_sweeps_are_rejected(void **state)
{
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--sms", "1..1000000000"), 2, "1 to 4,096");
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--blocks", "1..1000000000"), 2,
                   "at most 100,000");
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--blocks", "1..1000", "--sms", "1..101"), 2,
                   "101,000 points");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(help_covers_every_command_and_option),
        ARENA_TEST(a_long_option_is_printed_on_a_separate_line),
        ARENA_TEST(the_manual_lists_every_command_and_option),
        ARENA_TEST(the_printed_version_matches_the_library),
        ARENA_TEST(no_arguments_print_the_overview_as_an_error),
        ARENA_TEST(invalid_usage_exits_with_status_2),
        ARENA_TEST(oversized_sweeps_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
