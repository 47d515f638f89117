#include "validate/import/columns.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "base/text.h"
#include "base/units.h"

#define IGNORE_KEY "ignore"

enum { MAX_NAME_BYTES = 128, RANK_COUNT = 3 };

/* Aliases are normalized: lower case, without punctuation. A lower rank has priority. */
static const struct {
    const char *name, *aliases_by_rank[RANK_COUNT];
} roles[ROLE_COUNT] = {
    [ROLE_TIME] = { "time",
                    { "kerneltime kernelduration gputime",
                      "time duration elapsed elapsedtime runtime executiontime exectime t",
                      "mean average avg median meantime averagetime avgtime mediantime" } },
    [ROLE_SIZE] = { "size",
                    { "size problemsize inputsize elements", "n",
                      "arraysize vectorsize numelements nelements elementcount" } },
    [ROLE_SMS] = { "sms", { "sms smcount numsms numberofsms multiprocessors", "sm" } },
    [ROLE_BLOCKS] = { "blocks",
                      { "blocks numblocks nblocks numberofblocks blockcount threadblocks ctas",
                        "gridx griddimx grdx", "grid gridsize griddim gridxyz" } },
    [ROLE_GRID_Y] = { "grid_y", { "gridy griddimy grdy" } },
    [ROLE_GRID_Z] = { "grid_z", { "gridz griddimz grdz" } },
    [ROLE_THREADS] = { "threads",
                       { "threadsperblock threadsblock blockthreads blocksize blockdim",
                         "blockx blockdimx blkx", "threads blockxyz" } },
    [ROLE_BLOCK_Y] = { "block_y", { "blocky blockdimy blky" } },
    [ROLE_BLOCK_Z] = { "block_z", { "blockz blockdimz blkz" } },
    [ROLE_CLOCK] = { "clock_mhz", { "smclockmhz", "clockmhz", "coreclockmhz gpuclockmhz" } },
    [ROLE_CARD] = { "card", { "card gpuname devicename", "gpu", "device" } },
    [ROLE_KERNEL] = { "kernel", { "kernelname name", "kernel", "variant program workload input" } },
    [ROLE_UNIT] = { "unit", { "timeunit metricunit", "unit" } },
};

const char *columns_get_role_name(enum column_role role)
{
    return roles[role].name;
}

/* Non-ASCII bytes, ? and % are kept: a garbled micro sign must not turn "us" into "s", and "time
 * (%)" is not a time column. */
static bool is_name_character(char byte)
{
    return (byte & 0x80) || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '?' || byte == '%';
}

struct normalized_name {
    char text[MAX_NAME_BYTES];
    size_t last_word_offset; /* in `text` */
    bool is_rate;            /* the last word follows a slash or "per", as in GB/s */
};

static struct normalized_name normalize_name(const char *text)
{
    struct normalized_name name = {};
    size_t count = 0;

    for (const char *cursor = text; *cursor && count + 1 < MAX_NAME_BYTES; cursor++) {
        if (!is_name_character(*cursor))
            continue;
        if (cursor == text || !is_name_character(cursor[-1])) {
            name.is_rate = (cursor > text && cursor[-1] == '/') ||
                           !strcmp(name.text + name.last_word_offset, "per");
            name.last_word_offset = count;
        }
        name.text[count++] = (char)(*cursor >= 'A' && *cursor <= 'Z' ? *cursor | 0x20 : *cursor);
    }
    return name;
}

/* Returns 0 if the last word is not a time unit or follows a power of ten, as in "time (10^-3
 * s)". */
static double get_unit_ns(const struct normalized_name *name)
{
    size_t digits_offset = name->last_word_offset;

    while (digits_offset > 0 && name->text[digits_offset - 1] >= '0' &&
           name->text[digits_offset - 1] <= '9')
        digits_offset--;
    return strncmp(name->text + digits_offset, "10", 2)
               ? units_get_ns_per_unit(name->text + name->last_word_offset)
               : 0;
}

double columns_get_unit_ns(const char *name)
{
    const struct normalized_name normalized = normalize_name(name);

    return get_unit_ns(&normalized);
}

