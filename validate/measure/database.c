#include "validate/measure/database.h"

#include <sqlite3.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "validate/measure/connection.h"
#include "validate/measure/measurements.h"

enum {
    APPLICATION_ID = 0x5753544d, /* "WSTM" */
    SCHEMA_VERSION = 1,
};

static const char schema[] =
    "CREATE TABLE runs ("
    " id INTEGER PRIMARY KEY,"
    " workload TEXT NOT NULL, card TEXT NOT NULL, size INTEGER,"
    " requested_sms INTEGER NOT NULL, repeat INTEGER NOT NULL,"
    " command TEXT, card_sms INTEGER, granted_sms INTEGER, observed_sms INTEGER, sm_ids TEXT,"
    " driver_version INTEGER, clock_khz INTEGER, timer TEXT NOT NULL,"
    " kernel_ns INTEGER NOT NULL, total_ns INTEGER,"
    " measured_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP);"
    "CREATE UNIQUE INDEX runs_once ON runs (workload, card, ifnull(size, -1), requested_sms, "
    "repeat);"
    "CREATE TABLE launches ("
    " run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL,"
    " kernel TEXT NOT NULL, grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,"
    " block_x INTEGER, block_y INTEGER, block_z INTEGER, ns INTEGER NOT NULL,"
    " PRIMARY KEY (run, position)) WITHOUT ROWID;";

struct measurement_database {
    struct arena *arena;
    const char *path;
    struct database_connection connection; /* open only during one operation */
};

int measurement_compare_keys(const struct measurement *a, const struct measurement *b)
{
    const int order = strcmp(a->card_name, b->card_name);

    if (order)
        return order;
    return a->size != b->size ? COMPARE(a->size, b->size)
                              : COMPARE(a->requested_sm_count, b->requested_sm_count);
}

struct launch_size {
    int64_t block_count, thread_count;
};

/* `run` must be imported. A count is 0 if unknown. */
static struct launch_size get_launch_size(const struct measurement *run)
{
    const struct measured_launch *launch = run->launches.items;

    if (!run->launches.count)
        return (struct launch_size){};
    return (struct launch_size){
        (int64_t)launch->grid_dim[0] * launch->grid_dim[1] * launch->grid_dim[2],
        (int64_t)launch->block_dim[0] * launch->block_dim[1] * launch->block_dim[2]
    };
}

int measurement_compare_points(const struct measurement *a, const struct measurement *b)
{
    const int order = measurement_compare_keys(a, b);
    const struct launch_size first = get_launch_size(a);
    const struct launch_size second = get_launch_size(b);

    if (order || a->clock_khz != b->clock_khz)
        return order ? order : COMPARE(a->clock_khz, b->clock_khz);
    return first.thread_count != second.thread_count
               ? COMPARE(first.thread_count, second.thread_count)
               : COMPARE(first.block_count, second.block_count);
}

static bool set_sqlite_error(const struct measurement_database *database, struct error *err)
{
    return error_set(err, "%s: %s", database->path, sqlite3_errmsg(database->connection.db));
}

static bool execute_sql(const struct measurement_database *database, const char *sql,
                        struct error *err)
{
    return sqlite3_exec(database->connection.db, sql, nullptr, nullptr, nullptr) == SQLITE_OK ||
           set_sqlite_error(database, err);
}

/* Executes one statement. `types` has a letter per variadic parameter: t for text, i for int64_t.
 * Sets `result` to the first column of the first row, or to 0 if there is no row. */
static bool query_integer(const struct measurement_database *database, int64_t *result,
                          struct error *err, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = nullptr;
    int status = sqlite3_prepare_v2(database->connection.db, sql, -1, &statement, nullptr);
    va_list values;

    va_start(values, types);
    for (int i = 0; status == SQLITE_OK && types[i]; i++)
        status = types[i] == 't' ? sqlite3_bind_text(statement, i + 1, va_arg(values, const char *),
                                                     -1, SQLITE_STATIC)
                                 : sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
    va_end(values);
    status = status == SQLITE_OK ? sqlite3_step(statement) : status;
    *result = status == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;

    const bool ok =
        status == SQLITE_ROW || status == SQLITE_DONE || set_sqlite_error(database, err);
    sqlite3_finalize(statement);
    return ok;
}

