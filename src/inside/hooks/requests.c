#include "inside/hooks/requests.h"

#include "inside/hooks/handover.h"
#include "inside/hooks/scripts.h"
#include "inside/recovery.h"
#include "inside/sampler/ticker.h"

void (*hp_before_request)(void);

static struct hp_live_request *current(void) {
    return hp_request_of(hp_current_token());
}

/* Returns with the lock. */
static struct hp_live_request *begin(enum hp_kind kind, uint32_t outer) {
    hp_before_request();
    PyObject *greenlet =
        hp_current_greenlet ? PyObject_CallObject(hp_current_greenlet, NULL) : NULL;
    Py_DecRef(greenlet);
    uint32_t before = hp_context_token();
    if (kind == HP_IS_BLOCK || (kind < HP_IS_START_UP && !hp_ledger.serving))
        hp_ticker_start_over(kind != HP_IS_BLOCK && !hp_request_of(outer));
    hp_lock();
    struct hp_live_request *r = hp_request_begin(kind, outer);
    if (r)
        r->before = before, r->resting.greenlet = (hp_address)greenlet;
    return r;
}

static uint32_t enter(const struct hp_live_request *r) {
    uint32_t token = r ? r->token : 0;
    hp_unlock();
    if (token)
        hp_set_context_token(token);
    return token;
}

uint32_t hp_begin_named(enum hp_kind kind, struct hp_str name) {
    struct hp_live_request *r = begin(kind, hp_current_token());
    if (r)
        hp_request_name(r, name);
    return enter(r);
}

/* An abandoned coroutine ends in some other context. A body that was never closed ends too. */
void hp_end_request(uint32_t token) {
    uint32_t now = hp_context_token();
    struct hp_live_request *r = hp_request_of(token), *inner = hp_request_of(now);
    if (!r)
        return;
    bool has_body = inner && inner->continues && inner->outer == token;
    uint32_t before = r->before;
    hp_lock();
    if (has_body)
        hp_request_end(inner);
    hp_request_end(r);
    hp_unlock();
    if (now == token || has_body)
        hp_set_context_token(before);
}

/* Anyone may send any method, and each would be a new name. */
static const char *known_method(struct hp_str method) {
    static const char *const methods[] = {"GET",    "POST", "PUT",    "PATCH",
                                          "DELETE", "HEAD", "OPTIONS"};
    for (size_t i = 0; i < HP_COUNT(methods); i++)
        if (*method.at == *methods[i] && hp_str_is(method, methods[i]))
            return methods[i];
    return "OTHER";
}

/* A server's context may be a copy of that of an earlier request, or of a test. */
static uint32_t block_around(const struct hp_live_request *r) {
    while (r && r->kind != HP_IS_BLOCK)
        r = hp_request_of(r->outer);
    return r ? r->token : 0;
}

static uint32_t begin_new(const struct hp_hook *hook, uint32_t outer, struct hp_str name,
                          struct hp_str method) {
    enum hp_kind kind = hook->kind;
    struct hp_live_request *r =
        begin(kind, hook->flag ? block_around(hp_request_of(outer)) : outer);
    if (r && kind == HP_IS_ROUTE) {
        r->route.method = known_method(method);
        hp_buffer_add(&r->route.path, name);
    } else if (r) {
        hp_request_name(r, name);
        r->named = !hook->flag;
    }
    if (r)
        r->from_server = hook->flag;
    return enter(r);
}

static void begin_request(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    enum hp_kind kind = hook->kind;
    uint32_t outer = hp_current_token();
    struct hp_live_request *r = hp_request_of(outer);
    if (r && r->continues) {
        hp_end_request(r->token);
        outer = hp_current_token();
    } else if (r && !hook->flag && r->kind == kind && !r->named) {
        r->named = kind != HP_IS_ROUTE;
        return;
    }
    PyObject *name = hp_value_in(&hook->values[0], call);
    PyObject *method = hp_value_in(&hook->values[1], call);
    p->token = begin_new(hook, outer, hp_text_of(name), hp_text_of(method));
    p->active = p->token != 0;
    bool has_name = name && (PyUnicode_Check(name) || PyBytes_Check(name));
    if (!p->token || (!has_name && hook->values[0].count))
        hp_hook_failed(hook, p->token ? "finds no name for its request"
                                      : "has too many requests at once");
    Py_DecRef(name), Py_DecRef(method);
}

