/*       |
 *       ---main                     a lone root
 *          |
 *          |--41.67%--leaf          a branch that a sibling follows
 *          |
 *           --12.50%--right         the last one
 *                     leaf          its chain goes on
 */
#include "read/perf/branch.h"

#include "read/perf/line.h"
#include "read/scan.h"

/* perf keeps the bars of a line in a 32-bit mask, so deeper ones say nothing. */
enum { DEEPEST_BY_BARS = 31 };

/* Rows are indented less than any frame. */
enum { LEAST_INDENT = 8 };

struct marker {
    struct hp_perf_branch branch;
    bool open;
    struct hp_str rest;
};

static bool read_value(struct hp_str text, struct hp_perf_branch *branch) {
    uint64_t count;
    branch->is_percent = hp_perf_read_percent(text, &branch->value);
    if (branch->is_percent || !hp_str_to_u64(text, &count))
        return branch->is_percent;
    branch->value = (double)count;
    return true;
}

static bool read_marker(struct hp_str text, struct marker *marker) {
    const size_t longest_value = 24;
    *marker = (struct marker){.branch.value = NAN, .open = hp_str_skip(&text, "|")};
    if (!hp_str_skip(&text, "--"))
        return false;
    marker->rest = text;
    if (hp_str_skip(&marker->rest, "-"))
        return !marker->open && !hp_str_starts(marker->rest, "-");
    ptrdiff_t end = hp_str_find(hp_str_head(text, longest_value), "--");
    marker->rest = hp_str_from(text, (size_t)end + 2);
    return end > 0 && read_value(hp_str_head(text, (size_t)end), &marker->branch);
}

bool hp_perf_is_tree_word(struct hp_str word) {
    struct marker marker;
    return hp_str_is(word, "|") || read_marker(word, &marker);
}

static struct hp_perf_row *last_row(struct hp_perf_table *t) {
    return &t->rows.at[t->rows.len - 1];
}

/* The branch hangs from the innermost level, and becomes that. */
static void add_branch(struct hp_perf_table *t, const struct marker *marker, size_t column) {
    struct hp_perf_branch branch = marker->branch;
    branch.parent = t->levels.len ? t->levels.at[t->levels.len - 1].branch : HP_NONE;
    branch.first = (uint32_t)t->chains.len;
    HP_PUSH(t->levels, {(uint32_t)t->branches.len, column, marker->open});
    HP_PUSH(t->branches, branch);
    last_row(t)->branch_count++;
}

/* With the "address" key a frame ends in "app.c:8" or "+18". */
static struct hp_str without_place(struct hp_str name) {
    struct hp_str rest = name, place = hp_last_word(&rest);
    size_t len = place.len;
    while (place.len && hp_is_digit(place.at[place.len - 1]))
        place.len--;
    bool is_place = place.len < len && (hp_str_is(place, "+") || hp_glob("*.*:|??:", place));
    return is_place && rest.len && !hp_str_starts(name, "py::") ? hp_str_trim(rest) : name;
}

static void add_frame(struct hp_perf_table *t, struct hp_str name) {
    name = hp_str_trim(name);
    /* What fractal mode hides is simply absent, as in graph mode. */
    if (!name.len || hp_str_is(name, "[...]"))
        return;
    struct hp_str bare = name;
    bool inlined = hp_str_drop(&bare, " (inlined)");
    struct hp_str plain = without_place(bare);
    char *joined =
        inlined && plain.len < bare.len ? hp_format("%.*s (inlined)", HP_STR_ARG(plain)) : NULL;
    HP_PUSH(t->chains, hp_intern(&t->names, joined ? hp_str(joined) : inlined ? name : plain));
    t->branches.at[t->branches.len - 1].count++;
    free(joined);
}

static void start_stack(struct hp_perf_table *t, const struct marker *marker, size_t column) {
    t->levels.len = 0;
    t->whole_stacks = true;
    add_branch(t, marker, column);
}

bool hp_perf_read_tree_line(struct hp_perf_table *t, struct hp_str line) {
    size_t column = 0;
    while (column < line.len && (line.at[column] == '|' || hp_is_space(line.at[column])))
        column++;
    struct hp_str text = hp_str_from(line, column);
    struct marker marker;
    if (!text.len)
        return true;
    if (read_marker(text, &marker)) {
        while (t->levels.len && t->levels.at[t->levels.len - 1].column >= column)
            t->levels.len--;
        add_branch(t, &marker, column);
        add_frame(t, marker.rest);
        return true;
    }
    if (column < LEAST_INDENT && line.at[0] != '\t')
        return false;
    if (t->levels.len && column > t->levels.at[t->levels.len - 1].column) {
        add_frame(t, text);
        return true;
    }
    if ((t->branches.len && !t->whole_stacks) || !read_value(text, &marker.branch))
        return false;
    start_stack(t, &marker, column);
    return true;
}

