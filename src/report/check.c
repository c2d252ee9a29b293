/* The result of `check`, in every format. */
#include "report/csv.h"
#include "report/json.h"
#include "report/page/page.h"
#include "report/report.h"
#include "report/requests/requests.h"
#include "report/sections.h"

static const char *const results[] = {"holds", "undecided", "exceeded"};

static const char *terms_of(const struct hp_outcome *outcome) {
    if (outcome->counted && outcome->budget->quantity != HP_RELATIVE)
        return outcome->tally.name;
    static const char *const terms[] = {"share", NULL, "calls", "ratio"};
    const char *name = terms[outcome->budget->quantity];
    return name ? name : outcome->profile->measure.unit;
}

static struct hp_phrase number_of(const struct hp_outcome *outcome, double number) {
    const struct hp_budget *budget = outcome->budget;
    const struct hp_profile *p = outcome->profile;
    const char *sign = budget->growth && number >= 0 ? "+" : "";
    if (isinf(number))
        return hp_phrase(budget->quantity == HP_RELATIVE ? "up from nothing" : "unknown");
    if (outcome->counted && budget->quantity != HP_RELATIVE)
        return hp_phrase("%s%s", sign, hp_tally_in_words(outcome->tally, number).at);
    if (budget->quantity == HP_CALLS)
        return hp_phrase("%s%s calls", sign, hp_count(number).at);
    if (budget->quantity == HP_AMOUNT)
        return hp_phrase("%s%s", sign, hp_amount(p, number / hp_value(p, 1)).at);
    return hp_phrase("%s%.1f%s", sign, number * 100,
                     budget->growth && budget->quantity == HP_SHARE ? " points" : "%");
}

static struct hp_phrase span_in_words(const struct hp_outcome *outcome) {
    struct hp_phrase low = number_of(outcome, outcome->measured.low);
    struct hp_phrase high = number_of(outcome, outcome->measured.high);
    if (strcmp(low.at, high.at) == 0)
        return outcome->profile->traits & HP_ESTIMATED ? hp_phrase("roughly %s", low.at) : low;
    if (outcome->measured.low == -INFINITY)
        return isinf(outcome->measured.high) ? low : hp_phrase("at most %s", high.at);
    if (outcome->budget->quantity == HP_SHARE) /* rounded down, so that it stays a bound */
        low = number_of(outcome, floor(outcome->measured.low * 1000 + 1e-6) / 1000);
    return isinf(outcome->measured.high) ? hp_phrase("at least %s", low.at)
                                         : hp_phrase("%s to %s", low.at, high.at);
}

struct hp_phrase hp_measured_in_words(const struct hp_outcome *outcome) {
    if (!outcome->request)
        return span_in_words(outcome);
    struct hp_phrase name = hp_fit(outcome->request->name, 200);
    return outcome->is_new ? hp_phrase("%s is in no baseline", name.at)
                           : hp_phrase("%s for each %s", span_in_words(outcome).at, name.at);
}

static void json_function(struct hp_json *j, const char *key, const struct hp_profile *p,
                          hp_function_id f) {
    if (f == HP_NONE) {
        hp_json_null(j, key);
        return;
    }
    hp_json_object(j, key);
    hp_json_identity(j, p, f);
    hp_json_object_end(j);
}

