#include "report/json.h"
#include "report/pickle/sections.h"

struct hp_type_row hp_other_types(const struct hp_anatomy *a, size_t shown) {
    struct hp_type_row rest = {.type = HP_NONE};
    for (size_t i = shown; i < a->types.len; i++) {
        rest.count += a->types.at[i].count;
        rest.self_bytes += a->types.at[i].self_bytes;
    }
    return rest;
}

static void write_types(struct hp_json *j, const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->types.len, HP_JSON_ROWS);
    hp_json_array(j, "types");
    for (size_t i = 0; i < shown; i++) {
        const struct hp_type_row *row = &a->types.at[i];
        hp_json_object(j, NULL);
        hp_json_str(j, "name", hp_type_name(&a->names, row->type));
        hp_json_number(j, "count", (double)row->count);
        hp_json_number(j, "self_bytes", (double)row->self_bytes);
        hp_json_number(j, "total_bytes", (double)row->total_bytes);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_number(j, "unlisted_bytes", (double)hp_other_types(a, shown).self_bytes);
}

static void write_path(struct hp_json *j, const struct hp_anatomy *a, uint32_t node) {
    hp_buffer path = {0};
    hp_node_path(a, node, &path);
    hp_json_string(j, "path", node ? path.at : NULL);
    hp_json_string(j, "type", node ? hp_type_name(&a->names, a->nodes.at[node].type).at : NULL);
    free(path.at);
}

/* Only for arrays, and null where they differ. */
static void write_word(struct hp_json *j, const char *key, const struct hp_anatomy *a,
                       uint32_t word) {
    if (word)
        hp_json_string(j, key, word == HP_NONE ? NULL : a->steps.strings.at[word].at);
}

