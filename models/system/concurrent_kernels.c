#include "models/system/concurrent_kernels.h"

#include <math.h>
#include <string.h>

#include "models/system/dispatch_policy.h"

static constexpr double ROUNDING_TOLERANCE = 1e-9;

static const struct resource_footprint WHOLE_CARD_FOOTPRINT = {
    .wave_count = 1, .block_size = { 1, .fractions[CAPACITY_BLOCKS] = 1 }
};

static double get_wave_ns(const struct concurrent_kernel *kernel)
{
    return kernel->isolated_ns / ceil(kernel->footprint->wave_count);
}

static bool is_in_last_wave(const struct concurrent_kernel *kernel)
{
    return kernel->remaining_ns <= get_wave_ns(kernel);
}

/* The blocks of the kernel's current wave. */
static int64_t count_wave_blocks(const struct kernel_queue *queue,
                                 const struct concurrent_kernel *kernel)
{
    const struct resource_footprint *footprint = kernel->footprint;
    const double wave_fraction =
        is_in_last_wave(kernel) ? footprint->wave_count - (ceil(footprint->wave_count) - 1) : 1;

    return MAX(llround(wave_fraction * (double)queue->allocator.card->chip.sms *
                       footprint->block_size.blocks_per_sm),
               1);
}

static double get_placed_fraction(const struct kernel_queue *queue,
                                  const struct concurrent_kernel *kernel)
{
    return (double)kernel->allocation.block_count / (double)count_wave_blocks(queue, kernel);
}

static bool has_pending_blocks(const struct kernel_queue *queue,
                               const struct concurrent_kernel *kernel)
{
    return !is_in_last_wave(kernel) || get_placed_fraction(queue, kernel) < 1;
}

static void place_wave(struct kernel_queue *queue, struct concurrent_kernel *kernel)
{
    sm_allocator_place_blocks(&queue->allocator, &kernel->footprint->block_size,
                              count_wave_blocks(queue, kernel), &kernel->allocation);
}

static void release_wave(struct kernel_queue *queue, struct concurrent_kernel *kernel)
{
    sm_allocator_release_blocks(&queue->allocator, &kernel->footprint->block_size,
                                &kernel->allocation);
    kernel->retained_until_ns = 0;
}

double get_next_release_ns(const struct concurrent_kernel *kernel)
{
    return MAX(kernel->retained_until_ns, is_in_last_wave(kernel) ? 0 : get_wave_ns(kernel));
}

/* With a fraction of a wave placed, the resident blocks do that fraction of the work of a wave. */
static void retain_running_wave(struct kernel_queue *queue, struct concurrent_kernel *kernel)
{
    const double partial_wave_ns =
        get_wave_ns(kernel) * MIN(get_placed_fraction(queue, kernel), 1.0);

    if (kernel->remaining_ns == kernel->isolated_ns)
        release_wave(queue, kernel);
    else if (partial_wave_ns > 0)
        kernel->retained_until_ns =
            floor(kernel->remaining_ns / partial_wave_ns + ROUNDING_TOLERANCE) * partial_wave_ns;
}

struct kernel_queue kernel_queue_new(struct arena *arena, const struct card *card)
{
    return (struct kernel_queue){ sm_allocator_new(arena, card),
                                  .sm_utilizations = arena_alloc(arena, (size_t)card->chip.sms,
                                                                 sizeof(double[RESOURCE_COUNT])) };
}

/* A kernel that has always been alone is not placed, so that a serial program costs nothing for
 * each SM. */
static bool has_only_unplaced_kernel(const struct kernel_queue *queue)
{
    return queue->kernels.count - queue->first_index == 1 &&
           queue->kernels.items[queue->first_index].allocation.block_count == 0;
}

