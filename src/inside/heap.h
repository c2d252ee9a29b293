/* The recorder's own memory. glibc would reserve 64 MB of address space for the sampling thread's
 * first malloc, so mk/inside.mk renames calloc, realloc and free to these. */
#ifndef HP_INSIDE_HEAP_H
#define HP_INSIDE_HEAP_H

#include <stddef.h>

void *hp_heap_calloc(size_t count, size_t size);
void *hp_heap_realloc(void *block, size_t bytes);
void hp_heap_free(void *block);

/* Around a fork, so that the child gets it in one piece. */
void hp_heap_lock(void);
void hp_heap_unlock(void);

#endif
