#include "report/summary.h"

#include "model/path.h"
#include "report/sections.h"
#include "report/verdict.h"
#include "rules/plumbing.h"

/* These keep the default report to one screen. */
enum { CATEGORY_ROWS = 6, DETAILED_CATEGORIES = 2, CALLERS = 2, INSIDE = 3, FUNCTIONS = 5 };
enum { PATH_STEPS = 4 };

/* A share of the total below which a row is not worth its line. */
static const double TRIFLE = 0.005;

static bool is_shown(const struct hp_view *view, const struct hp_category *c) {
    return view->limit == 0 || hp_share(c->set.profile, c->set.cost.value) >= TRIFLE;
}

static void add_share_cells(struct hp_table *table, const struct hp_category *c) {
    if (!c) {
        hp_cells(table, "-", "", NULL);
        return;
    }
    const struct hp_profile *p = c->set.profile;
    bool is_percent = strcmp(p->measure.unit, "percent") == 0;
    hp_cells(table, hp_cost_in_brief(p, c->set.cost).at,
             is_percent ? "" : hp_amount(p, c->set.cost.value).at, NULL);
}

static void add_category_row(struct hp_table *table, const struct hp_category *c,
                             const struct hp_diagnosis *d, const struct hp_diagnosis *beside) {
    const struct hp_profile *p = c->set.profile;
    struct hp_cost cost = c->set.cost;
    hp_cell(table, c->name);
    add_share_cells(table, hp_category_named(d, c->name));
    if (beside)
        add_share_cells(table, hp_category_named(beside, c->name));
    hp_bar_cell(table, hp_share(p, cost.value));
    bool ranged = !hp_bounds_meet(p, cost) && cost.certainty != HP_ESTIMATE &&
                  hp_evidence(p)->shows_all && !beside;
    hp_cell(table, ranged ? hp_phrase("%s to %s", hp_percent(hp_share(p, cost.low)).at,
                                      hp_percent(hp_share(p, cost.high)).at)
                                .at
                          : "");
}

static void write_categories(const struct hp_view *view, const struct hp_diagnosis *d,
                             const struct hp_diagnosis *beside) {
    if (!beside && (!d->categories.len || !is_shown(view, &d->categories.at[0])))
        return;
    struct hp_table table = hp_table_new(view, beside ? "lrrrrbl" : "lrrbl");
    bool headed = view->format == HP_MARKDOWN;
    if (beside)
        hp_cells(&table, "category", "Python", "", "native", "", "", "", NULL);
    else
        hp_cells(&table, headed ? "category" : "", headed ? "share" : "", "", "", "", NULL);
    for (size_t i = 0; i < hp_rows_shown(view, d->categories.len, CATEGORY_ROWS); i++)
        if (is_shown(view, &d->categories.at[i]))
            add_category_row(&table, &d->categories.at[i], d, beside);
    if (beside) {
        HP_EACH (c, beside->categories) {
            const struct hp_category *same = hp_category_named(d, c->name);
            if (is_shown(view, c) && (!same || !is_shown(view, same)))
                add_category_row(&table, c, d, beside);
        }
    }
    hp_blank_line(view);
    hp_table_end(&table);
}

static const struct hp_function_cost *find(const hp_function_costs *rows, hp_function_id f) {
    HP_EACH (row, *rows)
        if (row->function == f)
            return row;
    return NULL;
}

static void write_caller(const struct hp_view *view, const char *label, const struct hp_profile *p,
                         const struct hp_function_cost *caller, bool with_code) {
    const struct hp_site *site = caller->site;
    bool unproven = caller->naming == HP_POSSIBLE;
    hp_item(view, label, HP_PLAIN, "%s%s %s", unproven ? "perhaps " : "",
            hp_title(p, caller->function, site ? site->line : caller->line).at,
            hp_cost_in_words(p, caller->cost).at);
    if (with_code)
        hp_write_site(view, site);
}

/* Returns the first function that was named as the user's, or HP_NONE. */
static hp_function_id write_callers(const struct hp_view *view, const struct hp_diagnosis *d,
                                    const struct hp_category *c) {
    const char *label = "from";
    for (size_t i = 0; i < hp_rows_shown(view, c->blame.len, CALLERS); i++) {
        const struct hp_function_cost *caller = &c->blame.at[i];
        /* A caller that is the user's own is listed once, below. */
        if (caller->naming != HP_UNNAMED && !find(&c->origins, caller->function)) {
            write_caller(view, label, d->profile, caller, !c->origins.len);
            label = "";
        }
    }
    hp_function_id first = HP_NONE;
    for (size_t i = 0; i < hp_rows_shown(view, c->origins.len, CALLERS); i++) {
        const struct hp_function_cost *origin = &c->origins.at[i];
        if (origin->naming == HP_UNNAMED)
            continue;
        label = first != HP_NONE ? "" : d->origins_in_packages ? "origin" : "yours";
        write_caller(view, label, d->profile, origin, true);
        first = first == HP_NONE ? origin->function : first;
    }
    return first;
}

