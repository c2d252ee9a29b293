#include "inside/hooks/counts.h"

#include "inside/hooks/places.h"
#include "inside/hooks/scripts.h"
#include "inside/ledger/ledger.h"
#include "inside/ledger/names.h"
#include "inside/ledger/output.h"
#include "inside/recovery.h"

#include <inttypes.h>

static PyObject *keep;

void hp_keep_payloads(PyObject *function) {
    keep = hp_new_reference(function);
}

struct entry {
    const struct hp_count *count;
    uint32_t place;
};

static void keep_if_largest(void *context) {
    static struct hp_map largest;
    const struct entry *e = context;
    const char *operation = hp_operation_text(e->count->operation);
    uint64_t bytes = e->count->bytes;
    uint32_t *most = hp_map_at(&largest, hp_pair(e->count->operation, e->place));
    if (bytes >= HP_NONE || (*most != HP_NONE && bytes <= *most))
        return;
    *most = (uint32_t)bytes;
    PyObject *file = hp_call_script(
        keep, Py_BuildValue("sIIO", operation, e->place, (unsigned)bytes, e->count->payload));
    struct hp_str name = hp_text_of(file);
    if (name.len) {
        hp_lock();
        hp_buffer_printf(&hp_ledger.notes, "K\t%s\t%u\t%" PRIu64 "\t%s\n", operation, e->place,
                         bytes, name.at);
        hp_unlock();
    }
    Py_DecRef(file);
}

/* A call outside requests is stray if one of them may have caused it. */
static inline struct hp_tallies *tallies_for(uint32_t token) {
    struct hp_live_request *r = hp_request_of(token);
    if (r || token || hp_ledger.live_count)
        return r ? &r->tallies : &hp_ledger.stray;
    return !hp_ledger.has_had_request && *hp_any_request ? &hp_ledger.beside : &hp_ledger.outside;
}

static void add_tally(void *context) {
    const struct entry *e = context;
    hp_lock();
    hp_tallies_extend(tallies_for(e->count->token), e->count->operation, e->place);
    hp_unlock();
}

static inline void enter(const struct hp_count *count, uint32_t place) {
    struct hp_tally *tally = hp_tally_in(tallies_for(count->token), count->operation, place);
    if (!tally && hp_try(add_tally, &(struct entry){count, place}))
        tally = hp_tally_in(tallies_for(count->token), count->operation, place);
    if (tally) {
        hp_tally_add(tally, 0, 1);
        hp_tally_add(tally, 1, count->bytes);
        hp_tally_add(tally, 2, count->unsized);
    }
    if (count->payload) {
        hp_try(keep_if_largest, &(struct entry){count, place});
        Py_DecRef(count->payload);
    }
}

void hp_count_held(struct hp_worker *worker) {
    if (!worker->holds)
        return;
    struct hp_count held = worker->held;
    worker->holds = false;
    held.token = hp_request_of(held.token) ? held.token : hp_current_token();
    enter(&held, worker->origin.place);
}

static bool is_above(hp_address wanted, hp_address frame) {
    while (frame && frame != wanted)
        frame = hp_caller_of(frame);
    return frame != 0;
}

/* `frame` is the caller's. */
static inline void count_call(const struct hp_hook *hook, const struct hp_call *call,
                              hp_address frame, uint64_t bytes, bool unsized, PyObject *payload) {
    uint32_t place = call->frame ? hp_place_of_task(call->frame) : 0;
    place = place ?: hp_place_from(frame, hook->operation);
    if (place == HP_NONE)
        return;
    struct hp_count count = {hook->operation, hp_current_token(), bytes, unsized,
                             keep && bytes ? hp_new_reference(payload) : NULL};
    struct hp_worker *worker = place ? NULL : hp_worker();
    if (worker && worker->decoding && is_above(worker->decoding, frame)) {
        hp_count_held(worker);
        worker->held = count;
        worker->holds = true;
    } else {
        enter(&count, worker ? worker->origin.place : place);
    }
}

