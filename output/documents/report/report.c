/* The report: a chapter for each input, with a section for each analysis, on one HTML page. */
#include "base/arithmetic.h"
#include "output/documents/report/sections.h"
#include "output/html_page.h"
#include "output/text.h"

/* The default sweep of grid sizes covers SWEPT_WAVE_COUNT waves, or one fewer if an SM holds over
 * MANY_BLOCKS_PER_SM. It has every size up to MAX_GRID_SIZES; a longer range has from
 * MIN_GRID_SIZES to MAX_GRID_SIZES. */
enum { SWEPT_WAVE_COUNT = 3, MANY_BLOCKS_PER_SM = 8, MIN_GRID_SIZES = 24, MAX_GRID_SIZES = 200 };

enum { MIN_RANGE_LENGTH = 3 }; /* shorter progressions are listed value by value */

static_assert((int)WS_MAX_PLOTTED_CURVES == (int)PLOT_PALETTE_SIZE);

struct report_builder {
    ws_document *document;
    const ws_report_options *options;
    ws_question *inputs;
    struct html_page *page;
    note_list chapter_notes;
    size_t failure_count;
    const char *first_error_message;
};

struct report_section {
    const char *heading, *command, *plot_filename;
    section_renderer *render;
    ws_value_list sm_counts, block_counts;
};

/* Values derived from the initial simulation of an input. */
struct chapter_plan {
    int sm_count;
    ws_value_list grid_sizes; /* empty if its launches have several shapes */
};

/* Returns `first`, then each greater multiple of `step` up to `last`. Empty if `first` is 0. */
static ws_value_list create_sweep_values(struct arena *arena, int64_t first, int64_t last,
                                         int64_t step)
{
    VEC(ws_sweep_value) values = {};

    for (int64_t value = first; value > 0 && value <= last; value = round_up(value + 1, step))
        VEC_PUSH(arena, &values, (ws_sweep_value){ .number = (double)value });
    return (ws_value_list){ values.items, values.count };
}

static ws_value_list create_singleton_list(struct arena *arena, int64_t value)
{
    return create_sweep_values(arena, value, value, 1);
}

/* In the list syntax of ws_report_section, such as "1,4..792:4"; NULL if `list` is empty. */
static const char *format_list(struct arena *arena, ws_value_list list)
{
    const ws_sweep_value *values = list.items;
    const char *text = nullptr;

    for (size_t first = 0, end; first < list.count; first = end) {
        const double step =
            first + 1 < list.count ? values[first + 1].number - values[first].number : 0;

        end = first + 1;
        while (step > 0 && end < list.count && values[end].number - values[end - 1].number == step)
            end++;
        text = arena_printf(arena, "%s%s%.0f", text ? text : "", text ? "," : "",
                            values[first].number);
        if (end - first < MIN_RANGE_LENGTH)
            end = first + 1;
        else
            text = arena_printf(arena, "%s..%.0f%s", text, values[end - 1].number,
                                step > 1 ? arena_printf(arena, ":%.0f", step) : "");
    }
    return text;
}

/* Returns a divisor or a multiple of sm_count, so that the list includes the last grid size of each
 * plateau. Two sizes on each plateau are enough to distinguish stair-steps from a slope. */
static int64_t select_grid_step(int64_t max_blocks, int64_t sm_count)
{
    int64_t min_step = divide_round_up(max_blocks, MAX_GRID_SIZES);

    if (min_step == 1)
        return 1;
    for (int64_t step = MIN(max_blocks / MIN_GRID_SIZES, sm_count / 2); step >= min_step; step--)
        if (sm_count % step == 0)
            return step;
    while (sm_count % min_step && min_step % sm_count)
        min_step++;
    return min_step;
}

static ws_value_list plan_grid_sizes(struct arena *arena, const ws_result *result)
{
    const ws_launch_result *launches = result->launches;
    const int64_t wave_count = SWEPT_WAVE_COUNT - (launches->blocks_per_sm > MANY_BLOCKS_PER_SM);
    const int64_t max_blocks = wave_count * result->sms * launches->blocks_per_sm;

    for (size_t i = 1; i < result->launch_count; i++)
        if (launches[i].blocks != launches->blocks || launches[i].threads != launches->threads)
            return (ws_value_list){};
    return create_sweep_values(arena, 1, max_blocks, select_grid_step(max_blocks, result->sms));
}

/* Fails for an input that cannot be simulated, before any section is computed. */
static bool plan_chapter(const struct report_builder *builder, size_t input_index,
                         struct chapter_plan *plan, ws_error *err)
{
    const ws_value_list blocks = builder->options->block_counts;
    ws_question request = builder->inputs[input_index];

