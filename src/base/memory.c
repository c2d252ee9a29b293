#include "base/memory.h"

#include "hotpickle.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void hp_out_of_memory(void) {
    fputs("hotpickle: out of memory; try fewer inputs at a time, or --jobs 1\n", stderr);
    _exit(HP_BAD_INPUT);
}

void *hp_zalloc(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size);
    if (!block)
        hp_out_of_memory();
    return block;
}

void *hp_resize(void *block, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        hp_out_of_memory();
    block = realloc(block, bytes ? bytes : 1);
    if (!block)
        hp_out_of_memory();
    return block;
}

uint32_t *hp_new_ids(size_t count) {
    return memset(hp_resize(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void *hp_grow(void *block, size_t *cap, size_t needed, size_t size) {
    size_t grown = *cap + *cap / 2 + 8;
    *cap = grown > needed ? grown : needed;
    return hp_resize(block, *cap, size);
}

void hp_prefer_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    enum { LARGE_BYTES = 4 << 20 };
    if (bytes < LARGE_BYTES)
        return;
    /* All of its pages: advice on a part would split the mapping, which realloc then copies. */
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - before, before + bytes, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

/* Linux aligns a mapping for huge pages only if its length is a multiple of theirs. Past 32 MB,
 * glibc moves a block without copying it. Pages that are never touched cost nothing. */
void *hp_grow_large(void *block, size_t *cap, size_t needed, size_t size) {
    enum { SMALL_BYTES = 256 << 10, STEP_BYTES = 34 << 20, HEADER_BYTES = 64 };
    if (needed < SMALL_BYTES / size)
        return hp_grow(block, cap, needed, size);
    size_t steps = (needed + needed / 2) / (STEP_BYTES / size) + 1;
    *cap = (steps * STEP_BYTES - HEADER_BYTES) / size;
    block = hp_resize(block, *cap, size);
    hp_prefer_huge_pages(block, *cap * size);
    return block;
}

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
