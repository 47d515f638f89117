/* Reads the database from memory, so that SQLite never interprets a path, takes a lock or looks for
 * a journal. Only tables whose definitions match schema.c exactly are queried, so no SQL from the
 * file runs. */
#include <sqlite3.h>

#include "base/hash_map.h"
#include "base/os/file.h"
#include "traces/format/blob_codec.h"
#include "traces/format/migration.h"
#include "traces/format/wst.h"
#include "traces/trace.h"
#include "traces/verifier.h"

/* From "Database File Format", section 1.3, at sqlite.org/fileformat.html. */
static const char magic[] = "SQLite format 3";
enum {
    HEADER_BYTES = 100,
    PAGE_SIZE_OFFSET = 16,
    WRITE_VERSION_OFFSET = 18,
    READ_VERSION_OFFSET = 19,
    PAGE_COUNT_OFFSET = 28,
    USER_VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68
};
enum { ROLLBACK_JOURNAL_VERSION = 1, WAL_VERSION = 2 };

struct wst_reader {
    struct blob_decoder decoder;
    struct arena *scratch;
    sqlite3 *db;
    uint64_t checksum, stored_checksum;
    struct error *err;
};

bool wst_has_signature(const char *bytes, size_t count)
{
    return count > 0 && memcmp(bytes, magic, count < sizeof magic ? count : sizeof magic) == 0;
}

