#include "read/pstats/text_scan.h"

#include "read/label.h"

/* The decimals of each cell in the sampler's table. */
enum { SAMPLER_SHAPE = 1313 };

static struct hp_str between(const char *start, const char *end) {
    return hp_str_trim((struct hp_str){start, (size_t)(end - start)});
}

static void emit(struct hp_scanner *s, struct hp_named_cost part) {
    s->found = true;
    s->after_row = part.kind >= HP_PART_COLUMNS;
    s->take(s->context, &part);
}

/* A Markdown table has bars between its cells. */
static struct hp_str next_word(struct hp_str *rest) {
    struct hp_str word = hp_str_word(rest);
    return hp_str_is(word, "|") ? hp_str_word(rest) : word;
}

static bool to_count(struct hp_str word, double *count) {
    uint64_t value = 0;
    bool unknown = hp_str_is(word, "-1"); /* pyinstrument */
    bool ok = unknown || hp_str_to_u64(word, &value);
    *count = unknown ? NAN : (double)value;
    return ok;
}

/* A wide count can touch a quoting mark or a log's prefix. */
static struct hp_str without_prefix(struct hp_str word) {
    size_t start = word.len;
    while (start && (hp_is_digit(word.at[start - 1]) || word.at[start - 1] == '/'))
        start--;
    return start && strchr(">|]:\"'", word.at[start - 1]) ? hp_str_from(word, start) : word;
}

static bool to_counts(struct hp_str word, double counts[2]) {
    if (hp_str_ends(word, "/") || !to_count(hp_str_field(&word, '/'), &counts[0]))
        return false;
    counts[1] = counts[0];
    return !word.len || to_count(word, &counts[1]);
}

static size_t decimals(struct hp_str word) {
    ptrdiff_t point = hp_str_find(word, ".");
    return point < 1 ? 0 : word.len - (size_t)point - 1;
}

/* Takes the cells that follow a count off `rest`. */
static bool take_cells(struct hp_str *rest, struct hp_named_cost *part) {
    size_t shape = 0;
    part->cell_count = 0;
    for (struct hp_str after = *rest; part->cell_count < HP_COUNT(part->cells); *rest = after) {
        struct hp_str word = next_word(&after);
        if (!decimals(word) || !hp_str_to_double(word, &part->cells[part->cell_count]))
            break;
        part->cell_count++;
        shape = shape * 10 + decimals(word);
    }
    part->has_percentages = shape == SAMPLER_SHAPE;
    return part->cell_count >= 2;
}

/* Takes everything up to the next figures, and those too, off `rest`. */
static struct hp_str take_until_figures(struct hp_str *rest, struct hp_named_cost *figures) {
    struct hp_str all = *rest;
    for (struct hp_str word; (word = hp_str_word(rest)).len;) {
        struct hp_str count = without_prefix(word), after = *rest;
        if (count.len && to_counts(count, figures->counts) && take_cells(&after, figures)) {
            *rest = after;
            return between(all.at, count.at);
        }
    }
    figures->cell_count = 0;
    return hp_str_trim(all);
}

/* Takes `{label}` or `file:line(name)` off the front; empty when neither is there. */
static struct hp_str take_label(struct hp_str *rest) {
    struct hp_str text = hp_str_trim(*rest), after;
    struct hp_pstats_label parts;
    while (hp_str_skip(&text, "|") || hp_str_skip(&text, "> ") || hp_str_skip(&text, "`") ||
           hp_str_skip(&text, "**"))
        text = hp_str_trim(text);
    after = text;
    if (hp_str_starts(text, "{") && hp_str_has(text, "}"))
        hp_str_field(&after, '}');
    else if (!hp_take_pstats_label(&after, &parts))
        return hp_str("");
    *rest = after;
    return hp_str_head(text, text.len - after.len);
}

static bool scan_summary(struct hp_scanner *s, struct hp_str count, struct hp_str *rest) {
    enum { MOST_WORDS = 6 };
    struct hp_named_cost part = {.kind = HP_PART_SUMMARY};
    struct hp_str after = *rest;
    if (!to_count(without_prefix(count), &part.counts[0]) ||
        !hp_str_is(hp_str_word(&after), "calls"))
        return false;
    for (int i = 0; i < MOST_WORDS; i++) {
        if (hp_str_is(hp_str_word(&after), "in")) {
            if (!hp_str_to_double(hp_str_word(&after), &part.cells[0]))
                return false;
            *rest = after;
            emit(s, part);
            return true;
        }
    }
    return false;
}

/* The words of a heading run up to whatever can follow it. */
static struct hp_str take_heading(struct hp_str first, struct hp_str *rest) {
    for (struct hp_str after = *rest;; *rest = after) {
        struct hp_str word = hp_str_word(&after);
        if (!word.len || hp_glob("List|ncalls|nsamples|Function", word))
            return between(first.at, rest->at);
        if (hp_str_starts(word, "filename:lineno")) {
            *rest = after;
            return between(first.at, word.at);
        }
    }
}

