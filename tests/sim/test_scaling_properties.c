/* Properties of every bundled example and of random sketches, as resources are added. */
#include <math.h>

#include "analysis/batch.h"
#include "api/handles.h"
#include "sim/stats/resource_demand.h"
#include "tests/fixtures/random_sketch.h"

enum { SEED_COUNT = 60, WARP_ITERATION_COUNT = 60000, MAX_SM_COUNT = 1024 };

#define TOLERANCE_FRACTION 0.03

/* Totals over the launches of one blind simulation. */
struct scaling_point {
    bool is_valid; /* false if the card refuses a launch */
    int sm_count;
    double kernel_ns;
    double busy_ns[CHIP_RESOURCE_COUNT];
    double lockstep_ns;     /* of all but the busiest chip resource, in the first waves */
    double max_utilization; /* of any resource in any launch */
};

enum { ONE_SM, BASE, MANY_SMS, FASTER_DRAM, FASTER_CLOCK, POINT_COUNT };

struct scaling_case {
    const char *description;
    struct scaling_point points[POINT_COUNT];
};

struct case_list {
    struct arena *arena;
    VEC(struct scaling_case) cases;
};

/* A resource's rate over its peak. The demand on an SM is that of mean blocks on the SM with the
 * most blocks, and is converted to the mean SM's. */
static const void *record_utilization(void *context, const struct kernel_instance *instance,
                                      const struct launch_misses *misses,
                                      const struct kernel_stats *stats)
{
    struct scaling_point *point = context;
    const struct card *card = instance->card;
    const struct resource_demand demand = compute_resource_demand(instance);
    const double blocks_per_sm = (double)instance->grid.block_count / (double)card->chip.sms;
    const double cycles =
        stats->cycles + card->dispatch.empty_kernel_ns * card->sm.clock_mhz / 1000;
    double dram_bytes = misses->writebacks.bytes;

    for (uint32_t i = 0; i < instance->grid.launch->memory_profile_count; i++)
        dram_bytes += misses->reads[i].used_bytes;
    point->max_utilization = fmax(point->max_utilization, dram_bytes / card->dram.gbytes_per_s /
                                                              (cycles * 1000 / card->sm.clock_mhz));
    for (int resource = 0; resource < RESOURCE_COUNT; resource++)
        /* These two demands assume an idle latency and an empty SM, and so are not peak rates. */
        if (resource != LIMITER_PORT && resource != LIMITER_SM_DISPATCH)
            point->max_utilization = fmax(
                point->max_utilization,
                demand.busy_cycles[resource] / cycles *
                    (resource < CHIP_RESOURCE_COUNT ? 1 : blocks_per_sm / ceil(blocks_per_sm)));
    return nullptr;
}

struct point_recorder {
    struct scaling_point point; /* first, for record_utilization() */
    uint32_t node_count;
};

static void record_demand(void *context, const struct card *card,
                          [[maybe_unused]] const struct node_cost *costs,
                          const struct launch_time *const *times,
                          [[maybe_unused]] const double *durations_ns)
{
    struct point_recorder *recorder = context;

    for (uint32_t node = 0; node < recorder->node_count; node++) {
        double total_ns = 0, max_ns = 0;

        for (int resource = 0; times[node] && resource < CHIP_RESOURCE_COUNT; resource++) {
            const double ns = times[node]->demand.busy_cycles[resource] * 1000 / card->sm.clock_mhz;

            recorder->point.busy_ns[resource] += ns;
            total_ns += ns;
            max_ns = fmax(max_ns, ns);
        }
        if (times[node])
            recorder->point.lockstep_ns +=
                (total_ns - max_ns) / fmax(times[node]->footprint.wave_count, 1);
    }
}

static void add_case(struct case_list *list, const char *description, ws_trace *handle,
                     struct replay_options options)
{
    ws_card *card_handle = open_card(list->arena, options);
    const struct trace *trace = import_trace_handle(handle);
    const struct card *card = import_card_handle(card_handle);
    struct card faster_dram = *card, faster_clock = *card;
    const struct card *cards[POINT_COUNT] = { card, card, card, &faster_dram, &faster_clock };
    struct point_recorder recorders[POINT_COUNT] = {};
    struct simulation_request requests[POINT_COUNT];
    struct scaling_case scaling_case = { .description = description };

