/* Allocation that never returns NULL, and growable arrays. Release with free(). */
#ifndef HP_BASE_MEMORY_H
#define HP_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define HP_COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* Marks a missing id or index. */
#define HP_NONE UINT32_MAX

/* Prints a message and exits with status 3: no partial result is worth showing. The recorder has
 * its own, which the program survives, so what fails to grow must stay as it was. */
_Noreturn void hp_out_of_memory(void);

void *hp_zalloc(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *hp_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
#define HP_NEW(type, count) ((type *)hp_zalloc(count, sizeof(type)))

/* For a large block: faulting by small pages took a tenth of a pickle's walk (make bench). */
void hp_prefer_huge_pages(void *block, size_t bytes);

/* As hp_grow, for an array that may reach many megabytes. */
void *hp_grow_large(void *block, size_t *cap, size_t needed, size_t size)
    __attribute__((returns_nonnull));

/* An array of `count` ids, each HP_NONE. */
uint32_t *hp_new_ids(size_t count) __attribute__((returns_nonnull, malloc));

/* A growable array. Zeroed is empty; free(v.at) releases it. */
#define HP_VEC(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t len, cap;                                                                           \
    }

void *hp_grow(void *block, size_t *cap, size_t needed, size_t size)
    __attribute__((returns_nonnull));

#define HP_RESERVE(v, needed)                                                                      \
    ((needed) > (v).cap || !(v).at                                                                 \
         ? (void)((v).at = hp_grow((v).at, &(v).cap, needed, sizeof(__typeof__(*(v).at))))         \
         : (void)0)

/* The value is computed first, so it may read the same array. */
#define HP_PUSH(v, ...)                                                                            \
    do {                                                                                           \
        __typeof__(*(v).at) pushed_ = __VA_ARGS__;                                                 \
        HP_RESERVE(v, (v).len + 1);                                                                \
        (v).at[(v).len++] = pushed_;                                                               \
    } while (0)

/* Loops with `item` pointing at each element. The array must not grow meanwhile. */
#define HP_EACH(item, v)                                                                           \
    for (__typeof__(*(v).at) *(item) = (v).at; (item) && (item) < (v).at + (v).len; (item)++)

typedef HP_VEC(uint32_t) hp_ids;
typedef HP_VEC(const char *) hp_names;

#endif