    if (blocks.count && blocks.items->number >= 1 && blocks.items->number <= 0x1p53)
        request.blocks = (int64_t)blocks.items->number;

    ws_result *result = ws_run(&request, err);
    if (!result)
        return false;
    plan->sm_count = result->sms;
    plan->grid_sizes = blocks.count ? blocks : plan_grid_sizes(builder->document->arena, result);
    ws_result_free(result);
    return true;
}

/* A note appears once in a chapter, under the first section that has it. */
static void add_notes(struct report_builder *builder, ws_strings notes)
{
    struct arena *arena = builder->document->arena;
    note_list *listed_notes = &builder->chapter_notes;

    document_add_notes(builder->document, nullptr, notes);
    for (size_t i = 0; i < notes.count; i++)
        if (notes_add(arena, listed_notes, notes.items[i]))
            html_page_add_paragraph(
                builder->page, PARAGRAPH_ASIDE,
                arena_printf(arena, "Note: %s", listed_notes->items[listed_notes->count - 1]));
}

static void add_command(const struct report_builder *builder, const struct report_section *section,
                        size_t first_input, size_t input_count)
{
    struct arena *arena = builder->document->arena;
    const ws_report_options *options = builder->options;
    const ws_report_section descriptor = {
        .command = section->command,
        .first_input_index = first_input,
        .input_count = input_count,
        .sm_list_text = format_list(arena, section->sm_counts),
        .block_list_text = format_list(arena, section->block_counts),
        .plot_filename = section->plot_filename,
        .compares_cards = section->render == section_render_attribution,
    };
    const char *line =
        options->format_command ? options->format_command(options->context, &descriptor) : nullptr;

    if (line)
        html_page_add_paragraph(builder->page, PARAGRAPH_COMMAND, line);
}

/* If the analysis fails, the section contains the error message and the report continues. */
static void add_section(struct report_builder *builder, const struct report_section *section,
                        size_t first_input, size_t input_count)
{
    struct arena *arena = builder->document->arena;
    const struct section_request request = { builder->options, &builder->inputs[first_input],
                                             input_count, section->sm_counts,
                                             section->block_counts };
    ws_document *section_document = ws_document_new(&builder->document->options);
    ws_error error;

    section_document->options.format = WS_FORMAT_TABLE;
    section_document->options.has_plot = section->plot_filename != nullptr;
    section_document->options.lists_groups = false;
    section_document->page = builder->page;
    html_page_add_section(builder->page, section->heading);
    if (!section->render(section_document, &request, &error)) {
        html_page_add_paragraph(builder->page, PARAGRAPH_FAILURE,
                                arena_printf(arena, "No result: %s", error.message));
        if (builder->failure_count++ == 0)
            builder->first_error_message =
                arena_printf(arena, "%s: %s", section->command, error.message);
    }
    add_notes(builder, ws_document_get_notes(section_document));
    add_command(builder, section, first_input, input_count);
    ws_document_free(section_document);
}

static struct report_section plan_sm_sweep(const struct report_builder *builder,
                                           const ws_question *input, size_t input_count,
                                           const struct chapter_plan *plan)
{
    struct arena *arena = builder->document->arena;
    ws_value_list sms = builder->options->sm_counts;

    /* A sweep's default SM range is based on the whole card, and applies only if no other list is
     * given. */
    if (sms.count == 0 && (input->sms || input->blocks)) {
        ws_sweep_value *values = ARENA_NEW(arena, ws_sweep_value, WS_MAX_SMS);

        sms = (ws_value_list){ values, ws_inputs_list_sm_counts(input, input_count, plan->sm_count,
                                                                values) };
    }
    return (struct report_section){
        "More and fewer SMs", "sweep", "sms.svg",
        section_render_sweep, sms,     create_singleton_list(arena, input->blocks)
    };
}

static const char *get_input_label(const struct report_builder *builder, size_t input_index)
{
    return ws_inputs_get_label(builder->inputs, builder->options->input_count,
                               builder->options->input_paths, input_index);
}

