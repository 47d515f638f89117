#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/process.h"
#include "tests/cli_support.h"

#define PAGE(state) get_temp_path(*(state), "my report.html")
/* The page is also well-formed XML, which proves that every tag is closed and every name
 * escaped. */
#define REPORT(state, ...)                                                                         \
    (OUTPUT(state, "report", __VA_ARGS__, "--card", "8800gtx", "-o", PAGE(state)),                 \
     read_well_formed_svg(*(state), PAGE(state)))

static const char MARKUP_NAME[] = "'</script><img src=x onerror=\"window.ran=1\">'";

static const char *write_two_grid_sketch(struct arena *arena)
{
    return write_temp_file(arena, "shapes.yaml",
                           "{blocks: 1, threads: 32, body: [int: 1]}\n---\n"
                           "{blocks: 2, threads: 32, body: [int: 1]}\n");
}

static void the_page_has_every_section_and_is_self_contained(void **state)
{
    const char *page = REPORT(state, "stairs");

    assert_contains(page, "<title>Report on stairs</title>");
    assert_contains(page, ">warpstep run stairs --card 8800gtx<");
    assert_contains(page, ">warpstep explain stairs --card 8800gtx --plot limits.svg<");
    assert_contains(page, ">warpstep sweep stairs --card 8800gtx --plot sms.svg<");
    /* Three waves of 16 SMs x 2 blocks. */
    assert_contains(page,
                    ">warpstep sweep stairs --blocks 1..96 --card 8800gtx --plot blocks.svg<");
    assert_contains(page, ">warpstep fit stairs --card 8800gtx --plot fit.svg<");
    assert_contains(page, ">warpstep amdahl stairs --card 8800gtx --plot amdahl.svg<");
    assert_int_equal(count_occurrences(page, "<h3"), 6);
    assert_int_equal(count_occurrences(page, "<figure>"), 5);
    assert_int_equal(count_occurrences(page, "href="), count_occurrences(page, "href=\"#"));
    assert_int_equal(count_occurrences(page, "://"),
                     count_occurrences(page, "xmlns=\"http://www.w3.org/2000/svg\""));
    assert_null(strstr(page, "src="));
    assert_int_not_equal(access("limits.svg", F_OK), 0);
    assert_string_equal(
        OUTPUT(state, "report", "stairs", "--card", "8800gtx", "--jobs", "1", "-o", PAGE(state)),
        "");
    assert_string_equal(read_file_text(*state, PAGE(state)), page);
}

static void a_large_card_has_two_grid_sizes_on_each_plateau_and_a_subset_of_sm_counts(void **state)
{
    const char *sketch =
        write_temp_file(*state, "short.yaml", "{blocks: 1, threads: 128, body: [int: 1]}\n");

    (void)OUTPUT(state, "report", sketch, "--card", "h100", "--sms", "100", "-o", PAGE(state));

    const char *page = read_file_text(*state, PAGE(state));
    /* Two waves of 100 SMs x 16 blocks, in steps of half the SM count. */
    assert_contains(page, " --sms 100 --blocks 1,50..3200:50 ");
    /* One block has no stair-step, so only 50, 100 and 200 join the regular counts. */
    assert_contains(
        page, " --sms 1..20,22..40:2,44,48..52:2,56..80:4,88,96..104:4,112..160:8,176,192,200 ");
}

static void options_apply_to_the_sections_that_accept_them(void **state)
{
    const char *lists = REPORT(state, "stairs", "--sms", "2..8:2", "--blocks", "5,9", "--within",
                               "25%", "--cpu-time", "1 s", "--from", "8600gt");
    const char *sizes = REPORT(state, "stairs", "--sms", "4", "--blocks", "7");
    const char *grid = REPORT(state, "stairs", "--blocks", "7");

    assert_contains(lists, ">warpstep run stairs --card 8800gtx<");
    assert_contains(lists, ">warpstep sweep stairs --sms 2..8:2 --card");
    assert_contains(lists, ">warpstep sweep stairs --blocks 5,9 --card");
    assert_contains(lists, ">warpstep fit stairs --within 25% --card");
    assert_contains(lists, ">warpstep amdahl stairs --cpu-time '1 s' --card");
    assert_contains(lists, ">warpstep explain stairs --card");
    assert_contains(lists, ">warpstep explain stairs --from 8600gt --card");
    assert_contains(sizes, ">warpstep run stairs --sms 4 --blocks 7 --card");
    assert_contains(sizes, ">warpstep sweep stairs --sms 1..8 --blocks 7 --card");
    assert_contains(sizes, ">warpstep sweep stairs --sms 4 --blocks 1..24 --card");
    assert_contains(grid, ">warpstep sweep stairs --sms 1..32 --blocks 7 --card");
}

static void several_inputs_are_compared_and_each_has_a_chapter(void **state)
{
    const char *page = REPORT(state, "stairs", write_two_grid_sketch(*state));

    assert_int_equal(count_occurrences(page, "<h2"), 3);
    assert_contains(page, "2 programs: kernel time against SM count");
    assert_int_equal(count_occurrences(page, "there is no one grid to resize"), 1);
    assert_int_equal(count_occurrences(page, "--plot blocks.svg"), 1);
}

