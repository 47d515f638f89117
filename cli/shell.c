#include "cli/shell.h"

#include <string.h>

const char *shell_quote_word(struct arena *arena, const char *word)
{
    const char *quoted = "";

    if (*word && !strpbrk(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~"))
        return word;
    for (char *rest = arena_strdup(arena, word); rest;) {
        const char *part = strsep(&rest, "'");

        quoted = arena_printf(arena, "%s'%s'%s", quoted, part, rest ? "\\'" : "");
    }
    return quoted;
}

const char *shell_quote_path(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%s%s", *path == '-' ? "./" : "", shell_quote_word(arena, path));
}
