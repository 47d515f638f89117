/* The memory profiles and line accesses of a sketch. */
#include "tests/fixtures/sketch.h"

#include <math.h>

#include "base/arithmetic.h"
#include "base/hash_map.h"

#define MIB 0x1p20

static const struct memory_profile *parse_memory_profiles(void **state, const char *text)
{
    return parse_sketch(state, text)->launches->memory_profiles;
}

/* Returns the bytes of one memory profile that miss in a cold LRU cache, replaying the line
 * accesses in order. */
static double compute_miss_bytes(const struct trace *trace, uint32_t profile_index,
                                 double cache_bytes)
{
    const struct launch *launch = trace->launches;
    const double sample_bytes = ldexp(LINE_BYTES, (int)trace->sample_shift);
    uint64_t *stack = ARENA_NEW(trace->arena, uint64_t, launch->line_access_count + 1);
    size_t line_count = 0;
    double miss_bytes = 0;

    for (uint32_t i = 0; i < launch->line_access_count; i++) {
        const struct line_access *access = &launch->line_accesses[i];
        size_t depth = 0;

        while (depth < line_count && stack[depth] != access->line)
            depth++;
        if (access->profile_index == profile_index &&
            (depth == line_count || depth * sample_bytes >= cache_bytes))
            miss_bytes += (1 + access->omitted_weight) * sample_bytes *
                          __builtin_popcount(access->sector_mask) / 4;
        line_count += depth == line_count;
        memmove(stack + 1, stack, depth * sizeof *stack);
        stack[0] = access->line;
    }
    return miss_bytes;
}

static void strides_set_the_offsets(void **state)
{
    const struct memory_profile *profiles =
        parse_memory_profiles(state, "{ blocks: 1, threads: 72, body: [load: 8,"
                                     "{ shared_load: 4, stride: 128 },"
                                     "{ load: 4, stride: 0 }, { store: 4, stride: 4100 }"
                                     "] }");

    /* Two whole warps and one of 8 lanes. */
    assert_true(profiles[0].requests[0].lane_mask == UINT32_MAX &&
                profiles[0].requests[0].weight == 2);
    assert_true(profiles[0].requests[1].lane_mask == 0xff && profiles[0].requests[1].weight == 1);
    assert_int_equal(profiles[0].requests->offsets[31], 31 * 8);
    assert_int_equal(profiles[1].space, SPACE_SHARED);
    assert_int_equal(profiles[1].requests->offsets[3], 3 * 128);
    assert_int_equal(profiles[2].requests->offsets[31], 0);
    /* 4,100 = 16 x 256 + 4, and the gap is shortened to two 256-byte blocks. */
    assert_int_equal(profiles[3].requests->offsets[1], 512 + 4);
}

static void a_stream_of_any_length_misses_once_per_sector(void **state)
{
    const struct trace *trace = parse_sketch(state, "{ blocks: 1, threads: 1, body: [load: 1] }");

    assert_near(compute_miss_bytes(trace, 0, MIB), LINE_BYTES, 0);
    assert_near(trace->launches->memory_profiles->sector_reuse.cold_fraction, 1, 0);

    /* 2^20 blocks x 2^10 threads x 2^10 iterations x 4 bytes = 2^42. */
    trace = parse_sketch(state, "{ blocks: 1048576, threads: 1024, body: [{ repeat: 1024, body: ["
                                "load: 4, { load: 4, stride: 64 }] }] }");
    assert_true(trace->launches->line_access_count <= 4200);
    assert_near(compute_miss_bytes(trace, 0, 100 * MIB), 0x1p42, 0);
    /* A sector of 32 bytes for each lane's 4. */
    assert_near(compute_miss_bytes(trace, 1, 100 * MIB), 0x1p45, 0);
}

