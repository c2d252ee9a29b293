#include "report/summary.h"

#include "report/details.h"
#include "report/requests/requests.h"
#include "report/sections.h"
#include "report/verdict.h"

/* How much of each thing a report shows. */
struct layout {
    size_t findings, detailed, first_advice, categories, functions;
};

/* From the fullest to the shortest. The first that fits the screen is used. */
static const struct layout layouts[] = {
    {3, 3, 2, 6, 5}, {3, 2, 2, 6, 3}, {3, 1, 2, 5, 3},
    {3, 1, 2, 5, 0}, {3, 1, 1, 4, 0}, {3, 0, 1, 3, 0},
};

enum { SCREEN_LINES = 35, MOST_WARNING_LINES = 6 };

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
    hp_cell(table, c->traits->activity && table->view->columns >= HP_USUAL_COLUMNS && !beside
                       ? c->traits->activity
                       : "");
}

static void write_categories(const struct hp_view *view, const struct hp_diagnosis *d,
                             const struct hp_diagnosis *beside, size_t usual) {
    if (!beside && (!d->categories.len || !is_shown(view, &d->categories.at[0])))
        return;
    struct hp_table table = hp_table_new(view, beside ? "lrrrrbll" : "lrrbll");
    bool headed = view->format == HP_MARKDOWN;
    if (beside)
        hp_cells(&table, "category", "Python", "", "native", "", "", "", "", NULL);
    else
        hp_cells(&table, headed ? "category" : "", headed ? "share" : "", "", "", "", "", NULL);
    for (size_t i = 0; i < hp_rows_shown(view, d->categories.len, usual); i++)
        if (is_shown(view, &d->categories.at[i]))
            add_category_row(&table, &d->categories.at[i], d, beside);
    if (beside) {
        HP_EACH (c, beside->categories) {
            const struct hp_category *same = hp_category_named(d, c->name);
            if (is_shown(view, c) && (!same || !is_shown(view, same)))
                add_category_row(&table, c, d, beside);
        }
    }
    hp_table_end(&table);
}

static bool is_divided(const struct hp_profile *p, const hp_named_costs *parts) {
    return parts->len > 1 && hp_share(p, parts->at[0].cost.value) >= TRIFLE;
}

static void write_owners(const struct hp_view *view, const struct hp_diagnosis *d) {
    bool commands = is_divided(d->profile, &d->commands),
         modules = is_divided(d->profile, &d->modules);
    if (commands)
        hp_write_named_costs(view, "command", d->profile, &d->commands);
    if (modules)
        hp_write_named_costs(view, "library", d->profile, &d->modules);
}

/* What one part of the report is about. `beside` is the native profile of the same run, or NULL. */
struct subject {
    const struct hp_analysis *analysis;
    const struct hp_diagnosis *diagnosis, *beside;
};

static void write_finding(const struct hp_view *view, struct subject s, size_t index,
                          struct layout layout) {
    const struct hp_function_finding *finding = &s.diagnosis->findings.at[index];
    if (index) {
        hp_blank_line(view);
        hp_paragraph(view, HP_PLAIN, "%zu: %s", index + 1, finding->headline);
    }
    hp_write_site(view, "line", finding->at.site);
    hp_write_site(view, "your code", finding->your_code.site);
    if (finding->first_of_category && index < layout.detailed)
        hp_write_details(view, s.analysis, s.diagnosis, finding->category, finding);
    for (size_t i = 0;
         i < hp_rows_shown(view, finding->advice.len, index ? 1 : layout.first_advice); i++)
        hp_write_advice(view, s.diagnosis->profile, &finding->advice.at[i]);
}

/* With --limit, each category has a section of its own too. */
static void write_category_sections(const struct hp_view *view, struct subject s) {
    const struct hp_diagnosis *d = s.diagnosis;
    for (size_t i = 0; i < hp_rows_shown(view, d->categories.len, 0); i++) {
        const struct hp_category *c = &d->categories.at[i];
        if (!hp_matters(c))
            continue;
        struct hp_phrase calls = hp_describe_calls(c);
        hp_blank_line(view);
        hp_paragraph(view, HP_HEADING, "%s %s%s%s", c->name,
                     hp_cost_in_brief(d->profile, c->set.cost).at, calls.at[0] ? ": " : "",
                     calls.at);
        hp_write_details(view, s.analysis, d, c, NULL);
    }
}

static void write_diagnosis(const struct hp_view *view, struct subject s, struct layout layout) {
    const struct hp_diagnosis *d = s.diagnosis;
    const struct hp_loaded *loaded = s.analysis->loaded;
    hp_write_requests(view, d);
    char *verdict = hp_verdict_sentence(s.analysis, d);
    hp_paragraph(view, HP_STRONG, "%s", verdict);
    free(verdict);
    for (size_t i = 0; i < hp_rows_shown(view, d->findings.len, layout.findings); i++)
        write_finding(view, s, i, layout);
    hp_blank_line(view);
    hp_paragraph(view, HP_FAINT, "%s%s%s", hp_caption(loaded, d->profile).at, s.beside ? "; " : "",
                 s.beside ? hp_caption(loaded, s.beside->profile).at : "");
    write_categories(view, d, s.beside, layout.categories);
    hp_write_payloads(view, d);
    hp_write_own_operations(view, d);
    write_owners(view, s.beside ? s.beside : d);
    write_category_sections(view, s);
    /* Without own costs, the largest rows are only the outer frames of every stack. */
    bool has_own = d->profile->functions.len && !isnan(d->profile->functions.at[0].self);
    if (layout.functions && (has_own || !hp_leading_category(d))) {
        hp_blank_line(view);
        hp_write_functions(view, d, d->findings.len ? layout.functions : layout.functions * 3);
    }
}

static size_t lines_needed(struct hp_view view, struct subject s, struct layout layout) {
    char *text = NULL;
    size_t bytes = 0, lines = 0;
    view.out = open_memstream(&text, &bytes);
    if (!view.out)
        hp_out_of_memory();
    write_diagnosis(&view, s, layout);
    fclose(view.out);
    for (size_t i = 0; i < bytes; i++)
        lines += text[i] == '\n';
    free(text);
    return lines;
}

/* On a terminal, the warnings share the screen. */
static struct layout choose_layout(const struct hp_view *view, struct subject s) {
    size_t warnings = 0, chosen = 0;
    HP_EACH (warning, s.analysis->warnings)
        warnings += 1 + (strlen(warning->id) + strlen(warning->message)) / view->columns;
    size_t room = SCREEN_LINES - (warnings < MOST_WARNING_LINES ? warnings : MOST_WARNING_LINES);
    while (view->format == HP_TEXT && view->limit < 0 && chosen + 1 < HP_COUNT(layouts) &&
           lines_needed(*view, s, layouts[chosen]) > room)
        chosen++;
    return layouts[chosen];
}

void hp_write_summary(const struct hp_view *view, const struct hp_analysis *analysis) {
    const struct hp_combined *pair = analysis->combined.len ? &analysis->combined.at[0] : NULL;
    bool first = true;
    HP_EACH (d, analysis->ranked) {
        if (pair && *d == pair->native)
            continue;
        if (!first) {
            hp_blank_line(view);
            hp_blank_line(view);
        }
        first = false;
        struct subject s = {analysis, *d, pair && *d == pair->python ? pair->native : NULL};
        write_diagnosis(view, s, choose_layout(view, s));
    }
    hp_write_warnings(view, &analysis->warnings);
}
