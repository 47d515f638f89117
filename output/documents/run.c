/* Renders one simulation: a summary with a row per group of equivalent launches, or a row per
 * launch for CSV and JSON. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/groups.h"
#include "output/documents/refit.h"
#include "output/documents/result_format.h"
#include "output/short_names.h"
#include "output/text.h"

enum { MAX_GROUP_ROWS = 40 };

/* Equivalent launches with the same limiter. */
struct launch_summary_row {
    const ws_launch_result *first_launch, *longest_launch;
    int64_t launch_count;
    double kernel_us, refit_us;
};

static int compare_by_group_and_limiter(const ws_launch_result *x, const ws_launch_result *y)
{
    return x->group != y->group ? COMPARE(x->group, y->group) : strcmp(x->limiter, y->limiter);
}

static int compare_by_row_key(const void *a, const void *b)
{
    const ws_launch_result *x = ((const struct launch_summary_row *)a)->first_launch;
    const ws_launch_result *y = ((const struct launch_summary_row *)b)->first_launch;
    const int order = compare_by_group_and_limiter(x, y);

    return order ? order : COMPARE(x, y);
}

static int compare_by_launch_order(const void *a, const void *b)
{
    return COMPARE(((const struct launch_summary_row *)a)->first_launch,
                   ((const struct launch_summary_row *)b)->first_launch);
}

/* Returns the groups in launch order. */
static struct launch_summary_row *group_launches(struct arena *arena, const ws_result *result,
                                                 size_t *group_count)
{
    struct launch_summary_row *groups =
        ARENA_NEW(arena, struct launch_summary_row, result->launch_count);

    for (size_t i = 0; i < result->launch_count; i++) {
        const ws_launch_result *launch = &result->launches[i];

        groups[i] =
            (struct launch_summary_row){ launch, launch, 1, launch->kernel_us,
                                         result->refitted ? result->refitted->launches[i].kernel_us
                                                          : 0 };
    }
    qsort(groups, result->launch_count, sizeof *groups, compare_by_row_key);

    *group_count = 0;
    for (size_t i = 0; i < result->launch_count; i++) {
        if (*group_count == 0 || compare_by_group_and_limiter(groups[*group_count - 1].first_launch,
                                                              groups[i].first_launch) != 0) {
            groups[(*group_count)++] = groups[i];
            continue;
        }

        struct launch_summary_row *group = &groups[*group_count - 1];
        group->launch_count++;
        group->kernel_us += groups[i].kernel_us;
        group->refit_us += groups[i].refit_us;
        if (groups[i].kernel_us > group->longest_launch->kernel_us)
            group->longest_launch = groups[i].longest_launch;
    }
    qsort(groups, *group_count, sizeof *groups, compare_by_launch_order);
    return groups;
}

static void add_group_row(struct table *table, const struct launch_summary_row *group,
                          const ws_result *result)
{
    struct arena *arena = table->arena;
    const ws_launch_result *launch = group->longest_launch;

    table_add_row(table);
    table_add_text(table, "Kernel", launch->kernel);
    table_add_formatted(table, "Calls", number_format_count(arena, group->launch_count));
    table_add_formatted(table, "Blocks", number_format_count(arena, launch->blocks));
    table_add_integer(table, "Threads", launch->threads);
    table_add_integer(table, "Per SM", launch->blocks_per_sm);
    table_add_float(table, "Waves", launch->waves, launch->waves < 100 ? 2 : 0);
    table_add_formatted(table, "Each",
                        text_format_time(arena, group->kernel_us / (double)group->launch_count));
    if (result->refitted)
        table_add_formatted(
            table, "Refitted",
            launch->persistent
                ? text_format_time(arena, group->refit_us / (double)group->launch_count)
                : nullptr);
    table_add_formatted(table, "Share",
                        arena_printf(arena, "%.0f%%", 100 * group->kernel_us / result->kernel_us));
    table_add_text(table, "Limiter", launch->limiter);
}

