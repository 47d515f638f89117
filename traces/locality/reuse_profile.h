/* Builds a launch's memory profiles from the requests of a sample of whole blocks: representative
 * requests, reuse distances within a block, and the fraction of data shared between blocks. */
#ifndef TRACES_LOCALITY_REUSE_PROFILE_H
#define TRACES_LOCALITY_REUSE_PROFILE_H

#include "traces/trace.h"

struct reuse_profiler;

struct reuse_profiler *reuse_profiler_new(struct arena *arena, const struct instruction *code,
                                          uint32_t count);

/* Call when `code` has been reallocated or has grown, as it does while a trace is imported. */
void reuse_profiler_set_code(struct reuse_profiler *profiler, const struct instruction *code,
                             uint32_t count);

/* Add requests one block at a time, each warp's in program order. The block represents `weight`
 * blocks. A request outside any block contributes to request clustering but not to reuse. */
void reuse_profiler_begin_block(struct reuse_profiler *profiler, double weight);
void reuse_profiler_add_request(struct reuse_profiler *profiler, uint32_t warp_index,
                                uint32_t instruction_index, enum memory_space space,
                                uint32_t lane_mask, const uint64_t *addresses);
void reuse_profiler_end_block(struct reuse_profiler *profiler);

/* Sets launch->memory_profiles and launch->line_reuse, in `arena`. launch->grid must be set. */
void reuse_profiler_finish(struct reuse_profiler *profiler, struct arena *arena,
                           uint32_t max_request_count, struct launch *launch);

#endif
