#include "report/page/graph.h"

#include "export/edges.h"
#include "export/flame.h"
#include "report/sections.h"
#include "words/phrase.h"

/* What keeps a page quick to open and small enough to send; tests/bench/bench_page.py times it. */
enum { MOST_BOXES = 8000, MOST_FUNCTIONS = 10000, MOST_EDGES = 40000 };

/* A function's merged view is made of recorded boxes, however thin; estimated ones are not used. */
enum { MOST_RECORDED_BOXES = 30000 };

enum box_flag { PLAIN, FOLDED, REST };

struct page_graph {
    struct hp_json *j;
    const struct hp_profile *p;
    struct hp_stacks stacks;
    bool boxes_pruned;
    hp_ids listed;
    uint32_t *index_of; /* by function: its place in `listed`, or HP_NONE */
};

static uint32_t list_function(struct page_graph *g, hp_function_id f) {
    if (g->index_of[f] == HP_NONE) {
        g->index_of[f] = (uint32_t)g->listed.len;
        HP_PUSH(g->listed, f);
    }
    return g->index_of[f];
}

static void write_box(struct page_graph *g, const struct hp_box *box) {
    const struct hp_profile *p = g->stacks.profile;
    const struct hp_frame *frame = box->frame == HP_NONE ? NULL : &p->frames.at[box->frame];
    bool is_function = frame && hp_is_function(p, frame->function);
    struct hp_json *j = g->j;
    hp_json_array(j, NULL);
    hp_json_number(j, NULL, box->depth ? (double)box->parent : -1);
    hp_json_number(j, NULL,
                   is_function ? (double)list_function(g, hp_original(&g->stacks, frame->function))
                               : -1);
    hp_json_number(j, NULL, box->total);
    hp_json_number(j, NULL, box->self);
    hp_json_number(j, NULL, box->others ? REST : box->folded ? FOLDED : PLAIN);
    if (box->others)
        hp_json_string(j, NULL, hp_phrase("other (%s)", hp_count(box->others).at).at);
    else if (frame && (frame->step || !is_function))
        hp_json_string(
            j, NULL,
            hp_fit(is_function ? hp_string(p, frame->step) : hp_name_of(p, frame->function), 200)
                .at);
    hp_json_array_end(j);
}

/* Returns whether any recursion was folded. */
static bool write_flame(struct page_graph *g, const char *key, bool fold, size_t most) {
    hp_boxes boxes = hp_flame_of(&g->stacks, fold, most);
    bool folded = false;
    hp_json_array(g->j, key);
    HP_EACH (box, boxes) {
        write_box(g, box);
        folded = folded || box->folded;
        g->boxes_pruned = g->boxes_pruned || box->others;
    }
    hp_json_array_end(g->j);
    free(boxes.at);
    return folded;
}

static void write_flames(struct page_graph *g, bool whole) {
    if (!g->stacks.profile)
        return;
    size_t most = whole ? 0 : hp_stacks_estimated(&g->stacks) ? MOST_BOXES : MOST_RECORDED_BOXES;
    hp_json_string(g->j, "caveat", hp_stacks_caveat(&g->stacks));
    hp_json_bool(g->j, "estimated", hp_stacks_estimated(&g->stacks));
    if (write_flame(g, "boxes", hp_stacks_can_fold(&g->stacks), most))
        write_flame(g, "unfolded", false, most);
    hp_json_bool(g->j, "boxes_pruned", g->boxes_pruned);
}

/* The costliest by own cost and by total, in turn. */
static void list_costliest(struct page_graph *g, size_t most) {
    hp_ids by_self = hp_sorted_functions(g->p, HP_BY_SELF);
    hp_ids by_total = hp_sorted_functions(g->p, HP_BY_TOTAL);
    for (size_t i = 0; i < by_self.len && (!most || g->listed.len < most); i++) {
        list_function(g, by_self.at[i]);
        list_function(g, by_total.at[i]);
    }
    hp_weight unlisted = 0;
    HP_EACH (f, by_self)
        unlisted += g->index_of[*f] == HP_NONE ? g->p->functions.at[*f].self : 0;
    hp_json_number(g->j, "unlisted", (double)(by_self.len - g->listed.len));
    hp_json_number(g->j, "unlisted_self", unlisted);
    free(by_self.at);
    free(by_total.at);
}

