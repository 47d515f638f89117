/* Resolves a card's name, title or device name to its file. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "base/os/file_system.h"
#include "base/text.h"
#include "sim/config/card_origin.h"
#include "sim/config/model_loader.h"

#define CARD_DIRECTORY "configs"
#define ARCHITECTURE_SUBDIRECTORY "architectures"
#define ARCHITECTURE_DIRECTORY CARD_DIRECTORY "/" ARCHITECTURE_SUBDIRECTORY
#define CARD_SUFFIX ".yaml"

/* Appends the names of the card files in `relative_path`, which excludes the model constants. */
static bool list_card_files(struct arena *arena, const char *relative_path, name_list *names,
                            struct error *err)
{
    size_t card_count = 0;

    if (!data_list_files(arena, relative_path, CARD_SUFFIX, names, err))
        return false;
    VEC_FOR_EACH (name, names)
        if (strcmp(*name, MODEL_FILE_STEM) != 0)
            names->items[card_count++] = *name;
    names->count = card_count;
    return true;
}

bool catalogue_list_cards(struct arena *arena, name_list *names, struct error *err)
{
    return list_card_files(arena, CARD_DIRECTORY, names, err);
}

bool catalogue_list_architectures(struct arena *arena, name_list *names, struct error *err)
{
    return list_card_files(arena, ARCHITECTURE_DIRECTORY, names, err);
}

struct catalogue_entry {
    const char *name, *path;
};

struct catalogue {
    struct arena *arena;
    VEC(struct catalogue_entry) entries;
};

static bool add_entries(struct catalogue *catalogue, const char *relative_path, struct error *err)
{
    struct arena *arena = catalogue->arena;
    const char *directory = data_get_path(arena, relative_path, err);
    name_list names = {};

    if (!directory || !list_card_files(arena, relative_path, &names, err))
        return false;
    VEC_FOR_EACH (name, &names) {
        const char *path = arena_printf(arena, "%s/%s" CARD_SUFFIX, directory, *name);

        VEC_PUSH(arena, &catalogue->entries, (struct catalogue_entry){ *name, path });
    }
    return true;
}

/* Returns the value of a top-level key in the entry's file, or NULL. Errors in the file are
 * reported only when that card is opened, so that one invalid file does not hide the others. */
static const struct yaml_node *read_entry_key(struct arena *arena,
                                              const struct catalogue_entry *entry, const char *key)
{
    struct error ignored;
    const struct yaml_node *documents = yaml_load(arena, entry->path, &ignored);

    return documents && documents->item_count ? yaml_get(documents->items, key) : nullptr;
}

/* Converts to lower case, and removes spaces, hyphens and underscores. */
static const char *normalize_name(struct arena *arena, const char *name)
{
    char *normalized = arena_alloc(arena, strlen(name) + 1, 1);

    for (char *next = normalized; *name; name++)
        if (!strchr(" -_", *name))
            *next++ = (char)tolower((unsigned char)*name);
    return normalized;
}

/* Whether `node` is `normalized_name`, or a list that contains it. */
static bool contains_name(struct arena *arena, const struct yaml_node *node,
                          const char *normalized_name)
{
    if (node && node->text)
        return strcmp(normalize_name(arena, node->text), normalized_name) == 0;
    for (size_t i = 0; node && i < node->item_count; i++)
        if (contains_name(arena, &node->items[i], normalized_name))
            return true;
    return false;
}

static const struct catalogue_entry *find_entry(const struct catalogue *catalogue,
                                                const char *normalized_name)
{
    struct arena *arena = catalogue->arena;

    VEC_FOR_EACH (entry, &catalogue->entries)
        if (strcmp(normalize_name(arena, entry->name), normalized_name) == 0)
            return entry;
    VEC_FOR_EACH (entry, &catalogue->entries)
        if (contains_name(arena, read_entry_key(arena, entry, "title"), normalized_name) ||
            contains_name(arena, read_entry_key(arena, entry, "devices"), normalized_name))
            return entry;
    return nullptr;
}

static void report_unknown_card(const struct catalogue *catalogue, const char *name,
                                struct error *err)
{
    const char *requested = normalize_name(catalogue->arena, name);
    char suggestions[ERROR_MESSAGE_BYTES / 4] = "";

    VEC_FOR_EACH (entry, &catalogue->entries)
        if (text_is_similar(requested, normalize_name(catalogue->arena, entry->name)))
            text_append_word(suggestions, sizeof suggestions, entry->name);
    error_set(err,
              "unknown card '%.80s'%s%s%s; give a .yaml file or a name that `warpstep cards` lists",
              name, *suggestions ? " (near: " : "", suggestions, *suggestions ? ")" : "");
}

bool card_is_file_name(const char *name)
{
    const char *dot = strrchr(name, '.');

    return strchr(name, '/') ||
           (dot && (!strcasecmp(dot, CARD_SUFFIX) || !strcasecmp(dot, ".yml")));
}

/* Returns the path of the entry whose file has exactly this stem, or NULL. Lists no directory. */
static const char *find_entry_file(const struct card_origin *origin, const char *stem)
{
    static const char *const subdirectories[] = { "", ARCHITECTURE_SUBDIRECTORY "/" };

    if (!origin->catalogue_directory || *stem == '\0' || *stem == '.' ||
        strcmp(stem, MODEL_FILE_STEM) == 0)
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(subdirectories); i++) {
        const char *path = arena_printf(origin->arena, "%s%s%s" CARD_SUFFIX,
                                        origin->catalogue_directory, subdirectories[i], stem);

        if (file_exists(path))
            return path;
    }
    return nullptr;
}

const char *catalogue_find(const struct card_origin *origin, const char *directory,
                           const char *name_or_file, struct error *err)
{
    struct arena *arena = origin->arena;
    const char *path =
        arena_printf(arena, "%s%s", *name_or_file == '/' ? "" : directory, name_or_file);
    struct catalogue catalogue = { .arena = arena };

    if (card_is_file_name(name_or_file))
        return path;

    const char *entry_path = find_entry_file(origin, name_or_file);
    if (entry_path)
        return entry_path;
    if (!add_entries(&catalogue, CARD_DIRECTORY, err) ||
        !add_entries(&catalogue, ARCHITECTURE_DIRECTORY, err))
        return nullptr;

    const struct catalogue_entry *entry =
        find_entry(&catalogue, normalize_name(arena, name_or_file));
    if (entry)
        return entry->path;
    if (*name_or_file && file_exists(path))
        return path;
    report_unknown_card(&catalogue, name_or_file, err);
    return nullptr;
}

const char *catalogue_get_directory(struct arena *arena)
{
    struct error ignored;

    return data_get_path(arena, CARD_DIRECTORY "/", &ignored);
}

bool catalogue_contains_path(const struct card_origin *origin, const char *path)
{
    return origin->catalogue_directory && text_starts_with(path, origin->catalogue_directory);
}

bool catalogue_find_device(struct arena *arena, const char *device_name, name_list *paths,
                           struct error *err)
{
    struct catalogue catalogue = { .arena = arena };

    if (!add_entries(&catalogue, CARD_DIRECTORY, err))
        return false;
    VEC_FOR_EACH (entry, &catalogue.entries)
        if (contains_name(arena, read_entry_key(arena, entry, "devices"),
                          normalize_name(arena, device_name)))
            VEC_PUSH(arena, paths, entry->path);
    return true;
}