    faster_dram.dram.gbytes_per_s *= 2;
    faster_clock.sm.clock_mhz *= 1.25;
    for (int i = 0; i < POINT_COUNT; i++) {
        recorders[i].node_count = trace->node_count;
        recorders[i].point.sm_count = i == ONE_SM     ? 1
                                      : i == MANY_SMS ? MAX_SM_COUNT
                                                      : options.sm_count;
        requests[i] = (struct simulation_request){
            trace,
            cards[i],
            recorders[i].point.sm_count,
            .is_blind = true,
            .observer = { record_utilization, record_demand, &recorders[i] },
        };
    }

    struct sweep *sweep =
        sweep_run(requests, POINT_COUNT, &(struct sweep_options){ .job_count = 1 });
    for (int i = 0; i < POINT_COUNT; i++) {
        const struct simulation_result *result = &sweep->results[i];

        if (result->error_message && (i != ONE_SM || !result->is_unlaunchable))
            fail_msg("%s: %s", description, result->error_message);
        scaling_case.points[i] = recorders[i].point;
        scaling_case.points[i].is_valid = !result->error_message;
        scaling_case.points[i].kernel_ns = result->kernel_ns;
    }
    VEC_PUSH(list->arena, &list->cases, scaling_case);
    sweep_free(sweep);
    ws_card_free(card_handle);
    ws_trace_free(handle);
}

static int simulate_cases(void **state)
{
    struct arena *arena = arena_new();
    struct case_list *list = ARENA_NEW(arena, struct case_list, 1);
    ws_error err;
    ws_strings *names = require_non_null(ws_examples(&err), &err);

    list->arena = arena;
    for (size_t i = 0; i < names->count; i++)
        add_case(list, arena_strdup(arena, names->items[i]), open_input(names->items[i]),
                 (struct replay_options){ "h100", .sm_count = 132 });
    ws_strings_free(names);
    for (int seed = 0; seed < SEED_COUNT; seed++) {
        const struct random_sketch sketch =
            generate_random_sketch(arena, seed, WARP_ITERATION_COUNT);

        add_case(list, describe_random_sketch(arena, &sketch), open_sketch(arena, sketch.text),
                 sketch.options);
    }
    *state = list;
    return 0;
}

static int free_cases(void **state)
{
    arena_free(((struct case_list *)*state)->arena);
    return 0;
}

/* Fails if `compute_ratio` exceeds `max_ratio` in any case, and lists those cases. */
static void assert_ratio_at_most(void **state,
                                 double (*compute_ratio)(const struct scaling_point *),
                                 double max_ratio)
{
    const struct case_list *list = *state;
    int failure_count = 0;

    VEC_FOR_EACH (scaling_case, &list->cases) {
        const double ratio = compute_ratio(scaling_case->points);

        if (!(ratio <= max_ratio)) {
            print_error("%.3f exceeds %g for %s\n", ratio, max_ratio, scaling_case->description);
            failure_count++;
        }
    }
    assert_int_equal(failure_count, 0);
}

static double get_max_utilization(const struct scaling_point *points)
{
    double utilization = 0;

    for (int i = 0; i < POINT_COUNT; i++)
        utilization = fmax(utilization, points[i].max_utilization);
    return utilization;
}

static void no_rate_exceeds_its_peak(void **state)
{
    assert_ratio_at_most(state, get_max_utilization, 1);
}

/* The time for which `to` occupies the chip's resources longer than `from`. The work is the same,
 * so this is traffic that the caches absorb in `from` only. */
static double compute_extra_traffic_ns(const struct scaling_point *from,
                                       const struct scaling_point *to)
{
    double ns = 0;

    for (int resource = 0; resource < CHIP_RESOURCE_COUNT; resource++)
        ns += fmax(to->busy_ns[resource] - from->busy_ns[resource], 0);
    return ns;
}

