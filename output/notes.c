#include "output/notes.h"

#include <string.h>

enum { MAX_NOTES = 100 };

bool notes_add(struct arena *arena, note_list *notes, const char *text)
{
    VEC_FOR_EACH (note, notes)
        if (strcmp(*note, text) == 0)
            return false;
    if (notes->count > MAX_NOTES)
        return false;

    const char *stored_text = notes->count < MAX_NOTES ? text : "further notes are left out";
    VEC_PUSH(arena, notes, arena_strdup(arena, stored_text));
    return true;
}

void notes_add_all(struct arena *arena, note_list *notes, const char *input_name, ws_strings texts)
{
    for (size_t i = 0; i < texts.count; i++)
        notes_add(arena, notes,
                  input_name ? arena_printf(arena, "%s: %s", input_name, texts.items[i])
                             : texts.items[i]);
}
