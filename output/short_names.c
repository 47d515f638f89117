#include "output/short_names.h"

#include <ctype.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/string_interner.h"
#include "base/symbols/demangle.h"
#include "output/kernel_name.h"
#include "output/text.h"

struct short_name_entry {
    struct kernel_name_parts parts;
    bool is_base_name_shared;
    const char *short_name;
};

struct short_names {
    struct arena *arena;
    size_t width, entry_count;
    struct string_interner full_names;
    struct short_name_entry *entries; /* indexed like the first entry_count strings of full_names */
};

/* Counts the distinct kernels in which each string occurs. */
struct kernel_counter {
    struct string_interner texts;
    struct hash_map counts, last_kernel_indices; /* by string id; the indices are stored plus 1 */
};

static void record_occurrence(struct arena *arena, struct kernel_counter *counter, const char *text,
                              size_t kernel_index)
{
    const size_t text_id = string_intern(arena, &counter->texts, text);
    uint64_t *last = hash_map_get_or_insert(arena, &counter->last_kernel_indices, text_id);

    if (*last != kernel_index + 1)
        ++*hash_map_get_or_insert(arena, &counter->counts, text_id);
    *last = kernel_index + 1;
}

static size_t count_kernels_with(struct arena *arena, struct kernel_counter *counter,
                                 const char *text)
{
    return hash_map_get(&counter->counts, string_intern(arena, &counter->texts, text));
}

/* Returns the next alphanumeric run and advances *text past it; NULL at the end of the string. */
static const char *read_next_word(struct arena *arena, const char **text)
{
    while (**text && !isalnum((unsigned char)**text))
        ++*text;

    const char *start = *text;
    while (isalnum((unsigned char)**text))
        ++*text;
    return *start ? arena_printf(arena, "%.*s", (int)(*text - start), start) : nullptr;
}

/* The key includes the short name, so that each collision set has its own word counts. */
static const char *make_word_key(struct arena *arena, const char *word,
                                 const struct short_name_entry *entry)
{
    return arena_printf(arena, "%s %s", word, entry->short_name);
}

/* Returns the word of `name` that occurs in the fewest of the `collision_count` colliding names,
 * preferring a word that does not start with a digit. NULL if every word occurs in all of them. */
static const char *find_rarest_word(struct arena *arena, struct kernel_counter *words,
                                    const struct short_name_entry *entry, const char *name,
                                    size_t collision_count)
{
    const char *rarest = nullptr;
    size_t min_rank = 2 * collision_count;

    for (const char *word; (word = read_next_word(arena, &name));) {
        const size_t rank =
            2 * count_kernels_with(arena, words, make_word_key(arena, word, entry)) +
            (isdigit((unsigned char)*word) != 0);

        if (rank < min_rank) {
            min_rank = rank;
            rarest = word;
        }
    }
    return rarest;
}

/* Prefers the first word of operation_name, which identifies what a generic kernel computes. */
static const char *find_distinguishing_word(struct arena *arena, struct kernel_counter *words,
                                            const struct short_name_entry *entry, const char *name,
                                            size_t collision_count)
{
    const char *operation_name = entry->parts.operation_name;
    const char *word = read_next_word(arena, &operation_name);

    if (word && count_kernels_with(arena, words, make_word_key(arena, word, entry)) == 1)
        return word;
    return is_mangled(name) ? nullptr
                            : find_rarest_word(arena, words, entry, name, collision_count);
}

static const char *format_with_suffix(const struct short_names *names,
                                      const struct short_name_entry *entry, const char *suffix)
{
    return arena_printf(names->arena, "%s%s",
                        kernel_name_shorten(names->arena, &entry->parts, entry->is_base_name_shared,
                                            names->width - strlen(suffix)),
                        suffix);
}

/* Keeps the numeric suffix of a long word, because tile sizes are at the end (tilesize128x64). */
static const char *format_tag(struct arena *arena, const char *word, size_t max_length)
{
    const size_t length = strlen(word);

    if (length > max_length && isdigit((unsigned char)word[length - 1]))
        for (word += length - max_length; !isdigit((unsigned char)*word);)
            word++;
    return arena_printf(arena, " [%.*s]", (int)max_length, word);
}

