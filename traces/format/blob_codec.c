#include "traces/format/blob_codec.h"

#include "base/arithmetic.h"

/* The memory limit is min(BASE_LIMIT_MIB + BYTES_PER_FILE_BYTE x file size, MAX_LIMIT_MIB), so that
 * a small file that expands greatly is rejected within about a second. */
enum { BASE_LIMIT_MIB = 256, MAX_LIMIT_MIB = 2048, BYTES_PER_FILE_BYTE = 256 };

/* The structs that own the field being encoded or decoded. */
struct struct_array {
    char *base;
    size_t count, stride_bytes;
};

static char *get_struct_address(struct struct_array owners, size_t index)
{
    return owners.base + index * owners.stride_bytes;
}

static struct struct_array get_member_array(const struct wst_field *field,
                                            struct struct_array owners)
{
    return (struct struct_array){ owners.base + field->offset, owners.count, owners.stride_bytes };
}

static bool is_zigzag_coded(const struct wst_field *field)
{
    return field->is_delta_coded || field->type == FIELD_SIGNED;
}

/* Encoding */

struct blob_output {
    struct arena *arena;
    VEC(uint8_t) bytes;
};

static void encode_varint(struct blob_output *output, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        VEC_PUSH(output->arena, &output->bytes, (uint8_t)(value | 0x80));
    VEC_PUSH(output->arena, &output->bytes, (uint8_t)value);
}

static void encode_numbers(struct blob_output *output, const struct wst_field *field,
                           struct struct_array owners)
{
    uint64_t previous = 0;

    for (size_t i = 0; i < owners.count; i++) {
        for (size_t k = 0; k < field->element_count; k++) {
            const uint64_t value = field_load(field, get_struct_address(owners, i) + field->offset +
                                                         k * field->element_size);
            const uint64_t coded = value - previous;

            encode_varint(output, is_zigzag_coded(field) ? coded << 1 ^ -(coded >> 63) : coded);
            previous = field->is_delta_coded ? value : 0;
        }
    }
}

/* Encodes each list's count, and returns the concatenated items of all lists. */
static struct struct_array encode_list_counts(struct blob_output *output,
                                              const struct wst_field *list,
                                              struct struct_array owners)
{
    struct struct_array items = { .stride_bytes = list->item_size };
    size_t total = 0;

    for (size_t i = 0; i < owners.count; i++)
        total += field_get_item_count(list, get_struct_address(owners, i));
    items.base = arena_alloc(output->arena, total, items.stride_bytes);
    for (size_t i = 0; i < owners.count; i++) {
        const char *owner = get_struct_address(owners, i);
        const size_t count = field_get_item_count(list, owner);
        const void *list_items;

        encode_varint(output, *(const uint32_t *)(owner + list->count_offset));
        memcpy(&list_items, owner + list->offset, sizeof list_items);
        if (count)
            memcpy(get_struct_address(items, items.count), list_items, count * items.stride_bytes);
        items.count += count;
    }
    return items;
}

static void encode_field(struct blob_output *output, const struct wst_field *field,
                         struct struct_array owners)
{
    if (!field->members) {
        encode_numbers(output, field, owners);
        return;
    }
    owners = field->type == FIELD_LIST ? encode_list_counts(output, field, owners)
                                       : get_member_array(field, owners);
    for (const struct wst_field *member = field->members; member->name; member++)
        encode_field(output, member, owners);
}

bool wst_encode_blob(ZSTD_CCtx *zstd, struct arena *arena, const struct wst_field *field,
                     const void *row, struct wst_blob *blob, struct error *err)
{
    *blob = (struct wst_blob){};
    if (field->type == FIELD_LIST && !field_get_item_count(field, row))
        return true;

    struct blob_output output = { .arena = arena_new() };
    encode_field(&output, field, (struct struct_array){ .base = (char *)row, .count = 1 });

    const size_t capacity = ZSTD_compressBound(output.bytes.count);
    void *frame = arena_alloc(output.arena, capacity, 1);
    const size_t count =
        ZSTD_compress2(zstd, frame, capacity, output.bytes.items, output.bytes.count);
    if (!ZSTD_isError(count))
        *blob = (struct wst_blob){ arena_copy(arena, frame, count, 1), count };
    arena_free(output.arena);
    return blob->bytes || error_set(err, "zstd: %s", ZSTD_getErrorName(count));
}

/* Decoding */

struct blob_input {
    struct blob_decoder *decoder;
    const uint8_t *cursor, *end;
};

static void *alloc_within_limit(struct blob_decoder *decoder, struct arena *arena, size_t count,
                                size_t size)
{
    const size_t limit_mib =
        MIN(BASE_LIMIT_MIB + (decoder->file_bytes * BYTES_PER_FILE_BYTE >> 20), MAX_LIMIT_MIB);

    if (count > ((limit_mib << 20) - decoder->memory_bytes) / size) {
        error_set(decoder->err,
                  "the trace expands past the limit of %zu MiB for a file of its size", limit_mib);
        return nullptr;
    }
    decoder->memory_bytes += count * size;

    void *memory = arena_try_alloc(arena, count, size);
    if (!memory)
        error_set(decoder->err, "the trace expands to %zu MiB or more, and memory ran out",
                  decoder->memory_bytes >> 20);
    return memory;
}

void *blob_decoder_alloc(struct blob_decoder *decoder, size_t count, size_t size)
{
    return alloc_within_limit(decoder, decoder->arena, count, size);
}

