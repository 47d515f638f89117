#include "traces/accel_sim/tracez.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

#include "base/arena.h"
#include "base/arithmetic.h"

enum { MAX_HEADER_BYTES = 128 << 10, MAX_DICTIONARY_BYTES = 64 << 10, MAX_CHUNK_BYTES = 64 << 20 };

struct tracez_block_entry {
    uint32_t position[3], cluster[7], warp_count;
};

struct tracez_warp_entry {
    uint32_t instruction_count, chunk_count;
    uint64_t offset;
};

struct growable_buffer {
    char *bytes;
    size_t capacity;
};

struct tracez_reader {
    struct arena *arena;
    const struct byte_source *source;
    ZSTD_DCtx *zstd;
    uint64_t index_offset, record_offset;
    uint32_t remaining_block_count, remaining_chunk_count, warp_index, warp_count;
    bool is_in_block;
    struct growable_buffer compressed_buffer, text_buffer;
    const char *unread_text;
    size_t unread_byte_count;
};

static char *reserve_buffer(struct tracez_reader *tracez, struct growable_buffer *buffer,
                            size_t size)
{
    if (size > buffer->capacity)
        *buffer = (struct growable_buffer){ arena_alloc(tracez->arena, 2, size), 2 * size };
    return buffer->bytes;
}

static bool read_at_offset(const struct tracez_reader *tracez, uint64_t *offset, void *bytes,
                           size_t count, struct error *err)
{
    size_t read_count = count;

    if (!byte_source_read(tracez->source, *offset, bytes, &read_count, err))
        return false;
    *offset += count;
    return read_count == count ||
           error_set(err, "the .tracez file is truncated or damaged: it points past its end");
}

static bool read_header_and_dictionary(struct tracez_reader *tracez, struct error *err)
{
    const size_t count = MIN(tracez->source->byte_count, (uint64_t)MAX_HEADER_BYTES);
    char *header = reserve_buffer(tracez, &tracez->text_buffer, MAX_HEADER_BYTES);
    uint32_t sizes[2];
    uint64_t offset = 0;

    if (!read_at_offset(tracez, &offset, header, count, err))
        return false;
    offset = strnlen(header, count);
    if (offset == count)
        return error_set(err, "not a .tracez file: no NUL ends a header within %d KiB",
                         MAX_HEADER_BYTES >> 10);
    header[offset++] = '\n';
    tracez->unread_text = header;
    tracez->unread_byte_count = offset;
    if (!read_at_offset(tracez, &offset, sizes, sizeof sizes, err))
        return false;
    if (sizes[0] > MAX_DICTIONARY_BYTES)
        return error_set(err, "the dictionary has %u bytes; the limit is %d", sizes[0],
                         MAX_DICTIONARY_BYTES);

    char *dictionary = reserve_buffer(tracez, &tracez->compressed_buffer, sizes[0]);
    return read_at_offset(tracez, &offset, dictionary, sizes[0], err) &&
           (!ZSTD_isError(ZSTD_DCtx_loadDictionary(tracez->zstd, dictionary, sizes[0])) ||
            error_set(err, "the dictionary is damaged"));
}

struct tracez_reader *tracez_open(struct arena *arena, const struct byte_source *source,
                                  struct error *err)
{
    struct tracez_reader *tracez = ARENA_NEW(arena, struct tracez_reader, 1);

    *tracez = (struct tracez_reader){ .arena = arena, .source = source, .zstd = ZSTD_createDCtx() };

    uint64_t offset = source->byte_count - sizeof tracez->index_offset;
    if (read_header_and_dictionary(tracez, err) &&
        read_at_offset(tracez, &offset, &tracez->index_offset, sizeof tracez->index_offset, err) &&
        read_at_offset(tracez, &tracez->index_offset, &tracez->remaining_block_count,
                       sizeof tracez->remaining_block_count, err))
        return tracez;
    tracez_close(tracez);
    return nullptr;
}

void tracez_close(struct tracez_reader *tracez)
{
    if (tracez)
        ZSTD_freeDCtx(tracez->zstd);
}

static bool read_next_chunk(struct tracez_reader *tracez, struct error *err)
{
    uint32_t size;

    tracez->remaining_chunk_count--;
    if (!read_at_offset(tracez, &tracez->record_offset, &size, sizeof size, err))
        return false;
    if (size > MAX_CHUNK_BYTES)
        return error_set(err, "a chunk exceeds the limit of %d MiB", MAX_CHUNK_BYTES >> 20);

    char *compressed = reserve_buffer(tracez, &tracez->compressed_buffer, size);
    if (!read_at_offset(tracez, &tracez->record_offset, compressed, size, err))
        return false;

    const uint64_t content_size = ZSTD_getFrameContentSize(compressed, size);
    if (content_size > MAX_CHUNK_BYTES)
        return error_set(err, "a chunk is not a zstd frame that states a size of up to %d MiB",
                         MAX_CHUNK_BYTES >> 20);

    char *text = reserve_buffer(tracez, &tracez->text_buffer, content_size + 1);
    const size_t count = ZSTD_decompressDCtx(tracez->zstd, text, content_size, compressed, size);
    if (ZSTD_isError(count))
        return error_set(err, "a chunk is damaged: %s", ZSTD_getErrorName(count));
    text[count] = '\n';
    tracez->unread_text = text;
    tracez->unread_byte_count = count + 1;
    return true;
}

/* Formats the block or warp heading that precedes the next chunk; nothing at the end of the
 * file. */
static bool format_next_heading(struct tracez_reader *tracez, struct error *err)
{
    struct growable_buffer text = tracez->text_buffer;
    struct tracez_block_entry block;
    struct tracez_warp_entry warp;
    int count = 0;

    if (tracez->warp_index < tracez->warp_count) {
        if (!read_at_offset(tracez, &tracez->index_offset, &warp, sizeof warp, err))
            return false;
        tracez->index_offset += warp.chunk_count * sizeof(uint32_t);
        tracez->record_offset = warp.offset + 2 * sizeof(uint32_t);
        tracez->remaining_chunk_count = warp.chunk_count;
        count = snprintf(text.bytes, text.capacity, "warp = %u\ninsts = %u\n", tracez->warp_index++,
                         warp.instruction_count);
    } else if (tracez->is_in_block) {
        tracez->is_in_block = false;
        count = snprintf(text.bytes, text.capacity, "#END_TB\n");
    } else if (tracez->remaining_block_count) {
        if (!read_at_offset(tracez, &tracez->index_offset, &block, sizeof block, err))
            return false;
        tracez->remaining_block_count--;
        tracez->is_in_block = true;
        tracez->warp_index = 0;
        tracez->warp_count = block.warp_count;
        count = snprintf(text.bytes, text.capacity, "#BEGIN_TB\nthread block = %u,%u,%u\n",
                         block.position[0], block.position[1], block.position[2]);
    }
    tracez->unread_text = text.bytes;
    tracez->unread_byte_count = (size_t)count;
    return true;
}

bool tracez_read(struct tracez_reader *tracez, char *bytes, size_t *count, struct error *err)
{
    if (!tracez->unread_byte_count &&
        !(tracez->remaining_chunk_count ? read_next_chunk : format_next_heading)(tracez, err))
        return false;
    *count = MIN(*count, tracez->unread_byte_count);
    memcpy(bytes, tracez->unread_text, *count);
    tracez->unread_text += *count;
    tracez->unread_byte_count -= *count;
    return true;
}
