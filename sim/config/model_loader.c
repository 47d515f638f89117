#include "sim/config/model_loader.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/os/file_system.h"
#include "sim/config/card_origin.h"

#define MODEL_PATH "configs/" MODEL_FILE_STEM ".yaml"
#define ROW(field, min, max, text) PARAM(struct model_constants, field, min, max, text)

// clang-format off
static const struct param model_params[] = {
    ROW(l1.tag_round_tolerance, 0, 0.5, "excess over a whole number of tag lookup rounds that adds no round"),
    ROW(l1.max_regular_lines, 1, 32, "most lines per request for which a constant stride avoids tag conflicts, and tag and data conflicts do not combine"),
    ROW(l1.scattered_line_fraction, 0, 1, "lines per active lane above which the hits of a request overlap its refills"),
    ROW(l1.store_merge_exponent, 0, 10, "of l1.merge_lines / lines per request, in the probability that two stores merge"),
    ROW(l1.reuse_range_below, 0, 1, "extension of a reuse-distance bucket below its lower bound, in units of that bound, with many warps"),
    ROW(l1.reuse_range_above, 0, 16, "extension of a reuse-distance bucket above its upper bound, in the same units"),

    ROW(l2.duplex_exponent, 1, 16, "p of the p-norm that combines the L2 read time and write time"),
    ROW(l2.max_rebalance_factor, 1, 100, "largest factor on the sampled misses of an instruction"),
    ROW(l2.pending_sharer_count, 1, 100, "most blocks per line for which all later blocks hit on the pending miss"),
    ROW(l2.pending_exponent, 0, 10, "of the DRAM fraction of shared reads, in the fraction that hit on a pending fill"),
    ROW(l2.max_lockstep_lines, 0, 32, "most lines per request for which blocks that read the same data run in lockstep"),
    ROW(l2.full_coverage_fraction, 0, 1, "stored bytes per byte of absent sectors above which no sector needs a DRAM fill"),
    ROW(l2.partial_coverage_fraction, 0, 1, "stored bytes per byte of absent sectors below which every sector needs a DRAM fill"),

    ROW(dram.open_row_progress, 0, 1, "fraction of a block's duration within which its second access to a line finds the row open"),

    ROW(atomics.store_merge_scale, 0, 100, "factor on the number of an SM's stores to one line that merge"),
    ROW(atomics.max_hot_fraction, 0, 1, "fraction of requests to the hottest address above which atomics.uneven_slowdown grows no further"),

    ROW(corun.max_to_mean_delay, 1, 100, "delay of the slowest memory channel over the mean, with only reads or only writes"),
    ROW(corun.bulk_buffer_fraction, 0.01, 1, "fraction of a block's shared memory that is the destination of bulk copies in flight"),
    ROW(corun.max_phase_samples, 1, 1e4, "most phases of one program against which each phase of the other is evaluated"),
    ROW(corun.contended_speed, 0, 1, "relative speed below which the contended queue is reported as the limiter"),

    ROW(timeline.max_instructions, 1, 1e12, "warp instructions simulated to assign all launches' blocks to SMs"),
    ROW(timeline.max_launch_instructions, 1, 1e12, "warp instructions simulated to assign one launch's blocks to SMs"),
    ROW(timeline.min_warp_instructions, 1, 1e9, "instructions that the mean warp keeps after loop sampling"),

    ROW(simulator.scheduler_quantum_cycles, 1, 128, "cycles for which one warp scheduler runs before the others of its SM"),

    ROW(dispatch.min_free_slot_fraction, 0, 1, "lower bound on the fraction of free block slots in an SM's dispatch interval"),

    ROW(inter_block.average_window, 1, 1e6, "minimum samples in the moving averages of look-back and lock times"),
    ROW(inter_block.initial_lifetime_ratio, 1, 100, "lifetime of a block over its age at a look-back, until a block has ended"),
    ROW(inter_block.poll_round_trips, 1, 100, "time of one poll of a look-back, in idle round trips to the far L2 partition"),
    ROW(inter_block.max_deviation_fraction, 0, 100, "maximum standard deviation of the publishing age, over its minimum"),

    ROW(concurrency.contention_exponent, 1, 16, "p of the p-norm by which concurrent kernels contend for a resource"),

    ROW(power.memory_load_exponent, 1, 64, "exponent of the L2 or DRAM utilization in the clock droop"),

    ROW(sampling.regular_budget, 1, 1e12, "cost of the first samples of a trace if its grids are regular, in arithmetic instructions; each launch gets its fraction of the work"),
    ROW(sampling.irregular_budget, 1, 1e12, "cost of the first samples of a trace if its grids are irregular"),
    ROW(sampling.min_budget, 1, 1e12, "minimum budget of one launch"),
    ROW(sampling.check_budget, 0, 1e12, "cost of the samples of a trace up to which they grow by the maximum factor"),
    ROW(sampling.max_budget, 1, 1e12, "maximum cost of all samples of a trace together"),
    ROW(sampling.tolerance, 0, 1, "estimated relative error above which a larger sample is simulated"),
    ROW(sampling.growth_factor, 2, 100, "maximum size of a sample of a regular grid over that of the previous one"),
    ROW(sampling.event_cost, 0, 1000, "extra cost of a global memory instruction or the start of a warp"),
    ROW(sampling.nonlinearity_error, 0, 100, "estimated error over the relative difference between extrapolation and scaling"),
    ROW(sampling.memory_error, 0, 100, "estimated error over the fraction of cycles that wait for global memory or a block"),
    ROW(sampling.slack_error, 0, 100, "maximum of that error, over the idle fraction of an SM's busiest unit"),
    ROW(sampling.regular_excess_fraction, 0, 1, "excess of the heaviest block's instructions over the mean up to which a grid is regular"),
    ROW(sampling.max_blocks, 1, 1e6, "maximum blocks that a budget buys, since a block may have no instructions"),
    ROW(sampling.min_waves, 3, 1000, "minimum waves simulated on an SM"),
    ROW(sampling.preferred_waves, 1, 1000, "waves that a first sample simulates on one SM before another SM is added"),
    ROW(sampling.warm_up_divisor, 2, 100, "1 / this fraction of the simulated waves precedes the steady state"),
    ROW(sampling.min_single_wave_sms, 3, 4096, "minimum SMs simulated for an irregular grid of one wave"),
    ROW(sampling.typical_sm_divisor, 2, 3, "1 / this fraction of those SMs represents the chip; the others are the slowest SMs"),
    ROW(sampling.candidates_per_block, 1, 64, "candidates of similar size from which each block of a sample is chosen"),
    ROW(sampling.in_phase_waves, 0, 1000, "waves after which the traffic of the represented SMs starts to be spread over time"),
    ROW(sampling.drift_rate, 0, 1, "growth of that spread per simulated cycle"),
    ROW(sampling.max_spread_cycles, 0, 1e6, "maximum of that spread, in cycles"),

    ROW(loop_sampling.long_run_trip_ratio, 2, 100, "trip count of the long run over that of the short run; a larger ratio reduces the noise in the slope"),
    ROW(loop_sampling.min_trip_count, 1, 1000, "minimum trip count of a reduced loop"),
    ROW(loop_sampling.min_warp_instructions, 1, 1e9, "instructions that the mean warp keeps in the short run"),
    ROW(loop_sampling.max_work_fraction, 0, 1, "maximum instructions of both runs together, over those of the unreduced sample"),
    ROW(loop_sampling.min_slope_fraction, 0, 1, "minimum cycles per added instruction, over the long run's mean, for the slope to be used"),
    ROW(loop_sampling.retry_divisor, 2, 100, "divisor of the reduction ratio after a slope is rejected"),
    ROW(loop_sampling.long_body_instructions, 1, 1e9, "length to which a loop body of over twice this length is reduced"),
    ROW(loop_sampling.max_outer_cost_fraction, 0, 1, "maximum cost of the collapsed outer loops' own instructions, over the instructions of the nest"),
    ROW(loop_sampling.long_latency_instructions, 1, 1e9, "cost of a memory or synchronization instruction in that test, in instructions"),

    ROW(thinning.run_instructions, 1, 1e9, "approximate length of each contiguous run that thinning keeps"),
    ROW(thinning.min_warp_instructions, 1, 1e9, "instructions that the mean warp of an irregular grid keeps"),
    ROW(thinning.min_longest_warp_instructions, 1, 1e9, "instructions that the longest warp keeps when its block is simulated alone"),
    ROW(thinning.longest_block_budget, 1, 1e12, "cost of simulating the longest block of each irregular grid of a trace alone"),

    ROW(prefix_sampling.budget, 1, 1e12, "instructions and path steps simulated of a launch with mbarriers"),
    ROW(prefix_sampling.max_blocks, 1, 1e9, "blocks in the makespan calculation; a larger grid is sampled uniformly"),
    ROW(prefix_sampling.min_waves, 1, 1000, "minimum waves in that sample"),

    ROW(fluid.priority_fraction, 0, 1, "fraction of an SM's issue rate that a greedy policy gives out by priority; queues share the rest equally"),
    ROW(fluid.saturation_exponent, 1, 100, "power of the chip's utilization with which the last SMs gain the bandwidth of the finished ones"),
    ROW(fluid.chunk_waves, 1, 1000, "blocks are merged into chunks while this many waves of chunks remain"),
    ROW(fluid.max_unmerged_warps, 1, 1e9, "warps up to which no blocks of a grid are merged"),
    ROW(fluid.max_visited_blocks, 4096, 1e9, "blocks dispatched; a larger grid is sampled uniformly"),

    ROW(sequence.history_node_count, 1, 1000, "preceding nodes that are assumed to determine the state of L2"),
    ROW(sequence.traffic_tolerance, 0, 1, "relative difference in DRAM traffic up to which two occurrences of a launch share one simulation"),
    ROW(sequence.warm_up_fill_count, 0, 1000, "line accesses of the L2 warm-up, in L2 capacities"),

    ROW(refit.max_rounds_before_last, 0, 1e6, "whole rounds up to which the partial last round is simulated separately"),
    ROW(refit.contended_utilization, 0, 1, "utilization of a chip resource above which a round of fewer blocks is faster"),

    ROW(anchor.bottleneck_exponent, 1, 32, "a launch's sensitivity to a resource is the utilization to this power"),
    ROW(anchor.contention_error, 0, 100, "model error of memory contention, relative to that of a resource"),
    ROW(anchor.launch_overhead_error, 0, 100, "model error of the launch overhead, relative to that of a resource"),
    ROW(anchor.sm_ratio_distance, 0.001, 100, "distance between two anchors whose SM counts differ by a factor of e, in units of error sensitivity"),
    ROW(anchor.model_distance, 0.001, 100, "distance at which an anchor has the same weight as the uncorrected model"),
    ROW(anchor.overlap_tolerance, 0, 1, "difference up to which the measured and simulated overlap fractions of a launch are equivalent"),
    ROW(anchor.clock_drift_fraction, 0, 1, "deviation of the captured clock from the card's that is ignored"),

    ROW(limiter.busy_fraction, 0, 1, "utilization from which a resource, and not a stall reason, is the limiter"),
    ROW(limiter.issue_discount, 0, 1, "factor on the issue slots' busy time, so that a pipe that is nearly as busy is named instead"),
    ROW(limiter.saturated_fraction, 0, 1, "utilization from which a chip resource is the limiter even if a pipe is nearly as busy"),
    ROW(limiter.near_fraction, 0, 1, "fraction of an unsaturated chip resource's busy time above which a pipe is named instead"),
    {},
};
// clang-format on

