/* Validation of programs whose launches depend on the SM count, and of co-running pairs. The traces
 * and times are synthetic, in a temporary WARPSTEP_HOME. */
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "tests/cli_support.h"
#include "tests/fixtures/sketch.h"
#include "traces/format/wst.h"
#include "traces/input.h"
#include "validate/measure/database.h"
#include "validate/measure/measurements.h"

#define CARD "NVIDIA H100 80GB HBM3"

/* One block fits an SM. The 132 blocks divide 13,200 iterations, which are long enough that block
 * dispatch is negligible. */
static const char tiles_sketch[] =
    "kernel: tiles\nblocks: 132\nthreads: 32\nshared_bytes: 200 KiB\n"
    "sized_for_sms: 132\n"
    "body: [{repeat: 100, body: [{repeat: 5000, body: [fp32: 10]}]}]\n";
static const char streaming_sketch[] =
    "kernel: flood\nblocks: 66000\nthreads: 32\nbody: [{repeat: 8, body: "
    "[load: 16, load: 16, load: 16, load: 16]}]\n";

/* Writes `sketch` as a capture on a full H100 with a measured time of `ms`. */
static const char *write_capture(struct arena *arena, const char *file, const char *sketch,
                                 double ms)
{
    const char *path = get_temp_path(arena, file);
    void *handle = nullptr;
    struct error err;
    struct trace *trace = parse_sketch(&handle, sketch);
    struct trace *h100_capture = input_open("traces/examples/compute.wst", &err);

    assert_non_null(h100_capture);
    trace->device = h100_capture->device;
    trace->launches[0].measured_ns = trace->nodes[0].measured_ns = (int64_t)(ms * 1e6);
    assert_true(wst_write(trace, path, &err));
    trace_free(h100_capture);
    trace_free(trace);
    return path;
}

static int set_up_home_directory(void **state)
{
    static const char *const directories[] = { "traces",
                                               "traces/examples",
                                               "validate",
                                               "validate/traces-frameworks",
                                               "validate/workloads",
                                               "validate/workloads/frameworks" };
    char *configs = realpath("configs", nullptr);

    arena_setup(state);
    assert_true(configs && symlink(configs, get_temp_path(*state, "configs")) == 0);
    free(configs);
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        assert_int_equal(mkdir(get_temp_path(*state, directories[i]), 0700), 0);
    write_temp_file(*state, "validate/workloads/workloads.csv", "name,set\nplain,check\n");
    write_temp_file(*state, "validate/workloads/frameworks/workloads.csv",
                    "name,set\ntiles,check\nflood,tuning\nlost,tuning\n");
    write_temp_file(*state, "validate/workloads/frameworks/pairs.csv",
                    "first,second,set\ntiles,flood,check\nflood,drain,tuning\n");
    write_capture(*state, "traces/examples/plain.wst", tiles_sketch, 10);
    write_capture(*state, "validate/traces-frameworks/tiles.wst", tiles_sketch, 10);
    write_capture(*state, "traces/examples/flood.wst", streaming_sketch, 0.36);
    write_capture(*state, "traces/examples/drain.wst", streaming_sketch, 0.36);
    return setenv("WARPSTEP_HOME", get_temp_path(*state, "."), 1);
}

static int tear_down_home_directory(void **state)
{
    return unsetenv("WARPSTEP_HOME") || arena_teardown(state);
}

#define HOME_TEST(test)                                                                            \
    cmocka_unit_test_setup_teardown(test, set_up_home_directory, tear_down_home_directory)

struct run_description {
    const char *workload_name;
    int64_t sm_count;
    const char *kernel_name;
    uint32_t block_count;
    double kernel_ms;
    int size, granted_sm_count; /* a granted count of 0 means `sm_count` */
};

static const char *create_database(struct arena *arena, const struct run_description *runs,
                                   size_t count)
{
    const char *path = get_temp_path(arena, "times.db");
    struct error err;
    struct measurement_database *database = database_open(path, &err);

    assert_non_null(database);
    for (const struct run_description *run = runs; run < runs + count; run++) {
        const bool pair = strchr(run->workload_name, '+');
        struct measurement stored = {
            run->workload_name,
            CARD,
            pair ? (run->size ? run->size : run->sm_count) : NO_SIZE,
            pair ? 132 : run->sm_count,
            1,
            "app",
            132,
            run->granted_sm_count ? run->granted_sm_count : run->sm_count,
            run->sm_count,
            .timer = "cupti",
            .kernel_ns = llround(run->kernel_ms * 1e6),
        };

        VEC_PUSH(arena, &stored.launches,
                 (struct measured_launch){
                     run->kernel_name, { run->block_count, 1, 1 }, { 32, 1, 1 }, 1 });
        assert_true(database_add_run(database, &stored, &err));
    }
    database_close(database);
    return path;
}

