#include <string.h>

#include "output/plot/plot.h"
#include "tests/cli_support.h"

#define PLOT(state, ...)                                                                           \
    (OUTPUT(state, "sweep", __VA_ARGS__, "--plot", get_temp_path(*(state), "my plot.svg")),        \
     read_well_formed_svg(*(state), get_temp_path(*(state), "my plot.svg")))

static void an_sm_sweep_plots_time_and_speedup(void **state)
{
    const char *svg = PLOT(state, "stairs", "--card", "8800gtx", "--sms", "1..20");

    assert_contains(svg, "<title>stairs: kernel time against SM count</title>");
    assert_contains(svg, ">Kernel time (");
    assert_contains(svg, ">Speed-up over 1 SM<");
    assert_contains(svg, ">ideal linear speed-up<");
    assert_int_equal(count_occurrences(svg, ">SMs<"), 2);
    assert_int_equal(count_occurrences(svg, ": 16 SMs<"), 2);
}

static void a_block_sweep_has_a_curve_for_each_sm_count(void **state)
{
    const char *svg = PLOT(state, "stairs", "--blocks", "1..9", "--sms", "1,2");

    assert_int_equal(count_occurrences(svg, "<polyline"), 2);
    assert_contains(svg, ">1 SM<");
    assert_contains(svg, ">2 SMs<");
}

static void a_single_point_and_a_categorical_axis_can_be_plotted(void **state)
{
    const char *point = PLOT(state, "stairs", "--sms", "30");
    const char *categorical =
        PLOT(state, "stairs", "--vary", "sm.policy=greedy-then-oldest,round-robin");

    assert_null(strstr(point, "nan"));
    assert_contains(categorical, ">round-robin<");
    assert_null(strstr(categorical, "<polyline"));
}

static void too_many_curves_are_rejected(void **state)
{
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--blocks", "1..40", "--sms", "1..29",
                            "--plot", get_temp_path(*state, "plot.svg")),
                   2, "29 curves");
}

static const char *render_sample_plot(struct arena *arena, enum series_style style, bool log)
{
    static const struct plot_point points[] = { { 0, 0 }, { 1, 10 }, { 2, 10 }, { 4, 50 } };
    struct plot_panel panel = { .x = { "x" }, .y = { "y", log } };
    struct plot plot = { .title = "t" };

    VEC_PUSH(arena, &panel.series, (struct plot_series){ nullptr, style, 0, points, 4 });
    VEC_PUSH(arena, &plot.panels, panel);

    const struct svg_buffer svg = plot_draw(arena, &plot);
    return arena_printf(arena, "%.*s", (int)svg.bytes.count, svg.bytes.items);
}

static void a_step_series_has_vertical_edges(void **state)
{
    /* x: 0 to 4.1 maps to pixels 84 to 732, so 1 is at 242. y: 0 to 60 maps to 428 to 88, so 10 is
     * at 371.3. The line stays at y = 0 until x = 1. */
    assert_contains(render_sample_plot(*state, SERIES_STEPS, false),
                    "\"84.0,428.0 242.0,428.0 242.0,371.3 ");
}

static void a_log_axis_omits_zero(void **state)
{
    assert_int_equal(count_occurrences(render_sample_plot(*state, SERIES_MARKERS, false), "<path"),
                     4);
    assert_int_equal(count_occurrences(render_sample_plot(*state, SERIES_MARKERS, true), "<path"),
                     3);
}

static void the_left_margin_widens_for_long_tick_labels(void **state)
{
    static const struct plot_point points[] = { { 0, 0 }, { 1, 500000 } };
    struct plot_panel panel = { .x = { "x" }, .y = { "y" } };
    struct plot plot = { .title = "t" };

    VEC_PUSH(*state, &panel.series, (struct plot_series){ nullptr, SERIES_LINE, 0, points, 2 });
    VEC_PUSH(*state, &plot.panels, panel);
    VEC_PUSH(*state, &plot.panels, panel);

    const struct svg_buffer svg = plot_draw(*state, &plot);
    const char *text = arena_printf(*state, "%.*s", (int)svg.bytes.count, svg.bytes.items);

    /* The right panel starts at x = 520 and its axis label 22 pixels later. "500,000" is 7
     * characters of 8 pixels, with a gap of 7 on each side. */
    assert_contains(text, "rotate(-90 542 ");
    assert_contains(text, "<rect x=\"612\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_sm_sweep_plots_time_and_speedup),
        ARENA_TEST(a_block_sweep_has_a_curve_for_each_sm_count),
        ARENA_TEST(a_single_point_and_a_categorical_axis_can_be_plotted),
        ARENA_TEST(too_many_curves_are_rejected),
        ARENA_TEST(a_step_series_has_vertical_edges),
        ARENA_TEST(a_log_axis_omits_zero),
        ARENA_TEST(the_left_margin_widens_for_long_tick_labels),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
