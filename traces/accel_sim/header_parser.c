#include "traces/accel_sim/header_parser.h"

#include <inttypes.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "traces/accel_sim/scanner.h"
#include "traces/verifier.h"

enum { MAX_HEADER_LINES = 1000, MAX_BLOCKS = 1 << 27, MAX_TRACER_VERSION = 6 };

enum header_value_type { VALUE_NAME, VALUE_TRIPLE, VALUE_DECIMAL, VALUE_HEX, VALUE_VERSION };

#define FIELD_OFFSET(field) offsetof(struct kernel_header, field)

static const struct header_key {
    const char *name;
    size_t offset;
    enum header_value_type type;
    bool is_required;
    uint64_t max_value;
} header_keys[] = {
    { "kernel name", FIELD_OFFSET(name), VALUE_NAME, true, 0 },
    { "grid dim", FIELD_OFFSET(grid), VALUE_TRIPLE, true, MAX_BLOCKS },
    { "block dim", FIELD_OFFSET(block), VALUE_TRIPLE, true, TRACE_MAX_THREADS },
    { "shmem", FIELD_OFFSET(shared_bytes), VALUE_DECIMAL, true, INT32_MAX - 1 },
    { "nregs", FIELD_OFFSET(registers_per_thread), VALUE_DECIMAL, true, TRACE_MAX_REGISTERS },
    { "binary version", FIELD_OFFSET(architecture), VALUE_DECIMAL, true, INT32_MAX },
    { "cuda stream id", FIELD_OFFSET(stream_id), VALUE_DECIMAL, false, UINT64_MAX },
    { "shmem base_addr", FIELD_OFFSET(shared_base_address), VALUE_HEX, false, UINT64_MAX },
    { "local mem base_addr", FIELD_OFFSET(local_base_address), VALUE_HEX, false, UINT64_MAX },
    { "accelsim tracer version", FIELD_OFFSET(tracer_version), VALUE_VERSION, false,
      MAX_TRACER_VERSION },
    { "enable lineinfo", FIELD_OFFSET(has_line_numbers), VALUE_DECIMAL, false, 1 },
};

static bool read_triple(const struct header_key *key, const char *text, uint64_t *sizes,
                        struct error *err)
{
    const char *cursor = text;

    if (!scan_literal(&cursor, "(") || !scan_triple(&cursor, sizes) ||
        !scan_literal(&cursor, ")") || *cursor)
        return report_unexpected_text(text, "(x,y,z)", err);

    const double product = (double)sizes[0] * (double)sizes[1] * (double)sizes[2];
    return (product >= 1 && product <= (double)key->max_value) ||
           error_set(err, "the product of %s is %.0f; expected 1 to %" PRIu64, text, product,
                     key->max_value);
}

static bool read_number(const struct header_key *key, const char *text, uint64_t *value,
                        struct error *err)
{
    const char *cursor = text;
    uint64_t minor;

    if (!(key->type == VALUE_HEX ? scan_hex_digits : scan_digits)(&cursor, value) ||
        (key->type == VALUE_VERSION && scan_literal(&cursor, ".") &&
         !scan_digits(&cursor, &minor)) ||
        *cursor)
        return report_unexpected_text(
            text, key->type == VALUE_HEX ? "an address" : "a whole number", err);
    return *value <= key->max_value ||
           error_set(err, "the value is %" PRIu64 "; expected at most %" PRIu64, *value,
                     key->max_value);
}

static bool read_value(struct arena *arena, const struct header_key *key, const char *text,
                       struct kernel_header *header, struct error *err)
{
    uint64_t *numbers = (uint64_t *)((char *)header + key->offset);

    if (key->type != VALUE_NAME)
        return (key->type == VALUE_TRIPLE ? read_triple : read_number)(key, text, numbers, err);
    header->name = arena_strdup(arena, text);
    return *text || report_unexpected_text(text, "a name", err);
}

/* Ignores keys that are not in header_keys. */
static bool read_line(struct arena *arena, const char *line, struct kernel_header *header,
                      bool *seen, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(header_keys); i++) {
        const char *cursor = line + 1;

        if (!scan_literal(&cursor, header_keys[i].name) || !scan_literal(&cursor, "="))
            continue;
        if (seen[i])
            return error_set(err, "'%s' is given twice", header_keys[i].name);
        seen[i] = true;
        return read_value(arena, &header_keys[i], scan_spaces(cursor), header, err) ||
               error_prefix(err, "%s", header_keys[i].name);
    }
    return true;
}

bool kernel_header_read(struct arena *arena, struct line_reader *reader,
                        struct kernel_header *header, const char **line, struct error *err)
{
    bool seen[COUNT_OF(header_keys)] = { false };

    *header = (struct kernel_header){};
    for (int count = 0;; count++) {
        if (!line_reader_next(reader, line, err))
            return false;
        if (!*line || **line != '-')
            break;
        if (count == MAX_HEADER_LINES)
            return error_set(err, "the header has over %d lines", MAX_HEADER_LINES);
        if (!read_line(arena, *line, header, seen, err))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(header_keys); i++)
        if (header_keys[i].is_required && !seen[i])
            return error_set(err, "the header has no line '-%s = ...'", header_keys[i].name);
    return true;
}
