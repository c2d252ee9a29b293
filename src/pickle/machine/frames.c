#include "pickle/machine/frames.h"

#include "pickle/machine/arrays.h"

#include <inttypes.h>

/* Labels can be referred to any number of times, so the work on them is held to the input's size.
 */
enum { FREE_WORK_BYTES = 16 << 20, WORK_FACTOR = 16 };

void hp_expect_frames(struct hp_walker *w) {
    w->frames.seen = true;
    if (w->park_values < HP_MOST_LABELS)
        w->park_values = HP_MOST_LABELS;
}

/* An array of objects lists its items row by row, and a block's rows are the frame's columns. The
 * list's detail counts the items so far. */
static void assign_columns(struct hp_walker *w, size_t end) {
    const struct hp_value *shape = hp_stack_at(w, w->floor + HP_ARRAY_SHAPE);
    const struct hp_value *columns = hp_child(w, shape, 0), *rows = hp_child(w, shape, 1);
    if (!hp_is_size(columns) || !hp_is_size(rows) || !rows->detail || rows->next ||
        columns->detail >> 1 < 2 || columns->detail >> 1 > HP_MOST_BLOCK_COLUMNS)
        return;
    for (size_t i = w->stack.len; i < end; i++) {
        uint64_t column = hp_top(w)->detail++ / (rows->detail >> 1);
        if (column < columns->detail >> 1)
            hp_stack_at(w, i)->role = (uint8_t)(HP_AS_COLUMN + column);
    }
}

static bool is_manager(const struct hp_walker *w, const struct hp_value *value) {
    const struct hp_names_table *names = &w->anatomy->names;
    uint32_t type =
        value->kind == HP_V_GLOBAL ? names->globals.at[value->detail].type : value->type;
    return names->types.at[type].traits & HP_MANAGER;
}

/* True if the top of the stack is one of a manager's own lists: of axes, or of blocks. */
static bool is_part_of_manager(const struct hp_walker *w) {
    enum { MOST_BETWEEN = 3 };
    for (size_t below = 2; below <= MOST_BETWEEN + 1 && below <= w->stack.len; below++)
        if (is_manager(w, hp_stack_at(w, w->stack.len - below)))
            return true;
    return false;
}

bool hp_fill_frame(struct hp_walker *w, size_t end) {
    const struct hp_value *list = hp_top(w);
    if (list->type != HP_T_LIST || list->kind != HP_V_CONTAINER)
        return false;
    if (w->stack.len == w->floor + HP_ARRAY_DATA + 1 &&
        hp_stack_at(w, w->floor + HP_ARRAY_DTYPE)->kind == HP_V_DTYPE)
        assign_columns(w, end);
    return is_part_of_manager(w);
}

/* A value, and the key that it is to get. */
struct part {
    uint32_t id;
    uint64_t place;
};

struct naming {
    struct hp_walker *w;
    HP_VEC(struct hp_str) labels;
    HP_VEC(struct part) parts;
    hp_buffer steps;
};

static void add_part(struct naming *n, const struct hp_value *value, struct hp_str steps) {
    if (value->kind != HP_V_MISSING && value->kind != HP_V_TALLY && value->role != HP_AS_KEY &&
        steps.len)
        HP_PUSH(n->parts, {(uint32_t)(value - n->w->values.at),
                           hp_keep_whole_text(&n->w->texts, HP_PART_STEPS, steps)});
}

static bool can_afford(const struct hp_walker *w) {
    return w->frames.work_bytes < FREE_WORK_BYTES + WORK_FACTOR * hp_feed_offset(&w->feed);
}

/* False if it is not known which columns these are. */
static bool add_block(struct naming *n, const struct hp_value *data,
                      const struct hp_value *places) {
    struct hp_str rest = can_afford(n->w) ? hp_labels_of(n->w, places) : hp_str("");
    size_t count = 0;
    n->steps.len = 0;
    for (uint64_t place; rest.len; count++) {
        if (!hp_str_to_u64(hp_str_field(&rest, '\0'), &place))
            return false;
        if (place < n->labels.len && n->labels.at[place].len)
            hp_buffer_printf(&n->steps, "[%s]%c", n->labels.at[place].at, '\0');
        else
            hp_buffer_printf(&n->steps, ".iloc[:, %" PRIu64 "]%c", place, '\0');
    }
    add_part(n, data, count > HP_MOST_BLOCK_COLUMNS ? hp_str("[*]") : hp_buffer_str(&n->steps));
    if (count && count <= HP_MOST_BLOCK_COLUMNS && data->type == HP_T_ARRAY &&
        data->kind == HP_V_OBJECT && !data->is_reference)
        ((struct hp_value *)data)->detail = hp_column_detail(n->w, data->detail);
    return count > 0;
}

