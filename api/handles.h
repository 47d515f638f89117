/* A public handle is a pointer to the internal object, cast to an opaque type. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include <stdio.h>

#include "base/error.h"
#include "models/card.h"
#include "traces/capture/records/launch_filter.h"
#include "traces/trace.h"
#include "warpstep/warpstep.h"

static inline const struct trace *import_trace_handle(const ws_trace *trace)
{
    return (const struct trace *)trace;
}

static inline const struct card *import_card_handle(const ws_card *card)
{
    return (const struct card *)card;
}

static inline struct launch_filter import_launch_filter(const ws_choice *choice, int device)
{
    return (struct launch_filter){ choice->range,   choice->kernel, choice->profiled,
                                   choice->skipped, choice->most,   device };
}

/* Copies an internal error to `err`, unless that is NULL. Returns false. */
static inline bool export_error(ws_error *err, const struct error *cause)
{
    if (err)
        (void)snprintf(err->message, sizeof err->message, "%s", cause->message);
    return false;
}

/* Returns the handle of `trace`, and if that is NULL exports `cause`. */
static inline ws_trace *export_trace(struct trace *trace, const struct error *cause, ws_error *err)
{
    if (!trace)
        export_error(err, cause);
    return (ws_trace *)trace;
}

#endif
