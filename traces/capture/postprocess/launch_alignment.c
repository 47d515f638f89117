#include "traces/capture/postprocess/launch_alignment.h"

#include "base/arithmetic.h"

/* The subsequence is computed in a sliding window, so that the cost is linear in the launch count.
 * Only the first half of a window's result is used, since the rest depends on what follows. */
enum { WINDOW_LAUNCHES = 1024 };

struct launch_aligner {
    struct arena *arena;
    const struct kernel_sequence *runs;
    size_t next[2];      /* the first launch that has not been examined */
    size_t gap_start[2]; /* the launch after the last pair */
    uint16_t (*lengths)[WINDOW_LAUNCHES + 1];
    aligned_segment_list segments;
};

/* Whether the launches [start, end) are whole repetitions of the launches just before `start`. */
static bool is_repetition(const uint64_t *kernel_ids, size_t start, size_t end)
{
    for (size_t period = 1; period <= MIN(start, end - start); period++) {
        size_t i = start;

        if ((end - start) % period)
            continue;
        while (i < end && kernel_ids[i] == kernel_ids[i - period])
            i++;
        if (i == end)
            return true;
    }
    return false;
}

/* Assigns the launches from gap_start to `next`, except a one-sided gap at the start of the runs.
 */
static void close_gap(struct launch_aligner *aligner)
{
    const size_t *start = aligner->gap_start;
    const size_t *end = aligner->next;
    const int longer_run = start[0] == end[0];

    if (start[0] < end[0] && start[1] < end[1]) {
        VEC_PUSH(aligner->arena, &aligner->segments,
                 (struct aligned_segment){ { start[0], start[1] }, { end[0], end[1] } });
    } else if (aligner->segments.count && !is_repetition(aligner->runs[longer_run].kernel_ids,
                                                         start[longer_run], end[longer_run])) {
        aligner->segments.items[aligner->segments.count - 1].end[longer_run] = end[longer_run];
    }
}

static size_t count_remaining(const struct launch_aligner *aligner, int run)
{
    return aligner->runs[run].count - aligner->next[run];
}

/* Pairs the next launches if they are of the same kernel. */
static bool pair_next_launches(struct launch_aligner *aligner)
{
    struct aligned_segment segment = {};

    if (aligner->runs[0].kernel_ids[aligner->next[0]] !=
        aligner->runs[1].kernel_ids[aligner->next[1]])
        return false;
    close_gap(aligner);
    for (int run = 0; run < 2; run++) {
        segment.start[run] = aligner->segments.count ? aligner->next[run] : 0;
        segment.end[run] = aligner->gap_start[run] = ++aligner->next[run];
    }
    VEC_PUSH(aligner->arena, &aligner->segments, segment);
    return true;
}

/* Sets lengths[i][j] to the length of the longest common subsequence from launches next[0] + i and
 * next[1] + j to the end of the window. */
static void compute_subsequence_lengths(struct launch_aligner *aligner)
{
    const size_t row_count = MIN(count_remaining(aligner, 0), (size_t)WINDOW_LAUNCHES);
    const size_t column_count = MIN(count_remaining(aligner, 1), (size_t)WINDOW_LAUNCHES);
    const uint64_t *row_ids = aligner->runs[0].kernel_ids + aligner->next[0];
    const uint64_t *column_ids = aligner->runs[1].kernel_ids + aligner->next[1];
    uint16_t (*lengths)[WINDOW_LAUNCHES + 1] = aligner->lengths;

    for (size_t i = row_count + 1; i-- > 0;)
        for (size_t j = column_count + 1; j-- > 0;)
            if (i == row_count || j == column_count)
                lengths[i][j] = 0;
            else
                lengths[i][j] = row_ids[i] == column_ids[j]
                                    ? (uint16_t)(lengths[i + 1][j + 1] + 1)
                                    : MAX(lengths[i + 1][j], lengths[i][j + 1]);
}

static void align_window(struct launch_aligner *aligner)
{
    const size_t origin[2] = { aligner->next[0], aligner->next[1] };

    compute_subsequence_lengths(aligner);
    while (count_remaining(aligner, 0) && count_remaining(aligner, 1)) {
        const size_t i = aligner->next[0] - origin[0];
        const size_t j = aligner->next[1] - origin[1];

        if (MAX(i, j) >= WINDOW_LAUNCHES / 2)
            return;
        if (pair_next_launches(aligner))
            continue;

        /* A tie skips a launch of the longer run, which crosses a gap wider than the window. */
        const int order = COMPARE(aligner->lengths[i][j + 1], aligner->lengths[i + 1][j]);
        aligner
            ->next[order ? order > 0 : count_remaining(aligner, 1) > count_remaining(aligner, 0)]++;
    }
}

aligned_segment_list align_launches(struct arena *arena, const struct kernel_sequence runs[2])
{
    struct arena *scratch = arena_new();
    struct launch_aligner aligner = { .arena = arena, .runs = runs };

    aligner.lengths = arena_alloc(scratch, WINDOW_LAUNCHES + 1, sizeof *aligner.lengths);
    while (count_remaining(&aligner, 0) && count_remaining(&aligner, 1))
        if (!pair_next_launches(&aligner))
            align_window(&aligner);
    aligner.next[0] = runs[0].count;
    aligner.next[1] = runs[1].count;
    close_gap(&aligner);
    arena_free(scratch);
    return aligner.segments;
}
