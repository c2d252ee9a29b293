#include "report/pickle/sections.h"

#include "words/phrase.h"

enum { TYPE_ROWS = 10, GLOBAL_ROWS = 8, FINDING_ROWS = 8, LINK_ROWS = 10 };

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

void hp_pickle_heading(const struct hp_view *view, const char *text) {
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "%s", text);
}

/* The class with the largest total, single wrappers aside; else the type with the most own bytes.
 */
static const struct hp_type_row *leading_type(const struct hp_anatomy *a) {
    const struct hp_type_row *best = a->types.at;
    HP_EACH (row, a->types)
        if (row->type >= HP_BUILTIN_TYPE_COUNT && row->count > 1 &&
            row->total_bytes >= a->bytes / 2 && row->self_bytes >= a->bytes / 10)
            return row;
    return best;
}

/* A column of a DataFrame, or an array, that is most of the pickle says more than its type. */
static const struct hp_path_row *leading_part(const struct hp_anatomy *a) {
    const struct hp_path_row *found = NULL;
    for (const struct hp_path_row *row = a->paths.at;
         !found && row < a->paths.at + a->paths.len && row->bytes > a->bytes / 2; row++) {
        const struct hp_pickle_node *node = &a->nodes.at[row->node];
        bool is_column =
            hp_glob("pandas.*DataFrame", hp_type_name(&a->names, a->nodes.at[node->parent].type));
        if (node->parent && (is_column || (node->dtype && row->count == 1)))
            found = row;
    }
    return found;
}

char *hp_anatomy_headline(const struct hp_anatomy *a) {
    const struct hp_path_row *part = leading_part(a);
    if (part) {
        hp_buffer path = {0}, what = {0};
        hp_node_path(a, part->node, &path);
        hp_describe_node(a, part->node, &what);
        char *text = hp_format("%s of it (%s) is %s (%s).", share(a, part->bytes).at,
                               size(part->bytes).at, path.at, what.at);
        free(path.at);
        free(what.at);
        return text;
    }
    const struct hp_type_row *row = leading_type(a);
    if (!row || !row->count)
        return hp_format("%s", row ? "Most of it is headers and other data, not objects." : "");
    uint64_t bytes =
        row->type >= HP_BUILTIN_TYPE_COUNT && row->count > 1 ? row->total_bytes : row->self_bytes;
    return hp_format("%s of it (%s) is %s %s %s%s.", share(a, bytes).at, size(bytes).at,
                     number(row->count).at, type_name(a, row->type),
                     row->count == 1 ? "object" : "objects",
                     bytes > row->self_bytes ? " and what they include" : "");
}

void hp_write_anatomy_headline(const struct hp_view *view, const struct hp_anatomy *a,
                               enum hp_style style) {
    char *headline = hp_anatomy_headline(a);
    hp_paragraph(view, style, "%s", headline);
    free(headline);
}

void hp_write_pickle_findings(const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->findings.len, FINDING_ROWS), hidden = 0, savings = 0;
    if (a->findings.len)
        hp_pickle_heading(view, "Findings");
    for (size_t i = 0; i < a->findings.len; i++) {
        const struct hp_finding *finding = &a->findings.at[i];
        bool risky = finding->kind == HP_RISKY_GLOBAL;
        if (i >= shown && !risky) {
            hidden++;
            continue;
        }
        char *message = hp_finding_message(a, finding);
        if (finding->saves_bytes)
            hp_item(view, "change", HP_PLAIN, "%s Can save about %s (%s).", message,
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

void hp_write_types(const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->types.len, TYPE_ROWS);
    hp_pickle_heading(view, "By type");
    struct hp_table table = hp_table_new(view, "rrrrn");
    hp_cells(&table, "own", "share", "total", "count", "type", NULL);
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
static hp_ids paths_worth_showing(const struct hp_view *view, const struct hp_anatomy *a,
                                  size_t usual_rows) {
    enum { ALWAYS_SHOWN = 3, LEAST_PART = 200 };
    uint64_t *bytes = HP_NEW(uint64_t, a->paths.len);
    bool *passed_over = HP_NEW(bool, a->paths.len);
    HP_EACH (row, a->paths) {
        passed_over[row->id] = view->limit && row->parent_id == HP_NONE && a->paths.len > 1 &&
                               !a->nodes.at[row->node].dtype;
        bytes[row->id] = row->bytes;
        if (view->limit && row->parent_id != HP_NONE &&
            (double)row->bytes >= 0.95 * (double)bytes[row->parent_id])
            passed_over[is_internal(a, row) ? row->id : row->parent_id] = true;
    }
    hp_ids rows = {0};
    size_t most = hp_rows_shown(view, a->paths.len, usual_rows);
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

void hp_write_paths(const struct hp_view *view, const struct hp_anatomy *a, size_t usual_rows) {
    hp_ids rows = paths_worth_showing(view, a, usual_rows);
    hp_buffer what = {0};
    hp_buffer path = {0};
    hp_pickle_heading(view, "By path");
    struct hp_table table = hp_table_new(view, "rrrln");
    hp_cells(&table, "total", "share", "count", "type", "path", NULL);
    HP_EACH (index, rows) {
        const struct hp_path_row *row = &a->paths.at[*index];
        hp_node_path(a, row->node, &path);
        hp_describe_node(a, row->node, &what);
        hp_cells(&table, size(row->bytes).at, share(a, row->bytes).at, number(row->count).at,
                 what.at, path.at, NULL);
    }
    hp_table_end(&table);
    free(path.at);
    free(what.at);
    free(rows.at);
}

void hp_write_globals(const struct hp_view *view, const struct hp_anatomy *a) {
    size_t shown = hp_rows_shown(view, a->globals.len, GLOBAL_ROWS), hidden = 0;
    if (!shown)
        return;
    hp_pickle_heading(view, "Classes and functions that loading imports");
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

void hp_write_links(const struct hp_view *view, const struct hp_inspected *pickle) {
    hp_pickle_heading(view, "Its classes' pickling methods in the profile");
    if (!pickle->links.len) {
        hp_paragraph(view, HP_PLAIN,
                     "The profile has no __reduce__, __getstate__ or __setstate__ in their "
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