static bool contains_word(const char *list, const char *word, size_t bytes)
{
    for (size_t length; list && *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == bytes && memcmp(list, word, bytes) == 0)
            return true;
    }
    return false;
}

/* Whether the first `bytes` of `letters` end in a word of the space-separated `list`. */
static bool has_listed_suffix(const char *list, const char *text, size_t bytes)
{
    for (size_t start = 0; start < bytes; start++)
        if (contains_word(list, text + start, bytes - start))
            return true;
    return false;
}

/* Whether the first `bytes` of `letters` name a dispersion or a timestamp, which has a time unit
 * but is not a duration. */
static bool is_dispersion_or_timestamp(const char *text, size_t bytes)
{
    const size_t time_bytes = strlen("time");

    if (has_listed_suffix("time", text, bytes)) {
        bytes -= time_bytes;
    } else if (bytes > time_bytes && strncmp(text, "time", time_bytes) == 0) {
        text += time_bytes;
        bytes -= time_bytes;
    }
    return has_listed_suffix("std stddev stdev deviation err error variance sigma noise jitter iqr "
                             "uncertainty stamp",
                             text, bytes) ||
           contains_word("sd se sem ci ci95 mad var dev range spread start end", text, bytes);
}

/* Returns RANK_COUNT if the column name `text` does not match `role`. */
static int rank_name_for_role(enum column_role role, const char *text)
{
    const struct normalized_name name = normalize_name(text);
    const bool has_unit = role == ROLE_TIME && get_unit_ns(&name);
    const size_t bytes = has_unit ? name.last_word_offset : strlen(name.text);

    if (has_unit && contains_word("kernel gpu", name.text, bytes))
        return 0;
    for (int rank = 0; rank < RANK_COUNT; rank++)
        if (contains_word(roles[role].aliases_by_rank[rank], name.text, bytes))
            return rank;
    return has_unit && !name.is_rate && !is_dispersion_or_timestamp(name.text, bytes)
               ? RANK_COUNT - 1
               : RANK_COUNT;
}

static bool is_same_name(const char *a, const char *b)
{
    return strcmp(normalize_name(a).text, normalize_name(b).text) == 0;
}

int columns_score_header(const struct csv_row *header, struct string_pair_span overrides)
{
    int score = 0;

    for (size_t i = 0; i < header->field_count; i++) {
        const char *name = header->fields[i];
        bool is_recognized = false;

        /* Skip data such as "1.5 ms", which ends in a unit as a time column's name does. */
        if (!*name || strchr("0123456789.", *name))
            continue;
        for (size_t k = 0; k < overrides.count; k++)
            is_recognized |= is_same_name(name, overrides.items[k].value);
        for (int role = 0; role < ROLE_COUNT; role++)
            is_recognized |= rank_name_for_role(role, name) < RANK_COUNT;
        score += is_recognized;
    }
    return score;
}

static bool append_header_to_error(const struct csv_row *header, struct error *err)
{
    char names[ERROR_MESSAGE_BYTES / 3] = "";
    const struct error original_error = *err;

    for (size_t i = 0; i < header->field_count; i++)
        if (*header->fields[i])
            text_append_word(names, sizeof names, header->fields[i]);
    return error_set(err, "%s\nThe header, split at commas, semicolons or tabs, has: %s%s",
                     original_error.message, names, strlen(names) + 1 == sizeof names ? "..." : "");
}

int columns_parse_position(const char *name)
{
    enum { MAX_DIGIT_COUNT = 4 };
    const size_t digit_count = *name == '#' ? strspn(name + 1, "0123456789") : 0;

    if (digit_count < 1 || digit_count > MAX_DIGIT_COUNT || name[1 + digit_count])
        return NO_COLUMN;
    return (int)strtol(name + 1, nullptr, 10) - 1;
}

