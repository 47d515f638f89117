/* Opens, copies, modifies and frees cards. */
#include <stdlib.h>
#include <string.h>

#include "sim/config/card_origin.h"
#include "sim/config/model_loader.h"
#include "traces/trace.h"

struct card *card_copy(const struct card *card)
{
    struct card *copy = malloc(sizeof *copy);

    if (!copy)
        abort();
    *copy = *card;
    atomic_fetch_add(&copy->origin->reference_count, 1);
    return copy;
}

void card_free(struct card *card)
{
    if (card && atomic_fetch_sub(&card->origin->reference_count, 1) == 1)
        arena_free(card->origin->arena);
    free(card);
}

struct card_origin *card_origin_new(struct arena *arena)
{
    struct card_origin *origin = ARENA_NEW(arena, struct card_origin, 1);

    origin->arena = arena;
    origin->host_cache_lock = MUTEX_INITIALIZER;
    origin->card.origin = origin;
    origin->catalogue_directory = catalogue_get_directory(arena);
    origin->sources = ARENA_NEW(arena, const char *, card_param_count);
    return origin;
}

/* If `device` is not NULL, `name_or_file` is the architecture to which its properties are
 * applied. A NULL `model` is loaded from its file. */
static struct card *load_card(const char *name_or_file, const struct device_properties *device,
                              const struct model_constants *model, struct error *err)
{
    struct arena *arena = arena_new();
    struct card_origin *origin = card_origin_new(arena);
    const char *path = catalogue_find(origin, "", name_or_file, err);

    if (model)
        origin->card.model = *model;
    if (path && (model || model_constants_load(&origin->card.model, err)) &&
        card_file_read(origin, path, err) && (!device || card_apply_device(origin, device, err))) {
        origin->is_catalogue_entry = !device && catalogue_contains_path(origin, path);
        return card_copy(&origin->card);
    }
    arena_free(arena);
    return nullptr;
}

struct card *card_open(const char *name_or_file, struct error *err)
{
    return load_card(name_or_file, nullptr, nullptr, err);
}

struct card *card_open_memory(const char *name, const char *bytes, size_t count, struct error *err)
{
    struct arena *arena = arena_new();
    struct card_origin *origin = card_origin_new(arena);

    if (model_constants_load(&origin->card.model, err) &&
        card_memory_read(origin, name, bytes, count, err))
        return card_copy(&origin->card);
    arena_free(arena);
    return nullptr;
}

static const char *read_default_name(struct arena *arena, struct error *err)
{
    const char *path = data_get_path(arena, "configs/default", err);
    const struct yaml_node *documents = path ? yaml_load(arena, path, err) : nullptr;

    if (documents && documents->item_count == 1 && documents->items->text)
        return documents->items->text;
    if (documents)
        error_at(err, documents->location, "expected the name of one card");
    return nullptr;
}

static struct card *open_default(struct arena *arena, const struct model_constants *model,
                                 struct error *err)
{
    const char *name = read_default_name(arena, err);
    struct card *card = name ? load_card(name, nullptr, model, err) : nullptr;

    if (card)
        card->origin->is_default = true;
    return card;
}

static struct card *open_device(struct arena *arena, const struct device_properties *device,
                                const struct model_constants *model, struct error *err)
{
    name_list paths = {};

    if (!catalogue_find_device(arena, device->name, &paths, err))
        return nullptr;
    VEC_FOR_EACH (path, &paths) {
        struct card *card = load_card(*path, nullptr, model, err);

        if (!card || card_matches_device(card, device))
            return card;
        card_free(card);
    }

    const char *architecture = find_device_architecture(arena, device, err);
    return architecture ? load_card(architecture, device, model, err) : nullptr;
}

struct card *card_open_with_model(const struct device_properties *device,
                                  const struct model_constants *model, struct error *err)
{
    struct arena *arena = arena_new();
    struct card *card =
        device ? open_device(arena, device, model, err) : open_default(arena, model, err);

    arena_free(arena);
    return card;
}

struct card *card_open_default(struct error *err)
{
    return card_open_with_model(nullptr, nullptr, err);
}

struct card *card_open_for_device(const struct device_properties *device, struct error *err)
{
    return card_open_with_model(device, nullptr, err);
}

bool card_set(struct card *card, const char *key, const char *value, struct error *err)
{
    const struct param *param = param_find(card_params, key, err);
    struct card changed = *card;

    if (!param || !param_parse(param, value, &changed, err) || !card_check(&changed, err))
        return false;
    *card = changed;
    card_mark_explicit(card, param);
    return true;
}

const struct card *card_get_baseline(const struct card *card)
{
    const struct card_origin *origin = card->origin;

    return origin->device_card ? origin->device_card : &origin->card;
}

const struct card *card_get_catalogue_entry(const struct card *card)
{
    return card->origin->is_catalogue_entry ? &card->origin->card : nullptr;
}

bool card_matches_device(const struct card *card, const struct device_properties *device)
{
    /* One name can cover boards with different numbers of SMs. */
    if (!device || device->sm_count != card_get_baseline(card)->chip.sms)
        return false;
    VEC_FOR_EACH (name, &card->origin->device_names)
        if (strcmp(*name, device->name) == 0)
            return true;
    return false;
}

const char *card_get_source(const struct card *card, size_t index)
{
    char current[64];
    char loaded[sizeof current];

    param_format(&card_params[index], card, current, sizeof current);
    param_format(&card_params[index], &card->origin->card, loaded, sizeof loaded);
    return strcmp(current, loaded) == 0 ? card->origin->sources[index]
                                        : "estimated: set for this run";
}

struct card_provenance card_get_provenance(const struct card *card)
{
    return card->origin->provenance;
}