static const char *create_launch_match_database(struct arena *arena)
{
    static const struct run_description runs[] = {
        /* Three waves of 10 ms: 30 / 24 is +25%. */
        { "tiles", 44, "tiles", 132, .kernel_ms = 24 },
        /* Two waves: 20 / 50 is -60%. */
        { "tiles", 66, "other", 132, .kernel_ms = 50 },
        /* Refitted, 110 iterations of 0.1 ms: 11 / 10 is +10%. The captured grid would take 20
         * ms. */
        { "tiles", 120, "tiles", 120, .kernel_ms = 10 },
        { "tiles", 132, "tiles", 132, .kernel_ms = 10 },
        /* 20 / 25 is -20%; a CUDA reference program with another grid is not compared. */
        { "plain", 66, "tiles", 132, .kernel_ms = 25 },
        { "plain", 120, "tiles", 120, .kernel_ms = 10 },
        /* A co-runner does not slow a compute-bound kernel: five waves are +25% of 40 ms, and three
         * are -40% of 50 ms. */
        { "tiles+flood", 32, "tiles", 132, .kernel_ms = 40 },
        { "tiles+flood", 64, "tiles", 132, .kernel_ms = 50 },
        { "tiles+flood", 132, "tiles", 132, 10, .size = 96, .granted_sm_count = 96 },
        { "lost", 66, "lost", 132, .kernel_ms = 1 },
    };

    return create_database(arena, runs, COUNT_OF(runs));
}

#define PAGE(state, ...)                                                                           \
    OUTPUT(state, "validate", __VA_ARGS__, "--tolerance", "99", "--format", "markdown")

static void assert_row_per_launch_match(const char *page)
{
    assert_contains(page, "| Fewer SMs, anchored, same launches | 1 | 25.0% |");
    assert_contains(page, "| Fewer SMs, anchored, other grids | 1 | 10.0% |");
    assert_contains(page, "| Fewer SMs, anchored, other kernels | 1 | 60.0% |");
    assert_contains(page, "| Fewer SMs, anchored, all points | 3 | 31.7% |"); /* 95 / 3 */
    assert_contains(page, "| tiles | h100 | 120 | 66 |");
}

static void check_workloads_are_listed_only_on_request(void **state)
{
    static const struct run_description runs[] = {
        { "tiles", 44, "tiles", 132, .kernel_ms = 24 },
        { "flood", 66, "tiles", 132, .kernel_ms = 0.36 },
    };
    const char *path = create_database(*state, runs, 2);
    const char *page = PAGE(state, "--db", path);

    assert_contains(page, "| flood | tuning |");
    assert_contains(page, "| Fewer SMs, anchored | 1 | 25.0% |");
    assert_null(strstr(page, "| tiles | check |"));
    assert_null(strstr(page, "| tiles | h100 | 44 |"));
    assert_contains(PAGE(state, "--db", path, "--only", "frameworks-check"),
                    "| tiles | h100 | 44 |");

    const char *rows =
        OUTPUT(state, "validate", "--db", path, "--tolerance", "99", "--format", "csv");
    assert_contains(rows, "\nflood,");
    assert_null(strstr(rows, "\ntiles,"));
    assert_contains(OUTPUT(state, "validate", "--db", path, "--tolerance", "99", "--format", "csv",
                           "--name", "tiles"),
                    "\ntiles,");
}