static void end_request(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook, (void)call;
    hp_end_request(p->token);
}

static struct hp_live_request *unrouted(void) {
    struct hp_live_request *r = current();
    return r && r->kind == HP_IS_ROUTE && !r->named ? r : NULL;
}

static void use_route(struct hp_live_request *r, PyObject *route, bool is_prefix, bool is_pattern) {
    struct hp_str text = hp_text_of(route);
    if (!r || !route)
        return;
    hp_lock();
    if (is_prefix)
        hp_buffer_add(&r->route.prefix, text);
    else
        hp_request_route(r, text, is_pattern);
    hp_unlock();
}

static void give_route(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)p;
    struct hp_live_request *r = unrouted();
    PyObject *route = r ? hp_value_in(&hook->values[0], call) : NULL;
    use_route(r, route, hook->action == &hp_gives_prefix, hook->flag);
    Py_DecRef(route);
}

static void have_router(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook, (void)call;
    struct hp_live_request *r = unrouted();
    if ((p->active = r))
        r->route.has_router = true, p->token = r->token;
}

static void use_answer(void *answer) {
    use_route(unrouted(), PyTuple_GetItem(answer, 0), false, PyTuple_GetItem(answer, 1) == Py_True);
}

static void ask_router(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    const struct hp_live_request *r = hp_request_of(p->token);
    if (!call->result || !r || r->named || !unrouted() || unrouted()->route.prefix.len)
        return;
    PyObject *router = hp_value_in(&hook->values[0], call);
    PyObject *given = hp_value_in(&hook->values[1], call);
    const struct hp_route route = unrouted()->route;
    const char *path = hp_buffer_str(&route.path).at;
    PyObject *answer =
        given ? hp_call_script(router, Py_BuildValue("Oss", given, route.method, path)) : NULL;
    if (answer && PyTuple_Check(answer))
        hp_try(use_answer, answer);
    Py_DecRef(answer), Py_DecRef(given), Py_DecRef(router);
}

/* Handing work over has the address itself as its key. */
static uint64_t key_of_body(const struct hp_hook *hook, const struct hp_call *call) {
    return hp_address_in(&hook->values[0], call) + 1;
}

/* The note has the label in the place of a line. A server's request lasts as long as the body. */
static void give_body(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)p;
    uint64_t key = key_of_body(hook, call);
    struct hp_live_request *r = current();
    if (!call->result || !r || r->kind != HP_IS_ROUTE)
        return;
    hp_lock();
    uint32_t label = r->from_server ? 0 : hp_request_label(r);
    hp_unlock();
    hp_leave_note(key, (struct hp_origin){.place = label});
}

static void resume_body(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct hp_origin note;
    uint64_t key = key_of_body(hook, call);
    if (!hp_find_note(key, &note) || !note.place || (current() && current()->kind == HP_IS_ROUTE))
        return;
    struct hp_live_request *r = begin(HP_IS_ROUTE, hp_current_token());
    if (r)
        r->label = note.place, r->named = r->continues = true;
    note.token = p->token = enter(r);
    p->active = !hook->flag;
    hp_leave_note(key, note);
}

static void close_body(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct hp_origin note;
    (void)p;
    if (hp_find_note(key_of_body(hook, call), &note))
        hp_end_request(note.token);
}

const struct hp_action hp_is_request = {"request", begin_request, .end = end_request};
const struct hp_action hp_gives_route = {"route", .start = give_route};
const struct hp_action hp_gives_prefix = {"prefix", .start = give_route};
const struct hp_action hp_asks_router = {"router", have_router, ask_router, .quick = true};
const struct hp_action hp_gives_body = {"body", NULL, .end = give_body};
const struct hp_action hp_resumes_body = {"resume", resume_body, .end = end_request};
const struct hp_action hp_closes_body = {"close", .start = close_body};
