#include "models/system/topology.h"

#include <math.h>

#include "base/arithmetic.h"

enum { SMS_PER_TPC = 2 };

static int64_t get_gpc_size(const struct card *card, int64_t gpc)
{
    const int64_t tpc_count =
        (card->topology.gpc_sms - card->topology.smallest_gpc_sms) / SMS_PER_TPC;

    return gpc == 0 ? card->topology.smallest_gpc_sms
                    : (tpc_count + gpc - 1) / (card->topology.gpcs - 1) * SMS_PER_TPC;
}

static int64_t count_chip_sms(const struct card *card)
{
    return card->topology.gpc_sms + card->topology.ungrouped_sms;
}

static int64_t count_clusters_per_chip(const struct card *card, int64_t cluster_size)
{
    int64_t cluster_count = 0;

    for (int64_t gpc = 0; gpc < card->topology.gpcs; gpc++)
        cluster_count += get_gpc_size(card, gpc) / cluster_size;
    return cluster_count;
}

static int64_t count_clusters(const struct card *card, int64_t cluster_size)
{
    if (!card->topology.gpcs || cluster_size <= SMS_PER_TPC)
        return card->chip.sms / cluster_size;

    const int64_t chip_sm_count = count_chip_sms(card);
    const int64_t clusters_per_chip = count_clusters_per_chip(card, cluster_size);
    return card->chip.sms / chip_sm_count * clusters_per_chip +
           MIN(card->chip.sms % chip_sm_count / cluster_size, clusters_per_chip);
}

/* The SMs that GPC `gpc` gives to a selection. Each round takes up to `step` SMs from each GPC in
 * turn. The ungrouped SMs, which belong to GPC 0, come after the first round of TPCs, or last. */
static int64_t count_selected_sms(const struct card *card, int64_t gpc)
{
    const bool is_packed = card->chip.sms % card->chip.sm_step == 0;
    const int64_t step = is_packed ? MAX(card->chip.sm_step, SMS_PER_TPC) : SMS_PER_TPC;
    const int64_t grouped_first_count =
        is_packed ? card->topology.gpc_sms : card->topology.gpcs * SMS_PER_TPC;
    const int64_t ungrouped_count =
        MIN(MAX(card->chip.sms - grouped_first_count, 0), card->topology.ungrouped_sms);
    int64_t selected_count = gpc == 0 ? ungrouped_count : 0;

    for (int64_t round = 0, remaining_count = card->chip.sms - ungrouped_count;
         remaining_count > 0 && round * step < card->topology.gpc_sms; round++)
        for (int64_t i = 0; i < card->topology.gpcs; i++) {
            const int64_t count =
                MIN(MIN(MAX(get_gpc_size(card, i) - round * step, 0), step), remaining_count);

            remaining_count -= count;
            selected_count += i == gpc ? count : 0;
        }
    return selected_count;
}

struct gpc_selection select_gpcs(const struct card *card)
{
    const double sm_count = (double)card->chip.sms;
    const double sm_gbytes_per_s = card->l1.read_bytes_per_cycle * card->sm.clock_mhz / 1000;
    const double gpc_gbytes_per_s = card->topology.gpc_read_fraction > 0
                                        ? card->topology.gpc_read_fraction * card->l2.gbytes_per_s
                                        : INFINITY;
    double gpc_count = 0, max_sm_count = 0, total_gbytes_per_s = 0;

    if (!card->topology.gpcs)
        return (struct gpc_selection){ sm_count, INFINITY, INFINITY };
    if (card->chip.sms >= count_chip_sms(card))
        return (struct gpc_selection){ (double)count_chip_sms(card) / (double)card->topology.gpcs,
                                       INFINITY, INFINITY };
    for (int64_t gpc = 0; gpc < card->topology.gpcs; gpc++) {
        const double count = (double)count_selected_sms(card, gpc);

        gpc_count += count > 0;
        max_sm_count = MAX(max_sm_count, count);
        total_gbytes_per_s += MIN(count * sm_gbytes_per_s, gpc_gbytes_per_s);
    }
    if (max_sm_count * sm_gbytes_per_s <= gpc_gbytes_per_s)
        return (struct gpc_selection){ sm_count / gpc_count, INFINITY, INFINITY };
    return (struct gpc_selection){ sm_count / gpc_count, total_gbytes_per_s,
                                   gpc_gbytes_per_s * sm_count / max_sm_count };
}

double compute_l2_read_gbytes_per_s(const struct card *card, double wave_count)
{
    const struct gpc_selection selection = select_gpcs(card);
    const double last_wave_fraction = 1 / MAX(wave_count, 1.0);

    return 1 /
           ((1 - last_wave_fraction) / MIN(selection.total_gbytes_per_s, card->l2.gbytes_per_s) +
            last_wave_fraction / MIN(selection.last_wave_gbytes_per_s, card->l2.gbytes_per_s));
}

int64_t count_cluster_sms(const struct card *card, int64_t cluster_size)
{
    const int64_t cluster_count = cluster_size ? count_clusters(card, cluster_size) : 0;

    return cluster_count ? cluster_count * cluster_size : card->chip.sms;
}
