#include "traces/capture/postprocess/bulk_copies.h"

#include "base/arithmetic.h"

static struct bulk_tensor *find_or_add_tensor(struct bulk_copy_profile *bulk,
                                              const struct sync_op *copy,
                                              const struct constant_bank *parameters,
                                              bool is_written)
{
    struct bulk_tensor requested = { .instruction_index = copy->instruction_index,
                                     .is_written = is_written };
    const bool has_tensor_map = copy->uses_tensor_map && copy->has_address &&
                                tensor_map_read(parameters, copy->address, &requested.map);

    VEC_FOR_EACH (tensor, &bulk->tensors)
        if (has_tensor_map ? tensor->map.address == requested.map.address &&
                                 tensor->map.span_bytes == requested.map.span_bytes &&
                                 tensor->is_written == is_written
                           : tensor->instruction_index == copy->instruction_index)
            return tensor;
    VEC_PUSH(bulk->arena, &bulk->tensors, requested);
    return &bulk->tensors.items[bulk->tensors.count - 1];
}

static void extend_range(struct tensor_map *range, uint64_t address, uint32_t bytes)
{
    const uint64_t end = MAX(range->address + range->span_bytes, address + bytes);

    range->address = range->span_bytes ? MIN(range->address, address) : address;
    range->span_bytes = range->data_bytes = end - range->address;
}

void bulk_copies_add_block(struct bulk_copy_profile *bulk, struct block_sync_ops *block,
                           const struct constant_bank *parameters, const struct instruction *code)
{
    bulk->reconstructed_block_count++;
    for (uint32_t warp = 0; warp < block->warp_count; warp++)
        VEC_FOR_EACH (copy, &block->ops_by_warp[warp]) {
            if (copy->kind != SYNC_OP_COPY || !copy->is_global)
                continue;

            struct bulk_tensor *tensor = find_or_add_tensor(
                bulk, copy, parameters, code[copy->instruction_index].op == OP_STORE);
            if (!copy->uses_tensor_map && copy->has_address)
                extend_range(&tensor->map, copy->address, copy->moved_bytes);
            tensor->copied_bytes += copy->moved_bytes;
            bulk->unsized_copy_count += copy->moved_bytes == 0;
            copy->instruction_index = tensor->instruction_index;
        }
}

void bulk_copies_add_memory_profiles(const struct bulk_copy_profile *bulk,
                                     struct reuse_profiler *profile)
{
    uint64_t addresses[WARP_LANES];

    FOR_LANES (lane)
        addresses[lane] = (uint64_t)lane * BULK_LANE_BYTES;
    VEC_FOR_EACH (tensor, &bulk->tensors)
        reuse_profiler_add_request(profile, 0, tensor->instruction_index, SPACE_GLOBAL, ALL_LANES,
                                   addresses);
}

double bulk_copies_compute_footprint(const struct bulk_copy_profile *bulk,
                                     const struct bulk_tensor *tensor, int64_t block_count)
{
    return MIN(tensor->copied_bytes / bulk->reconstructed_block_count * (double)block_count,
               (double)tensor->map.data_bytes);
}

static uint32_t find_memory_profile(const struct launch *launch, uint32_t instruction)
{
    uint32_t profile_index = 0;

    while (launch->memory_profiles[profile_index].instruction_index != instruction)
        profile_index++;
    return profile_index;
}

static void add_tensor_accesses(const struct bulk_tensor *tensor, double footprint_bytes,
                                struct line_sample sample, struct line_access_set *accesses)
{
    const uint64_t block_count = (uint64_t)launch_get_block_count(accesses->launch);
    const uint64_t run_bytes = (uint64_t)LINE_BYTES << sample.sample_shift;
    const double span_bytes =
        (double)tensor->map.span_bytes * footprint_bytes / (double)tensor->map.data_bytes;
    const uint64_t run_count = (uint64_t)(span_bytes / (double)run_bytes + 0.5);
    /* Bounds the work for a sparse tensor, whose span is mostly gaps. */
    const uint64_t sampled_run_count = MIN(run_count, 64ULL * MAX_SAMPLED_SECTORS);
    const uint32_t profile_index = find_memory_profile(accesses->launch, tensor->instruction_index);

    for (uint64_t run = 0; run < sampled_run_count; run++)
        if (tensor_map_contains(&tensor->map, run * run_bytes + hash_add(0, run) % run_bytes))
            line_access_set_add(
                accesses, (struct line_access){
                              .line = line_sample_get_index(sample, tensor->map.address) + run,
                              .block_index = (uint32_t)(run * block_count / sampled_run_count),
                              .profile_index = profile_index,
                              .progress = compute_block_progress(
                                  run * block_count % sampled_run_count, sampled_run_count),
                              .sector_mask = (1U << SECTORS_PER_LINE) - 1,
                              .is_write = tensor->is_written });
}

void bulk_copies_add_line_accesses(const struct bulk_copy_profile *bulk, struct line_sample sample,
                                   struct line_access_set *accesses)
{
    VEC_FOR_EACH (tensor, &bulk->tensors)
        if (tensor->map.span_bytes)
            add_tensor_accesses(tensor,
                                bulk_copies_compute_footprint(
                                    bulk, tensor, launch_get_block_count(accesses->launch)),
                                sample, accesses);
}
