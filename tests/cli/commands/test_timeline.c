#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "tests/fixtures/waves.h"

struct timeline_event {
    const char *kind, *name;
    int64_t track_id, start_ns, end_ns, block_index;
};

typedef VEC(struct timeline_event) timeline_event_list;

static int compare_by_track_and_start(const void *a, const void *b)
{
    const struct timeline_event *p = a;
    const struct timeline_event *q = b;

    if (p->track_id != q->track_id)
        return COMPARE(p->track_id, q->track_id);
    return p->start_ns != q->start_ns ? COMPARE(p->start_ns, q->start_ns)
                                      : COMPARE(p->end_ns, q->end_ns);
}

/* Perfetto drops slices that overlap on a track, so read_events() checks every file for
 * overlaps. */
static void assert_no_overlap(struct arena *arena, timeline_event_list events)
{
    struct timeline_event *sorted = arena_copy(arena, events.items, events.count, sizeof *sorted);

    qsort(sorted, events.count, sizeof *sorted, compare_by_track_and_start);
    for (size_t i = 1; i < events.count; i++)
        assert_true(sorted[i].track_id != sorted[i - 1].track_id ||
                    sorted[i].start_ns >= sorted[i - 1].end_ns);
}

static timeline_event_list read_events(struct arena *arena, const char *path)
{
    json_t *file = json_load_file(path, JSON_REJECT_DUPLICATES, nullptr);
    const json_t *all = json_object_get(file, "traceEvents");
    timeline_event_list events = {};

    assert_true(json_array_size(all) > 0);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *event = json_array_get(all, i);
        const int64_t start_ns = llround(1000 * json_number_value(json_object_get(event, "ts")));

        if (strcmp(json_string_value(json_object_get(event, "ph")), "X") == 0)
            VEC_PUSH(
                arena, &events,
                (struct timeline_event){
                    arena_strdup(arena, json_string_value(json_object_get(event, "cat"))),
                    arena_strdup(arena, json_string_value(json_object_get(event, "name"))),
                    json_integer_value(json_object_get(event, "tid")), start_ns,
                    start_ns + llround(1000 * json_number_value(json_object_get(event, "dur"))),
                    json_integer_value(json_object_get(json_object_get(event, "args"), "block")) });
    }
    json_decref(file);
    assert_no_overlap(arena, events);
    return events;
}

#define TIMELINE(state, ...)                                                                       \
    (OUTPUT(state, "timeline", __VA_ARGS__, "-o", get_temp_path(*(state), "t.json")),              \
     read_events(*(state), get_temp_path(*(state), "t.json")))

/* Asserts that `expected_count` events have the given kind. */
static const struct timeline_event *filter_events_by_kind(struct arena *arena,
                                                          timeline_event_list events,
                                                          const char *kind, size_t expected_count)
{
    struct timeline_event *found = ARENA_NEW(arena, struct timeline_event, events.count);
    size_t found_count = 0;

    VEC_FOR_EACH (event, &events)
        if (strcmp(event->kind, kind) == 0)
            found[found_count++] = *event;
    assert_int_equal(found_count, expected_count);
    return found;
}

static void assert_interval_ms(const struct timeline_event *event, double start_ms, double end_ms)
{
    assert_near((double)event->start_ns / 1e6, start_ms, 0.02 + 0.002 * start_ms);
    assert_near((double)event->end_ns / 1e6, end_ms, 0.02 + 0.002 * end_ms);
}

static void blocks_run_in_waves_over_the_sms(void **state)
{
    const char *sketch = write_temp_file(*state, "w.yaml", format_waves_kernel(*state, 20, 1));
    const timeline_event_list events = TIMELINE(state, sketch, ROUND_CARD);
    const struct timeline_event *blocks = filter_events_by_kind(*state, events, "block", 20);

    assert_interval_ms(filter_events_by_kind(*state, events, "launch", 1), 0, 2);
    for (int i = 0; i < 20; i++) {
        assert_int_equal(blocks[i].block_index, i);
        assert_interval_ms(&blocks[i], i < 16 ? 0 : 1, i < 16 ? 1 : 2);
        assert_int_equal(blocks[i].track_id - blocks[0].track_id, i % 16);
    }
}

