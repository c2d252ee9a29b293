#include "inside/recovery.h"

#include "base/memory.h"

#include <pthread.h>
#include <setjmp.h>

_Atomic bool hp_stopped;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(pthread_t) holder;

/* Not a thread-local variable: the loader allocates those, and aborts if it cannot. */
static pthread_key_t way_back;

bool hp_recovery_begin(void) {
    return pthread_key_create(&way_back, NULL) == 0;
}

bool hp_try(void (*work)(void *context), void *context) {
    jmp_buf here;
    void *volatile outer = pthread_getspecific(way_back);
    if (hp_stopped || pthread_setspecific(way_back, here) != 0)
        return false;
    if (!_setjmp(here))
        work(context);
    pthread_setspecific(way_back, outer);
    return !hp_stopped;
}

void hp_out_of_memory(void) {
    hp_stopped = true;
    if (pthread_equal(holder, pthread_self()))
        hp_unlock();
    _longjmp(*(jmp_buf *)pthread_getspecific(way_back), 1);
}

void hp_lock(void) {
    pthread_mutex_lock(&lock);
    atomic_store_explicit(&holder, pthread_self(), memory_order_relaxed);
}

void hp_unlock(void) {
    atomic_store_explicit(&holder, (pthread_t)0, memory_order_relaxed);
    pthread_mutex_unlock(&lock);
}
