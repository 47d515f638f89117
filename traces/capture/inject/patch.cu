/* The device callbacks that the Compute Sanitizer inserts into a patched kernel. They update every
 * block's summary, log the events of the planned blocks, and record which blocks access the sampled
 * lines. patch_module() in paths.c refers to the callbacks by name. */
#include <sanitizer_patching.h>

#include "traces/capture/records/patch.h"
#include "traces/trace.h"

#define CALLBACK extern "C" __device__ __noinline__ SanitizerPatchResult

namespace
{

/* The lanes of a warp that reached one patched instruction together. */
struct LaneGroup {
    uint32_t start_clock = (uint32_t)::clock();
    uint32_t lane_mask, lane, leader_lane, warp;
    uint32_t block, summary_index;
    bool has_summary;

    __device__ LaneGroup(const patch_state *state, uint64_t pc)
    {
        const uint32_t thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);

        lane_mask = __match_any_sync(__activemask(), (uint32_t)pc);
        lane = thread % WARP_LANES;
        leader_lane = __ffs(lane_mask) - 1;
        warp = thread / WARP_LANES;
        block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
        summary_index = state->summary_stride == 1 ? block : block / state->summary_stride;
        has_summary = summary_index * state->summary_stride == block;
    }

    __device__ uint32_t get_rank() const
    {
        return __popc(lane_mask & ((1U << lane) - 1));
    }

    template <typename T> __device__ T broadcast_from_leader(T value) const
    {
        return __shfl_sync(lane_mask, value, leader_lane);
    }

    /* The lane_offset of lane leader_lane + lane_delta, or 0 if that lane is inactive. */
    __device__ uint32_t get_stride(uint32_t lane_offset, uint32_t lane_delta) const
    {
        const uint32_t other_lane = leader_lane + lane_delta;

        return __shfl_sync(lane_mask, lane_offset,
                           other_lane < WARP_LANES && (lane_mask >> other_lane & 1) ? other_lane
                                                                                    : leader_lane);
    }
};

struct MemoryAccess {
    enum memory_space space;
    uint64_t address;
    uint32_t bytes;
    bool is_read, is_write;
};

#define LOAD_TYPED(space, type, address, value)                                                    \
    asm volatile("ld." space "." type " %0, [%1];" : "=r"(value) : "l"(address))

#define LOAD_SIZED(space, address, value)                                                          \
    if (access.bytes == 1)                                                                         \
        LOAD_TYPED(space, "u8", address, value);                                                   \
    else if (access.bytes == 2)                                                                    \
        LOAD_TYPED(space, "u16", address, value);                                                  \
    else                                                                                           \
        LOAD_TYPED(space, "u32", address, value)

/* Reads 32-bit word `word` of the value that the patched instruction is about to load. */
__device__ uint32_t load_value_word(const MemoryAccess &access, uint32_t word)
{
    const uint64_t address = access.address + 4 * word;
    uint32_t value;

    if (access.space == SPACE_SHARED) {
        LOAD_SIZED("volatile.shared", address, value);
    } else if (access.space == SPACE_LOCAL) {
        LOAD_SIZED("local", address, value);
    } else {
        LOAD_SIZED("volatile.global", address, value);
    }
    return value;
}

__device__ unsigned long long read_global_timer_ns()
{
    unsigned long long now_ns;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
    return now_ns;
}

/* The patch runs before an atomic, so it reads the atomic's return value only if no other
 * block updates the work counter in between. Each fetch therefore gets an exclusive time slot. */
__device__ void wait_for_atomic_slot(patch_state *state)
{
    const unsigned long long ATOMIC_SLOT_NS = 20000;

    atomicMax(&state->next_atomic_slot_ns, read_global_timer_ns());

    const unsigned long long slot_start_ns = atomicAdd(&state->next_atomic_slot_ns, ATOMIC_SLOT_NS);
    while (read_global_timer_ns() < slot_start_ns)
        ;
}

/* Without is_copied_verbatim, the event takes the same time and is written to the scratch space
 * after the log.
 */
