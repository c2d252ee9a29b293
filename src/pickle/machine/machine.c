/* The parts of the machine that seldom run. */
#include "pickle/machine/machine.h"

/* A container's children are summed once they are this many values: few enough to stay in the
 * cache, enough to pay for a tally (make bench). */
enum { PARK_VALUES = 512 };

/* Smaller batches do not pay for waking another thread. */
enum { RELAY_VALUES = 4096, RELAY_FACTOR = 8 };

/* Of values, so that a store's small pickles need not make room again and again. */
enum { USUAL_COUNT = 128 };

void hp_walker_init(struct hp_walker *w, struct hp_anatomy *anatomy, struct hp_source *source,
                    const struct hp_limits *limits, struct hp_error *err) {
    *w = (struct hp_walker){.anatomy = anatomy,
                            .feed = {.source = source},
                            .limits = limits,
                            .err = err,
                            .park_values = PARK_VALUES};
    w->tally = hp_tally_new();
    hp_texts_init(&w->texts);
    size_t known_bytes = hp_feed_peek(&w->feed, HP_TALLIER_LARGEST_BYTES).len;
    hp_tallier_init(&w->tallier, known_bytes);
    HP_RESERVE(w->values, USUAL_COUNT);
    HP_RESERVE(w->stack, w->values.cap);
    hp_new_value(w, HP_V_MISSING, HP_T_NONE, 0, 0);
}

void hp_memo_free(struct hp_memo *memo) {
    free(memo->dense.at);
    free(memo->sparse.at);
    hp_map_free(&memo->sparse_slots);
    *memo = (struct hp_memo){0};
}

void hp_forget_objects(struct hp_walker *w) {
    hp_memo_free(&w->memo);
    hp_map_free(&w->frames.list_of_slot);
}

void hp_walker_free(struct hp_walker *w) {
    hp_relay_free(w->relay);
    hp_pager_stop(&w->pager);
    free(w->texts.at);
    free(w->frames.blocks.at);
    hp_interner_free(&w->frames.lists);
    hp_map_free(&w->frames.list_of_slot);
    free(w->values.at);
    free(w->stack.at);
    free(w->marks.at);
    free(w->popped.at);
    free(w->storages.at);
    hp_interner_free(&w->storage_keys);
    hp_memo_free(&w->memo);
    hp_memo_free(&w->outer.memo);
    hp_tallier_free(&w->tallier);
    hp_tally_free(w->tally);
}

void hp_blame_opcode(struct hp_walker *w, enum hp_opcode code, const char *format, ...) {
    hp_buffer cause = {0};
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(&cause, format, args);
    va_end(args);
    hp_fail(w->err, "opcode %s %s (damaged file?)", hp_opcode_name((unsigned char)code), cause.at);
    free(cause.at);
}

uint32_t hp_memo_slot(struct hp_memo *memo, uint64_t index, bool add) {
    enum { WIDEST_GAP = 2 }; /* Python 2's cPickle counts from 1 */
    if (index < memo->dense.len)
        return (uint32_t)index;
    if (!add)
        return hp_map_get(&memo->sparse_slots, index);
    if (!memo->sparse.len && index < memo->dense.len + WIDEST_GAP && index < HP_SPARSE_SLOT) {
        if (index >= memo->dense.cap)
            memo->dense.at =
                hp_grow_large(memo->dense.at, &memo->dense.cap, index + 1, sizeof *memo->dense.at);
        while (memo->dense.len <= index)
            HP_PUSH(memo->dense, {0});
        return (uint32_t)index;
    }
    uint32_t *slot = hp_map_at(&memo->sparse_slots, index);
    if (*slot == HP_NONE) {
        *slot = HP_SPARSE_SLOT + (uint32_t)memo->sparse.len;
        HP_PUSH(memo->sparse, {0});
    }
    return *slot;
}

const struct hp_value *hp_child(const struct hp_walker *w, const struct hp_value *parent,
                                size_t position) {
    uint32_t id = parent->first;
    for (; id && position; position--)
        id = w->values.at[id].next;
    return &w->values.at[id];
}

struct hp_str hp_text_of(const struct hp_walker *w, const struct hp_value *value) {
    return hp_text_at(&w->texts, hp_is_text(value) ? value->detail : 0);
}

const struct hp_value *hp_entry(const struct hp_walker *w, const struct hp_value *dict,
                                const char *key) {
    const struct hp_value *values = w->values.at;
    for (uint32_t id = dict->first; id; id = values[id].next)
        if (values[id].role == HP_AS_KEY && hp_str_is(hp_text_of(w, &values[id]), key))
            return &values[values[id].next];
    return values;
}