static bool scan_heading(struct hp_scanner *s, struct hp_str word, struct hp_str *rest) {
    struct hp_str after = *rest, next = next_word(&after);
    struct hp_named_cost part = {.kind = HP_PART_COLUMNS};
    if (hp_str_ends(word, "called...") || (hp_str_is(word, "called") && hp_str_is(next, "by..."))) {
        *rest = hp_str_is(next, "by...") ? after : *rest;
        emit(s, (struct hp_named_cost){.kind = HP_PART_LISTING});
        return true;
    }
    if (hp_str_is(next, "by:") && hp_str_ends(word, "Ordered"))
        part.kind = HP_PART_ORDER;
    else if (hp_str_is(next, "reduced") && hp_str_ends(word, "List"))
        part.kind = HP_PART_REDUCED;
    else if ((!hp_str_is(next, "tottime") && !hp_str_is(next, "sample%")) ||
             !hp_glob("*ncalls|*nsamples", word))
        return false;
    if (part.kind == HP_PART_COLUMNS && hp_str_is(next_word(&after), "cumtime")) {
        *rest = after; /* the second line of a listing's heading */
        return s->found = true;
    }
    part.text = take_heading(word, rest);
    emit(s, part);
    return true;
}

/* `text` is a label and the word after it, which is an arrow or `(count)`. */
static bool scan_listed(struct hp_scanner *s, struct hp_str text, struct hp_str *rest) {
    struct hp_named_cost part = {.text = take_label(&text), .kind = HP_PART_COUNTED_EDGE};
    struct hp_str after = *rest;
    text = hp_str_trim(text);
    if (!part.text.len)
        return false;
    if (hp_glob("<-|->", text))
        part.kind = text.at[0] == '<' ? HP_PART_CALLERS : HP_PART_CALLEES;
    else if (hp_str_skip(&text, "(") && hp_str_drop(&text, ")") && to_counts(text, part.counts) &&
             hp_str_to_double(hp_str_word(&after), &part.cells[0]))
        *rest = after;
    else
        return false;
    emit(s, part);
    return true;
}

static bool ends_with_count(struct hp_str word) {
    return word.len > 3 && hp_str_ends(word, ")") && hp_is_digit(word.at[word.len - 2]) &&
           (hp_str_has(word, ")(") || hp_str_has(word, "}("));
}

/* Text that holds no figures: headings, and the functions of a listing. */
static void scan_text(struct hp_scanner *s, struct hp_str rest) {
    const char *unused = rest.at;
    struct hp_str before = hp_str("");
    for (struct hp_str word; (word = hp_str_word(&rest)).len; before = word) {
        if (hp_str_is(word, "<-") || hp_str_is(word, "->") || ends_with_count(word))
            scan_listed(s, between(unused, rest.at), &rest);
        else if (!(hp_str_is(word, "function") && scan_summary(s, before, &rest)) &&
                 !scan_heading(s, word, &rest))
            continue;
        unused = rest.at;
    }
}

/* Gives the pending figures the label that `text` starts with. */
static void resolve(struct hp_scanner *s, struct hp_str *text) {
    struct hp_named_cost part = s->pending;
    s->pending.cell_count = 0;
    if (!part.cell_count)
        return;
    part.text = take_label(text);
    part.kind = part.text.len ? HP_PART_FIGURES : HP_PART_DAMAGED;
    if (part.text.len || s->after_row)
        emit(s, part);
}

/* A narrow window cuts a label anywhere, and mail does at a space. */
static bool is_cut_at_space(struct hp_str start) {
    return hp_glob("{method|{built-in|{* method|{*' of|{method '*'|{* of '*'|<frozen", start);
}

static struct hp_str with_cut_label(struct hp_scanner *s, struct hp_str line) {
    if (is_cut_at_space(hp_buffer_str(&s->cut_label)))
        hp_buffer_add(&s->cut_label, hp_str(" "));
    hp_buffer_add(&s->cut_label, hp_str_trim(line));
    line = hp_buffer_str(&s->cut_label);
    s->cut_label.len = 0;
    return line;
}

/* Holds back what may be the start of the pending figures' label. */
static bool hold_cut_label(struct hp_scanner *s, struct hp_str text) {
    struct hp_str rest = text;
    if (s->pending.cell_count < HP_COUNT(s->pending.cells) || !text.len || take_label(&rest).len)
        return false;
    hp_buffer_add(&s->cut_label, text);
    return true;
}

/* True when the line was the rest of a label. Otherwise the row before it is damaged. */
static bool finish_cut_label(struct hp_scanner *s, struct hp_str line) {
    struct hp_named_cost figures = {0};
    struct hp_str rest = line, label = with_cut_label(s, line), after = label;
    take_until_figures(&rest, &figures);
    bool whole = !figures.cell_count && take_label(&after).len && !after.len;
    label.len = whole ? label.len : 0;
    resolve(s, &label);
    return whole;
}

