/* Whether a program fits in a card's memory. The required size is a lower bound, so that a program
 * that would fit is never rejected:
 *
 *     required = the trace's peak allocated bytes, if it has them and every launch is selected
 *     required = the largest footprint of one selected launch, or of one copy, otherwise
 *
 * With grid_scale > 1, only the data that is private to a part of the grid grows. With grid_scale <
 * 1, all data shrinks. Not counted: the CUDA context, code and local memory. */
#ifndef SIM_RUNTIME_MEMORY_CAPACITY_H
#define SIM_RUNTIME_MEMORY_CAPACITY_H

#include "sim/runtime/launch_sequence.h"

double capacity_compute_required_bytes(const struct trace_profile *profile,
                                       const struct launch_options *options);

/* Fails if `required_bytes` exceeds the card's dram.bytes. */
bool check_memory_capacity(const struct card *card, double required_bytes, struct error *err);

#endif