static void add_columns(struct naming *n, const struct hp_value *data,
                        const struct hp_value *places) {
    if (!add_block(n, data, places))
        add_part(n, data, hp_str("[*]"));
}

static void add_axes(struct naming *n, const struct hp_value *axes) {
    const struct hp_value *columns = hp_child(n->w, axes, 0);
    struct hp_str rest = can_afford(n->w) ? hp_labels_of(n->w, columns) : hp_str("");
    while (rest.len)
        HP_PUSH(n->labels, hp_str_field(&rest, '\0'));
    add_part(n, columns, hp_str(".columns"));
    add_part(n, hp_child(n->w, axes, 1), hp_str(".index"));
}

/* BlockManager((Block(data, places, 2), ...), [columns, index]) */
static void read_arguments(struct naming *n, const struct hp_value *arguments) {
    const struct hp_walker *w = n->w;
    add_axes(n, hp_child(w, arguments, 1));
    for (uint32_t id = hp_child(w, arguments, 0)->first; id; id = w->values.at[id].next) {
        const struct hp_value *block = hp_child_as(w, &w->values.at[id], HP_AS_ARGUMENTS);
        add_columns(n, hp_child(w, block, 0), hp_child(w, block, 1));
    }
}

/* Series, and DataFrames before pandas 1.3: (axes, [data, ...], [labels, ...], {version: {...}}) */
static void read_state(struct naming *n, const struct hp_value *state) {
    const struct hp_walker *w = n->w;
    const struct hp_value *axes = hp_child(w, state, 0),
                          *data = hp_child(w, hp_child(w, state, 1), 0);
    if (axes->first && axes->first == axes->last && hp_child(w, axes, 0)->kind != HP_V_TALLY) {
        add_part(n, hp_child(w, axes, 0), hp_str(".index"));
        add_part(n, data, hp_str(".values"));
        add_part(n, hp_child(w, hp_child(w, state, 2), 0), hp_str(".index"));
        return;
    }
    add_axes(n, axes);
    const struct hp_value *blocks =
        hp_entry(w, hp_entry(w, hp_child(w, state, 3), "0.14.1"), "blocks");
    for (const struct hp_value *block = hp_child(w, blocks, 0); data->kind != HP_V_MISSING;
         data = &w->values.at[data->next], block = &w->values.at[block->next])
        add_columns(n, data, hp_entry(w, block, "mgr_locs"));
}

/* The key takes the value's place among its siblings, and the value moves to a new one. */
static void insert_key(struct hp_walker *w, struct part part) {
    uint32_t moved = (uint32_t)w->values.len;
    struct hp_value *value = hp_new_value(w, HP_V_MISSING, HP_T_NONE, 0, 0);
    *value = w->values.at[part.id];
    value->role = HP_AS_ENTRY;
    value->is_known_key = false;
    w->values.at[part.id] = (struct hp_value){.hash = hp_hash(hp_text_at(&w->texts, part.place)),
                                              .detail = part.place,
                                              .next = moved,
                                              .slot = HP_NONE,
                                              .type = HP_T_STR,
                                              .kind = HP_V_STRING,
                                              .role = HP_AS_KEY,
                                              .is_reference = true};
}

void hp_name_columns(struct hp_walker *w) {
    const struct hp_value *last = &w->values.at[hp_top(w)->last];
    if (hp_top(w)->kind != HP_V_OBJECT || !is_manager(w, hp_top(w)) || !last->first)
        return;
    struct naming n = {.w = w};
    (last->role == HP_AS_STATE ? read_state : read_arguments)(&n, last);
    HP_EACH (part, n.parts)
        insert_key(w, *part);
    if (n.parts.len)
        hp_top(w)->type = HP_T_MANAGER;
    hp_forget_blocks(&w->frames);
    free(n.labels.at);
    free(n.parts.at);
    free(n.steps.at);
}
