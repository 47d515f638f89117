/* The coalescer: converts the addresses of a warp's lanes into memory transactions.
 *
 *     bytes = SECTOR_BYTES x distinct sectors, in one transaction per distinct line
 *
 * Capability 1.x coalesces each half-warp separately, by the rules of the CUDA Programming Guide.
 * The cost also includes the conflicts of models/memory/bank_conflicts.h. */
#ifndef MODELS_MEMORY_COALESCER_H
#define MODELS_MEMORY_COALESCER_H

#include "models/card.h"
#include "traces/trace.h"

struct request_cost {
    double lane_count;         /* active lanes */
    double wavefront_count;    /* through the banks; for constant memory, distinct addresses */
    double line_count;         /* distinct lines, or half-warp transactions */
    double tag_lookup_count;   /* line_count, plus lookups lost to tag bank conflicts */
    double bytes;              /* transferred, in whole sectors */
    double used_bytes;         /* requested by at least one lane */
    double partial_line_count; /* line_count if the lanes do not cover their sectors, else 0 */
    double serial_ns;          /* for writes: L2 time if all of the lines were the same line */
};

struct request_cost coalescer_compute_cost(const struct card *card,
                                           const struct instruction *instruction,
                                           enum memory_space space,
                                           const struct warp_request *request);

enum { ANY_LANE_BUCKET = LANE_BUCKET_COUNT };

/* Returns the weighted mean over the profile's requests in `lane_bucket`, or over all of its
 * requests if that bucket is empty. */
struct request_cost coalescer_compute_mean_cost(const struct card *card,
                                                const struct instruction *instruction,
                                                const struct memory_profile *profile,
                                                uint32_t lane_bucket);

#endif
