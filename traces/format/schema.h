/* The mapping between a trace's structs and the tables of a .wst file. One descriptor array per
 * struct drives the SQL definitions, the writer and the reader. */
#ifndef TRACES_FORMAT_SCHEMA_H
#define TRACES_FORMAT_SCHEMA_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct arena;

enum wst_field_type {
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_BOOL,
    FIELD_FLOAT,
    FIELD_TEXT,   /* only in a table's row */
    FIELD_STRUCT, /* embedded in its owner */
    FIELD_LIST,   /* a pointer, and a uint32_t count */
};

struct wst_field {
    const char *name;
    enum wst_field_type type;
    bool is_delta_coded;    /* stored as the difference from the previous value */
    uint32_t first_version; /* the format version that added it; 0 for every version */
    size_t offset;
    size_t element_size, element_count; /* for numbers; element_size is in bytes */

    const struct wst_field *members; /* of a struct or a list item; terminated by {} */
    size_t item_size, count_offset;  /* of a list */
    size_t (*get_items_per_count)(
        const void *owner); /* items for each unit of the count; NULL for 1 */
};

/* A table holds one list of the trace, a row for each item, numbered from 0 in the column `id`. */
struct wst_table {
    const char *name;
    const struct wst_field *columns; /* terminated by {} */
    size_t row_size;
    size_t items_offset, count_offset; /* in struct trace; a count_offset of 0 means at most one */
    uint32_t first_version;            /* as for a field */
};

/* The single row of this table holds the scalar fields of struct trace and a checksum of all
 * rows. */
extern const struct wst_table wst_head_table;
extern const struct wst_table wst_list_tables[]; /* terminated by {} */

/* Single integers and text have SQL types; all other fields are encoded as blobs. */
static inline bool field_is_blob(const struct wst_field *field)
{
    return field->members || field->element_count > 1 || field->type == FIELD_FLOAT;
}

/* Returns the number at `address` as 64 bits: sign-extended, or the bit pattern of a float. */
static inline uint64_t field_load(const struct wst_field *field, const void *address)
{
    uint32_t word;

    switch (field->element_size) {
    case sizeof(uint8_t):
        return *(const uint8_t *)address;
    case sizeof(uint16_t):
        return *(const uint16_t *)address;
    case sizeof(uint32_t):
        memcpy(&word, address, sizeof word);
        return field->type == FIELD_SIGNED ? (uint64_t)(int32_t)word : word;
    default:
        return *(const uint64_t *)address;
    }
}

/* Fails if `value` is out of the field's range. */
static inline bool field_store(const struct wst_field *field, void *address, uint64_t value)
{
    const uint32_t word = (uint32_t)value;

    switch (field->element_size) {
    case sizeof(uint8_t):
        *(uint8_t *)address = (uint8_t)value;
        break;
    case sizeof(uint16_t):
        *(uint16_t *)address = (uint16_t)value;
        break;
    case sizeof(uint32_t):
        memcpy(address, &word, sizeof word);
        break;
    default:
        *(uint64_t *)address = value;
    }
    return field_load(field, address) == value && (field->type != FIELD_BOOL || value <= 1);
}

static inline size_t field_get_item_count(const struct wst_field *list, const char *owner)
{
    const size_t count = *(const uint32_t *)(owner + list->count_offset);

    return list->get_items_per_count ? count * list->get_items_per_count(owner) : count;
}

/* Fields that `version` lacks come last in their table or struct. */
static inline bool field_exists(const struct wst_field *field, uint32_t version)
{
    return field->name && field->first_version <= version;
}

/* Returns the CREATE TABLE statement for the first `column_count` columns. */
const char *table_format_definition(struct arena *arena, const struct wst_table *table,
                                    size_t column_count);

size_t table_count_columns(const struct wst_table *table, uint32_t version);

#endif