static void write_paths(struct hp_json *j, const struct hp_view *view, const struct hp_anatomy *a) {
    hp_json_array(j, "paths");
    for (size_t i = 0; i < hp_rows_shown(view, a->paths.len, HP_JSON_ROWS); i++) {
        const struct hp_path_row *row = &a->paths.at[i];
        hp_json_object(j, NULL);
        write_path(j, a, row->node);
        write_word(j, "dtype", a, a->nodes.at[row->node].dtype);
        write_word(j, "shape", a, a->nodes.at[row->node].shape);
        hp_json_number(j, "count", (double)row->count);
        hp_json_number(j, "bytes", (double)row->bytes);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

/* A limit never hides a risky one. */
static void write_globals(struct hp_json *j, const struct hp_view *view,
                          const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->globals.len, HP_JSON_ROWS);
    hp_json_array(j, "globals");
    for (size_t i = 0; i < a->globals.len; i++) {
        const struct hp_pickle_global *global = &a->names.globals.at[a->globals.at[i]];
        if (i >= shown && !global->risk)
            continue;
        hp_json_object(j, NULL);
        hp_json_str(j, "name", hp_global_name(&a->names, a->globals.at[i]));
        hp_json_number(j, "count", (double)global->uses);
        hp_json_number(j, "calls", (double)global->calls);
        hp_json_string(j, "risk", global->risk);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

static void write_findings(struct hp_json *j, const struct hp_anatomy *a) {
    hp_json_array(j, "findings");
    HP_EACH (finding, a->findings) {
        char *message = hp_finding_message(a, finding);
        hp_json_object(j, NULL);
        hp_json_string(j, "id", hp_finding_id(finding->kind));
        hp_json_string(j, "message", message);
        hp_json_number(j, "saves_bytes", (double)finding->saves_bytes);
        hp_json_number(j, "count", (double)finding->count);
        write_path(j, a, finding->node);
        hp_json_object_end(j);
        free(message);
    }
    hp_json_array_end(j);
}

static void write_links(struct hp_json *j, const struct hp_view *view,
                        const struct hp_inspected *pickle) {
    hp_json_array(j, "links");
    size_t shown = pickle->links.len ? hp_rows_shown(view, pickle->links.len, HP_JSON_ROWS) : 0;
    for (size_t i = 0; i < shown; i++) {
        const struct hp_link *link = &pickle->links.at[i];
        const struct hp_profile *p = link->profile;
        const struct hp_function *function = &p->functions.at[link->function];
        hp_json_object(j, NULL);
        hp_json_str(j, "type", hp_type_name(&pickle->anatomy->names, link->type));
        hp_json_identity(j, p, link->function);
        hp_json_string(j, "unit", p->measure.unit);
        hp_json_number(j, "total", hp_value(p, function->total));
        hp_json_number(j, "share", hp_share(p, function->total));
        hp_json_number(j, "calls", function->calls);
        hp_json_string(j, "matched_by", link->by_name ? "class" : "module");
        hp_json_bool(j, "ambiguous", link->shared);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

static void write_anatomy(struct hp_json *j, const struct hp_view *view,
                          const struct hp_anatomy *a) {
    hp_json_number(j, "bytes", (double)a->bytes);
    hp_json_number(j, "streams", (double)a->streams);
    hp_json_number(j, "protocol", a->protocol);
    hp_json_number(j, "opcodes", (double)a->opcodes);
    write_types(j, view, a);
    write_paths(j, view, a);
    write_globals(j, view, a);
    write_findings(j, a);
}

static void write_headline(struct hp_json *j, char *headline) {
    hp_json_string(j, "headline", headline);
    free(headline);
}

static void write_value(struct hp_json *j, const struct hp_view *view,
                        const struct hp_inspected *pickle, const struct hp_stored *value) {
    const struct hp_anatomy *a = value->anatomy;
    hp_json_object(j, NULL);
    hp_json_string(j, "path", pickle->path);
    hp_json_string(j, "key", value->key);
    hp_json_string(j, "container", a->container ? a->container : value->compression);
    hp_json_string(j, "compression", value->compression);
    hp_json_array(j, "wrappings");
    for (struct hp_str rest = hp_str(value->wrappings); rest.len;)
        hp_json_str(j, NULL, hp_str_word(&rest));
    hp_json_array_end(j);
    write_headline(j, hp_anatomy_headline(a));
    write_anatomy(j, view, a);
    write_links(j, view, pickle->store->kind ? &(struct hp_inspected){0} : pickle);
    hp_json_object_end(j);
}

static void write_keys(struct hp_json *j, const struct hp_view *view,
                       const struct hp_store *store) {
    hp_json_array(j, "patterns");
    for (size_t i = 0; i < hp_rows_shown(view, store->groups.len, HP_JSON_ROWS); i++) {
        const struct hp_key_group *group = &store->groups.at[i];
        hp_json_object(j, NULL);
        hp_json_string(j, "pattern", group->pattern);
        hp_json_number(j, "count", (double)group->count);
        hp_json_number(j, "bytes", (double)group->bytes);
        hp_json_string(j, "largest", store->values.at[group->largest].key);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_array(j, "keys");
    for (size_t i = 0; i < hp_rows_shown(view, store->values.len, HP_JSON_ROWS); i++) {
        const struct hp_stored *value = &store->values.at[i];
        hp_json_object(j, NULL);
        hp_json_string(j, "key", value->key);
        hp_json_string(j, "type", value->what);
        hp_json_bool(j, "is_pickle", value->is_pickle);
        hp_json_number(j, "bytes", (double)value->bytes);
        hp_json_number(j, "stored_bytes", (double)value->stored_bytes);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

static void write_store(struct hp_json *j, const struct hp_view *view,
                        const struct hp_inspected *pickle) {
    const struct hp_store *store = pickle->store;
    hp_json_object(j, NULL);
    hp_json_string(j, "path", pickle->path);
    hp_json_string(j, "kind", store->kind);
    write_headline(j, hp_pickle_headline(pickle));
    hp_json_bool(j, "complete", !store->is_cut);
    hp_json_number(j, "values", (double)store->values.len);
    hp_json_number(j, "pickles", (double)store->pickles);
    hp_json_number(j, "bytes", (double)store->bytes);
    hp_json_number(j, "stored_bytes", (double)store->stored_bytes);
    write_keys(j, view, store);
    hp_json_object(j, "whole");
    write_anatomy(j, view, store->whole);
    write_links(j, view, pickle);
    hp_json_object_end(j);
    hp_json_object_end(j);
}

void hp_json_pickles(struct hp_json *j, const struct hp_view *view, const hp_inspections *pickles,
                     const struct hp_loaded *loaded) {
    hp_json_object(j, NULL);
    hp_json_number(j, "schema", 1);
    hp_json_array(j, "pickles");
    HP_EACH (pickle, *pickles)
        HP_EACH (value, pickle->store->values)
            if (value->anatomy)
                write_value(j, view, pickle, value);
    hp_json_array_end(j);
    hp_json_array(j, "stores");
    HP_EACH (pickle, *pickles)
        if (pickle->store->kind)
            write_store(j, view, pickle);
    hp_json_array_end(j);
    hp_json_warnings(j, &loaded->warnings);
    hp_json_object_end(j);
}