__device__ __forceinline__ void log_event(patch_state *state, const LaneGroup &group,
                                          uint32_t instruction, const MemoryAccess &access,
                                          bool is_kept)
{
    const uint32_t row_log2 =
        blockDim.x < WARP_LANES && __popc(blockDim.x) == 1 ? __ffs(blockDim.x) - 1 : 5;
    const uint64_t base_address = group.broadcast_from_leader(access.address);
    const uint32_t lane_offset = (uint32_t)(access.address - base_address);
    const uint32_t lane_stride = group.get_stride(lane_offset, 1);
    const uint32_t row_stride = group.get_stride(lane_offset, 1U << row_log2);
    const bool has_offset_list =
        __any_sync(group.lane_mask,
                   lane_offset != event_compute_lane_offset(group.lane, group.leader_lane, row_log2,
                                                            lane_stride, row_stride));
    const uint32_t lane_count = __popc(group.lane_mask);
    const bool logs_value = access.space != SPACE_NONE && state->logs_values[instruction];
    const bool fetches_work_counter =
        logs_value && access.is_write && access.space == SPACE_GLOBAL && lane_count == 1;
    const uint32_t value_word_count =
        fetches_work_counter || (logs_value && access.is_read && !access.is_write)
            ? min((access.bytes + 3) / 4, 4)
            : 0;
    uint32_t descriptor = instruction | access.space << EVENT_SPACE_SHIFT |
                          (has_offset_list ? EVENT_HAS_OFFSET_LIST : 0) |
                          (state->logs_clocks ? EVENT_HAS_CLOCKS : 0) |
                          value_word_count << EVENT_VALUE_WORDS_SHIFT;
    uint32_t values[4] = {};

    if (fetches_work_counter)
        wait_for_atomic_slot(state);
#pragma unroll
    for (uint32_t word = 0; word < 4; word++)
        if (word < value_word_count) {
            values[word] = load_value_word(access, word);
            descriptor |=
                (uint32_t)__all_sync(group.lane_mask,
                                     values[word] == group.broadcast_from_leader(values[word]))
                << (EVENT_UNIFORM_SHIFT + word);
        }

    unsigned long long start_word = 0;
    if (group.lane == group.leader_lane)
        start_word = atomicAdd(is_kept ? &state->log_used_words : &state->discarded_word_count,
                               event_get_value_index(descriptor, lane_count, value_word_count));
    start_word = group.broadcast_from_leader(start_word);
    if (is_kept && start_word >= state->log_capacity_words)
        return;

    uint32_t *event = state->log + (is_kept ? start_word : state->log_capacity_words);
    uint32_t *address = event + event_get_address_index(descriptor);
    if (group.lane == group.leader_lane) {
        event[EVENT_DESCRIPTOR] = descriptor;
        event[EVENT_LANE_MASK] = group.lane_mask;
        event[EVENT_WARP_ID] =
            group.summary_index | group.warp << EVENT_WARP_SHIFT | row_log2 << EVENT_ROW_SHIFT;
        if (state->logs_clocks) {
            event[EVENT_START_CLOCK] = group.start_clock;
            event[EVENT_END_CLOCK] = (uint32_t)clock();
        }
        if (access.space != SPACE_NONE) {
            address[0] = (uint32_t)base_address;
            address[1] = (uint32_t)(base_address >> 32);
        }
        if (access.space != SPACE_NONE && !has_offset_list) {
            address[2] = lane_stride;
            address[3] = row_stride;
        }
    }
    if (has_offset_list)
        address[2 + group.get_rank()] = lane_offset;
#pragma unroll
    for (uint32_t word = 0; word < 4; word++)
        if (word < value_word_count)
            event[event_get_value_index(descriptor, lane_count, word) +
                  (descriptor >> (EVENT_UNIFORM_SHIFT + word) & 1 ? 0 : group.get_rank())] =
                values[word];
}

__device__ __forceinline__ void record_sector_access(patch_state *state,
                                                     const raw_sector_access &access)
{
    const uint64_t line = access.sector * SECTOR_BYTES / LINE_BYTES;
    uint32_t shift = *(volatile uint32_t *)&state->sample_shift;

    if (!line_is_sampled(line, shift))
        return;

    const unsigned long long key =
        (access.sector * GRID_SLICE_COUNT + access.block_index / state->blocks_per_slice) * 2 +
        access.is_write;
    unsigned long long *dedup_slot =
        &state->dedup_keys[(key * 0x9e3779b97f4a7c15U >> 40) & state->dedup_mask];
    if (*(volatile unsigned long long *)dedup_slot == key || atomicExch(dedup_slot, key) == key)
        return;
    while (atomicAdd(&state->level_counts[shift], 1) >= state->access_budget) {
        if (shift == MAX_SAMPLE_SHIFT)
            return;
        atomicMax(&state->sample_shift, ++shift);
        if (!line_is_sampled(line, shift))
            return;
    }
    state->accesses[atomicAdd(&state->access_count, 1)] = access;
}

/* A thread's lifetime is its exit time minus its entry time: `sign` is -1 on entry and 1 on exit.
 */
__device__ __forceinline__ void add_clocks(patch_state *state, const LaneGroup &group,
                                           long long sign)
{
    if (group.lane != group.leader_lane || !group.has_summary)
        return;

    const long long weight = sign * __popc(group.lane_mask);
    const unsigned long long cycles = (unsigned long long)clock64() * weight;
    const unsigned long long now_ns = read_global_timer_ns();

    atomicAdd(&state->summaries[group.summary_index].lane_cycles, cycles);
    if (group.summary_index < TIMED_SUMMARY_COUNT) {
        atomicAdd(&state->elapsed_cycles, cycles);
        atomicAdd(&state->elapsed_ns, now_ns * weight);
    }
}

