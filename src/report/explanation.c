/* The result of `explain`, in every format. */
#include "report/csv.h"
#include "report/json.h"
#include "report/page/page.h"
#include "report/report.h"
#include "report/sections.h"

enum { ROWS = 8, PATHS = 5, PATH_ENDS = 6 };

struct list {
    const char *key, *heading;
    const hp_function_costs *rows;
};

enum { LISTS = 5 };

static void get_lists(const struct hp_explanation *e, struct list lists[LISTS]) {
    bool stored = e->diagnosis->profile->measure.method == HP_STORED;
    lists[0] = (struct list){"functions", stored ? "type" : "function", &e->members};
    lists[1] = (struct list){"blame", stored ? "included in" : "called by", &e->subject.blame};
    lists[2] =
        (struct list){"origins", e->diagnosis->origins_in_packages ? "library code" : "your code",
                      &e->subject.origins};
    lists[3] =
        (struct list){"callees", stored ? "includes directly" : "calls directly", &e->callees};
    lists[4] = (struct list){"inside", "anywhere beneath", &e->subject.inside};
}

static void write_json(const struct hp_view *view, const struct hp_explanation *e) {
    struct hp_json j = hp_json_begin(view);
    hp_json_explanation(&j, view, e);
    hp_json_end(&j);
}

static void write_csv(const struct hp_view *view, const struct hp_explanation *e) {
    struct list lists[LISTS];
    get_lists(e, lists);
    struct hp_table table = hp_table_new(view, "l" HP_CSV_IDENTITY HP_CSV_COST "r");
    hp_cells(&table, "list", "name", "file", "line", "module", "value", "share", "low", "high",
             "certainty", "calls", NULL);
    for (const struct list *list = lists; list < lists + LISTS; list++) {
        for (size_t i = 0; i < hp_rows_shown(view, list->rows->len, SIZE_MAX); i++) {
            const struct hp_function_cost *row = &list->rows->at[i];
            hp_cell(&table, list->key);
            hp_csv_identity(&table, e->diagnosis->profile, row->function);
            hp_csv_cost(&table, e->diagnosis->profile, row->cost);
            hp_number_cell(&table, row->calls);
        }
    }
    hp_table_end(&table);
}

static void write_list(const struct hp_view *view, const struct hp_profile *p,
                       const struct list *list) {
    size_t shown = hp_rows_shown(view, list->rows->len, ROWS);
    if (!shown)
        return;
    bool counted = list->rows->at[0].calls >= 0;
    struct hp_table table = hp_table_new(view, "rrrnnn");
    hp_cells(&table, "share", "", counted ? "calls" : "", list->heading, "", "", NULL);
    for (const struct hp_function_cost *row = list->rows->at; row < list->rows->at + shown; row++) {
        bool ranged = row->cost.certainty == HP_BOUNDED && !hp_bounds_meet(p, row->cost);
        struct hp_phrase share =
            ranged ? hp_phrase("%s to %s", hp_percent(hp_share(p, row->cost.low)).at,
                               hp_percent(hp_share(p, row->cost.high)).at)
                   : hp_cost_in_brief(p, row->cost);
        hp_cells(&table, share.at, hp_amount(p, row->cost.value).at,
                 counted ? hp_count(row->calls).at : "", hp_short_name(p, row->function).at,
                 hp_location(p, row->function, row->site ? row->site->line : row->line).at,
                 row->site && row->site->code            ? row->site->code
                 : p->functions.at[row->function].scaled ? "(scaled)"
                                                         : "",
                 NULL);
    }
    if (shown < list->rows->len)
        hp_cells(&table, "", "", "", hp_phrase("(%zu more)", list->rows->len - shown).at, "", "",
                 NULL);
    hp_blank_line(view);
    hp_table_end(&table);
}

static void write_path(const struct hp_view *view, const struct hp_profile *p,
                       const struct hp_call_path *path) {
    const hp_ids *functions = &path->functions;
    hp_buffer line = {0};
    for (size_t at = functions->len; at-- > 0;) {
        bool kept = view->limit == 0 || at < PATH_ENDS || at + PATH_ENDS >= functions->len;
        if (kept || at == PATH_ENDS)
            hp_buffer_printf(&line, "%s%s", line.len ? " > " : "",
                             kept ? hp_fit(hp_str(hp_short_name(p, functions->at[at]).at), 40).at
                                  : "...");
    }
    hp_item(view, hp_cost_in_brief(p, path->cost).at, HP_PLAIN, "%s%s", line.at,
            path->cost.low > 0 ? "" : " (not proven: the edges also allow none)");
    free(line.at);
}

static struct hp_phrase sentence(const struct hp_explanation *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    const struct hp_category *c = &e->subject;
    struct hp_phrase calls = hp_describe_calls(c);
    return hp_phrase("%s takes %s, %s%s%s.", c->name, hp_cost_in_words(p, c->set.cost).at,
                     hp_amount(p, c->set.cost.value).at, calls.at[0] ? ", in " : "", calls.at);
}

static void write_document(const struct hp_view *view, const struct hp_explanation *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    const struct hp_category *c = &e->subject;
    hp_paragraph(view, HP_STRONG, "%s", sentence(e).at);
    hp_paragraph(view, HP_FAINT, "%s%s", hp_caption(e->analysis->loaded, p).at,
                 e->diagnosis == e->analysis->joined ? "; native functions are scaled to it" : "");
    if (e->category)
        hp_write_named_costs(view, "parts", p, &e->category->parts);
    hp_write_named_costs(view, "includes", p, &c->nested);
    struct list lists[LISTS];
    get_lists(e, lists);
    for (size_t i = 0; i < LISTS; i++)
        write_list(view, p, &lists[i]);
    if (e->paths.len) {
        hp_blank_line(view);
        hp_paragraph(view, HP_HEADING, "Heaviest paths");
    }
    for (size_t i = 0; i < hp_rows_shown(view, e->paths.len, PATHS); i++)
        write_path(view, p, &e->paths.at[i]);
    if (e->category && e->category->advice.len) {
        hp_blank_line(view);
        hp_paragraph(view, HP_HEADING, "Advice");
        HP_EACH (advice, e->category->advice)
            hp_write_advice(view, p, advice);
    }
    hp_write_warnings(view, &e->warnings);
}

void hp_write_explanation(const struct hp_view *view, const struct hp_explanation *explanation) {
    if (view->format == HP_JSON)
        write_json(view, explanation);
    else if (view->format == HP_CSV)
        write_csv(view, explanation);
    else if (view->format == HP_HTML)
        hp_page_explanation(view, explanation, sentence(explanation).at);
    else
        write_document(view, explanation);
}