/* The proven callers above the origin: they tell which use of a shared helper is the costly one. */
static void write_path(const struct hp_view *view, const struct hp_category *c,
                       hp_function_id origin) {
    const struct hp_profile *p = c->set.profile;
    const struct hp_function_cost *start = origin == HP_NONE ? c->path.at : find(&c->path, origin);
    hp_buffer line = {0};
    for (size_t i = start ? (size_t)(start - c->path.at) + 1 : c->path.len, steps = 0;
         i < c->path.len && steps < PATH_STEPS; i++) {
        const struct hp_function_cost *step = &c->path.at[i];
        if (hp_kind_of(p, step->function) == HP_BUILTIN || hp_is_unresolved(p, step->function) ||
            hp_name_of(p, step->function).at[0] == '<')
            continue;
        hp_buffer_printf(&line, "%s%s", steps++ ? " < " : "",
                         hp_fit(hp_str(hp_short_name(p, step->function).at), 40).at);
        if (step->cost.low < c->path.at[i - 1].cost.low * 0.95)
            hp_buffer_printf(&line, " %s", hp_cost_in_words(p, step->cost).at);
    }
    if (line.len && strcmp(line.at, "main") != 0)
        hp_item(view, "via", HP_PLAIN, "%s", line.at);
    free(line.at);
}

static struct hp_phrase module_name(const struct hp_profile *p, hp_function_id body) {
    struct hp_place place = hp_path_place(hp_file_of(p, body));
    hp_buffer name = {0};
    hp_path_normalize(place.relative, &name);
    struct hp_str path = hp_buffer_str(&name);
    if (!hp_str_drop(&path, "/__init__.py"))
        hp_str_drop(&path, ".py");
    if (hp_str_starts(path, "/") || hp_str_has(path, ":"))
        path = hp_path_base(path);
    for (char *slash = name.at; (slash = strchr(slash, '/'));)
        *slash = '.';
    struct hp_phrase phrase = hp_fit(path, 40);
    free(name.at);
    return phrase;
}

static void write_inside(const struct hp_view *view, const struct hp_category *c) {
    const struct hp_profile *p = c->set.profile;
    size_t left = hp_rows_shown(view, c->inside.len, INSIDE);
    hp_buffer line = {0};
    HP_EACH (row, c->inside) {
        if (!left || row->cost.value < c->set.cost.value * 0.1)
            break;
        if (row->repeats || (c->parts.len && c->set.is_member[row->function]))
            continue;
        bool body = hp_is_module(p, row->function);
        bool placed = hp_kind_of(p, row->function) == HP_PYTHON;
        struct hp_phrase name = body     ? module_name(p, row->function)
                                : placed ? hp_title(p, row->function, 0)
                                         : hp_fit(hp_str(hp_short_name(p, row->function).at), 40);
        hp_buffer_printf(&line, "%s%s %s", line.len ? ", " : "", name.at,
                         hp_cost_in_brief(p, row->cost).at);
        if (row == c->inside.at && row->calls > 1)
            hp_buffer_printf(&line, " in %s calls", hp_count(row->calls).at);
        left--;
    }
    if (line.len)
        hp_item(view, "inside", HP_PLAIN, "%s", line.at);
    free(line.at);
}

static void write_native(const struct hp_view *view, const struct hp_profile *p, const char *of,
                         const hp_native_shares *shares) {
    hp_buffer line = {0};
    for (size_t i = 0; i < hp_rows_shown(view, shares->len, INSIDE + 1); i++)
        hp_buffer_printf(&line, "%s%s %.0f%%", i ? ", " : "",
                         hp_fit(hp_name_of(p, shares->at[i].function), 40).at,
                         shares->at[i].fraction * 100);
    if (line.len)
        hp_item(view, "native", HP_PLAIN, "%s is %s", of, line.at);
    free(line.at);
}

static void write_combined(const struct hp_view *view, const struct hp_combined *row) {
    const struct hp_profile *native = row->native->profile;
    for (size_t i = 0; i < hp_rows_shown(view, row->builtins.len, 2); i++)
        write_native(view, native,
                     hp_short_name(row->python->profile, row->builtins.at[i].function).at,
                     &row->builtins.at[i].native);
    if (!row->builtins.len)
        write_native(view, native, row->in_python->name, &row->shares);
}

