/* Labels for a sweep's points and curves, and the two renderers that use them. */
#ifndef OUTPUT_DOCUMENTS_SWEEP_LABELS_H
#define OUTPUT_DOCUMENTS_SWEEP_LABELS_H

#include "output/documents/reliability.h"

/* "30 SMs", "1 block", "dram.gbytes_per_s=1000" */
const char *curves_format_value(struct arena *arena, const ws_curves *curves,
                                const ws_curve_point *point, ws_dimension dimension);

/* `curve` must have an unlaunchable point. "app is unlaunchable at 3 points from 1 SM to 3 SMs
 * (REASON)" */
const char *curves_format_unlaunchable(struct arena *arena, const ws_curves *curves,
                                       const ws_curve *curve);

/* The point's values in every dimension except `omitted_dimension`; WS_DIMENSION_COUNT omits
 * none. */
const char *curves_format_values(struct arena *arena, const ws_curves *curves,
                                 const ws_curve_point *point, ws_dimension omitted_dimension);

/* `prefix` and the values that are constant along the curve, such as "30 SMs"; "" for none. */
const char *curves_format_fixed(struct arena *arena, const ws_curves *curves, const ws_curve *curve,
                                const char *prefix);

/* Whether all curves use the same card, ignoring swept parameters. */
bool curves_have_same_card(const ws_curves *curves);

/* "anchored" or "blind"; NULL if the points differ. */
const char *curves_get_mode_name(const ws_curves *curves);

/* Returns an array of curves->input_count elements. */
const struct input_coverage *curves_get_coverages(struct arena *arena, const ws_curves *curves);

void curves_add_summary(ws_document *document, const ws_curves *curves);
void curves_add_plot(ws_document *document, const ws_curves *curves);

#endif