static void framework_workloads_are_summarized_separately(void **state)
{
    const char *path = create_launch_match_database(*state);
    const char *page = PAGE(state, "--db", path);
    const struct process_result strict =
        WARPSTEP(state, "validate", "--db", path, "--tolerance", "32%");

    assert_row_per_launch_match(page);
    assert_contains(page, "| Fewer SMs, anchored | 1 | 20.0% |");
    assert_contains(page, "| Fewer SMs, blind, all points | 3 |");
    assert_contains(page, "| Split, anchored | 2 | 32.5% |");
    assert_contains(page, "| tiles | check | 31.7% | 25.0% |");
    assert_contains(page, "| tiles+flood | check | 32.5% | 40.0% | 32.5% |");
    assert_contains(page, "Not compared: 2 points");
    assert_contains(page, "size 96, granted 96, observed 132");

    assert_int_equal(strict.exit_status, 1);
    assert_contains(strict.stderr_text,
                    "the mean anchored error of splits is 32.5% over 2 points, outside");
    assert_int_equal(count_occurrences(strict.stderr_text, "outside"), 1);
    assert_contains(strict.stderr_text, "validate/traces-frameworks/lost.wst is missing");
    assert_contains(strict.stderr_text, "flood+tiles was not measured");
    assert_fits_100_columns(strict.stdout_text);
}

static void a_users_trace_gets_the_same_rows_from_a_database_or_its_export(void **state)
{
    const char *path = create_launch_match_database(*state);
    const char *export = get_temp_path(*state, "times.csv");
    const char *trace = write_capture(*state, "tiles.wst", tiles_sketch, 10);

    OUTPUT(state, "measure", "--db", path, "--export", export);
    assert_row_per_launch_match(PAGE(state, trace, "--db", path));
    assert_row_per_launch_match(PAGE(state, trace, "--db", export));

    const struct csv_table csv =
        CSV(state, "validate", trace, "--db", export, "--tolerance", "32%");
    assert_string_equal(csv_get_text(&csv, 1, "launches"), "other-kernels");
    assert_string_equal(csv_get_text(&csv, 2, "launches"), "other-grids");
    /* The linear baseline assumes constant work, independent of the grid: 10 ms x 132 / 120. */
    assert_near(csv_get_number(&csv, 2, "linear_us"), 11000, 0.01);
    assert_int_equal(
        WARPSTEP(state, "validate", trace, "--db", path, "--tolerance", "31%").exit_status, 1);
}

static void an_export_without_kernel_names_cannot_classify_launches(void **state)
{
    const char *path = write_temp_file(
        *state, "old.csv",
        arena_printf(*state,
                     "workload,card,size,requested_sms,granted_sms,observed_sms,card_sms,sm_ids,"
                     "command,timer,driver_version,clock_khz,launches,blocks,shapes,kernel_ns,"
                     "total_ns\n"
                     "tiles," CARD ",-1,44,44,44,132,,,cupti,0,0,1,132,%lld,24000000,\n"
                     "tiles," CARD ",-1,120,120,120,132,,,cupti,0,0,1,120,%lld,10000000,\n",
                     (long long)hash_launch_shape(132, 32), (long long)hash_launch_shape(120, 32)));
    const char *page = PAGE(state, "--db", path, "--only", "frameworks-check");

    assert_contains(page, "| Fewer SMs, anchored | 1 | 25.0% |");
    assert_contains(page, "Not compared: 1 point");
    assert_refused(WARPSTEP(state, "validate", "--db", path, "--only", "frameworks-tuning"), 1,
                   "were not measured");
}

static void split_predictions_match_sweep_with_and_without_the_corunner(void **state)
{
    const struct run_description run = { "drain+flood", 68, "flood", 66000, .kernel_ms = 1 };
    const char *plot = get_temp_path(*state, "split.svg");
    const struct csv_table csv =
        CSV(state, "validate", "--db", create_database(*state, &run, 1), "--name",
            run.workload_name, "--tolerance", "99", "--plot", plot);
    const struct csv_table sweep = CSV(state, "sweep", "drain", "flood", "--split", "--sms", "68");

    assert_string_equal(csv_get_text(&csv, 0, "question"), "split");
    assert_string_equal(csv_get_text(&csv, 0, "set"), "frameworks-tuning");
    assert_near(csv_get_number(&csv, 0, "anchored_us"), csv_get_number(&sweep, 0, "kernel_us"),
                0.01);
    assert_near(csv_get_number(&csv, 0, "alone_us"), csv_get_number(&sweep, 0, "alone_us"), 0.01);
    /* In isolation, half of the SMs use most of the DRAM bandwidth; co-running, they get about
     * half. */
    assert_true(csv_get_number(&csv, 0, "anchored_us") > 1.2 * csv_get_number(&csv, 0, "alone_us"));
    assert_true(csv_get_number(&csv, 0, "blind_us") >
                1.2 * csv_get_number(&csv, 0, "alone_blind_us"));
    assert_contains(read_well_formed_svg(*state, plot), "Ignoring the neighbour");
}

