#include "inside/hooks/handover.h"

#include "inside/hooks/counts.h"
#include "inside/hooks/places.h"
#include "inside/ledger/ledger.h"
#include "inside/recovery.h"

enum { RECENT = 20000, MAX_WAITING = 500000, NEVER_LIVE = 1 };

struct note {
    uint64_t key;
    struct hp_origin origin;
    uint32_t waiting; /* how often it has been handed over and not yet taken */
    uint32_t touched;
    uint32_t rival;    /* another request whose work it was, and still waiting */
    uint32_t borrower; /* the request that took it, and from which queue */
    hp_address lender;
};

/* A key has the address of an object that is not kept alive. So the note counts only while the
 * object is waiting, when something else holds it. */
static struct {
    HP_VEC(struct note) list;
    struct hp_map index;
    size_t tidy_at;
    uint32_t clock;
} notes;

static void tidy_notes(void) {
    size_t kept = 0;
    hp_map_free(&notes.index);
    for (size_t i = 0; i < notes.list.len; i++) {
        struct note note = notes.list.at[i];
        if (notes.clock - note.touched < (note.waiting ? MAX_WAITING : RECENT)) {
            *hp_map_at(&notes.index, note.key) = (uint32_t)kept;
            notes.list.at[kept++] = note;
        }
    }
    notes.list.len = kept;
    notes.tidy_at = 2 * kept;
}

static void add_note(void *key) {
    if (notes.list.len > notes.tidy_at + RECENT)
        tidy_notes();
    HP_PUSH(notes.list, {.key = *(uint64_t *)key});
    *hp_map_at(&notes.index, *(uint64_t *)key) = (uint32_t)notes.list.len - 1;
}

static struct note *note_for(uint64_t key) {
    uint32_t id = hp_map_get(&notes.index, key);
    if (id != HP_NONE)
        notes.list.at[id].touched = notes.clock;
    return id == HP_NONE ? NULL : &notes.list.at[id];
}

static void write_note(uint64_t key, struct hp_origin origin, bool waits) {
    notes.clock++;
    struct note *note = note_for(key) ?: hp_try(add_note, &key) ? note_for(key) : NULL;
    if (!note)
        return;
    if (!note->waiting || note->origin.token != origin.token)
        note->rival = note->waiting ? note->origin.token : 0;
    note->origin = origin, note->waiting += waits;
}

void hp_leave_note(uint64_t key, struct hp_origin note) {
    write_note(key, note, false);
}

bool hp_find_note(uint64_t key, struct hp_origin *note) {
    const struct note *found = note_for(key);
    if (found)
        *note = found->origin;
    return found != NULL;
}

static hp_address queue_of(const struct hp_hook *hook, const struct hp_call *call) {
    return hp_address_in(&hook->values[1], call);
}

/* A number is a ticket, which may come back from another process, and more than once. 0 if the
 * call has no work. */
static uint64_t key_of(const struct hp_hook *hook, const struct hp_call *call, bool *is_ticket) {
    PyObject *work = hp_value_in(&hook->values[0], call);
    uint64_t key = (hp_address)work;
    if ((*is_ticket = work && Py_TYPE(work) == &PyLong_Type))
        key = hp_mix(PyLong_AsUnsignedLongMask(work) + 1, HP_ODD_BITS) ^ queue_of(hook, call);
    Py_DecRef(work);
    return key;
}

static void hand_over(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    bool is_ticket;
    (void)p;
    uint64_t key = key_of(hook, call, &is_ticket);
    if (!key)
        return;
    struct hp_origin origin = {hp_current_token(), hp_place_from(hp_current_frame(), HP_NONE)};
    origin.place = origin.place || !hp_worker() ? origin.place : hp_worker()->origin.place;
    /* What a request puts back where it took it from, as a pooled connection, is no work of its. */
    const struct note *note = origin.token ? note_for(key) : NULL;
    if (note && note->borrower == origin.token && note->lender == queue_of(hook, call))
        origin = (struct hp_origin){0};
    write_note(key, origin, true);
}

