/* The analyses of a report. Each adds its result to `document`, or returns false and fills
 * `err`. */
#ifndef OUTPUT_DOCUMENTS_REPORT_SECTIONS_H
#define OUTPUT_DOCUMENTS_REPORT_SECTIONS_H

#include "output/document.h"

struct section_request {
    const ws_report_options *options;
    const ws_question *inputs; /* several only for an SM sweep */
    size_t input_count;
    ws_value_list sm_counts, block_counts; /* of a sweep */
};

typedef bool section_renderer(ws_document *document, const struct section_request *request,
                              ws_error *err);

section_renderer section_render_run, section_render_explanation, section_render_attribution,
    section_render_sweep, section_render_fit, section_render_amdahl;

#endif
