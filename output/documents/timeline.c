/* Renders a timeline as a Chrome trace, with a summary of the slices that the size limits omit. */
#include "output/chrome_trace.h"
#include "output/documents/result_format.h"
#include "output/text.h"

static void add_slice_count_row(struct table *table, const char *slice_kind, ws_tally counts,
                                const char *track_names)
{
    table_add_row(table);
    table_add_text(table, "Slices", slice_kind);
    table_add_formatted(table, "In all", number_format_count(table->arena, counts.all));
    table_add_formatted(table, "Shown", number_format_count(table->arena, counts.shown));
    table_add_text(table, "On the tracks", track_names);
}

static void add_summary(ws_document *document, const ws_question *request,
                        const ws_timeline *timeline, const char *path)
{
    struct arena *arena = document->arena;
    struct table *table = table_new(arena);

    document_add_sentences(
        document,
        arena_printf(
            arena, "Wrote %s, which Perfetto (ui.perfetto.dev) opens: the %s that %s takes on %s.",
            path, text_format_time(arena, timeline->result->total_us),
            result_format_input_name(document, request),
            result_format_sms_and_card(document, request, timeline->result->sms)));
    document_add_sentences(document, reliability_format_without_band(arena, timeline->result));
    add_slice_count_row(table, "Launches", timeline->launches, "GPU (stream N)");
    add_slice_count_row(table, "Copies and memsets", timeline->copies, "GPU (stream N)");
    if (timeline->ranges.all)
        add_slice_count_row(table, "Ranges", timeline->ranges, "GPU (stream N, ranges N deep)");
    add_slice_count_row(table, "Blocks", timeline->blocks, "SM N (slot N)");
    document_add_table(document, table);
    if (timeline->blocks.shown < timeline->blocks.all ||
        timeline->copies.shown < timeline->copies.all ||
        timeline->ranges.shown < timeline->ranges.all)
        document_add_remark(
            document, "Within the size limits, the first are shown. --kernel or --range selects "
                      "other launches, and --blocks makes a grid smaller.");
    if (timeline->result->simulated_fraction < 1)
        document_add_remark(document,
                            "Launches that are not simulated have no slices for their blocks.");
    if (timeline->shortened_launches)
        document_add_remark(
            document,
            arena_printf(
                arena,
                "The blocks of %s were simulated with fewer loop iterations, and scaled to the "
                "launch duration.",
                text_format_quantity(arena, timeline->shortened_launches, "launch", "launches")));
}

void ws_document_add_timeline(ws_document *document, const ws_question *question,
                              const ws_timeline *timeline, const char *path)
{
    const struct plot heading =
        result_create_plot(document, question, timeline->result,
                           text_format_sm_count(document->arena, timeline->result->sms));

    chrome_trace_write(document->arena, question->trace, timeline,
                       arena_printf(document->arena, "%s. %s", heading.title, heading.subtitle),
                       document_open_file(document));
    add_summary(document, question, timeline, path);
    result_add_notes(document, question, timeline->result);
}
