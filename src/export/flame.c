#include "export/flame.h"

#include "base/sort.h"

/* Longer cycles than this are left unfolded, which keeps the search short. */
enum { LONGEST_CYCLE = 64 };

struct growing {
    const struct hp_stacks *stacks;
    hp_boxes boxes;
    struct hp_map children; /* by parent and frame */
    bool *recurs;           /* by function; all false when not folding */
};

static void find_recursion(const struct hp_profile *p, bool *recurs) {
    hp_node_id *covered = HP_NEW(hp_node_id, p->functions.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        if (n < covered[node->function])
            recurs[node->function] = true;
        else
            covered[node->function] = node->end;
    }
    free(covered);
}

static uint32_t earlier_call(const struct growing *g, uint32_t above, hp_function_id f) {
    for (int steps = 0; above != HP_ROOT && g->recurs[f] && steps < LONGEST_CYCLE; steps++) {
        const struct hp_box *box = &g->boxes.at[above];
        hp_function_id passed = g->stacks->profile->frames.at[box->frame].function;
        if (passed == f)
            return above;
        if (!g->recurs[passed] || box->category != g->boxes.at[box->parent].category)
            break;
        above = box->parent;
    }
    return HP_NONE;
}

static uint32_t box_for(struct growing *g, uint32_t parent, hp_frame_id frame) {
    uint32_t *id = hp_map_at(&g->children, hp_pair(parent, frame));
    if (*id != HP_NONE)
        return *id;
    hp_function_id f = g->stacks->profile->frames.at[frame].function;
    if ((*id = earlier_call(g, parent, f)) != HP_NONE) {
        g->boxes.at[*id].folded = true;
        return *id;
    }
    hp_function_id original = hp_original(g->stacks, f);
    const char *own = original == HP_NONE ? NULL : g->stacks->diagnosis->category_of[original];
    *id = (uint32_t)g->boxes.len;
    HP_PUSH(g->boxes, {.parent = parent,
                       .depth = g->boxes.at[parent].depth + 1,
                       .frame = frame,
                       .category = own ? own : g->boxes.at[parent].category,
                       .member = own != NULL});
    return *id;
}

static hp_boxes all_boxes(const struct hp_stacks *stacks, bool fold) {
    const struct hp_profile *p = stacks->profile;
    struct growing g = {.stacks = stacks, .recurs = HP_NEW(bool, p->functions.len)};
    if (fold)
        find_recursion(p, g.recurs);
    struct hp_map first_frames = {0}; /* by function and step */
    uint32_t *box_of = HP_NEW(uint32_t, p->nodes.len);
    HP_PUSH(g.boxes, {.parent = HP_NONE, .frame = HP_NONE, .self = p->nodes.at[HP_ROOT].self});
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        uint32_t *frame =
            hp_map_at(&first_frames, hp_pair(node->function, p->frames.at[node->frame].step));
        if (*frame == HP_NONE)
            *frame = node->frame;
        box_of[n] = box_for(&g, box_of[node->parent], *frame);
        g.boxes.at[box_of[n]].self += node->self;
    }
    for (size_t i = g.boxes.len; i--;) {
        struct hp_box *box = &g.boxes.at[i];
        box->total += box->self;
        if (i != HP_ROOT)
            g.boxes.at[box->parent].total += box->total;
    }
    free(box_of);
    free(g.recurs);
    hp_map_free(&first_frames);
    hp_map_free(&g.children);
    return g.boxes;
}

struct width {
    hp_weight total;
    uint32_t box;
};

/* A parent is at least as wide as its children and has a smaller id, so it sorts first. */
static int widest_first(const void *left, const void *right) {
    const struct width *a = left, *b = right;
    return a->total != b->total ? HP_ORDER(b->total, a->total) : HP_ORDER(a->box, b->box);
}

/* `used` is by box: how much of its width its children take so far. */
static void place(hp_boxes *kept, hp_weight *used, struct hp_box box) {
    if (box.parent != HP_NONE) {
        box.start = kept->at[box.parent].start + used[box.parent];
        used[box.parent] += box.total;
    }
    HP_PUSH(*kept, box);
}

hp_boxes hp_flame_of(const struct hp_stacks *stacks, bool fold, size_t most) {
    hp_boxes all = all_boxes(stacks, fold), kept = {0};
    struct width *widths = HP_NEW(struct width, all.len);
    for (uint32_t i = 0; i < all.len; i++)
        widths[i] = (struct width){all.at[i].total, i};
    hp_sort(widths, all.len, sizeof *widths, widest_first);

    size_t count = most && most < all.len ? most : all.len;
    uint32_t *renamed = hp_new_ids(all.len);
    hp_weight *used = HP_NEW(hp_weight, count);
    struct hp_box *others = HP_NEW(struct hp_box, count);
    for (uint32_t i = 0; i < all.len; i++) {
        struct hp_box box = all.at[widths[i].box];
        box.parent = i == HP_ROOT ? HP_NONE : renamed[box.parent];
        if (i < count) {
            renamed[widths[i].box] = i;
            place(&kept, used, box);
        } else if (box.parent != HP_NONE) {
            others[box.parent].others++;
            others[box.parent].total += box.total;
        }
    }
    for (uint32_t i = 0, placed = (uint32_t)kept.len; i < placed; i++)
        if (others[i].others)
            place(&kept, used,
                  (struct hp_box){.parent = i,
                                  .depth = kept.at[i].depth + 1,
                                  .frame = HP_NONE,
                                  .others = others[i].others,
                                  .total = others[i].total,
                                  .self = others[i].total,
                                  .category = kept.at[i].category});
    free(others);
    free(used);
    free(renamed);
    free(widths);
    free(all.at);
    return kept;
}

static uint32_t full_color(const struct hp_diagnosis *d, const char *category) {
    static const uint32_t spare[] = {0x6672e8, 0xc95ed6, 0x22b596, 0xe88c1e, 0xc2566f};
    if (!category)
        return 0xa9adb5;
    const struct hp_category *known = hp_category_named(d, category);
    if (known && known->traits->color)
        return (uint32_t)strtoul(known->traits->color + 1, NULL, 16);
    return spare[hp_hash(hp_str(category)) % HP_COUNT(spare)];
}

uint32_t hp_category_color(const struct hp_diagnosis *d, const char *category, double strength) {
    uint32_t full = full_color(d, category), mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= (uint32_t)lround(255 - (255 - (full >> shift & 0xff)) * strength) << shift;
    return mixed;
}
