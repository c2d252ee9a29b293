#include "base/parallel.h"

#include "base/locale.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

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
    for (unsigned i = 0; i < count; i++) {
        jobs[i] = (struct job){.work = work, .shared = shared, .index = i};
        jobs[i].started = i > 0 && pthread_create(&jobs[i].thread, NULL, run, &jobs[i]) == 0;
    }
    for (unsigned i = 0; i < count; i++) {
        if (jobs[i].started)
            pthread_join(jobs[i].thread, NULL);
        else
            run(&jobs[i]);
    }
    free(jobs);
}
