/* Checks the errors that docs/accuracy.md reports for published timings. The timing files are not
 * part of the project, so all tests but the first are skipped without them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/config/catalogue.h"
#include "tests/cli_support.h"

static const char TIMINGS[] = "../shared/hardware/public";

#define POINTS(state, ...)                                                                         \
    run_public_study(*(state), ARGUMENTS(TIMINGS, "--rows", "--only", __VA_ARGS__))

static struct csv_table run_public_study(struct arena *arena, const char *const *arguments)
{
    if (access(TIMINGS, R_OK) != 0)
        skip();
    return csv_read(arena, get_output(run_warpstep(arena, arguments)));
}

/* Returns the mean absolute error of the rows of `figure`, and asserts that it matches the row of
 * docs/accuracy.md that starts with `label`. */
static double check_documented_mean(void **state, const struct csv_table *csv, const char *figure,
                                    const char *label)
{
    const char *page = read_file_text(*state, "docs/accuracy.md");
    const char *row = strstr(page, arena_printf(*state, "\n| %s", label));
    double total = 0;
    long count = 0;
    char *end;

    for (size_t i = 0; i < csv->row_count; i++)
        if (strcmp(csv_get_text(csv, i, "figure"), figure) == 0) {
            total += fabs(csv_get_number(csv, i, "error_pct"));
            count++;
        }
    assert_non_null(row);
    assert_int_equal(strtol(strstr(row, " | ") + 3, &end, 10), count);
    assert_near(total / (double)count, strtod(end + 3, nullptr), 1);
    return total / (double)count;
}

static void cards_marked_as_checked_are_the_compared_cards(void **state)
{
    const char *compared = read_file_text(*state, "validate/public/cards.csv");
    name_list names = {};
    struct error err;

    assert_true(catalogue_list_cards(*state, &names, &err));
    VEC_FOR_EACH (name, &names) {
        struct card *card = card_open(*name, &err);

        assert_int_equal(card_get_provenance(card).validation_source != nullptr,
                         count_occurrences(compared, arena_printf(*state, ",%s,", *name)));
        card_free(card);
    }
}

static void bandwidth_against_occupancy_is_within_15_percent(void **state)
{
    const struct csv_table csv = POINTS(state, "occupancy");

    assert_true(check_documented_mean(state, &csv, "occupancy", "Stream bandwidth") < 15);
}

static void the_geforce_cards_are_within_15_percent(void **state)
{
    const struct csv_table as_run = POINTS(state, "geforce");
    const struct csv_table as_listed = POINTS(state, "geforce", "--as-listed");

    assert_true(check_documented_mean(state, &as_run, "geforce", "Six textbook kernels") < 15);
    check_documented_mean(state, &as_listed, "geforce", "The same with the catalogue's");
}

static void large_scans_are_within_20_percent_and_thrust_is_fastest(void **state)
{
    const struct csv_table scans = POINTS(state, "scans");
    const struct csv_table compaction = POINTS(state, "compaction");

    assert_true(check_documented_mean(state, &scans, "scans", "Naive and work-efficient") < 20);
    check_documented_mean(state, &scans, "thrust scans", "Thrust's scan");
    check_documented_mean(state, &scans, "small scans", "All three scans");
    check_documented_mean(state, &compaction, "compaction", "Stream compaction");
    /* Each size has a row for the naive scan, the work-efficient one and Thrust's. */
    for (size_t i = 0; i < scans.row_count; i++)
        if (i % 3 > 0 && csv_get_number(&scans, i, "size") >= 1 << 21)
            assert_true(csv_get_number(&scans, i, "simulated") <
                        csv_get_number(&scans, i - 1, "simulated"));
}

static void each_reduction_is_faster_than_the_one_before(void **state)
{
    const struct csv_table csv = POINTS(state, "reductions");

    check_documented_mean(state, &csv, "reductions", "Seven reductions");
    for (size_t i = 1; i < csv.row_count; i++) {
        assert_true(csv_get_number(&csv, i, "measured") < csv_get_number(&csv, i - 1, "measured"));
        assert_true(csv_get_number(&csv, i, "simulated") <
                    csv_get_number(&csv, i - 1, "simulated"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(cards_marked_as_checked_are_the_compared_cards),
        ARENA_TEST(bandwidth_against_occupancy_is_within_15_percent),
        ARENA_TEST(the_geforce_cards_are_within_15_percent),
        ARENA_TEST(large_scans_are_within_20_percent_and_thrust_is_fastest),
        ARENA_TEST(each_reduction_is_faster_than_the_one_before),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