static bool prepare_schema(const struct measurement_database *database, bool create,
                           struct error *err)
{
    int64_t id;
    int64_t version;
    int64_t object_count;
    int64_t table_count;

    if (!query_integer(database, &id, err, "PRAGMA application_id", "") ||
        !query_integer(database, &version, err, "PRAGMA user_version", "") ||
        !query_integer(database, &object_count, err, "SELECT count(*) FROM sqlite_master", "") ||
        !query_integer(
            database, &table_count, err,
            "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('runs', "
            "'launches')",
            ""))
        return false;
    /* Commit the schema immediately: a long first transaction would write other pages before the
     * header that identifies the file. */
    if (create && id == 0 && object_count == 0)
        return execute_sql(database,
                           arena_printf(database->arena,
                                        "PRAGMA application_id = %d; PRAGMA user_version = %d; %s"
                                        "COMMIT; BEGIN IMMEDIATE",
                                        APPLICATION_ID, SCHEMA_VERSION, schema),
                           err);
    if (id != APPLICATION_ID) {
        error_set(err, "%s is a database, but not one of warpstep's measurements", database->path);
        return file_explain_wrong_kind(database->path, FILE_KIND_DATABASE,
                                       "one of warpstep's databases of measurements", err);
    }
    if (version != SCHEMA_VERSION)
        return error_set(err,
                         "%s has version %lld of the schema, and this warpstep supports version %d",
                         database->path, (long long)version, SCHEMA_VERSION);
    return table_count == 2 ||
           error_set(err, "%s lacks the table runs or launches", database->path);
}

/* Call end_transaction() afterwards, even on failure. */
static bool begin_transaction(struct measurement_database *database, bool writable,
                              struct error *err)
{
    return connection_open(&database->connection, database->arena, database->path, writable, err) &&
           execute_sql(database,
                       writable ? "PRAGMA foreign_keys = 1; BEGIN IMMEDIATE"
                                : "PRAGMA query_only = 1; BEGIN",
                       err) &&
           prepare_schema(database, writable, err);
}

/* Commits if `ok`. Closing the connection rolls back an uncommitted transaction. */
static bool end_transaction(struct measurement_database *database, bool ok, struct error *err)
{
    const bool committed = ok && execute_sql(database, "COMMIT", err);

    connection_close(&database->connection);
    return committed;
}

static struct measurement_database *create_handle(const char *path)
{
    struct arena *arena = arena_new();
    struct measurement_database *database = ARENA_NEW(arena, struct measurement_database, 1);

    *database = (struct measurement_database){ .arena = arena, .path = arena_strdup(arena, path) };
    return database;
}

static bool has_file(const struct measurement_database *database)
{
    return access(database->path, F_OK) == 0;
}

/* SQLite would treat a one-byte file as an empty database. prepare_schema() checks another
 * program's database, and accepts it only if it has no tables. */
static bool check_existing_file(struct measurement_database *database, struct error *err)
{
    const struct file_format *format = file_read_format(database->path, err);

    if (!format)
        return false;
    if (format->kind != FILE_KIND_EMPTY && format->kind != FILE_KIND_DATABASE &&
        format->kind != FILE_KIND_SQLITE)
        return file_format_reject(format, database->path, "a database of measurements", err);
    return end_transaction(database, begin_transaction(database, true, err), err);
}

struct measurement_database *database_open(const char *path, struct error *err)
{
    struct measurement_database *database = create_handle(path);

    if (has_file(database) ? check_existing_file(database, err) : file_check_writable(path, err))
        return database;
    database_close(database);
    return nullptr;
}

void database_close(struct measurement_database *database)
{
    if (database)
        arena_free(database->arena);
}

#define WHERE_RUN_KEY                                                                              \
    " WHERE workload = ? AND card = ? AND ifnull(size, -1) = ? AND requested_sms = ?"

static bool check_command(const struct measurement_database *database,
                          const struct measurement *run, struct error *err)
{
    int64_t has_other_command;

    return query_integer(database, &has_other_command, err,
                         "SELECT 1 FROM runs WHERE workload = ? AND card = ? AND command <> ?",
                         "ttt", run->workload_name, run->card_name, run->command) &&
           (!has_other_command ||
            error_set(
                err, "%s: '%s' was measured on this card with another command; choose another name",
                database->path, run->workload_name));
}

