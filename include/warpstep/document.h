/* Results as the commands show them: sentences, tables, CSV, JSON, SVG plots and the HTML report.
 * The rules of warpstep.h apply. A document copies what it needs from the results that it gets.
 *
 *     ws_document *document = ws_document_new(&(ws_document_options){ .has_plot = true });
 *     ws_document_add_fit(document, &question, fit, &err);
 *     ws_bytes svg = ws_document_get_file(document);
 */
#ifndef WARPSTEP_DOCUMENT_H
#define WARPSTEP_DOCUMENT_H

#include "warpstep/curves.h"
#include "warpstep/explain.h"
#include "warpstep/timeline.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ws_document ws_document;

/* WS_FORMAT_TABLE is sentences and aligned tables. The others are rows only. */
typedef enum ws_format {
    WS_FORMAT_TABLE,
    WS_FORMAT_CSV,
    WS_FORMAT_JSON,
    WS_FORMAT_MARKDOWN
} ws_format;

typedef struct ws_document_options {
    ws_format format;
    bool has_plot;        /* also draw the result, if its kind has a plot */
    bool uses_total_time; /* the analysis compared total times */
    bool lists_groups;    /* show every group of the question's group_by, if it has any */
    /* The ws_card_set() changes that were made, which titles name. They are borrowed. */
    const ws_setting *card_overrides;
    size_t card_override_count;
} ws_document_options;

/* Followed by a NUL that byte_count excludes. Valid until the document is changed or freed. */
typedef struct ws_bytes {
    const char *data;
    size_t byte_count;
} ws_bytes;

/* `options` may be NULL. */
ws_document *ws_document_new(const ws_document_options *options);
void ws_document_free(ws_document *document);

/* What the command would print. */
ws_bytes ws_document_get_text(const ws_document *document);

/* The last plot (SVG), timeline (JSON) or report (HTML) that was added; else empty. */
ws_bytes ws_document_get_file(const ws_document *document);

/* Caveats of the traces and results, each once. */
ws_strings ws_document_get_notes(const ws_document *document);

/* Each of these adds a result, with the question that gave it. A CSV or JSON document takes one. */

/* Fails, adding nothing, unless the result is from ws_run(). */
bool ws_document_add_result(ws_document *document, const ws_question *question,
                            const ws_result *result, ws_error *err);

void ws_document_add_explanation(ws_document *document, const ws_question *question,
                                 const ws_explanation *explanation);
void ws_document_add_attribution(ws_document *document, const ws_question *to, const ws_card *from,
                                 const ws_attribution *attribution);

/* `paths` label the two inputs if their traces have the same name; or NULL. */
void ws_document_add_split(ws_document *document, const ws_question questions[2],
                           const char *const *paths, const ws_split *split);

/* `observed` lists measured speed-ups over the CPU to check against the law, and may be empty. */
void ws_document_add_amdahl(ws_document *document, const ws_question *question,
                            const ws_amdahl *amdahl, ws_value_list observed);

/* Amdahl's law by itself. The arguments have the ranges of ws_law_of(). With no `speedups`, that of
 * the parallel part is infinite. */
void ws_document_add_law(ws_document *document, double serial, ws_value_list speedups,
                         ws_value_list observed);

/* The text reports that the file was written to `path`. */
void ws_document_add_timeline(ws_document *document, const ws_question *question,
                              const ws_timeline *timeline, const char *path);

void ws_document_add_occupancy(ws_document *document, const ws_card *card, int64_t threads,
                               const ws_occupancy *occupancy);

enum { WS_MAX_PLOTTED_CURVES = 28, WS_MAX_PLOTTED_CARDS = 6 };

/* One card with its parameters. Rows are the parameters if `lists_parameters`, else the peaks. */
void ws_document_add_card(ws_document *document, const ws_card *card, bool lists_parameters);

/* Compares cards with the first. The plot has at most the first WS_MAX_PLOTTED_CARDS. */
void ws_document_add_cards(ws_document *document, const ws_card *const *cards, size_t count);

/* Lists the cards by compute capability and name. */
void ws_document_add_catalogue(ws_document *document, const ws_card *const *cards, size_t count);

/* Fails, adding nothing, if every point is unlaunchable or any has another failure, or if the plot
 * would have over WS_MAX_PLOTTED_CURVES curves. */
bool ws_document_add_curves(ws_document *document, const ws_curves *curves, ws_error *err);

/* Adds the fit, and then fails if no SM count meets its target. */
bool ws_document_add_fit(ws_document *document, const ws_question *question, const ws_fit *fit,
                         ws_error *err);

/* Fails, adding nothing, if the verdict has no checks. Otherwise adds the validation, and then
 * fails if a check does. */
bool ws_document_add_validation(ws_document *document, const ws_validation *validation,
                                const ws_verdict *verdict, ws_error *err);

/* After a question has failed: extends the message in `err` if refit_grid would make it run. */
void ws_error_suggest_refit(ws_error *err, const ws_question *question);

/* The report */

/* One analysis in a report, in terms of the command that gives it alone. */
typedef struct ws_report_section {
    const char *command; /* "run", "explain", "sweep", "fit" or "amdahl" */
    size_t first_input_index, input_count;
    /* As a LIST on the command line; NULL for the default. */
    const char *sm_list_text, *block_list_text;
    const char *plot_filename; /* a name for the plot's file; NULL if there is no plot */
    bool compares_cards;       /* it uses the report's source_card */
} ws_report_section;

typedef struct ws_report_options {
    const ws_question *inputs; /* their `sms` and `blocks` apply to every section but that sweep */
    size_t input_count;        /* 1 to WS_MAX_PLOTTED_CURVES */
    const char *const *input_paths; /* as in ws_sweep_plan */
    /* The points of those two sweeps; empty for the defaults. */
    ws_value_list sm_counts, block_counts;
    const ws_card *source_card;   /* a card to compare with; or NULL */
    double within_pct, target_us; /* these three as for ws_fit_make_goal() */
    int sm_step;
    double cpu_us;    /* as in ws_amdahl_options */
    ws_strings notes; /* to show at the top */
    ws_sweep_options sweep_options;
    /* Returns a command line to show below the section, which is copied at once; or NULL. */
    const char *(*format_command)(void *context, const ws_report_section *section);
    void *context;
} ws_report_options;

/* Runs every analysis on each input, and makes the file one self-contained HTML page. Fails with no
 * file if an input cannot run or the call is cancelled. If only some sections have no result, the
 * page gives their causes, and the call fails after making it. */
bool ws_document_add_report(ws_document *document, const ws_report_options *options, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif
