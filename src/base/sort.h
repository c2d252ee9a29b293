/* A stable sort, and what its comparisons are made of. */
#ifndef HP_BASE_SORT_H
#define HP_BASE_SORT_H

#include <stddef.h>

/* Equal items keep their order. With qsort that depends on the C library, and so would a report. */
void hp_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
void hp_sort_with(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *, void *context), void *context);
#define HP_SORT(v, compare) hp_sort((v).at, (v).len, sizeof(__typeof__(*(v).at)), compare)

/* -1, 0 or 1, for comparison functions. */
#define HP_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