static void sampled_loops_are_scaled_to_their_full_duration(void **state)
{
    /* 32 blocks of ten million instructions: two waves of 1 s. */
    const char *sketch = write_temp_file(*state, "w.yaml", format_waves_kernel(*state, 32, 1000));
    const char *path = get_temp_path(*state, "t.json");

    assert_contains(OUTPUT(state, "timeline", sketch, ROUND_CARD, "-o", path),
                    "fewer loop iterations");

    const struct timeline_event *blocks =
        filter_events_by_kind(*state, read_events(*state, path), "block", 32);
    assert_interval_ms(&blocks[0], 0, 1000);
    assert_interval_ms(&blocks[31], 1000, 2000);
}

static void copies_and_host_code_are_serialized(void **state)
{
    const char *kernel = format_waves_kernel(*state, 1, 1);
    const char *sketch = write_temp_file(
        *state, "p.yaml",
        arena_printf(*state, "copy_to_device: 2 MB\npinned: true\n---\nhost: 3 ms\n---\n%s",
                     kernel));
    const timeline_event_list events =
        TIMELINE(state, sketch, ROUND_CARD, "--set", "host.gbytes_per_s=1", "--set",
                 "host.copy_latency_ns=0");

    assert_int_equal(filter_events_by_kind(*state, events, "call", 2)->start_ns, 0);
    assert_interval_ms(filter_events_by_kind(*state, events, "copy", 1), 0, 2);
    assert_interval_ms(filter_events_by_kind(*state, events, "host", 1), 2, 5);
    assert_interval_ms(filter_events_by_kind(*state, events, "launch", 1), 5, 6);
}

static void a_large_grid_is_truncated_to_its_first_waves(void **state)
{
    /* 7 SMs have 8 block slots each, and at most 892 waves of 56 fit the limit of 50,000 blocks. */
    const char *sketch =
        write_temp_file(*state, "h.yaml", "blocks: 1e9\nthreads: 32\nbody: [int: 1]");
    const timeline_event_list events = TIMELINE(state, sketch, ROUND_CARD, "--sms", "7");
    const struct timeline_event *launch = filter_events_by_kind(*state, events, "launch", 1);

    filter_events_by_kind(*state, events, "block", (size_t)892 * 56);
    assert_near((double)filter_events_by_kind(*state, events, "later", 7)->end_ns /
                    (double)launch->end_ns,
                1, 1e-3);
}

static void excess_launches_are_truncated_and_counted(void **state)
{
    const char *sketch = write_temp_file(
        *state, "m.yaml", "blocks: 10\nthreads: 32\nlaunches: 60000\nbody: [int: 1]");
    const char *text = OUTPUT(state, "timeline", sketch, "-o", get_temp_path(*state, "t.json"));

    assert_contains(text, " 60,000   50,000 ");
    assert_contains(text, " 600,000  200,000 ");
    assert_contains(text, "size limits");
    assert_fits_100_columns(text);
}

static void overlapping_streams_use_separate_tracks(void **state)
{
    const timeline_event_list events = TIMELINE(state, "two-streams", "--sms", "264");
    const struct csv_table total = CSV(state, "sweep", "two-streams", "--sms", "264");
    int64_t end_ns = 0;

    VEC_FOR_EACH (event, &events)
        end_ns = MAX(end_ns, event->end_ns);
    assert_near((double)end_ns / 1000, csv_get_number(&total, 0, "total_us"), 0.002);
}