static bool is_model_source(const char *text)
{
    return is_valid_source(text) || (text && strcmp(text, "unknown") == 0);
}

static bool read_constant(const struct param *param, const struct yaml_node *node,
                          struct model_constants *model, struct error *err)
{
    if (node->kind != YAML_SEQUENCE || node->item_count != 2 ||
        !is_model_source(node->items[1].text))
        return error_at(err, node->location,
                        "%s must be [value, \"source\"], with a source that is unknown or starts "
                        "measured:, documented: or estimated:",
                        param->key);
    return param_read(param, &node->items[0], model, err);
}

static bool read_constants(const struct yaml_node *documents, struct model_constants *model,
                           struct error *err)
{
    const struct yaml_node *root = documents->items;

    if (documents->item_count != 1)
        return error_at(err, documents->location, "holds %zu YAML documents; expected 1",
                        documents->item_count);
    if (!yaml_expect(root, YAML_MAPPING, "the file", err))
        return false;

    size_t index = 0;
    for (size_t i = 0; i < root->item_count; i++) {
        const struct param *param = param_find_from(model_params, index, root->items[i].key, err);

        if (!param)
            return error_prefix_location(err, root->items[i].key_location);
        if (!read_constant(param, &root->items[i], model, err))
            return false;
        index = (size_t)(param - model_params);
    }
    /* The keys are distinct, so one is missing only if there are too few. */
    for (const struct param *param = model_params;
         param->key && root->item_count < COUNT_OF(model_params) - 1; param++)
        if (!schema_require(root, param->key, err))
            return false;
    return model->l2.partial_coverage_fraction < model->l2.full_coverage_fraction ||
           error_at(err, root->location,
                    "l2.partial_coverage_fraction (%g) must be less than "
                    "l2.full_coverage_fraction (%g)",
                    model->l2.partial_coverage_fraction, model->l2.full_coverage_fraction);
}

bool model_constants_load(struct model_constants *model, struct error *err)
{
    struct arena *arena = arena_new();
    const char *path = data_get_path(arena, MODEL_PATH, err);

    if (path && !file_exists(path))
        path = data_get_installed_path(arena, MODEL_PATH, err);

    const struct yaml_node *documents = path ? yaml_load(arena, path, err) : nullptr;
    const bool ok = documents && read_constants(documents, model, err);

    arena_free(arena);
    return ok;
}
