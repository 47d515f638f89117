/* One line of progress on standard error, shown only on a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stddef.h>

/* Callbacks for the library; they need no context. */
void progress_print_points(void *context, size_t done_count, size_t total_count);
void progress_print_stage(void *context, const char *stage);

#endif