/* error_pct is the last column but one of the row that starts with `prefix`. */
static double find_band_pct(struct arena *arena, const char *csv_text, const char *prefix)
{
    const char *row = strstr(csv_text, prefix);

    assert_non_null(row);

    char *fields = arena_printf(arena, "%.*s", (int)strcspn(row, "\n"), row);
    *strrchr(fields, ',') = '\0';
    return strtod(strrchr(fields, ',') + 1, nullptr);
}

static void splits_get_a_band_once_they_are_measured(void **state)
{
    const char *trace = get_temp_path(*state, "validate/traces-frameworks/tiles.wst");
    const char *plot = get_temp_path(*state, "all.svg");
    const char *bands = write_temp_file(*state, "validate/bands.csv", "");
    const struct csv_table before = CSV(state, "sweep", trace, "flood", "--split", "--sms", "32");

    assert_string_equal(csv_get_text(&before, 0, "error_pct"), "");
    PAGE(state, "--db", create_launch_match_database(*state), "--bands", bands, "--plot", plot);
    assert_contains(read_well_formed_svg(*state, plot), "Frameworks, check");

    const char *written = read_file_text(*state, bands);
    const struct csv_table after = CSV(state, "sweep", trace, "flood", "--split", "--sms", "32");
    /* The 95th percentile of 25 and 40 is 25 + 0.95 x 15; that of 10, 25 and 60 is 25 + 0.9 x 35.
     * Bands are rounded up. */
    assert_near(csv_get_number(&after, 0, "error_pct"), 39.3, 0.11);
    assert_near(find_band_pct(*state, written, "frameworks,fewer-sms,"), 56.5, 0.11);
    assert_near(find_band_pct(*state, written, "cuda,fewer-sms,"), 20, 0.11);
    assert_null(strstr(written, "frameworks,other-card,"));
    assert_string_equal(csv_get_text(&after, 1, "error_pct"), ""); /* 100 SMs were not measured */
}

/* The model gives 10 ms for each wave, as does the capture. The anchor's three waves take 24 ms. */
static void extra_anchors_are_reported_apart_from_the_single_capture(void **state)
{
    static const struct run_description runs[] = {
        { "plain", 44, "tiles", 132, .kernel_ms = 24 },
        { "plain", 45, "tiles", 132, .kernel_ms = 25 },
    };
    const char *path = get_temp_path(*state, "traces/examples/plain.wst");
    const char *bands = get_temp_path(*state, "validate/bands.csv");
    struct error err;
    struct trace *trace = wst_read(path, &err);

    assert_non_null(trace);
    trace->launches->timings = &(struct launch_timing){ 44, 132, .measured_ns = 24000000 };
    trace->launches->timing_count = 1;
    assert_true(wst_write(trace, path, &err));
    trace_free(trace);

    /* 30 / 24 is +25% and 30 / 25 is +20%. With the anchor, its own point is skipped, and 24 / 25
     * is -4%. */
    const char *page = PAGE(state, "--db", create_database(*state, runs, 2), "--bands", bands);
    assert_contains(page, "| Fewer SMs, anchored | 2 | 22.5% |");
    assert_contains(page, "| Fewer SMs, extra anchor | 1 | 4.0% |");
    assert_contains(page, "| Fewer or more SMs, extra anchor | 1 | 4.0% |");

    const struct csv_table sweep = CSV(state, "sweep", "plain", "--sms", "44,45");
    assert_near(csv_get_number(&sweep, 0, "kernel_us"), 24000, 0.01);
    /* The band of the single capture is 20 + 0.95 x 5, and only it covers 44 SMs. */
    assert_near(csv_get_number(&sweep, 0, "error_pct"), 24.8, 0.11);
    assert_near(csv_get_number(&sweep, 1, "error_pct"), 4, 0.11);
    assert_contains(OUTPUT(state, "run", "plain"), "and on 44 SMs.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(check_workloads_are_listed_only_on_request),
        HOME_TEST(extra_anchors_are_reported_apart_from_the_single_capture),
        HOME_TEST(framework_workloads_are_summarized_separately),
        HOME_TEST(a_users_trace_gets_the_same_rows_from_a_database_or_its_export),
        HOME_TEST(an_export_without_kernel_names_cannot_classify_launches),
        HOME_TEST(split_predictions_match_sweep_with_and_without_the_corunner),
        HOME_TEST(splits_get_a_band_once_they_are_measured),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
