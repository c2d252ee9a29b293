/* What a recording counted, beside its samples: requests, the calls of each operation, and what it
 * may have missed. Zeroed is empty.
 *
 * Requests nest, as when a test calls a route, so a label is a path: a line "KIND NAME\n" for each
 * request, outermost first. The empty path is for what happened outside any request. In the stacks,
 * the same names are the outermost frames after any groups, of kind HP_LABEL. */
#ifndef HP_MODEL_COUNTS_H
#define HP_MODEL_COUNTS_H

#include "base/buffer.h"
#include "base/intern.h"
#include "model/requests.h"

/* Texts here are ids of `hp_counts.strings`. */

struct hp_label {
    uint32_t path;
    double count, lasted_ns; /* of the innermost request, each time that it has ended; or NAN */
};

struct hp_calls_key {
    uint32_t path, operation;
    uint32_t name, file, line; /* in the user's code; empty if none of it started these calls */
};

struct hp_traffic {
    double calls, bytes;
    double unsized; /* calls whose payload had an unknown size, and so is not in `bytes` */
};

static inline void hp_add_traffic(struct hp_traffic *sum, struct hp_traffic more) {
    sum->calls += more.calls;
    sum->bytes += more.bytes;
    sum->unsized += more.unsized;
}

struct hp_calls {
    struct hp_calls_key key;
    struct hp_traffic sum;
};

/* There is one for each operation that the recording names, whichever requests are kept. */
struct hp_operation_row {
    uint32_t name;
    struct hp_traffic stray; /* counted outside requests, though any of them may have caused it */
};

/* Any number of calls may be missing. The operation is a name or HP_ANY_OPERATION. */
struct hp_missed {
    uint32_t operation, reason;
};

/* This also stands for the requests themselves. */
#define HP_ANY_OPERATION "*"

/* The reasons that a reader finds by itself. */
#define HP_REASON_CUT "a file of the recording is cut short"
#define HP_REASON_OPEN "a process was killed or is still running, so its last second is missing"

/* The largest payload of a line, as --keep-payloads saved it. The key's path is empty. */
struct hp_kept {
    struct hp_calls_key key;
    double bytes;
    uint32_t saved_as;
};

/* Turns of an event loop in which a coroutine computed for long. The key has its line, and no
 * operation. These figures come from samples. */
struct hp_stretches {
    struct hp_calls_key key;
    double count, lasted_ns;
};

struct hp_counts {
    struct hp_interner strings;
    HP_VEC(struct hp_label) labels;
    HP_VEC(struct hp_calls) calls;
    HP_VEC(struct hp_kept) kept;
    HP_VEC(struct hp_stretches) stretches;
    HP_VEC(struct hp_operation_row) operations;
    HP_VEC(struct hp_missed) missed;
    struct hp_interner label_index, calls_index, kept_index, stretches_index, operation_index,
        missed_index;
};

void hp_counts_clear(struct hp_counts *c);

static inline bool hp_counts_any(const struct hp_counts *c) {
    return c->labels.len || c->calls.len || c->kept.len || c->stretches.len;
}

static inline uint32_t hp_counts_add_text(struct hp_counts *c, struct hp_str text) {
    return hp_intern(&c->strings, text);
}

/* NUL-terminated, and valid until the counts are cleared. */
static inline struct hp_str hp_counts_text(const struct hp_counts *c, uint32_t id) {
    return c->strings.strings.at[id];
}

/* These find their row or add it. The pointers are valid until the next is added. */
struct hp_label *hp_counts_label(struct hp_counts *c, uint32_t path);
struct hp_calls *hp_counts_calls(struct hp_counts *c, struct hp_calls_key key);
struct hp_stretches *hp_counts_stretches(struct hp_counts *c, struct hp_calls_key key);
struct hp_operation_row *hp_counts_operation(struct hp_counts *c, uint32_t name);

/* Keeps each pair once. */
void hp_counts_miss(struct hp_counts *c, struct hp_str operation, struct hp_str reason);

/* Keeps it if it is the largest of its line. */
void hp_counts_keep(struct hp_counts *c, struct hp_kept kept);

/* Adds the rows that have no path, or one that `wanted` accepts; all of them if that is NULL. */
void hp_counts_merge(struct hp_counts *into, const struct hp_counts *from,
                     bool (*wanted)(struct hp_str path, const void *context), const void *context);

/* Puts the rows in an order that does not depend on how they were added. No more may be added. */
void hp_counts_order(struct hp_counts *c);

void hp_path_add_request(hp_buffer *path, enum hp_request_kind kind, struct hp_str name);

/* Takes the outermost request off a path. False at its end, or if it is no path. */
bool hp_path_next_request(struct hp_str *path, enum hp_request_kind *kind, struct hp_str *name);

#endif
