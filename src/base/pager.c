#include "base/pager.h"

#include <stdint.h>
#include <sys/mman.h>

enum {
    STEP_BYTES = 4 << 20,
    PAGE_BYTES = 64 << 10, /* a multiple of every usual size */
    POPULATE_WRITE = 23,   /* of Linux 5.14; older headers lack it, and older kernels refuse it */
};

static void *populate(void *shared) {
#ifdef __linux__
    const struct hp_pager *pager = shared;
    madvise(pager->start, pager->length, POPULATE_WRITE);
#endif
    return shared;
}

void hp_pager_stop(struct hp_pager *pager) {
    if (pager->started)
        pthread_join(pager->thread, NULL);
    pager->started = false;
}

void hp_page_ahead(struct hp_pager *pager, void *array, size_t used, size_t allocated) {
    size_t from = pager->asked_to > used ? pager->asked_to : used;
    if (used < STEP_BYTES || from > used + STEP_BYTES || from + PAGE_BYTES > allocated)
        return;
    hp_pager_stop(pager);
    pager->asked_to = from + STEP_BYTES < allocated ? from + STEP_BYTES : allocated;
    from -= ((uintptr_t)array + from) % PAGE_BYTES;
    pager->start = (char *)array + from;
    pager->length = pager->asked_to - from;
    pager->started = pthread_create(&pager->thread, NULL, populate, pager) == 0;
}
