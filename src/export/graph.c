#include "export/graph.h"

#include "export/bytes.h"
#include "model/graph_file.h"
#include "model/identity.h"

#include <zlib.h>

/* Strings and frames keep the ids they were built with, so they are renumbered by first use. */
struct numbering {
    uint32_t *number_of;
    hp_ids ids;
};

static void note(struct numbering *n, uint32_t id) {
    if (n->number_of[id] == HP_NONE) {
        n->number_of[id] = (uint32_t)n->ids.len;
        HP_PUSH(n->ids, id);
    }
}

static void number_all(const struct hp_profile *p, struct numbering *strings,
                       struct numbering *frames) {
    HP_EACH (function, p->functions) {
        note(strings, function->key.name);
        note(strings, function->key.file);
        note(strings, function->key.module);
    }
    for (hp_node_id n = 1; n < p->nodes.len; n++)
        note(frames, p->nodes.at[n].frame);
    HP_EACH (row, p->rows) {
        note(frames, row->frame);
        note(strings, row->command);
    }
    HP_EACH (frame, frames->ids)
        note(strings, p->frames.at[*frame].step);
}

static void put_number(hp_buffer *b, double value) {
    if (isnan(value)) {
        hp_put_varint(b, HP_GRAPH_UNKNOWN);
    } else if (value >= 0 && value < 0x1p62 && value == floor(value)) {
        hp_put_varint(b, (uint64_t)value * 2);
    } else {
        hp_put_varint(b, HP_GRAPH_DOUBLE);
        hp_put_double(b, value);
    }
}

static void put_all(hp_buffer *b, const uint32_t *fields, size_t field_count, const double *numbers,
                    size_t number_count) {
    for (size_t i = 0; i < field_count; i++)
        hp_put_varint(b, fields[i]);
    for (size_t i = 0; i < number_count; i++)
        put_number(b, numbers[i]);
}

static void put_names(hp_buffer *b, const struct hp_profile *p, const struct numbering *strings,
                      const struct numbering *frames) {
    const uint32_t *string = strings->number_of;
    hp_put_varint(b, strings->ids.len);
    HP_EACH (id, strings->ids)
        hp_put_counted(b, hp_string(p, *id));
    hp_put_varint(b, p->functions.len);
    HP_EACH (f, p->functions) {
        uint32_t names[] = {string[f->key.name], string[f->key.file], string[f->key.module]};
        uint32_t facts[] = {f->key.line, f->key.kind, f->scaled,
                            p->families.at[f->family].ambiguity};
        put_all(b, names, HP_COUNT(names), NULL, 0);
        put_all(b, facts, HP_COUNT(facts), NULL, 0);
    }
    hp_put_varint(b, frames->ids.len);
    HP_EACH (id, frames->ids) {
        const struct hp_frame *frame = &p->frames.at[*id];
        uint32_t fields[] = {frame->function, frame->line, string[frame->step], frame->inlined};
        put_all(b, fields, HP_COUNT(fields), NULL, 0);
    }
}

static void put_weights(hp_buffer *b, const struct hp_profile *p, const uint32_t *string,
                        const uint32_t *frame) {
    hp_put_varint(b, p->nodes.len - 1);
    put_number(b, p->nodes.at[HP_ROOT].self);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        put_all(b, (uint32_t[]){n - node->parent, frame[node->frame]}, 2, &node->self, 1);
    }
    hp_put_varint(b, p->rows.len);
    HP_EACH (row, p->rows)
        put_all(b, (uint32_t[]){frame[row->frame], string[row->command]}, 2,
                (double[]){row->self, row->total, row->calls, row->primitive_calls}, 4);
    size_t edge_count = p->nodes.len > 1 ? 0 : p->edges.len; /* otherwise they are derived */
    hp_put_varint(b, edge_count);
    for (const struct hp_edge *edge = p->edges.at; edge < p->edges.at + edge_count; edge++)
        put_all(b, (uint32_t[]){edge->caller, edge->callee}, 2,
                (double[]){edge->self, edge->total, edge->calls, edge->primitive_calls}, 4);
}

static void put_key(hp_buffer *b, const struct hp_counts *c, const struct hp_calls_key *key) {
    hp_put_counted(b, hp_counts_text(c, key->path));
    struct hp_str operation = hp_counts_text(c, key->operation);
    hp_put_counted(b, operation.len ? operation : hp_str("pickle")); /* stretches have none */
    hp_put_counted(b, hp_counts_text(c, key->name));
    hp_put_counted(b, hp_counts_text(c, key->file));
    hp_put_varint(b, key->line);
}

static void put_traffic(hp_buffer *b, struct hp_traffic traffic, unsigned version) {
    put_all(b, NULL, 0, (double[]){traffic.calls, traffic.bytes, traffic.unsized},
            version > 3 ? 3 : 2);
}

