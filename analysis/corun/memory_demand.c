#include "analysis/corun/memory_demand.h"

#include <math.h>

#include "sim/stats/resource_demand.h"

struct memory_demand {
    double non_bulk_bytes; /* to and from L2, except bulk loads */
    struct bulk_loads bulk_loads;
    double bulk_fraction;
    double bulk_in_flight_bytes;    /* mean per SM */
    double shared_atomics_fraction; /* of the atomics' demand; the rest is on private hot lines */
    double load_in_flight_bytes;    /* of non-bulk loads; below the limit if L1 has too few lines */
    double write_fraction;          /* of the DRAM work in the trace */
    double nominal_clock_ns;
};

static double compute_unique_bytes(struct bulk_loads loads)
{
    return MAX(loads.bytes / sqrt(loads.concurrent_block_count), loads.missed_bytes);
}

double compute_bulk_reread_bytes(struct bulk_loads loads, double l2_bytes)
{
    const double wave_bytes = compute_unique_bytes(loads) / loads.wave_count;

    if (loads.wave_count <= 1 || wave_bytes <= l2_bytes)
        return 0;
    return (compute_unique_bytes(loads) - loads.missed_bytes) * (1 - l2_bytes / wave_bytes);
}

double compute_mixed_in_flight_bytes(double load_bytes, double store_bytes, double write_fraction)
{
    return load_bytes * write_fraction > store_bytes * (1 - write_fraction)
               ? store_bytes / write_fraction
               : load_bytes / MAX(1 - write_fraction, DIVISION_EPSILON);
}

static double get_streaming_bytes_in_flight(const struct card *card)
{
    const double limit_bytes = (double)card->l1.bytes_in_flight;

    return card->l1.streaming_bytes_in_flight > 0
               ? MIN(card->l1.streaming_bytes_in_flight, limit_bytes)
               : limit_bytes;
}

static void add_accesses(const struct kernel_instance *instance, const struct launch_misses *misses,
                         struct memory_demand *demand)
{
    const struct launch_profile *profile = instance->decoded_kernel->launch_profile;
    const double block_count = (double)instance->grid.block_count;
    const double streaming_bytes = get_streaming_bytes_in_flight(instance->card);
    const double port_bytes_per_cycle = instance->card->l1.read_bytes_per_cycle;
    double load_cycles = 0;
    double in_flight_fraction_sum = 0;

    for (uint32_t i = 0; i < instance->decoded_kernel->memory_op_count; i++) {
        const struct memory_op *op = &instance->decoded_kernel->memory_ops[i];
        const struct access_cost *access = &instance->access_costs.accesses[i];
        const double request_count = block_count * op->execution_count * access->l1_miss_fraction;

        demand->shared_atomics_fraction += request_count * access->queue_cycles[CHIP_QUEUE_ATOMICS];
        load_cycles += request_count * access->response_port_cycles;
        if (access->response_port_cycles <= 0 ||
            !instruction_is_bulk(&profile->kernel->code[op->instruction_index])) {
            demand->non_bulk_bytes += request_count * op->cost.line_count * LINE_BYTES;
            in_flight_fraction_sum +=
                request_count *
                MAX(access->in_flight_fraction,
                    access->response_port_cycles * port_bytes_per_cycle / streaming_bytes);
            continue;
        }
        demand->bulk_fraction += request_count * access->response_port_cycles;
        demand->bulk_loads.bytes += block_count * (profile->copied_bytes[op->instruction_index] +
                                                   profile->received_bytes[op->instruction_index]);
        if (op->profile)
            demand->bulk_loads.missed_bytes +=
                misses->reads[op->profile - profile->launch->memory_profiles].bytes;
    }

    const double loaded_bytes = (load_cycles - demand->bulk_fraction) * port_bytes_per_cycle;
    demand->load_in_flight_bytes =
        in_flight_fraction_sum > 0 ? loaded_bytes / in_flight_fraction_sum : streaming_bytes;
    demand->bulk_fraction /= MAX(load_cycles, DIVISION_EPSILON);
    demand->shared_atomics_fraction /=
        MAX(compute_resource_demand(instance).busy_cycles[LIMITER_ATOMICS], DIVISION_EPSILON);
}

