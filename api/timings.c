#include "warpstep/timings.h"

#include "api/handles.h"
#include "validate/import/table.h"

/* The caller holds a pointer to the first member. */
struct owned_timings {
    ws_timings timings;
    struct arena *arena;
};

static struct string_pair_span import_settings(struct arena *arena, const ws_setting *settings,
                                               size_t count)
{
    struct string_pair *pairs = ARENA_NEW(arena, struct string_pair, count);

    for (size_t i = 0; i < count; i++)
        pairs[i] = (struct string_pair){ settings[i].key, settings[i].value };
    return (struct string_pair_span){ pairs, count };
}

static ws_timings *export_table(const struct timing_table *table, size_t replaced_rows)
{
    struct owned_timings *owned = ARENA_NEW(table->arena, struct owned_timings, 1);
    VEC(ws_setting) columns = {};

    for (int role = 0; role < ROLE_COUNT; role++)
        if (table->column_names[role])
            VEC_PUSH(table->arena, &columns,
                     (ws_setting){ columns_get_role_name(role), table->column_names[role] });
    *owned = (struct owned_timings){
        { table->runs.count,
          table->point_count,
          replaced_rows,
          columns.items,
          columns.count,
          { table->notes.count, table->notes.items } },
        table->arena,
    };
    return &owned->timings;
}

ws_timings *ws_timings_import(const char *path, const ws_timings_options *options, ws_error *err)
{
    struct timing_table table = { .arena = arena_new() };
    const struct timing_table_options inner = {
        .workload_name = options->name,
        .card_name = options->card,
        .column_overrides = import_settings(table.arena, options->columns, options->column_count),
        .filters = import_settings(table.arena, options->filters, options->filter_count),
        .time_unit = options->unit,
        .decimal_mark = options->decimal,
        .sm_count = options->sms,
        .size_per_block = options->size_per_block,
    };
    struct error cause;
    size_t replaced_count = 0;

    /* The table is read first, so that an invalid one creates no database. */
    struct measurement_database *measurements = timing_table_read(&table, path, &inner, &cause)
                                                    ? database_open(options->database, &cause)
                                                    : nullptr;
    const bool ok =
        measurements && database_replace_runs(measurements, table.runs.items, table.runs.count,
                                              !inner.size_per_block, &replaced_count, &cause);

    database_close(measurements);
    if (ok)
        return export_table(&table, replaced_count);
    arena_free(table.arena);
    export_error(err, &cause);
    return nullptr;
}

void ws_timings_free(ws_timings *timings)
{
    if (timings)
        arena_free(((struct owned_timings *)timings)->arena);
}