static void add_word_suffixes(struct short_names *names, struct arena *scratch)
{
    struct kernel_counter collisions = {};
    struct kernel_counter words = {};

    for (size_t i = 0; i < names->entry_count; i++)
        record_occurrence(scratch, &collisions, names->entries[i].short_name, i);
    for (size_t i = 0; i < names->entry_count; i++) {
        const char *name = names->full_names.strings.items[i];

        if (count_kernels_with(scratch, &collisions, names->entries[i].short_name) < 2)
            continue;
        for (const char *word; (word = read_next_word(scratch, &name));)
            record_occurrence(scratch, &words, make_word_key(scratch, word, &names->entries[i]), i);
    }
    for (size_t i = 0; i < names->entry_count; i++) {
        struct short_name_entry *entry = &names->entries[i];
        const size_t collision_count = count_kernels_with(scratch, &collisions, entry->short_name);
        const char *word =
            collision_count > 1
                ? find_distinguishing_word(scratch, &words, entry,
                                           names->full_names.strings.items[i], collision_count)
                : nullptr;

        if (word)
            entry->short_name =
                format_with_suffix(names, entry, format_tag(scratch, word, names->width / 3));
    }
}

/* The first kernel with a given short name keeps it; later ones get " #2", " #3" and so on. */
static void add_number_suffixes(struct short_names *names, struct arena *scratch)
{
    struct string_interner used_names = {};
    struct hash_map last_numbers = {};

    for (size_t i = 0; i < names->entry_count; i++) {
        struct short_name_entry *entry = &names->entries[i];

        for (size_t owner_index;
             (owner_index = string_intern(scratch, &used_names, entry->short_name)) != i;) {
            const size_t number =
                ++*hash_map_get_or_insert(scratch, &last_numbers, owner_index) + 1;

            entry->short_name =
                format_with_suffix(names, entry, arena_printf(scratch, " #%zu", number));
        }
    }
}

struct short_names *short_names_new(struct arena *arena, const char *const *names,
                                    size_t name_count, size_t width)
{
    struct short_names *set = ARENA_NEW(arena, struct short_names, 1);
    struct arena *scratch = arena_new();
    struct kernel_counter base_names = {};

    *set = (struct short_names){ arena, .width = MAX(width, (size_t)MIN_SHORT_NAME_WIDTH) };
    for (size_t i = 0; i < name_count; i++)
        string_intern(arena, &set->full_names, names[i]);
    set->entry_count = set->full_names.strings.count;
    set->entries = ARENA_NEW(arena, struct short_name_entry, set->entry_count);
    for (size_t i = 0; i < set->entry_count; i++) {
        set->entries[i].parts = kernel_name_parse(arena, set->full_names.strings.items[i]);
        record_occurrence(scratch, &base_names, set->entries[i].parts.base_name, i);
    }
    for (struct short_name_entry *entry = set->entries; entry < set->entries + set->entry_count;
         entry++) {
        entry->is_base_name_shared =
            count_kernels_with(scratch, &base_names, entry->parts.base_name) > 1;
        entry->short_name = format_with_suffix(set, entry, "");
    }
    add_word_suffixes(set, scratch);
    add_number_suffixes(set, scratch);
    arena_free(scratch);
    return set;
}

struct short_names *short_names_from_trace(struct arena *arena, const ws_trace *trace, size_t width)
{
    const size_t kernel_count = ws_trace_describe(trace).kernels;
    const char **names = ARENA_NEW(arena, const char *, kernel_count);

    for (size_t i = 0; i < kernel_count; i++)
        names[i] = ws_trace_kernel(trace, i);
    return short_names_new(arena, names, kernel_count, width);
}

const char *short_names_get(struct short_names *names, const char *name)
{
    const size_t name_index = string_intern(names->arena, &names->full_names, name);

    return name_index < names->entry_count
               ? names->entries[name_index].short_name
               : text_truncate(names->arena, text_make_printable(names->arena, name), names->width);
}

void short_names_apply_to_table(struct table *table, const ws_trace *trace)
{
    struct short_names *names =
        short_names_from_trace(table->arena, trace, table_get_available_width(table, 0));

    for (size_t row = 0; row < table->row_count; row++) {
        struct table_cell *cell = &table->cells.items[row * table->columns.count];

        if (cell->kind == CELL_TEXT)
            cell->text = short_names_get(names, cell->text);
    }
}