static void add_chapter(struct report_builder *builder, size_t input_index,
                        const struct chapter_plan *plan)
{
    const ws_question *input = &builder->inputs[input_index];
    const ws_value_list sms = create_singleton_list(builder->document->arena, input->sms);
    const ws_value_list blocks = create_singleton_list(builder->document->arena, input->blocks);
    const struct report_section sections[] = {
        { "Launches", "run", nullptr, section_render_run, sms, blocks },
        { "What limits it", "explain", "limits.svg", section_render_explanation, sms, blocks },
        { "Against another card", "explain", "causes.svg", section_render_attribution, sms,
          blocks },
        plan_sm_sweep(builder, input, 1, plan),
        { "Larger and smaller grids", "sweep", "blocks.svg", section_render_sweep, sms,
          plan->grid_sizes },
        { "The fewest SMs", "fit", "fit.svg", section_render_fit, sms, blocks },
        { "Amdahl's law", "amdahl", "amdahl.svg", section_render_amdahl, sms, blocks },
    };
    const struct report_section *grid_sweep = &sections[4];

    html_page_add_chapter(builder->page, get_input_label(builder, input_index));
    builder->chapter_notes.count = 0;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        const struct report_section *section = &sections[i];

        if (section == grid_sweep && section->block_counts.count == 0) {
            html_page_add_section(builder->page, section->heading);
            html_page_add_paragraph(
                builder->page, PARAGRAPH_BODY,
                "Its launches have several shapes, so there is no one grid to resize. "
                "--kernel chooses among them.");
        } else if (section->render != section_render_attribution || builder->options->source_card) {
            add_section(builder, section, input_index, 1);
        }
    }
}

static void build_page(struct report_builder *builder, const struct chapter_plan *plans)
{
    struct arena *arena = builder->document->arena;
    const size_t input_count = builder->options->input_count;

    builder->page = html_page_new(
        arena,
        arena_printf(arena, "Report on %s",
                     input_count == 1 ? get_input_label(builder, 0)
                                      : text_format_quantity(arena, (int64_t)input_count, "program",
                                                             "programs")),
        arena_printf(arena, "Simulated by warpstep %s. Point at a plot to read its values.%s",
                     ws_version(),
                     builder->options->format_command
                         ? " Each section ends with the command that gives it alone."
                         : ""));
    add_notes(builder, builder->options->notes);
    if (input_count > 1) {
        struct report_section comparison =
            plan_sm_sweep(builder, builder->inputs, input_count, plans);

        /* Without the list, each input keeps its own grid size. */
        for (size_t i = 1; i < input_count; i++)
            if (builder->inputs[i].blocks != builder->inputs->blocks)
                comparison.block_counts = (ws_value_list){};
        html_page_add_chapter(builder->page, "Side by side");
        add_section(builder, &comparison, 0, input_count);
    }
    for (size_t i = 0; i < input_count; i++)
        add_chapter(builder, i, &plans[i]);
}

/* The sections repeat each other's points and anchors, so they share a cache. */
static bool simulate_page(struct report_builder *builder, ws_error *err)
{
    struct chapter_plan plans[WS_MAX_PLOTTED_CURVES] = {};
    ws_cache *cache = ws_cache_new();
    bool ok = true;

    for (size_t i = 0; ok && i < builder->options->input_count; i++) {
        ws_question *input = &builder->inputs[i];

        if (!input->cancel_token)
            input->cancel_token = builder->options->sweep_options.cancel_token;
        if (!input->cache)
            input->cache = cache;
        ok = plan_chapter(builder, i, &plans[i], err);
    }
    if (ok)
        build_page(builder, plans);
    ws_cache_free(cache);
    return ok;
}

static bool is_cancelled(const struct report_builder *builder)
{
    bool cancelled = ws_cancel_token_is_set(builder->options->sweep_options.cancel_token);

    for (size_t i = 0; i < builder->options->input_count; i++)
        cancelled |= ws_cancel_token_is_set(builder->inputs[i].cancel_token);
    return cancelled;
}

bool ws_document_add_report(ws_document *document, const ws_report_options *options, ws_error *err)
{
    struct arena *arena = document->arena;
    struct report_builder builder = { .document = document, .options = options };
    FILE *file = document_open_file(document);

    if (options->input_count == 0 || options->input_count > WS_MAX_PLOTTED_CURVES)
        return document_set_error(err, "input_count is %zu; expected 1 to %d", options->input_count,
                                  WS_MAX_PLOTTED_CURVES);
    builder.inputs = arena_copy(arena, options->inputs, options->input_count, sizeof(ws_question));
    if (!simulate_page(&builder, err))
        return false;
    if (is_cancelled(&builder))
        return document_set_error(err, "cancelled");

    const struct svg_buffer html = html_page_finish(builder.page);
    (void)fwrite(html.bytes.items, 1, html.bytes.count, file);
    return builder.failure_count == 0 ||
           document_set_error(err, "%s no result; the first is %s",
                              text_format_quantity(arena, (int64_t)builder.failure_count,
                                                   "section has", "sections have"),
                              builder.first_error_message);
}
