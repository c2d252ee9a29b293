#include "inside/ledger/ledger.h"

#include "inside/ledger/names.h"
#include "inside/ledger/output.h"
#include "inside/recovery.h"
#include "inside/sampler/system.h"
#include "model/requests.h"
#include "model/samples_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TOKEN_END = 1 << 30,      /* so that a token is a single digit of a Python int */
    PATIENCE_NS = 2000000000, /* how long samples wait for their request's name */
};

static const char *const kinds[] = {"route",           "task",  "test",
                                    HP_START_UP_LABEL, "label", HP_SAMPLES_BLOCK};

struct hp_ledger hp_ledger;

static _Atomic bool unshared;
_Atomic bool *hp_any_request = &unshared;

static hp_buffer route_name;

void hp_ledger_share(const char *directory) {
    char *path = hp_format("%s/" HP_HIDDEN_FOLDER "/" HP_ANY_REQUEST_FILE, directory);
    int file = hp_any_request == &unshared ? open(path, O_RDWR | O_CLOEXEC) : -1;
    free(path);
    if (file < 0)
        return;
    void *shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    hp_any_request = shared == MAP_FAILED ? &unshared : shared;
    close(file);
}

int64_t hp_now_ns(void) {
    struct timespec now;
    clock_gettime(hp_awake_clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool hp_kind_named(const char *name, enum hp_kind *kind) {
    for (*kind = HP_IS_ROUTE; *kind < HP_COUNT(kinds); ++*kind)
        if (strcmp(name, kinds[*kind]) == 0)
            return true;
    return false;
}

static uint32_t label_outside(void) {
    return hp_ledger.serving ? 0 : HP_SAMPLES_BEFORE_SERVING;
}

void hp_ledger_charge(struct hp_live_request *r, struct hp_sum sum) {
    bool waits = r && r->label == HP_NONE;
    sum.label = waits ? 0 : r ? r->label : label_outside();
    hp_sums_add(waits ? &r->waiting : &hp_ledger.sums, sum);
}

/* The request around it got its label when this one began. */
static void label(struct hp_live_request *r, struct hp_str name) {
    const struct hp_live_request *outer = hp_request_of(r->outer);
    r->label = r->kind == HP_IS_START_UP
                   ? HP_SAMPLES_BEFORE_SERVING
                   : hp_label_for(outer ? outer->label : 0, kinds[r->kind], name);
    HP_EACH (sum, r->waiting.list)
        hp_ledger_charge(r, *sum);
    hp_sums_clear(&r->waiting);
}

void hp_request_name(struct hp_live_request *r, struct hp_str name) {
    uint32_t before = r->label;
    label(r, name);
    r->named = true;
    if (r->has_inner && r->label != before && !hp_ledger.has_lost_inner) {
        hp_ledger_miss("*", hp_str("a request or block began inside a route before its routing"));
        hp_ledger.has_lost_inner = true;
    }
}

static void begin_route_name(const struct hp_live_request *r, bool with_prefix) {
    route_name.len = 0;
    hp_buffer_add(&route_name, hp_str(r->route.method));
    hp_buffer_add(&route_name, hp_str(" "));
    hp_buffer_add(&route_name, with_prefix ? hp_buffer_str(&r->route.prefix) : hp_str(""));
}

void hp_request_route(struct hp_live_request *r, struct hp_str route, bool is_pattern) {
    begin_route_name(r, true);
    if (!is_pattern) {
        hp_buffer_add(&route_name, route);
    } else if (!hp_add_route_of_pattern(&route_name, route)) {
        begin_route_name(r, false);
        hp_add_guessed_route(&route_name, hp_buffer_str(&r->route.path));
    }
    hp_request_name(r, hp_buffer_str(&route_name));
}

uint32_t hp_request_label(struct hp_live_request *r) {
    if (r->label != HP_NONE)
        return r->label;
    begin_route_name(r, true);
    if (r->route.prefix.len || r->route.has_router)
        hp_buffer_add(&route_name, hp_str(r->route.prefix.len ? "/{path}" : "(no route)"));
    else
        hp_add_guessed_route(&route_name, hp_buffer_str(&r->route.path));
    label(r, hp_buffer_str(&route_name));
    return r->label;
}

static struct hp_live_request *free_request(void) {
    struct hp_ledger *l = &hp_ledger;
    if (l->free_slots.len)
        return &l->requests.at[l->free_slots.at[--l->free_slots.len]];
    if (l->requests.len == HP_MAX_REQUESTS)
        return NULL;
    HP_RESERVE(l->free_slots, l->requests.len + 1); /* so that no request fails to end */
    HP_PUSH(l->requests, {.token = (uint32_t)l->requests.len});
    return &l->requests.at[l->requests.len - 1];
}

struct hp_live_request *hp_request_begin(enum hp_kind kind, uint32_t outer) {
    if (hp_request_of(outer)) {
        hp_request_label(hp_request_of(outer));
        hp_request_of(outer)->has_inner = true;
    }
    if (kind != HP_IS_START_UP && kind != HP_IS_BLOCK && !hp_ledger.has_had_request) {
        hp_tallies_take(&hp_ledger.beside, label_outside(), &hp_ledger.sums, NULL);
        hp_sums_clear(&hp_ledger.for_others);
        *hp_any_request = hp_ledger.has_had_request = true;
    }
    if (!hp_ledger.serving && kind < HP_IS_START_UP) {
        hp_tallies_take(&hp_ledger.outside, label_outside(), &hp_ledger.sums, NULL);
        hp_ledger.serving = true;
    }
    struct hp_live_request *r = free_request();
    if (!r)
        return NULL;
    r->token = (r->token + HP_MAX_REQUESTS < TOKEN_END ? r->token : r->token % HP_MAX_REQUESTS) +
               HP_MAX_REQUESTS;
    r->outer = hp_request_of(outer) ? outer : 0;
    r->label = HP_NONE;
    r->kind = kind;
    r->live = true;
    r->from_server = r->named = r->continues = r->has_inner = r->route.has_router = false;
    r->route.path.len = r->route.prefix.len = 0;
    r->resting = (struct hp_resting){0};
    r->thread = (hp_address)pthread_self();
    r->began_ns = hp_now_ns();
    hp_ledger.live_count += kind != HP_IS_BLOCK;
    return r;
}

static void release(struct hp_live_request *r) {
    hp_tallies_clear(&r->tallies);
    hp_ledger.live_count -= r->kind != HP_IS_BLOCK;
    hp_ledger.free_slots.at[hp_ledger.free_slots.len++] = r->token % HP_MAX_REQUESTS;
    r->live = false;
}

void hp_request_end(struct hp_live_request *r) {
    int64_t lasted_ns = hp_now_ns() - r->began_ns;
    hp_tallies_take(&r->tallies, hp_request_label(r), &hp_ledger.sums, NULL);
    if (r->kind < HP_IS_BLOCK && r->kind != HP_IS_START_UP)
        hp_ledger_charge(r, (struct hp_sum){.topic = HP_REQUESTS,
                                            .count = !r->continues,
                                            .amount = (uint64_t)lasted_ns});
    /* Start-up that interrupts a request is none of its time. */
    for (struct hp_live_request *outer = hp_request_of(r->outer);
         outer && r->kind == HP_IS_START_UP && outer->kind != HP_IS_START_UP;
         outer = hp_request_of(outer->outer))
        outer->began_ns += lasted_ns;
    release(r);
}

void hp_ledger_miss(const char *operation, struct hp_str reason) {
    hp_buffer_printf(&hp_ledger.notes, "M\t%s", operation);
    hp_record_add_text(&hp_ledger.notes, reason);
    hp_buffer_add(&hp_ledger.notes, hp_str("\n"));
}

void hp_ledger_write(bool all, bool last) {
    struct hp_ledger *l = &hp_ledger;
    int64_t now_ns = hp_now_ns();
    bool unfinished = false;
    hp_lock();
    HP_EACH (r, l->requests) {
        if (r->live && (all || (now_ns - r->began_ns > PATIENCE_NS && !r->route.has_router)))
            hp_request_label(r);
        unfinished = unfinished || (r->live && r->kind < HP_IS_START_UP && !r->continues);
        if (r->live && (all || r->named))
            hp_tallies_take(&r->tallies, r->label, &l->sums, NULL);
    }
    if (last && unfinished)
        hp_ledger_miss("*", hp_str("a process ended during a request"));
    hp_tallies_take(&l->outside, label_outside(), &l->sums, NULL);
    hp_tallies_take(&l->stray, 0, &l->sums, &l->sums);
    hp_tallies_take(&l->beside, label_outside(), &l->sums, &l->for_others);
    if (last) {
        HP_EACH (sum, l->for_others.list)
            hp_sums_add(&l->sums, *sum);
        hp_sums_clear(&l->for_others);
    }
    hp_write_names();
    hp_output_lines(hp_buffer_str(&l->notes));
    l->notes.len = 0;
    struct hp_sums taken = l->sums;
    l->sums = (struct hp_sums){0};
    hp_unlock();
    hp_sums_write(&taken);
}

void hp_ledger_forget(void) {
    struct hp_ledger *l = &hp_ledger;
    HP_EACH (r, l->requests) {
        if (r->live)
            release(r);
        hp_sums_clear(&r->waiting);
    }
    hp_sums_clear(&l->sums);
    hp_tallies_clear(&l->outside);
    hp_tallies_clear(&l->stray);
    hp_tallies_clear(&l->beside);
    hp_sums_clear(&l->for_others);
    l->has_had_request = l->has_lost_inner = false;
    hp_map_free(&l->helpers);
    l->main = (struct hp_resting){0};
    l->notes.len = 0;
    hp_names_are_unwritten();
}
