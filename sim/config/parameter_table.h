/* The parameters of a card. A new parameter is a field of struct card, a row of card_params, and a
 * line in each architecture file that extends no other. */
#ifndef SIM_CONFIG_PARAMETER_TABLE_H
#define SIM_CONFIG_PARAMETER_TABLE_H

#include "base/schema.h"
#include "models/card.h"

enum { CARD_MAX_SMS = 4096, CARD_MAX_SCHEDULERS = 8, CARD_MAX_WARPS_PER_SCHEDULER = 64 };

extern const struct param card_params[];
extern const size_t card_param_count;

double card_get_param(const struct card *card, const struct param *param);
void card_copy_param(struct card *target, const struct card *source, const struct param *param);

/* Whether `param` is the tensor cores' rate for one data type. */
bool card_param_is_tensor_type(const struct param *param);

/* Checks the constraints between fields. The models assume these and the ranges in card_params. */
bool card_check(const struct card *card, struct error *err);

#endif
