#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

/* Overwrites the line with spaces, which needs nothing of the terminal but a carriage return. */
void progress_print_points([[maybe_unused]] void *context, size_t done_count, size_t total_count)
{
    if (!isatty(STDERR_FILENO))
        return;
    if (done_count < total_count)
        (void)fprintf(stderr, "\r%zu of %zu points", done_count, total_count);
    else
        (void)fprintf(stderr, "\r%32s\r", "");
}

/* A line each, since the captured program writes to the same terminal. */
void progress_print_stage([[maybe_unused]] void *context, const char *stage)
{
    if (isatty(STDERR_FILENO))
        (void)fprintf(stderr, "warpstep: %s\n", stage);
}
