#include "analysis/shared_context.h"

#include <string.h>

#include "base/os/parallel.h"

static bool is_anchored(const struct simulation_request *request)
{
    return !request->is_blind && !request->has_blind_kernels &&
           can_anchor_trace(request->trace, request->card);
}

static bool is_same_pattern(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool can_share_context(const struct simulation_request *a, const struct simulation_request *b)
{
    return a->trace == b->trace && is_anchored(a) == is_anchored(b) &&
           (!is_anchored(a) ||
            (a->is_exact == b->is_exact && a->has_exact_clocks == b->has_exact_clocks &&
             a->ignores_extra_anchors == b->ignores_extra_anchors &&
             is_same_pattern(a->kernel_pattern, b->kernel_pattern) &&
             is_same_pattern(a->range_pattern, b->range_pattern) &&
             a->cancel_token == b->cancel_token && can_share_anchor(a->trace, a->card, b->card)));
}

static void prepare_context(void *context, size_t index, [[maybe_unused]] int worker)
{
    struct shared_context *shared_context = (struct shared_context *)context + index;
    const struct simulation_request *request = shared_context->first_request;
    struct cancel_token linked_token;
    /* Requests share an anchor only if they have the same token, but share a profile regardless. */
    const struct cancel_token *cancel_token =
        cancel_token_link(&linked_token, shared_context->cancel_token,
                          is_anchored(request) ? request->cancel_token : nullptr);
    struct error err;

    shared_context->arena = arena_new();
    if (cancel_token_is_set(cancel_token)) {
        shared_context->error_message = CANCELLED_MESSAGE;
        return;
    }
    shared_context->profile = trace_profile_new(shared_context->arena, request->trace);
    if (!is_anchored(request))
        return;

    const struct anchor_options options = { request->is_exact,
                                            request->ignores_extra_anchors,
                                            request->has_exact_clocks,
                                            cancel_token,
                                            find_selected_launches(shared_context->arena, request),
                                            request->shared_estimates };
    shared_context->anchor =
        anchor_new(shared_context->arena, shared_context->profile, request->card, &options, &err);
    if (!shared_context->anchor)
        shared_context->error_message =
            cancel_token_is_set(cancel_token)
                ? CANCELLED_MESSAGE
                : arena_printf(shared_context->arena, "%s: replaying it as captured: %s",
                               request->trace->name, err.message);
}

void shared_context_prepare_all(struct shared_context *shared_contexts, size_t count, int job_count)
{
    parallel_for(count, parallel_count_workers(job_count, count), prepare_context, shared_contexts);
}
