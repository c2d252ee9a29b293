/*   # Samples: 214  of event 'cpu-clock'
 *   # Event count (approx.): 2161616140
 *   #
 *   # Children      Self  Command  Shared Object     Symbol
 *   # ........  ........  .......  ................  ...................
 *       35.05%    15.42%  python   libpython3.12.so  [.] gc_collect_main
 *               |
 *               |--19.63%--gc_collect_main
 *
 * A web page collapses all of that to one line. It is then cut before each "#" and each row. */
#include "read/paste.h"
#include "read/perf/branch.h"
#include "read/perf/event.h"
#include "read/perf/pour.h"

#include <inttypes.h>

/* --hierarchy indents each level by this much. */
enum { NESTED_INDENT = 3 };

/* By column, for those of text: what a row has although its own line does not say so. */
typedef hp_buffer inherited[HP_PERF_OTHER];

struct report {
    struct hp_reading *in;
    struct hp_perf_table table;
    struct hp_perf_dropped dropped;
    double lost_samples;
    uint64_t line;
    hp_buffer room;
    bool failed;
    struct hp_error *err;

    inherited filters; /* "# comm: python" stands for a column that was left out */
    bool filters_used;

    inherited outer; /* --hierarchy: the rows that this one is beneath */
    ptrdiff_t outer_column;

    bool guessed;      /* the columns, for want of a heading */
    bool lone_objects; /* some row has only a shared object before its symbol, so all do */
    bool in_row;       /* what follows may be the last row's tree */
    size_t row_indent;
    double own_percent, last_percent;
    unsigned unnamed_sections;
};

static void set_text(hp_buffer *b, struct hp_str text) {
    b->len = 0;
    hp_buffer_add(b, text);
}

static void end_section(struct report *r) {
    r->failed = r->failed || !hp_perf_table_pour(&r->table, r->in, &r->dropped, r->err);
    if (!r->failed && r->in->loaded->profiles.len > HP_PERF_MOST_PROFILES)
        r->failed = !hp_fail(r->err, "line %" PRIu64 ": more than %d events (damaged file?)",
                             r->line, HP_PERF_MOST_PROFILES);
    hp_perf_table_clear(&r->table);
    r->in_row = r->guessed = false;
    r->outer_column = -1;
    r->own_percent = 0;
}

/* "'cycles'", "'anon group { cycles, instructions }'" or "'cycles, instructions'". */
static void read_events(struct hp_perf_table *t, struct hp_str text) {
    bool group = hp_str_has(hp_str_field(&text, '\''), "events");
    struct hp_str names = hp_str_field(&text, '\'');
    if (group && hp_str_has(names, "{")) {
        hp_str_field(&names, '{');
        hp_str_drop(&names, "}");
    }
    t->events.len = 0;
    do {
        ptrdiff_t comma = group ? hp_str_find(names, ", ") : -1;
        struct hp_str name = comma < 0 ? names : hp_str_head(names, (size_t)comma);
        HP_PUSH(t->events, hp_intern(&t->names, hp_str_trim(name)));
        names = hp_str_from(names, name.len + 2);
    } while (names.len && t->events.len < HP_PERF_MOST_EVENTS);
}

static void read_samples(struct report *r, struct hp_str text) {
    end_section(r);
    struct hp_str number = hp_str_word(&text);
    double factor = hp_str_drop(&number, "K")   ? 1e3
                    : hp_str_drop(&number, "M") ? 1e6
                    : hp_str_drop(&number, "G") ? 1e9
                                                : 1;
    uint64_t count;
    if (hp_str_to_u64(number, &count))
        r->table.samples = (double)count * factor;
    r->table.samples_rounded = factor > 1;
    read_events(&r->table, text);
}

static bool read_event_count(struct report *r, struct hp_str *text) {
    static const char label[] = "Event count (approx.):";
    ptrdiff_t at = hp_str_find(*text, label);
    if (at < 0)
        return false;
    if (r->table.rows.len)
        end_section(r);
    *text = hp_str_from(*text, (size_t)at + strlen(label));
    uint64_t count;
    if (hp_str_to_u64(hp_str_word(text), &count))
        r->table.event_count = (double)count;
    else
        hp_skip_line(r->in, r->line);
    return true;
}

