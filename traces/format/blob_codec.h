/* Columnar encoding of the blobs in a .wst file. A blob is one field of one row, stored as columns
 * of varints in a zstd frame:
 *
 *     numbers   the values of each owning struct; zigzag coded if signed or delta coded
 *     a struct  the columns of its members, concatenated
 *     a list    each owner's item count, then the members' columns over the items of all lists
 */
#ifndef TRACES_FORMAT_BLOB_CODEC_H
#define TRACES_FORMAT_BLOB_CODEC_H

#include <zstd.h>

#include "base/arena.h"
#include "traces/format/schema.h"

enum { WST_MAX_BLOB_BYTES = 256 << 20 }; /* once decompressed */

struct wst_blob {
    const void *bytes; /* NULL for an empty list */
    size_t byte_count;
};

/* Allocates the blob in `arena`. */
bool wst_encode_blob(ZSTD_CCtx *zstd, struct arena *arena, const struct wst_field *field,
                     const void *row, struct wst_blob *blob, struct error *err);

struct blob_decoder {
    ZSTD_DCtx *zstd;
    struct arena *arena; /* for the decoded data */
    size_t memory_bytes; /* allocated so far, including decompression buffers */
    size_t file_bytes;
    uint32_t version; /* the file's format version */
    struct error *err;
};

/* Like arena_alloc(), but fails once memory_bytes would exceed the limit for file_bytes. */
void *blob_decoder_alloc(struct blob_decoder *decoder, size_t count, size_t size);

bool wst_decode_blob(struct blob_decoder *decoder, const struct wst_field *field,
                     struct wst_blob blob, void *row);

#endif
