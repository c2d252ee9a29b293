/* A flame graph from flamegraph.pl, inferno or py-spy. The interpreter's expat parses the XML.
 *
 *   <g><title>main (app.py:9) (274 samples, 82.28%)</title>
 *      <rect x="17.7177%" y="165" width="82.2823%" height="15" fg:x="59" fg:w="274"/>
 *      <text x="17.9677%" y="175.50">main (app.py:9)</text></g> */
#include "base/intern.h"
#include "model/marks.h"
#include "python/call.h"
#include "read/flame/svg_stacks.h"
#include "read/flame/title.h"
#include "read/paste.h"

#include <inttypes.h>

struct record {
    double x, width, y, exact_x, exact_width;
    uint64_t line;
};

struct graph {
    const struct hp_limits *limits;
    struct hp_interner strings;
    hp_boxes boxes;
    struct hp_unit unit;
    bool exact;        /* inferno's fg:x and fg:w count samples */
    bool whole_pixels; /* early inferno */
    double widest, weight_per_width;
};

static bool add_box(struct graph *g, struct record record, struct hp_str title_text,
                    struct hp_str text, struct hp_error *err) {
    if (!g->boxes.len)
        g->exact = !isnan(record.exact_width);
    struct hp_box box = {.x = g->exact ? record.exact_x : record.x,
                         .width = g->exact ? record.exact_width : record.width,
                         .y = record.y,
                         .weight = NAN,
                         .name = text.len ? text : title_text,
                         .line = record.line};
    if (hp_glob("* *% (* * * *)", title_text) && isnan(box.x))
        return hp_fail(err, "this is flameprof's drawing, estimated from a .prof file; give that "
                            "file instead");
    if (!(fabs(box.x) + fabs(box.y) + box.width <= HP_MAX_WEIGHT) || box.width < 0)
        return hp_fail(err, "a box lacks its position or width");
    /* A title can be replaced by any text; the box's width then gives its weight. */
    struct hp_flame_title title;
    if (hp_parse_flame_title(title_text, &title)) {
        g->unit = g->unit.name ? g->unit : hp_unit_named(title.unit);
        box.name = title.name;
        box.is_all = hp_is_flame_root(&title);
        box.weight = hp_weight_in(g->unit, title.count);
        if (!hp_check_weight(box.weight, err))
            return false;
        if (box.width > g->widest) {
            g->widest = box.width;
            g->weight_per_width = box.weight / box.width;
        }
    }
    g->whole_pixels = g->whole_pixels && box.x == rint(box.x) && box.width == rint(box.width);
    HP_PUSH(g->boxes, box);
    return true;
}

static bool take_box(void *context, struct hp_reply *r, struct hp_error *err) {
    struct graph *g = context;
    if (hp_reply_is(r, "entities"))
        return hp_within_limit(g->limits, HP_LIMIT_ENTITIES, (uint64_t)hp_reply_number(r), err);
    struct record record = {.x = hp_reply_number(r)};
    record.width = hp_reply_number(r);
    record.y = hp_reply_number(r);
    record.exact_x = hp_reply_number(r);
    record.exact_width = hp_reply_number(r);
    record.line = (uint64_t)hp_reply_number(r);
    struct hp_str title = hp_keep(&g->strings, hp_reply_text(r));
    if (add_box(g, record, title, hp_keep(&g->strings, hp_reply_text(r)), err))
        return true;
    hp_error_prefix(err, "line %" PRIu64, record.line);
    return false;
}

static bool weigh_boxes(struct graph *g, struct hp_error *err) {
    if (!g->unit.name || g->weight_per_width == 0)
        return hp_fail(err, "line 1: this SVG is empty or not a flame graph: no box has a title "
                            "like `name (12 samples, 3.4%%)`");
    /* With a scale factor the titles are rounded, and the exact widths are not. */
    HP_EACH (box, g->boxes) {
        double by_width = box->width * g->weight_per_width;
        if (isnan(box->weight))
            box->weight = rint(fmin(by_width, HP_MAX_WEIGHT));
        else if (g->exact && fabs(by_width - box->weight) <= g->unit.scale)
            box->weight = g->unit.scale > 1 ? rint(by_width) : by_width;
    }
    return true;
}

static double slack_of(const struct graph *g) {
    if (g->exact)
        return 0.25;
    if (g->widest <= 100)
        return 0.0002; /* percentages, to four decimals */
    return g->whole_pixels ? 1.01 : 0.11;
}

static bool list_boxes(struct hp_reading *in, struct graph *g, struct hp_error *err) {
    struct hp_str all = hp_source_rest(in->source), document = hp_str_trim(hp_after_fence(all));
    if (hp_str_drop(&document, "```"))
        document = hp_str_trim(document);
    uint64_t first_line = 1;
    for (const char *at = all.at; at < document.at; at++)
        first_line += *at == '\n';
    in->loader = "python";
    if (!hp_source_ok(in->source, err))
        return false;
    struct hp_arguments arguments = {0};
    hp_pass_bytes(&arguments, "document", document);
    hp_pass_integer(&arguments, "most_entities", in->limits->max[HP_LIMIT_ENTITIES]);
    hp_pass_integer(&arguments, "first_line", first_line);
    return hp_python_call("flame_svg", "boxes", &arguments, take_box, g, err);
}

static bool read_svg(struct hp_reading *in, struct hp_error *err) {
    struct graph g = {.limits = in->limits, .whole_pixels = true};
    bool ok = list_boxes(in, &g, err) && weigh_boxes(&g, err);
    if (ok) {
        struct hp_measure measure = {g.unit.name, NULL, HP_SAMPLED, HP_STACKS};
        struct hp_profile *p = hp_loaded_profile(in->loaded, measure);
        ok = hp_add_boxes(in, p, &g.boxes, slack_of(&g), err);
        if (hp_str_has(hp_source_rest(in->source), ">" HP_MARK_ESTIMATED_NOTE))
            p->traits |= HP_ESTIMATED;
        if (strcmp(g.unit.name, "samples") == 0)
            hp_count_samples(p, p->total);
    }
    free(g.boxes.at);
    hp_interner_free(&g.strings);
    return ok;
}

static enum hp_match probe(struct hp_str head) {
    head = hp_after_fence(head);
    bool xml = hp_str_starts(head, "<?xml") || hp_str_starts(head, "<!--");
    return hp_str_starts(head, "<svg") || hp_str_starts(head, "<!DOCTYPE svg") ||
                   (xml && (hp_str_has(head, "<svg") || hp_str_has(head, "<!DOCTYPE svg")))
               ? HP_YES
               : HP_NO;
}

const struct hp_reader hp_svg_reader = {.name = "svg", .probe = probe, .read = read_svg};