static void read_preamble(struct report *r, struct hp_str text) {
    enum hp_perf_column column = hp_str_skip(&text, "comm: ")     ? HP_PERF_COMMAND
                                 : hp_str_skip(&text, "dso: ")    ? HP_PERF_OBJECT
                                 : hp_str_skip(&text, "symbol: ") ? HP_PERF_SYMBOL
                                                                  : HP_PERF_OTHER;
    bool starts_report = hp_str_skip(&text, "Total Lost Samples: ");
    uint64_t lost;
    if (starts_report && hp_str_to_u64(text, &lost) && lost)
        r->lost_samples += (double)lost;
    for (size_t i = 0; r->filters_used && starts_report && i < HP_PERF_OTHER; i++)
        r->filters[i].len = 0;
    if (column != HP_PERF_OTHER) {
        set_text(&r->filters[column], hp_str_trim(text));
        r->filters_used = false;
    }
}

/* The interactive view, and Markdown that took "#" for a title, give these without the "#". */
static bool read_header(struct report *r, struct hp_str text) {
    bool known = hp_str_skip(&text, "#");
    text = hp_str_trim(text);
    if (known)
        read_preamble(r, text);
    if (hp_str_has(text, " of event") && hp_str_skip(&text, "Samples:")) {
        read_samples(r, text);
        known = true;
    }
    known = read_event_count(r, &text) || known;
    struct hp_perf_columns columns;
    if (hp_perf_read_heading(text, &columns)) {
        if (r->table.rows.len)
            end_section(r);
        r->table.columns = columns;
        return true;
    }
    return known || hp_str_starts(text, "....");
}

static size_t indent_of(struct hp_str line) {
    return (size_t)(hp_str_trim(line).at - line.at);
}

/* Reads a row of --hierarchy. Those of the outer levels are subtotals, and only leave their text.
 */
static bool read_nested(struct report *r, struct hp_str line, struct hp_perf_cells *cells,
                        bool *is_subtotal) {
    struct hp_perf_columns one = r->table.columns;
    size_t first = hp_perf_first_text(&one);
    ptrdiff_t column = *one.separator ? (ptrdiff_t)indent_of(line) : hp_str_find(line, "%");
    ptrdiff_t outermost = r->outer_column < 0 ? column : r->outer_column;
    size_t level = first + (size_t)(column - outermost) / NESTED_INDENT;
    if (column < outermost || level >= one.len)
        return false;
    enum hp_perf_column kind = one.at[first] = one.at[level];
    *is_subtotal = level + 1 < one.len;
    one.len = first + 1;
    if (!hp_perf_read_row(&one, r->table.events.len, line, &r->room, cells))
        return false;
    r->outer_column = outermost;
    if (*is_subtotal && kind == HP_PERF_SYMBOL)
        set_text(&r->outer[HP_PERF_SYMBOL], cells->symbol);
    else if (*is_subtotal && kind == HP_PERF_OBJECT)
        set_text(&r->outer[HP_PERF_OBJECT], cells->object);
    else if (*is_subtotal && kind != HP_PERF_OTHER)
        set_text(&r->outer[HP_PERF_COMMAND], cells->command);
    return true;
}

/* -q prints nothing between events. The next one shows by rising again once 100% is spent. */
static void part_unnamed_sections(struct report *r, const double *figures) {
    double first = fmax(figures[HP_PERF_CHILDREN], figures[HP_PERF_SELF]);
    if (r->guessed && isnan(r->table.samples) && first > r->last_percent &&
        r->own_percent > 99 - (double)r->table.rows.len * 100 * HP_PERF_ROUNDING) {
        struct hp_perf_columns columns = r->table.columns;
        end_section(r);
        char *name = hp_format("event %u", ++r->unnamed_sections + 1);
        r->table.events.at[0] = hp_intern(&r->table.names, hp_str(name));
        r->table.columns = columns;
        r->guessed = true;
        free(name);
    }
    r->last_percent = first;
    r->own_percent += figures[HP_PERF_SELF];
}

