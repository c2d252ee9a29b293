#include "inside/hooks/places.h"

#include "base/map.h"
#include "inside/ledger/names.h"
#include "inside/recovery.h"
#include "inside/sampler/code.h"
#include "model/yours.h"

/* What a code object is. A library's whose calls are counted has its operation added to COUNTED. */
enum { LIBRARY, HIDDEN, YOURS, STARTS_WORKER, COUNTED };

enum { MAX_KEPT_CODES = 20000, MAX_TASKS = 200000, DEFINITION = -2 };

/* The keys have addresses of code objects, which are kept so that no other can take their place. */
static struct {
    hp_names app;
    struct hp_map kinds, places, counted, tasks;
    HP_VEC(PyObject *) kept;
} known;

void hp_set_app(PyObject *prefixes) {
    Py_IncRef(prefixes);
    for (Py_ssize_t i = 0; i < PyList_Size(prefixes); i++)
        HP_PUSH(known.app, hp_text_of(PyList_GetItem(prefixes, i)).at);
}

void hp_note_counted(PyObject *code, uint32_t operation) {
    *hp_map_at(&known.counted, (hp_address)code) = operation;
    hp_map_remove(&known.kinds, (hp_address)code);
}

/* Releasing one may run a weak reference's callback, and so come back here. */
static void forget_codes(void) {
    __typeof__(known.kept) kept = known.kept;
    memset(&known.kept, 0, sizeof known.kept);
    hp_map_free(&known.kinds);
    hp_map_free(&known.places);
    HP_EACH (code, kept)
        Py_DecRef(*code);
    free(kept.at);
}

struct question {
    hp_address code, frame; /* the frame is 0 for the code's definition */
    intptr_t position;
    uint32_t answer;
};

static void learn_kind(void *context) {
    struct question *q = context;
    struct hp_code code;
    if (known.kept.len >= MAX_KEPT_CODES)
        forget_codes();
    enum hp_code_role role = hp_code_read(q->code, &code) ? hp_code_role(&code) : HP_HIDDEN;
    uint32_t operation = hp_map_get(&known.counted, q->code);
    if (role == HP_STARTS_WORKER || role == HP_HIDDEN)
        q->answer = role == HP_HIDDEN ? HIDDEN : STARTS_WORKER;
    else if (role == HP_SHOWN && hp_is_yours(hp_buffer_str(&code.file), &known.app))
        q->answer = YOURS;
    else if (operation != HP_NONE)
        q->answer = COUNTED + operation;
    hp_code_clear(&code);
    HP_PUSH(known.kept, hp_pointer(q->code));
    Py_IncRef(hp_pointer(q->code));
    *hp_map_at(&known.kinds, q->code) = q->answer;
}

static inline uint32_t kind_of(hp_address code) {
    uint32_t kind = code ? hp_map_get(&known.kinds, code) : HIDDEN;
    if (kind != HP_NONE)
        return kind;
    struct question q = {code, .answer = LIBRARY};
    hp_try(learn_kind, &q);
    return q.answer;
}

static inline uint64_t key_of(hp_address code, intptr_t position) {
    return hp_mix(code, HP_ODD_BITS) + (uint64_t)position;
}

/* A comprehension goes by the name of the function that it is written in. */
static void learn_place(void *context) {
    struct question *q = context;
    struct hp_code code, around = {0};
    if (!hp_code_read(q->code, &code))
        return;
    const struct hp_code *named = &code;
    for (hp_address up = q->frame ? hp_caller_of(q->frame) : 0;
         up && hp_glob("<*comp>|<genexpr>", hp_buffer_str(&named->name)); up = hp_caller_of(up)) {
        if (!hp_code_of(up) || hp_field(hp_code_of(up), hp_layout.code_file) != code.head.file)
            continue;
        hp_code_clear(&around);
        named = hp_code_read(hp_code_of(up), &around) ? &around : &code;
    }
    uint32_t line = q->frame ? hp_code_line(&code, q->position) : (uint32_t)code.head.first_line;
    hp_lock();
    q->answer = hp_place_for(hp_buffer_str(&named->name), hp_buffer_str(&code.file), line);
    hp_unlock();
    hp_code_clear(&around);
    hp_code_clear(&code);
    *hp_map_at(&known.places, key_of(q->code, q->position)) = q->answer;
}

static inline uint32_t place_in(hp_address code, hp_address frame) {
    intptr_t position = frame ? hp_code_position(code, hp_pointer(frame)) : DEFINITION;
    uint32_t place = hp_map_get(&known.places, key_of(code, position));
    if (place != HP_NONE)
        return place;
    struct question q = {code, frame, position, 0};
    hp_try(learn_place, &q);
    return q.answer;
}

/* Another task may come to have the frame's address, so there are only so many keys. */
static void add_task(void *context) {
    const struct question *q = context;
    if (known.tasks.len >= MAX_TASKS)
        hp_map_free(&known.tasks);
    *hp_map_at(&known.tasks, key_of(q->code, (intptr_t)q->frame)) = q->answer;
}

void hp_note_task(hp_address frame) {
    if (kind_of(hp_code_of(frame)) != YOURS)
        hp_try(add_task, &(struct question){hp_code_of(frame), frame,
                                            .answer = hp_place_from(hp_current_frame(), HP_NONE)});
}

uint32_t hp_place_of_task(hp_address frame) {
    if (!hp_is_coroutine(frame) || hp_is_coroutine(hp_real_frame(hp_caller_of(frame))))
        return 0;
    uint32_t place = hp_map_get(&known.tasks, key_of(hp_code_of(frame), (intptr_t)frame));
    return place == HP_NONE ? 0 : place;
}

uint32_t hp_place_from(hp_address frame, uint32_t operation) {
    for (; frame; frame = hp_caller_of(frame)) {
        uint32_t kind = kind_of(hp_code_of(frame));
        if (kind == YOURS)
            return place_in(hp_code_of(frame), frame);
        if (kind == STARTS_WORKER || (kind >= COUNTED && kind - COUNTED == operation))
            return kind == STARTS_WORKER ? 0 : HP_NONE;
        uint32_t place = known.tasks.len ? hp_place_of_task(frame) : 0;
        if (place)
            return place;
    }
    return 0;
}

hp_address hp_real_frame(hp_address frame) {
    while (frame && kind_of(hp_code_of(frame)) == HIDDEN)
        frame = hp_caller_of(frame);
    return frame;
}

bool hp_is_inside(hp_address frame, uint32_t operation) {
    while (frame && hp_map_get(&known.counted, hp_code_of(frame)) != operation)
        frame = hp_caller_of(frame);
    return frame != 0;
}

uint32_t hp_place_of_function(PyObject *function) {
    bool is_function = (hp_address)Py_TYPE(function) == (hp_address)hp_layout.function_type;
    PyObject *plain =
        is_function ? hp_new_reference(function) : hp_stored_attribute(function, hp_python.func);
    PyObject *code = plain ? hp_stored_attribute(plain, hp_python.code) : NULL;
    bool yours = code && (hp_address)Py_TYPE(code) == (hp_address)hp_layout.code_type &&
                 kind_of((hp_address)code) == YOURS;
    uint32_t place = yours ? place_in((hp_address)code, 0) : 0;
    Py_DecRef(code), Py_DecRef(plain);
    return place;
}
