/* Formats words for command lines that the user may paste. Nothing is passed to a shell. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "base/arena.h"

/* In single quotes, unless no character of `word` is special to a POSIX shell. */
const char *shell_quote_word(struct arena *arena, const char *word);

/* Also prefixes "./" if `path` would be parsed as an option. */
const char *shell_quote_path(struct arena *arena, const char *path);

#endif
