#include "read/pprof/labels.h"

#include "base/sort.h"

#include <inttypes.h>

#define UNIQUE_KEYS "*timestamp*|*span id|*span_id|*trace id|*trace_id|profile_id"

/* Datadog's, Pyroscope's for OpenTelemetry, and what people usually call their own. */
#define ROUTE_KEYS "trace endpoint|span_name|endpoint|http.route"

/* A service can have very many endpoints, but seldom this many threads or tenants. */
enum { MOST_VALUES = 256, MOST_LABELS_OF_A_SAMPLE = 64 };

enum treatment { KEPT, IN_RANGES, DROPPED };

struct label {
    struct hp_str key, text, unit; /* `text` is empty for a number */
    int64_t number;
    uint32_t key_id;
    size_t position;
};

struct key {
    size_t values;
    bool is_size;
    enum treatment treatment;
};

struct hp_pprof_labels {
    struct hp_pprof *file;
    struct hp_interner names; /* numbered as the keys are */
    HP_VEC(struct key) keys;
    HP_VEC(struct label) of_sample;
    hp_ids requests; /* its frames for them, outermost first */
    hp_buffer text;
};

static void read_labels(struct hp_pprof_labels *l, struct hp_str sample) {
    struct hp_cursor cursor = hp_cursor(sample);
    l->of_sample.len = 0;
    for (struct hp_field f;
         l->of_sample.len < MOST_LABELS_OF_A_SAMPLE && hp_next_field(&cursor, &f);) {
        if (f.number != SAMPLE_LABEL)
            continue;
        struct label label = {.key = hp_pprof_text(l->file, f.bytes, LABEL_KEY),
                              .text = hp_pprof_text(l->file, f.bytes, LABEL_TEXT),
                              .unit = hp_pprof_text(l->file, f.bytes, LABEL_UNIT),
                              .number = (int64_t)hp_integer_field(f.bytes, LABEL_NUMBER)};
        if (!label.text.len && !label.number && !label.unit.len) /* as pprof does */
            continue;
        label.key_id = hp_intern(&l->names, label.key);
        label.key = l->names.strings.at[label.key_id];
        label.position = l->of_sample.len;
        if (label.key_id == l->keys.len)
            HP_PUSH(l->keys, {.is_size = true});
        HP_PUSH(l->of_sample, label);
    }
}

static bool is_size(const struct label *label) {
    return !label->text.len && label->number >= 0 &&
           hp_str_is(label->unit.len ? label->unit : label->key, "bytes");
}

static struct hp_str group_name(struct hp_pprof_labels *l, const struct label *label) {
    l->text.len = 0;
    hp_buffer_printf(&l->text, "%.*s=%.*s", HP_STR_ARG(label->key), HP_STR_ARG(label->text));
    if (label->text.len)
        return hp_buffer_str(&l->text);
    if (l->keys.at[label->key_id].treatment == IN_RANGES && label->number > 1) {
        int64_t least = INT64_C(1) << (63 - __builtin_clzll((uint64_t)label->number));
        hp_buffer_printf(&l->text, "%" PRId64 "..%" PRId64, least, least - 1 + least);
    } else {
        hp_buffer_printf(&l->text, "%" PRId64, label->number);
    }
    if (label->unit.len && !hp_str_same(label->unit, label->key))
        hp_buffer_printf(&l->text, " %.*s", HP_STR_ARG(label->unit));
    return hp_buffer_str(&l->text);
}

static void count_values(struct hp_pprof_labels *l) {
    struct hp_interner seen = {0};
    HP_EACH (sample, l->file->of[SAMPLE]) {
        read_labels(l, *sample);
        HP_EACH (label, l->of_sample) {
            struct key *key = &l->keys.at[label->key_id];
            size_t known = seen.strings.len;
            key->is_size = key->is_size && is_size(label);
            if (key->values <= MOST_VALUES)
                key->values += hp_intern(&seen, group_name(l, label)) == known;
        }
    }
    hp_interner_free(&seen);
}

