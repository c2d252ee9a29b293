/* Runs one function on several threads. */
#ifndef HP_BASE_PARALLEL_H
#define HP_BASE_PARALLEL_H

#include <stddef.h>

/* The cores that this process may use. */
unsigned hp_core_count(void);

/* Calls work(shared, 0) to work(shared, count - 1) and waits for them all. A call whose thread
 * cannot start runs later on the caller's, so no call may wait for another. */
void hp_parallel(unsigned count, void (*work)(void *shared, unsigned index), void *shared);

/* Calls work(shared, 0) to work(shared, count - 1) on at most `jobs` threads; 0 is one for each
 * core. */
void hp_parallel_each(unsigned jobs, size_t count, void (*work)(void *shared, size_t item),
                      void *shared);

#endif
