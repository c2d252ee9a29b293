/* The result of `diff`, in every format. */
#include "report/csv.h"
#include "report/json.h"
#include "report/page/page.h"
#include "report/report.h"
#include "report/requests/requests.h"
#include "report/sections.h"
#include "report/verdict.h"

enum { ROWS = 8 };

/* Changes below this share of the larger total are noise, and are not listed for people. */
static const double NOISE = 0.001;

static void write_csv(const struct hp_view *view, const struct hp_diff *diff) {
    const hp_changes *lists[] = {&diff->categories, &diff->callers, &diff->origins,
                                 &diff->functions, &diff->paths};
    static const char *const kinds[] = {"category", "caller", "origin", "function", "path"};
    const struct hp_profile *after = diff->side[HP_AFTER]->profile;
    struct hp_table table = hp_table_new(view, "ll" HP_CSV_IDENTITY "llrrr");
    hp_cells(&table, "list", "category", "name", "file", "line", "module", "status", "unit",
             "before", "after", "delta", NULL);
    for (size_t list = 0; list < HP_COUNT(lists); list++) {
        for (size_t i = 0; i < hp_rows_shown(view, lists[list]->len, SIZE_MAX); i++) {
            const struct hp_change *change = &lists[list]->at[i];
            int named = hp_naming_side(change);
            hp_cells(&table, kinds[list], change->category ? change->category : "", NULL);
            if (change->function[named] != HP_NONE)
                hp_csv_identity(&table, diff->side[named]->profile, change->function[named]);
            else
                hp_cells(&table, change->name, "", "", "", NULL);
            hp_cells(&table, hp_change_status(change) ? hp_change_status(change) : "",
                     after->measure.unit, NULL);
            for (int side = 0; side < 2; side++)
                hp_number_cell(&table,
                               hp_value(after, hp_scaled(diff, side, change->cost[side].value)));
            hp_number_cell(&table, hp_value(after, change->delta));
        }
    }
    hp_table_end(&table);
}

static void add_row(struct hp_table *table, const struct hp_diff *diff,
                    const struct hp_change *change) {
    int named = hp_naming_side(change);
    const struct hp_profile *p = diff->side[named]->profile;
    hp_cell(table,
            hp_phrase("%s%s", change->delta > 0 ? "+" : "", hp_amount(p, change->delta).at).at);
    for (int side = 0; side < 2; side++)
        hp_cells(table, hp_amount(p, hp_scaled(diff, side, change->cost[side].value)).at,
                 hp_cost_in_brief(diff->side[side]->profile, change->cost[side]).at, NULL);
    const char *status = hp_change_status(change);
    hp_cells(table,
             change->function[named] == HP_NONE ? change->name
                                                : hp_title(p, change->function[named], 0).at,
             change->category ? change->category : "", status ? status : "", NULL);
}

static void write_changes(const struct hp_view *view, const struct hp_diff *diff,
                          const char *heading, const hp_changes *changes) {
    hp_weight larger = fmax(diff->side[HP_BEFORE]->profile->total * diff->scale,
                            diff->side[HP_AFTER]->profile->total);
    size_t shown = changes->len ? hp_rows_shown(view, changes->len, ROWS) : 0;
    while (shown && view->limit != 0 && fabs(changes->at[shown - 1].delta) < larger * NOISE)
        shown--;
    if (!shown)
        return;
    struct hp_table table = hp_table_new(view, "rrrrrnll");
    hp_cells(&table, "change", "before", "", "after", "", heading, "", "", NULL);
    for (size_t i = 0; i < shown; i++)
        add_row(&table, diff, &changes->at[i]);
    hp_blank_line(view);
    hp_table_end(&table);
}

static bool origins_differ_from_callers(const struct hp_diff *diff) {
    for (size_t i = 0; i < diff->origins.len && i < ROWS; i++)
        if (i >= diff->callers.len ||
            strcmp(diff->origins.at[i].name, diff->callers.at[i].name) != 0)
            return true;
    return false;
}

static void write_document(const struct hp_view *view, const struct hp_diff *diff) {
    hp_write_changed_counts(view, diff->side);
    char *verdict = hp_diff_sentence(diff);
    hp_paragraph(view, HP_STRONG, "%s", verdict);
    free(verdict);
    hp_paragraph(view, HP_FAINT, "%s against %s",
                 hp_name_inputs(diff->analysis[HP_BEFORE]->loaded).at,
                 hp_name_inputs(diff->analysis[HP_AFTER]->loaded).at);
    bool pickles = diff->side[HP_AFTER]->profile->measure.method == HP_STORED;
    hp_changes own = hp_own_changes(diff), replaced = hp_replaced_functions(diff);
    hp_write_request_changes(view, diff->side);
    write_changes(view, diff, "category", &diff->categories);
    write_changes(view, diff, "called by", &diff->callers);
    if (origins_differ_from_callers(diff))
        write_changes(view, diff, "your code", &diff->origins);
    write_changes(view, diff, pickles ? "type, own bytes" : "function, own cost", &own);
    write_changes(view, diff, "path", &diff->paths);
    if (!pickles)
        write_changes(view, diff, "new or vanished, with callees", &replaced);
    hp_write_warnings(view, &diff->warnings);
    free(replaced.at);
    free(own.at);
}

void hp_write_diff(const struct hp_view *view, const struct hp_diff *diff) {
    if (view->format == HP_HTML) {
        hp_page_diff(view, diff);
    } else if (view->format == HP_JSON) {
        hp_json_diff(&(struct hp_json){.out = view->out}, NULL, view, diff);
        putc('\n', view->out);
    } else if (view->format == HP_CSV) {
        write_csv(view, diff);
    } else {
        write_document(view, diff);
    }
}
