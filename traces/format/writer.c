/* Builds the database in memory, so that SQLite never interprets a path or leaves a journal. */
#include <sqlite3.h>

#include "base/hash_map.h"
#include "base/os/file.h"
#include "traces/format/blob_codec.h"
#include "traces/format/wst.h"
#include "traces/trace.h"
#include "traces/verifier.h"

/* Every table takes at least a page, so small pages make small files. */
enum { PAGE_BYTES = 1024, ZSTD_LEVEL = 12 };

struct wst_writer {
    struct arena *arena;
    sqlite3 *db;
    ZSTD_CCtx *zstd;
    uint64_t checksum;
    struct error *err;
};

static bool check_status(const struct wst_writer *writer, int status)
{
    return status == SQLITE_OK || status == SQLITE_DONE ||
           error_set(writer->err, "SQLite: %s", sqlite3_errmsg(writer->db));
}

static bool execute_sql(const struct wst_writer *writer, const char *sql)
{
    return check_status(writer, sqlite3_exec(writer->db, sql, nullptr, nullptr, nullptr));
}

static bool bind_column(struct wst_writer *writer, sqlite3_stmt *insert, int index,
                        const struct wst_field *column, const char *row)
{
    if (field_is_blob(column)) {
        struct wst_blob blob;

        if (!wst_encode_blob(writer->zstd, writer->arena, column, row, &blob, writer->err))
            return false;
        writer->checksum = hash_bytes(writer->checksum, blob.bytes, blob.byte_count);
        return check_status(
            writer, sqlite3_bind_blob64(insert, index, blob.bytes, blob.byte_count, SQLITE_STATIC));
    }
    if (column->type == FIELD_TEXT) {
        const char *text = *(const char *const *)(row + column->offset);

        writer->checksum = hash_bytes(writer->checksum, text, strlen(text));
        return check_status(writer, sqlite3_bind_text(insert, index, text, -1, SQLITE_STATIC));
    }

    const uint64_t value = field_load(column, row + column->offset);
    writer->checksum = hash_add(writer->checksum, value);
    return check_status(writer, sqlite3_bind_int64(insert, index, (int64_t)value));
}

static bool write_row(struct wst_writer *writer, sqlite3_stmt *insert,
                      const struct wst_table *table, uint32_t id, const char *row)
{
    int index = 1;

    if (!check_status(writer, sqlite3_bind_int64(insert, index++, id)))
        return false;
    for (const struct wst_field *column = table->columns; column->name; column++)
        if (!bind_column(writer, insert, index++, column, row))
            return false;
    return check_status(writer, sqlite3_step(insert)) &&
           check_status(writer, sqlite3_reset(insert));
}

static bool write_table(struct wst_writer *writer, const struct wst_table *table, const char *rows,
                        uint32_t count)
{
    const char *names = "id", *values = "?";
    sqlite3_stmt *insert = nullptr;

    for (const struct wst_field *column = table->columns; column->name; column++) {
        names = arena_printf(writer->arena, "%s, %s", names, column->name);
        values = arena_printf(writer->arena, "%s, ?", values);
    }

    const char *sql =
        arena_printf(writer->arena, "INSERT INTO %s (%s) VALUES (%s)", table->name, names, values);
    const size_t column_count = table_count_columns(table, WST_VERSION);
    bool ok = execute_sql(writer, table_format_definition(writer->arena, table, column_count)) &&
              check_status(writer, sqlite3_prepare_v2(writer->db, sql, -1, &insert, nullptr));
    for (uint32_t id = 0; ok && id < count; id++)
        ok = write_row(writer, insert, table, id, rows + id * table->row_size);
    sqlite3_finalize(insert);
    return ok;
}

static bool write_tables(struct wst_writer *writer, const struct trace *trace)
{
    const char *start = arena_printf(writer->arena,
                                     "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; BEGIN;"
                                     "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                     PAGE_BYTES, WST_APPLICATION_ID, WST_VERSION);
    const char *head = (const char *)trace;

    if (!execute_sql(writer, start) || !write_table(writer, &wst_head_table, head, 1))
        return false;
    for (const struct wst_table *table = wst_list_tables; table->name; table++) {
        const char *rows;

        memcpy(&rows, head + table->items_offset, sizeof rows);
        if (!write_table(writer, table, rows,
                         table->count_offset ? *(const uint32_t *)(head + table->count_offset)
                                             : rows != nullptr))
            return false;
    }
    return execute_sql(writer,
                       arena_printf(writer->arena, "UPDATE trace SET checksum = %lld; COMMIT",
                                    (long long)writer->checksum));
}

/* The caller releases the bytes with sqlite3_free(). */
static char *serialize_trace(const struct trace *trace, sqlite3_int64 *count, struct error *err)
{
    struct wst_writer writer = { .arena = arena_new(), .zstd = ZSTD_createCCtx(), .err = err };
    unsigned char *bytes = nullptr;

    error_set(err, "out of memory");
    if (writer.zstd && check_status(&writer, sqlite3_open(":memory:", &writer.db))) {
        ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_checksumFlag, 1);
        if (write_tables(&writer, trace))
            bytes = sqlite3_serialize(writer.db, "main", count, 0);
    }
    sqlite3_close(writer.db);
    ZSTD_freeCCtx(writer.zstd);
    arena_free(writer.arena);
    return (char *)bytes;
}

bool wst_write(const struct trace *trace, const char *path, struct error *err)
{
    sqlite3_int64 count = 0;
    char *bytes = trace_verify(trace, err) ? serialize_trace(trace, &count, err) : nullptr;

    if (!bytes)
        return error_prefix(err, "%s: cannot save this trace", path);

    /* Only the reader enforces the size limits, and a file that exceeds them could never be
     * opened. */
    struct trace *copy = wst_parse(path, bytes, count, err);
    const bool ok = copy ? file_replace(path, bytes, count, err)
                         : error_prefix(err, "not saved, since it could not be read back");

    trace_free(copy);
    sqlite3_free(bytes);
    return ok;
}
