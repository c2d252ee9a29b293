/* Pickles and stores as text, Markdown and CSV. */
#include "report/pickle/pickle.h"

#include "report/json.h"
#include "report/pickle/sections.h"
#include "report/pickle/store.h"
#include "report/sections.h"

enum { PATH_ROWS = 12, LARGEST_PATH_ROWS = 6 };

/* With one value there is nothing to rank. */
static bool is_one_pickle(const struct hp_store *store) {
    return store->values.len == 1 && store->pickles == 1;
}

size_t hp_detailed_values(const struct hp_view *view) {
    return view->format == HP_TEXT || view->format == HP_MARKDOWN || view->format == HP_CSV
               ? 1
               : hp_rows_shown(view, SIZE_MAX, HP_JSON_ROWS);
}

char *hp_pickle_headline(const struct hp_inspected *pickle) {
    return is_one_pickle(pickle->store) ? hp_anatomy_headline(pickle->anatomy)
                                        : hp_store_headline(pickle->store);
}

static void add_wrappings(hp_buffer *line, const struct hp_stored *value) {
    struct hp_str rest = hp_str(value->wrappings);
    const char *before = " unpacked from ";
    if (value->compression && !hp_str_has(rest, value->compression)) {
        hp_buffer_printf(line, "%s%s", before, value->compression);
        before = " and ";
    }
    for (; rest.len; before = " and ") {
        struct hp_str name = hp_str_word(&rest);
        name = hp_str_is(name, "quoted")   ? hp_str("a quoted string")
               : hp_str_is(name, "prefix") ? hp_str("behind a prefix")
               : hp_str_is(name, "celery") ? hp_str("a Celery message")
                                           : name;
        hp_buffer_printf(line, "%s%.*s", before, HP_STR_ARG(name));
    }
}

static void write_facts(const struct hp_view *view, const char *path,
                        const struct hp_stored *value) {
    const struct hp_anatomy *a = value->anatomy;
    hp_buffer line = {0};
    hp_buffer_printf(&line, "%s%s%s: %s", path, value->key ? ", key " : "",
                     value->key ? value->key : "", hp_bytes((double)a->bytes).at);
    add_wrappings(&line, value);
    if (a->container)
        hp_buffer_printf(&line, ", %s layout", a->container);
    if (a->streams > 1)
        hp_buffer_printf(&line, ", %s pickles%s", hp_count((double)a->streams).at,
                         a->shares_memo ? " that share objects" : "");
    if (a->oldest_protocol < a->protocol)
        hp_buffer_printf(&line, ", protocols %u to %u", a->oldest_protocol, a->protocol);
    else
        hp_buffer_printf(&line, ", protocol %u", a->protocol);
    hp_paragraph(view, HP_FAINT, "%s%s", line.at, a->python2 ? ", written by Python 2" : "");
    free(line.at);
}

static void write_contents(const struct hp_view *view, const struct hp_anatomy *a) {
    hp_write_pickle_findings(view, a);
    hp_write_types(view, a);
    hp_write_paths(view, a, PATH_ROWS);
    hp_write_globals(view, a);
}

static void write_store(const struct hp_view *view, const struct hp_inspected *pickle) {
    const struct hp_store *store = pickle->store;
    hp_write_keys(view, pickle->path, store);
    if (!store->pickles)
        return;
    const struct hp_stored *largest = store->values.at;
    while (!largest->is_pickle)
        largest++;
    hp_pickle_heading(view, hp_phrase("What fills the %s pickle%s%s (%s)",
                                      store->pickles > 1 ? "largest" : "only",
                                      largest->key ? ", " : "", hp_key_in_brief(largest->key).at,
                                      hp_bytes((double)largest->bytes).at)
                                .at);
    hp_write_anatomy_headline(view, largest->anatomy, HP_PLAIN);
    if (store->pickles > 1) {
        hp_write_paths(view, largest->anatomy, LARGEST_PATH_ROWS);
        hp_pickle_heading(view, hp_phrase("What fills all %s pickles (%s)",
                                          hp_count((double)store->pickles).at,
                                          hp_bytes((double)store->whole->bytes).at)
                                    .at);
        hp_write_anatomy_headline(view, store->whole, HP_PLAIN);
    }
    write_contents(view, store->whole);
}

static void write_key_rows(struct hp_table *table, const struct hp_view *view,
                           const struct hp_inspected *pickle) {
    const struct hp_store *store = pickle->store;
    for (size_t i = 0; i < hp_rows_shown(view, store->groups.len, SIZE_MAX); i++) {
        hp_cells(table, pickle->path, "pattern", store->groups.at[i].pattern, NULL);
        hp_number_cell(table, (double)store->groups.at[i].count);
        hp_number_cell(table, NAN);
        hp_number_cell(table, (double)store->groups.at[i].bytes);
    }
    for (size_t i = 0; i < hp_rows_shown(view, store->values.len, SIZE_MAX); i++) {
        const struct hp_stored *value = &store->values.at[i];
        hp_cells(table, pickle->path, "key", value->key ? value->key : "", "1", NULL);
        hp_number_cell(table, NAN);
        hp_number_cell(table, (double)value->bytes);
    }
}

static void write_csv(const struct hp_view *view, const hp_inspections *pickles) {
    struct hp_table table = hp_table_new(view, "lllrrr");
    hp_buffer path = {0};
    hp_cells(&table, "file", "by", "name", "count", "self_bytes", "total_bytes", NULL);
    HP_EACH (pickle, *pickles) {
        const struct hp_anatomy *a = pickle->anatomy;
        if (pickle->store->kind)
            write_key_rows(&table, view, pickle);
        for (size_t i = 0; i < hp_rows_shown(view, a->types.len, SIZE_MAX); i++) {
            hp_cells(&table, pickle->path, "type", hp_type_name(&a->names, a->types.at[i].type).at,
                     NULL);
            hp_number_cell(&table, (double)a->types.at[i].count);
            hp_number_cell(&table, (double)a->types.at[i].self_bytes);
            hp_number_cell(&table, (double)a->types.at[i].total_bytes);
        }
        for (size_t i = 0; i < hp_rows_shown(view, a->paths.len, SIZE_MAX); i++) {
            hp_node_path(a, a->paths.at[i].node, &path);
            hp_cells(&table, pickle->path, "path", path.at, NULL);
            hp_number_cell(&table, (double)a->paths.at[i].count);
            hp_number_cell(&table, NAN);
            hp_number_cell(&table, (double)a->paths.at[i].bytes);
        }
    }
    hp_table_end(&table);
    free(path.at);
}

void hp_write_pickles(const struct hp_view *view, const hp_inspections *pickles,
                      const struct hp_loaded *loaded) {
    if (view->format == HP_JSON) {
        hp_json_pickles(&(struct hp_json){.out = view->out}, view, pickles, loaded);
        putc('\n', view->out);
        return;
    }
    if (view->format == HP_CSV) {
        write_csv(view, pickles);
        return;
    }
    HP_EACH (pickle, *pickles) {
        if (pickle > pickles->at)
            hp_blank_line(view);
        if (is_one_pickle(pickle->store)) {
            write_facts(view, pickle->path, pickle->store->values.at);
            hp_write_anatomy_headline(view, pickle->anatomy, HP_STRONG);
            write_contents(view, pickle->anatomy);
        } else {
            write_store(view, pickle);
        }
        if (loaded->profiles.len)
            hp_write_links(view, pickle);
    }
    hp_write_warnings(view, &loaded->warnings);
}
