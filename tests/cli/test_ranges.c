/* Grouping by NVTX range, and simulation of a single range. */
#include <string.h>

#include "tests/fixtures/waves.h"
#include "traces/format/wst.h"
#include "traces/sketch/sketch.h"
#include "traces/trace.h"

/* Kernel times on n SMs, in ms: ceil(16 / n) outside all ranges, 2 directly in step, 5 ceil(4 / n)
 * in step/mlp, and 2 ceil(32 / n) in step/attention. The copy is outside all ranges. */
static const char *write_model_sketch(void **state)
{
    return write_temp_file(
        *state, "model.yaml",
        arena_printf(*state,
                     "copy_to_device: 100 MB\n---\n%s---\n%srange: step\n---\n"
                     "%srange: step/mlp\n---\n%srange: step/attention\nlaunches: 2\n",
                     format_waves_kernel(*state, 16, 1), format_waves_kernel(*state, 1, 2),
                     format_waves_kernel(*state, 4, 5), format_waves_kernel(*state, 32, 1)));
}

static void a_range_includes_its_nested_ranges(void **state)
{
    const struct csv_table csv =
        CSV(state, "run", write_model_sketch(state), ROUND_CARD, "--by", "range");

    /* On 16 SMs: 1 ms outside all ranges, and 2 + 5 + 4 ms in step. */
    assert_int_equal(csv.row_count, 4);
    assert_string_equal(csv_get_text(&csv, 0, "range"), "");
    assert_near(csv_get_number(&csv, 0, "share"), 1.0 / 12, 0.002);
    assert_string_equal(csv_get_text(&csv, 1, "range"), "step");
    assert_int_equal(csv_get_number(&csv, 1, "launches"), 4);
    assert_near(csv_get_number(&csv, 1, "kernel_us"), 11000, 60);
    assert_near(csv_get_number(&csv, 1, "own_us"), 2000, 20);
    assert_string_equal(csv_get_text(&csv, 3, "range"), "step/attention");
    assert_int_equal(csv_get_number(&csv, 3, "depth"), 1);
    assert_near(csv_get_number(&csv, 3, "kernel_us"), 4000, 40);
}

static void each_launch_has_its_range_path(void **state)
{
    const struct csv_table csv = CSV(state, "run", write_model_sketch(state), ROUND_CARD);

    assert_string_equal(csv_get_text(&csv, 0, "range"), "");
    assert_string_equal(csv_get_text(&csv, 2, "range"), "step/mlp");
}

static void a_sweep_gives_each_ranges_loss_and_knee(void **state)
{
    const char *path = write_model_sketch(state);
    const struct csv_table csv =
        CSV(state, "sweep", path, ROUND_CARD, "--sms", "2,4,16,32,64", "--by", "range");
    const char *text = OUTPUT(state, "sweep", path, ROUND_CARD, "--sms", "2,16", "--by", "range");

    /* From 16 SMs to 2, the time outside all ranges grows by 7 ms, mlp by 5 and attention by 28. */
    assert_near(csv_get_number(&csv, 0, "lost_us"), 7000, 50);
    assert_near(csv_get_number(&csv, 1, "lost_us"), 33000, 200);
    assert_int_equal(csv_get_number(&csv, 2, "knee_sms"), 4);
    assert_int_equal(csv_get_number(&csv, 3, "knee_sms"), 32);
    assert_contains(text, "\nstep ");
    assert_contains(strstr(text, "\nstep "), "\n  attention ");
    assert_contains(strstr(text, "\n  attention "), " 70% "); /* 28 of 40 */
    assert_contains(strstr(text, "\n  attention "), "\n  mlp ");
    assert_contains(strstr(text, "\n  mlp "), "\n(in no range) ");
}

static void fit_groups_by_range(void **state)
{
    /* 8 SMs take 2 + 2 + 5 + 8 ms, which is within 50% of 12; 7 SMs take 3 + 2 + 5 + 10. */
    const struct csv_table csv = CSV(state, "fit", write_model_sketch(state), ROUND_CARD,
                                     "--within", "50%", "--by", "range");

    assert_int_equal(csv_get_number(&csv, 3, "sms"), 8);
    assert_near(csv_get_number(&csv, 3, "lost_us"), 4000, 40);
}

