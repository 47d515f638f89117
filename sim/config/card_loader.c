/* Reads a card's YAML, after the chain of files that it extends. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/os/file_system.h"
#include "base/text.h"
#include "sim/config/card_origin.h"
#include "traces/trace.h"

#define MEASURED_PREFIX "measured:"
#define SOURCE_NOT_GIVEN "estimated: not given"

enum { MAX_EXTENDS_DEPTH = 32 };

struct card_header {
    const char *name, *title, *extends, *checked_against;
    const struct yaml_node *devices;
};

static const struct param header_params[] = {
    PARAM(struct card_header, name, 1, 100, "for output; by default the file's name"),
    PARAM(struct card_header, title, 1, 100, "for people; by default the name"),
    PARAM(struct card_header, extends, 1, 4096, "a card, an architecture or a file"),
    PARAM(struct card_header, checked_against, 1, 300,
          "the timings that the card was compared with"),
    PARAM(struct card_header, devices, 0, 0, "what CUDA calls this card"),
    {},
};

struct card_file {
    struct card_origin *origin;
    const struct card_file *derived_file;
    const char *path;  /* or the name of a card in memory */
    const char *bytes; /* of a card in memory; NULL for a file */
    size_t byte_count;
    struct card_header header;
    bool extends_user_file;  /* false if the base is a catalogue file, or there is none */
    int *line_numbers;       /* the line of each parameter in this file; 0 if omitted */
    size_t last_param_index; /* of the key that was read last */
};

static bool has_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

const char *downgrade_measured_source(struct arena *arena, const char *source)
{
    if (!source || !has_prefix(source, MEASURED_PREFIX))
        return source;
    return arena_printf(arena, "estimated: measured on another chip:%s",
                        source + strlen(MEASURED_PREFIX));
}

void card_origin_mark_device(struct card_origin *origin)
{
    origin->device_card = arena_copy(origin->arena, &origin->card, 1, sizeof origin->card);
}

bool is_valid_source(const char *text)
{
    return text && (has_prefix(text, MEASURED_PREFIX) || has_prefix(text, "documented:") ||
                    has_prefix(text, "estimated:"));
}

bool card_origin_read_value(struct card_origin *origin, const struct param *param,
                            const struct yaml_node *node, struct error *err)
{
    const size_t index = (size_t)(param - card_params);

    if (node->kind == YAML_SCALAR) {
        origin->sources[index] = "estimated: no source given";
        return param_read(param, node, &origin->card, err);
    }
    if (node->kind != YAML_SEQUENCE || node->item_count != 2 ||
        !is_valid_source(node->items[1].text))
        return error_at(err, node->location,
                        "%s must be a value, or [value, \"source\"] with a quoted source that "
                        "starts measured:, documented: or estimated:",
                        param->key);
    origin->sources[index] = node->items[1].text;
    return param_read(param, &node->items[0], &origin->card, err);
}

static bool read_value(struct card_file *file, const char *key, const struct yaml_node *node,
                       struct error *err)
{
    const struct param *param = param_find_from(card_params, file->last_param_index, key, err);

    if (!param)
        return error_prefix_location(err, node->key_location);

    const size_t index = (size_t)(param - card_params);
    file->last_param_index = index;
    if (file->line_numbers[index])
        return error_at(err, node->key_location, "%s is repeated; it was given on line %d",
                        param->key, file->line_numbers[index]);
    file->line_numbers[index] = node->key_location.line_number;
    return card_origin_read_value(file->origin, param, node, err);
}

static bool is_section(const char *key)
{
    if (strchr(key, '.'))
        return false;
    for (const struct param *param = card_params; param->key; param++)
        if (*param->key == tolower((unsigned char)*key) && has_prefix(param->key, key) &&
            param->key[strlen(key)] == '.')
            return true;
    return false;
}

static bool read_section(struct card_file *file, const struct yaml_node *section, struct error *err)
{
    if (section->text && !*section->text)
        return true; /* an empty section: all of its lines are commented out */
    if (!yaml_expect(section, YAML_MAPPING, section->key, err))
        return false;
    for (size_t i = 0; i < section->item_count; i++) {
        const struct yaml_node *node = &section->items[i];
        const char *key = arena_printf(file->origin->arena, "%s.%s", section->key, node->key);

        if (!read_value(file, key, node, err))
            return false;
    }
    return true;
}

/* Whether `key` is a key of header_params, or a misspelling of one. */
static bool is_header_key(const char *key)
{
    if (strchr(key, '.') || is_section(key))
        return false;
    for (const struct param *param = header_params; param->key; param++)
        if (strcmp(key, param->key) == 0)
            return true;
    for (const struct param *param = header_params; param->key; param++)
        if (text_compute_edit_distance(key, param->key) < TEXT_DISTANCE_INFINITE)
            return true;
    return false;
}

