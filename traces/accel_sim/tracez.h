/* Decompresses a .tracez file into grouped-format text. Numbers are little-endian:
 *
 *     the header's text and a NUL; u32 dictionary size; u32 unused; the zstd dictionary
 *     for each warp: u32 instructions, u32 chunks; for each chunk: u32 size, a zstd frame of lines
 *     the index: u32 blocks; for each: u32 x, y, z, 7 u32 on its cluster, u32 warps; for each warp:
 *         u32 instructions, u32 chunks, u64 offset of its record, a u32 for each chunk
 *     u64 offset of the index
 */
#ifndef TRACES_ACCEL_SIM_TRACEZ_H
#define TRACES_ACCEL_SIM_TRACEZ_H

#include "base/os/byte_source.h"

struct arena;
struct tracez_reader;

/* Borrows `source`. */
struct tracez_reader *tracez_open(struct arena *arena, const struct byte_source *source,
                                  struct error *err);
void tracez_close(struct tracez_reader *tracez); /* accepts NULL */

/* Reads up to `*count` bytes and sets `*count` to the number read, which is 0 only at the end. */
bool tracez_read(struct tracez_reader *tracez, char *bytes, size_t *count, struct error *err);

#endif
