#include "report/json.h"
#include "report/pickle/pickle.h"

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

static void write_paths(struct hp_json *j, const struct hp_view *view, const struct hp_anatomy *a) {
    hp_json_array(j, "paths");
    for (size_t i = 0; i < hp_rows_shown(view, a->paths.len, HP_JSON_ROWS); i++) {
        const struct hp_path_row *row = &a->paths.at[i];
        hp_json_object(j, NULL);
        write_path(j, a, row->node);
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
    for (size_t i = 0; i < hp_rows_shown(view, pickle->links.len, HP_JSON_ROWS); i++) {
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

static void write_pickle(struct hp_json *j, const struct hp_view *view,
                         const struct hp_inspected *pickle) {
    const struct hp_anatomy *a = pickle->anatomy;
    hp_json_object(j, NULL);
    hp_json_string(j, "path", pickle->path);
    hp_json_string(j, "container", a->container ? a->container : pickle->compression);
    hp_json_string(j, "compression", pickle->compression);
    hp_json_number(j, "bytes", (double)a->bytes);
    hp_json_number(j, "streams", (double)a->streams);
    hp_json_number(j, "protocol", a->protocol);
    hp_json_number(j, "opcodes", (double)a->opcodes);
    write_types(j, view, a);
    write_paths(j, view, a);
    write_globals(j, view, a);
    write_findings(j, a);
    write_links(j, view, pickle);
    hp_json_object_end(j);
}

void hp_json_pickles(struct hp_json *j, const struct hp_view *view, const hp_inspections *pickles,
                     const struct hp_loaded *loaded) {
    hp_json_object(j, NULL);
    hp_json_number(j, "schema", 1);
    hp_json_array(j, "pickles");
    HP_EACH (pickle, *pickles)
        write_pickle(j, view, pickle);
    hp_json_array_end(j);
    hp_json_warnings(j, &loaded->warnings);
    hp_json_object_end(j);
}
