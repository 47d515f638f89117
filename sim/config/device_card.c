/* Builds a card for a device that the catalogue lacks, from its architecture's file and the
 * properties that CUDA reported. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "sim/config/card_origin.h"
#include "traces/trace.h"

/* Selects the nearest earlier architecture, unless a later one is fewer generations away. */
const char *find_device_architecture(struct arena *arena, const struct device_properties *device,
                                     struct error *err)
{
    name_list names = {};
    const char *best = nullptr;
    long best_distance = 0;

    if (!catalogue_list_architectures(arena, &names, err))
        return nullptr;
    VEC_FOR_EACH (name, &names) { /* in ascending order */
        const long architecture = strtol(*name + strcspn(*name, "0123456789"), nullptr, 10);
        const long distance = labs(architecture / 10 - device->architecture / 10);

        if (!best || architecture <= device->architecture || distance < best_distance) {
            best = *name;
            best_distance = distance;
        }
    }
    if (!best)
        error_set(err, "the catalogue holds no architectures");
    return best;
}

struct device_attribute {
    const char *key;
    double value; /* NAN keeps the architecture's value */
    const char *source;
};

/* CUDA reports 0 for an unknown property. */
static double map_zero_to_nan(double value)
{
    return value ? value : NAN;
}

static bool store_attributes(struct card_origin *origin, const struct device_attribute *attributes,
                             size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        const struct param *param = param_find(card_params, attributes[i].key, err);

        if (isnan(attributes[i].value))
            continue;
        if (!param || !param_store(param, attributes[i].value, &origin->card, err))
            return false;
        origin->sources[param - card_params] = attributes[i].source;
    }
    return true;
}

static bool store_queried_attributes(struct card_origin *origin,
                                     const struct device_properties *device, struct error *err)
{
    static const char queried[] = "documented: as CUDA described the device";
    /* The bus transfers on both clock edges; 8e6 converts kHz x bits to GB/s. */
    const double dram_gbytes_per_s = 2.0 * device->memory_clock_khz * device->memory_bus_bits / 8e6;
    const struct device_attribute attributes[] = {
        { "chip.architecture", device->architecture, queried },
        { "chip.sms", device->sm_count, queried },
        { "sm.clock_mhz", map_zero_to_nan(device->clock_khz / 1e3), queried },
        { "limits.warps", map_zero_to_nan((double)device->threads_per_sm / WARP_LANES), queried },
        { "limits.blocks", map_zero_to_nan(device->blocks_per_sm), queried },
        { "limits.registers", map_zero_to_nan(device->registers_per_sm), queried },
        { "limits.shared_bytes", map_zero_to_nan(device->shared_bytes_per_sm), queried },
        { "limits.shared_bytes_per_block", map_zero_to_nan(device->shared_bytes_per_block),
          queried },
        { "limits.reserved_shared_bytes", device->reserved_shared_bytes, queried },
        { "l2.bytes", map_zero_to_nan(device->l2_bytes), queried },
        { "dram.gbytes_per_s", map_zero_to_nan(dram_gbytes_per_s), queried },
    };

    return store_attributes(origin, attributes, COUNT_OF(attributes), err);
}

/* Stores the parameters that CUDA does not report. */
static bool store_derived_attributes(struct card_origin *origin, const struct card *base,
                                     struct error *err)
{
    const int64_t extra_shared_bytes =
        base->l1.holds_shared * (origin->card.limits.shared_bytes - base->limits.shared_bytes);
    const struct device_attribute l1_bytes = {
        "l1.bytes", base->l1.bytes + map_zero_to_nan(extra_shared_bytes),
        "estimated: the architecture's, with this device's shared memory"
    };

    card_scale_rates(origin, base, nullptr);
    return store_attributes(origin, &l1_bytes, 1, err);
}

bool card_apply_device(struct card_origin *origin, const struct device_properties *device,
                       struct error *err)
{
    const struct card base = origin->card;
    const char *name = arena_strdup(origin->arena, device->name);

    for (size_t i = 0; i < card_param_count; i++)
        origin->sources[i] = downgrade_measured_source(origin->arena, origin->sources[i]);
    if (!store_queried_attributes(origin, device, err) ||
        !store_derived_attributes(origin, &base, err) ||
        !card_apply_product_lines(origin, name, nullptr, err) || !card_check(&origin->card, err))
        return error_prefix(err, "cannot describe the captured device, %s", name);
    origin->card.name = origin->card.title = name;
    VEC_PUSH(origin->arena, &origin->device_names, name);
    card_origin_mark_device(origin);
    return true;
}
