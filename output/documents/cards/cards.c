/* Renders the peak throughput and the parameters of cards. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/cards/plot.h"
#include "output/text.h"

static const char *format_rounded(struct arena *arena, double value)
{
    return number_format_count(arena, llround(value));
}

/* Machine balance: peak FP32 throughput divided by peak DRAM bandwidth. */
static double compute_flops_per_byte(const ws_card_info *card)
{
    return card->fp32_gflops / card->dram_gbytes_per_s;
}

static double compute_gflops_per_watt(const ws_card_info *card, double gflops)
{
    return card->watts > 0 ? gflops / card->watts : NAN;
}

static void add_formatted_row(struct table *table, const ws_card_info *card)
{
    struct arena *arena = table->arena;
    const bool has_watts = card->watts > 0;

    table_add_row(table);
    table_add_text(table, "Card", card->name);
    table_add_float(table, "CC", card->architecture / 10.0, 1);
    table_add_integer(table, "SMs", card->sms);
    table_add_formatted(table, "Cores", number_format_count(arena, card->cores));
    table_add_formatted(table, "FP32", format_rounded(arena, card->fp32_gflops));
    table_add_formatted(table, "FP64", format_rounded(arena, card->fp64_gflops));
    table_add_formatted(table, "Advertised", format_rounded(arena, card->advertised_gflops));
    table_add_formatted(table, "GB/s", number_format_decimal(arena, card->dram_gbytes_per_s));
    table_add_formatted(table, "F/B", number_format_decimal(arena, compute_flops_per_byte(card)));
    table_add_formatted(table, "Watts", has_watts ? format_rounded(arena, card->watts) : nullptr);
    table_add_formatted(
        table, "GF/W",
        has_watts ? number_format_decimal(arena, compute_gflops_per_watt(card, card->fp32_gflops))
                  : nullptr);
    table_add_text(table, "Basis", card->basis);
}

static void add_raw_row(struct table *table, const ws_card_info *card)
{
    table_add_row(table);
    table_add_text(table, "card", card->name);
    table_add_integer(table, "sms", card->sms);
    table_add_float(table, "fp32_gflops", card->fp32_gflops, 2);
    table_add_float(table, "fp64_gflops", card->fp64_gflops, 2);
    table_add_float(table, "advertised_gflops", card->advertised_gflops, 2);
    table_add_float(table, "dram_gbytes_per_s", card->dram_gbytes_per_s, 2);
    table_add_float(table, "watts", card->watts > 0 ? card->watts : NAN, 1);
    table_add_text(table, "title", card->title);
    table_add_float(table, "compute_capability", card->architecture / 10.0, 1);
    table_add_integer(table, "cores", card->cores);
    table_add_float(table, "clock_mhz", card->clock_mhz, 1);
    table_add_float(table, "flops_per_byte", compute_flops_per_byte(card), 3);
    table_add_float(table, "fp32_gflops_per_watt", compute_gflops_per_watt(card, card->fp32_gflops),
                    3);
    table_add_float(table, "fp64_gflops_per_watt", compute_gflops_per_watt(card, card->fp64_gflops),
                    3);
    table_add_text(table, "basis", card->basis);
    table_add_text(table, "checked_against", card->checked_against);
}

static void add_legend(ws_document *document)
{
    (void)fputc('\n', document->text.file);
    text_print_wrapped(document->text.file, "CC          ", "Compute capability.");
    text_print_wrapped(
        document->text.file, "FP32, FP64  ",
        "Peak GFLOPS: lanes x clock x 2, since a multiply-add counts as two operations.");
    text_print_wrapped(
        document->text.file, "Advertised  ",
        "The maker's FP32 figure. On capability 1.x it counts a third operation per core "
        "and cycle: a multiply that the special-function units can do beside each "
        "multiply-add.");
    text_print_wrapped(
        document->text.file, "F/B         ",
        "Balance: FP32 operations per byte from DRAM. A kernel that does fewer cannot reach "
        "the FP32 peak.");
    text_print_wrapped(document->text.file, "GF/W        ",
                       "FP32 GFLOPS per watt. Watts are the board's rating, and exclude the host.");
    text_print_wrapped(
        document->text.file, "Basis       ",
        "Calibrated: from microbenchmarks on that card. Checked: compared with other "
        "people's timings. Data sheet: neither.");
}

static void add_card_table(ws_document *document, const ws_card_info *cards, size_t card_count)
{
    struct table *table = table_new(document->arena);
    const bool is_formatted = document->options.format == WS_FORMAT_TABLE;

    for (size_t i = 0; i < card_count; i++)
        (is_formatted ? add_formatted_row : add_raw_row)(table, &cards[i]);
    document_add_rows(document, table);
    if (is_formatted)
        add_legend(document);
}

static ws_card_info *describe_cards(struct arena *arena, const ws_card *const *cards,
                                    size_t card_count)
{
    ws_card_info *infos = ARENA_NEW(arena, ws_card_info, card_count);

    for (size_t i = 0; i < card_count; i++)
        infos[i] = ws_card_describe(cards[i]);
    return infos;
}

static int compare_by_architecture(const void *left, const void *right)
{
    const ws_card_info *a = left;
    const ws_card_info *b = right;

    return a->architecture != b->architecture ? a->architecture - b->architecture
                                              : strcmp(a->name, b->name);
}