bool database_has_run(struct measurement_database *database, const struct measurement *key,
                      bool *found, struct error *err)
{
    int64_t has_row = 0;
    const bool ok =
        !has_file(database) ||
        end_transaction(database,
                        begin_transaction(database, true, err) &&
                            query_integer(database, &has_row, err,
                                          "SELECT 1 FROM runs" WHERE_RUN_KEY " AND repeat = ?",
                                          "ttiii", key->workload_name, key->card_name, key->size,
                                          key->requested_sm_count, key->repeat_number) &&
                            check_command(database, key, err),
                        err);

    *found = has_row;
    return ok;
}

static bool insert_run(const struct measurement_database *database, const struct measurement *run,
                       struct error *err)
{
    int64_t ignored;

    if (!query_integer(
            database, &ignored, err,
            "INSERT OR IGNORE INTO runs (workload, card, size, requested_sms, repeat, command, "
            "card_sms, granted_sms,"
            " observed_sms, sm_ids, driver_version, clock_khz, timer, kernel_ns, total_ns)"
            " VALUES (?, ?, nullif(?, -1), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
            "ttiiitiiitiitii", run->workload_name, run->card_name, run->size,
            run->requested_sm_count, run->repeat_number, run->command, run->card_sm_count,
            run->granted_sm_count, run->observed_sm_count, run->sm_ids, run->driver_version,
            run->clock_khz, run->timer, run->kernel_ns, run->total_ns))
        return false;

    const int64_t id = sqlite3_last_insert_rowid(database->connection.db);
    const size_t count = sqlite3_changes(database->connection.db) ? run->launches.count : 0;
    for (size_t i = 0; i < count; i++) {
        const struct measured_launch *launch = &run->launches.items[i];

        /* Deleting a run without foreign keys enabled leaves its launches, and its id may be
         * reused. */
        if ((i == 0 && !query_integer(database, &ignored, err, "DELETE FROM launches WHERE run = ?",
                                      "i", id)) ||
            !query_integer(database, &ignored, err,
                           "INSERT INTO launches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           "iitiiiiiii", id, (int64_t)i + 1, launch->kernel_name,
                           (int64_t)launch->grid_dim[0], (int64_t)launch->grid_dim[1],
                           (int64_t)launch->grid_dim[2], (int64_t)launch->block_dim[0],
                           (int64_t)launch->block_dim[1], (int64_t)launch->block_dim[2],
                           launch->duration_ns))
            return false;
    }
    return true;
}

bool database_add_run(struct measurement_database *database, const struct measurement *measurement,
                      struct error *err)
{
    return end_transaction(
        database, begin_transaction(database, true, err) && insert_run(database, measurement, err),
        err);
}

/* The foreign key cascades the deletion to the runs' launches. */
static bool remove_point(const struct measurement_database *database, const struct measurement *run,
                         bool match_blocks, size_t *removed_count, struct error *err)
{
    const struct launch_size size = get_launch_size(run);
    int64_t ignored;

    if (!query_integer(
            database, &ignored, err,
            "DELETE FROM runs" WHERE_RUN_KEY " AND (?5 = 0 OR ifnull(clock_khz, 0) IN (0, ?5))"
            " AND NOT EXISTS (SELECT 1 FROM launches WHERE run = id"
            " AND (?6 > 0 AND block_x * block_y * block_z NOT IN (0, ?6)"
            " OR ?7 > 0 AND grid_x * grid_y * grid_z NOT IN (0, ?7)))",
            "ttiiiii", run->workload_name, run->card_name, run->size, run->requested_sm_count,
            run->clock_khz, size.thread_count, match_blocks ? size.block_count : 0))
        return false;
    *removed_count += (size_t)sqlite3_changes(database->connection.db);
    return true;
}

bool database_replace_runs(struct measurement_database *database, const struct measurement *runs,
                           size_t count, bool match_blocks, size_t *replaced_count,
                           struct error *err)
{
    bool ok = begin_transaction(database, true, err);
    int64_t max_kept_repeat = 0;