static void a_failed_section_prints_its_error_and_fails_the_command(void **state)
{
    assert_refused(WARPSTEP(state, "report", "stairs", "--card", "8800gtx", "--target", "1ns", "-o",
                            PAGE(state)),
                   1, "1 section has no result");

    const char *page = read_well_formed_svg(*state, PAGE(state));
    assert_contains(page, ">No result: the target of ");
    assert_contains(page, ">warpstep amdahl ");
}

static void invalid_input_preserves_the_existing_file(void **state)
{
    const char *old = write_temp_file(*state, "old.html", "<html>kept</html>");
    const char *input = write_chain_sketch(*state, "c.yaml", "k");

    assert_refused(WARPSTEP(state, "report", "stairs"), 2, "-o FILE.html");
    assert_refused(WARPSTEP(state, "report", "stairs", "missing.wst", "-o", old), 1, "missing.wst");
    assert_refused(WARPSTEP(state, "report", "stairs", "--from", "nothing", "-o", old), 1,
                   "nothing");
    assert_refused(
        WARPSTEP(state, "report", write_two_grid_sketch(*state), "--blocks", "1..4", "-o", old), 1,
        "one shape");
    assert_refused(WARPSTEP(state, "report", "stairs", "--sms", "2", "--within", "5", "--target",
                            "1ms", "-o", old),
                   2, "not both");
    assert_refused(WARPSTEP(state, "report", input, "-o", input), 1, "also an input");
    assert_string_equal(read_file_text(*state, old), "<html>kept</html>");
}

/* Hovers over the first bar, the first curve's fourth point and a text label, and records the
 * tooltip each time. */
static const char PROBE[] =
    "<script>\n"
    "const seen = [];\n"
    "function point(shape) {\n"
    "  shape.scrollIntoView({ block: 'center' });\n"
    "  const box = shape.getBoundingClientRect();\n"
    "  const clientX = box.x + box.width / 2, clientY = box.y + box.height / 2;\n"
    "  document.elementFromPoint(clientX, clientY).dispatchEvent(\n"
    "    new PointerEvent('pointermove', { bubbles: true, clientX, clientY }));\n"
    "  const shown = document.getElementById('tip');\n"
    "  seen.push(shown.offsetWidth ? shown.innerText.replaceAll('\\n', '|') : 'nothing');\n"
    "}\n"
    "const figures = document.querySelectorAll('figure');\n"
    "point(figures[0].querySelector('rect[data-value]'));\n"
    "point(figures[1].querySelectorAll('circle')[3]);\n"
    "point(figures[1].querySelector('text'));\n"
    "seen.push('images ' + document.images.length, 'ran ' + window.ran);\n"
    "document.body.textContent = seen.join(' ~ ');\n"
    "</script>\n";

static void a_browser_displays_values_on_hover(void **state)
{
    struct arena *arena = *state;
    const char *dom = get_temp_path(arena, "dom.html");
    struct process_options browser = { .command = ARGUMENTS("chromium", "--version"),
                                       .environment =
                                           ARGUMENTS("DBUS_SYSTEM_BUS_ADDRESS=disabled:",
                                                     "DBUS_SESSION_BUS_ADDRESS=disabled:"),
                                       .stdout_path = dom,
                                       .merges_stderr = true };
    struct error err;

    if (!process_run(&browser, &err))
        skip();

    const char *page = REPORT(state, write_chain_sketch(arena, "chain.yaml", MARKUP_NAME), "--set",
                              "dispatch.empty_kernel_ns=0");
    const char *probed =
        write_temp_file(arena, "probed.html", arena_printf(arena, "%s%s", page, PROBE));
    /* Chromium does not start as root with its sandbox enabled. */
    browser.command =
        ARGUMENTS("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update", "--disable-sync",
                  "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1200,900",
                  arena_printf(arena, "--user-data-dir=%s", get_temp_path(arena, "profile")),
                  "--dump-dom", probed, geteuid() == 0 ? "--no-sandbox" : nullptr);
    if (!process_run(&browser, &err))
        fail_msg("%s: %s", err.message, read_file_text(arena, dom));

    /* On 4 SMs, 64 blocks are 8 waves of 2 blocks per SM. A wave takes 4,000 x 24 cycles at 1,350
     * MHz: 569 us in total, plus block dispatch. */
    const char *seen = strstr(read_file_text(arena, dom), "<body>");
    assert_non_null(seen);
    assert_contains(seen, "<body>waiting for an earlier result|");
    assert_contains(seen, "% of the time ~ chain|SMs: 4|Kernel time (");
    assert_near(strtod(strstr(seen, "s): ") + strlen("s): "), nullptr), 569, 10);
    assert_contains(seen, " ~ nothing ~ images 0 ~ ran undefined");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_page_has_every_section_and_is_self_contained),
        ARENA_TEST(a_large_card_has_two_grid_sizes_on_each_plateau_and_a_subset_of_sm_counts),
        ARENA_TEST(options_apply_to_the_sections_that_accept_them),
        ARENA_TEST(several_inputs_are_compared_and_each_has_a_chapter),
        ARENA_TEST(a_failed_section_prints_its_error_and_fails_the_command),
        ARENA_TEST(invalid_input_preserves_the_existing_file),
        ARENA_TEST(a_browser_displays_values_on_hover),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
