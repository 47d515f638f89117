#include "analysis/corun/contention.h"

#include <math.h>

#include "base/arena.h"

/* Iteration counts of the solvers: between the two queues, for one queue's delay, and between the
 * speeds of the two programs. */
enum { QUEUE_ITERATIONS = 3, BISECTION_STEPS = 40, AVERAGING_ITERATIONS = 50 };

/* The last ratio is about the longest delay behind SMs at their limit of bytes in flight. */
const double probe_latency_ratios[PROBE_COUNT] = { 1, 3, 6, 12 };

struct contention_queue {
    double idle_ns, loaded_ns;
    double bytes_per_ns;      /* 0 if the card lacks this level */
    double max_to_mean_delay; /* if all requests have one direction */
};

/* The mean and the maximum over the memory channels. */
struct queue_delay {
    double mean_ns, max_ns;
};

struct queue_client {
    const struct corun_phase *phase;
    double sm_count;
    double clock_slowdown; /* factor on its cycle time, caused by the other program */
    double isolated_time;  /* from compute_delayed_time(), so that its errors cancel */
};

/* A phase, and the time of its program that the phase represents. */
struct phase_sample {
    size_t client_index;
    double duration_ns;
};

struct corun_program_state {
    struct queue_client *clients;
    VEC(struct phase_sample) samples;
    double *speeds; /* of each client against each sample of the other program */
};

static double interpolate_probe_time(const double *probe_times, double latency_ratio)
{
    int low = 0;

    while (low < PROBE_COUNT - 2 && latency_ratio > probe_latency_ratios[low + 1])
        low++;
    return probe_times[low] + (probe_times[low + 1] - probe_times[low]) *
                                  (latency_ratio - probe_latency_ratios[low]) /
                                  (probe_latency_ratios[low + 1] - probe_latency_ratios[low]);
}

/* Returns the service time of the maximum byte count that `client` can have outstanding in `queue`.
 */
static double compute_max_in_flight_ns(const struct contention_queue *queues, int queue,
                                       const struct queue_client *client)
{
    return queues[queue].bytes_per_ns > 0
               ? client->sm_count * MAX(client->phase->in_flight_bytes[queue], 1.0) /
                     queues[queue].bytes_per_ns
               : INFINITY;
}

/* Requests for DRAM also pass through L2. */
static struct queue_delay get_effective_delay(int queue, const struct queue_delay *delays)
{
    return (struct queue_delay){ MAX(delays[queue].mean_ns, delays[LIMITER_L2].mean_ns),
                                 MAX(delays[queue].max_ns, delays[LIMITER_L2].max_ns) };
}

/* Returns the time if the client always has its maximum of bytes in flight. Little's law also
 * limits stores, although no warp waits for them. */
static double compute_streaming_time(const struct contention_queue *queues,
                                     const struct queue_client *client,
                                     const struct queue_delay *delays)
{
    double time = client->clock_slowdown * client->phase->probe_times[LIMITER_DRAM][0];

    for (int queue = 0; queue < CONTENTION_QUEUE_COUNT; queue++)
        time = MAX(time, client->phase->utilisation[queue] *
                             (queues[queue].idle_ns + get_effective_delay(queue, delays).max_ns) /
                             compute_max_in_flight_ns(queues, queue, client));
    return time;
}

static double compute_delayed_time(const struct contention_queue *queues,
                                   const struct queue_client *client,
                                   const struct queue_delay *delays)
{
    const struct corun_phase *phase = client->phase;
    double time = compute_streaming_time(queues, client, delays);

    for (int queue = 0; queue < CONTENTION_QUEUE_COUNT; queue++) {
        const struct queue_delay delay = get_effective_delay(queue, delays);
        const double effective_ns =
            delay.mean_ns + phase->bulk_fraction * (delay.max_ns - delay.mean_ns);
        const double latency_ratio = 1 + effective_ns / queues[queue].idle_ns;

        time = MAX(time, client->clock_slowdown *
                             interpolate_probe_time(phase->probe_times[queue], latency_ratio));
    }
    return time;
}

/* Returns the time over which the client's requests are spread. Bulk copies keep all pipeline
 * stages outstanding at any delay, so the round trips that fill and drain the pipeline are
 * excluded. */
static double compute_active_time(const struct contention_queue *queues,
                                  const struct queue_client *client,
                                  const struct queue_delay *delays)
{
    const double bulk_fraction = client->phase->bulk_fraction;

    return (1 - bulk_fraction) * compute_delayed_time(queues, client, delays) +
           bulk_fraction * compute_streaming_time(queues, client, delays);
}

/* Returns the fraction of DRAM work in the more frequent direction, read or write. */
static double compute_majority_direction_fraction(const struct queue_client *clients, size_t count)
{
    double total = 0;
    double written = 0;

    for (size_t i = 0; i < count; i++) {
        total += clients[i].phase->utilisation[LIMITER_DRAM];
        written += clients[i].phase->utilisation[LIMITER_DRAM] * clients[i].phase->write_fraction;
    }
    return total > 0 ? MAX(written, total - written) / total : 1;
}

