/* Sentences and columns on the reliability of a result: its mode, the simulated fraction of its
 * measured kernel time, and its error band. */
#ifndef OUTPUT_DOCUMENTS_RELIABILITY_H
#define OUTPUT_DOCUMENTS_RELIABILITY_H

#include "output/document.h"
#include "output/table/table.h"

struct input_coverage {
    const char *name;
    double simulated_fraction;   /* NAN if the input has no measured time */
    const int *anchor_sm_counts; /* of the extra anchors */
    size_t anchor_count;
};

/* simulated_fraction is also NAN if result->failure is set. */
struct input_coverage reliability_get_coverage(const char *name, const ws_result *result);

/* "Anchored to the times measured at capture." with any extra anchors, or the sentence for blind
 * results. */
const char *reliability_format_mode(struct arena *arena, bool is_anchored,
                                    const struct input_coverage *inputs, size_t input_count);

/* The next two functions return a sentence with a leading space, or "" if it does not apply. */

/* The simulated fraction of each input's measured kernel time. */
const char *reliability_format_coverage(struct arena *arena, const struct input_coverage *inputs,
                                        size_t input_count);

/* `subject` names the values that the band covers, such as "the kernel times". Empty if error_pct
 * is NAN or options.total_time is set. */
const char *reliability_format_band(const ws_document *document, const char *subject,
                                    double error_pct);

/* The mode and the simulated fraction, for a document that does not report the result's kernel
 * time. */
const char *reliability_format_without_band(struct arena *arena, const ws_result *result);

/* The mode, the simulated fraction, and the error band of the kernel time. */
const char *reliability_format_with_band(const ws_document *document, const ws_result *result);

/* Whether kernel_us, which the error band covers, exceeds critical_kernel_us, which summaries
 * report. */
bool reliability_has_overlap(const ws_result *result);

/* "MODE; 100% simulated", for a plot's subtitle. */
const char *reliability_format_label(struct arena *arena, const char *mode,
                                     const struct input_coverage *inputs, size_t input_count);

/* A percentage with two decimals, rounded down so that only a fraction of 1 gives 100. */
double reliability_round_pct(double simulated_fraction);

/* Adds the column simulated_pct, which is empty for a failure or if no time was measured. */
void reliability_add_column(struct table *table, const ws_result *result);

/* Adds the column approximations: the names of the set bits, separated by spaces. */
void reliability_add_approximations(struct table *table, uint32_t approximations);

#endif
