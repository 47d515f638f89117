#include "validate/import/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"
#include "traces/verifier.h"
#include "validate/import/cells.h"
#include "validate/measure/measurements.h"

enum { MAX_CARD_COUNT = 100, MAX_REPEAT_COUNT = 10000, REPEAT_RATIO_THRESHOLD = 2 };

struct timing_table_builder {
    struct timing_table *table;
    const struct timing_table_options *options;
    const struct parsed_row *rows;
    VEC(struct string_pair) card_names; /* maps the table's card names to stored names */
    bool has_variation_note;
};

/* Returns the catalogue name of a known card, so that its aliases merge, or else `name`. */
static const char *get_catalogue_name(struct arena *arena, const char *name)
{
    struct error ignored;
    struct card *card = card_is_file_name(name) ? nullptr : card_open(name, &ignored);
    const char *stored = card ? arena_strdup(arena, card->name) : name;

    card_free(card);
    return stored;
}

static const char *resolve_card_name(struct timing_table_builder *builder,
                                     const struct parsed_row *row, struct error *err)
{
    struct arena *arena = builder->table->arena;
    const char *name =
        builder->options->card_name ? builder->options->card_name : row->texts[ROLE_CARD];

    if (!name)
        return UNNAMED_CARD;
    VEC_FOR_EACH (entry, &builder->card_names)
        if (strcmp(entry->key, name) == 0)
            return entry->value;
    if (!*name)
        error_set(err, "%.80s is empty; expected a card's name",
                  builder->table->column_names[ROLE_CARD]);
    else if (builder->card_names.count == MAX_CARD_COUNT)
        error_set(err, "the table names more than %d cards", MAX_CARD_COUNT);
    else
        return VEC_PUSH(arena, &builder->card_names,
                        (struct string_pair){ name, get_catalogue_name(arena, name) })
            .value;
    return nullptr;
}

/* Rows that differ in the column of `role` would otherwise be merged as repeats of one point. */
static bool check_constant_column(const struct timing_table_builder *builder,
                                  const struct parsed_row *row, enum column_role role,
                                  struct error *err)
{
    const char *name = builder->table->column_names[role];
    const char *first = builder->rows->texts[role];

    return !name || strcmp(row->texts[role], first) == 0 ||
           error_set(err,
                     "%.80s is '%.80s', but '%.80s' on line %d; choose one with --where "
                     "'%.80s=VALUE', or merge the rows with --column %s=none",
                     name, row->texts[role], first, builder->rows->line_number, name,
                     columns_get_role_name(role));
}

/* Leaves `shape` zeroed if the table has no column for it. */
static void copy_dimensions(const double numbers[3], uint32_t shape[3])
{
    for (int i = 0; numbers[0] && i < 3; i++)
        shape[i] = (uint32_t)MAX(numbers[i], 1);
}

static bool add_run(struct timing_table_builder *builder, const struct parsed_row *row,
                    struct error *err)
{
    const struct timing_table_options *options = builder->options;
    struct timing_table *table = builder->table;
    const double *numbers = row->numbers;
    const int64_t sm_count = options->sm_count ? options->sm_count : (int64_t)numbers[ROLE_SMS];
    struct measured_launch launch = { options->workload_name,
                                      .duration_ns = (int64_t)numbers[ROLE_TIME] };
    struct measurement run = {
        .workload_name = options->workload_name,
        .card_name = resolve_card_name(builder, row, err),
        .requested_sm_count = sm_count,
        .repeat_number = row - builder->rows, /* the row index, until assign_repeat_numbers() */
        .command = IMPORTED_MARKER,
        .granted_sm_count = sm_count,
        .clock_khz = llround(numbers[ROLE_CLOCK] * 1000),
        .timer = IMPORTED_MARKER,
        .kernel_ns = launch.duration_ns,
    };

    if (!run.card_name || !check_constant_column(builder, row, ROLE_KERNEL, err) ||
        (options->card_name && !check_constant_column(builder, row, ROLE_CARD, err)) ||
        !parameters_check_equal(&table->unmatched_columns, builder->rows->unmatched_fields,
                                row->unmatched_fields, false, err))
        return false;
    copy_dimensions(&numbers[ROLE_BLOCKS], launch.grid_dim);
    copy_dimensions(&numbers[ROLE_THREADS], launch.block_dim);

    int64_t block_count = (int64_t)launch.grid_dim[0] * launch.grid_dim[1] * launch.grid_dim[2];
    if (options->size_per_block) {
        block_count = divide_round_up((int64_t)numbers[ROLE_SIZE], options->size_per_block);
        copy_dimensions((double[]){ MIN(block_count, TRACE_MAX_GRID_X), 1, 1 }, launch.grid_dim);
    }
    if (block_count > TRACE_MAX_GRID_X)
        return error_set(err, "its grid has %lld blocks; expected at most %d",
                         (long long)block_count, TRACE_MAX_GRID_X);
    run.size = block_count ? block_count : NO_SIZE;
    if (numbers[ROLE_SIZE])
        run.size = (int64_t)numbers[ROLE_SIZE];
    if (block_count || launch.block_dim[0]) {
        run.launches.items = arena_copy(table->arena, &launch, 1, sizeof launch);
        run.launches.count = 1;
    }
    VEC_PUSH(table->arena, &table->runs, run);
    return true;
}