static const void *observe_launch(void *context, const struct kernel_instance *instance,
                                  const struct launch_misses *misses,
                                  const struct kernel_stats *stats)
{
    const struct decoded_kernel *decoded = instance->decoded_kernel;
    const double block_count = (double)instance->grid.block_count;
    const double block_slot_count =
        (double)instance->card->chip.sms * decoded->occupancy.blocks_per_sm;
    const double tile_count =
        MAX(block_count, (double)decoded->launch_profile->launch->persistent_loop.iteration_count);
    struct memory_demand *demand = ARENA_NEW(context, struct memory_demand, 1);

    add_accesses(instance, misses, demand);
    demand->bulk_loads.concurrent_block_count = MIN(block_count, block_slot_count);
    demand->bulk_loads.wave_count = tile_count / demand->bulk_loads.concurrent_block_count;
    demand->bulk_in_flight_bytes =
        instance->card->model.corun.bulk_buffer_fraction * (double)decoded->occupancy.shared_bytes *
        (block_count / block_slot_count) / ceil(block_count / block_slot_count);
    demand->write_fraction = instance->access_costs.dram_write_fraction;
    demand->nominal_clock_ns = stats->cycles * 1000 / instance->card->sm.clock_mhz;
    return demand;
}

struct simulation_observer memory_demand_get_observer(struct arena *arena)
{
    return (struct simulation_observer){ .on_launch = observe_launch, .context = arena };
}

double memory_demand_get_l2_bytes(const struct launch_time *time)
{
    const struct memory_demand *demand = time->observer_data;

    return demand->non_bulk_bytes + compute_unique_bytes(demand->bulk_loads);
}

struct corun_phase memory_demand_build_phase(const struct card *card,
                                             const struct launch_time *time, double overlap)
{
    const struct memory_demand *demand = time->observer_data;
    const double peak_bytes =
        card->dram.gbytes_per_s * MAX(card->dispatch.empty_kernel_ns + time->busy_ns, 1.0);
    const double l2_bytes = (double)card->l2.bytes * card->l2.keeps_all_share;
    const double dram_utilisation =
        time->footprint.utilizations[LIMITER_DRAM] +
        compute_bulk_reread_bytes(demand->bulk_loads, l2_bytes) / peak_bytes;
    const double dram_fraction =
        MIN(dram_utilisation * peak_bytes / MAX(demand->bulk_loads.bytes, 1.0), 1.0);
    const double write_fraction = demand->write_fraction *
                                  time->footprint.utilizations[LIMITER_DRAM] /
                                  MAX(dram_utilisation, DIVISION_EPSILON);
    const double mixed_bytes = compute_mixed_in_flight_bytes(
        demand->load_in_flight_bytes, get_store_bytes_in_flight(card), write_fraction);
    const double non_bulk_fraction = 1 - demand->bulk_fraction;
    const double bulk_bytes = demand->bulk_fraction * demand->bulk_in_flight_bytes;
    struct corun_phase phase = {
        .bulk_fraction = demand->bulk_fraction,
        .write_fraction = write_fraction,
        .in_flight_bytes = { [LIMITER_DRAM] =
                                 non_bulk_fraction * mixed_bytes + bulk_bytes * dram_fraction,
                             [LIMITER_L2] =
                                 non_bulk_fraction * demand->load_in_flight_bytes + bulk_bytes },
        .clock_fraction =
            time->decoded_kernel->uses_tensor_cores ? card->sm.warpgroup_clock_share : 1,
        .clock_droop =
            time->busy_ns > 0 ? MAX(1 - demand->nominal_clock_ns / time->busy_ns, 0.0) : 0,
    };

    for (int i = 0; i < CHIP_RESOURCE_COUNT; i++)
        phase.utilisation[i] =
            MIN((i == LIMITER_DRAM ? dram_utilisation : time->footprint.utilizations[i]) * overlap,
                1.0);
    phase.utilisation[LIMITER_ATOMICS] *= MIN(demand->shared_atomics_fraction, 1.0);
    return phase;
}
