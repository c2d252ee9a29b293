#include "report/json.h"

#include "report/lines.h"
#include "report/requests/requests.h"
#include "report/verdict.h"

static void text_or_null(struct hp_json *j, const char *key, struct hp_str text) {
    if (text.len)
        hp_json_str(j, key, text);
    else
        hp_json_null(j, key);
}

struct hp_json hp_json_begin(const struct hp_view *view) {
    struct hp_json j = {.out = view->out};
    hp_json_object(&j, NULL);
    hp_json_number(&j, "schema", 1);
    return j;
}

void hp_json_end(struct hp_json *j) {
    hp_json_object_end(j);
    putc('\n', j->out);
}

void hp_json_identity(struct hp_json *j, const struct hp_profile *p, hp_function_id f) {
    hp_json_str(j, "name", hp_name_of(p, f));
    text_or_null(j, "file", hp_file_of(p, f));
    hp_json_number(j, "line", hp_line_of(p, f) ? (double)hp_line_of(p, f) : NAN);
    text_or_null(j, "module", hp_module_of(p, f));
    hp_json_string(j, "kind", hp_kind_name(hp_kind_of(p, f)));
    if (p->functions.at[f].scaled)
        hp_json_bool(j, "scaled", true);
}

void hp_json_cost(struct hp_json *j, const struct hp_profile *p, struct hp_cost cost) {
    hp_json_number(j, "value", hp_value(p, cost.value));
    hp_json_number(j, "share", hp_share(p, cost.value));
    hp_json_number(j, "low", hp_share(p, cost.low));
    hp_json_number(j, "high", hp_share(p, cost.high));
    hp_json_string(j, "certainty", hp_certainty_name(cost.certainty));
}

static void write_site(struct hp_json *j, const struct hp_site *site) {
    if (!site) {
        hp_json_null(j, "site");
        return;
    }
    hp_json_object(j, "site");
    hp_json_string(j, "path", site->path);
    hp_json_number(j, "line", site->line);
    hp_json_string(j, "code", site->code);
    hp_json_number(j, "others", site->others);
    hp_json_bool(j, "changed", site->changed);
    hp_json_object_end(j);
}

static void write_function_cost(struct hp_json *j, const char *key, const struct hp_diagnosis *d,
                                const struct hp_function_cost *row) {
    hp_json_object(j, key);
    hp_json_identity(j, d->profile, row->function);
    hp_json_bool(j, "yours", d->context.yours[row->function]);
    hp_json_string(j, "named", hp_naming_name(row->naming));
    hp_json_cost(j, d->profile, row->cost);
    hp_json_number(j, "calls", row->calls);
    hp_json_number(j, "call_line", row->line ? (double)row->line : NAN);
    write_site(j, row->site);
    hp_json_object_end(j);
}

void hp_json_function_costs(struct hp_json *j, const char *key, const struct hp_view *view,
                            const struct hp_diagnosis *d, const hp_function_costs *rows) {
    hp_json_array(j, key);
    for (size_t i = 0; i < hp_rows_shown(view, rows->len, HP_JSON_ROWS); i++)
        write_function_cost(j, NULL, d, &rows->at[i]);
    hp_json_array_end(j);
}

