/* The human-readable summary and the plot of a program's serial fraction and speed-ups. */
#ifndef OUTPUT_DOCUMENTS_AMDAHL_SUMMARY_H
#define OUTPUT_DOCUMENTS_AMDAHL_SUMMARY_H

#include "output/document.h"

void amdahl_add_summary(ws_document *document, const ws_question *request, const ws_amdahl *amdahl,
                        ws_value_list observed);
struct plot amdahl_create_plot(ws_document *document, const ws_question *request,
                               const ws_amdahl *amdahl, ws_value_list observed);

#endif