void kernel_queue_add(struct kernel_queue *queue, struct concurrent_kernel kernel)
{
    size_t index = queue->kernels.count - queue->first_index;

    if (has_only_unplaced_kernel(queue) && queue->running_count)
        place_wave(queue, &queue->kernels.items[queue->first_index]);
    kernel.footprint = kernel.footprint ? kernel.footprint : &WHOLE_CARD_FOOTPRINT;
    VEC_PUSH(queue->allocator.arena, &queue->kernels, kernel);

    struct concurrent_kernel *kernels = queue->kernels.items + queue->first_index;
    for (; index > 0 && kernels[index - 1].priority > kernel.priority; index--) {
        kernels[index] = kernels[index - 1];
        retain_running_wave(queue, &kernels[index]);
    }
    kernels[index] = kernel;
    queue->running_count += index < queue->running_count;
}

void kernel_queue_remove(struct kernel_queue *queue, size_t index)
{
    struct concurrent_kernel *kernels = queue->kernels.items + queue->first_index;

    release_wave(queue, &kernels[index]);
    memmove(kernels + 1, kernels, index * sizeof *kernels);
    queue->first_index++;
    queue->running_count--;
}

/* A kernel with remaining_ns of 0 keeps its blocks, so that it ends immediately. */
static bool has_finished_wave(const struct kernel_queue *queue,
                              const struct concurrent_kernel *kernel)
{
    return get_placed_fraction(queue, kernel) > 1 ||
           (kernel->remaining_ns > 0 && kernel->remaining_ns <= kernel->retained_until_ns);
}

/* Sets running_count, and each running kernel's relative_speed to its placed fraction. */
static void place_kernels(struct kernel_queue *queue, struct concurrent_kernel *kernels)
{
    const size_t count = queue->kernels.count - queue->first_index;
    const size_t previous_running_count = queue->running_count;
    bool is_blocked = false;

    for (size_t i = 0; i < previous_running_count; i++)
        if (has_finished_wave(queue, &kernels[i]))
            release_wave(queue, &kernels[i]);
    for (size_t i = 0; i < count && (i < previous_running_count || !is_blocked); i++) {
        if (!is_blocked)
            place_wave(queue, &kernels[i]);
        is_blocked = is_blocked || has_pending_blocks(queue, &kernels[i]);
        kernels[i].relative_speed = get_placed_fraction(queue, &kernels[i]);
        if (kernels[i].relative_speed > 0)
            queue->running_count = i + 1;
    }
}

/* cbrt() avoids the rounding error of the exponent 1 / 3. */
static double compute_slowdown(double own, double total, double weight, double exponent)
{
    if (total <= own)
        return 1;

    const double power = 1 + weight * (pow(total, exponent) - pow(own, exponent));
    return exponent == 3 ? cbrt(power) : pow(power, 1 / exponent);
}

static int find_busiest_resource(const double *utilizations, int first, int end)
{
    int busiest = first;

    for (int resource = first; resource < end; resource++)
        busiest = utilizations[resource] > utilizations[busiest] ? resource : busiest;
    return busiest;
}

static void add_sm_utilizations(struct kernel_queue *queue, const struct concurrent_kernel *kernel)
{
    const struct card *card = queue->allocator.card;
    const struct grid_assignment wave = { (enum dispatch_policy)card->dispatch.policy,
                                          count_wave_blocks(queue, kernel), card->chip.sms,
                                          kernel->footprint->block_size.blocks_per_sm };
    const double isolated_block_count = (double)count_busiest_sm_blocks(&wave);

    for (int64_t sm = 0; kernel->allocation.block_counts && sm < card->chip.sms; sm++) {
        const double scale = kernel->allocation.block_counts[sm] / isolated_block_count;

        for (int resource = CHIP_RESOURCE_COUNT; scale > 0 && resource < RESOURCE_COUNT; resource++)
            queue->sm_utilizations[sm][resource] +=
                scale * kernel->footprint->utilizations[resource];
    }
}

