#include "base/schema.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "base/text.h"

enum { NUMBER_BYTES = 32, LIST_BYTES = 400 };

/* Even indices mean false, and odd indices true. */
static const char *const boolean_words[] = { "false", "true", "no", "yes",  "off",
                                             "on",    "0",    "1",  nullptr };

static void *get_field_address(const struct param *param, const void *object)
{
    return (char *)object + param->offset;
}

static const char *get_last_key_component(const char *key)
{
    const char *dot = strrchr(key, '.');

    return dot ? dot + 1 : key;
}

/* A prefix of known_key, or a key with a wrong or missing section, also counts as a near match. */
static int compute_key_distance(const char *key, const char *known_key)
{
    if (strcasecmp(get_last_key_component(key), get_last_key_component(known_key)) == 0)
        return MIN(2, text_compute_edit_distance(key, known_key));
    if (strlen(key) >= 3 && strncasecmp(key, known_key, strlen(key)) == 0)
        return 1;
    return text_compute_edit_distance(key, known_key);
}

static void suggest_keys(const struct param *params, const char *key, struct error *err)
{
    enum { MAX_LISTED_KEYS = 24 };
    char list[LIST_BYTES] = "";
    int min_distance = TEXT_DISTANCE_INFINITE;
    size_t count = 0;

    for (; params[count].key; count++)
        min_distance = MIN(min_distance, compute_key_distance(key, params[count].key));
    for (size_t i = 0; i < count; i++)
        if (compute_key_distance(key, params[i].key) == min_distance)
            text_append_word(list, sizeof list, params[i].key);

    if (min_distance < TEXT_DISTANCE_INFINITE)
        error_set(err, "unknown key '%.80s'; did you mean %s%s?", key,
                  strchr(list, ',') ? "one of " : "", list);
    else if (count <= MAX_LISTED_KEYS)
        error_set(err, "unknown key '%.80s'; expected one of %s", key, list);
    else
        error_set(err, "unknown key '%.80s'", key);
}

/* The first letter rejects most rows without a call. */
static bool is_same_key(const char *a, const char *b)
{
    return ((*a ^ *b) & ~('a' - 'A')) == 0 && strcasecmp(a, b) == 0;
}

const struct param *param_find(const struct param *params, const char *key, struct error *err)
{
    for (const struct param *param = params; param->key; param++)
        if (is_same_key(param->key, key))
            return param;
    suggest_keys(params, key, err);
    return nullptr;
}

const struct param *param_find_from(const struct param *params, size_t start_index, const char *key,
                                    struct error *err)
{
    for (const struct param *param = &params[start_index]; param->key; param++)
        if (is_same_key(param->key, key))
            return param;
    return param_find(params, key, err);
}

static bool reject_number(const struct param *param, const char *value_text, struct error *err)
{
    char min[NUMBER_BYTES];
    char max[NUMBER_BYTES];

    text_format_number(param->min, min, sizeof min);
    text_format_number(param->max, max, sizeof max);
    return error_set(err, "%s is %.80s; expected a %s from %s to %s", param->key,
                     *value_text ? value_text : "empty",
                     param->type == PARAM_INT ? "whole number" : "number", min, max);
}

bool param_store(const struct param *param, double number, void *object, struct error *err)
{
    const bool in_range = number >= param->min && number <= param->max; /* false for NaN */

    if (!in_range || (param->type == PARAM_INT && number != floor(number))) {
        char value_text[NUMBER_BYTES];

        text_format_number(number, value_text, sizeof value_text);
        return reject_number(param, value_text, err);
    }
    if (param->type == PARAM_INT)
        *(int64_t *)get_field_address(param, object) = (int64_t)number;
    else
        *(double *)get_field_address(param, object) = number;
    return true;
}

static int64_t find_word(const char *const *words, const char *text)
{
    for (int64_t i = 0; words[i]; i++)
        if (strcasecmp(words[i], text) == 0)
            return i;
    return -1;
}