/* Utilisation falls as the delay grows, so bisection finds the unique fixed point. */
static void solve_queue_delay(const struct contention_queue *queues, int queue,
                              const struct queue_client *clients, size_t count,
                              struct queue_delay *delays)
{
    const double max_to_mean_ratio =
        queues[queue].max_to_mean_delay /
        (queue == LIMITER_DRAM ? compute_majority_direction_fraction(clients, count) : 1);
    double low = 0;
    double high = 0;

    for (size_t i = 0; i < count; i++)
        if (clients[i].phase->utilisation[queue] > 0)
            high += compute_max_in_flight_ns(queues, queue, &clients[i]) + queues[queue].loaded_ns;
    for (int step = 0; high > 0 && step < BISECTION_STEPS; step++) {
        const double mean_ns = (low + high) / 2;
        double utilisation = 0;

        delays[queue] = (struct queue_delay){ mean_ns, max_to_mean_ratio * mean_ns };
        for (size_t i = 0; i < count; i++)
            utilisation += clients[i].phase->utilisation[queue] /
                           compute_active_time(queues, &clients[i], delays);
        *(utilisation * (mean_ns + queues[queue].loaded_ns) > mean_ns ? &low : &high) = mean_ns;
    }
}

static void solve_queue_delays(const struct contention_queue *queues,
                               const struct queue_client *clients, size_t count,
                               struct queue_delay *delays)
{
    for (int iteration = 0; iteration < QUEUE_ITERATIONS; iteration++)
        for (int queue = 0; queue < CONTENTION_QUEUE_COUNT; queue++)
            solve_queue_delay(queues, queue, clients, count, delays);
}

/* The time that the queues do not explain, such as a launch's start and tail, is constant. */
static double compute_delayed_speed(const struct contention_queue *queues,
                                    const struct queue_client *client,
                                    const struct queue_delay *delays)
{
    const double added_time = compute_delayed_time(queues, client, delays) - client->isolated_time;

    return 1 / (1 + MAX(added_time, 0.0) / MAX(client->isolated_time, 1.0));
}

/* Returns the fraction of the client's contended time and gaps in which it makes no requests. */
static double compute_idle_fraction(const struct contention_queue *queues,
                                    const struct queue_client *client,
                                    const struct queue_delay *delays)
{
    const double active_time = compute_active_time(queues, client, delays);
    const double idle_time =
        MAX(1 / compute_delayed_speed(queues, client, delays) - active_time, 0.0) +
        client->phase->gaps_ns / MAX(client->phase->duration_ns, 1.0);

    return idle_time / (idle_time + active_time);
}

/* Returns the relative speed of pair[0], and sets `busiest` to the resource with the highest
 * combined utilisation. */
static double compute_pair_speed(const struct contention_queue *queues,
                                 struct queue_client pair[CORUNNER_COUNT], enum limiter *busiest)
{
    struct queue_delay delays[CONTENTION_QUEUE_COUNT] = {};
    double speeds[CORUNNER_COUNT];
    double max_utilisation = 0;

    for (int i = 0; i < CORUNNER_COUNT; i++) {
        const struct corun_phase *other = pair[1 - i].phase;

        pair[i].clock_slowdown = MAX(pair[i].phase->clock_fraction / other->clock_fraction, 1.0) /
                                 (1 - other->clock_droop);
    }
    solve_queue_delays(queues, pair, CORUNNER_COUNT, delays);
    for (int i = 0; i < CORUNNER_COUNT; i++) {
        const double idle_fraction = compute_idle_fraction(queues, &pair[1 - i], delays);

        speeds[i] =
            idle_fraction + (1 - idle_fraction) * compute_delayed_speed(queues, &pair[i], delays);
    }
    for (enum limiter resource = 0; resource < CHIP_RESOURCE_COUNT; resource++) {
        const double utilisation = speeds[0] * pair[0].phase->utilisation[resource] +
                                   speeds[1] * pair[1].phase->utilisation[resource];

        if (utilisation > max_utilisation && pair[0].phase->utilisation[resource] > 0) {
            max_utilisation = utilisation;
            *busiest = resource;
        }
    }
    return speeds[0] / MAX(max_utilisation, 1.0);
}

/* A program with more than `max_sample_count` phases is sampled at that many equal intervals. */
static void sample_phases(struct arena *arena, double max_sample_count,
                          const struct corun_program *program, struct corun_program_state *state)
{
    double step_ns = 0;
    double elapsed_ns = 0;

    for (size_t i = 0; i < program->phase_count; i++)
        step_ns += program->phases[i].duration_ns / max_sample_count;
    for (size_t i = 0; i < program->phase_count; i++) {
        double ns = program->phases[i].duration_ns;
        const double sample_count =
            round((elapsed_ns + ns) / step_ns) - round(elapsed_ns / step_ns);

        elapsed_ns += ns;
        ns = (double)program->phase_count > max_sample_count ? sample_count * step_ns : ns;
        if (ns > 0)
            VEC_PUSH(arena, &state->samples, (struct phase_sample){ i, ns });
    }
}

