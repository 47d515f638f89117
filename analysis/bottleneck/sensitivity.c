#include "analysis/bottleneck/sensitivity.h"

#include "analysis/config_scaling.h"

/* Enough to invalidate the stall counts, and too small to change a time. */
static constexpr double CONTROL_LANE_INCREASE = 1e-12;

static const struct {
    const char *name, *description;
    const char *const *doubled_keys, *const *halved_keys;
} scalings[SENSITIVITY_COUNT] = {
    [SENSITIVITY_SMS] = { .name = "sms", "twice the SMs", KEY_PATTERNS("chip.sms") },
    [SENSITIVITY_CLOCK] = { .name = "clock", "twice the SM clock", KEY_PATTERNS("sm.clock_mhz") },
    [SENSITIVITY_CORES] = { .name = "cores",
                            "twice the cores in each SM",
                            KEY_PATTERNS("*.lanes", "sm.schedulers") },
    /* Shared memory may be carved out of L1, so l1.bytes must grow too. */
    [SENSITIVITY_OCCUPANCY] = { .name = "occupancy",
                                "twice the room for blocks",
                                KEY_PATTERNS("limits.warps", "limits.blocks", "limits.barriers",
                                             "limits.registers", "limits.shared_bytes",
                                             "l1.bytes") },
    [SENSITIVITY_L1] = { .name = "l1",
                         "twice the shared and L1 rates",
                         KEY_PATTERNS("l1.*bytes_per_cycle", "l1.*bytes_in_flight"),
                         KEY_PATTERNS("shared.*cycles_per_*", "l1.*cycles_per_*",
                                      "l1.barrier_cycles") },
    [SENSITIVITY_L2] = { .name = "l2", "twice the L2 bandwidth", KEY_PATTERNS("l2.*gbytes_per_s") },
    [SENSITIVITY_L2_SIZE] = { .name = "l2-size", "twice the L2 size", KEY_PATTERNS("l2.bytes") },
    [SENSITIVITY_DRAM] = { .name = "dram",
                           "twice the DRAM bandwidth",
                           KEY_PATTERNS("dram.gbytes_per_s") },
    [SENSITIVITY_LATENCY] = { .name = "latency",
                              "half the memory latency",
                              nullptr,
                              KEY_PATTERNS("l2.*latency_*", "l2.spread_*", "dram.*latency_*",
                                           "dram.spread_*") },
    [SENSITIVITY_ATOMICS] = { .name = "atomics",
                              "twice the rate of atomics",
                              KEY_PATTERNS("atomics.*_per_ns"),
                              KEY_PATTERNS("atomics.same_*") },
    [SENSITIVITY_LAUNCH] = { .name = "launch",
                             "half the launch cost",
                             nullptr,
                             KEY_PATTERNS("dispatch.*cycles*", "dispatch.*_ns", "host.launch_*",
                                          "host.sync_*") },
    [SENSITIVITY_HOST_LINK] = { .name = "host-link",
                                "twice the host link's speed",
                                KEY_PATTERNS("host.*gbytes_per_s"),
                                KEY_PATTERNS("host.copy_*") },
};

const char *sensitivity_get_name(enum scaled_resource resource)
{
    return scalings[resource].name;
}

const char *sensitivity_get_description(const struct card *card, enum scaled_resource resource)
{
    if (resource == SENSITIVITY_L1 && card->l1.bytes == 0)
        return "twice the load/store rates";
    return scalings[resource].description;
}

bool sensitivity_is_applicable(const struct card *card, enum scaled_resource resource)
{
    if (resource == SENSITIVITY_ATOMICS)
        return card->code.atomics != 0;
    return card->l2.bytes > 0 || (resource != SENSITIVITY_L2 && resource != SENSITIVITY_L2_SIZE);
}

bool sensitivity_scale_card(struct card *card, enum scaled_resource resource, struct error *err)
{
    return card_scale_params(card, scalings[resource].doubled_keys, 2, err) &&
           card_scale_params(card, scalings[resource].halved_keys, 0.5, err) &&
           card_check(card, err);
}

void sensitivity_make_control_card(struct card *card)
{
    struct error ignored; /* if this fails, so does doubling the lanes */

    (void)card_scale_params(card, KEY_PATTERNS("*.lanes"), 1 + CONTROL_LANE_INCREASE, &ignored);
}