/* How many brackets the word leaves open, given those open before it. */
static size_t open_brackets(struct hp_str word, size_t open) {
    bool angles_nest = !hp_str_has(word, "operator<") && !hp_str_has(word, "operator>");
    for (size_t i = 0; i < word.len; i++) {
        char c = word.at[i];
        open += c == '(' || c == '[' || c == '{' || (c == '<' && angles_nest);
        open -= open && (c == ')' || c == ']' || c == '}' || (c == '>' && angles_nest));
    }
    return open;
}

static bool continues_name(struct hp_str last, struct hp_str word) {
    return hp_glob("*,|*operator|unsigned|non-virtual|virtual|thunk|to", last) ||
           hp_glob("(inlined)|>*|const|const:*|const&*|[clone|thunk|+*|*.c:*|*.h:*", word);
}

/* Outside any bars, only brackets and the words themselves tell where a name with spaces ends. */
static void add_frames(struct hp_perf_table *t, struct hp_str text, bool has_bars) {
    struct hp_str name = {text.at, 0}, last = name;
    size_t open = 0;
    for (struct hp_str word; (word = hp_str_word(&text)).len; last = word) {
        struct hp_str gap = {last.at + last.len, (size_t)(word.at - last.at) - last.len};
        bool is_bar = hp_str_is(word, "|");
        bool joins = !hp_str_has(gap, "\n") && (has_bars || open || continues_name(last, word));
        if (name.len && joins && !is_bar) {
            name.len += gap.len + word.len;
        } else {
            add_frame(t, name);
            name = hp_str_head(word, is_bar ? 0 : word.len);
            open = 0;
        }
        open = open_brackets(word, open);
    }
    add_frame(t, name);
}

bool hp_perf_read_stack(struct hp_perf_table *t, struct hp_str text) {
    struct marker marker = {0};
    if (!read_value(hp_str_word(&text), &marker.branch) || !hp_str_trim(text).len ||
        (t->branches.len && !t->whole_stacks))
        return false;
    start_stack(t, &marker, SIZE_MAX);
    if (!hp_str_has(text, ";"))
        add_frames(t, text, false);
    else
        while (text.len)
            add_frame(t, hp_str_field(&text, ';'));
    return true;
}

static size_t count_open(const struct hp_perf_table *t) {
    size_t open = 0;
    HP_EACH (level, t->levels)
        open += level->open;
    return open;
}

/* The bars before a marker are those of the separating line and of the marker's own. With k levels
 * open, 2k+1 of them announce a child, and 2j-1 the next sibling at the j-th open level. */
static bool climb(struct hp_perf_table *t, size_t bars, bool is_remainder) {
    size_t open = count_open(t);
    if (!is_remainder && bars == 2 * open + 1)
        return t->levels.len < DEEPEST_BY_BARS;
    /* Fractal mode's "[...]" has no separating line. It always ends the innermost open level. */
    size_t wanted = is_remainder ? open : (bars + 1) / 2;
    if (!wanted || wanted > open || (is_remainder ? bars + 1 != open : bars % 2 == 0))
        return false;
    while (open >= wanted)
        open -= t->levels.at[--t->levels.len].open;
    return true;
}

void hp_perf_read_collapsed_tree(struct hp_perf_table *t, struct hp_str text) {
    struct hp_str chain = {text.at, 0};
    size_t bars = 0;
    for (bool more = true; more;) {
        struct hp_str word = hp_str_word(&text);
        struct marker marker;
        more = word.len > 0;
        if (more && !read_marker(word, &marker)) {
            bars = hp_str_is(word, "|") ? bars + 1 : 0;
            continue;
        }
        chain.len = (size_t)(word.at - chain.at);
        if (t->levels.len)
            add_frames(t, chain, count_open(t) > 0);
        if (!more)
            return;
        if (!climb(t, bars, hp_str_is(marker.rest, "[...]"))) {
            last_row(t)->tree_is_bad = true;
            return;
        }
        add_branch(t, &marker, 0);
        chain.at = marker.rest.at;
        bars = 0;
    }
}
