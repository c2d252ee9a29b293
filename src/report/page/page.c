#include "report/page/page.h"

#include "base/asset.h"
#include "export/names.h"
#include "report/json.h"
#include "report/page/graph.h"
#include "report/sections.h"
#include "report/verdict.h"

/* Rows in each of the report's own lists, unless --limit says otherwise. */
enum { USUAL_ROWS = 12, USUAL_CHANGES = 500 };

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

/* Takes over the verdict. Leaves the data's object open. */
static struct page begin_page(FILE *out, struct hp_phrase title, char *verdict) {
    struct page page = {{.out = out}, hp_asset("report/page/viewer/page.html")};
    write_up_to(&page, "{{title}}");
    hp_write_markup(out, hp_str(title.at));
    write_assets_up_to(&page, "{{verdict}}");
    hp_write_markup(out, hp_str(verdict));
    write_up_to(&page, "{{data}}");
    hp_json_object(&page.json, NULL);
    hp_json_string(&page.json, "version", HP_VERSION);
    hp_json_string(&page.json, "title", title.at);
    hp_json_string(&page.json, "verdict", verdict);
    free(verdict);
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

/* `summary` is the diagnosis whose part of the report goes with the graph. */
static void write_graph(struct hp_json *j, const struct hp_view *view,
                        const struct hp_analysis *analysis, const struct hp_diagnosis *d,
                        const struct hp_diagnosis *summary, const hp_weight *changes) {
    hp_json_object(j, NULL);
    hp_json_number(j, "profile", (double)(summary - analysis->diagnoses.at));
    hp_json_bool(j, "joined", d == analysis->joined);
    hp_page_graph(j, d, changes, view->limit == 0);
    hp_json_object_end(j);
}

static void write_findings(struct hp_json *j, const hp_inspections *pickles) {
    hp_json_array(j, "findings");
    HP_EACH (pickle, *pickles) {
        HP_EACH (finding, pickle->anatomy->findings) {
            char *message = hp_finding_message(pickle->anatomy, finding);
            hp_json_object(j, NULL);
            hp_json_string(j, "pickle", pickles->len > 1 ? pickle->path : NULL);
            hp_json_string(j, "id", hp_finding_id(finding->kind));
            hp_json_string(j, "message", message);
            hp_json_number(j, "saves_bytes", (double)finding->saves_bytes);
            hp_json_object_end(j);
            free(message);
        }
    }
    hp_json_array_end(j);
}

void hp_page_pickles(const struct hp_view *view, const struct hp_analysis *analysis,
                     const hp_inspections *pickles) {
    const struct hp_diagnosis *first = analysis->diagnoses.at;
    if (analysis->joined && analysis->combined.len)
        first = analysis->combined.at[0].python;
    struct hp_view rows = with_rows(view, USUAL_ROWS);
    struct page page = begin_page(view->out, hp_name_inputs(analysis->loaded),
                                  hp_verdict_sentence(analysis, first));
    hp_json_report(&page.json, "report", &rows, analysis);
    hp_json_array(&page.json, "graphs");
    if (analysis->joined)
        write_graph(&page.json, view, analysis, analysis->joined, first, NULL);
    HP_EACH (d, analysis->diagnoses)
        write_graph(&page.json, view, analysis, d, d, NULL);
    hp_json_array_end(&page.json);
    write_findings(&page.json, pickles);
    end_page(&page);
}

void hp_page_report(const struct hp_view *view, const struct hp_analysis *analysis) {
    hp_page_pickles(view, analysis, &(hp_inspections){0});
}

static void write_side(struct hp_json *j, const struct hp_view *view, const struct hp_diff *diff,
                       int side) {
    const struct hp_diagnosis *d = diff->side[side];
    hp_weight *changes = HP_NEW(hp_weight, d->profile->functions.len);
    HP_EACH (change, diff->functions)
        if (change->function[side] != HP_NONE)
            changes[change->function[side]] = change->delta;
    write_graph(j, view, diff->analysis[side], d,
                d == diff->analysis[side]->joined ? diff->analysis[side]->diagnoses.at : d,
                changes);
    free(changes);
}

void hp_page_diff(const struct hp_view *view, const struct hp_diff *diff) {
    struct hp_phrase before = hp_name_inputs(diff->analysis[HP_BEFORE]->loaded);
    struct hp_phrase after = hp_name_inputs(diff->analysis[HP_AFTER]->loaded);
    struct hp_view rows = with_rows(view, USUAL_CHANGES);
    struct page page = begin_page(view->out, hp_phrase("%s \u2192 %s", before.at, after.at),
                                  hp_diff_sentence(diff));
    hp_json_diff(&page.json, "diff", &rows, diff);
    hp_json_array(&page.json, "graphs");
    write_side(&page.json, view, diff, HP_BEFORE);
    write_side(&page.json, view, diff, HP_AFTER);
    hp_json_array_end(&page.json);
    end_page(&page);
}
