#include "pickle/tree/relay.h"

#include <pthread.h>

struct hp_relay {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    enum { IDLE, BUSY, CLOSING } state;

    struct hp_tallier *tallier;
    struct hp_tally *tally;
    hp_values values;
    uint32_t first;
};

static void set_state(struct hp_relay *relay, unsigned state) {
    pthread_mutex_lock(&relay->lock);
    relay->state = state;
    pthread_mutex_unlock(&relay->lock);
    pthread_cond_broadcast(&relay->changed);
}

/* Returns the state that follows. */
static unsigned wait_while(struct hp_relay *relay, unsigned state) {
    pthread_mutex_lock(&relay->lock);
    while (relay->state == state)
        pthread_cond_wait(&relay->changed, &relay->lock);
    state = relay->state;
    pthread_mutex_unlock(&relay->lock);
    return state;
}

static void *work(void *shared) {
    struct hp_relay *relay = shared;
    while (wait_while(relay, IDLE) == BUSY) {
        hp_tally_values(relay->tallier, relay->tally, &relay->values, relay->first);
        set_state(relay, IDLE);
    }
    return NULL;
}

static void release(struct hp_relay *relay) {
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    free(relay->values.at);
    free(relay);
}

struct hp_relay *hp_relay_new(struct hp_tallier *t) {
    struct hp_relay *relay = HP_NEW(struct hp_relay, 1);
    relay->tallier = t;
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->changed, NULL);
    if (pthread_create(&relay->thread, NULL, work, relay) == 0)
        return relay;
    release(relay);
    return NULL;
}

void hp_relay_wait(struct hp_relay *relay) {
    if (relay)
        wait_while(relay, BUSY);
}

void hp_relay_free(struct hp_relay *relay) {
    if (!relay)
        return;
    hp_relay_wait(relay);
    set_state(relay, CLOSING);
    pthread_join(relay->thread, NULL);
    release(relay);
}

void hp_relay_values(struct hp_relay *relay, struct hp_tally *tally, hp_values *values,
                     uint32_t first, size_t kept) {
    hp_values spare = relay->values;
    HP_RESERVE(spare, kept);
    memcpy(spare.at, values->at, kept * sizeof *spare.at);
    spare.len = kept;
    relay->values = *values;
    relay->tally = tally;
    relay->first = first;
    *values = spare;
    set_state(relay, BUSY);
}
