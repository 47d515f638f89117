/* Scales the chip-wide rates that no data sheet gives from one card to another of a different size.
 * Within a generation, L2 consists of equal slices with a fixed number of bytes per cycle:
 *
 *     L2 rate = base rate x (L2 bytes x clock) / (base L2 bytes x base clock)
 *
 * The H100 SXM, H100 PCIe, H200 and GH200 agree with this within 6%. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sim/config/card_origin.h"

static bool has_l2(const struct card *card, const struct card *base)
{
    return card->l2.bytes && base->l2.bytes;
}

/* The L2 read rate is at least the DRAM rate, because all DRAM traffic passes through L2. */
static double compute_l2_read_factor(const struct card *card, const struct card *base)
{
    if (!has_l2(card, base))
        return card->dram.gbytes_per_s / base->dram.gbytes_per_s;
    return fmax((double)card->l2.bytes * card->sm.clock_mhz /
                    ((double)base->l2.bytes * base->sm.clock_mhz),
                fmin(card->dram.gbytes_per_s / base->l2.gbytes_per_s,
                     card->dram.gbytes_per_s / base->dram.gbytes_per_s));
}

static void scale_parameter(struct card_origin *origin, const struct card *base, size_t index,
                            double factor, const char *reason)
{
    const struct param *param = &card_params[index];
    double *value = (double *)((char *)&origin->card + param->offset);

    if (factor == 1)
        return;
    /* Round to four significant digits, because `warpstep cards` prints the value. */
    *value = strtod(arena_printf(origin->arena, "%.4g", *value * factor), nullptr);
    *value = fmin(fmax(*value, param->min), param->max);
    origin->sources[index] =
        arena_printf(origin->arena, "estimated: that of %s, scaled by %s", base->name, reason);
}

/* The unit suffix of a key determines how it scales, so new parameters need no entry here. */
static bool has_section_and_unit(const struct param *param, const char *section, const char *unit)
{
    return param->type == PARAM_DOUBLE && strncmp(param->key, section, strlen(section)) == 0 &&
           text_ends_with(param->key, unit);
}

void card_scale_rates(struct card_origin *origin, const struct card *base, const int *given_lines)
{
    const struct card *card = &origin->card;
    struct error unused;
    const size_t read_rate_index =
        (size_t)(param_find(card_params, "l2.gbytes_per_s", &unused) - card_params);

    if (!given_lines || !given_lines[read_rate_index])
        scale_parameter(origin, base, read_rate_index, compute_l2_read_factor(card, base),
                        has_l2(card, base) ? "L2 bytes x clock" : "the DRAM peak");
    for (size_t i = 0; i < card_param_count; i++) {
        const struct param *param = &card_params[i];

        if (i == read_rate_index || (given_lines && given_lines[i]))
            continue;
        if (has_section_and_unit(param, "l2.", "gbytes_per_s") ||
            has_section_and_unit(param, "atomics.", "_per_ns"))
            scale_parameter(origin, base, i, card->l2.gbytes_per_s / base->l2.gbytes_per_s,
                            "the L2 read rate");
        else if (has_section_and_unit(param, "atomics.", "_ns") && has_l2(card, base))
            scale_parameter(origin, base, i, base->sm.clock_mhz / card->sm.clock_mhz,
                            "the clock's period");
    }
}
