#include "pickle/anatomy.h"

#include "base/sort.h"

#include <inttypes.h>

void hp_amounts_add(struct hp_amounts *to, const struct hp_amounts *more) {
    to->count += more->count;
    to->references += more->references;
    to->bytes += more->bytes;
    to->repeats += more->repeats;
    to->repeat_bytes += more->repeat_bytes;
    to->outer_repeat_bytes += more->outer_repeat_bytes;
    to->magnitude |= more->magnitude;
}

struct hp_anatomy *hp_anatomy_new(void) {
    struct hp_anatomy *a = HP_NEW(struct hp_anatomy, 1);
    hp_names_init(&a->names);
    hp_intern(&a->steps, hp_str(""));
    HP_PUSH(a->nodes, {.parent = HP_NONE, .type = HP_T_FRAMING});
    return a;
}

void hp_anatomy_free(struct hp_anatomy *a) {
    if (!a)
        return;
    hp_names_free(&a->names);
    hp_interner_free(&a->steps);
    free(a->nodes.at);
    free(a->types.at);
    free(a->paths.at);
    free(a->globals.at);
    free(a->findings.at);
    free(a);
}

static struct hp_str step_of(const struct hp_anatomy *a, uint32_t node) {
    return a->steps.strings.at[a->nodes.at[node].step];
}

void hp_node_path(const struct hp_anatomy *a, uint32_t node, hp_buffer *out) {
    hp_ids chain = {0};
    for (; node; node = a->nodes.at[node].parent)
        HP_PUSH(chain, node);
    out->len = 0;
    hp_buffer_add(out, hp_str(""));
    while (chain.len)
        hp_buffer_add(out, step_of(a, chain.at[--chain.len]));
    free(chain.at);
}

void hp_describe_node(const struct hp_anatomy *a, uint32_t node, hp_buffer *out) {
    const struct hp_pickle_node *n = &a->nodes.at[node];
    uint32_t module_len = a->names.types.at[n->type].module_len;
    bool has_dtype = n->dtype && n->dtype != HP_NONE, has_shape = n->shape && n->shape != HP_NONE;
    out->len = 0;
    hp_buffer_add(out, hp_str_from(hp_type_name(&a->names, n->type), module_len + !!module_len));
    if (has_dtype || has_shape)
        hp_buffer_printf(out, " %s[%s]", has_dtype ? a->steps.strings.at[n->dtype].at : "",
                         has_shape ? a->steps.strings.at[n->shape].at : "*");
}

uint32_t hp_node_child(const struct hp_anatomy *a, uint32_t node, const char *step, uint32_t type) {
    for (uint32_t n = node + 1; node != HP_NONE && n < a->nodes.len; n++)
        if (a->nodes.at[n].parent == node && a->nodes.at[n].type == type &&
            hp_str_is(step_of(a, n), step))
            return n;
    return HP_NONE;
}

bool hp_node_is_within(const struct hp_anatomy *a, uint32_t node, uint32_t type) {
    while ((node = a->nodes.at[node].parent))
        if (a->nodes.at[node].type == type)
            return true;
    return false;
}

static int compare_types(const void *left, const void *right) {
    const struct hp_type_row *a = left, *b = right;
    return a->self_bytes != b->self_bytes ? HP_ORDER(b->self_bytes, a->self_bytes)
                                          : HP_ORDER(a->type, b->type);
}

static void list_types(struct hp_anatomy *a) {
    uint32_t *rows = hp_new_ids(a->names.types.len);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        if (rows[node->type] == HP_NONE) {
            rows[node->type] = (uint32_t)a->types.len;
            HP_PUSH(a->types, {.type = node->type});
        }
        struct hp_type_row *row = &a->types.at[rows[node->type]];
        row->count += node->own.count;
        row->self_bytes += node->own.bytes;
        row->total_bytes += hp_node_is_within(a, n, node->type) ? 0 : node->total_bytes;
    }
    HP_SORT(a->types, compare_types);
    free(rows);
}

static int compare_paths(const void *left, const void *right) {
    const struct hp_path_row *a = left, *b = right;
    return a->bytes != b->bytes ? HP_ORDER(b->bytes, a->bytes) : HP_ORDER(a->id, b->id);
}

static void list_paths(struct hp_anatomy *a) {
    struct hp_map index = {0};
    uint32_t *path_of = hp_new_ids(a->nodes.len);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        uint32_t *id = hp_map_at(&index, hp_pair(path_of[node->parent], node->step));
        if (*id == HP_NONE) {
            *id = (uint32_t)a->paths.len;
            HP_PUSH(a->paths, {.node = n, .id = *id, .parent_id = path_of[node->parent]});
        }
        struct hp_path_row *row = &a->paths.at[path_of[n] = *id];
        row->count += node->own.count + node->own.references;
        row->bytes += node->total_bytes;
        bool is_value = node->own.count || node->own.references;
        if (is_value && node->total_bytes > a->nodes.at[row->node].total_bytes)
            row->node = n;
    }
    HP_SORT(a->paths, compare_paths);
    free(path_of);
    hp_map_free(&index);
}

struct ranked_global {
    uint64_t uses;
    uint32_t id;
};

static int compare_globals(const void *left, const void *right) {
    const struct ranked_global *a = left, *b = right;
    return a->uses != b->uses ? HP_ORDER(b->uses, a->uses) : HP_ORDER(a->id, b->id);
}

static void list_globals(struct hp_anatomy *a) {
    HP_VEC(struct ranked_global) ranked = {0};
    for (uint32_t id = 0; id < a->names.globals.len; id++)
        if (a->names.globals.at[id].uses)
            HP_PUSH(ranked, {a->names.globals.at[id].uses, id});
    HP_SORT(ranked, compare_globals);
    HP_EACH (global, ranked)
        HP_PUSH(a->globals, global->id);
    free(ranked.at);
}

void hp_add_up_totals(struct hp_anatomy *a) {
    for (size_t i = a->nodes.len; i--;) {
        struct hp_pickle_node *node = &a->nodes.at[i];
        node->total_bytes += node->own.bytes;
        if (i)
            a->nodes.at[node->parent].total_bytes += node->total_bytes;
    }
}

void hp_build_tables(struct hp_anatomy *a) {
    list_types(a);
    list_paths(a);
    list_globals(a);
}

void hp_warn_about_pickle(const struct hp_anatomy *a, const char *path, hp_warnings *warnings) {
    if (a->trailing_bytes)
        hp_warn(warnings, "trailing-data",
                "%s: the last %" PRIu64 " bytes are not a pickle; they are listed as (other data)",
                path, a->trailing_bytes);
    if (a->unread_members)
        hp_warn(warnings, "partial",
                "%s: only the archive's first member was read; %" PRIu64
                " more are listed as (other data)",
                path, a->unread_members);
    if (a->buffers || a->persistent_ids)
        hp_warn(warnings, "external-data",
                "%s: refers to data kept outside the file, which is not counted (out-of-band "
                "buffers: %" PRIu64 ", persistent ids: %" PRIu64 ")",
                path, a->buffers, a->persistent_ids);
}
