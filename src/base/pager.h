/* Has another thread ask the kernel for the pages that a growing array will soon write to. Clearing
 * them can take as long as filling them does, above all in a virtual machine. Zeroed is idle. */
#ifndef HP_BASE_PAGER_H
#define HP_BASE_PAGER_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct hp_pager {
    pthread_t thread;
    bool started;
    void *start;
    size_t length;
    size_t asked_to; /* an offset in the array */
};

/* Call it often, with the array's used and allocated bytes. The array may move between calls: this
 * changes no contents, so at worst the pages are another's. */
void hp_page_ahead(struct hp_pager *pager, void *array, size_t used, size_t allocated);

void hp_pager_stop(struct hp_pager *pager);

#endif
