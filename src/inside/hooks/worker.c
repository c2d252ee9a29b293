#include "inside/hooks/worker.h"

#include "inside/ledger/ledger.h"
#include "inside/recovery.h"

#include <pthread.h>

PyObject *hp_current_greenlet;

static pthread_key_t key;

static void tell_sampler(void *token) {
    hp_lock();
    hp_ledger.handovers++;
    if (*(uint32_t *)token)
        *hp_map_at(&hp_ledger.helpers, (hp_address)pthread_self()) = *(uint32_t *)token;
    else
        hp_map_remove(&hp_ledger.helpers, (hp_address)pthread_self());
    hp_unlock();
}

static void end_worker(void *worker) {
    tell_sampler(&(uint32_t){0});
    free(worker);
}

bool hp_workers_begin(void) {
    return pthread_key_create(&key, end_worker) == 0;
}

struct hp_worker *hp_worker(void) {
    return pthread_getspecific(key);
}

static void make_worker(void *unused) {
    (void)unused;
    pthread_setspecific(key, HP_NEW(struct hp_worker, 1));
}

struct hp_worker *hp_worker_made(void) {
    return hp_worker() ?: hp_try(make_worker, NULL) ? hp_worker() : NULL;
}

void hp_worker_take(struct hp_worker *worker, struct hp_origin origin, hp_address source) {
    if (origin.token != worker->origin.token)
        hp_try(tell_sampler, &origin.token);
    worker->origin = origin;
    worker->source = source;
}

uint32_t hp_context_token(void) {
    PyObject *value = NULL;
    hp_python.get_variable(hp_pointer((hp_address)hp_layout.request_variable), NULL, &value);
    if (!value)
        return 0;
    uint32_t token = (uint32_t)PyLong_AsUnsignedLongMask(value);
    Py_DecRef(value);
    return token;
}

void hp_set_context_token(uint32_t token) {
    PyObject *value = PyLong_FromUnsignedLong(token);
    if (value)
        Py_DecRef(
            hp_python.set_variable(hp_pointer((hp_address)hp_layout.request_variable), value));
    Py_DecRef(value);
}

uint32_t hp_current_token(void) {
    uint32_t token = hp_ledger.requests.len ? hp_context_token() : 0;
    const struct hp_worker *worker =
        hp_ledger.requests.len && !hp_request_of(token) ? hp_worker() : NULL;
    return worker && worker->origin.token ? worker->origin.token : token;
}
