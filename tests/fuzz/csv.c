/* Tables of timings, and the export of measurements. */
#include <assert.h>

#include "base/arena.h"
#include "tests/fuzz/support.h"
#include "validate/import/table.h"
#include "validate/measure/measurements.h"

enum { MAX_POINTS = 8 };

static const char sketch[] = "{ blocks: 2, threads: 32, body: [fp32: 2] }";

static void run_validation(const char *path)
{
    static ws_trace *trace;
    ws_error err = { "" };

    if (!trace)
        trace = ws_trace_open(fuzz_write_file("sketch.yaml", sketch, sizeof sketch - 1), &err);

    ws_validation *validation =
        ws_validate(&(ws_validate_options){ trace, path, .sweep.jobs = 1 }, &err);
    assert(validation || *err.message);
    ws_validation_free(validation);
}

/* Every table that parses must survive storing, exporting and reading again. */
static void store_and_export_table(const struct timing_table *table, struct timing_set *timings)
{
    const char *path = arena_strdup(table->arena, fuzz_write_file("times", "", 0));
    const char *export_path = arena_strdup(table->arena, fuzz_write_file("export.csv", "", 0));
    struct error err;
    struct measurement_database *store = database_open(path, &err);
    size_t replaced;

    assert(store);

    bool ok =
        database_replace_runs(store, table->runs.items, table->runs.count, true, &replaced, &err);
    database_close(store);
    ok = ok && timings_read(timings, path, &err) && timings_write(timings, export_path, &err) &&
         timings_read(timings, export_path, &err);
    assert(ok);
    run_validation(export_path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct arena *arena = arena_new();
    const char *path = arena_strdup(arena, fuzz_write_file("table.csv", bytes, count));
    struct timing_table table = { .arena = arena };
    struct timing_set timings = { .arena = arena };
    const struct string_pair column = { "time", "mine" };
    const struct string_pair filter = { "kernel", "a" };
    const struct timing_table_options option_sets[] = {
        { .workload_name = "fuzz" },
        { "fuzz", .time_unit = "us", .size_per_block = 256, .decimal_mark = ',' },
        { "fuzz", .column_overrides = { &column, 1 }, .filters = { &filter, 1 }, .time_unit = "ms",
          .sm_count = 2 },
    };
    struct error err;

    if (timings_read(&timings, path, &err) && timings.rows.count <= MAX_POINTS)
        run_validation(path);
    timings.rows.count = 0;
    if (timing_table_read(&table, path, &option_sets[count % 3], &err) &&
        table.point_count <= MAX_POINTS)
        store_and_export_table(&table, &timings);
    arena_free(arena);
    return 0;
}
