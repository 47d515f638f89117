/* Measured timings with their repeats merged, read from a database or from its CSV export.
 * docs/measurements.md describes the columns. */
#ifndef VALIDATE_MEASURE_MEASUREMENTS_H
#define VALIDATE_MEASURE_MEASUREMENTS_H

#include <string.h>

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/schema.h"

/* The repeats of one run that are equal in every field except their times. The field names are
 * the CSV column names. */
struct timing_record {
    const char *workload_name, *card_name;
    int64_t size; /* or NO_SIZE */
    int64_t requested_sm_count, granted_sm_count, observed_sm_count, card_sm_count;
    const char *sm_ids, *command, *timer;
    int64_t driver_version, clock_khz;
    int64_t launch_count;                /* 0 if launches were not recorded */
    int64_t block_count, shape_hash_sum; /* sums of block counts and of hash_launch_shape() */
    const char *kernel_ns, *total_ns;    /* one number per repeat, separated by spaces */
    int64_t name_hash_sum;               /* the sum of hash_kernel_name(); 0 if unknown */
};

struct timing_set {
    struct arena *arena;
    VEC(struct timing_record) rows;
};

typedef VEC(double) double_list;

extern const struct param timing_params[];

/* 24 bits, so that sums of hashes are exact in a double. */
static inline int64_t hash_launch_shape(int64_t block_count, int64_t thread_count)
{
    return (int64_t)(hash_add(hash_add(0, (uint64_t)block_count), (uint64_t)thread_count) >> 40);
}

/* 1 to 2^24, so that a sum is exact in a double and never 0. */
static inline int64_t hash_kernel_name(const char *kernel)
{
    return 1 + (int64_t)(hash_add(hash_bytes(0, kernel, strlen(kernel)), 0) >> 40);
}

/* Appends the rows of a database or a CSV export. The format is detected from the contents. */
bool timings_read(struct timing_set *timings, const char *path, struct error *err);

/* Appends the rows of every CSV file in validate/measured. */
bool timings_read_bundled(struct timing_set *timings, struct error *err);

bool timings_write(const struct timing_set *timings, const char *path, struct error *err);

/* Appends a row parsed from `fields`, which are in the order of timing_params. The error has no
 * file or line. */
bool timings_add_row(struct timing_set *timings, const char *const *fields, struct error *err);

/* Whether `timing` was imported from a user's table; see IMPORTED_MARKER. */
bool timing_is_imported(const struct timing_record *timing);

/* The clock as part of a point's key: an imported clock is a parameter, whereas a measured clock
 * varies between repeats and so counts as 0. */
static inline int64_t timing_get_point_clock_khz(const struct timing_record *timing)
{
    return timing_is_imported(timing) ? timing->clock_khz : 0;
}

/* Appends each repeat's kernel time to `times_ns`. Returns false unless all are positive
 * integers. */
bool timing_parse_repeats(struct arena *arena, const struct timing_record *timing,
                          double_list *times_ns);

#endif
