/* Builds one launch's paths, block classes and memory profiles from a stream of warp instructions.
 * Any number of blocks may be open at once; memory use is proportional to that number. */
#ifndef TRACES_ACCEL_SIM_LAUNCH_BUILDER_H
#define TRACES_ACCEL_SIM_LAUNCH_BUILDER_H

#include "traces/accel_sim/footprint.h"
#include "traces/accel_sim/instruction_parser.h"

struct launch_builder;
struct open_block;

/* A launch whose memory profiles refer to instructions by id, without a kernel or line accesses. */
struct partial_launch {
    struct launch launch;
    uint64_t idle_warp_count; /* warps that executed no instruction */
};

/* Borrows `header`. Sets the dimensions in `draft` at once; launch_builder_finish() sets the
 * rest. */
struct launch_builder *launch_builder_new(const struct kernel_header *header,
                                          struct code_builder *code,
                                          struct footprint_sampler *footprint,
                                          struct partial_launch *draft);
void launch_builder_free(struct launch_builder *builder);

/* Returns the block at `position` (x, y, z), opening it if it is new. Fails if it has been
 * closed. */
struct open_block *launch_builder_open_block(struct launch_builder *builder,
                                             const uint64_t *position, struct error *err);

/* Appends `record` to the warp `warp_index` of `block`. */
bool launch_builder_add_instruction(struct launch_builder *builder, struct open_block *block,
                                    uint32_t warp_index, const struct instruction_record *record,
                                    struct error *err);

/* For raw files: as launch_builder_add_instruction(), but record->position identifies the warp, and
 * a block is closed some time after its last lane exits. */
bool launch_builder_add_raw_instruction(struct launch_builder *builder,
                                        const struct instruction_record *record, struct error *err);

/* At the end of a raw file: closes the blocks whose lanes have all exited. */
void launch_builder_close_exited_blocks(struct launch_builder *builder);

/* Returns the block's class index. */
uint32_t launch_builder_close_block(struct launch_builder *builder, struct open_block *block);

/* Whether the open block's class describes it fully: it has no memory request and no idle warp. */
bool launch_builder_is_block_repeatable(const struct launch_builder *builder,
                                        const struct open_block *block);

/* Closes `block`, which has no instruction yet, as a copy of a repeatable block of that class. */
void launch_builder_close_repeated_block(struct launch_builder *builder, struct open_block *block,
                                         uint32_t class_index);

/* Fails unless every block of the grid has been closed, which the next two functions require. */
bool launch_builder_check_complete(const struct launch_builder *builder, struct error *err);

/* Equal for launches of one kernel with the same paths and addresses. */
uint64_t launch_builder_compute_hash(const struct launch_builder *builder);

/* Allocates the draft's arrays in `arena`. */
void launch_builder_finish(struct launch_builder *builder, struct arena *arena);

#endif
