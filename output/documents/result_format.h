/* The phrases, titles and columns that describe a request and its result in every document. */
#ifndef OUTPUT_DOCUMENTS_RESULT_FORMAT_H
#define OUTPUT_DOCUMENTS_RESULT_FORMAT_H

#include "output/document.h"
#include "output/documents/reliability.h"
#include "output/plot/plot.h"
#include "output/table/table.h"

/* "the TITLE", or "the TITLE (sm.clock_mhz=1200, memory scaled with the SMs)" */
const char *result_format_card(ws_document *document, const ws_question *request);

/* "30 SMs of the TITLE", with the changes that result_format_card() lists. */
const char *result_format_sms_and_card(ws_document *document, const ws_question *request,
                                       int sm_count);

/* Adds the notes of request->trace and of `result` to the document. */
void result_add_notes(ws_document *document, const ws_question *request, const ws_result *result);

/* "Simulated on CARD; MODE; warpstep VERSION" */
const char *result_format_subtitle(struct arena *arena, const char *card, const char *mode);

/* Returns `name`, followed by the filters request->kernel and request->range in parentheses. */
const char *result_format_subject(ws_document *document, const ws_question *request,
                                  const char *name);

/* As result_format_subject(), for the name of request->trace. */
const char *result_format_input_name(ws_document *document, const ws_question *request);

/* Returns a plot with no panels, titled "INPUT: TOPIC". */
struct plot result_create_plot(ws_document *document, const ws_question *request,
                               const ws_result *result, const char *topic);

/* Describes the limiter of `time_us`, which is the kernel time or the total time of `result`. */
const char *result_format_limiter(const ws_result *result, double time_us);

/* "kernel time" or "total time", as a phrase and as a capitalized heading. */
const char *result_get_time_name(bool total_time);
const char *result_get_time_heading(bool total_time);

/* Returns the time of `result` that options.total_time selects, or NAN for a failure. */
double result_get_time_us(const ws_document *document, const ws_result *result);

/* A time axis is logarithmic if the maximum time exceeds the minimum by more than this ratio. */
enum { LOG_AXIS_TIME_RATIO = 10 };

/* "Kernel time (ms)", for an axis. */
const char *result_format_time_axis(ws_document *document, const char *unit, bool is_log);

/* The mode and the simulated fraction, for a plot's subtitle. */
const char *result_format_mode_label(struct arena *arena, const ws_result *result);

/* "anchored" or "blind" */
const char *result_get_mode_name(const ws_result *result);

/* Adds a footnote that defines each mode that the plot mentions. */
void result_add_mode_footnotes(struct arena *arena, struct plot *plot, bool has_anchored,
                               bool has_blind);

/* Resident warps as a percentage of the maximum per SM. */
double result_compute_occupancy_pct(const ws_occupancy *occupancy);

/* Adds "Showing 12 of 30 PLURAL_NOUN; OPTION gives every one." if `table` has fewer than
 * `total_count` rows. */
void result_add_truncation_remark(ws_document *document, const struct table *table,
                                  size_t total_count, const char *plural_noun, const char *option);

/* Returns result->limiter, or "unlaunchable" if result->failure is set. */
const char *result_get_limiter_name(const ws_result *result);

/* Returns `value`, or NAN if result->failure is set. */
double result_get_value_or_nan(const ws_result *result, double value);

/* Add an integer or a human-readable time; the cell is empty if result->failure is set. */
void result_add_count_column(struct table *table, const char *column, const ws_result *result,
                             int64_t count);
void result_add_formatted_time(struct table *table, const char *column, const ws_result *result,
                               double time_us);

/* Adds the column knee_sms, which is empty if `knee_sms` is 0. */
void result_add_knee_column(struct table *table, int knee_sms);

/* Adds the columns input, card, sms, cores, blocks, kernel_us and total_us. */
void result_add_time_columns(struct table *table, const char *input, const ws_card *card,
                             const ws_result *result);

/* Adds the columns version, mode, clock_mhz and error_pct. error_pct is empty unless `has_band`,
 * which is valid only for a row that reports the kernel time of the whole program. */
void result_add_context_columns(struct table *table, const ws_result *result, bool has_band);

#endif