static bool has_relay(struct hp_walker *w) {
    if (!w->relay && w->jobs > 1 && !(w->relay = hp_relay_new(&w->tallier)))
        w->jobs = 1;
    return w->relay != NULL;
}

void hp_park_children(struct hp_walker *w) {
    struct hp_tallier *t = &w->tallier;
    hp_relay_wait(w->relay);
    uint32_t id = w->stack.at[w->stack.len - 1], first = w->values.at[id].first;
    uint64_t index = t->parked.len;
    bool continued = w->values.at[first].kind == HP_V_TALLY;
    if (continued) {
        index = w->values.at[first].detail;
        first = w->values.at[first].next;
    } else {
        HP_PUSH(t->parked, hp_tally_new());
    }
    struct hp_tally *tally = t->parked.at[index];
    /* A large batch with no tallies inside, and little before it that would have to be copied. */
    bool detached = continued && index == t->parked.len - 1 &&
                    w->values.len > RELAY_VALUES + (size_t)RELAY_FACTOR * id;
    if (detached && has_relay(w)) {
        hp_relay_values(w->relay, tally, &w->values, first, id + 1);
        HP_RESERVE(w->stack, w->values.cap);
        size_t size = sizeof *w->memo.dense.at;
        hp_page_ahead(&w->pager, w->memo.dense.at, w->memo.dense.len * size,
                      w->memo.dense.cap * size);
    } else {
        hp_tally_values(t, tally, &w->values, first);
    }
    /* Or containers nested around a large tally would merge it again and again. */
    if (!detached && tally->spots.len > w->park_values)
        w->park_values = tally->spots.len;
    w->values.len = id + 1;
    hp_new_value(w, HP_V_TALLY, HP_T_NONE, 0, 0)->detail = index;
    w->values.at[id].first = w->values.at[id].last = id + 1;
}

/* __reduce__ can name a function that sets the state: f(object, state), its result dropped. */
static bool adopt_set_state(struct hp_walker *w, struct hp_value *object, struct hp_value *call) {
    const struct hp_value *arguments = hp_child(w, call, 0);
    const struct hp_value *self = hp_child(w, arguments, 0), *state = hp_child(w, arguments, 1);
    if (call->kind != HP_V_OBJECT || call->first != call->last || arguments->kind != HP_V_TUPLE ||
        !self->is_reference || self->first || self->slot == HP_NONE || self->slot != object->slot ||
        !self->next || state->next)
        return false;
    object->bytes += call->bytes + arguments->bytes + self->bytes;
    hp_adopt(w, object, self->next, HP_AS_STATE);
    return true;
}

/* A tuple that holds itself is written in full, popped, and then fetched from the memo. What was
 * popped waits for that reference, which is where it belongs. */
static void set_aside(struct hp_walker *w, size_t height) {
    for (size_t i = height; i < w->stack.len; i++)
        HP_PUSH(w->popped, w->stack.at[i]);
    w->stack.len = height;
    char next = hp_next_code(w);
    if (next != HP_OP_POP && next != HP_OP_GET && next != HP_OP_BINGET && next != HP_OP_LONG_BINGET)
        hp_adopt_popped(w, HP_AS_DISCARDED);
}

void hp_adopt_popped(struct hp_walker *w, enum hp_role role) {
    HP_EACH (id, w->popped) {
        if (w->stack.len > w->outer.height) {
            hp_adopt(w, hp_top(w), *id, role);
        } else {
            hp_relay_wait(w->relay);
            w->values.at[*id].role = HP_AS_ROOT;
            hp_tally_values(&w->tallier, w->tally, &w->values, *id);
        }
    }
    w->popped.len = 0;
}

bool hp_pop(struct hp_walker *w, enum hp_opcode code) {
    size_t height = w->stack.len - 1;
    w->framing_bytes++;
    if (code == HP_OP_POP_MARK || (w->stack.len == w->floor && w->marks.len > w->outer.marks)) {
        if (!hp_take_mark(w, code, &height))
            return false;
        w->framing_bytes++;
    } else if (!hp_needs(w, code, w->stack.len, 1)) {
        return false;
    } else if (height > w->floor && !w->popped.len &&
               adopt_set_state(w, hp_stack_at(w, height - 1), hp_top(w))) {
        w->stack.len--;
        return true;
    }
    set_aside(w, height);
    return true;
}