static bool read_header(struct card_file *file, const struct yaml_node *root, struct error *err)
{
    VEC(struct yaml_node) items = {};
    struct yaml_node header = *root;

    for (size_t i = 0; i < root->item_count; i++)
        if (is_header_key(root->items[i].key))
            VEC_PUSH(file->origin->arena, &items, root->items[i]);
    header.items = items.items;
    header.item_count = items.count;
    return schema_read(header_params, &header, &file->header, err);
}

static bool read_values(struct card_file *file, const struct yaml_node *root, struct error *err)
{
    struct card_origin *origin = file->origin;

    file->line_numbers = ARENA_NEW(origin->arena, int, card_param_count);
    for (size_t i = 0; i < root->item_count; i++) {
        const struct yaml_node *node = &root->items[i];

        if (is_header_key(node->key))
            continue;
        if (!(is_section(node->key) ? read_section(file, node, err)
                                    : read_value(file, node->key, node, err)))
            return false;
    }
    return true;
}

static bool is_calibrated(const struct card_file *file)
{
    int measured_majority = 0;

    for (size_t i = 0; i < card_param_count; i++)
        if (file->line_numbers[i])
            measured_majority += has_prefix(file->origin->sources[i], MEASURED_PREFIX) ? 1 : -1;
    return file->header.devices && measured_majority > 0;
}

/* Adapts the parameters that `file` inherits from `base` to a new device. They stay unchanged if
 * the file only overrides parameters of the same device, or is calibrated, since calibration omits
 * the values that equal the base's. */
static void adapt_inherited_values(const struct card_file *file, const struct card *base,
                                   bool is_base_complete)
{
    struct card_origin *origin = file->origin;
    const bool is_new_device = file->header.devices && !origin->provenance.is_calibrated;

    for (size_t i = 0; i < card_param_count; i++)
        if (!file->line_numbers[i] &&
            (is_new_device || origin->card.chip.architecture != base->chip.architecture))
            origin->sources[i] = downgrade_measured_source(origin->arena, origin->sources[i]);
    if (is_base_complete && (is_new_device || (!origin->device_card && !file->header.devices)))
        card_scale_rates(origin, base, file->line_numbers);
}

/* Host values that the user wrote apply on any host. Host values from `calibrate` describe one
 * host. */
static void mark_user_values(const struct card_file *file)
{
    struct card_origin *origin = file->origin;

    origin->is_user_calibrated |= origin->provenance.is_calibrated;
    for (size_t i = 0; !origin->provenance.is_calibrated && i < card_param_count; i++)
        if (file->line_numbers[i])
            card_mark_explicit(&origin->card, &card_params[i]);
}

/* A file that names devices describes another board, whose memory may be larger than the base's. */
static void clear_inherited_capacity(const struct card_file *file)
{
    struct error unused;
    const ptrdiff_t index = param_find(card_params, "dram.bytes", &unused) - card_params;

    if (file->line_numbers[index] || !file->header.devices || file->header.devices->item_count == 0)
        return;
    file->origin->card.dram.bytes = 0;
    file->origin->sources[index] = SOURCE_NOT_GIVEN;
}

static bool check_complete(const struct card_file *file, struct error *err)
{
    enum { MAX_LISTED_KEYS = 5 };
    char list[ERROR_MESSAGE_BYTES / 4] = "";
    size_t missing_count = 0;

    for (size_t i = 0; i < card_param_count; i++)
        if (!file->origin->sources[i] && missing_count++ < MAX_LISTED_KEYS)
            text_append_word(list, sizeof list, card_params[i].key);
    if (missing_count)
        return error_set(err,
                         "%s: no value for %s%s (%zu missing); `extends` takes them from another "
                         "card or an architecture",
                         file->path, list, missing_count > MAX_LISTED_KEYS ? ", ..." : "",
                         missing_count);
    return card_check(&file->origin->card, err) || error_prefix(err, "%s", file->path);
}

static bool read_devices(struct card_file *file, struct error *err)
{
    const struct yaml_node *devices = file->header.devices;
    struct card_origin *origin = file->origin;
    /* Values that were written for another device, or by the user, take precedence. */
    const bool uses_product_lines = origin->device_names.count == 0 && !file->extends_user_file;

    if (!yaml_expect(devices, YAML_SEQUENCE, "devices", err))
        return false;
    origin->device_names = (name_list){};
    for (size_t i = 0; i < devices->item_count; i++) {
        if (!yaml_expect(&devices->items[i], YAML_SCALAR, "a device's name", err))
            return false;
        VEC_PUSH(origin->arena, &origin->device_names, devices->items[i].text);
    }
    if (uses_product_lines && devices->item_count &&
        !card_apply_product_lines(origin, origin->device_names.items[0], file->line_numbers, err))
        return false;
    card_origin_mark_device(origin);
    return check_complete(file, err);
}

static bool read_card_file(struct card_file *file, struct error *err);