static void write_detail(const struct hp_view *view, const struct hp_analysis *analysis,
                         const struct hp_diagnosis *d, const struct hp_category *c, size_t advice) {
    struct hp_phrase calls = hp_describe_calls(c);
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "%s %s%s%s", c->name,
                 hp_cost_in_brief(d->profile, c->set.cost).at, calls.at[0] ? ": " : "", calls.at);
    write_path(view, c, write_callers(view, d, c));
    if (d->commands.len && hp_share(d->profile, d->commands.at[0].cost.value) < 0.9)
        hp_write_named_costs(view, "in", d->profile, &c->commands);
    hp_write_named_costs(view, "parts", d->profile, &c->parts);
    write_inside(view, c);
    hp_write_named_costs(view, "holds", d->profile, &c->nested);
    HP_EACH (row, analysis->combined)
        if (row->in_python == c)
            write_combined(view, row);
    for (size_t i = 0; i < hp_rows_shown(view, c->advice.len, advice); i++)
        hp_write_advice(view, d->profile, &c->advice.at[i]);
}

static bool is_divided(const struct hp_profile *p, const hp_named_costs *parts) {
    return parts->len > 1 && hp_share(p, parts->at[0].cost.value) >= TRIFLE;
}

static void write_owners(const struct hp_view *view, const struct hp_diagnosis *d) {
    bool commands = is_divided(d->profile, &d->commands),
         modules = is_divided(d->profile, &d->modules);
    if (commands || modules)
        hp_blank_line(view);
    if (commands)
        hp_write_named_costs(view, "command", d->profile, &d->commands);
    if (modules)
        hp_write_named_costs(view, "object", d->profile, &d->modules);
}

/* A category that lies within a larger one is told there. A small one may still be large beside
 * the verdict, where all shares are only lower bounds. */
static bool deserves_detail(const struct hp_diagnosis *d, const struct hp_category *c) {
    for (const struct hp_category *larger = d->categories.at; larger < c; larger++) {
        const struct hp_named_cost *within = hp_nested_in(larger, c->name);
        if (hp_matters(larger) && within && within->cost.value >= c->set.cost.value * 0.9 &&
            within->cost.value < larger->set.cost.value / 2)
            return false;
    }
    const struct hp_category *verdict = hp_leading_category(d);
    return hp_matters(c) || (verdict && c->advice.len && !c->traits->idle &&
                             c->set.cost.value >= verdict->set.cost.value / 4);
}

static void write_diagnosis(const struct hp_view *view, const struct hp_analysis *analysis,
                            const struct hp_diagnosis *d, const struct hp_diagnosis *beside) {
    char *verdict = hp_verdict_sentence(analysis, d);
    hp_paragraph(view, HP_STRONG, "%s", verdict);
    free(verdict);
    hp_paragraph(view, HP_FAINT, "%s%s%s", hp_caption(analysis->loaded, d->profile).at,
                 beside ? "; " : "",
                 beside ? hp_caption(analysis->loaded, beside->profile).at : "");
    write_categories(view, d, beside);
    size_t detailed = 0, most = hp_rows_shown(view, d->categories.len, DETAILED_CATEGORIES);
    size_t mattering = 0;
    HP_EACH (c, d->categories)
        mattering += deserves_detail(d, c);
    HP_EACH (c, d->categories)
        if (deserves_detail(d, c) && detailed++ < most)
            write_detail(view, analysis, d, c, mattering == 1 ? 2 : 1);
    write_owners(view, beside ? beside : d);
    /* Without own costs, the largest rows are only the outer frames of every stack. */
    if (!mattering || (d->profile->functions.len && !isnan(d->profile->functions.at[0].self))) {
        hp_blank_line(view);
        hp_write_functions(view, d, mattering ? FUNCTIONS : FUNCTIONS * 3);
    }
}

void hp_write_summary(const struct hp_view *view, const struct hp_analysis *analysis) {
    const struct hp_combined *pair = analysis->combined.len ? &analysis->combined.at[0] : NULL;
    bool first = true;
    HP_EACH (ranked, analysis->ranked) {
        const struct hp_diagnosis *d = *ranked;
        if (pair && d == pair->native)
            continue;
        if (!first) {
            hp_blank_line(view);
            hp_blank_line(view);
        }
        first = false;
        write_diagnosis(view, analysis, d, pair && d == pair->python ? pair->native : NULL);
    }
    hp_write_warnings(view, &analysis->warnings);
}
