/* warpstep-public: prints the errors against published timings that docs/accuracy.md reports. */
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/table/table.h"
#include "validate/compare/statistics.h"
#include "validate/public/study.h"

static const char usage[] =
    "Usage: warpstep-public [OPTION]... DIR\n"
    "Compares simulated times with the published ones in the CSV files of DIR.\n\n"
    "  --only SOURCE    scans, compaction, reductions, geforce or occupancy (default: all)\n"
    "  --traces DIR     Look in DIR for NAME.wst before the bundled examples\n"
    "  --as-listed      Keep the catalogue's clocks and launch costs for the GeForce machines\n"
    "  --rows           Print every point as CSV, and not the summary\n";

static const struct {
    const char *name;
    bool (*add_points)(struct public_study *study, struct error *err);
} sources[] = { { "scans", study_add_scans },
                { "compaction", study_add_compaction },
                { "reductions", study_add_reductions },
                { "geforce", study_add_geforce },
                { "occupancy", study_add_occupancy } };

static double compute_error_pct(const struct published_point *point)
{
    return 100 * (point->simulated_value - point->measured_value) / point->measured_value;
}

static void print_rows(const struct public_study *study)
{
    struct table *table = table_new(study->arena);

    VEC_FOR_EACH (point, &study->points) {
        table_add_row(table);
        table_add_text(table, "figure", point->group_name);
        table_add_text(table, "card", point->card_name);
        table_add_text(table, "kernel", point->kernel_name);
        table_add_text(table, "size", point->size);
        table_add_text(table, "unit", point->unit);
        table_add_float(table, "measured", point->measured_value, TABLE_ANY_DECIMALS);
        table_add_float(table, "simulated", point->simulated_value, 6);
        table_add_float(table, "error_pct", compute_error_pct(point), 2);
    }
    table_print(table, WS_FORMAT_CSV, stdout);
}

static bool is_in_group(const struct published_point *point, const char *group_name,
                        const char *card)
{
    return strcmp(point->group_name, group_name) == 0 &&
           (!card || strcmp(point->card_name, card) == 0);
}

static size_t count_group_points(const struct public_study *study, size_t end,
                                 const char *group_name, const char *card)
{
    size_t count = 0;

    for (size_t i = 0; i < end; i++)
        count += is_in_group(&study->points.items[i], group_name, card);
    return count;
}

/* A NULL `card` selects all cards. */
static void add_summary_row(const struct public_study *study, struct table *table,
                            const char *group_name, const char *card)
{
    double *errors = ARENA_NEW(study->arena, double, study->points.count);
    size_t count = 0;

    VEC_FOR_EACH (point, &study->points)
        if (is_in_group(point, group_name, card))
            errors[count++] = fabs(compute_error_pct(point));

    const struct summary_statistics summary = statistics_summarize(errors, count);
    table_add_row(table);
    table_add_text(table, "figure", group_name);
    table_add_text(table, "card", card ? card : "all");
    table_add_integer(table, "points", (int64_t)count);
    table_add_float(table, "mean_pct", summary.mean, 1);
    table_add_float(table, "median_pct", summary.median, 1);
    table_add_float(table, "worst_pct", summary.max, 1);
}

/* Prints how many pairs of kernels, at equal card and size, have the same order in simulation and
 * measurement. */
static void print_rank_agreement(const struct public_study *study, const char *source, size_t first)
{
    const struct published_point *end = study->points.items + study->points.count;
    size_t pair_count = 0;
    size_t agreeing_count = 0;

    for (const struct published_point *a = study->points.items + first; a < end; a++)
        for (const struct published_point *b = a + 1; b < end; b++)
            if (strcmp(a->card_name, b->card_name) == 0 && strcmp(a->size, b->size) == 0) {
                pair_count++;
                agreeing_count += COMPARE(a->measured_value, b->measured_value) ==
                                  COMPARE(a->simulated_value, b->simulated_value);
            }
    if (pair_count)
        printf("%s: %zu of %zu pairs of kernels at one size are in their measured order\n", source,
               agreeing_count, pair_count);
}

static void print_summary(const struct public_study *study)
{
    struct table *table = table_new(study->arena);
    const size_t count = study->points.count;

    for (size_t i = 0; i < count; i++) {
        const struct published_point *point = &study->points.items[i];
        const size_t group_point_count =
            count_group_points(study, count, point->group_name, nullptr);

        if (count_group_points(study, i, point->group_name, point->card_name) == 0)
            add_summary_row(study, table, point->group_name, point->card_name);
        if (count_group_points(study, i + 1, point->group_name, nullptr) == group_point_count &&
            count_group_points(study, count, point->group_name, point->card_name) <
                group_point_count)
            add_summary_row(study, table, point->group_name, nullptr);
    }
    table_print(table, WS_FORMAT_TABLE, stdout);
}

static bool compare_sources(struct public_study *study, const char *source_filter, bool prints_rows,
                            struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const size_t first = study->points.count;

        if (source_filter && strcmp(source_filter, sources[i].name) != 0)
            continue;
        if (!sources[i].add_points(study, err))
            return false;
        if (study->points.count == first)
            return error_set(err, "%s: the file of %s has no rows", study->timings_directory,
                             sources[i].name);
        if (!prints_rows)
            print_rank_agreement(study, sources[i].name, first);
    }
    (prints_rows ? print_rows : print_summary)(study);
    return fflush(stdout) == 0 || error_set(err, "cannot write the output");
}

static bool is_source_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (strcmp(name, sources[i].name) == 0)
            return true;
    return false;
}

static int print_usage(bool is_requested)
{
    (void)fputs(usage, is_requested ? stdout : stderr);
    return is_requested ? 0 : 2;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        { "only", required_argument, nullptr, 'o' }, { "traces", required_argument, nullptr, 't' },
        { "as-listed", no_argument, nullptr, 'l' },  { "rows", no_argument, nullptr, 'r' },
        { "help", no_argument, nullptr, 'h' },       {}
    };
    struct public_study study = {};
    const char *source_filter = nullptr;
    bool prints_rows = false;
    struct error err;

    for (int option; (option = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        if (option == 'o' && is_source_name(optarg))
            source_filter = optarg;
        else if (option == 't')
            study.traces_directory = optarg;
        else if (option == 'l')
            study.uses_catalogue_values = true;
        else if (option == 'r')
            prints_rows = true;
        else
            return print_usage(option == 'h');
    }
    if (optind != argc - 1)
        return print_usage(false);
    study.arena = arena_new();
    study.timings_directory = argv[optind];

    const bool ok = compare_sources(&study, source_filter, prints_rows, &err);
    if (!ok)
        (void)fprintf(stderr, "warpstep-public: %s\n", err.message);
    study_free(&study);
    arena_free(study.arena);
    return ok ? 0 : 1;
}
