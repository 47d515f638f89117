/* Errors, handles and lists that the other headers share. */
#ifndef WARPSTEP_COMMON_H
#define WARPSTEP_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ws_error {
    char message[1024];
} ws_error;

typedef struct ws_trace ws_trace;
typedef struct ws_card ws_card;

/* A list of strings, such as names or notes. */
typedef struct ws_strings {
    size_t count;
    const char *const *items;
} ws_strings;

typedef struct ws_setting {
    const char *key, *value;
} ws_setting;

/* Such as "0.2.0". */
const char *ws_version(void);

/* Frees a list that a function returned by pointer. */
void ws_strings_free(ws_strings *strings);

#ifdef __cplusplus
}
#endif

#endif