static struct corun_program_state init_program_state(struct arena *arena, const struct card *card,
                                                     const struct contention_queue *queues,
                                                     const struct corun_program *program)
{
    struct corun_program_state state = { .clients = ARENA_NEW(arena, struct queue_client,
                                                              program->phase_count) };

    for (size_t i = 0; i < program->phase_count; i++) {
        struct queue_client *client = &state.clients[i];
        struct queue_delay delays[CONTENTION_QUEUE_COUNT] = {};

        *client = (struct queue_client){ &program->phases[i], (double)program->sm_count,
                                         .clock_slowdown = 1 };
        solve_queue_delays(queues, client, 1, delays);
        client->isolated_time = compute_delayed_time(queues, client, delays);
        program->phases[i].relative_speed = 1;
    }
    sample_phases(arena, (double)card->model.corun.max_phase_samples, program, &state);
    return state;
}

static void compute_pair_speeds(struct arena *arena, const struct card *card,
                                const struct contention_queue *queues,
                                const struct corun_program *program,
                                struct corun_program_state *own,
                                const struct corun_program_state *other)
{
    own->speeds = ARENA_NEW(arena, double, program->phase_count * other->samples.count);
    for (size_t i = 0, n = 0; i < program->phase_count; i++) {
        double worst_ns = 0;

        program->phases[i].limiter = LIMITER_COUNT;
        VEC_FOR_EACH (sample, &other->samples) {
            struct queue_client pair[CORUNNER_COUNT] = { own->clients[i],
                                                         other->clients[sample->client_index] };
            enum limiter busiest = LIMITER_DRAM;
            const double speed = compute_pair_speed(queues, pair, &busiest);

            own->speeds[n++] = speed;
            if (speed * pair[0].clock_slowdown < card->model.corun.contended_speed &&
                sample->duration_ns * (1 - speed) > worst_ns) {
                worst_ns = sample->duration_ns * (1 - speed);
                program->phases[i].limiter = busiest;
            }
        }
    }
}

/* Each sample of the other program is weighted by its contended duration. */
static void average_speeds(const struct corun_program *program,
                           const struct corun_program_state *own,
                           const struct corun_program_state *other)
{
    for (size_t i = 0, n = 0; i < program->phase_count; i++) {
        double total_ns = 0;
        double progress_ns = 0;

        VEC_FOR_EACH (sample, &other->samples) {
            const double ns =
                sample->duration_ns / other->clients[sample->client_index].phase->relative_speed;

            total_ns += ns;
            progress_ns += ns * own->speeds[n++];
        }
        program->phases[i].relative_speed = total_ns > 0 ? progress_ns / total_ns : 1;
    }
}

void contention_solve(const struct card *card, const struct corun_program programs[CORUNNER_COUNT])
{
    const struct memory_latencies idle = compute_memory_latencies(card);
    const double ns_per_cycle = 1000 / card->sm.clock_mhz;
    const struct contention_queue queues[CONTENTION_QUEUE_COUNT] = {
        [LIMITER_DRAM] = { idle.dram_cycles * ns_per_cycle, card->dram.loaded_latency_ns,
                           card->dram.gbytes_per_s, card->model.corun.max_to_mean_delay },
        [LIMITER_L2] = { idle.l2_cycles * ns_per_cycle, card->l2.loaded_latency_ns,
                         card->l2.bytes ? card->l2.gbytes_per_s : 0,
                         card->model.corun.max_to_mean_delay },
    };
    struct arena *arena = arena_new();
    struct corun_program_state states[CORUNNER_COUNT] = {
        init_program_state(arena, card, queues, &programs[0]),
        init_program_state(arena, card, queues, &programs[1]),
    };

    for (int i = 0; i < CORUNNER_COUNT; i++)
        compute_pair_speeds(arena, card, queues, &programs[i], &states[i], &states[1 - i]);
    for (int iteration = 0; iteration < AVERAGING_ITERATIONS; iteration++)
        for (int i = 0; i < CORUNNER_COUNT; i++)
            average_speeds(&programs[i], &states[i], &states[1 - i]);
    arena_free(arena);
}

static double compute_occupied_fraction(double bytes, struct l2_demand own, struct l2_demand other)
{
    if (own.bytes_per_ns <= 0 || bytes <= 0)
        return 0;
    return MIN(own.footprint_bytes / bytes,
               MAX(own.bytes_per_ns / (own.bytes_per_ns + other.bytes_per_ns),
                   1 - other.footprint_bytes / bytes));
}

struct l2_partition contention_partition_l2(const struct card *card, struct l2_demand own,
                                            struct l2_demand other)
{
    const double bytes = l2_get_effective_bytes(card);
    /* NOLINTNEXTLINE(readability-suspicious-call-argument): roles are swapped */
    const double other_fraction = compute_occupied_fraction(bytes, other, own);
    const double inserted_fraction =
        other_fraction > 0 ? other_fraction * own.bytes_per_ns / other.bytes_per_ns : 0;

    return (struct l2_partition){ compute_occupied_fraction(bytes, own, other),
                                  MIN(MAX(1 - other_fraction, inserted_fraction), 1.0) };
}
