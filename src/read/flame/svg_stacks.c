#include "read/flame/svg_stacks.h"

#include "base/sort.h"
#include "read/label.h"

#include <inttypes.h>

/* Frames that programs and threads start in. */
#define ENTRY_POINTS                                                                               \
    "_start|__libc_start_main|start_thread|clone|clone3|_run_module_as_main|_bootstrap|<module>"

/* Turning a graph round costs its depth for each box. */
enum { DEEPEST_REVERSED = 2000 };

/* The root is at the top or the bottom, and nothing is wider. */
static double find_root_y(const hp_boxes *boxes) {
    double top = INFINITY, bottom = -INFINITY, on_top = 0, at_bottom = 0;
    HP_EACH (box, *boxes) {
        top = fmin(top, box->y);
        bottom = fmax(bottom, box->y);
    }
    HP_EACH (box, *boxes) {
        if (box->is_all && (box->y == top || box->y == bottom))
            return box->y;
        on_top += box->y == top ? box->weight : 0;
        at_bottom += box->y == bottom ? box->weight : 0;
    }
    return on_top > at_bottom ? top : bottom;
}

static int compare_boxes(const void *left, const void *right) {
    const struct hp_box *a = left, *b = right;
    return a->level != b->level   ? HP_ORDER(a->level, b->level)
           : a->x != b->x         ? HP_ORDER(a->x, b->x)
           : a->width != b->width ? HP_ORDER(a->width, b->width)
                                  : HP_ORDER(a->order, b->order);
}

/* How far the box sticks out of `parent`. */
static double overhang(const struct hp_box *box, const struct hp_box *parent) {
    return fmax(parent->x - box->x, 0) + fmax(box->x + box->width - parent->x - parent->width, 0);
}

/* Among very narrow neighbours several can fit; the first that still has weight to give is it. */
static struct hp_box *choose_parent(const struct hp_box *box, struct hp_box *first,
                                    const struct hp_box *end, double slack) {
    enum { MOST_CANDIDATES = 256 };
    struct hp_box *best = NULL;
    double best_cost = INFINITY;
    for (struct hp_box *c = first; c < end && c - first < MOST_CANDIDATES; c++) {
        if (c->x > box->x + slack)
            break;
        double out = overhang(box, c);
        double cost = (out > slack / 4 ? out : 0) + (c->self < box->weight ? 4 * slack : 0);
        if (out <= 2 * slack && cost < best_cost) {
            best = c;
            best_cost = cost;
        }
    }
    return best;
}

/* flamegraph.pl can lose a box. What stood on it is kept while that is a small part of the graph.
 */
static struct hp_box *find_ancestor(const hp_boxes *boxes, const struct hp_box *box, double slack,
                                    size_t *searches) {
    enum { MOST_SEARCHES = 100, SMALL_PART = 20 };
    if (++*searches > MOST_SEARCHES || box->weight * SMALL_PART > boxes->at[0].weight)
        return NULL;
    for (size_t i = (size_t)(box - boxes->at); i--;)
        if (boxes->at[i].level < box->level && overhang(box, &boxes->at[i]) <= 2 * slack)
            return &boxes->at[i];
    return NULL;
}

/* Titles are rounded, so children can outweigh a parent by a little; they then give way. */
static bool find_parents(hp_boxes *boxes, double slack, struct hp_error *err) {
    struct hp_box *level = boxes->at, *above = NULL;
    size_t searches = 0;
    for (struct hp_box *box = boxes->at; box < boxes->at + boxes->len; box++) {
        if (box->level != level->level) {
            above = level;
            level = box;
        }
        box->parent = HP_NONE;
        box->self = box->weight;
        if (!above)
            continue;
        while (above + 1 < level && above->x + above->width + 2 * slack < box->x + box->width)
            above++;
        struct hp_box *parent = choose_parent(box, above, level, slack);
        box->floats = !parent;
        if (!parent && !(parent = find_ancestor(boxes, box, slack, &searches)))
            return hp_fail(err,
                           "line %" PRIu64 ": the box `%.*s` stands on no other, so the stacks "
                           "cannot be rebuilt; use the folded file that the graph was made from",
                           box->line, HP_STR_ARG(hp_str_head(box->name, 80)));
        box->parent = (uint32_t)(parent - boxes->at);
        box->self = fmin(box->weight, parent->self);
        parent->self -= box->self;
    }
    return true;
}

