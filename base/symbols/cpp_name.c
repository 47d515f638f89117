#include "base/symbols/cpp_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/symbols/demangle.h"

static size_t get_identifier_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* "void f<int>(float*)" becomes "f<int>". Other names, such as "scan (naive)", are unchanged. */
static char *remove_signature(char *name)
{
    size_t index = strlen(name);
    int depth = 0;

    if (index == 0 || name[index - 1] != ')')
        return name;
    do {
        index--;
        depth += (name[index] == ')') - (name[index] == '(');
    } while (depth > 0 && index > 0);
    if (index == 0 || name[index - 1] == ' ')
        return name;

    name[index] = '\0';
    for (; index > 0 && (depth != 0 || name[index - 1] != ' '); index--)
        depth +=
            (strchr(">)", name[index - 1]) != nullptr) - (strchr("<(", name[index - 1]) != nullptr);
    return name + index;
}

static void remove_substring(char *name, const char *substring)
{
    const size_t length = strlen(substring);
    char *end = name;

    for (const char *cursor = name; *cursor;) {
        if (strncmp(cursor, substring, length) == 0)
            cursor += length;
        else
            *end++ = *cursor++;
    }
    *end = '\0';
}

/* Removes each "[abi:TAG]". Numba puts a hash of over 50 characters in one. */
static void remove_abi_tags(char *name)
{
    for (char *tag = strstr(name, "[abi:"); tag; tag = strstr(tag, "[abi:")) {
        const char *tag_end = strchr(tag, ']');

        if (!tag_end)
            return;
        memmove(tag, tag_end + 1, strlen(tag_end + 1) + 1);
    }
}

static void remove_namespaces(char *name)
{
    char *end = name;
    char *word = name;

    for (const char *cursor = name; *cursor; cursor++) {
        if (cursor[0] == ':' && cursor[1] == ':' && end > word) {
            end = word;
            cursor++;
            continue;
        }
        *end++ = *cursor;
        if (!isalnum((unsigned char)*cursor) && *cursor != '_')
            word = end;
    }
    *end = '\0';
}

static bool is_in_word_list(const char *word, size_t length, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == length && strncmp(word, *words, length) == 0)
            return true;
    return false;
}

/* Skips text in parentheses or braces, and names in namespace std. */
static const char *find_operation_name(struct arena *arena, const char *arguments)
{
    static const char *const keywords[] = { "bool",   "char", "const", "double",   "false",
                                            "float",  "int",  "long",  "operator", "short",
                                            "signed", "true", "void",  "unsigned", nullptr };
    const char *operation = "";
    int operation_depth = -1;
    int depth = 0;
    int bracket_depth = 0;
    bool is_std_name = false;

    for (const char *cursor = arguments; *cursor;) {
        const size_t length = get_identifier_length(cursor);

        if (length == 0) {
            depth += (*cursor == '<') - (*cursor == '>');
            bracket_depth +=
                (*cursor == '(' || *cursor == '{') - (*cursor == ')' || *cursor == '}');
            is_std_name &= *cursor++ == ':';
            continue;
        }

        const int rank = cursor[length] == '<' || cursor[length] == '(' ? depth : 0;
        is_std_name |= strncmp(cursor, "std::", strlen("std::")) == 0;
        if (!bracket_depth && !is_std_name && cursor[length] != ':' &&
            !isdigit((unsigned char)*cursor) && !is_in_word_list(cursor, length, keywords) &&
            rank + (rank > 0) > operation_depth) {
            operation = cursor;
            operation_depth = rank;
        }
        cursor += length;
    }
    return arena_printf(arena, "%.*s", (int)get_identifier_length(operation), operation);
}

/* Parses one mangled name, such as NS_4conv6Kernel, and returns its last component, or "". */
static const char *parse_mangled_name(struct arena *arena, const char **cursor)
{
    const char *part = "";
    size_t length = 0;

    *cursor += strspn(*cursor, "NL");
    if (**cursor == 'S' && strchr(*cursor, '_'))
        *cursor = strchr(*cursor, '_') + 1;
    while (isdigit((unsigned char)**cursor)) {
        char *start;

        length = strtoul(*cursor, &start, 10);
        length = strnlen(start, length);
        part = start;
        *cursor = start + length;
    }
    return arena_printf(arena, "%.*s", (int)length, part);
}

/* The C++ library does not demangle symbols over 1,024 bytes, which CUTLASS produces. Returns the
 * function name and the name of its first template argument. */
static const char *summarize_mangled_symbol(struct arena *arena, const char *symbol)
{
    const char *cursor = symbol + strlen("_Z");
    const char *function = parse_mangled_name(arena, &cursor);

    if (!*function || *cursor++ != 'I')
        return *function ? function : symbol;

    const char *argument = parse_mangled_name(arena, &cursor);
    return arena_printf(arena, "%s<%s>", function, *argument ? argument : "...");
}

struct kernel_name_parts cpp_name_split(struct arena *arena, const char *name)
{
    char *qualified = remove_signature(
        arena_strdup(arena, is_mangled(name) ? summarize_mangled_symbol(arena, name) : name));

    remove_substring(qualified, "(anonymous namespace)::");
    remove_abi_tags(qualified);

    char *unqualified = arena_strdup(arena, qualified);
    remove_namespaces(unqualified);
    return (struct kernel_name_parts){
        .qualified_name = qualified,
        .unqualified_name = unqualified,
        .base_name = arena_printf(arena, "%.*s", (int)strcspn(unqualified, "<"), unqualified),
        .operation_name = find_operation_name(arena, qualified + strcspn(qualified, "<")),
    };
}
