#include "sim/core/load_store_unit.h"

#include "base/hash_map.h"

void chip_memory_init(struct chip_memory *memory, const struct card *card,
                      const struct access_cost_table *traffic)
{
    const struct memory_latencies latencies = compute_memory_latencies(card);
    const double cycles_per_ns = card->sm.clock_mhz / 1000;

    *memory = (struct chip_memory){
        .access_costs = traffic->accesses,
        .dram_write_fraction = traffic->dram_write_fraction,
        .l1_queue_cycles = (double)card->l1.queue_cycles,
        .store_window_cycles = get_store_bytes_in_flight(card) / card->l1.write_bytes_per_cycle,
        .latencies = latencies,
        .bandwidth_queues[CHIP_QUEUE_L2] = { .idle_cycles = latencies.l2_cycles,
                                             .loaded_cycles =
                                                 card->l2.loaded_latency_ns * cycles_per_ns },
        .bandwidth_queues[CHIP_QUEUE_DRAM] = { .idle_cycles = latencies.dram_cycles,
                                               .loaded_cycles =
                                                   card->dram.loaded_latency_ns * cycles_per_ns },
    };
}

void load_store_unit_init(struct load_store_unit *unit, struct arena *arena, uint32_t sm_id,
                          uint32_t memory_op_count)
{
    *unit = (struct load_store_unit){ .prng_state = (uint32_t)hash_add(sm_id, 0),
                                      .miss_sequences =
                                          ARENA_NEW(arena, uint32_t, memory_op_count) };
    for (uint32_t i = 0; i < memory_op_count; i++)
        unit->miss_sequences[i] = (uint32_t)hash_add(sm_id, i);
}

/* The next value in [0, 1) of a Weyl sequence, which spreads the misses of an instruction evenly
 * over its requests. Adjacent instructions use different strides, so that their misses are
 * uncorrelated. */
static double sample_miss_variate(struct load_store_unit *unit, uint32_t access_index)
{
    /* The fractional parts of the golden ratio and of the square roots of 2, 3, 7, 13, 11 and 19,
     * times 2^32. */
    static const uint32_t STRIDES[] = { 0x9e3779b9, 0x6a09e667, 0xbb67ae85, 0xa54ff53a,
                                        0x9b05688c, 0x510e527f, 0x5be0cd19 };

    unit->miss_sequences[access_index] += STRIDES[access_index % COUNT_OF(STRIDES)];
    return unit->miss_sequences[access_index] * 0x1p-32;
}

static double reserve_chip_bandwidth(struct chip_memory *chip, enum chip_queue queue,
                                     const struct memory_request *request)
{
    const double cycles = chip->access_costs[request->access_index].queue_cycles[queue];

    return cycles > 0
               ? bandwidth_queue_enqueue(&chip->bandwidth_queues[queue], chip->epoch_start_cycle,
                                         cycles * MIN(request->weight, 1.0),
                                         cycles * MAX(request->weight - 1, 0.0))
               : 0;
}

/* The mean of each of QUANTILE_COUNT equally likely intervals: of the zero-mean Gumbel
 * distribution, which describes the maximum of many delays, and of the unit exponential
 * distribution. */
static const double GUMBEL_QUANTILE_MEANS[QUANTILE_COUNT] = { -1.88, -1.44, -1.20, -1.00,
                                                              -0.82, -0.64, -0.47, -0.30,
                                                              -0.12, 0.08,  0.29,  0.53,
                                                              0.83,  1.20,  1.76,  3.18 };
static const double EXPONENTIAL_QUANTILE_MEANS[QUANTILE_COUNT] = {
    0.03, 0.10, 0.17, 0.25, 0.33, 0.42, 0.52, 0.63, 0.76, 0.90, 1.07, 1.27, 1.52, 1.86, 2.39, 3.77
};

/* Each line finds its DRAM channel in a write burst with probability dram_write_fraction x
 * utilization, and then waits for the rest of the burst. */
static double sample_write_burst_delay(const struct chip_memory *chip, struct load_store_unit *unit,
                                       double line_count)
{
    const double expected_collisions = line_count * chip->dram_write_fraction *
                                       chip->bandwidth_queues[CHIP_QUEUE_DRAM].utilisation;
    const double first_collision = EXPONENTIAL_QUANTILE_MEANS[sample_quantile(unit)];

    return first_collision < expected_collisions
               ? chip->latencies.write_burst_cycles * (1 - first_collision / expected_collisions)
               : 0;
}

struct memory_round_trip {
    double latency_cycles, queueing_cycles; /* latency_cycles includes queueing_cycles */
};

static struct memory_round_trip sample_load_round_trip(struct chip_memory *chip,
                                                       struct load_store_unit *unit,
                                                       const struct memory_request *request,
                                                       double miss_variate)
{
    const struct access_cost *access = &chip->access_costs[request->access_index];
    const struct memory_latencies *idle_latencies = &chip->latencies;
    const double l2_queueing_cycles = reserve_chip_bandwidth(chip, CHIP_QUEUE_L2, request);
    const double delay =
        bandwidth_queue_get_delay(&chip->bandwidth_queues[CHIP_QUEUE_L2], l2_queueing_cycles);

    /* Few loads are in the hot slice, so they add to its queue and do not wait for it. */
    reserve_chip_bandwidth(chip, CHIP_QUEUE_HOT_LINE, request);
    if (miss_variate >= access->pending_fraction)
        return (struct memory_round_trip){
            idle_latencies->l2_cycles + delay +
                (miss_variate < access->far_fraction ? idle_latencies->l2_far_cycles : 0) +
                idle_latencies->l2_spread_cycles *
                    (access->l2_log_line_count + GUMBEL_QUANTILE_MEANS[sample_quantile(unit)]),
            l2_queueing_cycles
        };

    /* A hit on a pending read is ahead of DRAM's queue. */
    const bool reads_dram = miss_variate < access->dram_fraction;
    const double queueing_cycles =
        reads_dram ? reserve_chip_bandwidth(chip, CHIP_QUEUE_DRAM, request) : 0;
    const double dram_delay =
        reads_dram ? chip->bandwidth_queues[CHIP_QUEUE_DRAM].load_cycles +
                         sample_write_burst_delay(chip, unit, access->dram_line_count)
                   : 0;
    return (struct memory_round_trip){
        idle_latencies->dram_cycles + MAX(MAX(delay, queueing_cycles), dram_delay) +
            idle_latencies->dram_spread_cycles *
                (access->dram_log_line_count + GUMBEL_QUANTILE_MEANS[sample_quantile(unit)]),
        MAX(l2_queueing_cycles, queueing_cycles)
    };
}