static bool find_origin(const struct hp_hook *hook, const struct hp_call *call,
                        struct hp_origin *origin) {
    *origin = (struct hp_origin){0};
    for (size_t i = 0; hook->flag && !origin->place && i < hook->values[0].count; i++) {
        PyObject *function = hp_path_in(&hook->values[0], i, call);
        origin->place = function ? hp_place_of_function(function) : 0;
        Py_DecRef(function);
    }
    if (hook->flag)
        return origin->place != 0;
    bool is_ticket;
    uint64_t key = key_of(hook, call, &is_ticket);
    struct note *note = note_for(key);
    if (!note || !(note->waiting || is_ticket))
        return !key && hook->action == &hp_takes; /* None is a pool's signal, and nobody's work */
    note->waiting -= note->waiting > 0;
    *origin = note->origin;
    bool is_borrowed = hp_ledger.live_count && hook->action != &hp_takes;
    note->borrower = is_borrowed ? hp_context_token() : 0;
    note->lender = is_borrowed ? queue_of(hook, call) : 0;
    if (note->rival && hp_request_of(note->rival)) /* it may be either's, so its calls are stray */
        origin->token = NEVER_LIVE;
    return true;
}

static void begin_work(struct hp_worker *worker, struct hp_origin origin, hp_address source) {
    hp_worker_take(worker, origin, source);
    worker->decoding = 0;
    hp_count_held(worker);
}

/* Greenlets share their thread, but each has a context of its own. That of a pool's greenlet has
 * the request that started it. */
static void take(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct hp_origin origin;
    struct hp_worker *worker = find_origin(hook, call, &origin) ? hp_worker_made() : NULL;
    if (!worker)
        return;
    *p = (struct hp_progress){true, worker->origin.token, worker->origin.place, worker->source, 0};
    if (hp_current_greenlet && origin.token) {
        p->other = hp_pair(true, hp_context_token());
        hp_set_context_token(origin.token);
    }
    origin.token = hook->flag || hp_current_greenlet ? worker->origin.token : origin.token;
    begin_work(worker, origin, queue_of(hook, call));
}

static void give_back(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook, (void)call;
    if (p->other)
        hp_set_context_token((uint32_t)p->other);
    hp_worker_take(hp_worker(), (struct hp_origin){p->token, p->place}, p->address);
}

/* Work for a request may take something from another queue, such as a pooled connection. A thread
 * that a request has started may be a pool's, though, and its first work be another request's. */
static void fetch(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct hp_origin origin;
    struct hp_worker *worker = call->result ? hp_worker_made() : NULL;
    (void)p;
    if (!worker)
        return;
    hp_address source = queue_of(hook, call) ?: (hp_address)hook;
    bool found = find_origin(hook, call, &origin);
    if (worker->source == source || (found && (!hp_request_of(worker->origin.token) ||
                                               (!worker->source && hp_request_of(origin.token)))))
        begin_work(worker, origin, source);
}

/* A task has the request that started it. Whether it goes on to work for the sender is not known.
 */
static void receive(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct hp_origin origin;
    (void)p;
    if (!call->result || !find_origin(hook, call, &origin) || !origin.token)
        return;
    const struct hp_live_request *own = hp_request_of(hp_context_token());
    const struct hp_live_request *sender = hp_request_of(origin.token);
    if (own &&
        (origin.token == NEVER_LIVE || (sender && sender != own && sender->kind == own->kind)))
        hp_set_context_token(NEVER_LIVE);
}

static void begin_decoding(const struct hp_hook *hook, struct hp_call *call,
                           struct hp_progress *p) {
    struct hp_worker *worker = hp_worker_made();
    (void)hook;
    if ((p->active = worker && !worker->decoding))
        worker->decoding = call->frame;
}

static void end_decoding(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct hp_worker *worker = hp_worker();
    (void)hook, (void)call, (void)p;
    begin_work(worker, worker->origin, worker->source);
}

const struct hp_action hp_hands_over = {"hand-over", hand_over, .quick = true};
const struct hp_action hp_takes = {"take", take, give_back, .quick = true};
const struct hp_action hp_fetches = {"fetch", NULL, fetch, .quick = true};
const struct hp_action hp_receives = {"receive", NULL, receive, .quick = true};
const struct hp_action hp_decodes = {"decode", begin_decoding, end_decoding, .quick = true};
