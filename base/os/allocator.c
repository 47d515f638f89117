#include "base/os/allocator.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, HUGE_HEAP_BYTES = 16 << 20, HEADER_GAP_BYTES = 4096 };

void allocator_reduce_page_faults(void)
{
#if defined(M_MMAP_THRESHOLD) && defined(MADV_HUGEPAGE)
    if (!mallopt(M_MMAP_THRESHOLD, HUGE_HEAP_BYTES + HUGE_PAGE_BYTES) ||
        !mallopt(M_TRIM_THRESHOLD, 2 * HUGE_HEAP_BYTES))
        return;

    /* Later allocations reuse this block's addresses. It starts just below a huge page, so that
     * its header does not cause a small page to be mapped there. */
    (void)sbrk((intptr_t)((-(uintptr_t)sbrk(0) - HEADER_GAP_BYTES) % HUGE_PAGE_BYTES));

    char *block = malloc(HUGE_HEAP_BYTES);
    if (block)
        (void)madvise(block + -(uintptr_t)block % HUGE_PAGE_BYTES,
                      HUGE_HEAP_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    free(block);
#endif
}
