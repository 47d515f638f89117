#include "tests/cli_support.h"
#include "tests/fixtures/import.h"

static void the_converted_trace_gives_the_same_results_as_its_source(void **state)
{
    const char *list = write_temp_file(*state, "kernelslist.g", "kernel-1.traceg\n");
    const char *output = get_temp_path(*state, "app.wst");

    write_temp_file(
        *state, "kernel-1.traceg",
        ONE_WARP(2, "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x100 4\n0010 ffffffff 0 EXIT 0 0\n"));
    assert_contains(OUTPUT(state, "import", list, "-o", output), "(1 distinct)");

    const struct csv_table before = CSV(state, "run", list);
    const struct csv_table after = CSV(state, "run", output);
    assert_string_equal(csv_get_text(&after, 0, "warp_instructions"), "2");
    assert_string_equal(csv_get_text(&after, 0, "mode"), "blind");
    assert_string_equal(csv_get_text(&after, 0, "cycles"), csv_get_text(&before, 0, "cycles"));
}

static void a_failed_import_preserves_the_existing_trace(void **state)
{
    const char *list = write_temp_file(*state, "kernelslist.g", "kernel-1.traceg\n");
    const char *output = create_stairs_trace(*state, "app.wst");

    assert_refused(WARPSTEP(state, "import", list), 2, "-o FILE");
    assert_refused(WARPSTEP(state, "import", list, "-o", list), 1, "also an input");
    assert_refused(WARPSTEP(state, "import", list, "-o", output), 1, "kernel-1.traceg");
    assert_is_stairs_trace(output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_converted_trace_gives_the_same_results_as_its_source),
        ARENA_TEST(a_failed_import_preserves_the_existing_trace),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
