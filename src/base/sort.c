#include "base/sort.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

struct sorting {
    size_t size;
    int (*compare)(const void *, const void *);
    int (*compare_with)(const void *, const void *, void *);
    void *context;
    char *spare;
};

static bool is_after(const struct sorting *s, const char *a, const char *b) {
    return (s->compare ? s->compare(a, b) : s->compare_with(a, b, s->context)) > 0;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the count
static void merge_sort(const struct sorting *s, char *items, size_t count) {
    if (count < 2)
        return;
    size_t size = s->size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    merge_sort(s, items, half);
    merge_sort(s, right, count - half);
    if (!is_after(s, right - size, right))
        return;
    char *left = memcpy(s->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end && right < end; items += size) {
        char **next = is_after(s, left, right) ? &right : &left;
        if (size == sizeof(uint32_t)) /* ids, for which a call would cost more than the copy */
            memcpy(items, *next, sizeof(uint32_t));
        else
            memcpy(items, *next, size);
        *next += size;
    }
    memcpy(items, left, (size_t)(left_end - left));
}

static void sort(struct sorting s, void *items, size_t count) {
    if (count < 2)
        return;
    s.spare = HP_NEW(char, count / 2 * s.size);
    merge_sort(&s, items, count);
    free(s.spare);
}

void hp_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    sort((struct sorting){size, .compare = compare}, items, count);
}

void hp_sort_with(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *, void *context), void *context) {
    sort((struct sorting){size, .compare_with = compare, .context = context}, items, count);
}
