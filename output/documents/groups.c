#include "output/documents/groups.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/result_format.h"
#include "output/short_names.h"
#include "output/text.h"

enum { MAX_TIME_ROWS = 40, MAX_LOSS_ROWS = 12 };
enum { INDENT_WIDTH = 2, MAX_INDENT_DEPTH = 10 };

struct ranked_group {
    size_t group_index;
    int depth;
    double time_us;
};

static bool is_grouped_by_range(const ws_question *request)
{
    return request->group_by == WS_BY_RANGE;
}

static int compare_by_depth_and_time(const void *a, const void *b)
{
    const struct ranked_group *x = a;
    const struct ranked_group *y = b;

    if (x->depth != y->depth)
        return COMPARE(x->depth, y->depth);
    return x->time_us != y->time_us ? COMPARE(y->time_us, x->time_us)
                                    : COMPARE(x->group_index, y->group_index);
}

/* Returns result->group_count for a top-level group. */
static size_t get_parent_index(const ws_result *result, size_t group_index)
{
    const ws_group_result *parent = result->groups[group_index].parent;

    return parent ? (size_t)(parent - result->groups) : result->group_count;
}

/* Returns the groups in preorder, with siblings in descending order of kernel_us minus the group's
 * kernel_us in `baseline`, which may be NULL. */
static const struct ranked_group *rank_groups(struct arena *arena, const ws_result *result,
                                              const ws_result *baseline)
{
    const size_t group_count = result->group_count;
    struct ranked_group *sorted = ARENA_NEW(arena, struct ranked_group, group_count);
    struct ranked_group *ranked = ARENA_NEW(arena, struct ranked_group, group_count);
    size_t *descendant_counts = ARENA_NEW(arena, size_t, group_count + 1);
    size_t *next_rows =
        ARENA_NEW(arena, size_t, group_count + 1); /* next free row under each parent */

    for (size_t i = group_count; i-- > 0;) {
        const ws_group_result *group = &result->groups[i];

        sorted[i] = (struct ranked_group){
            i, group->depth, group->kernel_us - (baseline ? baseline->groups[i].kernel_us : 0)
        };
        descendant_counts[get_parent_index(result, i)] += 1 + descendant_counts[i];
    }
    qsort(sorted, group_count, sizeof *sorted, compare_by_depth_and_time);
    for (const struct ranked_group *next = sorted; next < sorted + group_count; next++) {
        size_t *row = &next_rows[get_parent_index(result, next->group_index)];

        ranked[*row] = *next;
        next_rows[next->group_index] = *row + 1;
        *row += 1 + descendant_counts[next->group_index];
    }
    return ranked;
}

static void add_name_column(struct table *table, const ws_question *request,
                            const ws_group_result *group)
{
    if (!is_grouped_by_range(request))
        table_add_text(table, "Kernel", group->name);
    else
        table_add_text(table, "Range",
                       arena_printf(table->arena, "%*s%s",
                                    INDENT_WIDTH * MIN(group->depth, (int)MAX_INDENT_DEPTH), "",
                                    *group->own_name ? group->own_name : "(in no range)"));
}

static size_t count_visible_rows(const ws_document *document, const ws_result *result,
                                 size_t max_row_count)
{
    return document->options.lists_groups ? result->group_count
                                          : MIN(result->group_count, max_row_count);
}

static void add_group_table(ws_document *document, struct table *table, const ws_question *request,
                            size_t group_count)
{
    if (!is_grouped_by_range(request))
        short_names_apply_to_table(table, request->trace);
    document_add_table(document, table);
    result_add_truncation_remark(document, table, group_count, "kernels", "--by kernel");
}

void groups_add_time_table(ws_document *document, const ws_question *request,
                           const ws_result *result)
{
    struct arena *arena = document->arena;
    struct table *table = table_new(arena);
    const struct ranked_group *ranked = rank_groups(arena, result, nullptr);

    for (size_t i = 0; i < count_visible_rows(document, result, MAX_TIME_ROWS); i++) {
        const ws_group_result *group = &result->groups[ranked[i].group_index];

        table_add_row(table);
        add_name_column(table, request, group);
        table_add_formatted(table, "Calls", number_format_count(arena, group->launches));
        table_add_formatted(table, "Time", text_format_time(arena, group->kernel_us));
        table_add_formatted(table, "Each",
                            text_format_time(arena, group->kernel_us / (double)group->launches));
        table_add_formatted(table, "Share",
                            text_format_percent(arena, group->kernel_us / result->kernel_us));
        table_add_text(table, "Limiter", group->limiter);
    }
    add_group_table(document, table, request, result->group_count);
}

