/* Anchor runs: further timing runs of a capture, on other SM counts. The records of the run that
 * requested N SMs are in the subdirectory anchor-N of the capture's records. */
#ifndef TRACES_CAPTURE_RECORDS_ANCHOR_RUNS_H
#define TRACES_CAPTURE_RECORDS_ANCHOR_RUNS_H

#include "traces/capture/records/timing_run.h"

/* Sorted by device.granted_sm_count, which is unique and differs from the capture's. */
typedef VEC(struct timed_run) anchor_run_list;

const char *anchor_run_format_directory(struct arena *arena, const char *records_directory,
                                        int requested_sm_count);

/* Reads every anchor run in records_directory. The driver may round an SM count up, so a run is
 * skipped if it was granted the count of `capture` or of a run that requested fewer SMs. */
bool anchor_runs_read(struct arena *arena, const char *records_directory,
                      const struct timed_run *capture, anchor_run_list *runs, struct error *err);

#endif
