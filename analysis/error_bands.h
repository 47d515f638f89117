/* Error bands. A band is the 95th percentile of the absolute error in a program's summed kernel
 * time, over the check set's points of one request kind. A band applies only to requests within the
 * cards, SM counts and options of those points. */
#ifndef ANALYSIS_ERROR_BANDS_H
#define ANALYSIS_ERROR_BANDS_H

#include "base/arena.h"
#include "base/schema.h"
#include "sim/simulate.h"

enum band_workload_family {
    BAND_FAMILY_CUDA,       /* no workload of this family uses wgmma */
    BAND_FAMILY_FRAMEWORKS, /* for traces with wgmma, and for splits */
    BAND_FAMILY_COUNT
};

enum band_request_kind {
    BAND_FEWER_SMS,
    BAND_MORE_SMS,
    BAND_OTHER_CARD,
    BAND_BLIND,
    BAND_SPLIT,
    BAND_SPLIT_BLIND,
    BAND_REQUEST_KIND_COUNT
};

/* A row of bands.csv. The field names are the column names. */
struct error_band {
    int64_t workload_family;     /* enum band_workload_family */
    int64_t request_kind;        /* enum band_request_kind */
    const char *captured_device; /* the CUDA device name */
    int64_t min_captured_sm_count;
    const char *card_name; /* the catalogue name */
    int64_t min_sm_count, max_sm_count;
    double error_pct;
    int64_t anchor_sm_count; /* of the points' one extra anchor; 0 if they use none */
};

enum { ERROR_BAND_REQUIRED_COLUMNS = 8 };

extern const struct param error_band_columns[];

struct error_band_table {
    VEC(struct error_band) rows;
};

/* Reads a file written by error_bands_write(). Returns an empty table if the file cannot be read;
 * predictions then have no band. */
struct error_band_table error_bands_read(struct arena *arena, const char *path);

/* Reads validate/bands.csv. */
struct error_band_table error_bands_read_bundled(struct arena *arena);

/* Returns the band of result->kernel_ns, or NAN if no band covers `request`. A result with extra
 * anchors gets the band of one of them if there is one, and otherwise that of the capture alone. */
double error_bands_find_pct(const struct error_band_table *bands,
                            const struct simulation_request *request,
                            const struct simulation_result *result);

/* As error_bands_find_pct(), for `request` co-running with `corunner_request`. */
double error_bands_find_split_pct(const struct error_band_table *bands,
                                  const struct simulation_request *request,
                                  const struct simulation_request *corunner_request,
                                  const struct simulation_result *result);

#endif