static uint32_t cell_name(struct report *r, struct hp_str cell, enum hp_perf_column column,
                          bool filtered) {
    if (!cell.len && r->table.columns.nested)
        cell = hp_buffer_str(&r->outer[column]);
    if (!cell.len && filtered)
        cell = hp_buffer_str(&r->filters[column]);
    return hp_intern(&r->table.names, cell);
}

static void add_row(struct report *r, const struct hp_perf_cells *cells) {
    struct hp_perf_table *t = &r->table;
    part_unnamed_sections(r, cells->figures[0].of);
    /* perf filters samples, and lists their callers whatever those are. */
    bool own = cells->figures[0].of[HP_PERF_SELF] != 0;
    struct hp_perf_row row = {.command = cell_name(r, cells->command, HP_PERF_COMMAND, true),
                              .object = cell_name(r, cells->object, HP_PERF_OBJECT, own),
                              .symbol = cell_name(r, cells->symbol, HP_PERF_SYMBOL, own),
                              .kernel = cells->kernel,
                              .first_branch = (uint32_t)t->branches.len,
                              .line = r->line};
    if (!row.symbol && !row.object && !row.command)
        row.command = hp_intern(&t->names, cells->other);
    HP_PUSH(t->rows, row);
    for (size_t event = 0; event < t->events.len; event++)
        HP_PUSH(t->figures, cells->figures[event]);
    t->levels.len = 0;
    r->in_row = r->filters_used = true;
}

static bool read_row(struct report *r, struct hp_str text) {
    struct hp_perf_table *t = &r->table;
    if (!t->columns.len && t->events.len == 1) {
        r->guessed = hp_perf_guess_columns(text, &t->columns);
        if (r->guessed && r->lone_objects && !hp_perf_has_column(&t->columns, HP_PERF_OBJECT) &&
            hp_perf_has_column(&t->columns, HP_PERF_COMMAND))
            t->columns.at[hp_perf_first_text(&t->columns)] = HP_PERF_OBJECT;
    }
    struct hp_perf_cells cells;
    bool is_subtotal = false;
    if (!t->columns.len ||
        !(t->columns.nested ? read_nested(r, text, &cells, &is_subtotal)
                            : hp_perf_read_row(&t->columns, t->events.len, text, &r->room, &cells)))
        return false;
    r->in_row = false;
    r->row_indent = indent_of(text);
    if (!is_subtotal)
        add_row(r, &cells);
    return true;
}

/* Text around a table is not data, unless it looks like a row. A tree after it has lost its row. */
static void skip(struct report *r, struct hp_str text) {
    bool like_row = hp_str_has(text, "%");
    if (like_row || r->table.rows.len)
        hp_skip_line(r->in, r->line);
    r->in_row = r->in_row && !like_row;
}

/* Unlike a row, "2.34% a;b;c" has no indentation and no columns. */
static bool is_folded(const struct report *r, struct hp_str line) {
    struct hp_str text = hp_str_trim(line);
    return (indent_of(line) < r->row_indent || hp_str_has(text, ";")) && !hp_str_has(text, "  ") &&
           !*r->table.columns.separator && hp_perf_find_mode(text) < 0;
}

static void read_line(struct report *r, struct hp_str line) {
    struct hp_str text = hp_str_trim(line);
    if (!text.len)
        return;
    bool drawn = text.at[0] == '|' || hp_str_starts(text, "--");
    if (r->in_row && is_folded(r, line) && hp_perf_read_stack(&r->table, text))
        return;
    if (!drawn && (read_row(r, line) || read_header(r, text)))
        return;
    if (!r->in_row || hp_perf_find_mode(text) >= 0 || !hp_perf_read_tree_line(&r->table, line))
        skip(r, text);
}

/* Flat and folded mode can give a stack's weight as a bare count, which a name would swallow. */
static bool starts_counted_stack(const struct report *r, struct hp_str last, struct hp_str word) {
    const struct hp_perf_columns *columns = &r->table.columns;
    uint64_t count;
    return (!columns->len || columns->at[columns->len - 1] == HP_PERF_SYMBOL) &&
           hp_str_to_u64(word, &count) && !hp_glob("*,|*<|*(", last);
}