static void a_pattern_selects_launches_and_copies(void **state)
{
    const char *path = write_model_sketch(state);
    const struct csv_table step =
        CSV(state, "sweep", path, ROUND_CARD, "--sms", "16", "--range", "step");

    assert_near(csv_get_number(&step, 0, "kernel_us"), 11000, 60);
    assert_near(csv_get_number(&step, 0, "total_us"), 11000, 100);
    assert_int_equal(CSV(state, "run", path, "--range", "s*/att").row_count, 2);
    /* The summary names the range, so that its time is not mistaken for the program's. */
    assert_contains(OUTPUT(state, "run", path, "--range", "mlp"), " (mlp) takes ");
    assert_contains(OUTPUT(state, "fit", path, ROUND_CARD, "--range", "mlp"), " (mlp) needs ");
    /* --blocks needs a single grid shape: the selected launches have one, and the program four. */
    assert_int_equal(CSV(state, "run", path, "--range", "mlp", "--blocks", "8").row_count, 1);
    assert_int_equal(
        CSV(state, "sweep", path, path, "--split", "--sms", "8", "--range", "mlp").row_count, 2);
}

static void identical_launches_may_be_in_different_ranges(void **state)
{
    const char *text = arena_printf(*state, "%slaunches: 30\n", format_waves_kernel(*state, 1, 1));
    const char *path = get_temp_path(*state, "steps.wst");
    struct nvtx_range ranges[] = { { "", 0 }, { "last", 1 } };
    struct error err;
    struct trace *trace = sketch_parse("steps.yaml", text, strlen(text), &err);

    trace->ranges = ranges;
    trace->range_count = 2;
    trace->nodes[29].range_number = 2;
    assert_true(wst_write(trace, path, &err));
    trace_free(trace);

    const struct csv_table csv = CSV(state, "run", path, ROUND_CARD, "--range", "last");
    assert_int_equal(csv.row_count, 1);
    assert_string_equal(csv_get_text(&csv, 0, "range"), "(unnamed)/last");
    assert_near(csv_get_number(&csv, 0, "kernel_us"), 1000, 10);
}

static void a_pattern_that_selects_nothing_is_rejected(void **state)
{
    const char *path = write_model_sketch(state);

    assert_refused(WARPSTEP(state, "run", path, "--range", "loss"), 1,
                   "'loss'; the first is in step");
    assert_refused(WARPSTEP(state, "run", path, "--range", "mlp", "--kernel", "x"), 1,
                   "'x' in a range");
    assert_refused(WARPSTEP(state, "run", "stairs", "--range", "a"), 1, "none of its launches");
    assert_contains(WARPSTEP(state, "run", "stairs", "--by", "range").stderr_text,
                    "has no NVTX ranges");
}

static const char *write_sketch_in_range(void **state, const char *range)
{
    return write_temp_file(
        *state, "one.yaml",
        arena_printf(*state, "%srange: %s\n", format_waves_kernel(*state, 1, 1), range));
}

static void a_range_path_with_an_empty_component_is_rejected(void **state)
{
    static const char *const paths[] = { "a//b", "/a", "a/" };

    for (int i = 0; i < 3; i++)
        assert_refused(WARPSTEP(state, "run", write_sketch_in_range(state, paths[i])), 1,
                       "one.yaml:6:8: range should be");
}

static void range_names_are_escaped(void **state)
{
    const char *path =
        write_sketch_in_range(state, arena_printf(*state, "\"=f(%%s)\\e/%0200d\"", 0));
    const char *text = OUTPUT(state, "run", path, "--by", "range");
    const struct csv_table csv = CSV(state, "run", path, "--by", "range");

    assert_contains(text, "\n=f(%s)\\x1b ");
    assert_fits_100_columns(text);
    assert_string_equal(csv_get_text(&csv, 0, "range"), "'=f(%s)\\x1b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_range_includes_its_nested_ranges),
        ARENA_TEST(each_launch_has_its_range_path),
        ARENA_TEST(a_sweep_gives_each_ranges_loss_and_knee),
        ARENA_TEST(fit_groups_by_range),
        ARENA_TEST(a_pattern_selects_launches_and_copies),
        ARENA_TEST(identical_launches_may_be_in_different_ranges),
        ARENA_TEST(a_pattern_that_selects_nothing_is_rejected),
        ARENA_TEST(a_range_path_with_an_empty_component_is_rejected),
        ARENA_TEST(range_names_are_escaped),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
