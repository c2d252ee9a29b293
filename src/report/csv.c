#include "report/csv.h"

void hp_csv_identity(struct hp_table *table, const struct hp_profile *p, hp_function_id f) {
    if (f == HP_NONE) {
        hp_cells(table, "", "", "", "", NULL);
        return;
    }
    hp_cells(table, hp_name_of(p, f).at, hp_file_of(p, f).at, NULL);
    hp_number_cell(table, hp_line_of(p, f) ? (double)hp_line_of(p, f) : NAN);
    hp_cell(table, hp_module_of(p, f).at);
}

void hp_csv_cost(struct hp_table *table, const struct hp_profile *p, struct hp_cost cost) {
    hp_number_cell(table, hp_value(p, cost.value));
    hp_number_cell(table, hp_share(p, cost.value));
    hp_number_cell(table, hp_share(p, cost.low));
    hp_number_cell(table, hp_share(p, cost.high));
    hp_cell(table, hp_certainty_name(cost.certainty));
}

static void add_profile(struct hp_table *table, const struct hp_analysis *analysis,
                        const struct hp_diagnosis *d) {
    hp_number_cell(table, (double)(d - analysis->diagnoses.at + 1));
    hp_cell(table, d->profile->measure.unit);
}

void hp_csv_categories(const struct hp_view *view, const struct hp_analysis *analysis) {
    struct hp_table table = hp_table_new(view, "rll" HP_CSV_COST HP_CSV_IDENTITY);
    hp_cells(&table, "profile", "unit", "category", "value", "share", "low", "high", "certainty",
             "caller", "file", "line", "module", NULL);
    HP_EACH (d, analysis->diagnoses) {
        HP_EACH (c, d->categories) {
            add_profile(&table, analysis, d);
            hp_cell(&table, c->name);
            hp_csv_cost(&table, d->profile, c->set.cost);

            hp_csv_identity(&table, d->profile, hp_first_proven(&c->blame));
        }
    }
    hp_table_end(&table);
}

void hp_csv_functions(const struct hp_view *view, const struct hp_analysis *analysis) {
    struct hp_table table = hp_table_new(view, "rl" HP_CSV_IDENTITY "llrrrr");
    hp_cells(&table, "profile", "unit", "name", "file", "line", "module", "kind", "category",
             "self", "total", "calls", "primitive_calls", NULL);
    HP_EACH (d, analysis->diagnoses) {
        const struct hp_profile *p = d->profile;
        hp_ids sorted = hp_sorted_functions(p, view->sort);
        sorted.len = hp_rows_shown(view, sorted.len, SIZE_MAX);
        HP_EACH (f, sorted) {
            const struct hp_function *function = &p->functions.at[*f];
            add_profile(&table, analysis, d);
            hp_csv_identity(&table, p, *f);
            hp_cells(&table, hp_kind_name(function->key.kind),
                     d->category_of[*f] ? d->category_of[*f] : "", NULL);
            hp_number_cell(&table, hp_value(p, function->self));
            hp_number_cell(&table, hp_value(p, hp_total_of(p, *f)));
            hp_number_cell(&table, function->calls);
            hp_number_cell(&table, function->primitive_calls);
        }
        free(sorted.at);
    }
    hp_table_end(&table);
}