static void write_json(const struct hp_view *view, const struct hp_analysis *analysis,
                       const hp_outcomes *outcomes, size_t exceeded) {
    struct hp_json j = hp_json_begin(view);
    hp_json_bool(&j, "ok", !exceeded);
    hp_json_array(&j, "budgets");
    HP_EACH (outcome, *outcomes) {
        hp_json_object(&j, NULL);
        hp_json_string(&j, "budget", outcome->budget->text);
        hp_json_string(&j, "name", outcome->budget->what);
        hp_json_string(&j, "result", results[outcome->result]);
        hp_json_string(&j, "unit", terms_of(outcome));
        hp_json_bool(&j, "growth", outcome->budget->growth);
        hp_json_number(&j, "limit", outcome->budget->limit);
        hp_json_number(&j, "value", outcome->measured.value);
        hp_json_number(&j, "low", outcome->measured.low);
        hp_json_number(&j, "high", outcome->measured.high);
        json_function(&j, "blame", outcome->profile, outcome->caller);
        json_function(&j, "origin", outcome->profile, outcome->origin);
        if (outcome->request)
            hp_json_str(&j, "request", outcome->request->name);
        if (outcome->site)
            hp_json_counted_site(&j, "site", outcome->diagnosis, outcome->request, outcome->site);
        if (outcome->why)
            hp_json_string(&j, "why", outcome->why);
        hp_json_object_end(&j);
    }
    hp_json_array_end(&j);
    hp_json_warnings(&j, &analysis->warnings);
    hp_json_end(&j);
}

static void write_csv(const struct hp_view *view, const hp_outcomes *outcomes) {
    bool by_request = false;
    HP_EACH (outcome, *outcomes)
        by_request = by_request || outcome->request;
    struct hp_table table =
        hp_table_new(view, by_request ? "lllrrrr" HP_CSV_IDENTITY "l" : "lllrrrr" HP_CSV_IDENTITY);
    hp_cells(&table, "budget", "result", "unit", "limit", "value", "low", "high", "caller", "file",
             "line", "module", by_request ? "request" : NULL, NULL);
    HP_EACH (outcome, *outcomes) {
        hp_cells(&table, outcome->budget->text, results[outcome->result], terms_of(outcome), NULL);
        hp_number_cell(&table, outcome->budget->limit);
        hp_number_cell(&table, outcome->measured.value);
        hp_number_cell(&table, outcome->measured.low);
        hp_number_cell(&table, outcome->measured.high);
        hp_csv_identity(&table, outcome->profile, outcome->caller);
        if (by_request)
            hp_cell(&table, outcome->request ? hp_fit(outcome->request->name, 200).at : "");
    }
    hp_table_end(&table);
}

/* They may be those of a framework that has no hook. */
static void write_unlimited(const struct hp_view *view, const struct hp_outcome *outcome) {
    const struct hp_counts *counts = &outcome->profile->counts;
    double outside = 0;
    HP_EACH (row, counts->calls)
        if (!hp_counts_text(counts, row->key.path).len &&
            hp_tally_has(outcome->tally, hp_counts_text(counts, row->key.operation)))
            outside += outcome->tally.in_bytes ? row->sum.bytes : row->sum.calls;
    if (outcome->budget->growth || outside <= outcome->budget->limit)
        return;
    hp_blank_line(view);
    hp_paragraph(view, HP_PLAIN, "%s does not limit the %s outside requests.",
                 outcome->budget->text, hp_tally_in_words(outcome->tally, outside).at);
}

static void write_culprits(const struct hp_view *view, const struct hp_outcome *outcome) {
    const struct hp_profile *p = outcome->profile;
    if (outcome->result == HP_HOLDS && outcome->request)
        write_unlimited(view, outcome);
    if (outcome->result == HP_EXCEEDED && outcome->site &&
        !(outcome->request && hp_only_wraps(outcome->request))) {
        const struct hp_request *r = outcome->request;
        double amount = hp_tally_at(outcome->site, outcome->tally) / (r ? r->count : 1);
        hp_blank_line(view);
        hp_paragraph(view, HP_PLAIN, "%s: %s%s%s, from %s.", outcome->budget->text,
                     hp_tally_in_words(outcome->tally, amount).at, r ? " for each " : "",
                     r ? hp_fit(r->name, 200).at : "", hp_counted_site_title(outcome->site).at);
    }
    if (outcome->result != HP_EXCEEDED || outcome->caller == HP_NONE)
        return;
    bool indirect = outcome->origin != HP_NONE && outcome->origin != outcome->caller;
    hp_blank_line(view);
    hp_paragraph(view, HP_PLAIN, "%s: the costliest %s is %s%s%s.", outcome->budget->text,
                 p->measure.method == HP_STORED ? "holder" : "caller",
                 hp_title(p, outcome->caller, 0).at, indirect ? "; in your code, " : "",
                 indirect ? hp_title(p, outcome->origin, 0).at : "");
}

