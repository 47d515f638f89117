/* Text, plots, reports and verdicts, through the public API. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <warpstep/document.h>

#include "base/os/process.h"
#include "tests/fixtures/two_kernels.h"

static void a_document_outlives_its_result_and_defines_the_mode_in_its_plot(void **state)
{
    const ws_question input = open_two_kernels(*state);
    const ws_fit_goal goal = ws_fit_make_goal(input.trace, 0, 0, 4, false);
    ws_fit *fit = ws_fit_run(&input, &goal, nullptr, nullptr);
    ws_document *document = ws_document_new(&(ws_document_options){ .has_plot = true });

    assert_true(ws_document_add_fit(document, &input, fit, nullptr));
    ws_fit_free(fit);
    free_question(&input);

    const ws_bytes svg = ws_document_get_file(document);
    assert_contains(ws_document_get_text(document).data, "two needs 16 SMs");
    assert_int_equal(strlen(svg.data), svg.byte_count);
    assert_contains(svg.data, ">Blind: the simulation alone");
    assert_null(strstr(svg.data, "Anchored"));
    ws_document_free(document);
}

static void a_report_has_a_section_for_each_analysis_and_no_command_lines(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_document *document = ws_document_new(nullptr);

    assert_true(ws_document_add_report(document, &(ws_report_options){ &input, .input_count = 1 },
                                       nullptr));

    const char *html = ws_document_get_file(document).data;
    assert_contains(html, "<h1>Report on two</h1>");
    assert_contains(html, ">What limits it</h3>");
    /* The sweep ends at 2 x 16 SMs, the first count that runs `wide` in one wave. */
    assert_contains(html, "two keeps gaining up to 32 SMs");
    assert_contains(html, "two needs 16 SMs");
    assert_null(strstr(html, "<p class=\"command\">"));
    ws_document_free(document);
    free_question(&input);
}

static void cancel_on_progress(void *token, size_t, size_t)
{
    ws_cancel_token_set(token);
}

static void a_cancelled_report_has_no_file(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_cancel_token *token = ws_cancel_token_new();
    const ws_report_options options = { &input, 1,
                                        .sweep_options = { 1, cancel_on_progress, token, token } };
    ws_document *document = ws_document_new(nullptr);
    ws_error err;

    assert_false(ws_document_add_report(document, &options, &err));
    assert_string_equal(err.message, "cancelled");
    assert_int_equal(ws_document_get_file(document).byte_count, 0);
    ws_document_free(document);
    ws_cancel_token_free(token);
    free_question(&input);
}

static void a_result_from_a_sweep_or_a_failure_is_refused(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_sweep *sweep = ws_sweep_run(&input, 1, nullptr);
    ws_document *document = ws_document_new(nullptr);
    ws_error err;

    assert_false(ws_document_add_result(document, &input, sweep->results, &err));
    assert_contains(err.message, "lists no launches");
    assert_false(
        ws_document_add_result(document, &input, &(ws_result){ .failure = "cause" }, &err));
    assert_string_equal(err.message, "cause");
    assert_int_equal(ws_document_get_text(document).byte_count, 0);
    ws_document_free(document);
    ws_sweep_free(sweep);
    free_question(&input);
}

static void a_result_with_no_groups_lists_its_launches(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_result *result = ws_run(&input, nullptr);
    ws_document *document =
        ws_document_new(&(ws_document_options){ WS_FORMAT_CSV, .lists_groups = true });

    assert_true(ws_document_add_result(document, &input, result, nullptr));
    assert_contains(ws_document_get_text(document).data, "\r\nnarrow,4,");
    ws_document_free(document);
    ws_result_free(result);
    free_question(&input);
}

static void a_verdict_passes_only_if_the_mean_error_is_within_the_tolerance(void **)
{
    ws_error err;
    ws_validation *validation =
        require_non_null(ws_validate(&(ws_validate_options){ .name = "compute" }, &err), &err);
    const ws_verdict verdict = ws_validation_compute_verdict(validation, nullptr, 0);
    const double mean_pct = verdict.checks[0].errors.mean_pct;
    const ws_verdict strict = ws_validation_compute_verdict(validation, nullptr, 0.99 * mean_pct);
    ws_document *document = ws_document_new(nullptr);

    assert_near(verdict.tolerance_pct, 10, 0);
    assert_int_equal(verdict.check_count, 1);
    assert_true(verdict.checks[0].is_anchored);
    assert_true(ws_validation_compute_verdict(validation, nullptr, mean_pct).has_passed);
    assert_false(strict.has_passed);
    assert_false(ws_document_add_validation(document, validation, &strict, &err));
    assert_contains(err.message, "outside the tolerance");
    ws_document_free(document);
    ws_validation_free(validation);
}

/* The CSV rows, plot and timeline of the fixture, concatenated. */
static const char *render_all_formats(struct arena *arena)
{
    const ws_question input = open_two_kernels(arena);
    ws_timeline *timeline = ws_timeline_run(&input, nullptr);
    ws_document *law = ws_document_new(&(ws_document_options){ WS_FORMAT_CSV, .has_plot = true });
    ws_document *trace = ws_document_new(nullptr);

    ws_document_add_law(law, 0.25, (ws_value_list){}, (ws_value_list){});
    ws_document_add_timeline(trace, &input, timeline, "two.json");

    const char *text =
        arena_printf(arena, "%s%s%s", ws_document_get_text(law).data,
                     ws_document_get_file(law).data, ws_document_get_file(trace).data);
    ws_document_free(trace);
    ws_document_free(law);
    ws_timeline_free(timeline);
    free_question(&input);
    return text;
}

static void output_does_not_depend_on_the_locale(void **state)
{
    const char *const command[] = { "localedef", "-i",         "de_DE",
                                    "-f",        "ISO-8859-1", get_temp_path(*state, "comma"),
                                    nullptr };
    const char *expected = render_all_formats(*state);
    struct error err;

    if (!process_run(&(struct process_options){ .command = command }, &err))
        skip(); /* the locale sources are not installed */
    assert_int_equal(setenv("LOCPATH", get_temp_path(*state, "."), 1), 0);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");

    const char *actual = render_all_formats(*state);
    assert_non_null(setlocale(LC_NUMERIC, "C"));
    assert_contains(expected, "0.25,inf,4.000000");
    assert_string_equal(actual, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_document_outlives_its_result_and_defines_the_mode_in_its_plot),
        ARENA_TEST(a_report_has_a_section_for_each_analysis_and_no_command_lines),
        ARENA_TEST(a_cancelled_report_has_no_file),
        ARENA_TEST(a_result_from_a_sweep_or_a_failure_is_refused),
        ARENA_TEST(a_result_with_no_groups_lists_its_launches),
        ARENA_TEST(a_verdict_passes_only_if_the_mean_error_is_within_the_tolerance),
        ARENA_TEST(output_does_not_depend_on_the_locale),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
