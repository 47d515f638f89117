#include "sim/runtime/estimate_cache.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "base/os/mutex.h"
#include "sim/config/catalogue.h"
#include "sim/stats/resource_demand.h"

/* Once it is full, a struct shared_estimates stores nothing more. */
enum { MAX_SHARED_ESTIMATE_COUNT = (32 << 20) / sizeof(struct kernel_estimate) };

struct shared_estimates {
    struct arena *arena;
    struct mutex lock;
    struct hash_map numbers; /* from a hash of the inputs to an index + 1 in `estimates` */
    VEC(const struct kernel_estimate *) estimates;
};

struct shared_estimates *shared_estimates_new(void)
{
    struct arena *arena = arena_new();
    struct shared_estimates *shared = ARENA_NEW(arena, struct shared_estimates, 1);

    *shared = (struct shared_estimates){ arena, .lock = MUTEX_INITIALIZER };
    return shared;
}

void shared_estimates_free(struct shared_estimates *shared)
{
    if (shared)
        arena_free(shared->arena);
}

/* `byte_count` must be a multiple of 8. The words are mixed independently, which is faster than
 * a chain. */
static uint64_t hash_words(uint64_t hash, const void *bytes, size_t byte_count)
{
    uint64_t sum = 0;

    for (size_t offset = 0; offset < byte_count; offset += sizeof(uint64_t)) {
        uint64_t word;

        memcpy(&word, (const char *)bytes + offset, sizeof word);
        sum += hash_add(hash + offset, word);
    }
    return hash_add(hash, sum);
}

static uint64_t hash_card_parameters(uint64_t hash, const struct card *card)
{
    const size_t offset = offsetof(struct card, model);

    return hash_words(hash, (const char *)card + offset, sizeof *card - offset);
}

static uint64_t hash_estimate_inputs(const struct kernel_instance *instance, bool exact)
{
    const struct resource_demand demand = compute_resource_demand(instance);
    const struct access_cost_table *costs = &instance->access_costs;
    struct card card = *instance->card;

    card.chip.sms = MIN(card.chip.sms, instance->grid.block_count);

    uint64_t hash = hash_card_parameters(exact, &card);
    hash = hash_words(hash, &demand, sizeof demand);
    hash = hash_words(hash, &costs->dram_write_fraction, sizeof costs->dram_write_fraction);
    return hash_words(hash, costs->accesses,
                      instance->decoded_kernel->memory_op_count * sizeof *costs->accesses);
}

/* The launch, the card and its baseline determine the decoded kernel. */
static uint64_t compute_shared_key(const struct kernel_instance *instance, bool exact)
{
    uint64_t key = hash_estimate_inputs(instance, exact);

    key = hash_add(key, (uintptr_t)instance->grid.launch);
    key = hash_add(key, (uint64_t)instance->grid.block_count);
    return hash_card_parameters(key, card_get_baseline(instance->card));
}

static bool estimate_kernel_with_sharing(struct shared_estimates *shared,
                                         const struct kernel_instance *instance, bool exact,
                                         struct kernel_estimate *estimate, struct error *err)
{
    if (!shared)
        return estimate_kernel(instance, exact, estimate, err);

    const uint64_t key = compute_shared_key(instance, exact);
    mutex_lock(&shared->lock);
    const uint64_t number = hash_map_get(&shared->numbers, key);
    if (number)
        *estimate = *shared->estimates.items[number - 1];
    mutex_unlock(&shared->lock);
    if (number)
        return true;
    if (!estimate_kernel(instance, exact, estimate, err))
        return false;
    mutex_lock(&shared->lock);
    if (shared->estimates.count < MAX_SHARED_ESTIMATE_COUNT) {
        VEC_PUSH(shared->arena, &shared->estimates,
                 arena_copy(shared->arena, estimate, 1, sizeof *estimate));
        *hash_map_get_or_insert(shared->arena, &shared->numbers, key) = shared->estimates.count;
    }
    mutex_unlock(&shared->lock);
    return true;
}

bool estimate_kernel_with_cache(struct arena *arena, struct estimate_cache *cache,
                                struct shared_estimates *shared,
                                const struct kernel_instance *instance, bool exact,
                                struct kernel_estimate *estimate, struct error *err)
{
    if (instance->grid.block_count > instance->card->chip.sms)
        return estimate_kernel_with_sharing(shared, instance, exact, estimate, err);

    const uint64_t input_hash = hash_estimate_inputs(instance, exact);
    for (size_t i = 0; i < COUNT_OF(cache->entries); i++) {
        if (cache->entries[i].estimate && cache->entries[i].input_hash == input_hash) {
            *estimate = *cache->entries[i].estimate;
            return true;
        }
    }
    if (!estimate_kernel_with_sharing(shared, instance, exact, estimate, err))
        return false;

    const size_t oldest = cache->miss_count++ % COUNT_OF(cache->entries);
    if (!cache->entries[oldest].estimate)
        cache->entries[oldest].estimate = ARENA_NEW(arena, struct kernel_estimate, 1);
    cache->entries[oldest].input_hash = input_hash;
    *cache->entries[oldest].estimate = *estimate;
    return true;
}
