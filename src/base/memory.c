#include "base/memory.h"

#include "hotpickle.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((weak)) void hp_out_of_memory(void) {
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
    grown = grown > needed ? grown : needed;
    block = hp_resize(block, grown, size);
    *cap = grown;
    return block;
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
