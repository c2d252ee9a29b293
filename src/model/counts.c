#include "model/counts.h"

#include "base/sort.h"

void hp_counts_clear(struct hp_counts *c) {
    hp_interner_free(&c->strings);
    hp_interner_free(&c->label_index);
    hp_interner_free(&c->calls_index);
    hp_interner_free(&c->kept_index);
    hp_interner_free(&c->stretches_index);
    hp_interner_free(&c->operation_index);
    hp_interner_free(&c->missed_index);
    free(c->labels.at);
    free(c->calls.at);
    free(c->kept.at);
    free(c->stretches.at);
    free(c->operations.at);
    free(c->missed.at);
    *c = (struct hp_counts){0};
}

static uint32_t row_for(struct hp_interner *index, const void *key, size_t size) {
    return hp_intern(index, (struct hp_str){key, size});
}

struct hp_label *hp_counts_label(struct hp_counts *c, uint32_t path) {
    uint32_t row = row_for(&c->label_index, &path, sizeof path);
    if (row == c->labels.len)
        HP_PUSH(c->labels, {.path = path});
    return &c->labels.at[row];
}

struct hp_operation_row *hp_counts_operation(struct hp_counts *c, uint32_t name) {
    uint32_t row = row_for(&c->operation_index, &name, sizeof name);
    if (row == c->operations.len)
        HP_PUSH(c->operations, {.name = name});
    return &c->operations.at[row];
}

void hp_counts_miss(struct hp_counts *c, struct hp_str operation, struct hp_str reason) {
    struct hp_missed missed = {hp_counts_add_text(c, operation), hp_counts_add_text(c, reason)};
    if (row_for(&c->missed_index, &missed, sizeof missed) == c->missed.len)
        HP_PUSH(c->missed, missed);
}

struct hp_calls *hp_counts_calls(struct hp_counts *c, struct hp_calls_key key) {
    uint32_t row = row_for(&c->calls_index, &key, sizeof key);
    if (row == c->calls.len) {
        HP_PUSH(c->calls, {.key = key});
        hp_counts_operation(c, key.operation);
    }
    return &c->calls.at[row];
}

struct hp_stretches *hp_counts_stretches(struct hp_counts *c, struct hp_calls_key key) {
    uint32_t row = row_for(&c->stretches_index, &key, sizeof key);
    if (row == c->stretches.len)
        HP_PUSH(c->stretches, {.key = key});
    return &c->stretches.at[row];
}

static int compare_texts(const struct hp_counts *c, uint32_t a, uint32_t b) {
    return strcmp(hp_counts_text(c, a).at, hp_counts_text(c, b).at);
}

void hp_counts_keep(struct hp_counts *c, struct hp_kept kept) {
    uint32_t row = row_for(&c->kept_index, &kept.key, sizeof kept.key);
    if (row == c->kept.len)
        HP_PUSH(c->kept, kept);
    struct hp_kept *best = &c->kept.at[row];
    if (kept.bytes > best->bytes ||
        (kept.bytes == best->bytes && compare_texts(c, kept.saved_as, best->saved_as) < 0))
        *best = kept;
}

static uint32_t copy_text(struct hp_counts *into, const struct hp_counts *from, uint32_t id) {
    return hp_counts_add_text(into, hp_counts_text(from, id));
}

static struct hp_calls_key copy_key(struct hp_counts *into, const struct hp_counts *from,
                                    struct hp_calls_key key) {
    key.path = copy_text(into, from, key.path);
    key.operation = copy_text(into, from, key.operation);
    key.name = copy_text(into, from, key.name);
    key.file = copy_text(into, from, key.file);
    return key;
}

void hp_counts_merge(struct hp_counts *into, const struct hp_counts *from,
                     bool (*wanted)(struct hp_str path, const void *context), const void *context) {
    HP_EACH (label, from->labels) {
        if (wanted && !wanted(hp_counts_text(from, label->path), context))
            continue;
        struct hp_label *sum = hp_counts_label(into, copy_text(into, from, label->path));
        sum->count += label->count;
        sum->lasted_ns += label->lasted_ns;
    }
    HP_EACH (row, from->calls) {
        if (wanted && !wanted(hp_counts_text(from, row->key.path), context))
            continue;
        hp_add_traffic(&hp_counts_calls(into, copy_key(into, from, row->key))->sum, row->sum);
    }
    HP_EACH (row, from->stretches) {
        if (wanted && !wanted(hp_counts_text(from, row->key.path), context))
            continue;
        struct hp_stretches *sum = hp_counts_stretches(into, copy_key(into, from, row->key));
        sum->count += row->count;
        sum->lasted_ns += row->lasted_ns;
    }
    HP_EACH (kept, from->kept)
        hp_counts_keep(into, (struct hp_kept){copy_key(into, from, kept->key), kept->bytes,
                                              copy_text(into, from, kept->saved_as)});
    HP_EACH (row, from->operations)
        hp_add_traffic(&hp_counts_operation(into, copy_text(into, from, row->name))->stray,
                       row->stray);
    HP_EACH (missed, from->missed)
        hp_counts_miss(into, hp_counts_text(from, missed->operation),
                       hp_counts_text(from, missed->reason));
}

static int by_path(const void *left, const void *right, void *counts) {
    const struct hp_label *a = left, *b = right;
    return compare_texts(counts, a->path, b->path);
}

static int by_key(const void *left, const void *right, void *counts) {
    const struct hp_calls_key *a = left, *b = right;
    int order = compare_texts(counts, a->operation, b->operation);
    order = order ? order : compare_texts(counts, a->file, b->file);
    order = order ? order : HP_ORDER(a->line, b->line);
    order = order ? order : compare_texts(counts, a->name, b->name);
    return order ? order : compare_texts(counts, a->path, b->path);
}

static int by_name(const void *left, const void *right, void *counts) {
    const struct hp_operation_row *a = left, *b = right;
    return compare_texts(counts, a->name, b->name);
}

static int by_reason(const void *left, const void *right, void *counts) {
    const struct hp_missed *a = left, *b = right;
    int order = compare_texts(counts, a->reason, b->reason);
    return order ? order : compare_texts(counts, a->operation, b->operation);
}

void hp_counts_order(struct hp_counts *c) {
    hp_sort_with(c->operations.at, c->operations.len, sizeof *c->operations.at, by_name, c);
    hp_sort_with(c->missed.at, c->missed.len, sizeof *c->missed.at, by_reason, c);
    hp_sort_with(c->labels.at, c->labels.len, sizeof *c->labels.at, by_path, c);
    hp_sort_with(c->calls.at, c->calls.len, sizeof *c->calls.at, by_key, c);
    hp_sort_with(c->kept.at, c->kept.len, sizeof *c->kept.at, by_key, c);
    hp_sort_with(c->stretches.at, c->stretches.len, sizeof *c->stretches.at, by_key, c);
}

void hp_path_add_request(hp_buffer *path, enum hp_request_kind kind, struct hp_str name) {
    hp_buffer_printf(path, "%s %.*s\n", hp_request_kind_name(kind), HP_STR_ARG(name));
}

bool hp_path_next_request(struct hp_str *path, enum hp_request_kind *kind, struct hp_str *name) {
    *name = hp_str_field(path, '\n');
    return hp_request_kind_named(hp_str_field(name, ' '), kind);
}