static void add_summary(ws_document *document, const ws_question *request, const ws_result *result)
{
    struct arena *arena = document->arena;

    document_add_sentences(
        document, arena_printf(arena,
                               "%s takes %s of kernel time on %s, limited by %s. With copies, "
                               "launch cost and host time it takes %s.",
                               result_format_input_name(document, request),
                               text_format_time(arena, result->critical_kernel_us),
                               result_format_sms_and_card(document, request, result->sms),
                               ws_limiter_meaning(result->limiter),
                               text_format_time(arena, result->total_us)));
    if (result->refitted)
        document_add_sentences(
            document,
            refit_format_sentence(
                arena, request,
                arena_printf(arena, "it takes %s of kernel time, and %s in all.",
                             text_format_time(arena, result->refitted->critical_kernel_us),
                             text_format_time(arena, result->refitted->total_us))));
    document_add_sentences(document, reliability_format_with_band(document, result));
}

/* Adds a row per launch group, or per kernel if there are more than MAX_GROUP_ROWS groups. */
static void add_group_table(ws_document *document, const ws_question *request,
                            const ws_result *result)
{
    struct table *table = table_new(document->arena);
    size_t group_count;
    struct launch_summary_row *groups = group_launches(document->arena, result, &group_count);

    if (result->group_count && (document->options.lists_groups || group_count > MAX_GROUP_ROWS)) {
        groups_add_time_table(document, request, result);
        return;
    }
    for (size_t i = 0; i < group_count; i++)
        add_group_row(table, &groups[i], result);
    short_names_apply_to_table(table, request->trace);
    document_add_table(document, table);
}

static void add_launch_rows(ws_document *document, const ws_question *request,
                            const ws_result *result)
{
    struct table *table = table_new(document->arena);
    const char *card = ws_card_describe(request->card).name;
    struct short_names *names =
        short_names_from_trace(document->arena, request->trace, SHORT_NAME_WIDTH);
    const ws_result *refitted = refit_get_result(request, result);

    for (size_t i = 0; i < result->launch_count; i++) {
        const ws_launch_result *launch = &result->launches[i];

        table_add_row(table);
        table_add_text(table, "kernel", launch->kernel);
        table_add_integer(table, "blocks", launch->blocks);
        table_add_integer(table, "blocks_per_sm", launch->blocks_per_sm);
        table_add_float(table, "waves", launch->waves, 6);
        if (strcmp(launch->limiter, WS_NOT_SIMULATED) == 0)
            table_add_text(table, "warp_instructions", nullptr);
        else
            table_add_integer(table, "warp_instructions", launch->warp_instructions);
        table_add_integer(table, "cycles", launch->cycles);
        table_add_float(table, "kernel_us", launch->kernel_us, 4);
        table_add_text(table, "limiter", launch->limiter);
        table_add_integer(table, "threads", launch->threads);
        table_add_integer(table, "inferred", launch->inferred);
        table_add_text(table, "card", card);
        table_add_integer(table, "sms", result->sms);
        table_add_text(table, "short_name", short_names_get(names, launch->kernel));
        table_add_text(table, "range", launch->range);
        table_add_integer(table, "persistent", launch->persistent);
        table_add_float(table, "refit_blocks",
                        refitted ? (double)refitted->launches[i].blocks : NAN, 0);
        table_add_float(table, "refit_kernel_us", refitted ? refitted->launches[i].kernel_us : NAN,
                        4);
        result_add_context_columns(table, result, true);
        reliability_add_column(table, result);
        table_add_float(table, "program_kernel_us", result->kernel_us, 4);
        reliability_add_approximations(table, launch->approximation_mask);
    }
    document_add_rows(document, table);
}

bool ws_document_add_result(ws_document *document, const ws_question *question,
                            const ws_result *result, ws_error *err)
{
    if (result->failure)
        return document_set_error(err, "%s", result->failure);
    if (!result->launches)
        return document_set_error(err, "the result lists no launches; expected one from ws_run()");
    if (document->options.format == WS_FORMAT_TABLE) {
        add_summary(document, question, result);
        add_group_table(document, question, result);
    } else if (document->options.lists_groups && result->group_count) {
        groups_add_time_rows(document, question, result);
    } else {
        add_launch_rows(document, question, result);
    }
    result_add_notes(document, question, result);
    return true;
}
