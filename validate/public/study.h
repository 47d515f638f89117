/* Compares simulated times with third-party published timings. The timing files are in a directory
 * that the user supplies; validate/workloads/classroom/captures.csv lists the traces. Every
 * simulation is blind. A missing file, card or launch is an error, so that no row is dropped
 * silently. */
#ifndef VALIDATE_PUBLIC_STUDY_H
#define VALIDATE_PUBLIC_STUDY_H

#include "base/csv/csv_records.h"
#include "sim/simulate.h"

struct published_point {
    const char *group_name; /* a group's points share a summary row */
    const char *card_name, *kernel_name, *size, *unit;
    double measured_value, simulated_value;
};

struct trace_cache_entry {
    const char *name;
    struct trace *trace;
    const struct trace_profile *profile;
};

struct result_cache_entry {
    const char *key;
    const struct simulation_result *result;
};

struct launch_period {
    const char *card_name;
    double period_ns;
};

struct public_study {
    struct arena *arena;
    const char *timings_directory;
    const char *traces_directory; /* searched before the bundled examples; may be NULL */
    bool uses_catalogue_values;   /* ignores the measured machines' clocks and launch periods */
    VEC(struct launch_period) launch_periods;
    VEC(struct published_point) points;
    VEC(struct trace_cache_entry) trace_cache;
    VEC(struct card *) card_cache;
    VEC(struct result_cache_entry) result_cache;
};

/* Each function adds the points of one published source. */
bool study_add_scans(struct public_study *study, struct error *err);
bool study_add_compaction(struct public_study *study, struct error *err);
bool study_add_reductions(struct public_study *study, struct error *err);
bool study_add_geforce(struct public_study *study, struct error *err);
bool study_add_occupancy(struct public_study *study, struct error *err);

void study_free(struct public_study *study);

/* Helpers for the sources. A returned object lives as long as `study`; NULL indicates failure. */

/* study_read_rows() parses each row of `file` into `row`, and then calls `add_points`. */
typedef bool study_row_callback(struct public_study *study, void *row, struct error *err);
bool study_read_rows(struct public_study *study, const char *file, const struct param *columns,
                     void *row, study_row_callback *add_points, struct error *err);

/* Returns the card that validate/public/cards.csv maps `published_name` to. If the file has a
 * clock, for a board that runs above its specified one, the card uses that clock. */
const struct card *study_get_card(struct public_study *study, const char *published_name,
                                  struct error *err);

/* The returned pointer is valid only until the next call. */
const struct trace_cache_entry *study_get_trace(struct public_study *study, const char *name,
                                                struct error *err);

/* Results are cached by card title, so different cards must have different titles. */
const struct simulation_result *study_simulate_trace(struct public_study *study,
                                                     const struct trace_cache_entry *trace_entry,
                                                     struct simulation_request request,
                                                     struct error *err);

#endif
