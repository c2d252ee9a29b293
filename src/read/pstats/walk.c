/* {(file, line, name): (count, count, own, cumulative, {caller key: 4 numbers or a count})} */
#include "read/pstats/walk.h"

#include "base/buffer.h"
#include "model/profile.h"

enum { NO_KEY = HP_NONE, SAMPLED_MARK = HP_NONE - 1 };

/* Where to go on after reading a shared container from its first place. */
struct detour {
    const char *back;
    bool replaying;
};

static struct detour enter(struct hp_marshal *m, const struct hp_marshal_value *container) {
    struct detour detour = {m->in.at, m->replaying};
    if (container->repeated) {
        m->in.at = container->text.at;
        m->replaying = true;
    }
    return detour;
}

static void leave(struct hp_marshal *m, const struct hp_marshal_value *container,
                  struct detour detour) {
    hp_marshal_close(m, container);
    if (container->repeated)
        m->in.at = detour.back;
    m->replaying = detour.replaying;
}

static bool wrong_shape(struct hp_marshal *m, const char *at, const char *expected) {
    return hp_fail(m->err, "byte %zu: expected %s (damaged, or not a profile?)",
                   (size_t)(at - m->in.start), expected);
}

static bool expect(struct hp_marshal *m, enum hp_marshal_kind kind, struct hp_marshal_value *v,
                   const char *expected) {
    const char *at = m->in.at;
    return hp_marshal_quick_next(m, v) && (v->kind == kind || wrong_shape(m, at, expected));
}

static inline bool check_number(struct hp_marshal *m, const char *at, double number) {
    return fabs(number) <= HP_MAX_WEIGHT / 1e9 ||
           hp_marshal_fail(m, at, "a time or count is not a number, or impossibly large");
}

__attribute__((always_inline)) static inline bool read_number(struct hp_marshal *m,
                                                              double *number) {
    const char *at = m->in.at;
    if (!hp_marshal_quick_number(m, number)) {
        struct hp_marshal_value v;
        if (!expect(m, HP_MARSHAL_NUMBER, &v, "a number"))
            return false;
        *number = v.number;
    }
    return check_number(m, at, *number);
}

/* `python -m profile` can leave the script's code object where a name belongs. */
static bool read_name(struct hp_marshal *m, struct hp_stats_table *table, struct hp_str *name) {
    const char *at = m->in.at;
    struct hp_marshal_value v;
    if (hp_marshal_quick_text(m, name))
        return true;
    if (!hp_marshal_next(m, &v))
        return false;
    *name = v.text;
    if (v.kind != HP_MARSHAL_CODE)
        return v.kind == HP_MARSHAL_TEXT || wrong_shape(m, at, "a function's name");
    char *label = hp_format("<code object %.*s>", HP_STR_ARG(v.text));
    *name = hp_keep(&table->strings, hp_str(label));
    free(label);
    return true;
}

static bool read_new_key(struct hp_marshal *m, struct hp_stats_table *table, uint32_t *index) {
    const char *at = m->in.at;
    struct hp_marshal_value tuple, file;
    if (!hp_marshal_quick_next(m, &tuple))
        return false;
    *index = NO_KEY;
    if (tuple.kind == HP_MARSHAL_END)
        return true;
    if (tuple.kind != HP_MARSHAL_TUPLE || (tuple.count != 3 && tuple.count != 1))
        return wrong_shape(m, at, "a (file, line, name) key");
    struct detour detour = enter(m, &tuple);
    if (!hp_marshal_quick_text(m, &file.text) && !expect(m, HP_MARSHAL_TEXT, &file, "a file name"))
        return false;
    HP_RESERVE(table->keys, table->keys.len + 1);
    struct hp_stats_key *key = &table->keys.at[table->keys.len];
    key->file = file.text;
    double line;
    if (tuple.count == 1) {
        if (!hp_str_is(file.text, "__sampled__"))
            return wrong_shape(m, at, "a (file, line, name) key");
        *index = SAMPLED_MARK;
    } else if (read_number(m, &line) && read_name(m, table, &key->name)) {
        key->line = hp_stats_line(line);
        *index = (uint32_t)table->keys.len++;
    } else {
        return false;
    }
    if (tuple.slot != HP_NONE)
        m->slots.at[tuple.slot].note = *index;
    leave(m, &tuple, detour);
    return true;
}