/* A row without its line end: the symbol stops where a tree starts, or a line does. */
static void read_collapsed_row(struct report *r, struct hp_str text) {
    ptrdiff_t mode = hp_perf_find_mode(text);
    struct hp_str rest = hp_str_from(text, mode < 0 ? 0 : (size_t)mode + 3), tree = rest;
    bool counted = false;
    for (struct hp_str word, last = {0}; (word = hp_str_word(&rest)).len; last = word) {
        bool in_symbol = last.len && mode >= 0;
        counted = in_symbol && starts_counted_stack(r, last, word);
        if (counted || hp_perf_is_tree_word(word) ||
            (in_symbol && memchr(tree.at, '\n', (size_t)(word.at - tree.at))))
            break;
        tree = rest;
    }
    if (!read_row(r, hp_str_head(text, text.len - tree.len))) {
        if (!r->in_row || mode >= 0 || tree.len || !hp_perf_read_stack(&r->table, text))
            skip(r, text);
    } else if (counted) {
        r->table.rows.at[r->table.rows.len - 1].tree_is_bad = true;
    } else {
        hp_perf_read_collapsed_tree(&r->table, tree);
    }
}

static bool starts_with_percent(struct hp_str word) {
    double percent;
    return hp_is_digit(word.at[0]) &&
           hp_perf_read_percent(hp_str_head(word, (size_t)(hp_str_find(word, "%") + 1)), &percent);
}

/* Takes a comment, or a row with its tree, off the text. */
static struct hp_str take_part(struct hp_str *text) {
    struct hp_str rest = *text, end, word = hp_str_word(&rest);
    bool is_row = starts_with_percent(word), in_numbers = is_row;
    for (end = rest; (word = hp_str_word(&rest)).len; end = rest) {
        bool percent = starts_with_percent(word);
        bool new_line = memchr(end.at, '\n', (size_t)(word.at - end.at));
        if (hp_str_is(word, "#") || (percent && !in_numbers) ||
            (new_line && (!is_row || hp_str_starts(word, "#"))))
            break;
        in_numbers = in_numbers && (percent || hp_glob(",|;", word));
    }
    struct hp_str part = hp_str_head(*text, text->len - end.len);
    *text = end;
    return part;
}

static uint64_t count_lines(struct hp_str text) {
    uint64_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.at[i] == '\n';
    return count;
}

static void read_collapsed(struct report *r, struct hp_str text) {
    r->line = 1;
    for (text = hp_str_head(text, indent_of(text) + hp_str_trim(text).len);
         text.len && !r->failed;) {
        r->line += count_lines(hp_str_head(text, indent_of(text)));
        text = hp_str_trim(text);
        struct hp_str part = take_part(&text);
        if (!starts_with_percent(part)) {
            if (!read_header(r, part))
                skip(r, part);
        } else if (r->table.columns.nested) {
            r->failed = !hp_fail(r->err,
                                 "line %" PRIu64 ": this --hierarchy report has lost the "
                                 "indentation that gives its levels; run perf report without it",
                                 r->line);
        } else {
            read_collapsed_row(r, part);
        }
        r->line += count_lines(part);
    }
}

struct shape {
    bool collapsed, lone_objects;
    size_t margin; /* taken by a quotation mark or a log's prefix on every line */
};

static bool is_collapsed(struct hp_str line) {
    ptrdiff_t mode = hp_perf_find_mode(line), percent = hp_str_find(line, "%");
    struct hp_str rest = mode < 0 ? line : hp_str_from(line, (size_t)mode + 3);
    struct hp_str first = hp_str_word(&(struct hp_str){line.at, line.len});
    return (mode >= 0 && (hp_str_has(rest, "% ") || hp_str_has(rest, " | "))) ||
           (percent >= 0 && hp_str_has(hp_str_head(line, (size_t)percent), "... ")) ||
           hp_str_has(line, " # # ") ||
           (indent_of(line) < 2 && first.len > 3 && hp_perf_is_tree_word(first));
}