/* Returns the wait for the port. L1 is in-order, so it stalls while its queue for the port is
 * full. */
static double reserve_request_port(const struct chip_memory *chip, struct load_store_unit *unit,
                                   const struct memory_request *request, double start_cycle)
{
    const double send_cycle = MAX(unit->request_port_free_cycle, start_cycle);

    unit->request_port_free_cycle =
        send_cycle + chip->access_costs[request->access_index].request_port_cycles;
    unit->l1_free_cycle =
        MAX(unit->l1_free_cycle, unit->request_port_free_cycle - chip->l1_queue_cycles);
    return MAX(send_cycle - request->issue_cycle, 0.0);
}

static double compute_load_cycles(struct chip_memory *chip, struct load_store_unit *unit,
                                  const struct memory_request *request, double start_cycle,
                                  double miss_variate)
{
    const struct access_cost *access = &chip->access_costs[request->access_index];
    const struct memory_round_trip round_trip =
        sample_load_round_trip(chip, unit, request, miss_variate);
    const double window_free_cycle = miss_window_reserve(
        &unit->miss_window,
        MAX(access->in_flight_fraction, access->register_fraction / request->live_warp_count));
    const double request_wait =
        reserve_request_port(chip, unit, request, MAX(start_cycle, window_free_cycle));
    const double response_wait =
        reserve_pipeline_stage(&unit->response_port_free_cycle, request->issue_cycle,
                               request->earliest_cycle, access->response_port_cycles);
    /* The chip's queues drain while the request waits in the SM. */
    const double cycles = MAX(round_trip.latency_cycles, chip->latencies.l1_cycles) +
                          MAX(MAX(request_wait, response_wait) - round_trip.queueing_cycles, 0.0);

    miss_window_set_completion(&unit->miss_window, request->issue_cycle + cycles);
    return cycles;
}

/* Stores are buffered for one L2 round trip; a longer queueing delay in L2 stalls the SM's port.
 * L2 writes back later, so DRAM stalls the port only at the SM's limit on stores in flight. */
static double compute_store_cycles(struct chip_memory *chip, struct load_store_unit *unit,
                                   const struct memory_request *request, double start_cycle)
{
    const double dram_cycles = reserve_chip_bandwidth(chip, CHIP_QUEUE_DRAM, request);
    const double window_free_cycle = miss_window_reserve(
        &unit->store_window,
        chip->access_costs[request->access_index].request_port_cycles / chip->store_window_cycles);
    double queueing_cycles = 0;

    for (enum chip_queue queue = 0; queue < CHIP_QUEUE_COUNT; queue++) {
        const double cycles =
            queue == CHIP_QUEUE_DRAM ? 0 : reserve_chip_bandwidth(chip, queue, request);

        queueing_cycles = MAX(queueing_cycles, cycles);
    }

    const double request_wait = reserve_request_port(
        chip, unit, request,
        MAX(MAX(start_cycle, window_free_cycle),
            request->earliest_cycle + queueing_cycles - chip->latencies.l2_cycles));
    miss_window_set_completion(&unit->store_window, request->issue_cycle +
                                                        MAX(request_wait, dram_cycles) +
                                                        chip->latencies.l2_cycles);
    return MAX(request_wait, queueing_cycles) + chip->latencies.l2_cycles;
}

struct memory_response send_memory_request(struct chip_memory *chip, struct load_store_unit *unit,
                                           const struct memory_request *request)
{
    const struct access_cost *access = &chip->access_costs[request->access_index];
    const double start_cycle = MAX(unit->l1_free_cycle, request->earliest_cycle);
    struct memory_response response = {
        .l1_wait_cycles = reserve_pipeline_stage(&unit->l1_free_cycle, request->issue_cycle,
                                                 request->earliest_cycle, access->l1_cycles),
        .completion_cycle = request->issue_cycle + access->l1_extra_latency_cycles,
        .missed_l1 = true,
    };

    if (request->action != ACTION_LOAD && request->action != ACTION_ASYNC_COPY) {
        response.completion_cycle += compute_store_cycles(chip, unit, request, start_cycle);
        /* dispatch.empty_kernel_ns already includes one final L2 round trip. */
        chip->stores_drained_cycle =
            MAX(chip->stores_drained_cycle, response.completion_cycle - chip->latencies.l2_cycles);
        return response;
    }

    const double miss_variate = sample_miss_variate(unit, request->access_index);
    response.missed_l1 = miss_variate < access->l1_miss_fraction;
    response.completion_cycle +=
        response.missed_l1 ? compute_load_cycles(chip, unit, request, start_cycle, miss_variate)
                           : response.l1_wait_cycles + chip->latencies.l1_cycles;
    return response;
}
