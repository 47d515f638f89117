/* Scales the card parameters whose keys match a list of patterns, such as "l2.*gbytes_per_s". The
 * list ends in NULL. */
#ifndef ANALYSIS_CONFIG_SCALING_H
#define ANALYSIS_CONFIG_SCALING_H

#include "sim/config/parameter_table.h"

#define KEY_PATTERNS(...) ((const char *const[]){ __VA_ARGS__, nullptr })

/* `patterns` may be NULL, which matches nothing. */
bool param_matches_patterns(const char *const *patterns, const struct param *param);

/* Multiplies each matching parameter by `factor`. Integers round up, and values are clamped to the
 * parameter's minimum. Fails if a value exceeds its maximum. Does not call card_check(). */
bool card_scale_params(struct card *card, const char *const *patterns, double factor,
                       struct error *err);

bool card_param_differs(const struct card *a, const struct card *b, const struct param *param);

#endif