static bool read_base_file(struct card_file *file, struct text_location location, struct error *err)
{
    struct arena *arena = file->origin->arena;
    struct card_file base = { .origin = file->origin, .derived_file = file };
    int depth = 0;

    base.path = catalogue_find(file->origin, file_get_directory(arena, file->path),
                               file->header.extends, err);
    if (!base.path)
        return error_prefix_location(err, location);
    file->extends_user_file = !catalogue_contains_path(file->origin, base.path);
    if (file->bytes && (file->extends_user_file || card_is_file_name(file->header.extends)))
        return error_at(err, location,
                        "extends is the file %.80s; a card in memory can extend only a "
                        "catalogue card or an architecture",
                        file->header.extends);
    for (const struct card_file *child = file; child; child = child->derived_file) {
        if (!child->bytes && file_is_same(child->path, base.path))
            return error_at(err, location, "extends forms a cycle, back to %s", child->path);
        if (++depth > MAX_EXTENDS_DEPTH)
            return error_at(err, location, "extends goes more than %d files deep",
                            MAX_EXTENDS_DEPTH);
    }
    if (!file_check_readable(base.path, err))
        return error_prefix_location(err, location);
    return read_card_file(&base, err);
}

/* A user's file that extends no other takes the tensor ratios that it omits from its
 * architecture. */
static bool inherit_tensor_types(const struct card_file *file, struct error *err)
{
    struct card_origin *origin = file->origin;
    const struct device_properties device = { .architecture =
                                                  (int32_t)origin->card.chip.architecture };
    const char *name = find_device_architecture(origin->arena, &device, err);
    struct card_file base = { .origin = card_origin_new(origin->arena) };

    base.path = name ? catalogue_find(origin, "", name, err) : nullptr;
    if (!base.path || !read_card_file(&base, err))
        return false;
    for (size_t i = 0; i < card_param_count; i++) {
        if (file->line_numbers[i] || !card_param_is_tensor_type(&card_params[i]))
            continue;
        card_copy_param(&origin->card, &base.origin->card, &card_params[i]);
        origin->sources[i] = downgrade_measured_source(origin->arena, base.origin->sources[i]);
    }
    return true;
}

static bool read_card_file(struct card_file *file, struct error *err)
{
    struct card_origin *origin = file->origin;
    const struct card_header *header = &file->header;
    const struct yaml_node *documents =
        file->bytes ? yaml_parse(origin->arena, file->path, file->bytes, file->byte_count, err)
                    : yaml_load(origin->arena, file->path, err);

    if (!documents)
        return false;
    if (documents->item_count != 1)
        return error_at(err, documents->location, "holds %zu YAML documents; a card is exactly one",
                        documents->item_count);

    const struct yaml_node *root = documents->items;
    if (!yaml_expect(root, YAML_MAPPING, "the card", err) || !read_header(file, root, err))
        return false;
    if (header->extends && !read_base_file(file, yaml_get(root, "extends")->location, err))
        return false;

    for (size_t i = 0; !header->extends && i < card_param_count; i++)
        origin->sources[i] = card_params[i].is_optional ? SOURCE_NOT_GIVEN : nullptr;

    const struct card base = origin->card;
    bool is_base_complete = true;
    for (size_t i = 0; i < card_param_count; i++)
        is_base_complete &= origin->sources[i] != nullptr;
    origin->card.name = header->name ? header->name : file_get_stem(origin->arena, file->path);
    origin->card.title = header->title ? header->title : origin->card.name;
    if (!read_values(file, root, err))
        return false;

    const bool is_user_file = file->bytes || !catalogue_contains_path(origin, file->path);
    if (is_user_file && !header->extends && !inherit_tensor_types(file, err))
        return false;
    origin->provenance = (struct card_provenance){ is_calibrated(file), header->checked_against };
    adapt_inherited_values(file, &base, is_base_complete);
    clear_inherited_capacity(file);
    if (is_user_file)
        mark_user_values(file);
    return !header->devices || read_devices(file, err);
}

bool card_file_read(struct card_origin *origin, const char *path, struct error *err)
{
    struct card_file file = { .origin = origin, .path = path };

    return (read_card_file(&file, err) && check_complete(&file, err)) ||
           file_explain_wrong_kind(path, FILE_KIND_CARD, "a card file", err);
}

bool card_memory_read(struct card_origin *origin, const char *name, const char *bytes, size_t count,
                      struct error *err)
{
    struct card_file file = {
        .origin = origin, .path = name, .bytes = count ? bytes : "", .byte_count = count
    };

    if (count > YAML_MAX_BYTES)
        error_set(err, "%s: larger than the limit of %d bytes", name, YAML_MAX_BYTES);
    else if (read_card_file(&file, err) && check_complete(&file, err))
        return true;

    const struct file_format *format =
        file_format_detect(file.bytes, MIN(count, (size_t)FILE_FORMAT_PREFIX_BYTES));
    if (format->kind > FILE_KIND_UNKNOWN_BINARY && format->kind != FILE_KIND_CARD)
        file_format_reject(format, name, "a card file", err);
    return false;
}