static void write_named_costs(struct hp_json *j, const char *key, const struct hp_view *view,
                              const struct hp_profile *p, const hp_named_costs *parts) {
    hp_json_array(j, key);
    for (size_t i = 0; i < hp_rows_shown(view, parts->len, HP_JSON_ROWS); i++) {
        hp_json_object(j, NULL);
        hp_json_string(j, "name", parts->at[i].name);
        hp_json_cost(j, p, parts->at[i].cost);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

static void write_advice(struct hp_json *j, const struct hp_profile *p,
                         const struct hp_advice *advice) {
    hp_json_object(j, NULL);
    hp_json_string(j, "id", advice->id);
    hp_json_string(j, "text", advice->text);
    hp_json_string(j, "unsafe", advice->unsafe);
    hp_json_string(j, "measured", advice->measured);
    hp_json_object(j, "acts_on");
    hp_json_cost(j, p, advice->saves);
    hp_json_object_end(j);
    hp_json_object_end(j);
}

void hp_json_category(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d,
                      const struct hp_category *category) {
    const struct hp_profile *p = d->profile;
    hp_json_string(j, "name", category->name);
    hp_json_cost(j, p, category->set.cost);
    hp_json_number(j, "outer_calls", category->outer_calls);
    hp_json_number(j, "calls", category->calls);
    write_named_costs(j, "parts", view, p, &category->parts);
    write_named_costs(j, "nested", view, p, &category->nested);
    write_named_costs(j, "commands", view, p, &category->commands);
    hp_json_function_costs(j, "inside", view, d, &category->inside);
    hp_json_function_costs(j, "blame", view, d, &category->blame);
    hp_json_function_costs(j, "origins", view, d, &category->origins);
    hp_json_function_costs(j, "path", view, d, &category->path);
    hp_json_array(j, "advice");
    HP_EACH (advice, category->advice)
        write_advice(j, p, advice);
    hp_json_array_end(j);
}

static void write_finding(struct hp_json *j, const struct hp_diagnosis *d,
                          const struct hp_function_finding *finding) {
    const struct hp_profile *p = d->profile;
    hp_function_id f = finding->at.function;
    uint32_t line = hp_line_to_change(p, &finding->at);
    hp_json_object(j, NULL);
    hp_json_string(j, "kind", finding->kind);
    hp_json_str(j, "name", hp_name_of(p, f));
    text_or_null(j, "file", hp_file_of(p, f));
    hp_json_number(j, "line", line ? (double)line : NAN);
    text_or_null(j, "module", hp_module_of(p, f));
    hp_json_bool(j, "yours", d->context.yours[f]);
    hp_json_cost(j, p, finding->at.cost);
    hp_json_string(j, "headline", finding->headline);
    hp_json_string(j, "why", finding->why);
    write_site(j, finding->at.site);
    if (finding->your_code.function == HP_NONE)
        hp_json_null(j, "your_code");
    else
        write_function_cost(j, "your_code", d, &finding->your_code);
    hp_json_array(j, "advice");
    HP_EACH (advice, finding->advice)
        write_advice(j, p, advice);
    hp_json_array_end(j);
    hp_json_object_end(j);
}

static void write_functions(struct hp_json *j, const struct hp_view *view,
                            const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    hp_ids sorted = hp_sorted_functions(p, view->sort);
    hp_json_lines(j, view, p, HP_JSON_ROWS);
    hp_json_number(j, "no_frame", hp_value(p, hp_frameless(p).empty));
    hp_json_number(j, "function_count", (double)sorted.len);
    hp_json_array(j, "functions");
    for (size_t i = 0; i < hp_rows_shown(view, sorted.len, HP_JSON_ROWS); i++) {
        const struct hp_function *function = &p->functions.at[sorted.at[i]];
        hp_json_object(j, NULL);
        hp_json_identity(j, p, sorted.at[i]);
        hp_json_bool(j, "yours", d->context.yours[sorted.at[i]]);
        hp_json_string(j, "category", d->category_of[sorted.at[i]]);
        hp_json_number(j, "self", hp_value(p, function->self));
        hp_json_number(j, "total", hp_value(p, hp_total_of(p, sorted.at[i])));
        hp_json_number(j, "calls", function->calls);
        hp_json_number(j, "primitive_calls", function->primitive_calls);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    free(sorted.at);
}

static void write_profile(struct hp_json *j, const struct hp_view *view,
                          const struct hp_analysis *analysis, const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    hp_json_object(j, NULL);
    hp_json_string(j, "unit", p->measure.unit);
    hp_json_string(j, "event", p->measure.event);
    hp_json_string(j, "method", hp_method_name(p->measure.method));
    hp_json_string(j, "evidence", hp_evidence_name(p->measure.evidence));
    hp_json_number(j, "total", hp_value(p, p->total));
    hp_json_number(j, "samples", p->samples);
    char *verdict = hp_verdict_sentence(analysis, d);
    hp_json_string(j, "verdict", verdict);
    free(verdict);
    hp_json_array(j, "findings");
    for (size_t i = 0; i < hp_rows_shown(view, d->findings.len, HP_JSON_ROWS); i++)
        write_finding(j, d, &d->findings.at[i]);
    hp_json_array_end(j);
    hp_json_array(j, "categories");
    HP_EACH (category, d->categories) {
        hp_json_object(j, NULL);
        hp_json_category(j, view, d, category);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    write_named_costs(j, "commands", view, p, &d->commands);
    write_named_costs(j, "modules", view, p, &d->modules);
    hp_json_requests(j, view, d);
    write_functions(j, view, d);
    if (view->stacks && p->measure.evidence == HP_STACKS)
        hp_json_stacks(j, d);
    hp_json_object_end(j);
}

static void write_native(struct hp_json *j, const struct hp_view *view, const struct hp_profile *p,
                         const hp_native_shares *shares) {
    hp_json_array(j, "native");
    for (size_t i = 0; i < hp_rows_shown(view, shares->len, HP_JSON_ROWS); i++) {
        hp_json_object(j, NULL);
        hp_json_str(j, "name", hp_name_of(p, shares->at[i].function));
        text_or_null(j, "module", hp_module_of(p, shares->at[i].function));
        hp_json_number(j, "share", shares->at[i].fraction);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

static void write_combined(struct hp_json *j, const struct hp_view *view,
                           const struct hp_analysis *analysis, const struct hp_combined *row) {
    hp_json_object(j, NULL);
    hp_json_string(j, "category", row->in_python->name);
    hp_json_array(j, "shares");
    HP_EACH (d, analysis->diagnoses) {
        const struct hp_category *category = hp_category_named(d, row->in_python->name);
        double share = category ? hp_share(d->profile, category->set.cost.value) : NAN;
        hp_json_number(j, NULL, share);
    }
    hp_json_array_end(j);
    write_native(j, view, row->native->profile, &row->shares);
    hp_json_array(j, "builtins");
    HP_EACH (builtin, row->builtins) {
        hp_json_object(j, NULL);
        hp_json_str(j, "name", hp_name_of(row->python->profile, builtin->function));
        write_native(j, view, row->native->profile, &builtin->native);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_object_end(j);
}

static void write_inputs(struct hp_json *j, const struct hp_loaded *loaded) {
    hp_json_array(j, "inputs");
    HP_EACH (input, loaded->inputs) {
        hp_json_object(j, NULL);
        hp_json_string(j, "path", input->path);
        hp_json_string(j, "format", input->format);
        hp_json_string(j, "loader", input->loader);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

void hp_json_warnings(struct hp_json *j, const hp_warnings *warnings) {
    hp_json_array(j, "warnings");
    HP_EACH (warning, *warnings) {
        hp_json_object(j, NULL);
        hp_json_string(j, "id", warning->id);
        hp_json_string(j, "message", warning->message);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

void hp_json_report(struct hp_json *j, const char *key, const struct hp_view *view,
                    const struct hp_analysis *analysis) {
    hp_json_object(j, key);
    hp_json_number(j, "schema", 1);
    write_inputs(j, analysis->loaded);
    hp_json_array(j, "profiles");
    HP_EACH (d, analysis->diagnoses)
        write_profile(j, view, analysis, d);
    hp_json_array_end(j);
    hp_json_counted_sites(j, view, analysis);
    hp_json_array(j, "combined");
    HP_EACH (row, analysis->combined)
        write_combined(j, view, analysis, row);
    hp_json_array_end(j);
    hp_json_warnings(j, &analysis->warnings);
    hp_json_object_end(j);
}
