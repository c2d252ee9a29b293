#include "report/sections.h"

#include "model/path.h"
#include "report/lines.h"

static struct hp_phrase describe(const struct hp_profile *p) {
    static const char *const methods[] = {"traced",        "sampled",         "of imports",
                                          "timed by line", "still allocated", "of pickle"};
    const char *event = p->measure.event;
    bool counted = p->samples > 0 && strcmp(p->measure.unit, "samples") != 0;
    struct hp_phrase how =
        counted ? hp_phrase(" in %s sample%s", hp_count(p->samples).at, p->samples == 1 ? "" : "s")
        : strcmp(p->measure.unit, "samples") == 0 ? hp_phrase("%s", "")
                                                  : hp_phrase(" %s", methods[p->measure.method]);
    bool name_event = event && hp_is_timed(p);
    return hp_phrase("%s%s%s%s%s", hp_amount(p, p->total).at, name_event ? " of " : "",
                     name_event ? event : "", how.at,
                     p->traits & HP_ESTIMATED     ? "; estimated from caller edges"
                     : !hp_evidence(p)->shows_all ? "; no whole stacks, so shares are lower bounds"
                                                  : "");
}

static struct hp_phrase input_name(const char *path) {
    struct hp_str name = hp_str(path);
    if (hp_str_is(name, "-"))
        return hp_phrase("standard input");
    /* The end of a server's address is only a database's number. */
    return hp_fit(hp_str_has(name, "://") ? hp_str_field(&name, '?') : hp_path_base(name), 48);
}

struct hp_phrase hp_name_inputs(const struct hp_loaded *loaded) {
    if (loaded->title)
        return hp_fit(hp_str(loaded->title), 48);
    if (loaded->inputs.len == 1)
        return input_name(loaded->inputs.at[0].path);
    if (loaded->inputs.len == 2)
        return hp_phrase("%s and %s", input_name(loaded->inputs.at[0].path).at,
                         input_name(loaded->inputs.at[1].path).at);
    return hp_phrase("%s files", hp_count((double)loaded->inputs.len).at);
}

struct hp_phrase hp_caption(const struct hp_loaded *loaded, const struct hp_profile *p) {
    struct hp_phrase name = loaded->profiles.len == 1 || !p->first_input ? hp_name_inputs(loaded)
                            : p->input_count == 1
                                ? input_name(hp_string(p, p->first_input).at)
                                : hp_phrase("%s files", hp_count(p->input_count).at);
    return hp_phrase("%s: %s", name.at, describe(p).at);
}

enum hp_certainty hp_column_certainty(const struct hp_profile *p, enum hp_sort column) {
    if (p->traits & HP_ESTIMATED)
        return HP_ESTIMATE;
    bool lower = !hp_evidence(p)->shows_all ? p->measure.method != HP_TRACED
                                            : hp_lost_weight(p) > p->total * 0.0005;
    return column == HP_BY_TOTAL && lower ? HP_AT_LEAST : HP_EXACT;
}

/* The columns that a profile has figures for, and the terminal room for. */
struct columns {
    bool self, amount, total, calls, category;
};

static struct columns choose_columns(const struct hp_view *view, const struct hp_profile *p) {
    bool wide = view->format != HP_TEXT || view->columns >= HP_USUAL_COLUMNS;
    struct columns shown = {.category = wide};
    HP_EACH (function, p->functions) {
        shown.self |= function->self > 0;
        shown.total |= function->total > 0;
        shown.calls |= function->calls > 0 && (view->columns >= 80 || view->sort == HP_BY_CALLS);
    }
    shown.amount = shown.self && wide;
    return shown;
}

static void add_cell(struct hp_table *table, bool shown, struct hp_phrase text) {
    hp_cell(table, shown ? text.at : "");
}

static void add_function_row(struct hp_table *table, const struct hp_diagnosis *d,
                             struct columns shown, hp_function_id f) {
    const struct hp_profile *p = d->profile;
    const struct hp_function *function = &p->functions.at[f];
    const char *mark = function->scaled || (p->traits & HP_ESTIMATED) ? "~" : "";
    add_cell(table, shown.self,
             hp_phrase("%s%s", mark, hp_percent(hp_share(p, function->self)).at));
    add_cell(table, shown.amount, hp_amount(p, function->self));
    add_cell(table, shown.total,
             hp_phrase("%s%s", mark, hp_percent(hp_share(p, function->total)).at));
    add_cell(table, shown.calls, hp_count(function->calls));
    hp_cells(table, hp_short_name(p, f).at, hp_location(p, f, 0).at,
             shown.category && d->category_of[f] ? d->category_of[f] : "", NULL);
}

