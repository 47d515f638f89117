#include "analysis/config_scaling.h"

#include <fnmatch.h>
#include <math.h>

#include "base/arithmetic.h"

bool param_matches_patterns(const char *const *patterns, const struct param *param)
{
    for (; patterns && *patterns; patterns++)
        if (fnmatch(*patterns, param->key, 0) == 0)
            return true;
    return false;
}

bool card_scale_params(struct card *card, const char *const *patterns, double factor,
                       struct error *err)
{
    for (const struct param *param = card_params; param->key; param++) {
        if (!param_matches_patterns(patterns, param))
            continue;

        const double value = MAX(card_get_param(card, param) * factor, param->min);
        if (!param_store(param, param->type == PARAM_INT ? ceil(value) : value, card, err))
            return false;
    }
    return true;
}

bool card_param_differs(const struct card *a, const struct card *b, const struct param *param)
{
    return card_get_param(a, param) != card_get_param(b, param);
}