static uint32_t read_big_endian(const char *bytes, int count)
{
    uint32_t value = 0;

    for (int i = 0; i < count; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static bool check_header(const char *bytes, size_t count, struct error *err)
{
    if (!wst_has_signature(bytes, count))
        return error_set(err, "not a warpstep trace");
    if (count > WST_MAX_FILE_BYTES)
        return error_set(err, "larger than the limit of %d bytes", WST_MAX_FILE_BYTES);
    if (count < HEADER_BYTES)
        return error_set(err, "truncated: it has only %zu bytes", count);
    if (read_big_endian(bytes + APPLICATION_ID_OFFSET, 4) != WST_APPLICATION_ID)
        return error_set(err, "an SQLite database, but not a warpstep trace");

    const uint32_t version = read_big_endian(bytes + USER_VERSION_OFFSET, 4);
    if (version < 1 || version > WST_VERSION)
        return error_set(err, "trace format %u, but this warpstep reads formats 1 to %d; %s",
                         version, WST_VERSION,
                         version > WST_VERSION ? "use a newer warpstep" : "capture it again");

    const uint64_t expected_bytes = (uint64_t)read_big_endian(bytes + PAGE_SIZE_OFFSET, 2) *
                                    read_big_endian(bytes + PAGE_COUNT_OFFSET, 4);
    return count >= expected_bytes || error_set(err, "truncated: it has %zu of its %llu bytes",
                                                count, (unsigned long long)expected_bytes);
}

static bool check_status(const struct wst_reader *reader, int status, int expected)
{
    if (status == expected)
        return true;
    if (status == SQLITE_ROW || status == SQLITE_DONE)
        return error_set(reader->err, status == SQLITE_ROW ? "unexpected extra row" : "missing");
    return error_set(reader->err, "%s", sqlite3_errmsg(reader->db));
}

/* sqlite3_deserialize() cannot read a database whose header specifies WAL mode. No trace is changed
 * once it is written, so the main file is complete without a write-ahead log. */
static const char *clear_wal_mode(const struct wst_reader *reader, const char *bytes)
{
    if (bytes[READ_VERSION_OFFSET] != WAL_VERSION)
        return bytes;

    char *copy = arena_copy(reader->scratch, bytes, reader->decoder.file_bytes, 1);
    copy[WRITE_VERSION_OFFSET] = copy[READ_VERSION_OFFSET] = ROLLBACK_JOURNAL_VERSION;
    return copy;
}

static bool open_database(struct wst_reader *reader, const char *bytes)
{
    const sqlite3_int64 count = (sqlite3_int64)reader->decoder.file_bytes;

    if (!reader->decoder.zstd)
        return error_set(reader->err, "out of memory");
    if (!check_status(reader,
                      sqlite3_open_v2(":memory:", &reader->db,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr),
                      SQLITE_OK))
        return false;
    sqlite3_db_config(reader->db, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(reader->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(reader->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    return check_status(reader,
                        sqlite3_deserialize(reader->db, "main", (unsigned char *)bytes, count,
                                            count, SQLITE_DESERIALIZE_READONLY),
                        SQLITE_OK) &&
           check_status(
               reader,
               sqlite3_exec(reader->db, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr),
               SQLITE_OK);
}

static bool prepare_statement(const struct wst_reader *reader, const char *sql,
                              sqlite3_stmt **statement)
{
    return check_status(reader, sqlite3_prepare_v2(reader->db, sql, -1, statement, nullptr),
                        SQLITE_OK);
}

static bool check_definition(const struct wst_reader *reader, const struct wst_table *table)
{
    const uint32_t version = reader->decoder.version;
    const char *known_definitions = nullptr;

    for (size_t count = wst_get_min_column_count(table, version);
         count <= table_count_columns(table, version); count++)
        known_definitions = arena_printf(
            reader->scratch, "%s%s'%s'", known_definitions ? known_definitions : "",
            known_definitions ? ", " : "", table_format_definition(reader->scratch, table, count));

    const char *sql = arena_printf(reader->scratch,
                                   "SELECT min(ifnull(sql, '') IN (%s)) FROM sqlite_master "
                                   "WHERE name = '%s' COLLATE NOCASE",
                                   known_definitions, table->name);
    sqlite3_stmt *query = nullptr;
    const bool ok =
        prepare_statement(reader, sql, &query) &&
        check_status(reader, sqlite3_step(query), SQLITE_ROW) &&
        (sqlite3_column_int(query, 0) ||
         error_set(reader->err, "table %s is missing or has other columns", table->name));

    sqlite3_finalize(query);
    return ok;
}

static bool read_column(struct wst_reader *reader, sqlite3_value *cell,
                        const struct wst_field *column, char *row)
{
    if (!field_is_blob(column) && column->type != FIELD_TEXT) {
        const bool is_integer = sqlite3_value_type(cell) == SQLITE_INTEGER;
        const uint64_t value = (uint64_t)sqlite3_value_int64(cell);

        reader->checksum = hash_add(reader->checksum, value);
        return (is_integer && field_store(column, row + column->offset, value)) ||
               error_set(reader->err, "not an integer that fits");
    }

    struct wst_blob blob = { .bytes = sqlite3_value_blob(cell) };
    blob.byte_count = blob.bytes ? sqlite3_value_bytes(cell) : 0;
    reader->checksum = hash_bytes(reader->checksum, blob.bytes, blob.byte_count);
    if (column->type != FIELD_TEXT)
        return wst_decode_blob(&reader->decoder, column, blob, row);

    char *text = blob_decoder_alloc(&reader->decoder, blob.byte_count + 1, 1);
    if (text && blob.byte_count)
        memcpy(text, blob.bytes, blob.byte_count);
    *(const char **)(row + column->offset) = text;
    return text;
}

static bool read_row(struct wst_reader *reader, sqlite3_stmt *query, const struct wst_table *table,
                     uint32_t id, char *row)
{
    const int end =
        sqlite3_column_count(query) - (table == &wst_head_table); /* excluding the checksum */
    int index = 0;

    if (sqlite3_column_int64(query, index++) != id)
        return error_set(reader->err, "missing");
    /* The connection has no mutex, so an unprotected sqlite3_value is as safe as a protected
     * one. */
    for (const struct wst_field *column = table->columns; column->name && index < end; column++)
        if (!read_column(reader, sqlite3_column_value(query, index++), column, row))
            return error_prefix(reader->err, "%s", column->name);
    if (table == &wst_head_table)
        reader->stored_checksum = (uint64_t)sqlite3_column_int64(query, index);
    return true;
}

/* Sets `count` to the expected row count of `table` and returns the storage for the rows. */
static char *allocate_rows(struct wst_reader *reader, const struct wst_table *table, char *head,
                           bool has_rows, uint32_t *count)
{
    *count = 1;
    if (table == &wst_head_table)
        return head;
    *count = table->count_offset ? *(const uint32_t *)(head + table->count_offset) : has_rows;
    if (*count > reader->decoder.file_bytes) {
        error_set(reader->err, "%s: %u rows cannot fit in the file", table->name, *count);
        return nullptr;
    }

    char *rows = blob_decoder_alloc(&reader->decoder, *count, table->row_size);
    if (*count)
        memcpy(head + table->items_offset, &rows, sizeof rows);
    return rows;
}

static bool read_rows(struct wst_reader *reader, sqlite3_stmt *query, const struct wst_table *table,
                      char *head)
{
    int status = sqlite3_step(query);
    uint32_t count, id = 0;
    char *rows = allocate_rows(reader, table, head, status == SQLITE_ROW, &count);

    if (!rows)
        return false;
    for (; id < count; id++, status = sqlite3_step(query))
        if (!check_status(reader, status, SQLITE_ROW) ||
            !read_row(reader, query, table, id, rows + id * table->row_size))
            break;
    return (id == count && check_status(reader, status, SQLITE_DONE)) ||
           error_prefix(reader->err, "%s row %u", table->name, id);
}

static bool read_table(struct wst_reader *reader, const struct wst_table *table,
                       struct trace *trace)
{
    const char *sql =
        arena_printf(reader->scratch, "SELECT * FROM %s NOT INDEXED ORDER BY id", table->name);
    sqlite3_stmt *query = nullptr;
    const bool ok = check_definition(reader, table) && prepare_statement(reader, sql, &query) &&
                    read_rows(reader, query, table, (char *)trace);

    sqlite3_finalize(query);
    return ok;
}

static bool read_tables(struct wst_reader *reader, const char *bytes, struct trace *trace)
{
    const uint32_t version = read_big_endian(bytes + USER_VERSION_OFFSET, 4);

    reader->decoder.version = version;
    if (!open_database(reader, clear_wal_mode(reader, bytes)) ||
        !read_table(reader, &wst_head_table, trace))
        return false;
    for (const struct wst_table *table = wst_list_tables; table->name; table++)
        if (wst_has_table(table, version, trace) && !read_table(reader, table, trace))
            return false;
    wst_migrate_trace(trace, version);
    return trace_verify(trace, reader->err) &&
           (reader->checksum == reader->stored_checksum ||
            error_set(reader->err, "its rows do not match their checksum"));
}

struct trace *wst_parse(const char *path, const char *bytes, size_t count, struct error *err)
{
    struct trace *trace = trace_new();
    struct wst_reader reader = {
        .decoder = { .zstd = ZSTD_createDCtx(),
                     .arena = trace->arena,
                     .file_bytes = count,
                     .err = err },
        .scratch = arena_new(),
        .err = err,
    };
    const bool ok = check_header(bytes, count, err) &&
                    (read_tables(&reader, bytes, trace) || error_prefix(err, "damaged trace"));

    sqlite3_close(reader.db);
    ZSTD_freeDCtx(reader.decoder.zstd);
    arena_free(reader.scratch);
    if (!ok) {
        error_prefix(err, "%s", path);
        trace_free(trace);
        return nullptr;
    }
    trace->name = file_get_stem(trace->arena, path);
    return trace;
}

struct trace *wst_read(const char *path, struct error *err)
{
    struct arena *arena = arena_new();
    size_t count;
    const char *bytes = file_read(arena, path, WST_MAX_FILE_BYTES, &count, err);
    struct trace *trace = bytes ? wst_parse(path, bytes, count, err) : nullptr;

    arena_free(arena);
    return trace;
}
