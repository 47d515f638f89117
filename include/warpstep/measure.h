/* Timing programs and calibrating a card on this machine's GPU. The rules of warpstep.h apply. */
#ifndef WARPSTEP_MEASURE_H
#define WARPSTEP_MEASURE_H

#include "warpstep/capture.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ws_measured_run {
    const char *name, *card;
    int64_t size; /* -1 for none */
    int requested_sms, observed_sms, repeat;
    bool is_new; /* if false, the run was stored already and has no time or observed SMs */
    double kernel_us;
} ws_measured_run;

typedef struct ws_measure_options {
    const char *database, *name;
    /* Ends in NULL. {size} in an argument becomes each size in turn. An argument {sizes} becomes
     * all of them, for a program that launches one kernel for each. */
    const char *const *command;
    const char *shown_command; /* stored instead of `command`; or NULL */
    const int64_t *sms, *sizes;
    size_t sm_count, size_count; /* 0: the whole card; no size */
    int repeats;
    void (*progress)(void *context, const ws_measured_run *run); /* may be NULL */
    void *context;
    ws_choice choice;
} ws_measure_options;

/* Times a program on this machine's GPU. Runs that the database already has are skipped. */
bool ws_measure(const ws_measure_options *options, ws_error *err);

/* Times reference workloads: the one in options->name, those of `set`, or by default the CUDA
 * programs. `command` and `sizes` are ignored, and an sm_count of 0 selects the default SM counts.
 */
bool ws_measure_reference(const ws_measure_options *options, const char *set, ws_error *err);

/* Writes a database's runs as CSV, which ws_validate() also reads. Needs no GPU. */
bool ws_measurements_export(const char *database, const char *path, ws_error *err);

/* Runs the microbenchmarks on this machine's GPU, and writes its card file. `path` is replaced only
 * if the new file loads. */
bool ws_calibrate(const char *path, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif
