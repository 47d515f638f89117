/* Fitted constants and sampling budgets, which are the same for every card. The field
 * `section.name` has that key in configs/model.yaml, which gives its value and source.
 * sim/config/model_loader.c gives its range and description. */
#ifndef MODELS_MODEL_CONSTANTS_H
#define MODELS_MODEL_CONSTANTS_H

#include <stdint.h>

struct model_constants {
    struct {
        double tag_round_tolerance;
        int64_t max_regular_lines;
        double scattered_line_fraction;
        double store_merge_exponent;
        double reuse_range_below, reuse_range_above;
    } l1;

    struct {
        double duplex_exponent;
        double max_rebalance_factor;
        double pending_sharer_count;
        double pending_exponent;
        int64_t max_lockstep_lines;
        double full_coverage_fraction, partial_coverage_fraction;
    } l2;

    struct {
        double open_row_progress;
    } dram;

    struct {
        double store_merge_scale, max_hot_fraction;
    } atomics;

    struct {
        double max_to_mean_delay;
        double bulk_buffer_fraction;
        int64_t max_phase_samples;
        double contended_speed;
    } corun;

    struct {
        int64_t max_instructions, max_launch_instructions;
        int64_t min_warp_instructions;
    } timeline;

    struct {
        int64_t scheduler_quantum_cycles;
    } simulator;

    struct {
        double min_free_slot_fraction;
    } dispatch;

    struct {
        double average_window;
        double initial_lifetime_ratio;
        double poll_round_trips, max_deviation_fraction;
    } inter_block;

    struct {
        double contention_exponent;
    } concurrency;

    struct {
        double memory_load_exponent;
    } power;

    struct {
        double regular_budget;
        double irregular_budget;
        double min_budget;
        double check_budget;
        double max_budget;
        double tolerance;
        double growth_factor;
        double event_cost;
        double nonlinearity_error, memory_error, slack_error;
        double regular_excess_fraction;
        int64_t max_blocks;
        int64_t min_waves;
        int64_t preferred_waves;
        int64_t warm_up_divisor;
        int64_t min_single_wave_sms;
        int64_t typical_sm_divisor;
        int64_t candidates_per_block;
        int64_t in_phase_waves;
        double drift_rate;
        double max_spread_cycles;
    } sampling;

    struct {
        int64_t long_run_trip_ratio;
        double min_trip_count;
        double min_warp_instructions;
        double max_work_fraction;
        double min_slope_fraction;
        double retry_divisor;
        double long_body_instructions;
        double max_outer_cost_fraction;
        double long_latency_instructions;
    } loop_sampling;

    struct {
        double run_instructions;
        double min_warp_instructions;
        double min_longest_warp_instructions;
        double longest_block_budget;
    } thinning;

    struct {
        int64_t budget;
        int64_t max_blocks;
        int64_t min_waves;
    } prefix_sampling;

    struct {
        double priority_fraction;
        double saturation_exponent;
        double chunk_waves;
        int64_t max_unmerged_warps;
        int64_t max_visited_blocks;
    } fluid;

    struct {
        int64_t history_node_count;
        double traffic_tolerance;
        double warm_up_fill_count;
    } sequence;

    struct {
        int64_t max_rounds_before_last;
        double contended_utilization;
    } refit;

    struct {
        double bottleneck_exponent;
        double contention_error;
        double launch_overhead_error;
        double sm_ratio_distance;
        double model_distance;
        double overlap_tolerance;
        double clock_drift_fraction;
    } anchor;

    struct {
        double busy_fraction;
        double issue_discount;
        double saturated_fraction;
        double near_fraction;
    } limiter;
};

#endif
