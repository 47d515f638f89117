/* The card catalogue: opens and modifies cards, whose files docs/cards.md describes. Functions that
 * return a card to free return NULL on failure. A struct copy of a card is valid for every function
 * here except card_free(), until the original is freed. */
#ifndef SIM_CONFIG_CATALOGUE_H
#define SIM_CONFIG_CATALOGUE_H

#include "base/error.h"
#include "base/os/data_directory.h"
#include "models/card.h"

struct device_properties;

/* `name_or_file` is a path, or the name of a catalogue entry or an architecture. */
struct card *card_open(const char *name_or_file, struct error *err);

/* Opens a card from `count` bytes of YAML, which can extend a catalogue entry or an architecture
 * but not a file. `name` replaces the path in errors. Borrows neither `name` nor `bytes`. */
struct card *card_open_memory(const char *name, const char *bytes, size_t count, struct error *err);

/* Whether card_open() treats `name` as a path, without searching the catalogue. */
bool card_is_file_name(const char *name);

/* Opens the card that configs/default names. */
struct card *card_open_default(struct error *err);

/* Opens the catalogue's entry for `device`, or else its architecture with its properties
 * applied. */
struct card *card_open_for_device(const struct device_properties *device, struct error *err);

struct card *card_copy(const struct card *card);
void card_free(struct card *card); /* accepts NULL */

/* Changes one parameter, such as "dram.gbytes_per_s". On failure the card is unchanged. */
bool card_set(struct card *card, const char *key, const char *value, struct error *err);

/* Returns the card without overrides, on which a replay is anchored. Overrides come from card_set()
 * and from files that extend the file that lists `devices`. Copies of a card return the same
 * pointer. */
const struct card *card_get_baseline(const struct card *card);

/* Returns the catalogue entry that the card was opened as, before any card_set(); NULL for a user's
 * file or a device outside the catalogue. */
const struct card *card_get_catalogue_entry(const struct card *card);

/* Whether card_get_baseline() describes `device`, which may be NULL. */
bool card_matches_device(const struct card *card, const struct device_properties *device);

/* Replaces the card's host.* values by those of the card for `device`, or of the default card if
 * `device` is NULL. Keeps values from card_set() or from a user's uncalibrated file, and the rate
 * of a different host link. Later calls on the card or its copies change nothing. */
void card_adopt_trace_host(struct card *card, const struct device_properties *device);

/* Gets the host.* values of the card for `device`, or of the default card if `device` is NULL, and
 * caches them in `cache_owner`. Returns false if that card cannot be opened. */
bool card_get_trace_host(const struct card *cache_owner, const struct device_properties *device,
                         struct host_config *host);

/* Makes card_adopt_trace_host() keep every host.* value: for a comparison with times that were
 * measured in this card's own machine. */
void card_keep_host(struct card *card);

/* Returns the source of the value of card_params[index]. */
const char *card_get_source(const struct card *card, size_t index);

/* The evidence for a card as a whole. Neither field is inherited through `extends`. */
struct card_provenance {
    bool is_calibrated;            /* the file names a device, and most values are measured */
    const char *validation_source; /* the timings that the card was compared with, or NULL */
};

struct card_provenance card_get_provenance(const struct card *card);

/* Append the names of the catalogue's cards, or of its architectures, to `names`. */
bool catalogue_list_cards(struct arena *arena, name_list *names, struct error *err);
bool catalogue_list_architectures(struct arena *arena, name_list *names, struct error *err);

#endif