bool columns_find_by_name(const struct csv_row *header, const char *name, int *column,
                          struct error *err)
{
    *column = columns_parse_position(name);
    if (*column != NO_COLUMN)
        return (size_t)*column < header->field_count ||
               error_set(err, "there is no column %s; the header has %zu", name,
                         header->field_count);
    for (int is_exact_match = 1; is_exact_match >= 0; is_exact_match--) {
        for (size_t i = 0; i < header->field_count; i++) {
            if (is_exact_match ? strcmp(header->fields[i], name) != 0
                               : !is_same_name(header->fields[i], name))
                continue;
            if (*column == NO_COLUMN)
                *column = (int)i;
            else if (strcmp(header->fields[i], header->fields[*column]) != 0)
                return error_set(err,
                                 "columns #%d and #%zu both match '%.80s'; give one by position",
                                 *column + 1, i + 1, name);
        }
        if (*column != NO_COLUMN)
            return true;
    }
    error_set(err, "no column is named '%.80s'", name);
    return append_header_to_error(header, err);
}

static bool apply_override(const struct csv_row *header, const struct string_pair *override,
                           int columns[ROLE_COUNT], bool is_overridden[ROLE_COUNT],
                           struct error *err)
{
    char names[ERROR_MESSAGE_BYTES / 4] = "";
    int ignored_column;

    if (is_same_name(override->key, IGNORE_KEY))
        return strchr(override->value, '*') ||
               columns_find_by_name(header, override->value, &ignored_column, err);
    for (int role = 0; role < ROLE_COUNT; role++) {
        text_append_word(names, sizeof names, roles[role].name);
        if (!is_same_name(override->key, roles[role].name))
            continue;
        if (is_overridden[role])
            return error_set(err, "--column gives %s twice", roles[role].name);
        is_overridden[role] = true;
        return strcasecmp(override->value, "none") == 0 ||
               columns_find_by_name(header, override->value, &columns[role], err);
    }
    return error_set(err, "--column has no role '%.80s'; expected one of %s, " IGNORE_KEY,
                     override->key, names);
}

static bool has_role(const int columns[ROLE_COUNT], size_t column)
{
    for (int role = 0; role < ROLE_COUNT; role++)
        if (columns[role] == (int)column)
            return true;
    return false;
}

static bool infer_role_column(const struct csv_row *header, enum column_role role,
                              int columns[ROLE_COUNT], struct error *err)
{
    for (int rank = 0; rank < RANK_COUNT && columns[role] == NO_COLUMN; rank++) {
        char names[ERROR_MESSAGE_BYTES / 3] = "";
        int match_count = 0;

        for (size_t i = 0; i < header->field_count; i++) {
            const char *name = header->fields[i];

            /* The caller checks that columns with the same name have the same values. */
            if (has_role(columns, i) || rank_name_for_role(role, name) != rank ||
                (match_count && strcmp(name, header->fields[columns[role]]) == 0))
                continue;
            text_append_word(names, sizeof names, name);
            if (match_count++ == 0)
                columns[role] = (int)i;
        }
        if (match_count > 1)
            return error_set(err,
                             "several columns could be the %s (%s); choose with --column %s=NAME",
                             roles[role].name, names, roles[role].name);
    }
    return true;
}

/* Unless the column of `first` is the x dimension, it holds the total count, and the y and z
 * columns would be counted twice. */
static void drop_redundant_dimensions(const struct csv_row *header, enum column_role first,
                                      int columns[ROLE_COUNT], const bool is_overridden[ROLE_COUNT])
{
    const bool is_x = columns[first] != NO_COLUMN &&
                      rank_name_for_role(first, header->fields[columns[first]]) == 1;

    for (enum column_role role = first + 1; !is_x && role <= first + 2; role++)
        if (!is_overridden[role])
            columns[role] = NO_COLUMN;
}

