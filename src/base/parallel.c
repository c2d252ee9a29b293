#include "base/parallel.h"

#include "base/locale.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Python's parsers run on these threads, and macOS would give them half a megabyte. */
enum { STACK_BYTES = 8 << 20 };

struct job {
    void (*work)(void *shared, unsigned index);
    void *shared;
    unsigned index;
    pthread_t thread;
    bool started;
};

unsigned hp_core_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

static void *run(void *argument) {
    struct job *job = argument;
    locale_t before = uselocale(hp_plain_locale());
    job->work(job->shared, job->index);
    uselocale(before);
    return NULL;
}

void hp_parallel(unsigned count, void (*work)(void *shared, unsigned index), void *shared) {
    struct job *jobs = HP_NEW(struct job, count);
    pthread_attr_t roomy;
    pthread_attr_init(&roomy);
    pthread_attr_setstacksize(&roomy, STACK_BYTES);
    for (unsigned i = 0; i < count; i++) {
        jobs[i] = (struct job){.work = work, .shared = shared, .index = i};
        jobs[i].started = i > 0 && pthread_create(&jobs[i].thread, &roomy, run, &jobs[i]) == 0;
    }
    pthread_attr_destroy(&roomy);
    for (unsigned i = 0; i < count; i++) {
        if (jobs[i].started)
            pthread_join(jobs[i].thread, NULL);
        else
            run(&jobs[i]);
    }
    free(jobs);
}

struct queue {
    void (*work)(void *shared, size_t item);
    void *shared;
    size_t count;
    atomic_size_t next;
};

static void drain(void *shared, unsigned index) {
    (void)index;
    struct queue *queue = shared;
    for (size_t item; (item = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->work(queue->shared, item);
}

void hp_parallel_each(unsigned jobs, size_t count, void (*work)(void *shared, size_t item),
                      void *shared) {
    struct queue queue = {work, shared, count, 0};
    jobs = jobs ? jobs : hp_core_count();
    hp_parallel(count < jobs ? (unsigned)count : jobs, drain, &queue);
}