static void a_footprint_misses_on_every_traversal_only_if_it_exceeds_the_cache(void **state)
{
    /* 2^13 blocks x 2^8 threads x 2^14 iterations x 4 bytes = 2^37: 4,096 traversals of 32 MiB. */
    const struct trace *trace =
        parse_sketch(state, "{ blocks: 8192, threads: 256, body: [{ repeat: 16384,"
                            "body: [{ load: 4, footprint: 32 MiB }] }] }");

    assert_true(trace->launches->line_access_count <= 4200);
    assert_near(compute_miss_bytes(trace, 0, 33 * MIB), 32 * MIB, 0);
    assert_near(compute_miss_bytes(trace, 0, 31 * MIB) / 0x1p37, 1, 1e-6);

    /* 2.5 traversals: 2,560 blocks x 1 KiB over 1 MiB. */
    trace = parse_sketch(state,
                         "{ blocks: 2560, threads: 256, body: [{ load: 4, footprint: 1 MiB }] }");
    assert_near(compute_miss_bytes(trace, 0, MIB / 2), 2.5 * MIB, 0);
}

static void a_table_stays_cached_if_it_fits_with_the_streamed_data(void **state)
{
    /* Between two traversals of the 2 MiB table, the stream loads 2 MiB more. Each item requests 1
     * GiB. */
    const struct trace *trace = parse_sketch(state, "{ blocks: 1048576, threads: 256, body: ["
                                                    "{ load: 4, footprint: 2 MiB }, load: 4] }");

    /* Only the first traversal misses. */
    assert_near(compute_miss_bytes(trace, 0, 6 * MIB), 2 * MIB, 0);
    assert_near(compute_miss_bytes(trace, 0, 3 * MIB), 1024 * MIB, MIB);
}

static void a_block_reuses_a_small_footprint(void **state)
{
    /* An iteration is 4 warps x 128 bytes, so a traversal of 4 KiB is 8 iterations and 32 lines. */
    const struct memory_profile *profile =
        parse_memory_profiles(state, "{ blocks: 9, threads: 128, body: [{ repeat: 80,"
                                     "body: [{ load: 4, footprint: 4 KiB }] }] }");

    assert_near(profile->sector_reuse.cold_fraction, 8.0 / 80, 1e-6);
    assert_near(profile->sector_reuse.distance_fractions[5], 72.0 / 80, 1e-6);
    assert_near(profile->sharing_fractions[0], 1, 0);

    /* All 4 warps read the same line. */
    profile = parse_memory_profiles(
        state, "{ blocks: 1, threads: 128, body: [{ load: 4, footprint: 128 }] }");
    assert_near(profile->sector_reuse.cold_fraction, 0.25, 0);
    assert_near(profile->sector_reuse.hit_on_miss_fraction, 0.75, 0);

    /* 5 traversals: 4 of the 64 other blocks, 2^-4 of them, read each sector. */
    profile = parse_memory_profiles(
        state, "{ blocks: 65, threads: 256, body: [{ load: 4, footprint: 13 KiB }] }");
    assert_near(profile->sharing_fractions[4], 1, 0);
}

static void blocks_at_different_offsets_share_at_different_times(void **state)
{
    /* A block reads 8 x 512 bytes. In 4 KiB, all blocks start at offset 0. */
    const struct memory_profile *profile =
        parse_memory_profiles(state, "{ blocks: 64, threads: 128, body: [{ repeat: 8,"
                                     "body: [{ load: 4, footprint: 4 KiB }] }] }");

    assert_near(profile->skewed_sharing_fraction, 0, 0);

    /* In 5 KiB they start at 5 offsets: 4/5 of the blocks read a sector, 1/5 at the same time. */
    profile = parse_memory_profiles(state, "{ blocks: 64, threads: 128, body: [{ repeat: 8,"
                                           "body: [{ load: 4, footprint: 5 KiB }] }] }");
    assert_near(profile->skewed_sharing_fraction, 0.75, 0);
}

static void byte_loads_share_lines_but_not_sectors(void **state)
{
    const struct launch *launch =
        parse_sketch(state, "{ blocks: 1, threads: 128, body: [load: 1] }")->launches;

    assert_near(launch->memory_profiles->sector_reuse.cold_fraction, 1, 0);
    assert_near(launch->line_reuse.cold_fraction, 0.25, 0);
    assert_near(launch->line_reuse.hit_on_miss_fraction, 0.75, 0);
}

