#include "model/profile.h"

#include "model/marks.h"
static const char *own(struct hp_profile *p, const char *text) {
    return text ? hp_string(p, hp_add_string(p, hp_str(text))).at : NULL;
}

struct hp_profile *hp_profile_new(struct hp_measure measure) {
    struct hp_profile *p = HP_NEW(struct hp_profile, 1);
    own(p, "");
    p->measure = measure;
    p->measure.unit = own(p, measure.unit);
    p->measure.event = own(p, measure.event);
    p->samples = NAN;
    HP_PUSH(p->nodes, {.parent = HP_NONE, .frame = HP_NONE, .function = HP_NONE});
    return p;
}

void hp_profile_free(struct hp_profile *p) {
    if (!p)
        return;
    hp_interner_free(&p->strings);
    hp_interner_free(&p->function_index);
    hp_interner_free(&p->frame_index);
    hp_map_free(&p->node_index);
    hp_map_free(&p->row_index);
    hp_map_free(&p->edge_index);
    hp_map_free(&p->family_index);
    hp_map_free(&p->key_index);
    hp_counts_clear(&p->counts);
    free(p->functions.at);
    free(p->frames.at);
    free(p->nodes.at);
    free(p->rows.at);
    free(p->edges.at);
    free(p->families.at);
    free(p->first_out);
    free(p->first_in);
    free(p->incoming);
    free(p);
}

hp_string_id hp_add_string(struct hp_profile *p, struct hp_str text) {
    return hp_intern(&p->strings, text);
}

hp_function_id hp_add_function(struct hp_profile *p, struct hp_function_key key) {
    hp_function_id id = hp_intern(&p->function_index, (struct hp_str){(char *)&key, sizeof key});
    if (id == p->functions.len)
        HP_PUSH(p->functions, {.key = key, .row = HP_NONE, .family = HP_NONE});
    return id;
}

hp_frame_id hp_add_frame(struct hp_profile *p, struct hp_frame frame) {
    hp_frame_id id = hp_intern(&p->frame_index, (struct hp_str){(char *)&frame, sizeof frame});
    if (id == p->frames.len)
        HP_PUSH(p->frames, frame);
    return id;
}

static hp_frame_id add_marker(struct hp_profile *p, struct hp_str name, enum hp_kind kind) {
    struct hp_function_key key = {.name = hp_add_string(p, name), .kind = kind};
    return hp_add_frame(p, (struct hp_frame){.function = hp_add_function(p, key)});
}

hp_frame_id hp_add_group(struct hp_profile *p, struct hp_str name) {
    return add_marker(p, name, HP_GROUP);
}

hp_frame_id hp_add_label(struct hp_profile *p, struct hp_str name) {
    return add_marker(p, name, HP_LABEL);
}

hp_frame_id hp_add_gap(struct hp_profile *p) {
    return add_marker(p, hp_str(HP_MARK_GAP), HP_GAP);
}

hp_node_id hp_add_node(struct hp_profile *p, hp_node_id parent, hp_frame_id frame) {
    uint32_t *id = hp_map_at(&p->node_index, hp_pair(parent, frame));
    if (*id == HP_NONE) {
        *id = (uint32_t)p->nodes.len;
        HP_PUSH(p->nodes, {.parent = parent, .frame = frame});
    }
    return *id;
}

struct hp_row *hp_add_row(struct hp_profile *p, hp_frame_id frame, hp_string_id command) {
    uint32_t *id = hp_map_at(&p->row_index, hp_pair(command, frame));
    if (*id == HP_NONE) {
        *id = (uint32_t)p->rows.len;
        HP_PUSH(p->rows, {.frame = frame, .command = command});
    }
    return &p->rows.at[*id];
}

struct hp_row *hp_function_row(struct hp_profile *p, hp_function_id function) {
    uint32_t *id = &p->functions.at[function].row;
    if (*id == HP_NONE) {
        hp_frame_id frame = hp_add_frame(p, (struct hp_frame){.function = function});
        const struct hp_row *row = hp_add_row(p, frame, 0);
        *id = (uint32_t)(row - p->rows.at);
    }
    return &p->rows.at[*id];
}

struct hp_edge *hp_add_edge(struct hp_profile *p, hp_function_id caller, hp_function_id callee) {
    uint32_t id = hp_edge_id(p, caller, callee);
    return &p->edges.at[id];
}

const char *hp_evidence_name(enum hp_evidence evidence) {
    static const char *const names[] = {"stacks", "edges", "flat"};
    return names[evidence];
}

const char *hp_method_name(enum hp_method method) {
    static const char *const names[] = {"traced", "sampled",  "imports",
                                        "lines",  "retained", "stored"};
    return names[method];
}

const char *hp_kind_name(enum hp_kind kind) {
    static const char *const names[] = {"python", "builtin", "native", "kernel",
                                        "python", "group",   "gap",    "group"};
    return names[kind];
}
