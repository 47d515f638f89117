#include "sim/sampling/approximations.h"

#include "base/arithmetic.h"

static double extrapolate_waves(const struct approximation_terms *terms, double cycles)
{
    return cycles + terms->waves.steady_cycles / terms->waves.steady_block_count *
                        terms->waves.skipped_block_count;
}

static double extrapolate_loops(const struct approximation_terms *terms, double cycles)
{
    return cycles + (cycles - terms->loops.short_run_cycles) / terms->loops.added_work *
                        terms->loops.skipped_work;
}

static double apply_fluid_model(const struct approximation_terms *terms, double cycles)
{
    return cycles +
           (terms->fluid.grid_cycles + terms->fluid.residual_cycles - terms->fluid.sample_cycles);
}

static double scale_thinned_cycles(const struct approximation_terms *terms, double cycles)
{
    return cycles / terms->kept_fraction;
}

static double extrapolate_prefix(const struct approximation_terms *terms, double cycles)
{
    return cycles * (terms->prefix.total_work / terms->prefix.simulated_work *
                     terms->prefix.makespan_work / terms->prefix.block_work);
}

static double apply_longest_block_bound(const struct approximation_terms *terms, double cycles)
{
    return MAX(cycles, terms->bounds.longest_block_cycles);
}

static double apply_chip_throughput_bound(const struct approximation_terms *terms, double cycles)
{
    return MAX(cycles, terms->bounds.chip_cycles);
}

static double apply_barrier_bound(const struct approximation_terms *terms, double cycles)
{
    return MAX(cycles, terms->bounds.barrier_cycles);
}

static double apply_sm_throughput_bound(const struct approximation_terms *terms, double cycles)
{
    return MAX(cycles, terms->bounds.sm_cycles);
}

static double add_lock_contention(const struct approximation_terms *terms, double cycles)
{
    return serialize_critical_sections(terms->locks, cycles);
}

static double sum_refit_rounds(const struct approximation_terms *terms, double cycles)
{
    return (cycles * terms->refit.whole_rounds_work + MIN(terms->refit.last_round_cycles, cycles) *
                                                          terms->refit.last_round_count *
                                                          terms->refit.round_work) /
           terms->refit.block_work;
}

static double scale_measured_time(const struct approximation_terms *terms,
                                  [[maybe_unused]] double cycles)
{
    return terms->measured_launch.cycles * terms->measured_launch.wave_count /
           terms->measured_launch.captured_wave_count;
}

struct approximation_row {
    const char *name;
    double (*apply)(const struct approximation_terms *terms, double cycles);
    const char *description;
};

// clang-format off
static const struct approximation_row APPROXIMATIONS[APPROXIMATION_COUNT] = {
    [APPROXIMATION_WAVE_EXTRAPOLATION] = { "wave-extrapolation", extrapolate_waves,
        "waves of equivalent blocks were skipped, and added at the steady-state rate" },
    [APPROXIMATION_LOOP_EXTRAPOLATION] = { "loop-extrapolation", extrapolate_loops,
        "loops were simulated with two reduced trip counts, and extrapolated linearly" },
    [APPROXIMATION_FLUID_MODEL] = { "fluid-model", apply_fluid_model,
        "an irregular grid was dispatched at the issue rates of a sample of its blocks" },
    [APPROXIMATION_INSTRUCTION_THINNING] = { "instruction-thinning", scale_thinned_cycles,
        "a fraction of each warp's instructions was simulated, and the time scaled up" },
    [APPROXIMATION_PREFIX_EXTRAPOLATION] = { "prefix-extrapolation", extrapolate_prefix,
        "the start of the longest block was simulated, and its rate applied to the grid" },
    [APPROXIMATION_LONGEST_BLOCK_BOUND] = { "longest-block-bound", apply_longest_block_bound,
        "the time was raised to that of the longest block alone" },
    [APPROXIMATION_CHIP_THROUGHPUT_BOUND] = { "chip-throughput-bound", apply_chip_throughput_bound,
        "the time was raised to the busy time of DRAM, L2, atomics or block dispatch" },
    [APPROXIMATION_BARRIER_BOUND] = { "barrier-bound", apply_barrier_bound,
        "the time was raised to the busy time of an SM's barrier unit" },
    [APPROXIMATION_SM_THROUGHPUT_BOUND] = { "sm-throughput-bound", apply_sm_throughput_bound,
        "the time was raised to the busy time of an SM's schedulers, busiest pipe or L1" },
    [APPROXIMATION_CRITICAL_SECTIONS] = { "critical-sections", add_lock_contention,
        "the time that blocks wait for a lock or semaphore was added by formula" },
    [APPROXIMATION_REFIT_ROUNDS] = { "refit-rounds", sum_refit_rounds,
        "a persistent loop's iterations were redistributed, at a typical block's rate" },
    [APPROXIMATION_MEASURED_TIME] = { "measured-time", scale_measured_time,
        "a launch with no recorded paths kept its measured time per wave" },
    [APPROXIMATION_SM_SAMPLING] = { "sm-sampling", nullptr,
        "a few SMs were simulated, each loading the chip for several" },
};
// clang-format on

struct approximated_cycles apply_approximations(const struct approximation_terms *terms,
                                                double simulated_cycles)
{
    struct approximated_cycles result = { simulated_cycles, terms->implicit_mask };

    for (enum approximation row = 0; row < APPROXIMATION_COUNT; row++) {
        if (!terms->is_enabled[row] || !APPROXIMATIONS[row].apply)
            continue;

        const double cycles = APPROXIMATIONS[row].apply(terms, result.cycles);
        if (row == APPROXIMATION_REFIT_ROUNDS && terms->refit.last_round_cycles < result.cycles)
            result.applied_mask |= terms->refit.last_round_mask;
        if (row == APPROXIMATION_MEASURED_TIME)
            result.applied_mask = 1U << row;
        else if (cycles != result.cycles)
            result.applied_mask |= 1U << row;
        result.cycles = cycles;
    }
    return result;
}

const char *approximation_get_name(enum approximation approximation)
{
    return APPROXIMATIONS[approximation].name;
}

const char *approximation_get_description(enum approximation approximation)
{
    return APPROXIMATIONS[approximation].description;
}
