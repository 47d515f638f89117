/* Attributes the speed-up between two cards to groups of parameters. The trace is simulated on
 * every hybrid that takes each group from one card or the other:
 *
 *     factor of a group = exp(its Shapley value for ln speed-up)
 *
 * so the factors multiply to the speed-up, and swapping the cards inverts each factor. Groups in
 * which the cards agree need no simulation. Either every hybrid is anchored or none is. */
#ifndef ANALYSIS_BOTTLENECK_ATTRIBUTION_H
#define ANALYSIS_BOTTLENECK_ATTRIBUTION_H

#include "analysis/batch.h"

enum parameter_group {
    PARAMETER_GROUP_SMS,
    PARAMETER_GROUP_CLOCK,
    PARAMETER_GROUP_BANDWIDTH,
    PARAMETER_GROUP_COALESCING,
    PARAMETER_GROUP_ARCHITECTURE,
    PARAMETER_GROUP_OTHER,
    PARAMETER_GROUP_COUNT
};

struct speedup_factor {
    const char *name, *description;
    bool has_difference;
    double factor;
    double isolated_factor; /* with only this group changed; NAN if that cannot run the trace */
};

enum { ENDPOINT_FROM, ENDPOINT_TO, ENDPOINT_COUNT };

struct attribution {
    struct sweep *sweep; /* its arena owns the attribution */
    struct simulation_request requests[ENDPOINT_COUNT];
    const struct simulation_result *results[ENDPOINT_COUNT];
    double speedup;
    struct speedup_factor factors[PARAMETER_GROUP_COUNT];
    VEC(const char *) notes;
};

/* Compares the card `from`, at its default SM count, with the request `to`, by kernel time or by
 * total time. Release the result with sweep_free(attribution->sweep). */
struct attribution *attribute_speedup(const struct simulation_request *to, const struct card *from,
                                      bool use_total_time, const struct sweep_options *options,
                                      struct error *err);

#endif
