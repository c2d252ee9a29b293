/* The requests in progress, and what they have been charged with.
 *
 * A request is known by a token, which a context variable carries into whatever works for it. 0,
 * and the token of a request that has ended, stand for no request. A route is known only after
 * routing, so sums wait with their request until it has its label.
 *
 * The functions here need hp_lock, unless they say otherwise. Only the holder of the GIL begins and
 * ends requests, so it may read them without the lock, until it next calls Python. */
#ifndef HP_INSIDE_LEDGER_LEDGER_H
#define HP_INSIDE_LEDGER_LEDGER_H

#include "base/buffer.h"
#include "inside/ledger/sums.h"
#include "inside/sampler/layout.h"

/* As model/requests.h and model/samples_file.h name them. */
enum hp_kind { HP_IS_ROUTE, HP_IS_TASK, HP_IS_TEST, HP_IS_START_UP, HP_IS_LABEL, HP_IS_BLOCK };

/* Where a request is while no thread runs it: in a coroutine's frame, or in a greenlet. */
struct hp_resting {
    hp_address frame, greenlet;
};

struct hp_live_request {
    uint32_t token, outer;
    uint32_t before; /* what the context variable had */
    uint32_t label;  /* HP_NONE until its sums can wait no longer */
    enum hp_kind kind;
    bool live, from_server;
    bool named;     /* for good */
    bool continues; /* one that has ended, and been counted */
    bool has_inner; /* which stays beneath the label that this had then */
    hp_address thread;
    int64_t began_ns;
    struct hp_resting resting;
    struct hp_route {
        const char *method;
        hp_buffer path, prefix;
        bool has_router;
    } route;
    struct hp_sums waiting;
    struct hp_tallies tallies;
    struct {
        int rank, threads;
    } seen; /* for sampler/threads.c */
};

struct hp_ledger {
    HP_VEC(struct hp_live_request) requests;
    hp_ids free_slots;
    unsigned live_count;           /* blocks apart */
    bool serving, has_had_request; /* a forked child inherits only the first */
    bool has_lost_inner;           /* and has said so */
    struct hp_resting main;        /* of a program outside requests */
    struct hp_map helpers; /* by thread: the token of the request whose work it has taken over */
    _Atomic unsigned handovers; /* how often that has changed */
    struct hp_sums sums;
    struct hp_tallies outside, stray;
    /* Calls beside the requests of other processes, as in a pool's worker. They are stray too,
     * unless this process goes on to have requests of its own. */
    struct hp_tallies beside;
    struct hp_sums for_others;
    hp_buffer notes; /* whole records */
};

extern struct hp_ledger hp_ledger;

/* Whether any process of the recording has had a request, once that directory has been given. */
extern _Atomic bool *hp_any_request;
void hp_ledger_share(const char *directory);

enum { HP_MAX_REQUESTS = 1 << 16 };

/* Needs no lock. */
int64_t hp_now_ns(void);

/* NULL unless it is live. */
static inline struct hp_live_request *hp_request_of(uint32_t token) {
    size_t slot = token % HP_MAX_REQUESTS;
    struct hp_live_request *r = slot < hp_ledger.requests.len ? &hp_ledger.requests.at[slot] : NULL;
    return r && r->live && r->token == token ? r : NULL;
}

bool hp_kind_named(const char *name, enum hp_kind *kind);

/* NULL if there are too many. Give it its name, or what its route needs. */
struct hp_live_request *hp_request_begin(enum hp_kind kind, uint32_t outer);

/* Each labels it for good. A route's name follows its method and its prefix. */
void hp_request_name(struct hp_live_request *r, struct hp_str name);
void hp_request_route(struct hp_live_request *r, struct hp_str route, bool is_pattern);

/* By what is known so far, if it has none. */
uint32_t hp_request_label(struct hp_live_request *r);

void hp_request_end(struct hp_live_request *r);

/* `r` may be NULL. The sum's label is filled in. */
void hp_ledger_charge(struct hp_live_request *r, struct hp_sum sum);

/* Says that calls of that operation, or of any for "*", may be missing. */
void hp_ledger_miss(const char *operation, struct hp_str reason);

/* Takes the lock itself, and moves the sums to the output. With `all`, requests that still lack
 * their name give theirs too. `last` says that the process is about to end. */
void hp_ledger_write(bool all, bool last);

/* A forked child starts afresh, since its parent reports what happened so far. */
void hp_ledger_forget(void);

#endif
