/* Writes a timeline in the Trace Event Format, which Perfetto opens. The format has only processes
 * and threads, and Perfetto sorts processes by activity. Every track is therefore a thread of one
 * process, ordered identically by name, thread id and first event. */
#ifndef OUTPUT_CHROME_TRACE_H
#define OUTPUT_CHROME_TRACE_H

#include <stdio.h>
#include <warpstep/timeline.h>

#include "base/arena.h"

/* Writes one event per line. The caller checks `out` for write errors. */
void chrome_trace_write(struct arena *arena, const ws_trace *trace, const ws_timeline *timeline,
                        const char *title, FILE *out);

#endif
