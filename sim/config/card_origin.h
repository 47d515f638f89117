/* The shared state of a loaded card and its copies. Internal to sim/config. */
#ifndef SIM_CONFIG_CARD_ORIGIN_H
#define SIM_CONFIG_CARD_ORIGIN_H

#include <stdatomic.h>

#include "base/os/mutex.h"
#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"

/* The host parameters of a trace's card. A trace with no device has the name "" and 0 SMs. */
struct cached_host {
    const char *device_name;
    int32_t sm_count;
    struct host_config host;
    const struct cached_host *next;
};

/* A card as loaded. Once a card points to the origin, only reference_count and host_cache
 * change. */
struct card_origin {
    struct arena *arena; /* owns the origin and everything that it points to */
    atomic_size_t reference_count;
    struct card card;
    const char **sources;            /* one per parameter; NULL until the parameter has a value */
    const char *catalogue_directory; /* or NULL */
    name_list device_names;
    const struct card *device_card; /* the card when `devices` was last given, or NULL */
    struct card_provenance provenance;
    bool is_user_calibrated; /* loaded from a calibrated file outside the catalogue */
    bool is_catalogue_entry; /* loaded from the catalogue, with no device applied */
    bool is_default;         /* loaded by card_open_default() */
    const struct cached_host *host_cache;
    struct mutex host_cache_lock; /* also guards allocation from `arena` */
};

/* Returns the path of a card's file. A relative path starts at `directory`, which is "" or ends in
 * a slash. */
const char *catalogue_find(const struct card_origin *origin, const char *directory,
                           const char *name_or_file, struct error *err);

/* Appends the path of each catalogue entry whose `devices` contains `device_name`. */
bool catalogue_find_device(struct arena *arena, const char *device_name, name_list *paths,
                           struct error *err);

/* Reads a file and the files that it extends into `origin`, and checks the result. */
bool card_file_read(struct card_origin *origin, const char *path, struct error *err);

/* Like card_file_read(), for `count` bytes of YAML. `name` replaces the path in errors. */
bool card_memory_read(struct card_origin *origin, const char *name, const char *bytes, size_t count,
                      struct error *err);

/* Whether `text`, which may be NULL, starts with measured:, documented: or estimated:. */
bool is_valid_source(const char *text);

/* Stores `value` or `[value, "source"]` in the origin's card. */
bool card_origin_read_value(struct card_origin *origin, const struct param *param,
                            const struct yaml_node *node, struct error *err);

/* Applies configs/rules/product-lines.yaml for `device_name`. Skips each parameter i for which
 * given_lines[i] is not 0; `given_lines` may be NULL. */
bool card_apply_product_lines(struct card_origin *origin, const char *device_name,
                              const int *given_lines, struct error *err);

/* Returns an origin with no parameter values, owned by `arena`. */
struct card_origin *card_origin_new(struct arena *arena);

/* Whether `path` is the file of a catalogue entry or an architecture. */
bool catalogue_contains_path(const struct card_origin *origin, const char *path);

/* Returns the directory of the catalogue's cards, with a final slash, or NULL. */
const char *catalogue_get_directory(struct arena *arena);

/* Opens the card for `device`, or the default card if that is NULL, with a copy of `model`. A
 * NULL `model` is loaded from its file. */
struct card *card_open_with_model(const struct device_properties *device,
                                  const struct model_constants *model, struct error *err);

/* Records that the user set the parameter explicitly. */
void card_mark_explicit(struct card *card, const struct param *param);

/* Records the current origin->card as the baseline for origin->devices. */
void card_origin_mark_device(struct card_origin *origin);

/* Returns `source` for use on another chip, where a measurement becomes an estimate. */
const char *downgrade_measured_source(struct arena *arena, const char *source);

/* Scales the chip-wide rates that origin->card inherited from `base`. Skips each parameter i for
 * which given_lines[i] is not 0; `given_lines` may be NULL. */
void card_scale_rates(struct card_origin *origin, const struct card *base, const int *given_lines);

/* Overrides the architecture's parameters in `origin` with the properties of `device`. */
bool card_apply_device(struct card_origin *origin, const struct device_properties *device,
                       struct error *err);

/* Returns the name of the architecture that the card for `device` extends. */
const char *find_device_architecture(struct arena *arena, const struct device_properties *device,
                                     struct error *err);

#endif