/* Gives the key's index, NO_KEY at the end of the dictionary, or SAMPLED_MARK. */
static inline bool read_key(struct hp_marshal *m, struct hp_stats_table *table, uint32_t *index) {
    const struct hp_marshal_value *known = hp_marshal_peek_reference(m);
    if (!known || known->kind != HP_MARSHAL_TUPLE || known->note == NO_KEY)
        return read_new_key(m, table, index);
    *index = known->note;
    m->in.at += HP_MARSHAL_REFERENCE_BYTES;
    return true;
}

__attribute__((always_inline)) static inline bool read_figures(struct hp_marshal *m,
                                                               struct hp_stats_entry *entry) {
    return read_number(m, &entry->counts[0]) && read_number(m, &entry->counts[1]) &&
           read_number(m, &entry->own_seconds) && read_number(m, &entry->cumulative_seconds);
}

static bool read_caller(struct hp_marshal *m, struct hp_stats_entry *entry) {
    const char *at = m->in.at;
    struct hp_marshal_value v;
    if (!hp_marshal_quick_next(m, &v))
        return false;
    if (v.kind == HP_MARSHAL_NUMBER) {
        entry->counts[0] = entry->counts[1] = v.number;
        entry->own_seconds = entry->cumulative_seconds = NAN;
        return check_number(m, at, v.number);
    }
    if (v.kind != HP_MARSHAL_TUPLE || v.count != 4)
        return wrong_shape(m, at, "a caller's count, or its four numbers");
    struct detour detour = enter(m, &v);
    if (!read_figures(m, entry))
        return false;
    leave(m, &v, detour);
    return true;
}

/* Valid until the next is added. */
static inline struct hp_stats_entry *add_entry(struct hp_stats_table *table, uint32_t key) {
    HP_RESERVE(table->entries, table->entries.len + 1);
    struct hp_stats_entry *entry = &table->entries.at[table->entries.len++];
    entry->key = key;
    entry->callers = 0;
    return entry;
}

static bool read_callers(struct hp_marshal *m, struct hp_stats_table *table) {
    struct hp_marshal_value dict;
    if (!expect(m, HP_MARSHAL_DICT, &dict, "a dictionary of callers"))
        return false;
    struct detour detour = enter(m, &dict);
    for (;;) {
        const char *at = m->in.at;
        uint32_t key;
        if (!read_key(m, table, &key))
            return false;
        if (key == NO_KEY)
            break;
        /* One dictionary shared by every row would make the work grow as the size squared. */
        if (key == SAMPLED_MARK || table->entries.len > (size_t)(m->in.end - m->in.start))
            return wrong_shape(m, at, "a caller of this function");
        if (!read_caller(m, add_entry(table, key)))
            return false;
    }
    leave(m, &dict, detour);
    return true;
}

static bool read_row(struct hp_marshal *m, struct hp_stats_table *table, uint32_t key) {
    const char *at = m->in.at;
    struct hp_marshal_value tuple;
    if (key == SAMPLED_MARK) {
        table->sampled = true;
        return expect(m, HP_MARSHAL_OTHER, &tuple, "True");
    }
    if (!hp_marshal_quick_next(m, &tuple))
        return false;
    if (tuple.kind != HP_MARSHAL_TUPLE || tuple.count != 5)
        return wrong_shape(m, at, "a function's counts, times and callers");
    struct detour detour = enter(m, &tuple);

    size_t row = table->entries.len;
    if (!read_figures(m, add_entry(table, key)) || !read_callers(m, table))
        return false;
    table->entries.at[row].callers = (uint32_t)(table->entries.len - row - 1);
    leave(m, &tuple, detour);
    return true;
}

bool hp_walk_pstats(struct hp_marshal *m, struct hp_stats_table *table) {
    struct hp_marshal_value dict;
    /* Room for a usual file, which spares copying as the arrays grow. Unused room costs nothing. */
    size_t bytes = hp_cursor_left(&m->in) < (4U << 20) ? hp_cursor_left(&m->in) : 4U << 20;
    HP_RESERVE(m->slots, bytes / 32);
    HP_RESERVE(table->entries, bytes / 32);
    HP_RESERVE(table->keys, bytes / 128);
    if (!expect(m, HP_MARSHAL_DICT, &dict, "a marshalled dictionary"))
        return false;
    for (uint32_t key; read_key(m, table, &key);) {
        if (key == NO_KEY)
            return true;
        if (!read_row(m, table, key))
            break;
    }
    return false;
}
