/* The anatomy of pickles as text, Markdown and CSV. */
#include "report/pickle/pickle.h"

#include "report/sections.h"

enum { TYPE_ROWS = 10, PATH_ROWS = 12, GLOBAL_ROWS = 8, FINDING_ROWS = 8, LINK_ROWS = 10 };

static struct hp_phrase size(uint64_t bytes) {
    return hp_bytes((double)bytes);
}

static struct hp_phrase number(uint64_t count) {
    return hp_count((double)count);
}

static struct hp_phrase share(const struct hp_anatomy *a, uint64_t bytes) {
    return hp_percent((double)bytes / (double)a->bytes);
}

static const char *type_name(const struct hp_anatomy *a, uint32_t type) {
    return hp_type_name(&a->names, type).at;
}

static void heading(const struct hp_view *view, const char *text) {
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "%s", text);
}

static void write_facts(const struct hp_view *view, const struct hp_inspected *pickle) {
    const struct hp_anatomy *a = pickle->anatomy;
    hp_buffer line = {0};
    hp_buffer_printf(&line, "%s: %s", pickle->path, size(a->bytes).at);
    if (pickle->compression)
        hp_buffer_printf(&line, " unpacked from %s", pickle->compression);
    if (a->container)
        hp_buffer_printf(&line, ", %s layout", a->container);
    if (a->streams > 1)
        hp_buffer_printf(&line, ", %s pickles%s", number(a->streams).at,
                         a->shares_memo ? " that share objects" : "");
    if (a->oldest_protocol < a->protocol)
        hp_buffer_printf(&line, ", protocols %u to %u", a->oldest_protocol, a->protocol);
    else
        hp_buffer_printf(&line, ", protocol %u", a->protocol);
    hp_paragraph(view, HP_FAINT, "%s%s, %s opcodes", line.at, a->python2 ? " from Python 2" : "",
                 number(a->opcodes).at);
    free(line.at);
}

/* The class that holds the most, leaving aside single wrappers; else the type that takes the most.
 */
static const struct hp_type_row *leading_type(const struct hp_anatomy *a) {
    const struct hp_type_row *best = a->types.at;
    HP_EACH (row, a->types)
        if (row->type >= HP_BUILTIN_TYPE_COUNT && row->count > 1 &&
            row->total_bytes >= a->bytes / 2 && row->self_bytes >= a->bytes / 10)
            return row;
    return best;
}

static void write_verdict(const struct hp_view *view, const struct hp_anatomy *a) {
    const struct hp_type_row *row = leading_type(a);
    uint64_t bytes =
        row->type >= HP_BUILTIN_TYPE_COUNT && row->count > 1 ? row->total_bytes : row->self_bytes;
    if (row->count)
        hp_paragraph(view, HP_STRONG, "%s of it (%s) is %s %s %s%s.", share(a, bytes).at,
                     size(bytes).at, number(row->count).at, type_name(a, row->type),
                     row->count == 1 ? "object" : "objects",
                     bytes > row->self_bytes ? " and what they hold" : "");
}

static void write_findings(const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->findings.len, FINDING_ROWS), hidden = 0, savings = 0;
    if (a->findings.len)
        heading(view, "Findings");
    for (size_t i = 0; i < a->findings.len; i++) {
        const struct hp_finding *finding = &a->findings.at[i];
        bool risky = finding->kind == HP_RISKY_GLOBAL;
        if (i >= shown && !risky) {
            hidden++;
            continue;
        }
        char *message = hp_finding_message(a, finding);
        if (finding->saves_bytes)
            hp_item(view, "change", HP_PLAIN, "%s Saves about %s (%s).", message,
                    size(finding->saves_bytes).at, share(a, finding->saves_bytes).at);
        else
            hp_item(view, risky ? "risk" : "change", HP_PLAIN, "%s", message);
        savings += finding->saves_bytes > 0;
        free(message);
    }
    if (hidden)
        hp_item(view, "", HP_FAINT, "%zu smaller findings; --limit 0 lists them.", hidden);
    if (savings > 1)
        hp_item(view, "", HP_FAINT, "Savings can overlap, so do not add them.");
}

static void write_types(const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->types.len, TYPE_ROWS);
    heading(view, "By type");
    struct hp_table table = hp_table_new(view, "rrrrn");
    hp_cells(&table, "own", "share", "with contents", "count", "type", NULL);
    for (const struct hp_type_row *row = a->types.at; row < a->types.at + shown; row++)
        hp_cells(&table, size(row->self_bytes).at, share(a, row->self_bytes).at,
                 size(row->total_bytes).at, row->count ? number(row->count).at : "",
                 type_name(a, row->type), NULL);
    struct hp_type_row rest = hp_other_types(a, shown);
    if (shown < a->types.len)
        hp_cells(&table, size(rest.self_bytes).at, share(a, rest.self_bytes).at, "",
                 number(rest.count).at, hp_phrase("(%zu more)", a->types.len - shown).at, NULL);
    hp_table_end(&table);
}

/* Such as ".<state>": how pickle stores an object, rather than a name from the program. */
static bool is_internal(const struct hp_anatomy *a, const struct hp_path_row *row) {
    return hp_str_starts(a->steps.strings.at[a->nodes.at[row->node].step], ".<");
}

