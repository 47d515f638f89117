/* .wst files. Random byte changes mostly test SQLite, zstd and the checksums, so most mutations
 * change the decompressed value of one cell and then repair the checksums. */
#include <assert.h>
#include <sqlite3.h>

#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "tests/fuzz/support.h"
#include "traces/format/blob_codec.h"
#include "traces/format/wst.h"

enum { MAX_CELL_BYTES = 1 << 20, RAW_MUTATION_PERIOD = 16 };

struct database_mutator {
    struct arena *arena;
    sqlite3 *db;
    uint64_t prng_state;
};

static size_t generate_random_below(struct database_mutator *mutator, size_t limit)
{
    mutator->prng_state = hash_add(mutator->prng_state, 1);
    return mutator->prng_state % limit;
}

/* NULL, which SQLite's functions accept, if an earlier mutation broke the table. */
static sqlite3_stmt *prepare_statement(const struct database_mutator *mutator, const char *sql)
{
    sqlite3_stmt *statement = nullptr;

    sqlite3_prepare_v2(mutator->db, sql, -1, &statement, nullptr);
    return statement;
}

/* Index 0 is the head table; then come the list tables, and a terminator with no name. */
static const struct wst_table *get_table(size_t index)
{
    return index ? &wst_list_tables[index - 1] : &wst_head_table;
}

static void bind_mutated_value(struct database_mutator *mutator, const struct wst_field *column,
                               sqlite3_stmt *old, sqlite3_stmt *update)
{
    if (!field_is_blob(column) && column->type != FIELD_TEXT) {
        int64_t value = sqlite3_column_int64(old, 1);

        LLVMFuzzerMutate((uint8_t *)&value, column->element_size, column->element_size);
        sqlite3_bind_int64(update, 1, value);
        return;
    }

    const void *blob = sqlite3_column_blob(old, 1);
    size_t count = MIN(sqlite3_column_bytes(old, 1), MAX_CELL_BYTES / 2);
    uint8_t *data = arena_alloc(mutator->arena, MAX_CELL_BYTES, 1);

    if (field_is_blob(column))
        count = ZSTD_decompress(data, MAX_CELL_BYTES / 2, blob, count);
    else if (count)
        memcpy(data, blob, count);
    count = ZSTD_isError(count) ? 0 : count;

    /* A blob whose length changes is nearly always rejected, so half of the mutations keep the
     * length. */
    const bool keeps_length = count && generate_random_below(mutator, 2);
    const size_t mutated = LLVMFuzzerMutate(data, count, keeps_length ? count : 2 * count + 16);
    count = keeps_length ? count : mutated;
    if (field_is_blob(column)) {
        const size_t capacity = ZSTD_compressBound(count);
        void *frame = arena_alloc(mutator->arena, capacity, 1);

        count = ZSTD_compress(frame, capacity, data, count, 1);
        data = frame;
    }
    sqlite3_bind_blob(update, 1, data, (int)count, SQLITE_STATIC);
}

static void mutate_cell(struct database_mutator *mutator)
{
    const struct wst_table *table = nullptr;
    const struct wst_field *column = nullptr;
    size_t total_weight = 0;

    /* A blob holds many fields, so it is chosen more often. */
    for (size_t i = 0; get_table(i)->name; i++)
        for (const struct wst_field *field = get_table(i)->columns; field->name; field++) {
            const size_t weight = field_is_blob(field) ? 10 : 1;

            total_weight += weight;
            if (generate_random_below(mutator, total_weight) < weight) {
                table = get_table(i);
                column = field;
            }
        }
    assert(table && column);

    sqlite3_stmt *old = prepare_statement(
        mutator, arena_printf(mutator->arena,
                              "SELECT id, %s FROM %s WHERE id = %zu %% (SELECT count(*) FROM %s)",
                              column->name, table->name, generate_random_below(mutator, INT32_MAX),
                              table->name));
    sqlite3_stmt *update =
        prepare_statement(mutator, arena_printf(mutator->arena, "UPDATE %s SET %s = ? WHERE id = ?",
                                                table->name, column->name));
    if (sqlite3_step(old) == SQLITE_ROW) {
        bind_mutated_value(mutator, column, old, update);
        sqlite3_bind_int64(update, 2, sqlite3_column_int64(old, 0));
        sqlite3_step(update);
    }
    sqlite3_finalize(old);
    sqlite3_finalize(update);
}

static void repair_checksum(const struct database_mutator *mutator)
{
    uint64_t checksum = 0;

    for (size_t i = 0; get_table(i)->name; i++) {
        sqlite3_stmt *rows =
            prepare_statement(mutator, arena_printf(mutator->arena, "SELECT * FROM %s ORDER BY id",
                                                    get_table(i)->name));

        while (sqlite3_step(rows) == SQLITE_ROW)
            for (int k = 1; k < sqlite3_column_count(rows) - (get_table(i) == &wst_head_table); k++)
                if (sqlite3_column_type(rows, k) == SQLITE_INTEGER)
                    checksum = hash_add(checksum, (uint64_t)sqlite3_column_int64(rows, k));
                else
                    checksum = hash_bytes(checksum, sqlite3_column_blob(rows, k),
                                          sqlite3_column_bytes(rows, k));
        sqlite3_finalize(rows);
    }
    sqlite3_exec(
        mutator->db,
        arena_printf(mutator->arena, "UPDATE trace SET checksum = %lld", (long long)checksum),
        nullptr, nullptr, nullptr);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t max_count, unsigned seed)
{
    struct database_mutator mutator = { .prng_state = seed };
    sqlite3_int64 mutated_bytes = 0;

    if (generate_random_below(&mutator, RAW_MUTATION_PERIOD) == 0)
        return LLVMFuzzerMutate(bytes, count, max_count);
    mutator.arena = arena_new();
    sqlite3_open(":memory:", &mutator.db);
    sqlite3_deserialize(mutator.db, "main", bytes, (sqlite3_int64)count, (sqlite3_int64)max_count,
                        0);
    mutate_cell(&mutator);
    repair_checksum(&mutator);
    sqlite3_serialize(mutator.db, "main", &mutated_bytes, SQLITE_SERIALIZE_NOCOPY);
    sqlite3_close(mutator.db);
    arena_free(mutator.arena);
    return mutated_bytes > 0 ? (size_t)mutated_bytes : count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error err = { "" };

    fuzz_check_open_result((ws_trace *)wst_parse("fuzz.wst", (const char *)bytes, count, &err),
                           err.message);
    return 0;
}