static void items_with_one_array_name_access_the_same_lines(void **state)
{
    const struct trace *trace = parse_sketch(
        state, "{ copy_to_device: 1 KiB, array: a }\n---\n{ blocks: 1, threads: 256, body: ["
               "{ load: 4, array: a }, load: 4, { load: 4, array: a }] }");
    const struct memory_profile *profiles = trace->launches->memory_profiles;

    assert_int_equal(trace->launches->line_accesses->line, trace->nodes->destination_line);
    assert_near(compute_miss_bytes(trace, 1, MIB), 1024, 0);
    assert_near(compute_miss_bytes(trace, 2, MIB), 0, 0);
    /* The reuse distance is two loads of 8 lines each: 2^4. */
    assert_near(profiles[2].sector_reuse.distance_fractions[4], 1, 0);
}

static void an_array_name_used_once_adds_a_note(void **state)
{
    const struct trace *trace = parse_sketch(
        state, "{ copy_to_device: 1 KiB, array: Data }\n---\n{ blocks: 1, threads: 32, body: ["
               "{ load: 4, array: data }, load: 4, { store: 4, array: data }] }");

    assert_int_equal(trace->note_count, 1);
    assert_string_equal(strrchr(trace->notes[0], ':'), ": Data");
}

static void atomic_contention_follows_the_address_count(void **state)
{
    const struct memory_profile *profiles =
        parse_memory_profiles(state, "{ blocks: 100, threads: 256, body: ["
                                     "{ atomic: 4, addresses: 1 },"
                                     "{ atomic: 4, addresses: 256 }, atomic: 4,"
                                     "{ shared_atomic: 4, addresses: 5 }] }");

    assert_int_equal(profiles[0].requests->offsets[31], 0);
    assert_near(profiles[0].hottest_unit_fraction, 1, 0);
    assert_near(profiles[1].hottest_unit_fraction, 128.0 / 256, 0);
    assert_near(profiles[2].hottest_unit_fraction, 128.0 / 25600, 1e-9);
    assert_int_equal(profiles[3].requests->offsets[7], 7 % 5 * 4);
}

static uint64_t generate_log_uniform(uint64_t *seed, int bits)
{
    *seed = hash_add(*seed, 1);
    return 1 + (*seed >> 8) % (UINT64_C(1) << *seed % (bits + 1));
}

/* parse_sketch() fails on any trace that trace_verify() rejects. */
static void random_sketches_give_valid_traces_of_bounded_size(void **state)
{
    struct arena *arena = arena_new();
    uint64_t seed = 1;

    for (int i = 0; i < 200; i++) {
        const char *body = "store: 2";

        for (int k = 0; k < 2; k++) {
            const int bytes = 1 << generate_log_uniform(&seed, 3) % 5;

            body = arena_printf(arena, "%s, { load: %d, stride: %d", body, bytes,
                                bytes * (int)(generate_log_uniform(&seed, 16) - 1));
            body = arena_printf(arena, "%s, footprint: %.0f }", body,
                                15.0 + generate_log_uniform(&seed, 39));
            body = arena_printf(arena, "branch: [{ lanes: %d, body: [%s] }, body: [load: 4]]",
                                (k ? 17 : 0) + (int)generate_log_uniform(&seed, 3), body);
            body = arena_printf(arena, "{ repeat: %d, body: [%s] }",
                                (int)generate_log_uniform(&seed, 10), body);
        }
        body = arena_printf(arena, "threads: %d, body: [%s]", (int)generate_log_uniform(&seed, 10),
                            body);
        body =
            arena_printf(arena, "{ blocks: %d, %s }", (int)generate_log_uniform(&seed, 28), body);
        assert_true(parse_sketch(state, body)->launches->line_access_count <= 4200);
    }
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(strides_set_the_offsets),
        SKETCH_TEST(a_stream_of_any_length_misses_once_per_sector),
        SKETCH_TEST(a_footprint_misses_on_every_traversal_only_if_it_exceeds_the_cache),
        SKETCH_TEST(a_table_stays_cached_if_it_fits_with_the_streamed_data),
        SKETCH_TEST(a_block_reuses_a_small_footprint),
        SKETCH_TEST(blocks_at_different_offsets_share_at_different_times),
        SKETCH_TEST(byte_loads_share_lines_but_not_sectors),
        SKETCH_TEST(items_with_one_array_name_access_the_same_lines),
        SKETCH_TEST(an_array_name_used_once_adds_a_note),
        SKETCH_TEST(atomic_contention_follows_the_address_count),
        SKETCH_TEST(random_sketches_give_valid_traces_of_bounded_size),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
