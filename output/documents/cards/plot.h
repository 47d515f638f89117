/* Bar charts of the peak GFLOPS of cards, in total and per watt. */
#ifndef OUTPUT_DOCUMENTS_CARDS_PLOT_H
#define OUTPUT_DOCUMENTS_CARDS_PLOT_H

#include "output/document.h"

void cards_add_plot(ws_document *document, const ws_card_info *cards, size_t card_count);

#endif
