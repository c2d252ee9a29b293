#include "report/page/page.h"

#include "base/asset.h"
#include "export/names.h"
#include "report/json.h"
#include "report/page/graph.h"
#include "report/page/plain.h"
#include "report/sections.h"
#include "report/verdict.h"

/* Rows in each of the report's own lists, unless --limit says otherwise. */
enum { USUAL_ROWS = 12, USUAL_CHANGES = 500, USUAL_PATHS = 5000 };

/* The template is written in order; `rest` is what has not been yet. */
struct page {
    struct hp_json json;
    struct hp_str rest;
};

static void write_up_to(struct page *page, const char *mark) {
    struct hp_str head = hp_str_head(page->rest, (size_t)hp_str_find(page->rest, mark));
    fwrite(head.at, 1, head.len, page->json.out);
    page->rest = hp_str_from(page->rest, head.len + strlen(mark));
}

/* Fills each {{asset FILE}} of the template, up to `mark` or the end. */
static void write_assets_up_to(struct page *page, const char *mark) {
    while ((size_t)hp_str_find(page->rest, "{{asset ") < (size_t)hp_str_find(page->rest, mark)) {
        write_up_to(page, "{{asset ");
        struct hp_str name = hp_str_field(&page->rest, '}');
        char *path = hp_format("report/page/viewer/%.*s", HP_STR_ARG(name));
        fputs(hp_asset(path).at, page->json.out);
        hp_str_skip(&page->rest, "}");
        free(path);
    }
    write_up_to(page, mark);
}

static void write_filters(struct hp_json *j, const char *option, const hp_names *patterns) {
    HP_EACH (pattern, *patterns)
        hp_json_string(j, NULL, hp_phrase("--%s %s", option, hp_fit(hp_str(*pattern), 80).at).at);
}

/* What a page opens with. */
struct opening {
    struct hp_phrase title;
    const char *verdict;
    const struct hp_diagnosis *findings; /* whose findings follow it; or NULL */
    const struct hp_filter *filter;      /* or NULL */
};

/* Leaves the data's object open. */
static struct page begin_page(FILE *out, const struct opening *opening) {
    struct page page = {{.out = out}, hp_asset("report/page/viewer/page.html")};
    write_up_to(&page, "{{title}}");
    hp_write_markup(out, hp_str(opening->title.at));
    write_assets_up_to(&page, "{{plain}}");
    hp_page_plain(out, opening->verdict, opening->findings);
    write_up_to(&page, "{{data}}");
    hp_json_object(&page.json, NULL);
    hp_json_string(&page.json, "version", HP_VERSION);
    hp_json_string(&page.json, "title", opening->title.at);
    hp_json_string(&page.json, "verdict", opening->verdict);
    hp_json_array(&page.json, "filters");
    if (opening->filter) {
        write_filters(&page.json, "comm", &opening->filter->commands);
        write_filters(&page.json, "request", &opening->filter->requests);
        write_filters(&page.json, "focus", &opening->filter->focus);
        write_filters(&page.json, "ignore", &opening->filter->ignore);
    }
    hp_json_array_end(&page.json);
    return page;
}

static void end_page(struct page *page) {
    hp_json_object_end(&page->json);
    write_assets_up_to(page, "{{end}}");
}

static struct hp_view with_rows(const struct hp_view *view, long usual) {
    struct hp_view limited = *view;
    limited.limit = view->limit < 0 ? usual : view->limit;
    return limited;
}

/* The joined graph has no part of the report, and goes with its Python profile's. */
static const struct hp_diagnosis *summary_of(const struct hp_analysis *analysis,
                                             const struct hp_diagnosis *d) {
    if (d != analysis->joined)
        return d;
    return analysis->combined.len ? analysis->combined.at[0].python : analysis->diagnoses.at;
}

static void write_graph(struct hp_json *j, const struct hp_view *view,
                        const struct hp_analysis *analysis, const struct hp_diagnosis *d,
                        const hp_weight *changes) {
    const struct hp_diagnosis *summary = summary_of(analysis, d);
    hp_json_object(j, NULL);
    hp_json_number(j, "profile", (double)(summary - analysis->diagnoses.at));
    hp_json_bool(j, "joined", d == analysis->joined);
    const struct hp_category *leading = hp_leading_category(summary);
    hp_json_string(j, "leading", leading ? leading->name : NULL);
    hp_page_graph(j, d, changes, view->limit == 0);
    hp_json_object_end(j);
}

