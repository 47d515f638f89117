#include "analysis/bottleneck/attribution.h"

#include <math.h>

#include "analysis/bottleneck/shapley.h"
#include "analysis/config_scaling.h"

enum { MAX_HYBRIDS = 1 << PARAMETER_GROUP_COUNT };

static_assert((int)PARAMETER_GROUP_COUNT <= (int)SHAPLEY_MAX_CHANGES, "each group is one change");

/* A parameter belongs to the first group that matches it. All occupancy limits are in one group, so
 * that a hybrid of two cards that can run a launch can almost always run it too. */
static const struct {
    const char *name, *description;
    const char *const *patterns;
} parameter_groups[PARAMETER_GROUP_COUNT] = {
    [PARAMETER_GROUP_SMS] = { "sms", "the number of SMs", KEY_PATTERNS("chip.sms") },
    [PARAMETER_GROUP_CLOCK] = { "clock", "the SM clock", KEY_PATTERNS("sm.clock_mhz") },
    [PARAMETER_GROUP_BANDWIDTH] = { "bandwidth", "memory bandwidth",
                                    KEY_PATTERNS("dram.gbytes_per_s", "dram.*_efficiency",
                                                 "l2.*gbytes_per_s") },
    [PARAMETER_GROUP_COALESCING] = { "coalescing", "the coalescing rules",
                                     KEY_PATTERNS("l1.coalescing") },
    [PARAMETER_GROUP_ARCHITECTURE] = { "architecture", "the design of each SM",
                                       KEY_PATTERNS("chip.architecture", "sm.*", "code.*",
                                                    "limits.*", "fp*", "int*", "sfu.*", "convert.*",
                                                    "tensor.*", "warpgroup.*", "shuffle.*",
                                                    "special.*", "constant.*", "shared.*",
                                                    "l1.*") },
    [PARAMETER_GROUP_OTHER] = { "rest", "the rest (latency, launch, etc.)", KEY_PATTERNS("*") },
};

/* Parameters that do not affect simulated time. */
static const char *const *const DESCRIPTIVE_KEYS =
    KEY_PATTERNS("chip.watts", "chip.advertised_*", "chip.sm_step", "chip.min_sms", "dram.bytes");

struct card_diff {
    struct card endpoints[ENDPOINT_COUNT];
    enum parameter_group
        changed_groups[PARAMETER_GROUP_COUNT]; /* bit i of a set represents changed_groups[i] */
    int change_count;
};

static enum parameter_group find_parameter_group(const struct param *param)
{
    enum parameter_group group = 0;

    while (!param_matches_patterns(parameter_groups[group].patterns, param))
        group++;
    return group;
}

/* The architecture is the last group because it determines the anchor, which adjacent requests
 * share. */
static void find_changed_groups(struct card_diff *diff)
{
    bool differs[PARAMETER_GROUP_COUNT] = {};

    for (const struct param *param = card_params; param->key; param++)
        differs[find_parameter_group(param)] |=
            !param_matches_patterns(DESCRIPTIVE_KEYS, param) &&
            card_param_differs(&diff->endpoints[ENDPOINT_FROM], &diff->endpoints[ENDPOINT_TO],
                               param);
    for (enum parameter_group group = 0; group < PARAMETER_GROUP_COUNT; group++)
        if (differs[group] && group != PARAMETER_GROUP_ARCHITECTURE)
            diff->changed_groups[diff->change_count++] = group;
    if (differs[PARAMETER_GROUP_ARCHITECTURE])
        diff->changed_groups[diff->change_count++] = PARAMETER_GROUP_ARCHITECTURE;
}

/* A hybrid starts as the card whose architecture it has, since stall counts depend on that. */
static struct card build_hybrid_card(const struct card_diff *diff, unsigned set)
{
    bool changed[PARAMETER_GROUP_COUNT] = {};

    for (int i = 0; i < diff->change_count; i++)
        changed[diff->changed_groups[i]] = set >> i & 1;

    struct card card = diff->endpoints[changed[PARAMETER_GROUP_ARCHITECTURE]];
    for (const struct param *param = card_params; param->key; param++)
        card_copy_param(&card, &diff->endpoints[changed[find_parameter_group(param)]], param);
    return card;
}

/* Simulates every hybrid that is a valid card. Sets request_indices[set] to the index of its
 * request, or to -1. */
