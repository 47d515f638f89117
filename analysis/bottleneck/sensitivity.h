/* Sensitivity analysis: cards with one resource doubled, or one delay halved.
 *
 *     speed-up = time on the card / time on the scaled card */
#ifndef ANALYSIS_BOTTLENECK_SENSITIVITY_H
#define ANALYSIS_BOTTLENECK_SENSITIVITY_H

#include "base/error.h"
#include "models/card.h"

enum scaled_resource {
    SENSITIVITY_SMS,
    SENSITIVITY_CLOCK,
    SENSITIVITY_CORES,
    SENSITIVITY_OCCUPANCY,
    SENSITIVITY_L1,
    SENSITIVITY_L2,
    SENSITIVITY_L2_SIZE,
    SENSITIVITY_DRAM,
    SENSITIVITY_LATENCY,
    SENSITIVITY_ATOMICS,
    SENSITIVITY_LAUNCH,
    SENSITIVITY_HOST_LINK,
    SENSITIVITY_COUNT
};

const char *sensitivity_get_name(enum scaled_resource resource);
const char *sensitivity_get_description(const struct card *card,
                                        /* such as "twice the SMs" */
                                        enum scaled_resource resource);

/* Whether the card has `resource`. */
bool sensitivity_is_applicable(const struct card *card, enum scaled_resource resource);

/* Fails if a scaled parameter is out of range. */
bool sensitivity_scale_card(struct card *card, enum scaled_resource resource, struct error *err);

/* Wider pipes also invalidate the compiler's stall counts, which changes the time by itself. This
 * widens the pipes negligibly, to give the baseline for SENSITIVITY_CORES. */
void sensitivity_make_control_card(struct card *card);

#endif
