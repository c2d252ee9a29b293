/* The costliest functions and the calls between them, for Graphviz. */
#include "export/edges.h"
#include "export/export.h"
#include "export/flame.h"
#include "model/marks.h"
#include "model/rank.h"
#include "words/phrase.h"

enum { USUAL_NODES = 50, EDGES_PER_NODE = 3, NAME_WIDTH = 48 };

/* In a quoted label Graphviz still acts on backslashes and on entities. */
static void write_line(FILE *out, struct hp_phrase line) {
    if (!line.at[0])
        return;
    for (const char *c = line.at; *c; c++)
        if (*c == '&')
            fputs("&amp;", out);
        else
            fprintf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    fputs("\\n", out);
}

static const char *qualifier(const struct hp_profile *p, hp_function_id f) {
    return p->functions.at[f].scaled ? "about " : !hp_evidence(p)->shows_all ? "at least " : "";
}

static void write_node(const struct hp_exporting *e, hp_function_id f) {
    const struct hp_profile *p = e->diagnosis->profile;
    const struct hp_function *function = &p->functions.at[f];
    const char *category = e->diagnosis->category_of[f];
    fprintf(e->out, "  f%u [label=\"", f);
    write_line(e->out, hp_phrase("%s%s", hp_fit(hp_str(hp_short_name(p, f).at), NAME_WIDTH).at,
                                 function->scaled ? HP_MARK_SCALED : ""));
    write_line(e->out, hp_fit(hp_str(hp_location(p, f, 0).at), NAME_WIDTH));
    write_line(e->out, hp_phrase("%s%s, own %s", qualifier(p, f),
                                 hp_percent(hp_share(p, hp_least_total(function))).at,
                                 hp_percent(hp_share(p, function->self)).at));
    if (function->calls > 0)
        write_line(e->out, hp_phrase("%s call%s", hp_count(function->calls).at,
                                     function->calls == 1 ? "" : "s"));
    if (category)
        write_line(e->out, hp_phrase("[%s]", category));
    fprintf(e->out, "\" fillcolor=\"#%06x\" color=\"#%06x\"%s];\n",
            hp_category_color(e->diagnosis, category, category ? 0.35 : 0.15),
            hp_category_color(e->diagnosis, category, 1),
            function->scaled ? " style=\"filled,rounded,dashed\"" : "");
}

static void write_edge(FILE *out, const struct hp_profile *p, const struct hp_edge *edge) {
    double share = fmax(hp_share(p, edge->total), 0);
    fprintf(out, "  f%u -> f%u [label=\"", edge->caller, edge->callee);
    if (!isnan(edge->total))
        write_line(out, hp_phrase(" %s%s", qualifier(p, edge->callee), hp_percent(share).at));
    if (edge->calls > 0)
        write_line(out, hp_phrase(" %sx", hp_count(edge->calls).at));
    fprintf(out, "\" penwidth=%ld weight=%ld];\n", 1 + lround(share * 4), 1 + lround(share * 20));
}

/* A dense graph would take Graphviz hours, so light calls are left out, except each function's
 * heaviest caller. Returns how many. */
static size_t write_edges(const struct hp_exporting *e, const uint32_t *places, size_t most) {
    const struct hp_profile *p = e->diagnosis->profile;
    hp_edges edges = hp_heaviest_edges(p, places);
    bool *has_caller = HP_NEW(bool, p->functions.len);
    size_t left_out = 0;
    for (size_t i = 0; i < edges.len; i++) {
        const struct hp_edge *edge = &edges.at[i];
        if (i < most || !has_caller[edge->callee])
            write_edge(e->out, p, edge);
        else
            left_out++;
        has_caller[edge->callee] |= edge->caller != edge->callee;
    }
    free(has_caller);
    free(edges.at);
    return left_out;
}

static void write_dot(const struct hp_exporting *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    hp_ids sorted = hp_sorted_functions(p, HP_BY_TOTAL);
    size_t most = e->limit < 0 ? USUAL_NODES : (size_t)e->limit;
    size_t count = most && most < sorted.len ? most : sorted.len;
    uint32_t *places = hp_new_ids(p->functions.len);
    fputs("digraph hotpickle {\n"
          "  graph [fontname=\"sans-serif\" labelloc=t ranksep=0.3 nodesep=0.2];\n"
          "  node [fontname=\"sans-serif\" fontsize=11 shape=box style=\"filled,rounded\"];\n"
          "  edge [fontname=\"sans-serif\" fontsize=9 color=\"#70757f\" arrowsize=0.7];\n",
          e->out);
    for (size_t i = 0; i < count; i++) {
        places[sorted.at[i]] = (uint32_t)i;
        write_node(e, sorted.at[i]);
    }
    size_t left_out = write_edges(e, places, e->limit ? count * EDGES_PER_NODE : SIZE_MAX);
    fputs("  label=\"", e->out);
    write_line(e->out, hp_phrase("%s: %s", e->title, hp_amount(p, p->total).at));
    if (count < sorted.len || left_out)
        write_line(e->out, hp_phrase("The costliest %zu of %zu functions%s", count, sorted.len,
                                     left_out ? ", without the lightest calls" : ""));
    if (p->traits & HP_ESTIMATED)
        write_line(e->out, hp_phrase("The costs are estimated"));
    fputs("\";\n}\n", e->out);
    free(places);
    free(sorted.at);
}

const struct hp_exporter hp_dot_exporter = {.name = "dot", .write = write_dot};
