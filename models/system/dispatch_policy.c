#include "models/system/dispatch_policy.h"

#include "models/kernel_instance.h"

struct grid_assignment get_grid_assignment(const struct kernel_instance *instance)
{
    const enum dispatch_policy policy = (enum dispatch_policy)instance->card->dispatch.policy;
    const int64_t block_count = instance->grid.block_count;
    const int64_t blocks_per_sm = instance->decoded_kernel->occupancy.blocks_per_sm;
    const int64_t max_sm_count =
        policy == DISPATCH_FILL_FIRST ? divide_round_up(block_count, blocks_per_sm) : block_count;

    return (struct grid_assignment){ policy, block_count,
                                     MIN(instance->card->chip.sms, max_sm_count), blocks_per_sm };
}

int64_t count_fixed_blocks(const struct grid_assignment *assignment)
{
    if (assignment->policy == DISPATCH_FILL_FIRST)
        return MIN(assignment->block_count, assignment->sm_count * assignment->blocks_per_sm);
    return is_static_policy(assignment->policy) ? assignment->block_count : 0;
}

int64_t get_fixed_block(const struct grid_assignment *assignment, int64_t sm, int64_t k)
{
    int64_t block = 0;
    int64_t end = 0;

    switch (assignment->policy) {
    case DISPATCH_FIRST_AVAILABLE:
        break;
    case DISPATCH_ROUND_ROBIN:
        block = sm + k * assignment->sm_count;
        end = assignment->block_count;
        break;
    case DISPATCH_CONTIGUOUS:
        block = sm * assignment->block_count / assignment->sm_count + k;
        end = (sm + 1) * assignment->block_count / assignment->sm_count;
        break;
    case DISPATCH_FILL_FIRST:
        block = sm * assignment->blocks_per_sm + k;
        end = MIN((sm + 1) * assignment->blocks_per_sm, assignment->block_count);
        break;
    }
    return block < end ? block : NO_BLOCK;
}

int64_t count_busiest_sm_blocks(const struct grid_assignment *assignment)
{
    const int64_t even_count = divide_round_up(assignment->block_count, assignment->sm_count);

    return assignment->policy == DISPATCH_FILL_FIRST
               ? MAX(even_count, MIN(assignment->block_count, assignment->blocks_per_sm))
               : even_count;
}