    *replaced_count = 0;
    for (const struct measurement *run = runs; ok && run < runs + count; run++) {
        const bool same_card = run > runs && strcmp(run->card_name, run[-1].card_name) == 0;
        const bool same_point = run > runs && measurement_compare_points(run, run - 1) == 0;

        ok = (same_card || check_command(database, run, err)) &&
             (same_point || remove_point(database, run, match_blocks, replaced_count, err));
    }
    /* Points that differ only in clock or launch size have the same key, so their repeat numbers
     * form one sequence. */
    for (size_t i = 0; ok && i < count; i++) {
        struct measurement run = runs[i];

        ok = run.repeat_number > 1 ||
             query_integer(database, &max_kept_repeat, err,
                           "SELECT max(repeat) FROM runs" WHERE_RUN_KEY, "ttii", run.workload_name,
                           run.card_name, run.size, run.requested_sm_count);
        run.repeat_number += MIN(max_kept_repeat, INT32_MAX);
        ok = ok && insert_run(database, &run, err);
    }
    return end_transaction(database, ok, err);
}

/* Selects the columns of timing_params, in order. */
static const char select_timings[] =
    "WITH totals AS (SELECT run, count(*) AS launches, sum(grid_x * grid_y * grid_z) AS blocks,"
    " sum(shape_hash(grid_x * grid_y * grid_z, block_x * block_y * block_z)) AS shapes,"
    " sum(name_hash(kernel)) AS names"
    " FROM launches GROUP BY run) "
    "SELECT workload, card, ifnull(size, -1), requested_sms, ifnull(granted_sms, requested_sms),"
    " coalesce(nullif(observed_sms, 0), granted_sms, requested_sms), ifnull(card_sms, 0), sm_ids,"
    " command, timer, ifnull(driver_version, 0), ifnull(clock_khz, 0), ifnull(launches, 0),"
    " ifnull(blocks, 0), ifnull(shapes, 0), group_concat(kernel_ns, ' '),"
    " group_concat(total_ns, ' '), ifnull(names, 0) "
    "FROM (SELECT * FROM runs LEFT JOIN totals ON run = id ORDER BY repeat) "
    "GROUP BY 1, 2, 4, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 18 "
    "ORDER BY 1, 2, 4, 3, min(repeat)";

static void sql_hash_launch_shape(sqlite3_context *call, [[maybe_unused]] int count,
                                  sqlite3_value **values)
{
    sqlite3_result_int64(
        call, hash_launch_shape(sqlite3_value_int64(values[0]), sqlite3_value_int64(values[1])));
}

static void sql_hash_kernel_name(sqlite3_context *call, [[maybe_unused]] int count,
                                 sqlite3_value **values)
{
    const char *kernel = (const char *)sqlite3_value_text(values[0]);

    sqlite3_result_int64(call, hash_kernel_name(kernel ? kernel : ""));
}

static bool read_timing(sqlite3_stmt *statement, struct timing_set *timings, struct error *err)
{
    const int count = sqlite3_column_count(statement);
    const char **fields = ARENA_NEW(timings->arena, const char *, count);

    for (int i = 0; i < count; i++) {
        const char *text = (const char *)sqlite3_column_text(statement, i);

        fields[i] = text ? arena_strdup(timings->arena, text) : "";
    }
    return timings_add_row(timings, fields, err) ||
           error_prefix(err, "a run of '%.80s'", fields[0]);
}

bool database_read_timings(const char *path, struct timing_set *timings, struct error *err)
{
    struct measurement_database *database = create_handle(path);
    sqlite3_stmt *statement = nullptr;
    int status = SQLITE_ERROR;

    bool ok =
        begin_transaction(database, false, err) &&
        ((sqlite3_create_function(database->connection.db, "shape_hash", 2, SQLITE_UTF8, nullptr,
                                  sql_hash_launch_shape, nullptr, nullptr) == SQLITE_OK &&
          sqlite3_create_function(database->connection.db, "name_hash", 1, SQLITE_UTF8, nullptr,
                                  sql_hash_kernel_name, nullptr, nullptr) == SQLITE_OK &&
          sqlite3_prepare_v2(database->connection.db, select_timings, -1, &statement, nullptr) ==
              SQLITE_OK) ||
         set_sqlite_error(database, err));
    while (ok && (status = sqlite3_step(statement)) == SQLITE_ROW)
        ok = read_timing(statement, timings, err) || error_prefix(err, "%s", path);
    ok = ok && (status == SQLITE_DONE || set_sqlite_error(database, err));
    sqlite3_finalize(statement);
    ok = end_transaction(database, ok, err);
    database_close(database);
    return ok;
}