static void a_sketch_has_streams_priorities_and_threads(void **state)
{
    /* Four waves of 1 ms. Host thread 7 launches at 1.5 ms, while the first thread is blocked. */
    const char *sketch = write_temp_file(
        *state, "p.yaml",
        arena_printf(*state,
                     "%s---\nhost: 1.5 ms\nhost_thread: 7\n---\n"
                     "%sstream: 3\npriority: -1\nhost_thread: 7\n---\nhost: 2 ms\n---\n%s",
                     format_waves_kernel(*state, 64, 1), format_waves_kernel(*state, 16, 1),
                     format_waves_kernel(*state, 1, 1)));
    const timeline_event_list events = TIMELINE(state, sketch, ROUND_CARD);
    const struct timeline_event *launches = filter_events_by_kind(*state, events, "launch", 3);
    const struct timeline_event *host = filter_events_by_kind(*state, events, "host", 2);

    assert_interval_ms(&launches[0], 0, 5);
    assert_interval_ms(&launches[1], 2, 3);
    assert_interval_ms(&launches[2], 7, 8);
    assert_interval_ms(&host[0], 0, 1.5);
    assert_interval_ms(&host[1], 5, 7);
    assert_int_not_equal(host[0].track_id, host[1].track_id);
}

static void ranges_span_their_launches(void **state)
{
    const char *kernel = format_waves_kernel(*state, 1, 1);
    const char *sketch = write_temp_file(
        *state, "r.yaml",
        arena_printf(*state,
                     "%srange: s/a\"(x)\nlaunches: 2\n---\n%srange: s/b\n---\n%s---\n%srange: s",
                     kernel, kernel, kernel, kernel));
    const struct timeline_event *ranges =
        filter_events_by_kind(*state, TIMELINE(state, sketch, ROUND_CARD), "range", 4);

    assert_string_equal(ranges[0].name, "s");
    assert_interval_ms(&ranges[0], 0, 3);
    assert_string_equal(ranges[1].name, "a\"(x)");
    assert_interval_ms(&ranges[1], 0, 2);
    assert_interval_ms(&ranges[2], 2, 3);
    assert_interval_ms(&ranges[3], 4, 5);
    assert_int_equal(ranges[3].track_id, ranges[0].track_id);
    assert_interval_ms(filter_events_by_kind(*state,
                                             TIMELINE(state, sketch, ROUND_CARD, "--range", "s/b"),
                                             "range", 2),
                       0, 1);
}

static void kernel_names_are_escaped(void **state)
{
    const char *sketch = write_chain_sketch(*state, "\"\xff.yaml", "'a\"\\b'");

    assert_string_equal(filter_events_by_kind(*state, TIMELINE(state, sketch), "launch", 1)->name,
                        "a\"\\b");
}

static void timeline_requires_a_distinct_output_file(void **state)
{
    const char *sketch = write_chain_sketch(*state, "k.yaml", "k");

    assert_refused(WARPSTEP(state, "timeline", sketch), 2, "needs -o");
    assert_refused(WARPSTEP(state, "timeline", sketch, "-o", sketch), 1, "also an input");
    assert_refused(
        WARPSTEP(state, "timeline", sketch, "--kernel", "x", "-o", get_temp_path(*state, "t.json")),
        1, "no kernel's name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(blocks_run_in_waves_over_the_sms),
        ARENA_TEST(sampled_loops_are_scaled_to_their_full_duration),
        ARENA_TEST(copies_and_host_code_are_serialized),
        ARENA_TEST(a_large_grid_is_truncated_to_its_first_waves),
        ARENA_TEST(excess_launches_are_truncated_and_counted),
        ARENA_TEST(overlapping_streams_use_separate_tracks),
        ARENA_TEST(a_sketch_has_streams_priorities_and_threads),
        ARENA_TEST(ranges_span_their_launches),
        ARENA_TEST(kernel_names_are_escaped),
        ARENA_TEST(timeline_requires_a_distinct_output_file),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