void ws_document_add_catalogue(ws_document *document, const ws_card *const *cards, size_t count)
{
    ws_card_info *infos = describe_cards(document->arena, cards, count);

    qsort(infos, count, sizeof *infos, compare_by_architecture);
    if (document->options.format == WS_FORMAT_TABLE)
        (void)fprintf(document->text.file,
                      "The catalogue has %zu cards. `warpstep cards NAME` explains one.\n\n",
                      count);
    add_card_table(document, infos, count);
}

void ws_document_add_cards(ws_document *document, const ws_card *const *cards, size_t count)
{
    struct arena *arena = document->arena;
    const ws_card_info *infos = describe_cards(arena, cards, count);

    if (document->options.has_plot && count > 0)
        cards_add_plot(document, infos, MIN(count, (size_t)WS_MAX_PLOTTED_CARDS));
    for (size_t i = 1; document->options.format == WS_FORMAT_TABLE && i < count; i++)
        document_add_sentences(
            document,
            arena_printf(arena,
                         "The %s has %s times the FP32 peak of the %s, and %s times its bandwidth.",
                         infos[i].title,
                         number_format_decimal(arena, infos[i].fp32_gflops / infos->fp32_gflops),
                         infos->title,
                         number_format_decimal(arena, infos[i].dram_gbytes_per_s /
                                                          infos->dram_gbytes_per_s)));
    if (document->options.format == WS_FORMAT_TABLE)
        (void)fputc('\n', document->text.file);
    add_card_table(document, infos, count);
}

/* Describes each peak throughput with its derivation. */
static const char *format_peaks(struct arena *arena, const ws_card_info *card)
{
    const double core_gcycles_per_s = card->fp32_gflops / 2;
    const char *text = arena_printf(
        arena, "The %s peaks at %s GFLOPS in FP32: %s x %s MHz x 2 for a multiply-add.",
        card->title, format_rounded(arena, card->fp32_gflops),
        text_format_quantity(arena, card->cores, "core", "cores"),
        format_rounded(arena, card->clock_mhz));

    if (card->advertised_gflops > card->fp32_gflops)
        text = arena_printf(arena,
                            "%s The advertised %s counts %g operations instead of 2: it adds a "
                            "multiply on the special-function units, which few programs keep busy.",
                            text, format_rounded(arena, card->advertised_gflops),
                            card->advertised_gflops / core_gcycles_per_s);
    if (card->fp64_gflops > 0)
        text = arena_printf(arena, "%s FP64 peaks at %s, since it has one unit for every %g cores.",
                            text, format_rounded(arena, card->fp64_gflops),
                            card->fp32_gflops / card->fp64_gflops);
    else
        text = arena_printf(arena, "%s It has no FP64 units.", text);
    if (card->watts > 0)
        text = arena_printf(
            arena,
            "%s At the board's %s W, which exclude the host, that is %s GFLOPS per "
            "watt in FP32 and %s in FP64.",
            text, format_rounded(arena, card->watts),
            number_format_decimal(arena, compute_gflops_per_watt(card, card->fp32_gflops)),
            number_format_decimal(arena, compute_gflops_per_watt(card, card->fp64_gflops)));
    if (card->checked_against)
        text = arena_printf(arena, "%s It was checked against %s.", text, card->checked_against);
    return text;
}

/* Uses paragraphs, because a parameter's source is too long for a table column and must not be
 * truncated. */
static void add_parameter_list(ws_document *document, const ws_card *card)
{
    struct arena *arena = document->arena;
    ws_parameter parameter;

    for (size_t i = 0; ws_card_parameter(card, i, &parameter); i++) {
        (void)fputc('\n', document->text.file);
        text_print_wrapped(document->text.file, "",
                           arena_printf(arena, "%s = %s", parameter.key, parameter.value));
        text_print_wrapped(document->text.file, "    ", parameter.help);
        if (parameter.source)
            text_print_wrapped(document->text.file, "    ", parameter.source);
    }
}

static void add_parameter_rows(ws_document *document, const ws_card *card)
{
    struct table *table = table_new(document->arena);
    ws_parameter parameter;

    for (size_t i = 0; ws_card_parameter(card, i, &parameter); i++) {
        table_add_row(table);
        table_add_text(table, "key", parameter.key);
        table_add_text(table, "value", arena_strdup(document->arena, parameter.value));
        table_add_text(table, "source", parameter.source);
        table_add_text(table, "help", parameter.help);
    }
    document_add_rows(document, table);
}

void ws_document_add_card(ws_document *document, const ws_card *card, bool lists_parameters)
{
    const ws_card_info info = ws_card_describe(card);

    if (document->options.has_plot)
        cards_add_plot(document, &info, 1);
    if (document->options.format == WS_FORMAT_TABLE) {
        text_print_wrapped(document->text.file, "", format_peaks(document->arena, &info));
        (void)fputc('\n', document->text.file);
        add_card_table(document, &info, 1);
        add_parameter_list(document, card);
    } else if (lists_parameters) {
        add_parameter_rows(document, card);
    } else {
        add_card_table(document, &info, 1);
    }
}