static struct shape find_shape(struct hp_str head) {
    struct shape shape = {0};
    hp_buffer room = {0};
    while (head.len && !shape.collapsed) {
        struct hp_str line = hp_clean_line(hp_str_field(&head, '\n'), &room);
        ptrdiff_t heading = hp_str_find(line, "# Children");
        heading = heading < 0 ? hp_str_find(line, "# Overhead") : heading;
        shape.collapsed = is_collapsed(line);
        shape.lone_objects = shape.lone_objects || hp_perf_has_lone_object(line);
        if (heading > 0 && indent_of(line) < (size_t)heading)
            shape.margin = (size_t)heading;
    }
    free(room.at);
    shape.margin = shape.collapsed ? 0 : shape.margin;
    return shape;
}

static void read_lines(struct report *r, struct shape shape) {
    hp_buffer room = {0}, all = {0};
    uint64_t joined = 1;
    for (struct hp_str line; !r->failed && hp_next_pasted_line(r->in, &room, &line);) {
        r->line = hp_source_line_number(r->in->source);
        if (shape.margin)
            line = hp_str_from(line, shape.margin);
        else
            while (hp_str_skip(&line, "> ") || hp_str_skip(&line, ">"))
                continue;
        if (!shape.collapsed) {
            read_line(r, line);
            continue;
        }
        for (; joined < r->line; joined++)
            hp_buffer_add(&all, hp_str("\n"));
        hp_buffer_add(&all, line);
    }
    if (shape.collapsed)
        read_collapsed(r, hp_buffer_str(&all));
    free(all.at);
    free(room.at);
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct report r = {.in = in, .err = err, .outer_column = -1};
    hp_perf_table_clear(&r.table);
    struct shape shape =
        find_shape(hp_str_head(hp_source_peek(in->source, HP_PROBE_BYTES), HP_PROBE_BYTES));
    r.lone_objects = shape.lone_objects;
    r.failed = shape.collapsed && !hp_source_unpack(in->source, err);
    read_lines(&r, shape);
    end_section(&r);
    if (!r.failed && !in->loaded->profiles.len)
        r.failed = !hp_fail(err, "line %" PRIu64 ": no row of a perf report could be read",
                            in->skipped_lines ? in->first_skipped_line : r.line);
    if (r.dropped.trees)
        hp_warn(&in->loaded->warnings, "trees-dropped",
                "%s: %" PRIu64 " call tree%s could not be rebuilt, first under the row on line "
                "%" PRIu64 "; those rows count without their callers. `perf script` gives whole "
                "stacks",
                in->path, r.dropped.trees, r.dropped.trees == 1 ? "" : "s", r.dropped.first_line);
    if (r.lost_samples > 0)
        hp_warn(&in->loaded->warnings, "lost-samples",
                "%s: perf lost %.0f samples; " HP_PERF_LOSS_REMEDY, in->path, r.lost_samples);
    for (size_t i = 0; i < HP_PERF_OTHER; i++) {
        free(r.filters[i].at);
        free(r.outer[i].at);
    }
    free(r.room.at);
    hp_perf_table_free(&r.table);
    return !r.failed;
}

static enum hp_match probe(struct hp_str head) {
    const size_t surveyed_lines = 2000;
    if (hp_str_has(head, "Event count (approx.):"))
        return HP_YES;
    hp_buffer room = {0};
    struct hp_perf_columns columns;
    bool found = false;
    for (size_t i = 0; i < surveyed_lines && head.len && !found; i++) {
        struct hp_str line = hp_clean_line(hp_str_field(&head, '\n'), &room);
        ptrdiff_t percent = hp_str_find(line, "%");
        while (percent > 0 && !hp_is_space(line.at[percent - 1]))
            percent--;
        if (percent >= 0)
            found = hp_perf_guess_columns(hp_str_from(line, (size_t)percent), &columns);
        else
            found = hp_str_skip(&line, "#") && hp_perf_read_heading(line, &columns) &&
                    columns.at[0] <= HP_PERF_SELF;
    }
    free(room.at);
    return found ? HP_YES : HP_NO;
}

const struct hp_reader hp_perf_report_reader = {
    .name = "perf-report", .probe = probe, .read = read_input};
