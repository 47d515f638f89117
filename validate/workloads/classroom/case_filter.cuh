/* Command-line selection of a program's cases by name. */
#ifndef VALIDATE_WORKLOADS_CLASSROOM_CASE_FILTER_CUH
#define VALIDATE_WORKLOADS_CLASSROOM_CASE_FILTER_CUH

#include "../workload.cuh"
#include <cstring>

/* Returns the entries that the arguments name, in argument order, or all entries if there are no
 * arguments. */
template <class Entry, size_t count>
std::vector<Entry> select_entries(int argc, char **argv, const Entry (&entries)[count])
{
    std::vector<Entry> list(entries, entries + (argc > 1 ? 0 : count));
    for (int i = 1; i < argc; i++) {
        const Entry *found = std::find_if(entries, entries + count, [&](const Entry &entry) {
            return strcmp(entry.name, argv[i]) == 0;
        });
        if (found == entries + count) {
            fprintf(stderr, "usage: %s [NAME...]\nNAME is one of:", argv[0]);
            for (const Entry &entry : entries)
                fprintf(stderr, " %s", entry.name);
            fprintf(stderr, "\n");
            exit(2);
        }
        list.push_back(*found);
    }
    return list;
}

#endif
