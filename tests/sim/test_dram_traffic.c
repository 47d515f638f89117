/* A sketch's DRAM traffic equals the data that it moves, whatever the sample shift. */
#include <math.h>

#include "analysis/batch.h"
#include "api/handles.h"
#include "base/arithmetic.h"
#include "tests/fixtures/random.h"
#include "tests/fixtures/replay.h"

#define MIB 0x1p20

static const void *add_dram_bytes(void *context, const struct kernel_instance *instance,
                                  const struct launch_misses *misses,
                                  [[maybe_unused]] const struct kernel_stats *stats)
{
    *(double *)context += misses->writebacks.bytes;
    for (uint32_t i = 0; i < instance->grid.launch->memory_profile_count; i++)
        *(double *)context += misses->reads[i].bytes;
    return nullptr;
}

/* Returns the bytes that the sketch's launches read from and write back to DRAM. */
static double simulate_dram_bytes(struct arena *arena, const char *text, const char *card_name)
{
    ws_trace *trace = open_sketch(arena, text);
    ws_card *card = open_card(arena, (struct replay_options){ .card = card_name });
    double bytes = 0;
    const struct simulation_request request = { .trace = import_trace_handle(trace),
                                                .card = import_card_handle(card),
                                                .observer = { add_dram_bytes, .context = &bytes } };

    sweep_free(sweep_run(&request, 1, &(struct sweep_options){ .job_count = 1 }));
    ws_card_free(card);
    ws_trace_free(trace);
    return bytes;
}

static void a_footprint_that_fits_in_l2_adds_at_most_its_size(void **state)
{
    static const char *const cards[] = { "h100", "t4", "gtx1650" };
    static const struct {
        const char *item;
        double max_bytes; /* one read or write-back, and one more of an atomic */
    } cases[] = {
        { "{store: 4, footprint: 4}", 2 * 128 },
        { "{atomic: 4, addresses: 1}", 4 * 128 },
        { "{load: 4, footprint: 4}", 128 },
        { "{load: 4, footprint: 100 KiB}", 100 * 1024 },
        { "{store: 4, footprint: 100 KiB}", 2 * 100 * 1024 },
    };

    /* The stream is 2^17 blocks x 2^9 threads x 4 bytes = 256 MiB. */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *sketch = format_kernel_sketch(
            state, 131072, 512, arena_printf(*state, "load: 4, %s", cases[i].item));

        for (size_t k = 0; k < COUNT_OF(cards); k++)
            assert_near(simulate_dram_bytes(*state, sketch, cards[k]), 256 * MIB,
                        1.001 * cases[i].max_bytes);
    }
}

static void a_launch_does_not_write_back_more_than_l2_holds_of_an_earlier_one(void **state)
{
    /* 2^16 blocks x 2^8 threads x 2^8 iterations x 16 bytes = 64 GiB, and then 256 MiB of loads,
     * which evict the rest. */
    const char *fill = format_kernel_sketch(state, 65536, 256, "{repeat: 256, body: [store: 16]}");
    const char *load = format_kernel_sketch(state, 65536, 256, "load: 16");

    /* The L40's L2 is 96 MiB, and its effective capacity is (0.9 + 1.15) / 2 times that. */
    assert_near(simulate_dram_bytes(*state, fill, "l40"), 0x1p36 - 1.025 * 96 * MIB, 2 * MIB);
    assert_near(simulate_dram_bytes(*state, arena_printf(*state, "%s---\n%s", fill, load), "l40"),
                0x1p36 + 256 * MIB, MIB);
}

/* Up to three items, each a stream or a footprint of at least 512 MiB, which exceeds any L2. */
static const char *generate_streaming_items(struct arena *arena, uint64_t *seed, int *thread_bytes)
{
    const char *items = "int: 1";

    for (int count = sample_random_int(seed, 1, 3); count > 0; count--) {
        const int bytes = 4 << sample_random_int(seed, 0, 2);
        const char *key = sample_random_int(seed, 0, 2) ? "store" : "load";

        items = arena_printf(arena, "%s, {%s: %d", items, key, bytes);
        items = sample_random_int(seed, 0, 2) ? arena_printf(arena, "%s}", items)
                                              : arena_printf(arena, "%s, footprint: %d MiB}", items,
                                                             sample_random_int(seed, 512, 3000));
        *thread_bytes += bytes;
    }
    return items;
}

/* Only the dirty data that remains in L2 at the end need not pass through DRAM. */
static void no_card_exceeds_its_dram_peak_on_random_sketches(void **state)
{
    enum { SEEDS_PER_CARD = 3 };
    ws_error err;
    ws_strings *names = require_non_null(ws_card_names(&err), &err);

    for (size_t i = 0; i < SEEDS_PER_CARD * names->count; i++) {
        const struct replay_options options = { .card = names->items[i % names->count],
                                                .overrides = "dram.bytes=0" };
        uint64_t seed = i;
        int thread_bytes = 0;
        const char *items = generate_streaming_items(*state, &seed, &thread_bytes);
        const int block_count = sample_random_int(&seed, 1000, 65535);
        const int trip_count = sample_random_int(&seed, 1, 1 << sample_random_int(&seed, 0, 12));
        const char *sketch = format_kernel_sketch(
            state, block_count, 256,
            arena_printf(*state, "{repeat: %d, body: [%s]}", trip_count, items));
        ws_card *handle = open_card(*state, options);
        const struct card *card = import_card_handle(handle);
        const double min_ns =
            (256.0 * block_count * trip_count * thread_bytes - (double)card->l2.bytes) /
            card->dram.gbytes_per_s;
        const double ns = 1000 * replay_sketch(*state, sketch, options).kernel_us;

        ws_card_free(handle);
        if (ns < min_ns)
            fail_msg("%g ns is under %g on the %s for\n%s", ns, min_ns, options.card, sketch);
    }
    ws_strings_free(names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_footprint_that_fits_in_l2_adds_at_most_its_size),
        ARENA_TEST(a_launch_does_not_write_back_more_than_l2_holds_of_an_earlier_one),
        ARENA_TEST(no_card_exceeds_its_dram_peak_on_random_sketches),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
