/* Process-wide settings of malloc(). For a program's main(); the library never changes them. */
#ifndef BASE_OS_ALLOCATOR_H
#define BASE_OS_ALLOCATOR_H

/* Page faults are a third of the time of a short run. This makes malloc() reuse freed memory
 * instead of unmapping it, and asks for huge pages for the start of the heap. It has no effect
 * where the system lacks either feature. */
void allocator_reduce_page_faults(void);

#endif
