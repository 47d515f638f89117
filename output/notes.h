/* A deduplicated, bounded list of the caveats that accompany a result. */
#ifndef OUTPUT_NOTES_H
#define OUTPUT_NOTES_H

#include <warpstep/warpstep.h>

#include "base/arena.h"

typedef VEC(const char *) note_list;

/* Copies `text`. Returns false if it is a duplicate or the list is full. */
bool notes_add(struct arena *arena, note_list *notes, const char *text);

/* Each text is prefixed with `input_name`, unless that is NULL. */
void notes_add_all(struct arena *arena, note_list *notes, const char *input_name, ws_strings texts);

#endif