/* A warp's cycles measure its work only if they do not depend on the other blocks of its SM, so a
 * block waits at its entry until it owns the SM. It releases the SM when its last lane exits, or
 * after SM_LOCK_EVENTS_PER_WARP events per warp, when its event count is the better measure. */
constexpr uint32_t SM_LOCK_EVENTS_PER_WARP = 32;

__device__ uint32_t *get_sm_owner(const patch_state *state)
{
    uint32_t sm;

    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return &state->sm_locks[sm % SM_LOCK_COUNT].owner_number;
}

/* If an owner makes no progress, as when it waits for another block, all blocks stop waiting. */
__device__ __forceinline__ void acquire_sm(patch_state *state, uint32_t block)
{
    const uint32_t POLL_INTERVAL_NS = 1500;
    volatile uint32_t *has_timed_out = &state->has_sm_lock_timed_out;
    uint32_t *lock = get_sm_owner(state);
    unsigned long long deadline_ns = 0;

    for (uint32_t previous_owner = 0;; __nanosleep(POLL_INTERVAL_NS)) {
        uint32_t owner = *(volatile uint32_t *)lock;

        if (owner == 0)
            owner = atomicCAS(lock, 0, block + 1);
        if (owner == 0 || owner == block + 1)
            return;
        if (owner != previous_owner) {
            if (*has_timed_out)
                return;
            deadline_ns = read_global_timer_ns() + state->sm_lock_timeout_ns;
        } else if (read_global_timer_ns() > deadline_ns) {
            *has_timed_out = 1;
            return;
        }
        previous_owner = owner;
    }
}

enum class PatchPoint { ENTRY, INSTRUCTION, EXIT };

__device__ __forceinline__ void release_sm_if_finished(patch_state *state, const LaneGroup &group,
                                                       PatchPoint point, uint32_t prior_event_count)
{
    const uint32_t lane_count = __popc(group.lane_mask);

    if ((point == PatchPoint::EXIT &&
         atomicAdd(&state->exited_lane_counts[group.block], lane_count) + lane_count ==
             blockDim.x * blockDim.y * blockDim.z) ||
        prior_event_count == SM_LOCK_EVENTS_PER_WARP * state->block_warp_count)
        atomicCAS(get_sm_owner(state), group.block + 1, 0);
}

/* Call from the leader lane, at the end of the patch. */
__device__ __forceinline__ void update_warp_counters(patch_state *state, const LaneGroup &group,
                                                     PatchPoint point, uint32_t prior_event_count)
{
    warp_counters *counters =
        &state->warp_counters[group.summary_index * state->block_warp_count + group.warp];

    if (state->sm_locks && point == PatchPoint::ENTRY)
        acquire_sm(state, group.block);
    else if (state->sm_locks)
        release_sm_if_finished(state, group, point, prior_event_count);

    const uint32_t now = (uint32_t)clock();
    if (point == PatchPoint::ENTRY) {
        counters->start_clock = now;
        return;
    }
    atomicAdd(&counters->event_count_and_patch_cycles,
              (unsigned long long)(now - group.start_clock) << 32 | 1);
    if (point == PatchPoint::EXIT)
        counters->end_clock = now;
}

