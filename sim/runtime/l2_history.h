/* The effect of a program's earlier launches and copies on the state in which a launch finds L2. */
#ifndef SIM_RUNTIME_L2_HISTORY_H
#define SIM_RUNTIME_L2_HISTORY_H

#include "models/memory/l2_cache.h"
#include "models/trace_profile.h"

/* Runs through `l2` the suffix of the trace that can leave lines in it. */
void warm_up_l2(struct l2_cache *l2, const struct trace *trace, const struct card *card);

/* Blocks per SM, which order a launch's accesses. The launch need not fit on the card. */
int64_t count_launch_blocks_per_sm(const struct card *card, const struct launch_profile *profile);

/* Nodes with the same recent history are assumed to find L2 in the same state. */
uint64_t hash_node_history(const struct trace *trace, uint32_t last, uint32_t history_node_count);

#endif
