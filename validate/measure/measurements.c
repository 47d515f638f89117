#include "validate/measure/measurements.h"

#include <math.h>
#include <string.h>

#include "base/csv/csv_records.h"
#include "base/os/data_directory.h"
#include "base/os/file.h"
#include "base/text.h"
#include "sim/config/parameter_table.h"
#include "validate/measure/database.h"

#define BUNDLED_DIRECTORY "validate/measured"
#define COLUMN(key, field, lo, hi) PARAM_KEYED(key, struct timing_record, field, lo, hi, "")

enum { MAX_TEXT_BYTES = 1 << 20, MAX_ROW_COUNT = 1000000 };

const struct param timing_params[] = {
    COLUMN("workload", workload_name, 1, MAX_TEXT_BYTES),
    COLUMN("card", card_name, 1, MAX_TEXT_BYTES),
    COLUMN("size", size, NO_SIZE, 1e15),
    COLUMN("requested_sms", requested_sm_count, 0, CARD_MAX_SMS),
    COLUMN("granted_sms", granted_sm_count, 0, CARD_MAX_SMS),
    COLUMN("observed_sms", observed_sm_count, 0, CARD_MAX_SMS),
    COLUMN("card_sms", card_sm_count, 0, CARD_MAX_SMS),
    COLUMN("sm_ids", sm_ids, 0, MAX_TEXT_BYTES),
    COLUMN("command", command, 0, MAX_TEXT_BYTES),
    COLUMN("timer", timer, 1, MAX_TEXT_BYTES),
    COLUMN("driver_version", driver_version, 0, 1e9),
    COLUMN("clock_khz", clock_khz, 0, 1e9),
    COLUMN("launches", launch_count, 0, 1e9),
    COLUMN("blocks", block_count, 0, 1e15),
    COLUMN("shapes", shape_hash_sum, 0, 1e15),
    COLUMN("kernel_ns", kernel_ns, 1, MAX_TEXT_BYTES),
    COLUMN("total_ns", total_ns, 0, MAX_TEXT_BYTES),
    COLUMN("kernel_names", name_hash_sum, 0, 1e15),
    {},
};

enum { REQUIRED_COLUMN_COUNT = 17 }; /* through total_ns */

bool timing_is_imported(const struct timing_record *timing)
{
    return strcasecmp(timing->timer, IMPORTED_MARKER) == 0;
}

bool timing_parse_repeats(struct arena *arena, const struct timing_record *timing,
                          double_list *times_ns)
{
    char *rest = arena_strdup(arena, timing->kernel_ns);

    while (rest) {
        double value;

        if (!text_parse_number(strsep(&rest, " "), &value) || !(value >= 1 && value <= 1e18) ||
            value != floor(value))
            return false;
        VEC_PUSH(arena, times_ns, value);
    }
    return true;
}

bool timings_add_row(struct timing_set *timings, const char *const *fields, struct error *err)
{
    struct timing_record row = {};
    double_list repeats = {};

    if (timings->rows.count == MAX_ROW_COUNT)
        return error_set(err, "there are more than %d measured points", MAX_ROW_COUNT);
    if (!csv_records_parse(timing_params, fields, &row, err))
        return false;
    if (!row.observed_sm_count && !timing_is_imported(&row))
        return error_set(err, "observed_sms is 0; expected 1 to %d", CARD_MAX_SMS);
    if (!timing_parse_repeats(timings->arena, &row, &repeats))
        return error_set(
            err, "kernel_ns is '%.80s'; expected a whole number from 1 to 1e18 for each repeat",
            row.kernel_ns);
    VEC_PUSH(timings->arena, &timings->rows, row);
    return true;
}

static bool add_record(void *timings, const char *const *fields, struct error *err)
{
    return timings_add_row(timings, fields, err);
}

bool timings_read(struct timing_set *timings, const char *path, struct error *err)
{
    const size_t initial_row_count = timings->rows.count;
    const struct file_format *format = file_read_format(path, err);

    if (!format)
        return false;
    if (format->kind == FILE_KIND_DATABASE || format->kind == FILE_KIND_SQLITE) {
        if (!database_read_timings(path, timings, err))
            return false;
    } else if (!csv_records_read_optional(timings->arena, path, timing_params,
                                          REQUIRED_COLUMN_COUNT, add_record, timings, err)) {
        /* For a CSV file, the reader's error names the missing column. */
        return format->kind != FILE_KIND_CSV &&
               file_explain_wrong_kind(path, FILE_KIND_EXPORT,
                                       "a database of measurements or its export", err);
    }
    return timings->rows.count > initial_row_count ||
           error_set(err, "%s holds no measurements", path);
}

bool timings_read_bundled(struct timing_set *timings, struct error *err)
{
    const char *directory = data_get_path(timings->arena, BUNDLED_DIRECTORY, err);
    name_list names = {};

    if (!directory || !data_list_files(timings->arena, BUNDLED_DIRECTORY, ".csv", &names, err))
        return false;
    VEC_FOR_EACH (name, &names)
        if (!timings_read(timings, arena_printf(timings->arena, "%s/%s.csv", directory, *name),
                          err))
            return false;
    return names.count || error_set(err, "%s holds no measurements", directory);
}

bool timings_write(const struct timing_set *timings, const char *path, struct error *err)
{
    return csv_records_write(path, timing_params, REQUIRED_COLUMN_COUNT, timings->rows.items,
                             timings->rows.count, sizeof(struct timing_record), err);
}