static void put_counts(hp_buffer *b, const struct hp_counts *c, unsigned version) {
    hp_put_varint(b, c->labels.len);
    HP_EACH (label, c->labels) {
        hp_put_counted(b, hp_counts_text(c, label->path));
        put_all(b, NULL, 0, (double[]){label->count, label->lasted_ns}, 2);
    }
    hp_put_varint(b, c->calls.len);
    HP_EACH (row, c->calls) {
        put_key(b, c, &row->key);
        put_traffic(b, row->sum, version);
    }
    hp_put_varint(b, c->kept.len);
    HP_EACH (kept, c->kept) {
        put_key(b, c, &kept->key);
        put_number(b, kept->bytes);
        hp_put_counted(b, hp_counts_text(c, kept->saved_as));
    }
}

static void put_stretches(hp_buffer *b, const struct hp_counts *c) {
    hp_put_varint(b, c->stretches.len);
    HP_EACH (row, c->stretches) {
        put_key(b, c, &row->key);
        put_all(b, NULL, 0, (double[]){row->count, row->lasted_ns}, 2);
    }
}

static void put_missing(hp_buffer *b, const struct hp_counts *c, unsigned version) {
    hp_put_varint(b, c->operations.len);
    HP_EACH (row, c->operations) {
        hp_put_counted(b, hp_counts_text(c, row->name));
        put_traffic(b, row->stray, version);
    }
    hp_put_varint(b, c->missed.len);
    HP_EACH (missed, c->missed) {
        hp_put_counted(b, hp_counts_text(c, missed->operation));
        hp_put_counted(b, hp_counts_text(c, missed->reason));
    }
}

static unsigned version_for_counts(const struct hp_counts *c) {
    HP_EACH (row, c->operations)
        if (row->stray.calls + row->stray.bytes + row->stray.unsized > 0 ||
            !hp_is_standard_operation(hp_counts_text(c, row->name)))
            return 4;
    HP_EACH (row, c->calls)
        if (row->sum.unsized > 0)
            return 4;
    return c->missed.len ? 4 : c->stretches.len ? 3 : hp_counts_any(c) ? 2 : 1;
}

static unsigned version_for(const struct hp_loaded *loaded) {
    unsigned version = 1;
    HP_EACH (profile, loaded->profiles) {
        unsigned needed = version_for_counts(&(*profile)->counts);
        version = needed > version ? needed : version;
    }
    return version;
}

static void put_profile(hp_buffer *b, struct hp_profile *p) {
    for (hp_function_id f = 0; f < p->functions.len; f++)
        hp_family_of(p, f);
    hp_profile_finish(p);
    hp_put_counted(b, hp_str(p->measure.unit));
    hp_put_counted(b, hp_str(p->measure.event ? p->measure.event : ""));
    put_all(b, (uint32_t[]){p->measure.method, p->measure.evidence, p->traits, p->input_count}, 4,
            (double[]){p->total, p->samples, p->rounding}, 3);
    struct numbering strings = {.number_of = hp_new_ids(p->strings.strings.len)};
    struct numbering frames = {.number_of = hp_new_ids(p->frames.len)};
    number_all(p, &strings, &frames);
    put_names(b, p, &strings, &frames);
    put_weights(b, p, strings.number_of, frames.number_of);
    free(strings.number_of);
    free(strings.ids.at);
    free(frames.number_of);
    free(frames.ids.at);
}

void hp_write_graph(FILE *out, struct hp_loaded *loaded) {
    hp_buffer head = {0}, body = {0};
    hp_put_varint(&body, loaded->profiles.len);
    unsigned version = version_for(loaded);
    HP_EACH (profile, loaded->profiles) {
        put_profile(&body, *profile);
        if (version > 1)
            put_counts(&body, &(*profile)->counts, version);
        if (version > 2)
            put_stretches(&body, &(*profile)->counts);
        if (version > 3)
            put_missing(&body, &(*profile)->counts, version);
    }
    hp_put_varint(&body, loaded->warnings.len);
    HP_EACH (warning, loaded->warnings) {
        hp_put_counted(&body, hp_str(warning->id));
        hp_put_counted(&body, hp_str(warning->message));
    }
    hp_buffer_add(&head, hp_str(HP_GRAPH_MAGIC));
    hp_put_uint(&head, 4, version);
    hp_put_uint(&head, 8, body.len);
    hp_put_uint(&head, 4, crc32_z(0, (const Bytef *)body.at, body.len));
    fwrite(head.at, 1, head.len, out);
    fwrite(body.at, 1, body.len, out);
    free(head.at);
    free(body.at);
}
