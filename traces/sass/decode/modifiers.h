/* Parses the modifiers of a SASS mnemonic, such as .GE, .U32 or .F16x2. */
#ifndef TRACES_SASS_DECODE_MODIFIERS_H
#define TRACES_SASS_DECODE_MODIFIERS_H

#include "traces/sass/sass.h"

/* The index of `word` among the space-separated `words`, or -1. */
int find_word_index(const char *words, const char *word, size_t length);

/* Sets modifier_mask, relation_mask, scale_log2, types and vector_length of `instruction`. */
void modifiers_parse(const char *mnemonic, struct sass_instruction *instruction);

#endif