static double compute_parallel_efficiency(const struct scaling_point *points)
{
    double efficiency = 0;

    for (int i = BASE; points[ONE_SM].is_valid && i <= MANY_SMS; i++)
        efficiency =
            fmax(efficiency, points[ONE_SM].kernel_ns / points[i].kernel_ns / points[i].sm_count);
    return efficiency;
}

static void no_speed_up_exceeds_the_sm_ratio(void **state)
{
    assert_ratio_at_most(state, compute_parallel_efficiency, 1 + TOLERANCE_FRACTION);
}

/* Two mechanisms may add time. Each further SM fetches its own copy of shared data, and more
 * resident blocks have a larger working set in L2. And the blocks of the first wave run in
 * lockstep, so they use the chip's resources in turn and not at once. */
static double compute_sm_slowdown(const struct scaling_point *points)
{
    double slowdown = 0;

    for (int i = BASE; i <= MANY_SMS; i++)
        if (points[i - 1].is_valid)
            slowdown = fmax(slowdown, (points[i].kernel_ns -
                                       compute_extra_traffic_ns(&points[i - 1], &points[i]) -
                                       fmax(points[i].lockstep_ns - points[i - 1].lockstep_ns, 0)) /
                                          points[i - 1].kernel_ns);
    return slowdown;
}

static void more_sms_cost_only_extra_traffic_and_lockstep(void **state)
{
    assert_ratio_at_most(state, compute_sm_slowdown, 1 + TOLERANCE_FRACTION);
}

static double compute_bandwidth_slowdown(const struct scaling_point *points)
{
    return points[FASTER_DRAM].kernel_ns / points[BASE].kernel_ns;
}

static void twice_the_dram_bandwidth_is_not_slower(void **state)
{
    assert_ratio_at_most(state, compute_bandwidth_slowdown, 1 + TOLERANCE_FRACTION);
}

static double compute_clock_slowdown(const struct scaling_point *points)
{
    return points[FASTER_CLOCK].kernel_ns / points[BASE].kernel_ns;
}

static void a_faster_clock_is_not_slower(void **state)
{
    assert_ratio_at_most(state, compute_clock_slowdown, 1 + TOLERANCE_FRACTION);
}

static void a_convolution_scales_smoothly_to_twice_the_sms(void **state)
{
    struct arena *arena = ((struct case_list *)*state)->arena;
    ws_trace *trace = open_input("tests/tiled-convolution.yaml");
    double one_sm_us = 0, previous_efficiency = 1;

    for (int sm_count = 1; sm_count <= 56; sm_count++) {
        const double us =
            replay_trace(arena, trace, (struct replay_options){ "rtx3060", .sm_count = sm_count })
                .kernel_us;

        one_sm_us = sm_count == 1 ? us : one_sm_us;

        const double efficiency = one_sm_us / us / sm_count;
        assert_true(efficiency <= 1.01);
        assert_near(efficiency, previous_efficiency, 0.02);
        previous_efficiency = efficiency;
    }
    assert_true(previous_efficiency <= 1);
    ws_trace_free(trace);
}

static void look_backs_are_no_slower_on_thousands_of_sms(void **state)
{
    struct arena *arena = ((struct case_list *)*state)->arena;
    ws_trace *trace = open_input("thrust-compact");
    double us[3];

    for (int i = 0; i < 3; i++)
        us[i] = replay_trace(
                    arena, trace,
                    (struct replay_options){ "h100", .sm_count = (int[]){ 132, 1024, 4096 }[i] })
                    .kernel_us;
    assert_true(fmax(us[1], us[2]) <= us[0] * (1 + TOLERANCE_FRACTION));
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_rate_exceeds_its_peak),
        cmocka_unit_test(no_speed_up_exceeds_the_sm_ratio),
        cmocka_unit_test(more_sms_cost_only_extra_traffic_and_lockstep),
        cmocka_unit_test(twice_the_dram_bandwidth_is_not_slower),
        cmocka_unit_test(a_faster_clock_is_not_slower),
        cmocka_unit_test(a_convolution_scales_smoothly_to_twice_the_sms),
        cmocka_unit_test(look_backs_are_no_slower_on_thousands_of_sms),
    };

    return cmocka_run_group_tests(tests, simulate_cases, free_cases);
}