bool columns_assign_roles(const struct csv_row *header, struct string_pair_span overrides,
                          int columns[ROLE_COUNT], struct error *err)
{
    bool is_overridden[ROLE_COUNT] = {};

    for (int role = 0; role < ROLE_COUNT; role++)
        columns[role] = NO_COLUMN;
    for (size_t i = 0; i < overrides.count; i++)
        if (!apply_override(header, &overrides.items[i], columns, is_overridden, err))
            return false;
    for (int role = 0; role < ROLE_COUNT; role++)
        if (!is_overridden[role] && !infer_role_column(header, role, columns, err))
            return false;
    drop_redundant_dimensions(header, ROLE_BLOCKS, columns, is_overridden);
    drop_redundant_dimensions(header, ROLE_THREADS, columns, is_overridden);

    if (columns[ROLE_TIME] == NO_COLUMN)
        error_set(err, "no column is known as the time; name it with --column time=NAME");
    else if (columns[ROLE_BLOCKS] == NO_COLUMN && columns[ROLE_SIZE] == NO_COLUMN &&
             columns[ROLE_SMS] == NO_COLUMN && columns[ROLE_CARD] == NO_COLUMN &&
             columns[ROLE_THREADS] == NO_COLUMN && columns[ROLE_CLOCK] == NO_COLUMN)
        error_set(err, "no column is known as blocks, size, sms, threads, clock_mhz or card; name "
                       "one, as in --column blocks=NAME");
    else
        return true;
    return append_header_to_error(header, err);
}

/* Whether `override` is ignore=PATTERN for this column, or ROLE=none for a role that `name`
 * matches. */
static bool is_ignored_by_override(const struct string_pair *override, const char *name,
                                   size_t column)
{
    if (is_same_name(override->key, IGNORE_KEY)) {
        if (columns_parse_position(override->value) != NO_COLUMN)
            return columns_parse_position(override->value) == (int)column;
        return strchr(override->value, '*') ? fnmatch(override->value, name, FNM_CASEFOLD) == 0
                                            : is_same_name(override->value, name);
    }
    for (int role = 0; strcasecmp(override->value, "none") == 0 && role < ROLE_COUNT; role++) {
        const int dimension_count = role == ROLE_BLOCKS || role == ROLE_THREADS ? 3 : 1;

        for (int i = 0; is_same_name(override->key, roles[role].name) && i < dimension_count; i++)
            if (rank_name_for_role(role + i, name) < RANK_COUNT)
                return true;
    }
    return false;
}

static enum column_class classify_name(const char *text)
{
    const struct normalized_name name = normalize_name(text);
    const size_t bytes = strlen(name.text);

    if (contains_word("note notes comment comments date datetime timestamp host hostname",
                      name.text, bytes))
        return COLUMN_CLASS_IGNORED;
    /* R and pandas write the row number under an empty name, which pandas reads back as "Unnamed:
     * 0". */
    if (bytes == 0 ||
        contains_word("run runid runno runindex rep repeat repetition repetitionindex "
                      "replicate trial attempt iter iteration sample id idx index row no "
                      "unnamed0 correlationid corrid pid processid",
                      name.text, bytes))
        return COLUMN_CLASS_REPEAT_INDEX;
    if (contains_word(
            "benchmark benchmarkname bench test testname testcase function algorithm algo "
            "implementation impl method kernel variant program",
            name.text, bytes))
        return COLUMN_CLASS_WORK_NAME;
    /* The name "s" alone may be a sequence length. */
    if ((get_unit_ns(&name) && bytes > 1) ||
        contains_word("min max sd start end temp tempc temperaturec powerw powerdraww", name.text,
                      bytes) ||
        has_listed_suffix(
            "time duration elapsed latency mean average avg median std stddev stdev "
            "error noise bandwidth throughput gbps gbs gflops tflops speedup watts energy "
            "temperature utilization efficiency cycles checksum",
            name.text, bytes))
        return COLUMN_CLASS_MEASUREMENT;
    return COLUMN_CLASS_UNKNOWN;
}

enum column_class columns_classify(const struct csv_row *header, size_t column,
                                   struct string_pair_span overrides, const int columns[ROLE_COUNT])
{
    if (has_role(columns, column))
        return COLUMN_CLASS_IGNORED;
    for (size_t i = 0; i < overrides.count; i++)
        if (is_ignored_by_override(&overrides.items[i], header->fields[column], column))
            return COLUMN_CLASS_IGNORED;
    return classify_name(header->fields[column]);
}
