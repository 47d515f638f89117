/* Selection of reference workloads, and the command and SM counts of each. */
#include "tests/support.h"
#include "validate/measure/reference_workloads.h"

static struct reference_workload_list select_workloads(struct arena *arena, const char *name,
                                                       const char *set)
{
    struct reference_workload_list list = { .arena = arena };
    struct error err;

    assert_true(reference_select_workloads(&list, name, set, &err));
    return list;
}

static struct measure_options build_options(struct arena *arena, const char *name)
{
    const struct reference_workload_list list = select_workloads(arena, name, nullptr);

    assert_int_equal(list.workloads.count, 1);
    return reference_build_options(arena, list.workloads.items, "/at", (struct measure_options){},
                                   132);
}

static void assert_command(struct arena *arena, const char *const *arguments, const char *expected)
{
    const char *line = *arguments;

    while (*++arguments)
        line = arena_printf(arena, "%s %s", line, *arguments);
    assert_string_equal(line, expected);
}

static void framework_workloads_are_selected_only_on_request(void **state)
{
    const struct reference_workload_list defaults = select_workloads(*state, nullptr, nullptr);

    VEC_FOR_EACH (workload, &defaults.workloads)
        assert_false(reference_is_in_set(workload->set_name, SET_FRAMEWORKS));
    assert_int_equal(select_workloads(*state, nullptr, SET_FRAMEWORKS).workloads.count,
                     select_workloads(*state, nullptr, SET_FRAMEWORKS_CHECK).workloads.count +
                         select_workloads(*state, nullptr, SET_FRAMEWORKS_TUNING).workloads.count);
}

static void every_name_is_unique_and_pairs_are_of_listed_workloads(void **state)
{
    const struct reference_workload_list list = select_workloads(*state, nullptr, SET_FRAMEWORKS);

    VEC_FOR_EACH (workload, &list.workloads) {
        const char *name = workload->corunner_name ? workload->timed_name : workload->name;

        assert_int_equal(select_workloads(*state, name, nullptr).workloads.count, 1);
    }
}

static void a_framework_workload_is_timed_in_its_range(void **state)
{
    const struct measure_options plan = build_options(*state, "decode");
    const int64_t sms[] = { 16, 32, 48, 64, 96, 132 };

    assert_command(*state, plan.command, "python3 /at decode");
    assert_string_equal(plan.stored_command, "python3 run.py decode");
    assert_string_equal(plan.launch_filter.range_pattern, "timed");
    assert_int_equal(plan.partition_count, 6);
    assert_memory_equal(plan.sm_counts, sms, sizeof sms);
    assert_int_equal(plan.size_count, 0);
}

static void a_pair_is_timed_from_both_sides_of_the_same_splits(void **state)
{
    const struct measure_options first = build_options(*state, "prefill+decode");
    const struct measure_options second = build_options(*state, "decode+prefill");
    const int64_t first_sm_counts[] = { 32, 64, 96 }, second_sm_counts[] = { 100, 68, 36 };

    assert_command(*state, second.command, "python3 /at decode prefill {size}");
    assert_string_equal(first.stored_command, "python3 pair.py prefill decode {size}");
    assert_string_equal(first.launch_filter.range_pattern, "timed");
    assert_int_equal(first.partition_count, 0);
    assert_int_equal(first.size_count, 3);
    assert_memory_equal(first.sizes, first_sm_counts, sizeof first_sm_counts);
    assert_memory_equal(second.sizes, second_sm_counts, sizeof second_sm_counts);
}

static void cuda_programs_are_timed_without_a_range_filter(void **state)
{
    const struct measure_options plain = build_options(*state, "stream");
    const struct measure_options stairs = build_options(*state, "steps-pipe");

    assert_command(*state, plain.command, "/at");
    assert_string_equal(plain.stored_command, "./stream");
    assert_null(plain.launch_filter.range_pattern);
    assert_int_equal(plain.partition_count, 8);
    assert_command(*state, stairs.command, "/at {sizes}");
    assert_string_equal(stairs.stored_command, "./steps-pipe {sizes}");
    assert_int_equal(stairs.partition_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(framework_workloads_are_selected_only_on_request),
        ARENA_TEST(every_name_is_unique_and_pairs_are_of_listed_workloads),
        ARENA_TEST(a_framework_workload_is_timed_in_its_range),
        ARENA_TEST(a_pair_is_timed_from_both_sides_of_the_same_splits),
        ARENA_TEST(cuda_programs_are_timed_without_a_range_filter),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