/* hotpickle's export names a request's label after its kind. */
static bool names_request(struct hp_str key, enum hp_request_kind *kind) {
    *kind = HP_ROUTE;
    return hp_glob(ROUTE_KEYS, key) ||
           (hp_request_kind_named(key, kind) && *kind != HP_BEFORE_SERVING);
}

static bool is_asked_for(const struct hp_reading *in, struct hp_str key) {
    HP_EACH (pattern, in->commands) {
        struct hp_str value = hp_str(*pattern);
        if (hp_str_same(hp_str_field(&value, '='), key) && !hp_str_has(value, ".."))
            return true;
    }
    return false;
}

static enum treatment treatment_of(struct hp_reading *in, struct hp_str name,
                                   const struct key *key) {
    if (is_asked_for(in, name) || names_request(name, &(enum hp_request_kind){0}))
        return KEPT;
    if (hp_glob(UNIQUE_KEYS, name))
        return DROPPED;
    if (key->values <= MOST_VALUES)
        return KEPT;
    if (key->is_size)
        return IN_RANGES;
    hp_warn(&in->loaded->warnings, "labels-left-out",
            "%s: the label `%.*s` has over %d values and is left out; --comm '%.*s=VALUE' still "
            "selects by it",
            in->path, HP_STR_ARG(name), MOST_VALUES, HP_STR_ARG(name));
    return DROPPED;
}

struct hp_pprof_labels *hp_pprof_labels_new(struct hp_pprof *file, struct hp_reading *in) {
    struct hp_pprof_labels *l = HP_NEW(struct hp_pprof_labels, 1);
    l->file = file;
    count_values(l);
    for (size_t i = 0; i < l->keys.len; i++)
        l->keys.at[i].treatment = treatment_of(in, l->names.strings.at[i], &l->keys.at[i]);
    return l;
}

void hp_pprof_labels_free(struct hp_pprof_labels *l) {
    if (!l)
        return;
    hp_interner_free(&l->names);
    free(l->keys.at);
    free(l->of_sample.at);
    free(l->requests.at);
    free(l->text.at);
    free(l);
}

/* Reports divide a profile by its outermost groups, so a thread's name comes first. */
static int rank_of(const struct label *label) {
    return hp_glob("thread name|thread_name", label->key) ? 0 : label->text.len ? 1 : 2;
}

/* Agents write the labels of a sample in any order. */
static int by_key(const void *left, const void *right) {
    const struct label *a = left, *b = right;
    int order = HP_ORDER(rank_of(a), rank_of(b));
    order = order ? order : strcmp(a->key.at, b->key.at);
    return order ? order : HP_ORDER(a->position, b->position);
}

/* Samples cannot tell how many requests there were, or how long each lasted. */
static void add_requests(struct hp_pprof_labels *l, struct hp_profile *p) {
    enum hp_request_kind kind;
    l->text.len = l->requests.len = 0;
    HP_EACH (label, l->of_sample) {
        struct hp_str name = label->text;
        if (!name.len || !names_request(label->key, &kind) || memchr(name.at, '\n', name.len) ||
            memchr(name.at, 0, name.len))
            continue;
        hp_path_add_request(&l->text, kind, name);
        struct hp_label *request =
            hp_counts_label(&p->counts, hp_counts_add_text(&p->counts, hp_buffer_str(&l->text)));
        request->count = request->lasted_ns = NAN;
        HP_PUSH(l->requests, hp_add_label(p, name));
    }
}

hp_node_id hp_pprof_push_labels(struct hp_pprof_labels *l, struct hp_profile *p,
                                struct hp_str sample) {
    hp_node_id stack = HP_ROOT;
    read_labels(l, sample);
    add_requests(l, p);
    HP_SORT(l->of_sample, by_key);
    HP_EACH (label, l->of_sample)
        if (l->keys.at[label->key_id].treatment != DROPPED)
            stack = hp_add_node(p, stack, hp_add_group(p, group_name(l, label)));
    HP_EACH (request, l->requests)
        stack = hp_add_node(p, stack, *request);
    return stack;
}
