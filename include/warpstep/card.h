/* Cards: the catalogue, parameters, peak rates and occupancy. The rules of warpstep.h apply. */
#ifndef WARPSTEP_CARD_H
#define WARPSTEP_CARD_H

#include "warpstep/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A name from the catalogue, ignoring case, spaces and hyphens, or a YAML file. */
ws_card *ws_card_open(const char *name_or_file, ws_error *err);

/* Like ws_card_open() on a YAML file `name` that holds `count` bytes. The card can extend a
 * catalogue card or an architecture, but not a file. `name` appears in errors and gives the card's
 * default name. Neither `name` nor `bytes` is borrowed. `bytes` may be NULL if `count` is 0. */
ws_card *ws_card_open_memory(const char *name, const void *bytes, size_t count, ws_error *err);

/* The card that the trace was captured on, or the default card for a sketch or for NULL. */
ws_card *ws_card_of_trace(const ws_trace *trace, ws_error *err);

/* The copy is independent of the original. */
ws_card *ws_card_copy(const ws_card *card);
void ws_card_free(ws_card *card);

/* The catalogue's names. */
ws_strings *ws_card_names(ws_error *err);

/* False if the catalogue has no file for the card's compute capability. The card of a trace then
 * takes what CUDA does not report from the nearest one. */
bool ws_card_architecture_known(const ws_card *card);

/* Changes one parameter, such as "dram.gbytes_per_s". On failure the card is unchanged. */
bool ws_card_set(ws_card *card, const char *key, const char *value, ws_error *err);

typedef struct ws_card_info {
    const char *name;  /* "h100" */
    const char *title; /* "H100 SXM" */
    int architecture;  /* 90 for compute capability 9.0 */
    int sms, cores;
    double clock_mhz, fp32_gflops, fp64_gflops, advertised_gflops, dram_gbytes_per_s, watts;
    const char *basis;           /* "calibrated", "checked" or "data sheet" */
    const char *checked_against; /* the timings that it was compared with, or NULL */
} ws_card_info;

ws_card_info ws_card_describe(const ws_card *card);

typedef struct ws_parameter {
    const char *key, *help;
    const char *source; /* "measured: ...", "documented: ..." or "estimated: ..." */
    char value[128];
} ws_parameter;

/* Fills in the card's index-th parameter; false past the last. */
bool ws_card_parameter(const ws_card *card, size_t index, ws_parameter *parameter);

typedef struct ws_occupancy {
    int blocks_per_sm, warps_per_sm, max_warps_per_sm;
    const char *limiter; /* "blocks", "warps", "registers", "shared" or "barriers" */
} ws_occupancy;

/* Fails, naming the limit, if not even one such block fits. */
bool ws_occupancy_of(const ws_card *card, int64_t threads, int64_t registers, int64_t shared_bytes,
                     ws_occupancy *occupancy, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif
