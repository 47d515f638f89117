#include "models/system/inter_block_sync.h"

#include <math.h>

#include "base/arithmetic.h"

static constexpr double EULER_GAMMA = 0.577;

static double count_resident_blocks(const struct kernel_instance *instance)
{
    return (double)MIN(instance->grid.block_count,
                       instance->card->chip.sms *
                           instance->decoded_kernel->occupancy.blocks_per_sm);
}

/* Data that another SM has just written may be in the far L2 partition. */
static double compute_round_trip_cycles(const struct card *card)
{
    const struct memory_latencies idle = compute_memory_latencies(card);

    return idle.l2_cycles + idle.l2_far_cycles;
}

struct inter_block_sync inter_block_sync_new(const struct kernel_instance *instance,
                                             int64_t simulated_sm_count)
{
    return (struct inter_block_sync){
        &instance->card->model, count_resident_blocks(instance),
        .round_trip_cycles = compute_round_trip_cycles(instance->card),
        .simulated_block_count =
            (double)(simulated_sm_count * instance->decoded_kernel->occupancy.blocks_per_sm)
    };
}

void moving_average_add(struct moving_average *average, double value,
                        const struct inter_block_sync *sync)
{
    average->sample_count++;

    const double weight =
        1 / MIN(average->sample_count,
                MAX(sync->model->inter_block.average_window, sync->simulated_block_count));
    const double change = average->sample_count > 1 ? value - average->last_value : 0;

    average->mean += weight * (value - average->mean);
    average->variance += weight * (change * change / 2 - average->variance);
    average->last_value = value;
    average->min_value = average->sample_count > 1 ? MIN(average->min_value, value) : value;
}

double compute_look_back_age(struct inter_block_sync *sync, double publish_age, double age,
                             uint32_t window_size)
{
    moving_average_add(&sync->publish_age_cycles, publish_age, sync);

    /* Until a block has ended, extrapolate the lifetime from the age. */
    const double lifetime = sync->lifetime_cycles.sample_count
                                ? sync->lifetime_cycles.mean
                                : sync->model->inter_block.initial_lifetime_ratio * age;
    const double rate = (sync->resident_block_count - 1) / MAX(lifetime, 1.0);
    const double deviation =
        MIN(sqrt(sync->publish_age_cycles.variance),
            sync->model->inter_block.max_deviation_fraction * sync->publish_age_cycles.min_value);
    const double last_publish_age =
        rate * deviation > 0
            ? sync->publish_age_cycles.mean + deviation * (log(rate * deviation) + EULER_GAMMA)
            : 0;

    const double poll_cycles = sync->model->inter_block.poll_round_trips * sync->round_trip_cycles;
    const double start = MAX(age, last_publish_age + sync->round_trip_cycles / 2);
    /* A look-back of x cycles makes the lifetime at least start + x, so x (start + x) <=
     * look_back_constant. This bounds the rate before any block has ended. */
    const double look_back_constant =
        (sync->resident_block_count - 1) * poll_cycles / window_size * poll_cycles;
    const double max_look_back_cycles = (sqrt(start * start + 4 * look_back_constant) - start) / 2;

    return start + MIN(rate * poll_cycles / window_size * poll_cycles, max_look_back_cycles);
}

struct lock_contention compute_lock_contention(const struct kernel_instance *instance,
                                               double hold_cycles)
{
    const uint32_t lock_count = instance->grid.launch->lock_count;
    const double block_count = (double)instance->grid.block_count;

    if (lock_count == 0)
        return (struct lock_contention){ .wave_count = 1 };
    return (struct lock_contention){
        .sections_per_lock = instance->decoded_kernel->launch_profile->critical_section_count *
                             block_count / lock_count,
        .wave_count = block_count / count_resident_blocks(instance),
        .hold_cycles = hold_cycles,
    };
}

double serialize_critical_sections(struct lock_contention contention, double cycles)
{
    const double concurrent_count = contention.sections_per_lock / contention.wave_count;

    return MAX(cycles + MAX(concurrent_count - 1, 0.0) * contention.hold_cycles,
               cycles / contention.wave_count +
                   (contention.sections_per_lock - 1) * contention.hold_cycles);
}