static bool parse_choice(const struct param *param, const char *text, int64_t *field,
                         struct error *err)
{
    const int64_t index = find_word(param->choices, text);
    char list[LIST_BYTES] = "";

    if (index >= 0) {
        *field = index;
        return true;
    }
    for (const char *const *choice = param->choices; *choice; choice++)
        text_append_word(list, sizeof list, *choice);
    return error_set(err, "%s is '%.80s'; expected one of %s", param->key, text, list);
}

static bool parse_bool(const struct param *param, const char *text, bool *field, struct error *err)
{
    const int64_t index = find_word(boolean_words, text);

    if (index < 0)
        return error_set(err, "%s is '%.80s'; expected true or false", param->key, text);
    *field = index % 2;
    return true;
}

static bool parse_text(const struct param *param, const char *text, const char **field,
                       struct error *err)
{
    const size_t length = strlen(text);

    if (!length && param->min > 0)
        return error_set(err, "%s is empty", param->key);
    if (length < (size_t)param->min || length > (size_t)param->max)
        return error_set(err, "%s is %zu bytes long; expected %.0f to %.0f", param->key, length,
                         param->min, param->max);
    *field = text;
    return true;
}

bool param_parse(const struct param *param, const char *text, void *object, struct error *err)
{
    double number;

    switch (param->type) {
    case PARAM_INT:
    case PARAM_DOUBLE:
        if (!text_parse_number(text, &number))
            return reject_number(param, text, err);
        return (param->type != PARAM_INT || text_check_count_unambiguous(param->key, text, err)) &&
               param_store(param, number, object, err);
    case PARAM_BOOL:
        return parse_bool(param, text, get_field_address(param, object), err);
    case PARAM_TEXT:
        return parse_text(param, text, get_field_address(param, object), err);
    case PARAM_CHOICE:
        return parse_choice(param, text, get_field_address(param, object), err);
    default:
        return error_set(err, "%s can be given only in a file", param->key);
    }
}

bool param_read(const struct param *param, const struct yaml_node *node, void *object,
                struct error *err)
{
    if (param->type == PARAM_NODE) {
        *(const struct yaml_node **)get_field_address(param, object) = node;
        return true;
    }
    return yaml_expect(node, YAML_SCALAR, param->key, err) &&
           (param_parse(param, node->text, object, err) ||
            error_prefix_location(err, node->location));
}

void param_format(const struct param *param, const void *object, char *text, size_t size)
{
    const void *field = get_field_address(param, object);
    const char *word = nullptr;

    switch (param->type) {
    case PARAM_INT:
        (void)snprintf(text, size, "%lld", (long long)*(const int64_t *)field);
        return;
    case PARAM_DOUBLE:
        text_format_number(*(const double *)field, text, size);
        return;
    case PARAM_BOOL:
        word = boolean_words[*(const bool *)field];
        break;
    case PARAM_TEXT:
        word = *(const char *const *)field;
        break;
    case PARAM_CHOICE:
        word = param->choices[*(const int64_t *)field];
        break;
    case PARAM_NODE:
        break;
    }
    (void)snprintf(text, size, "%s", word ? word : "");
}

bool schema_read(const struct param *params, const struct yaml_node *mapping, void *object,
                 struct error *err)
{
    if (!yaml_expect(mapping, YAML_MAPPING, mapping->key ? mapping->key : "this", err))
        return false;
    for (size_t i = 0; i < mapping->item_count; i++) {
        const struct yaml_node *value = &mapping->items[i];
        const struct param *param = param_find(params, value->key, err);

        if (!param)
            return error_prefix_location(err, value->key_location);
        if (!param_read(param, value, object, err))
            return false;
    }
    return true;
}

bool schema_require(const struct yaml_node *mapping, const char *key, struct error *err)
{
    return yaml_get(mapping, key) || error_at(err, mapping->location, "%s is missing", key);
}
