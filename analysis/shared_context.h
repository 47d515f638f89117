/* The state that requests for one trace share: its profile, and its anchor if it has one. */
#ifndef ANALYSIS_SHARED_CONTEXT_H
#define ANALYSIS_SHARED_CONTEXT_H

#include "sim/simulate.h"

struct shared_context {
    const struct simulation_request *first_request;
    const struct cancel_token *cancel_token; /* common to all of its requests; or NULL */
    struct arena *arena;                     /* the caller frees it */
    const struct trace_profile *profile;
    const struct anchor *anchor;
    const char *error_message; /* or NULL */
};

bool can_share_context(const struct simulation_request *a, const struct simulation_request *b);

/* Computes each context from its first_request, in parallel. */
void shared_context_prepare_all(struct shared_context *shared_contexts, size_t count,
                                int job_count);

#endif