/* The heaviest paths. Unless all are wanted, of two that are nearly the same bytes only one. */
static hp_ids paths_worth_showing(const struct hp_view *view, const struct hp_anatomy *a) {
    enum { ALWAYS_SHOWN = 3, LEAST_PART = 200 };
    uint64_t *bytes = HP_NEW(uint64_t, a->paths.len);
    bool *passed_over = HP_NEW(bool, a->paths.len);
    HP_EACH (row, a->paths) {
        passed_over[row->id] = view->limit && row->parent_id == HP_NONE && a->paths.len > 1;
        bytes[row->id] = row->bytes;
        if (view->limit && row->parent_id != HP_NONE &&
            (double)row->bytes >= 0.95 * (double)bytes[row->parent_id])
            passed_over[is_internal(a, row) ? row->id : row->parent_id] = true;
    }
    hp_ids rows = {0};
    size_t most = hp_rows_shown(view, a->paths.len, PATH_ROWS);
    for (uint32_t i = 0; i < a->paths.len && rows.len < most; i++) {
        const struct hp_path_row *row = &a->paths.at[i];
        bool slight = view->limit < 0 && row->bytes < a->bytes / LEAST_PART;
        if (!passed_over[row->id] && (!slight || rows.len < ALWAYS_SHOWN))
            HP_PUSH(rows, i);
    }
    free(passed_over);
    free(bytes);
    return rows;
}

/* A class without its module, which the table of types gives. */
static const char *short_type_name(const struct hp_anatomy *a, uint32_t type) {
    uint32_t module_len = a->names.types.at[type].module_len;
    return type_name(a, type) + (module_len ? module_len + 1 : 0);
}

static void write_paths(const struct hp_view *view, const struct hp_anatomy *a) {
    hp_ids rows = paths_worth_showing(view, a);
    hp_buffer path = {0};
    heading(view, "By path, with contents");
    struct hp_table table = hp_table_new(view, "rrrln");
    hp_cells(&table, "size", "share", "count", "type", "path", NULL);
    HP_EACH (index, rows) {
        const struct hp_path_row *row = &a->paths.at[*index];
        hp_node_path(a, row->node, &path);
        hp_cells(&table, size(row->bytes).at, share(a, row->bytes).at, number(row->count).at,
                 short_type_name(a, a->nodes.at[row->node].type), path.at, NULL);
    }
    hp_table_end(&table);
    free(path.at);
    free(rows.at);
}

static void write_globals(const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->globals.len, GLOBAL_ROWS), hidden = 0;
    if (!shown)
        return;
    heading(view, "Globals that loading imports");
    struct hp_table table = hp_table_new(view, "rrnl");
    hp_cells(&table, "uses", "calls", "name", "", NULL);
    for (size_t i = 0; i < a->globals.len; i++) {
        const struct hp_pickle_global *global = &a->names.globals.at[a->globals.at[i]];
        if (i < shown || global->risk)
            hp_cells(&table, number(global->uses).at, number(global->calls).at,
                     hp_global_name(&a->names, a->globals.at[i]).at, global->risk ? "risky" : "",
                     NULL);
        else
            hidden++;
    }
    if (hidden)
        hp_cells(&table, "", "", hp_phrase("(%zu more)", hidden).at, "", NULL);
    hp_table_end(&table);
}

static void write_links(const struct hp_view *view, const struct hp_inspected *pickle) {
    heading(view, "Its classes' pickling methods in the profile");
    if (!pickle->links.len) {
        hp_paragraph(view, HP_PLAIN,
                     "The profile has no __reduce__, __getstate__ or __setstate__ from their "
                     "modules. Without these, pickle's C code does the work and hides the class.");
        return;
    }
    bool by_module = false;
    struct hp_table table = hp_table_new(view, "rrrnnl");
    hp_cells(&table, "cost", "share", "calls", "method", "class", "matched by", NULL);
    const struct hp_link *link = pickle->links.at, *end = link + pickle->links.len;
    for (size_t left = hp_rows_shown(view, pickle->links.len, LINK_ROWS); left && link < end;
         left--) {
        const struct hp_profile *p = link->profile;
        hp_function_id f = link->function;
        bool by_name = link->by_name;
        hp_buffer classes = {0};
        for (; link < end && link->profile == p && link->function == f; link++)
            hp_buffer_printf(&classes, "%s%s", classes.len ? " or " : "",
                             type_name(pickle->anatomy, link->type));
        hp_weight total = p->functions.at[f].total;
        hp_cells(&table, hp_amount(p, total).at, hp_percent(hp_share(p, total)).at,
                 hp_count(p->functions.at[f].calls).at, hp_title(p, f, 0).at, classes.at,
                 by_name ? "class" : "module", NULL);
        free(classes.at);
        by_module = by_module || !by_name;
    }
    hp_table_end(&table);
    if (by_module)
        hp_paragraph(view, HP_FAINT,
                     "The profile does not name a method's class, so a match by module says only "
                     "that it is in the class's file. Costs are of the whole profile, not of this "
                     "pickle alone.");
}

static void write_csv(const struct hp_view *view, const hp_inspections *pickles) {
    struct hp_table table = hp_table_new(view, "lllrrr");
    hp_buffer path = {0};
    hp_cells(&table, "file", "by", "name", "count", "self_bytes", "total_bytes", NULL);
    HP_EACH (pickle, *pickles) {
        const struct hp_anatomy *a = pickle->anatomy;
        for (size_t i = 0; i < hp_rows_shown(view, a->types.len, SIZE_MAX); i++) {
            hp_cells(&table, pickle->path, "type", type_name(a, a->types.at[i].type), NULL);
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
        write_facts(view, pickle);
        write_verdict(view, pickle->anatomy);
        write_findings(view, pickle->anatomy);
        write_types(view, pickle->anatomy);
        write_paths(view, pickle->anatomy);
        write_globals(view, pickle->anatomy);
        if (loaded->profiles.len)
            write_links(view, pickle);
    }
    hp_write_warnings(view, &loaded->warnings);
}