static int compare_by_point_and_repeat(const void *first, const void *second)
{
    const struct measurement *a = first;
    const struct measurement *b = second;
    const int order = measurement_compare_points(a, b);

    return order ? order : COMPARE(a->repeat_number, b->repeat_number);
}

/* A point is identified by the products of its dimensions, but 16 x 16 threads differ from 32 x
 * 8. */
static bool check_same_dimensions(const struct parsed_row *first, const struct parsed_row *row,
                                  struct error *err)
{
    for (enum column_role role = ROLE_BLOCKS; role <= ROLE_BLOCK_Z; role++)
        if (MAX(row->numbers[role], 1) != MAX(first->numbers[role], 1))
            return error_set(err,
                             "its %s has the size of that on line %d but other dimensions; choose "
                             "one with --where",
                             role < ROLE_THREADS ? "grid" : "block", first->line_number);
    return true;
}

static bool check_repeat(struct timing_table_builder *builder, const struct parsed_row *first,
                         const struct parsed_row *row, struct error *err)
{
    struct timing_table *table = builder->table;
    const double ratio = row->numbers[ROLE_TIME] / first->numbers[ROLE_TIME];

    if (!builder->has_variation_note && MAX(ratio, 1 / ratio) > REPEAT_RATIO_THRESHOLD) {
        builder->has_variation_note = true;
        VEC_PUSH(table->arena, &table->notes,
                 arena_printf(table->arena,
                              "lines %d and %d count as repeats of one point, but one time is "
                              "over twice the other; if a column distinguishes them, add --where",
                              first->line_number, row->line_number));
    }
    return check_same_dimensions(first, row, err) &&
           parameters_check_equal(&table->unmatched_columns, first->unmatched_fields,
                                  row->unmatched_fields, true, err);
}

static bool assign_repeat_numbers(struct timing_table_builder *builder, const char *path,
                                  struct error *err)
{
    struct timing_table *table = builder->table;
    struct measurement *runs = table->runs.items;
    const struct parsed_row *first_of_point = nullptr;

    qsort(runs, table->runs.count, sizeof *runs, compare_by_point_and_repeat);
    for (size_t i = 0; i < table->runs.count; i++) {
        const struct parsed_row *row = builder->rows + runs[i].repeat_number;
        const struct text_location location = { path, row->line_number, 0 };

        if (i == 0 || measurement_compare_points(&runs[i - 1], &runs[i]) != 0) {
            first_of_point = row;
            table->point_count++;
        } else if (!check_repeat(builder, first_of_point, row, err)) {
            return error_prefix_location(err, location);
        }
        runs[i].repeat_number = i > 0 && measurement_compare_keys(&runs[i - 1], &runs[i]) == 0
                                    ? runs[i - 1].repeat_number + 1
                                    : 1;
        if (runs[i].repeat_number > MAX_REPEAT_COUNT)
            return error_at(err, location, "more than %d rows have one card, SM count and size",
                            MAX_REPEAT_COUNT);
    }
    return true;
}

static bool check_options(const struct timing_table_options *options, struct error *err)
{
    if (!options->workload_name || !*options->workload_name)
        return error_set(err, "the timings need a name");
    if (options->sm_count < 0 || options->sm_count > CARD_MAX_SMS || options->size_per_block < 0)
        return error_set(err, "expected up to %d SMs, and a size per block above 0", CARD_MAX_SMS);

    struct card *card = options->card_name ? card_open(options->card_name, err) : nullptr;
    const bool ok = card || !options->card_name;
    card_free(card);
    return ok;
}

static bool check_columns(const char *const names[ROLE_COUNT],
                          const struct timing_table_options *options, struct error *err)
{
    if (options->sm_count && names[ROLE_SMS])
        return error_set(err, "column '%.80s' gives the SMs, so omit --sms", names[ROLE_SMS]);
    if (options->size_per_block && !names[ROLE_SIZE])
        return error_set(err,
                         "--per-block needs a column of sizes; name it with --column size=NAME");
    if (options->size_per_block && names[ROLE_BLOCKS])
        return error_set(err, "column '%.80s' gives the blocks, so omit --per-block",
                         names[ROLE_BLOCKS]);
    return true;
}

bool timing_table_read(struct timing_table *table, const char *path,
                       const struct timing_table_options *options, struct error *err)
{
    parsed_row_list rows = {};

    if (!check_options(options, err) || !cells_read_rows(table, path, options, &rows, err))
        return false;
    if (!check_columns(table->column_names, options, err))
        return error_prefix(err, "%s", path);
    if (table->column_names[ROLE_SIZE] && !table->column_names[ROLE_BLOCKS] &&
        !options->size_per_block)
        VEC_PUSH(
            table->arena, &table->notes,
            arena_printf(table->arena,
                         "no column gives the grid, so validate cannot compare several values "
                         "of '%.80s'; import again with --per-block N for the part of that size "
                         "that one block does, or 1 if it counts blocks",
                         table->column_names[ROLE_SIZE]));

    struct timing_table_builder builder = { table, options, .rows = rows.items };
    VEC_FOR_EACH (row, &rows)
        if (!add_run(&builder, row, err))
            return error_prefix_location(err, (struct text_location){ path, row->line_number, 0 });
    return assign_repeat_numbers(&builder, path, err);
}
