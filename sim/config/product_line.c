/* The rates in which a product line, such as GeForce, differs from its architecture's file. CUDA
 * reports none of them, so they are selected by the device's name. */
#include <fnmatch.h>
#include <string.h>

#include "base/os/file_system.h"
#include "sim/config/card_origin.h"

#define NAMES_KEY "names"
#define ARCHITECTURES_KEY "architectures"

/* Whether one of the wildcard patterns in the sequence matches the text. */
static bool match_any_pattern(const struct yaml_node *patterns, const char *text)
{
    for (size_t i = 0; patterns && i < patterns->item_count; i++)
        if (patterns->items[i].text && fnmatch(patterns->items[i].text, text, 0) == 0)
            return true;
    return false;
}

static bool apply_values(struct card_origin *origin, const struct yaml_node *product_line,
                         const int *given_lines, struct error *err)
{
    for (size_t i = 0; i < product_line->item_count; i++) {
        const struct yaml_node *node = &product_line->items[i];

        if (strcmp(node->key, NAMES_KEY) == 0 || strcmp(node->key, ARCHITECTURES_KEY) == 0)
            continue;

        const struct param *param = param_find(card_params, node->key, err);
        if (!param)
            return error_prefix_location(err, node->key_location);
        if (!(given_lines && given_lines[param - card_params]) &&
            !card_origin_read_value(origin, param, node, err))
            return false;
    }
    return true;
}

bool card_apply_product_lines(struct card_origin *origin, const char *device_name,
                              const int *given_lines, struct error *err)
{
    const char *path = data_get_path(origin->arena, "configs/rules/product-lines.yaml", err);
    const char *architecture =
        arena_printf(origin->arena, "%d", (int)origin->card.chip.architecture);

    /* A user's catalogue in $WARPSTEP_HOME need not have the file. */
    if (path && !file_exists(path))
        return true;

    const struct yaml_node *documents = path ? yaml_load(origin->arena, path, err) : nullptr;
    for (size_t i = 0; documents && i < documents->item_count; i++) {
        const struct yaml_node *product_line = &documents->items[i];

        if (!yaml_expect(product_line, YAML_MAPPING, "a product line", err))
            return false;
        if (match_any_pattern(yaml_get(product_line, NAMES_KEY), device_name) &&
            match_any_pattern(yaml_get(product_line, ARCHITECTURES_KEY), architecture) &&
            !apply_values(origin, product_line, given_lines, err))
            return false;
    }
    return documents != nullptr;
}