static void add_other_row(struct hp_table *table, const struct hp_profile *p, struct columns shown,
                          hp_weight self, const char *name) {
    add_cell(table, shown.self, hp_percent(hp_share(p, self)));
    add_cell(table, shown.amount, hp_amount(p, self));
    hp_cells(table, "", "", name, "", "", NULL);
}

void hp_write_functions(const struct hp_view *view, const struct hp_diagnosis *d, size_t usual) {
    const struct hp_profile *p = d->profile;
    hp_ids sorted = hp_sorted_functions(p, view->sort);
    if (!sorted.len)
        return;
    hp_write_lines(view, p, usual);
    struct columns shown = choose_columns(view, p);
    bool lower = hp_column_certainty(p, HP_BY_TOTAL) == HP_AT_LEAST;
    struct hp_table table = hp_table_new(view, "rrrrnnl");
    hp_cells(&table, shown.self ? "own" : "", "",
             !shown.total ? ""
             : lower      ? "total>="
                          : "total",
             shown.calls ? "calls" : "", p->measure.method == HP_STORED ? "type" : "function", "",
             "", NULL);
    size_t rows = hp_rows_shown(view, sorted.len, usual);
    hp_weight rest = 0;
    for (size_t i = 0; i < sorted.len; i++) {
        if (i < rows)
            add_function_row(&table, d, shown, sorted.at[i]);
        else
            rest += fmax(p->functions.at[sorted.at[i]].self, 0);
    }
    struct hp_frameless frameless = hp_frameless(p);
    if (frameless.empty > 0)
        add_other_row(&table, p, shown, frameless.empty, "(no frame)");
    if (frameless.lost > 0)
        add_other_row(&table, p, shown, frameless.lost, "(lost frames)");
    if (rows < sorted.len)
        add_other_row(&table, p, shown, rest,
                      hp_phrase("(%s more)", hp_count((double)(sorted.len - rows)).at).at);
    hp_table_end(&table);
    free(sorted.at);
}

void hp_write_named_costs(const struct hp_view *view, const char *label, const struct hp_profile *p,
                          const hp_named_costs *parts) {
    hp_buffer line = {0};
    for (size_t i = 0; i < hp_rows_shown(view, parts->len, 4); i++)
        if (hp_share(p, parts->at[i].cost.value) >= 0.005)
            hp_buffer_printf(&line, "%s%s %s", line.len ? ", " : "",
                             hp_short_module(hp_str(parts->at[i].name)).at,
                             hp_cost_in_brief(p, parts->at[i].cost).at);
    if (line.len)
        hp_item(view, label, HP_PLAIN, "%s", line.at);
    free(line.at);
}

struct hp_phrase hp_site_caveat(const struct hp_site *site) {
    if (site->changed)
        return hp_phrase("The file has changed since the recording.");
    if (site->others)
        return hp_phrase("This is one of %u lines in the function that make that call.",
                         site->others + 1);
    return hp_phrase("%s", "");
}

void hp_write_site(const struct hp_view *view, const char *label, const struct hp_site *site) {
    if (!site || !site->code || !site->code[0])
        return;
    hp_item(view, label, HP_CODE, "%s", site->code);
    if (hp_site_caveat(site).at[0])
        hp_item(view, "", HP_FAINT, "%s", hp_site_caveat(site).at);
}

/* A table gives a lower bound of the cost, which says nothing about the most that can be saved. */
static struct hp_phrase most_saved(const struct hp_profile *p, struct hp_cost saves) {
    double percent = hp_share(p, saves.certainty == HP_ESTIMATE ? saves.value : saves.high) * 100;
    if (!hp_evidence(p)->shows_all)
        return hp_phrase("It concerns %s.", hp_cost_in_words(p, saves).at);
    return hp_phrase("Can save up to %s%.0f%%.", saves.certainty == HP_ESTIMATE ? "roughly " : "",
                     percent);
}

char *hp_advice_in_words(const struct hp_profile *p, const struct hp_advice *advice) {
    return hp_format("%s %s%s%s%s", advice->text, most_saved(p, advice->saves).at,
                     advice->unsafe ? " Don't do this " : "", advice->unsafe ? advice->unsafe : "",
                     advice->unsafe ? "." : "");
}

void hp_write_advice(const struct hp_view *view, const struct hp_profile *p,
                     const struct hp_advice *advice) {
    char *words = hp_advice_in_words(p, advice);
    hp_item(view, "change", HP_PLAIN, "%s", words);
    free(words);
}

void hp_write_warnings(const struct hp_view *view, const hp_warnings *warnings) {
    if (view->format == HP_MARKDOWN)
        HP_EACH (warning, *warnings)
            hp_paragraph(view, HP_FAINT, "%s: %s", warning->id, warning->message);
}