__device__ __forceinline__ SanitizerPatchResult observe_event(void *userdata, uint64_t pc,
                                                              PatchPoint point,
                                                              const MemoryAccess &access)
{
    patch_state *state = (patch_state *)userdata;
    uint64_t grid_id, device_graph;

    /* In a graph that can be launched from the device, userdata is undefined. */
    asm("mov.u64 %0, %%current_graph_exec;" : "=l"(device_graph));
    if (device_graph)
        return SANITIZER_PATCH_SUCCESS;
    asm("mov.u64 %0, %%gridid;" : "=l"(grid_id));
    while (state && state->grid_id != ANY_GRID && state->grid_id != grid_id)
        state = state->sibling;
    if (!state || state->grid[0] != gridDim.x || state->grid[1] != gridDim.y ||
        state->grid[2] != gridDim.z)
        return SANITIZER_PATCH_SUCCESS;

    const LaneGroup group(state, pc);
    const uint64_t offset = (pc - state->code_start) / 16;
    const uint32_t instruction =
        point == PatchPoint::ENTRY ? (uint32_t)EVENT_WARP_ENTRY : (uint32_t)offset;
    uint32_t prior_event_count = 0;
    const bool updates_warp_counters =
        state->warp_counters && group.has_summary && group.lane == group.leader_lane;

    if (point == PatchPoint::ENTRY && state->warp_counters) {
        if (updates_warp_counters)
            update_warp_counters(state, group, point, 0);
        __syncwarp(group.lane_mask);
    }
    if (point != PatchPoint::INSTRUCTION)
        add_clocks(state, group, point == PatchPoint::ENTRY ? -1 : 1);
    if (point == PatchPoint::ENTRY && !state->logs_clocks)
        return SANITIZER_PATCH_SUCCESS;
    if (point != PatchPoint::ENTRY && offset >= state->instruction_count) {
        if (group.lane == group.leader_lane)
            atomicAdd(&state->external_event_count, 1);
        return SANITIZER_PATCH_SUCCESS;
    }
    if (group.has_summary) {
        uint32_t hash = (instruction * WARP_LANES + group.warp + 1) * 0x9e3779b9U;

        hash = (hash ^ hash >> 15) * 0x85ebca6bU;
        if (group.lane == group.leader_lane)
            prior_event_count = (uint32_t)atomicAdd(
                &state->summaries[group.summary_index].event_count_and_hash,
                (unsigned long long)((hash ^ hash >> 13) * __popc(group.lane_mask)) << 32 | 1);
        prior_event_count = group.broadcast_from_leader(prior_event_count);

        const uint8_t log_mode = state->log_modes[group.summary_index];
        const bool is_kept =
            log_mode == LOG_MODE_FULL ||
            (log_mode == LOG_MODE_PREFIX && prior_event_count < state->prefix_event_count);
        /* Logged blocks would fetch fewer tiles if they were slower than the other blocks. */
        if (is_kept || state->uses_work_counter)
            log_event(state, group, instruction, access, is_kept);
    }
    if (access.space == SPACE_GLOBAL && access.address && state->access_budget)
        record_sector_access(state, { access.address / SECTOR_BYTES, group.block, prior_event_count,
                                      instruction, access.is_write });
    __syncwarp(group.lane_mask);
    if (point != PatchPoint::ENTRY && state->warp_counters) {
        if (updates_warp_counters)
            update_warp_counters(state, group, point, prior_event_count);
        __syncwarp(group.lane_mask);
    }
    return SANITIZER_PATCH_SUCCESS;
}

__device__ __forceinline__ SanitizerPatchResult observe_memory_access(void *userdata, uint64_t pc,
                                                                      enum memory_space space,
                                                                      void *address, uint32_t bytes,
                                                                      uint32_t flags)
{
    return observe_event(userdata, pc, PatchPoint::INSTRUCTION,
                         { space, (uint64_t)address, bytes,
                           (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0,
                           (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0 });
}

} // namespace

CALLBACK observe_block_entry(void *userdata, uint64_t pc)
{
    return observe_event(userdata, pc, PatchPoint::ENTRY, {});
}

CALLBACK observe_block_exit(void *userdata, uint64_t pc)
{
    return observe_event(userdata, pc, PatchPoint::EXIT, {});
}

CALLBACK observe_barrier(void *userdata, uint64_t pc, uint32_t, uint32_t, uint32_t)
{
    return observe_event(userdata, pc, PatchPoint::INSTRUCTION, {});
}

CALLBACK observe_global_access(void *userdata, uint64_t pc, void *address, uint32_t bytes,
                               uint32_t flags, const void *)
{
    return observe_memory_access(userdata, pc, SPACE_GLOBAL, address, bytes, flags);
}

CALLBACK observe_shared_access(void *userdata, uint64_t pc, void *address, uint32_t bytes,
                               uint32_t flags, const void *)
{
    return observe_memory_access(userdata, pc, SPACE_SHARED, address, bytes, flags);
}

/* The address is an offset in another block's window, so the value cannot be read from here. */
CALLBACK observe_remote_shared_access(void *userdata, uint64_t pc, void *address, uint32_t bytes,
                                      uint32_t, const void *)
{
    return observe_event(userdata, pc, PatchPoint::INSTRUCTION,
                         { SPACE_SHARED, (uint64_t)address, bytes, false, false });
}

CALLBACK observe_local_access(void *userdata, uint64_t pc, void *address, uint32_t bytes,
                              uint32_t flags, const void *)
{
    return observe_memory_access(userdata, pc, SPACE_LOCAL, address, bytes, flags);
}

CALLBACK observe_async_copy(void *userdata, uint64_t pc, void *source, uint32_t, uint32_t bytes)
{
    return observe_event(userdata, pc, PatchPoint::INSTRUCTION,
                         { SPACE_GLOBAL, (uint64_t)source, bytes, false, false });
}

CALLBACK observe_matrix_access(void *userdata, uint64_t pc, uint32_t address, uint32_t bytes,
                               uint32_t, uint32_t, const void *)
{
    return observe_event(userdata, pc, PatchPoint::INSTRUCTION,
                         { SPACE_SHARED, address, bytes, false, false });
}