/* The report with a graph for each profile. It opens on that of `first`. */
static struct page begin_report(const struct hp_view *view, const struct hp_analysis *analysis,
                                const struct hp_diagnosis *first, struct opening opening) {
    opening.title = hp_name_inputs(analysis->loaded);
    opening.filter = analysis->filter;
    struct page page = begin_page(view->out, &opening);
    struct hp_view rows = with_rows(view, USUAL_ROWS);
    hp_json_report(&page.json, "report", &rows, analysis);
    hp_json_number(&page.json, "first",
                   first == analysis->joined
                       ? 0
                       : (double)(first - analysis->diagnoses.at + (analysis->joined != NULL)));
    hp_json_array(&page.json, "graphs");
    if (analysis->joined)
        write_graph(&page.json, view, analysis, analysis->joined, NULL);
    HP_EACH (d, analysis->diagnoses)
        write_graph(&page.json, view, analysis, d, NULL);
    hp_json_array_end(&page.json);
    return page;
}

void hp_page_report(const struct hp_view *view, const struct hp_analysis *analysis) {
    const struct hp_diagnosis *first = hp_main_diagnosis(analysis);
    const struct hp_diagnosis *summary = summary_of(analysis, first);
    char *verdict = hp_verdict_sentence(analysis, summary);
    struct page page = begin_report(view, analysis, first,
                                    (struct opening){.verdict = verdict, .findings = summary});
    end_page(&page);
    free(verdict);
}

/* The pickles share the page's room for paths. */
static long rows_for_each(const hp_inspections *pickles) {
    long count = 0;
    HP_EACH (pickle, *pickles)
        HP_EACH (value, pickle->store->values)
            count += value->anatomy != NULL;
    return count && USUAL_PATHS / count > HP_JSON_ROWS ? USUAL_PATHS / count : HP_JSON_ROWS;
}

void hp_page_pickles(const struct hp_view *view, const struct hp_analysis *analysis,
                     const hp_inspections *pickles) {
    const struct hp_diagnosis *first = analysis->diagnoses.at;
    HP_EACH (d, analysis->diagnoses)
        first = d->profile->measure.method == HP_STORED ? d : first;
    char *headline = hp_pickle_headline(pickles->at);
    struct page page = begin_report(view, analysis, first, (struct opening){.verdict = headline});
    struct hp_view rows = with_rows(view, rows_for_each(pickles));
    hp_json_array(&page.json, "inspected");
    hp_json_pickles(&page.json, &rows, pickles, analysis->loaded);
    hp_json_array_end(&page.json);
    end_page(&page);
    free(headline);
}

void hp_page_explanation(const struct hp_view *view, const struct hp_explanation *e,
                         const char *sentence) {
    struct page page =
        begin_report(view, e->analysis, e->diagnosis, (struct opening){.verdict = sentence});
    struct hp_view rows = with_rows(view, USUAL_ROWS);
    hp_json_object(&page.json, "explanation");
    hp_json_explanation(&page.json, &rows, e);
    hp_json_object_end(&page.json);
    end_page(&page);
}

static void write_side(struct hp_json *j, const struct hp_view *view, const struct hp_diff *diff,
                       int side) {
    const struct hp_diagnosis *d = diff->side[side];
    hp_weight *changes = HP_NEW(hp_weight, d->profile->functions.len);
    HP_EACH (change, diff->functions)
        if (change->function[side] != HP_NONE)
            changes[change->function[side]] = change->delta;
    write_graph(j, view, diff->analysis[side], d, changes);
    free(changes);
}

void hp_page_diff(const struct hp_view *view, const struct hp_diff *diff) {
    struct hp_phrase before = hp_name_inputs(diff->analysis[HP_BEFORE]->loaded);
    struct hp_phrase after = hp_name_inputs(diff->analysis[HP_AFTER]->loaded);
    struct hp_view rows = with_rows(view, USUAL_CHANGES);
    char *verdict = hp_diff_sentence(diff);
    struct opening opening = {hp_phrase("%s \u2192 %s", before.at, after.at), verdict,
                              .filter = diff->analysis[HP_AFTER]->filter};
    struct page page = begin_page(view->out, &opening);
    free(verdict);
    hp_json_diff(&page.json, "diff", &rows, diff);
    hp_changes replaced = hp_replaced_functions(diff);
    hp_json_changes(&page.json, "replaced", &rows, diff, &replaced);
    free(replaced.at);
    hp_json_array(&page.json, "graphs");
    write_side(&page.json, view, diff, HP_BEFORE);
    write_side(&page.json, view, diff, HP_AFTER);
    hp_json_array_end(&page.json);
    end_page(&page);
}
