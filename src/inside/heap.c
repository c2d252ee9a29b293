#include "inside/heap.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Small blocks have a power of two as their size, and are used again. Others are mapped. */
enum { LARGEST_BITS = 15, LARGEST = 1 << LARGEST_BITS, CHUNK_BYTES = 8 * LARGEST };

struct head {
    size_t bytes; /* with this head */
    struct head *next_free;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct head *unused[LARGEST_BITS + 1];
static char *room;
static size_t room_bytes;

void hp_heap_lock(void) {
    pthread_mutex_lock(&lock);
}

void hp_heap_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void *map(size_t bytes) {
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return block == MAP_FAILED ? NULL : block;
}

static int bits_for(size_t bytes) {
    return 64 - __builtin_clzll(bytes - 1);
}

static struct head *take_small(size_t bytes) {
    hp_heap_lock();
    struct head *head = unused[bits_for(bytes)];
    if (!head && room_bytes < bytes)
        room_bytes = (room = map(CHUNK_BYTES)) ? CHUNK_BYTES : 0;
    if (head) {
        unused[bits_for(bytes)] = head->next_free;
    } else if (room) {
        room_bytes -= bytes;
        head = (struct head *)(void *)(room + room_bytes);
    }
    hp_heap_unlock();
    return head ? memset(head, 0, bytes) : NULL;
}

void *hp_heap_calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    bytes += sizeof(struct head);
    bytes = bytes > LARGEST ? bytes : (size_t)1 << bits_for(bytes);
    struct head *head = bytes > LARGEST ? map(bytes) : take_small(bytes);
    if (head)
        head->bytes = bytes;
    return head ? head + 1 : NULL;
}

void *hp_heap_realloc(void *block, size_t bytes) {
    size_t had = block ? ((struct head *)block - 1)->bytes - sizeof(struct head) : 0;
    if (block && had >= bytes)
        return block;
    void *larger = hp_heap_calloc(bytes, 1);
    if (larger && block) {
        memcpy(larger, block, had);
        hp_heap_free(block);
    }
    return larger;
}

void hp_heap_free(void *block) {
    if (!block)
        return;
    struct head *head = (struct head *)block - 1;
    if (head->bytes > LARGEST) {
        munmap(head, head->bytes);
        return;
    }
    hp_heap_lock();
    head->next_free = unused[bits_for(head->bytes)];
    unused[bits_for(head->bytes)] = head;
    hp_heap_unlock();
}