static void write_functions(struct page_graph *g, const hp_weight *changes) {
    struct hp_json *j = g->j;
    const struct hp_profile *p = g->p;
    struct hp_interner texts = {0};
    hp_json_array(j, "functions");
    HP_EACH (f, g->listed) {
        const struct hp_function *function = &p->functions.at[*f];
        const char *category = g->stacks.diagnosis->category_of[*f];
        struct hp_phrase name = hp_short_name(p, *f), place = hp_location(p, *f, 0);
        struct hp_str fields[] = {hp_str(name.at),
                                  hp_str(place.at),
                                  hp_name_of(p, *f),
                                  hp_file_of(p, *f).len ? hp_file_of(p, *f) : hp_module_of(p, *f),
                                  hp_str(hp_kind_name(function->key.kind)),
                                  hp_str(category ? category : "")};
        double numbers[] = {hp_line_of(p, *f),
                            function->scaled,
                            function->self,
                            hp_total_of(p, *f),
                            function->calls,
                            function->primitive_calls,
                            changes ? changes[*f] : 0,
                            g->stacks.diagnosis->context.yours[*f]};
        hp_json_array(j, NULL);
        for (size_t i = 0; i < HP_COUNT(fields); i++)
            hp_json_number(j, NULL, hp_intern(&texts, fields[i]));
        for (size_t i = 0; i < HP_COUNT(numbers); i++)
            hp_json_number(j, NULL, numbers[i]);
        hp_json_array_end(j);
    }
    hp_json_array_end(j);
    hp_json_array(j, "texts");
    HP_EACH (text, texts.strings)
        hp_json_str(j, NULL, *text);
    hp_json_array_end(j);
    hp_interner_free(&texts);
}

static void write_edges(struct page_graph *g, size_t most) {
    hp_edges edges = hp_heaviest_edges(g->p, g->index_of);
    size_t count = most && most < edges.len ? most : edges.len;
    hp_json_bool(g->j, "edges_pruned", count < g->p->edges.len);
    hp_json_array(g->j, "edges");
    for (const struct hp_edge *edge = edges.at; count--; edge++) {
        hp_json_array(g->j, NULL);
        hp_json_number(g->j, NULL, g->index_of[edge->caller]);
        hp_json_number(g->j, NULL, g->index_of[edge->callee]);
        hp_json_number(g->j, NULL, edge->total);
        hp_json_number(g->j, NULL, edge->calls);
        hp_json_array_end(g->j);
    }
    hp_json_array_end(g->j);
    free(edges.at);
}

void hp_page_graph(struct hp_json *j, const struct hp_diagnosis *d, const hp_weight *changes,
                   bool whole) {
    const struct hp_profile *p = d->profile;
    struct page_graph g = {j, p, hp_stacks_of(d), .index_of = hp_new_ids(p->functions.len)};
    hp_json_string(j, "unit", p->measure.unit);
    hp_json_string(j, "event", p->measure.event);
    hp_json_string(j, "method", hp_method_name(p->measure.method));
    hp_json_string(j, "evidence", hp_evidence_name(p->measure.evidence));
    hp_json_number(j, "total", p->total);
    hp_json_number(j, "samples", p->samples);
    hp_json_string(j, "own_certainty", hp_certainty_name(hp_column_certainty(p, HP_BY_SELF)));
    hp_json_string(j, "total_certainty", hp_certainty_name(hp_column_certainty(p, HP_BY_TOTAL)));
    hp_json_object(j, "colors");
    HP_EACH (category, d->categories)
        hp_json_string(j, category->name,
                       hp_phrase("#%06x", hp_category_color(d, category->name, 1)).at);
    hp_json_object_end(j);
    write_flames(&g, whole);
    list_costliest(&g, whole ? 0 : MOST_FUNCTIONS);
    write_functions(&g, changes);
    write_edges(&g, whole ? 0 : MOST_EDGES);
    hp_stacks_free(&g.stacks);
    free(g.listed.at);
    free(g.index_of);
}