/* A row copied from SnakeViz or saved as CSV, whose numbers can be "2" or "3.1e-05". */
static bool scan_cells(struct hp_scanner *s, struct hp_str line) {
    struct hp_named_cost part = {.kind = HP_PART_FIGURES};
    char separator = *(hp_str_has(line, "\t") ? "\t" : hp_str_has(line, ",") ? "," : " ");
    struct hp_str rest = hp_str_trim(line);
    if (s->pending.cell_count ||
        !to_counts(hp_str_trim(hp_str_field(&rest, separator)), part.counts))
        return false;
    size_t shape = 0;
    for (; part.cell_count < HP_COUNT(part.cells); part.cell_count++) {
        rest = hp_str_trim(rest);
        struct hp_str cell = hp_str_trim(hp_str_field(&rest, separator));
        if (!hp_str_to_double(cell, &part.cells[part.cell_count]))
            return false;
        shape = shape * 10 + decimals(cell);
    }
    part.has_percentages = shape == SAMPLER_SHAPE;
    if (hp_str_skip(&rest, "\""))
        hp_str_drop(&rest, "\"");
    part.text = take_label(&rest);
    if (!part.text.len || rest.len)
        return false;
    emit(s, part);
    return true;
}

bool hp_has_decimal(struct hp_str line) {
    while (line.len) {
        struct hp_str before = hp_str_field(&line, '.');
        size_t digits = 0;
        while (digits < line.len && hp_is_digit(line.at[digits]))
            digits++;
        while (before.len && hp_is_digit(before.at[before.len - 1]))
            before.len--;
        if (digits && (digits == line.len || hp_is_space(line.at[digits])) && before.len &&
            hp_is_space(before.at[before.len - 1]))
            return true;
    }
    return false;
}

static bool resembles_row(struct hp_str line) {
    double counts[2];
    struct hp_str rest = line, first = hp_str_word(&rest), second = hp_str_word(&rest);
    return (to_counts(first, counts) && (!second.len || decimals(second))) ||
           (hp_has_decimal(line) && hp_glob("*:*(*)|* {*}", line) && take_label(&line).len);
}

static void note_prefix(struct hp_scanner *s, struct hp_str line) {
    ptrdiff_t start = hp_str_ends(line, "...") ? hp_str_find(line, "Function ") : -1;
    if (start >= 0 && hp_str_has(line, " called"))
        s->prefix_bytes = hp_str_trim(hp_str_head(line, (size_t)start)).len ? (size_t)start : 0;
}

static void scan_line(struct hp_scanner *s, struct hp_str line) {
    if ((s->cut_label.len && finish_cut_label(s, line)) || scan_cells(s, line))
        return;
    note_prefix(s, line);
    if (s->prefix_bytes && hp_glob("* <-*|* ->*|*)(*) *", line))
        line = hp_str_from(line, s->prefix_bytes);
    bool after_row = s->after_row;
    s->found = false;
    for (struct hp_str rest = line; rest.len;) {
        struct hp_named_cost figures = {0};
        struct hp_str text = take_until_figures(&rest, &figures);
        if (!figures.cell_count && text.at != hp_str_trim(line).at && hold_cut_label(s, text))
            return;
        resolve(s, &text);
        scan_text(s, text);
        s->pending = figures;
    }
    if (s->found || s->pending.cell_count)
        return;
    if (after_row && resembles_row(line))
        emit(s, (struct hp_named_cost){.kind = HP_PART_DAMAGED});
    else
        s->after_row = after_row && hp_str_has(line, "--"); /* a Markdown table's rule */
}

/* Undoes the escapes of HTML, and those of Markdown where they cannot be part of a path. */
static struct hp_str unescape(struct hp_str line, hp_buffer *room) {
    static const char *const escapes[] = {"<&lt;",   ">&gt;",   "&&amp;",  "\"&quot;", "'&#39;",
                                          "'&#039;", "'&#x27;", "'&apos;", " &nbsp;",  "_\\_"};
    if (!hp_str_has(line, "&") && !hp_str_has(line, "\\_"))
        return line;
    bool in_name = false;
    room->len = 0;
    while (line.len) {
        size_t i = 0, count = HP_COUNT(escapes) - !in_name;
        while (i < count && !hp_str_skip(&line, escapes[i] + 1))
            i++;
        char c = *(i < count ? escapes[i] : line.at);
        line = hp_str_from(line, i == count);
        in_name = c == '(' || c == '{' || (in_name && c != ')' && c != '}');
        hp_buffer_add(room, (struct hp_str){&c, 1});
    }
    return hp_buffer_str(room);
}

/* A JSON log or a repr holds a whole table in one string, with its line breaks escaped. */
void hp_scan_line(struct hp_scanner *s, struct hp_str line) {
    line = unescape(line, &s->unescaped);
    bool escaped = hp_str_has(line, "\\n\\n") || hp_str_has(line, ")\\n ");
    for (size_t i = 0; escaped && i + 1 < line.len;) {
        if (line.at[i] == '\\' && line.at[i + 1] == 'n') {
            scan_line(s, hp_str_head(line, i));
            line = hp_str_from(line, i + 2);
            i = 0;
        } else {
            i += line.at[i] == '\\' ? 2 : 1;
        }
    }
    scan_line(s, line);
}

void hp_scan_end(struct hp_scanner *s) {
    struct hp_str nothing = hp_str("");
    resolve(s, &nothing);
    free(s->cut_label.at);
    free(s->unescaped.at);
}
