/* The host.* parameters describe the machine in which a card was measured. A replay on another card
 * keeps the host.* values of the machine that captured the trace. */
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "sim/config/card_origin.h"
#include "traces/trace.h"

/* Each generation of PCIe, and each doubling of its lanes, doubles the rate. Two rates within this
 * factor of each other belong to the same link in different hosts. */
static constexpr double SAME_LINK_FACTOR = M_SQRT2;

static uint32_t get_host_bit(size_t offset)
{
    const size_t start = offsetof(struct card, host);

    return offset >= start && offset < start + sizeof(struct host_config)
               ? 1U << (offset - start) / sizeof(double)
               : 0;
}

void card_mark_explicit(struct card *card, const struct param *param)
{
    card->explicit_host_mask |= get_host_bit(param->offset);
}

void card_keep_host(struct card *card)
{
    card->explicit_host_mask = UINT32_MAX;
}

/* Opening a device's card reads the whole catalogue, so the result is cached for a sweep. */
bool card_get_trace_host(const struct card *cache_owner, const struct device_properties *device,
                         struct host_config *host)
{
    struct card_origin *origin = cache_owner->origin;

    mutex_lock(&origin->host_cache_lock);

    const char *name = device ? device->name : "";
    const int32_t sm_count = device ? device->sm_count : 0;
    const struct cached_host *cached = origin->host_cache;
    while (cached && !(cached->sm_count == sm_count && strcmp(cached->device_name, name) == 0))
        cached = cached->next;

    struct error ignored;
    struct card *card =
        cached ? nullptr : card_open_with_model(device, &cache_owner->model, &ignored);
    if (card) {
        const struct cached_host entry = { arena_strdup(origin->arena, name), sm_count, card->host,
                                           origin->host_cache };

        cached = origin->host_cache = arena_copy(origin->arena, &entry, 1, sizeof entry);
        card_free(card);
    }
    if (cached)
        *host = cached->host;
    mutex_unlock(&origin->host_cache_lock);
    return cached != nullptr;
}

void card_adopt_trace_host(struct card *card, const struct device_properties *device)
{
    const bool is_own_host = device ? card_matches_device(card, device)
                                    : card->origin->is_user_calibrated || card->origin->is_default;
    const double link_gbytes_per_s = card->origin->card.host.gbytes_per_s;
    struct card trace_card;

    if (!is_own_host && card->explicit_host_mask != UINT32_MAX &&
        card_get_trace_host(card, device, &trace_card.host)) {
        if (fabs(log(trace_card.host.gbytes_per_s / link_gbytes_per_s)) > log(SAME_LINK_FACTOR))
            trace_card.host.gbytes_per_s = link_gbytes_per_s;
        trace_card.host.pageable_gbytes_per_s =
            MIN(trace_card.host.pageable_gbytes_per_s, trace_card.host.gbytes_per_s);
        for (const struct param *param = card_params; param->key; param++)
            if (get_host_bit(param->offset) & ~card->explicit_host_mask)
                card_copy_param(card, &trace_card, param);
    }
    if (device && device->launch_call_ns &&
        !(card->explicit_host_mask & get_host_bit(offsetof(struct card, host.launch_call_ns))))
        card->host.launch_call_ns = device->launch_call_ns;
    card_keep_host(card);
}