/* One missed hook can leave every test of a suite undecided. */
enum { UNDECIDED_ROWS = 10 };

static void write_table(const struct hp_view *view, const hp_outcomes *outcomes, bool several) {
    struct hp_table table = hp_table_new(view, "lnll");
    hp_cells(&table, "result", "budget", "measured", several ? "in" : "", NULL);
    size_t undecided = 0; /* so far, of this budget */
    HP_EACH (outcome, *outcomes) {
        const struct hp_measure *measure = &outcome->profile->measure;
        undecided += outcome->why != NULL;
        size_t hidden = undecided - hp_rows_shown(view, undecided, UNDECIDED_ROWS);
        if (!hidden)
            hp_cells(&table, results[outcome->result], outcome->budget->text,
                     hp_measured_in_words(outcome).at,
                     several ? hp_phrase("%s %s", hp_method_name(measure->method), measure->unit).at
                             : "",
                     NULL);
        if (outcome + 1 < outcomes->at + outcomes->len && outcome[1].budget == outcome->budget)
            continue;
        if (hidden)
            hp_cells(&table, results[HP_UNDECIDED], outcome->budget->text,
                     hp_phrase("and %s more", hp_count((double)hidden).at).at, "", NULL);
        undecided = 0;
    }
    hp_blank_line(view);
    hp_table_end(&table);
}

static void write_document(const struct hp_view *view, const struct hp_analysis *analysis,
                           const hp_outcomes *outcomes, const size_t counts[3]) {
    if (counts[HP_EXCEEDED])
        hp_paragraph(view, HP_STRONG, "Over budget: %zu of %zu.", counts[HP_EXCEEDED],
                     counts[HP_EXCEEDED] + counts[HP_UNDECIDED] + counts[HP_HOLDS]);
    else if (counts[HP_UNDECIDED])
        hp_paragraph(view, HP_STRONG, "No budget is shown to be exceeded; %zu undecided.",
                     counts[HP_UNDECIDED]);
    else
        hp_paragraph(view, HP_STRONG, "Within budget.");
    write_table(view, outcomes, analysis->diagnoses.len > 1);
    HP_EACH (outcome, *outcomes) {
        write_culprits(view, outcome);
        if (outcome->why && !outcome->is_new && !hp_repeats_reason(outcomes, outcome)) {
            hp_blank_line(view);
            hp_paragraph(view, HP_PLAIN, "%s is undecided%s%s, since %s.", outcome->budget->text,
                         outcome->request ? " for " : "",
                         outcome->request ? hp_fit(outcome->request->name, 200).at : "",
                         outcome->why);
        }
    }
    hp_write_warnings(view, &analysis->warnings);
}

void hp_write_check(const struct hp_view *view, const struct hp_analysis *analysis,
                    const hp_outcomes *outcomes) {
    /* A budget has an outcome for each profile, and counts once, by the worst. */
    size_t counts[3] = {0};
    for (size_t i = 0; i < outcomes->len;) {
        const struct hp_budget *budget = outcomes->at[i].budget;
        enum hp_result worst = HP_HOLDS;
        for (; i < outcomes->len && outcomes->at[i].budget == budget; i++)
            worst = outcomes->at[i].result > worst ? outcomes->at[i].result : worst;
        counts[worst]++;
    }
    if (view->format == HP_JSON)
        write_json(view, analysis, outcomes, counts[HP_EXCEEDED]);
    else if (view->format == HP_CSV)
        write_csv(view, outcomes);
    else if (view->format == HP_HTML)
        hp_page_report(view, analysis);
    else
        write_document(view, analysis, outcomes, counts);
}