static struct sweep *simulate_hybrids(const struct card_diff *diff,
                                      const struct simulation_request *endpoints,
                                      const struct sweep_options *options, int *request_indices)
{
    struct arena *scratch = arena_new();
    const unsigned full_set = (1U << diff->change_count) - 1;
    VEC(struct simulation_request) requests = {};
    struct error ignored;

    for (unsigned set = 0; set <= full_set; set++) {
        struct card *card = ARENA_NEW(scratch, struct card, 1);
        struct simulation_request request = endpoints[set == 0 ? ENDPOINT_FROM : ENDPOINT_TO];

        *card = build_hybrid_card(diff, set);
        request_indices[set] = (int)requests.count;
        if (set > 0 && set < full_set) {
            request.card = card;
            request.sm_count = card->chip.sms;
            request.scales_memory = false;
        }
        if (request.card != card || card_check(card, &ignored))
            VEC_PUSH(scratch, &requests, request);
        else
            request_indices[set] = -1;
    }

    struct sweep *sweep = sweep_run(requests.items, requests.count, options);
    arena_free(scratch);
    return sweep;
}

static bool compute_factors(struct attribution *attribution, const struct card_diff *diff,
                            const int *request_indices, bool use_total_time, struct error *err)
{
    const unsigned full_set = (1U << diff->change_count) - 1;
    const char *error_message = "its parameters contradict each other";
    double log_speeds[MAX_HYBRIDS] = {};
    double shapley_values[PARAMETER_GROUP_COUNT] = {};
    int failure_count = 0;

    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++) {
        attribution->results[endpoint] =
            &attribution->sweep->results[request_indices[endpoint == ENDPOINT_FROM ? 0 : full_set]];
        if (attribution->results[endpoint]->error_message)
            return error_set(err, "%s", attribution->results[endpoint]->error_message);
    }
    for (unsigned set = 0; set <= full_set; set++) {
        const struct simulation_result *result =
            request_indices[set] < 0 ? nullptr : &attribution->sweep->results[request_indices[set]];

        log_speeds[set] = result && !result->error_message
                              ? -log(result_get_time_ns(result, use_total_time))
                              : NAN;
        failure_count += isnan(log_speeds[set]) != 0;
        if (result && result->error_message)
            error_message = result->error_message;
    }
    if (!shapley_compute_values(log_speeds, diff->change_count, shapley_values))
        return error_set(err,
                         "every order of changes from one card to the other includes a mix of the "
                         "two that cannot be simulated: %s",
                         error_message);
    if (failure_count)
        VEC_PUSH(attribution->sweep->arena, &attribution->notes,
                 arena_printf(attribution->sweep->arena,
                              "%d of the %u mixes of the two cards have no result, so the factors "
                              "average over the orders that avoid them. For one of those: %s",
                              failure_count, full_set + 1, error_message));

    attribution->speedup = exp(log_speeds[full_set] - log_speeds[0]);
    for (int i = 0; i < PARAMETER_GROUP_COUNT; i++)
        attribution->factors[i] =
            (struct speedup_factor){ parameter_groups[i].name, parameter_groups[i].description,
                                     false, 1, 1 };
    for (int i = 0; i < diff->change_count; i++) {
        struct speedup_factor *factor = &attribution->factors[diff->changed_groups[i]];

        factor->has_difference = true;
        factor->factor = exp(shapley_values[i]);
        factor->isolated_factor = exp(log_speeds[1U << i] - log_speeds[0]);
    }
    return true;
}

struct attribution *attribute_speedup(const struct simulation_request *to, const struct card *from,
                                      bool use_total_time, const struct sweep_options *options,
                                      struct error *err)
{
    const bool is_anchored[ENDPOINT_COUNT] = { can_anchor_trace(to->trace, from),
                                               can_anchor_trace(to->trace, to->card) };
    struct simulation_request endpoints[ENDPOINT_COUNT] = { *to, *to };
    struct card_diff diff = {};
    int request_indices[MAX_HYBRIDS] = {};

    endpoints[ENDPOINT_FROM].card = from;
    endpoints[ENDPOINT_FROM].sm_count = 0;
    endpoints[ENDPOINT_FROM].scales_memory = false;
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++) {
        endpoints[endpoint].has_blind_kernels =
            !is_anchored[ENDPOINT_FROM] || !is_anchored[ENDPOINT_TO];
        diff.endpoints[endpoint] = get_requested_card(&endpoints[endpoint]);
    }
    find_changed_groups(&diff);

    struct sweep *sweep = simulate_hybrids(&diff, endpoints, options, request_indices);
    struct attribution *attribution = ARENA_NEW(sweep->arena, struct attribution, 1);

    *attribution = (struct attribution){ .sweep = sweep,
                                         { endpoints[ENDPOINT_FROM], endpoints[ENDPOINT_TO] } };
    if (!to->is_blind && is_anchored[ENDPOINT_FROM] != is_anchored[ENDPOINT_TO])
        VEC_PUSH(sweep->arena, &attribution->notes,
                 "the measured kernel times apply to only one of the cards, so both are replayed "
                 "blind");
    if (sweep_check_not_cancelled(to, options, err) &&
        compute_factors(attribution, &diff, request_indices, use_total_time, err))
        return attribution;
    sweep_free(sweep);
    return nullptr;
}
