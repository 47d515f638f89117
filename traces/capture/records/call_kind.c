#include "traces/capture/records/call_kind.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"

enum { MAX_STEM_BYTES = 96 };

/* Patterns for a call name without its prefix and version suffix. The first match applies. */
static const struct {
    const char *pattern;
    enum call_kind kind;
} classification_rules[] = {
    { "Launch*", CALL_SUBMISSION },
    { "GraphLaunch", CALL_SUBMISSION },
    { "Memset*", CALL_SUBMISSION },
    { "Memcpy*Async", CALL_SUBMISSION },
    { "Memcpy*", CALL_BLOCKING_COPY },
    { "*Synchronize", CALL_SYNCHRONIZATION },
    { "*FreeAsync", CALL_UNTRACED },
    { "Free*", CALL_RELEASE },
    { "MemFree*", CALL_RELEASE },
    { "CtxDestroy", CALL_RELEASE },
    { "DeviceReset", CALL_RELEASE },
    { "EventQuery", CALL_QUERY },
    { "StreamQuery", CALL_QUERY },
    { "MemGetInfo", CALL_MEMORY_QUERY },
    { "ProfilerStart", CALL_PROFILER_START },
    { "ProfilerStop", CALL_PROFILER_STOP },
    { "EventRecord*", CALL_HOST_WORK },
    { "StreamWaitEvent", CALL_HOST_WORK },
    { "DriverGetVersion", CALL_HOST_WORK }, /* called by is_receiving_records() */
};

/* "__cudaLaunchKernel_v13000" has the stem "LaunchKernel". */
static void extract_stem(const char *name, char stem[MAX_STEM_BYTES])
{
    name += strspn(name, "_cuda");
    (void)snprintf(stem, MAX_STEM_BYTES, "%.*s", (int)strcspn(name, "_"), name);
}

enum call_kind call_classify_name(const char *name)
{
    char stem[MAX_STEM_BYTES];

    extract_stem(name, stem);
    for (size_t i = 0; i < COUNT_OF(classification_rules); i++)
        if (fnmatch(classification_rules[i].pattern, stem, 0) == 0)
            return classification_rules[i].kind;
    return CALL_UNTRACED;
}

bool call_is_launch(const char *name)
{
    return call_classify_name(name) == CALL_SUBMISSION && strstr(name, "Launch");
}