static bool is_entry_point(struct hp_labels *labels, const struct hp_box *box) {
    const struct hp_profile *p = labels->profile;
    hp_frame_id frame = hp_labels_frame(labels, box->name);
    hp_function_id f = p->frames.at[frame].function;
    return hp_kind_of(p, f) == HP_GROUP ||
           hp_glob(ENTRY_POINTS "|python|python2*|python3*", hp_name_of(p, f));
}

/* `--reverse` leaves no mark, but the stacks then start all over and end where programs start. */
static bool is_reversed(struct hp_labels *labels, const hp_boxes *boxes) {
    hp_weight all = 0, starting = 0, ending = 0, widest = 0;
    HP_EACH (box, *boxes) {
        all += box->self;
        if (box->is_all)
            continue;
        bool outermost = box->parent == HP_NONE || boxes->at[box->parent].is_all;
        widest = fmax(widest, outermost ? box->weight : 0);
        if (is_entry_point(labels, box)) {
            ending += box->self;
            starting += outermost ? box->weight : 0;
        }
    }
    return ending > 0.9 * all && starting < 0.1 * all && widest < 0.9 * all;
}

static void add_upright(struct hp_labels *labels, const hp_boxes *boxes) {
    hp_node_id *nodes = HP_NEW(hp_node_id, boxes->len);
    for (size_t i = 0; i < boxes->len; i++) {
        const struct hp_box *box = &boxes->at[i];
        hp_node_id parent = box->parent == HP_NONE ? HP_ROOT : nodes[box->parent];
        if (box->floats)
            parent = hp_add_node(labels->profile, parent, hp_add_gap(labels->profile));
        nodes[i] = box->is_all ? HP_ROOT : hp_labels_push(labels, parent, box->name);
        hp_add_sample(labels->profile, nodes[i], box->self);
    }
    free(nodes);
}

static void add_reversed(struct hp_labels *labels, const hp_boxes *boxes) {
    for (uint32_t i = 0; i < boxes->len; i++) {
        hp_node_id node = HP_ROOT;
        for (uint32_t at = i; boxes->at[i].self > 0 && at != HP_NONE && !boxes->at[at].is_all;
             at = boxes->at[at].parent)
            node = hp_labels_push(labels, node, boxes->at[at].name);
        hp_add_sample(labels->profile, node, boxes->at[i].self);
    }
}

bool hp_add_boxes(struct hp_reading *in, struct hp_profile *p, hp_boxes *boxes, double slack,
                  struct hp_error *err) {
    double root_y = find_root_y(boxes);
    HP_EACH (box, *boxes) {
        box->level = fabs(box->y - root_y);
        box->order = (size_t)(box - boxes->at);
        box->is_all = box->is_all && box->level == 0;
    }
    HP_SORT(*boxes, compare_boxes);
    size_t depth = 0;
    for (size_t i = 1; i < boxes->len; i++)
        depth += boxes->at[i].level != boxes->at[i - 1].level;
    if (!hp_within_limit(in->limits, HP_LIMIT_DEPTH, depth, err) ||
        !find_parents(boxes, slack, err))
        return false;
    struct hp_labels labels = {.profile = p};
    if (depth <= DEEPEST_REVERSED && is_reversed(&labels, boxes)) {
        add_reversed(&labels, boxes);
        hp_warn(&in->loaded->warnings, "reversed-stacks",
                "%s: its stacks end where programs start, so it was read as a reversed graph",
                in->path);
    } else {
        add_upright(&labels, boxes);
    }
    hp_labels_free(&labels);
    return true;
}