/* -1 unless it is bytes, a string or a view of bytes. */
static inline Py_ssize_t size_of(PyObject *payload) {
    PyTypeObject *type = Py_TYPE(payload);
    Py_ssize_t size = type == &PyBytes_Type || PyBytes_Check(payload) ? PyBytes_Size(payload)
                      : PyUnicode_Check(payload)                      ? PyUnicode_GetLength(payload)
                      : PyByteArray_Check(payload)                    ? PyByteArray_Size(payload)
                      : type == &PyMemoryView_Type                    ? PyObject_Size(payload)
                                                                      : -1;
    if (size < 0)
        PyErr_Clear();
    return size;
}

static inline hp_address caller_in(const struct hp_call *call) {
    return call->frame ? hp_caller_of(call->frame) : hp_current_frame();
}

static void count(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)p;
    if (hook->values[1].count && hp_address_in(&hook->values[1], call) &&
        hp_is_inside(caller_in(call), hook->operation))
        return;
    PyObject *payload = hp_value_in(&hook->values[0], call);
    /* A call that fails has no result to move. Any other payload that is not there is unknown. */
    Py_ssize_t size =
        payload ? size_of(payload) : -(hook->values[0].count && (hook->start || call->result));
    count_call(hook, call, caller_in(call), size < 0 ? 0 : (uint64_t)size, size < 0, payload);
    Py_DecRef(payload);
}

static void begin_outermost(const struct hp_hook *hook, struct hp_call *call,
                            struct hp_progress *p) {
    struct hp_worker *worker = hp_worker_made();
    hp_address frame = caller_in(call);
    if (!worker || (frame && worker->counting_in == frame && worker->counting == hook->operation))
        return;
    count_call(hook, call, frame, 0, false, NULL);
    worker->counting_in = frame, worker->counting = hook->operation;
    p->active = true;
}

static void end_outermost(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook, (void)call, (void)p;
    hp_worker()->counting_in = 0;
}

/* They are not on the C stack, which a greenlet that waits for its file takes away. */
static struct meter {
    hp_address frame;
    uint64_t bytes;
    bool in_method; /* a buffered file calls the raw one */
    PyObject *file; /* owned, if payloads are kept */
} meters[256];

unsigned hp_open_meters;

static struct meter *meter_of(hp_address frame) {
    for (unsigned i = hp_open_meters; i--;)
        if (meters[i].frame == frame)
            return &meters[i];
    return NULL;
}

static void begin_file(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook;
    p->active = true;
    p->address = caller_in(call);
    if ((p->token = hp_open_meters < HP_COUNT(meters)))
        meters[hp_open_meters++] = (struct meter){.frame = p->address};
}

static void end_file(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    struct meter *open = p->token ? meter_of(p->address) : NULL;
    struct meter meter = open ? *open : (struct meter){0};
    if (open)
        *open = meters[--hp_open_meters];
    count_call(hook, call, p->address, meter.bytes, !meter.bytes && call->result, meter.file);
    Py_DecRef(meter.file);
}

static void begin_move(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook;
    if (!hp_open_meters)
        return;
    p->address = call->frame ? hp_real_frame(caller_in(call)) : caller_in(call);
    struct meter *meter = meter_of(p->address);
    if ((p->active = meter && !meter->in_method))
        meter->in_method = true;
}

static void end_move(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    PyObject *moved = hp_value_in(&hook->values[0], call);
    Py_ssize_t bytes = !moved ? 0 : PyLong_Check(moved) ? PyLong_AsSsize_t(moved) : size_of(moved);
    Py_DecRef(moved);
    struct meter *meter = meter_of(p->address);
    if (!meter)
        return;
    meter->in_method = false;
    meter->bytes += bytes > 0 ? (uint64_t)bytes : 0;
    if (keep && !meter->file)
        meter->file = hp_new_reference(call->self);
}

const struct hp_action hp_counts = {"count", count, .quick = true};
const struct hp_action hp_counts_outermost = {"count-outermost", begin_outermost, end_outermost,
                                              .quick = true};
const struct hp_action hp_counts_file = {"count-file", begin_file, end_file, .quick = true};
const struct hp_action hp_moves = {"moves", begin_move, end_move, .quick = true};