/* `kernel` has at least one resident block. */
static double compute_sm_slowdown(const struct kernel_queue *queue,
                                  const struct concurrent_kernel *kernel)
{
    const struct card *card = queue->allocator.card;
    const double *previous = nullptr;
    double slowdown = 1;
    double max_slowdown = 1;
    double speed_sum = 0;

    for (int64_t sm = 0; sm < card->chip.sms; sm++) {
        const double *totals = queue->sm_utilizations[sm];

        if (kernel->allocation.block_counts[sm] == 0)
            continue;

        /* Neighbouring SMs usually hold the same blocks. */
        const int busiest = find_busiest_resource(totals, CHIP_RESOURCE_COUNT, RESOURCE_COUNT);
        if (previous == nullptr || previous[busiest] != totals[busiest] ||
            busiest != find_busiest_resource(previous, CHIP_RESOURCE_COUNT, RESOURCE_COUNT))
            slowdown = compute_slowdown(kernel->footprint->utilizations[busiest], totals[busiest],
                                        1, card->model.concurrency.contention_exponent);
        previous = totals;
        max_slowdown = MAX(max_slowdown, slowdown);
        speed_sum += kernel->allocation.block_counts[sm] / slowdown;
    }
    return has_pending_blocks(queue, kernel) ? (double)kernel->allocation.block_count / speed_sum
                                             : max_slowdown;
}

static double get_current_utilization(const struct concurrent_kernel *kernel, int resource)
{
    return kernel->relative_speed * kernel->footprint->utilizations[resource];
}

/* Max-min fairness: limits each kernel's utilization of `resource` to the highest level at which
 * their sum is at most 1. */
static void enforce_peak_rate(struct concurrent_kernel *kernels, size_t count, int resource)
{
    double level = 0;

    for (size_t previous_count = count + 1;;) {
        double free_fraction = 1;
        size_t limited_count = 0;

        for (size_t i = 0; i < count; i++) {
            const double utilization = get_current_utilization(&kernels[i], resource);

            limited_count += utilization > level;
            free_fraction -= utilization > level ? 0 : utilization;
        }
        if (limited_count == 0)
            return;
        if (limited_count >= previous_count)
            break;
        previous_count = limited_count;
        level = free_fraction / (double)limited_count;
    }
    for (size_t i = 0; i < count; i++)
        if (get_current_utilization(&kernels[i], resource) > level)
            kernels[i].relative_speed = level / kernels[i].footprint->utilizations[resource];
}

static void apply_resource_contention(struct kernel_queue *queue, struct concurrent_kernel *kernels)
{
    const struct card *card = queue->allocator.card;
    const double exponent = card->model.concurrency.contention_exponent;
    double chip_totals[CHIP_RESOURCE_COUNT] = {};

    memset(queue->sm_utilizations, 0, (size_t)card->chip.sms * sizeof *queue->sm_utilizations);
    for (size_t i = 0; i < queue->running_count; i++) {
        add_sm_utilizations(queue, &kernels[i]);
        for (int resource = 0; resource < CHIP_RESOURCE_COUNT; resource++)
            chip_totals[resource] += get_current_utilization(&kernels[i], resource);
    }

    const int busiest = find_busiest_resource(chip_totals, 0, CHIP_RESOURCE_COUNT);
    for (size_t i = 0; i < queue->running_count; i++) {
        const double *own = kernels[i].footprint->utilizations;
        const double sm_utilization =
            own[find_busiest_resource(own, CHIP_RESOURCE_COUNT, RESOURCE_COUNT)];

        if (kernels[i].relative_speed > 0)
            kernels[i].relative_speed /=
                fmax(compute_sm_slowdown(queue, &kernels[i]),
                     compute_slowdown(own[busiest], chip_totals[busiest],
                                      1 - pow(sm_utilization, exponent), exponent));
    }
    for (int resource = 0; resource < CHIP_RESOURCE_COUNT; resource++)
        enforce_peak_rate(kernels, queue->running_count, resource);
}

struct concurrent_kernel *kernel_queue_allocate(struct kernel_queue *queue)
{
    if (kernel_queue_is_empty(queue))
        return nullptr;

    struct concurrent_kernel *kernels = queue->kernels.items + queue->first_index;
    if (has_only_unplaced_kernel(queue)) {
        queue->running_count = 1;
        kernels->relative_speed = 1;
    } else {
        place_kernels(queue, kernels);
        apply_resource_contention(queue, kernels);
    }
    return kernels;
}
