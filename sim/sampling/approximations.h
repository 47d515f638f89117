/* Every adjustment to the cycle count of a launch after the kernel simulator has run. Starting from
 * the simulator's count c, the enabled rows are applied in this order. The symbols are the fields
 * of struct approximation_terms.
 *
 *  0 wave-extrapolation     c + steady_cycles / steady_block_count x skipped_block_count
 *  1 loop-extrapolation     c + (c - short_run_cycles) / added_work x skipped_work
 *  2 fluid-model            c + grid_cycles + residual_cycles - sample_cycles
 *  3 instruction-thinning   c / kept_fraction
 *  4 prefix-extrapolation   c x (total_work / simulated_work x makespan_work / block_work)
 *  5 longest-block-bound    max(c, longest_block_cycles)
 *  6 chip-throughput-bound  max(c, chip_cycles)
 *  7 barrier-bound          max(c, barrier_cycles)
 *  8 sm-throughput-bound    max(c, sm_cycles)
 *  9 critical-sections      max(c + max(n / w - 1, 0) h, c / w + (n - 1) h), for n sections per
 *                           lock, w waves and a hold time h (models/system/inter_block_sync.h)
 * 10 refit-rounds           (c x whole_rounds_work + min(last_round_cycles, c) x last_round_count x
 *                           round_work) / block_work
 * 11 measured-time          cycles x wave_count / captured_wave_count
 * 12 sm-sampling            c; a few weighted SMs represented the chip in the simulation
 *
 * Rows 0 to 8 and 12 belong to sampling, and --exact enables none of them. Clock droop
 * (models/system/power.h) and anchoring (sim/runtime/anchor.h) are not rows: they apply afterwards,
 * to the time in nanoseconds. */
#ifndef SIM_SAMPLING_APPROXIMATIONS_H
#define SIM_SAMPLING_APPROXIMATIONS_H

#include <stdint.h>

#include "models/system/inter_block_sync.h"

/* The values are the public API's bit numbers. */
enum approximation {
    APPROXIMATION_WAVE_EXTRAPOLATION,
    APPROXIMATION_LOOP_EXTRAPOLATION,
    APPROXIMATION_FLUID_MODEL,
    APPROXIMATION_INSTRUCTION_THINNING,
    APPROXIMATION_PREFIX_EXTRAPOLATION,
    APPROXIMATION_LONGEST_BLOCK_BOUND,
    APPROXIMATION_CHIP_THROUGHPUT_BOUND,
    APPROXIMATION_BARRIER_BOUND,
    APPROXIMATION_SM_THROUGHPUT_BOUND,
    APPROXIMATION_CRITICAL_SECTIONS,
    APPROXIMATION_REFIT_ROUNDS,
    APPROXIMATION_MEASURED_TIME,
    APPROXIMATION_SM_SAMPLING,
    APPROXIMATION_COUNT
};

/* The operands of the rows. Work is in warp instructions. All zeroes enables no row. */
struct approximation_terms {
    bool is_enabled[APPROXIMATION_COUNT];
    /* A bit for each row that already affects the simulator's count or another row's operands. */
    uint32_t implicit_mask;
    struct {
        double steady_cycles, steady_block_count; /* between two checkpoints, per SM */
        double skipped_block_count;               /* per SM */
    } waves;
    struct {
        double short_run_cycles;
        double added_work;   /* long run - short run */
        double skipped_work; /* unreduced sample - long run */
    } loops;
    struct {
        double grid_cycles;     /* of the whole grid in the fluid model */
        double residual_cycles; /* simulator - fluid model, on the sample */
        double sample_cycles;   /* until the sample's last block ends in the simulator */
    } fluid;
    double kept_fraction; /* of the instructions, after thinning */
    struct {
        double total_work, simulated_work; /* of the resident blocks of one SM */
        double makespan_work;              /* of the grid, along its busiest block slot */
        double block_work;                 /* of the heaviest block */
    } prefix;
    struct {
        double longest_block_cycles, chip_cycles, barrier_cycles, sm_cycles;
    } bounds; /* see sim/sampling/lower_bounds.h */
    struct lock_contention locks;
    struct {
        double whole_rounds_work; /* per block slot, with the work outside the loop */
        double round_work, last_round_count;
        double block_work; /* of the simulated block */
        double
            last_round_cycles; /* of a grid of the last round's size; INFINITY if not simulated */
        uint32_t last_round_mask; /* the rows that changed last_round_cycles */
    } refit;
    struct {
        double cycles, wave_count, captured_wave_count;
    } measured_launch;
};

struct approximated_cycles {
    double cycles;
    /* A bit for each row that changed the count. Measured-time discards the count, and so is always
     * set if it is enabled, and alone. */
    uint32_t applied_mask;
};

struct approximated_cycles apply_approximations(const struct approximation_terms *terms,
                                                double simulated_cycles);

/* A short name that is stable across releases. */
const char *approximation_get_name(enum approximation approximation);

const char *approximation_get_description(enum approximation approximation);

#endif