static inline bool decode_varint(struct blob_input *input, uint64_t *value)
{
    if (__builtin_expect(input->cursor < input->end && *input->cursor < 0x80, true)) {
        *value = *input->cursor++;
        return true;
    }
    *value = 0;
    for (int shift = 0; shift < 64 && input->cursor < input->end; shift += 7) {
        const uint8_t byte = *input->cursor++;

        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return error_set(input->decoder->err, "a varint is truncated or too long");
}

/* Takes `field` by value and copies `input`, so that the compiler knows that no store aliases
 * them. */
[[gnu::always_inline]]
static inline bool decode_column(struct blob_input *input, const struct wst_field field,
                                 struct struct_array owners)
{
    struct blob_input local_input = *input;
    uint64_t previous = 0, coded;

    for (size_t i = 0; i < owners.count; i++) {
        for (size_t k = 0; k < field.element_count; k++) {
            if (!decode_varint(&local_input, &coded))
                return false;

            const uint64_t value =
                previous + (is_zigzag_coded(&field) ? coded >> 1 ^ -(coded & 1) : coded);
            if (!field_store(&field,
                             get_struct_address(owners, i) + field.offset + k * field.element_size,
                             value))
                return error_set(local_input.decoder->err, "%s is out of range", field.name);
            previous = field.is_delta_coded ? value : 0;
        }
    }
    *input = local_input;
    return true;
}

/* Most of a large trace is 32-bit words. Each call passes different compile-time constants in the
 * field, so the compiler specializes a loop for it without type tests. */
static bool decode_numbers(struct blob_input *input, const struct wst_field *field,
                           struct struct_array owners)
{
    struct wst_field word = { field->name, FIELD_UNSIGNED, .offset = field->offset,
                              .element_size = sizeof(uint32_t), .element_count = 1 };

    if (field->element_size != word.element_size || field->type == FIELD_SIGNED)
        return decode_column(input, *field, owners);
    if (!field->is_delta_coded && field->element_count == 1)
        return decode_column(input, word, owners);
    word.is_delta_coded = field->is_delta_coded;
    word.element_count = field->element_count;
    return decode_column(input, word, owners);
}

/* Decodes the counts, and points each list at its slice of one new array of items. */
static bool decode_list_counts(struct blob_input *input, const struct wst_field *list,
                               struct struct_array owners, struct struct_array *items)
{
    size_t total = 0;
    uint64_t count;

    for (size_t i = 0; i < owners.count; i++) {
        if (!decode_varint(input, &count))
            return false;
        *(uint32_t *)(get_struct_address(owners, i) + list->count_offset) = (uint32_t)count;
        total += field_get_item_count(list, get_struct_address(owners, i));
        /* Every item takes at least a byte. */
        if (count > UINT32_MAX || total > (size_t)(input->end - input->cursor))
            return error_set(input->decoder->err, "%s counts more items than it holds", list->name);
    }
    *items = (struct struct_array){ blob_decoder_alloc(input->decoder, total, list->item_size),
                                    total, list->item_size };

    char *next = items->base;
    for (size_t i = 0; next && i < owners.count; i++) {
        memcpy(get_struct_address(owners, i) + list->offset, &next, sizeof next);
        next += field_get_item_count(list, get_struct_address(owners, i)) * list->item_size;
    }
    return next;
}

static bool decode_field(struct blob_input *input, const struct wst_field *field,
                         struct struct_array owners)
{
    struct struct_array inner = get_member_array(field, owners);

    if (!field->members)
        return decode_numbers(input, field, owners);
    if (field->type == FIELD_LIST && !decode_list_counts(input, field, owners, &inner))
        return false;
    for (const struct wst_field *member = field->members;
         inner.count && field_exists(member, input->decoder->version); member++)
        if (!decode_field(input, member, inner))
            return false;
    return true;
}

static bool decompress_blob(struct blob_input *input, struct arena *arena, struct wst_blob blob)
{
    struct blob_decoder *decoder = input->decoder;
    const unsigned long long size = ZSTD_getFrameContentSize(blob.bytes, blob.byte_count);

    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return error_set(decoder->err, "not a zstd frame of known size");
    if (size > WST_MAX_BLOB_BYTES)
        return error_set(decoder->err, "the blob expands to %llu MiB; the limit is %d MiB",
                         size >> 20, WST_MAX_BLOB_BYTES >> 20);

    uint8_t *bytes = alloc_within_limit(decoder, arena, size + blob.byte_count, 1);
    if (!bytes)
        return false;

    const size_t count =
        ZSTD_decompressDCtx(decoder->zstd, bytes, size, blob.bytes, blob.byte_count);
    if (ZSTD_isError(count))
        return error_set(decoder->err, "zstd: %s", ZSTD_getErrorName(count));
    input->cursor = bytes;
    input->end = bytes + count;
    return true;
}

bool wst_decode_blob(struct blob_decoder *decoder, const struct wst_field *field,
                     struct wst_blob blob, void *row)
{
    if (field->type == FIELD_LIST && !blob.byte_count)
        return true;

    struct arena *arena = arena_new();
    struct blob_input input = { .decoder = decoder };
    const bool ok =
        decompress_blob(&input, arena, blob) &&
        decode_field(&input, field, (struct struct_array){ .base = row, .count = 1 }) &&
        (input.cursor == input.end || error_set(decoder->err, "the blob has trailing bytes"));

    arena_free(arena);
    return ok;
}