/* An unlaunchable `result` has no groups, so `group` is then from the reference result. */
static void add_group_row(struct table *table, const char *input_name, const ws_question *request,
                          const ws_result *result, const ws_group_result *group,
                          struct short_names *names)
{
    table_add_row(table);
    table_add_text(table, "input", input_name);
    table_add_text(table, "card", ws_card_describe(request->card).name);
    table_add_integer(table, "sms", result->sms);
    if (is_grouped_by_range(request)) {
        table_add_text(table, "range", group->name);
        table_add_integer(table, "depth", group->depth);
        table_add_float(table, "own_us", result_get_value_or_nan(result, group->own_us), 4);
    } else {
        table_add_text(table, "kernel", group->name);
        table_add_text(table, "short_name", short_names_get(names, group->name));
    }
    table_add_integer(table, "launches", group->launches);
    table_add_float(table, "kernel_us", result_get_value_or_nan(result, group->kernel_us), 4);
    table_add_float(table, "share",
                    result_get_value_or_nan(result, group->kernel_us) / result->kernel_us, 6);
    table_add_text(table, "limiter",
                   result->failure ? result_get_limiter_name(result) : group->limiter);
    result_add_context_columns(table, result, false);
}

void groups_add_time_rows(ws_document *document, const ws_question *request,
                          const ws_result *result)
{
    struct table *table = table_new(document->arena);
    struct short_names *names =
        short_names_from_trace(document->arena, request->trace, SHORT_NAME_WIDTH);
    const char *input_name = ws_trace_describe(request->trace).name;

    for (size_t i = 0; i < result->group_count; i++) {
        add_group_row(table, input_name, request, result, &result->groups[i], names);
        reliability_add_column(table, result);
        reliability_add_approximations(table, result->approximation_mask);
    }
    document_add_rows(document, table);
}

static const char *format_losses(struct arena *arena, const char *input_name,
                                 const char *group_noun, const ws_losses *losses)
{
    const ws_result *reduced = losses->reduced_result;
    const ws_result *reference = losses->reference_result;
    const char *predicate =
        losses->is_negligible
            ? "lose no time"
            : arena_printf(arena, "lose %s", text_format_time(arena, losses->lost_us));

    return arena_printf(arena,
                        "From %s down to %d, the kernels of %s %s in all. Above its knee a %s "
                        "gains under %d%%; the limiter is that on %d.",
                        text_format_sm_count(arena, reference->sms), reduced->sms, input_name,
                        predicate, group_noun, WS_NEGLIGIBLE_PCT, reduced->sms);
}

void groups_add_loss_summary(ws_document *document, const ws_question *request,
                             const ws_losses *losses, const char *input_name)
{
    struct arena *arena = document->arena;
    const ws_result *reduced = losses->reduced_result;
    const ws_result *reference = losses->reference_result;

    if (reduced->sms == reference->sms && document->options.lists_groups)
        groups_add_time_table(document, request, reduced);
    if (reduced->sms == reference->sms ||
        (reduced->group_count < 2 && !document->options.lists_groups))
        return;

    struct table *table = table_new(arena);
    const struct ranked_group *ranked = rank_groups(arena, reduced, reference);

    for (size_t i = 0; i < count_visible_rows(document, reduced, MAX_LOSS_ROWS); i++) {
        const size_t group_index = ranked[i].group_index;
        const int knee_sms = losses->group_losses[group_index].knee_sm_count;

        table_add_row(table);
        add_name_column(table, request, &reduced->groups[group_index]);
        table_add_formatted(table, "Calls",
                            number_format_count(arena, reduced->groups[group_index].launches));
        table_add_formatted(table, text_format_sm_count(arena, reference->sms),
                            text_format_time(arena, reference->groups[group_index].kernel_us));
        table_add_formatted(table, text_format_sm_count(arena, reduced->sms),
                            text_format_time(arena, reduced->groups[group_index].kernel_us));
        table_add_formatted(
            table, "Of loss",
            losses->is_negligible
                ? "-"
                : text_format_percent(arena, losses->group_losses[group_index].lost_fraction));
        table_add_formatted(table, "Knee",
                            knee_sms ? number_format_count(arena, knee_sms) : "none");
        table_add_text(table, "Limiter", reduced->groups[group_index].limiter);
    }
    document_add_paragraph(
        document, format_losses(arena, input_name,
                                is_grouped_by_range(request) ? "range" : "kernel", losses));
    add_group_table(document, table, request, reduced->group_count);
}

void groups_add_loss_rows(struct table *table, const ws_question *request, const ws_losses *losses,
                          const char *input_name, const ws_result *result,
                          struct short_names *names)
{
    const ws_result *reference = losses->reference_result;

    for (size_t i = 0; i < reference->group_count; i++) {
        const ws_group_result *group = &(result->failure ? reference : result)->groups[i];

        add_group_row(table, input_name, request, result, group, names);
        table_add_float(
            table, "lost_us",
            result_get_value_or_nan(result, group->kernel_us - reference->groups[i].kernel_us), 4);
        table_add_integer(table, "against_sms", reference->sms);
        result_add_knee_column(table, losses->group_losses[i].knee_sm_count);
        reliability_add_column(table, result);
        reliability_add_approximations(table, result->approximation_mask);
    }
}
