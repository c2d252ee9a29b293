/*   # Children      Self  Command    Shared Object   Symbol
 *       35.05%    15.42%  my app 12  [JIT] tid 9270  [.] std::map<int, int>::find
 *
 * Pastes lose their alignment, so positions are never used. The "[.]" places the symbol; the other
 * cells are parted by two spaces where those survive, and by words otherwise. */
#include "read/perf/columns.h"

#include "read/perf/line.h"
#include "read/scan.h"

#include <math.h>

/* A run of columns and the text that holds their cells. */
struct span {
    const enum hp_perf_column *columns;
    size_t count;
    struct hp_str text;
};

bool hp_perf_has_column(const struct hp_perf_columns *columns, enum hp_perf_column column) {
    for (size_t i = 0; i < columns->len; i++)
        if (columns->at[i] == column)
            return true;
    return false;
}

size_t hp_perf_first_text(const struct hp_perf_columns *columns) {
    size_t i = 0;
    while (i < columns->len && columns->at[i] < HP_PERF_COMMAND)
        i++;
    return i;
}

bool hp_perf_read_percent(struct hp_str word, double *percent) {
    char digits[16];
    if (!hp_str_drop(&word, "%") || !word.len || word.len > sizeof digits)
        return false;
    for (size_t i = 0; i < word.len; i++) {
        digits[i] = (char)(word.at[i] == ',' ? '.' : word.at[i]);
        if (!hp_is_digit(digits[i]) && digits[i] != '.')
            return false;
    }
    return hp_str_to_double((struct hp_str){digits, word.len}, percent);
}

ptrdiff_t hp_perf_find_mode(struct hp_str text) {
    for (size_t i = 0; i + 3 < text.len; i++)
        if (text.at[i] == '[' && text.at[i + 2] == ']' && hp_is_space(text.at[i + 3]) &&
            text.at[i + 1] && strchr(".kguH", text.at[i + 1]))
            return (ptrdiff_t)i;
    return -1;
}

/* Whatever punctuation follows the first cell. */
static void find_separator(struct hp_str after_cell, struct hp_perf_columns *columns) {
    struct hp_str word = hp_str_word(&after_cell);
    size_t len = 0;
    while (len < word.len && len + 1 < sizeof columns->separator && word.at[len] &&
           strchr(",;|:@#!^~*=&$", word.at[len]))
        len++;
    memcpy(columns->separator, word.at, len);
    columns->separator[len] = '\0';
}

/* Makes separators and tabs the two spaces that perf uses by default. */
static struct hp_str respace(struct hp_str text, const char *separator, hp_buffer *room) {
    if (!*separator && !hp_str_has(text, "\t"))
        return text;
    room->len = 0;
    while (text.len) {
        if ((*separator && hp_str_skip(&text, separator)) || hp_str_skip(&text, "\t")) {
            hp_buffer_add(room, hp_str("  "));
        } else {
            hp_buffer_add(room, hp_str_head(text, 1));
            text = hp_str_from(text, 1);
        }
    }
    return hp_buffer_str(room);
}

static struct hp_str take_spaced_cell(struct hp_str *rest) {
    ptrdiff_t gap = hp_str_find(*rest, "  ");
    struct hp_str cell = gap < 0 ? *rest : hp_str_head(*rest, (size_t)gap);
    *rest = hp_str_trim(hp_str_from(*rest, cell.len));
    return cell;
}

static enum hp_perf_column column_named(struct hp_str name) {
    /* -w cuts names short. */
    static const char *const names[] = {
        [HP_PERF_CHILDREN] = "Children",
        [HP_PERF_SELF] = "Self|Overhead",
        [HP_PERF_SAMPLES] = "Samples",
        [HP_PERF_PERIOD] = "Period",
        [HP_PERF_OTHER_PERCENT] = "sys|usr|guest sys|guest usr|Latency",
        [HP_PERF_COMMAND] = "Comm|Comma|Comman|Command",
        [HP_PERF_TASK] = "Pid:Comm*|Tid:Comm*|Tgid:Comm*",
        [HP_PERF_OBJECT] = "Shar|Share|Shared|Shared O*|Source Shared Object",
        [HP_PERF_SYMBOL] = "Symb|Symbo|Symbol|Source Symbol",
    };
    enum hp_perf_column column = 0;
    while (column < HP_PERF_OTHER && !hp_glob(names[column], name))
        column++;
    return column;
}

/* A name is one word, unless perf's spacing or the word itself says that it goes on. */
static struct hp_str take_name(struct hp_str *rest, bool spaced) {
    *rest = hp_str_trim(*rest);
    struct hp_str after = *rest, name = hp_str_word(&after), further = after;
    if (spaced && column_named(name) == HP_PERF_OTHER && !hp_str_has(*rest, "/"))
        return take_spaced_cell(rest);
    struct hp_str next = hp_str_word(&further);
    if (hp_glob("guest|Trace", name) || (hp_str_is(name, "Shared") && hp_str_starts(next, "O")))
        after = further;
    name.len = rest->len - after.len;
    *rest = after;
    return name;
}

bool hp_perf_read_heading(struct hp_str text, struct hp_perf_columns *columns) {
    struct hp_perf_columns found = {0};
    text = hp_str_trim(text);
    size_t letters = 0;
    while (letters < text.len && hp_is_letter(text.at[letters]))
        letters++;
    if (!letters || column_named(hp_str_head(text, letters)) == HP_PERF_OTHER)
        return false;
    find_separator(hp_str_from(text, letters), &found);
    hp_buffer room = {0};
    text = respace(text, found.separator, &room);
    bool spaced = hp_str_has(text, "  "), ok = true;
    size_t known = 0;
    for (struct hp_str name; ok && (name = take_name(&text, spaced)).len;) {
        ok = found.len < HP_PERF_MOST_COLUMNS && !hp_is_digit(name.at[0]) &&
             !hp_glob("Baseline*|Delta*", name);
        if (hp_str_is(name, "/")) {
            found.nested = true;
        } else if (ok) {
            found.at[found.len] = column_named(name);
            known += found.at[found.len++] != HP_PERF_OTHER;
        }
    }
    free(room.at);
    ok = ok && hp_perf_first_text(&found) < found.len && (known > 1 || found.len <= 3) &&
         (hp_perf_has_column(&found, HP_PERF_SELF) || hp_perf_has_column(&found, HP_PERF_SAMPLES) ||
          hp_perf_has_column(&found, HP_PERF_PERIOD));
    if (ok)
        *columns = found;
    return ok;
}

/* -v puts an address and the letter of a symbol table before the mode. */
static struct hp_str without_address(struct hp_str text) {
    struct hp_str rest = text;
    return hp_last_word(&rest).len == 1 && hp_glob("0x*|0", hp_last_word(&rest)) ? rest : text;
}

/* Beside a command, an object is its last word, with these exceptions. */
static struct hp_str take_object(struct hp_str *rest) {
    struct hp_str text = *rest, half = hp_str_head(text, text.len / 2);
    ptrdiff_t generated = hp_str_find(text, "[JIT] tid ");
    if (generated >= 0) {
        rest->len = (size_t)generated;
    } else if (text.len % 2 && text.at[half.len] == ' ' &&
               hp_str_same(half, hp_str_from(text, half.len + 1))) {
        *rest = half;
    } else if (hp_str_is(hp_last_word(rest), "(deleted)")) {
        hp_last_word(rest);
    }
    *rest = hp_str_trim(*rest);
    return hp_str_trim(hp_str_from(text, rest->len));
}

static bool read_number(enum hp_perf_column column, struct hp_str word,
                        struct hp_perf_figures *figures) {
    double value;
    uint64_t count;
    if (column == HP_PERF_SAMPLES || column == HP_PERF_PERIOD) {
        if (!hp_str_to_u64(word, &count))
            return false;
        value = (double)count;
    } else if (!hp_perf_read_percent(word, &value) || (column == HP_PERF_SELF && value > 100)) {
        return false;
    }
    if (column != HP_PERF_OTHER_PERCENT)
        figures->of[column] = value;
    return true;
}

static bool set_cell(enum hp_perf_column column, struct hp_str text, struct hp_perf_cells *cells) {
    if (column < HP_PERF_COMMAND)
        return read_number(column, text, cells->figures);
    if (column == HP_PERF_TASK)
        hp_str_field(&text, ':');
    if (column == HP_PERF_OBJECT)
        cells->object = text;
    else if (column == HP_PERF_OTHER)
        cells->other = cells->other.len ? cells->other : text;
    else if (column != HP_PERF_SYMBOL)
        cells->command = text;
    return text.len > 0;
}

static size_t count_spaced_cells(struct hp_str text) {
    size_t count = 0;
    while (take_spaced_cell(&text).len)
        count++;
    return count;
}

static bool read_span(struct span span, struct hp_perf_cells *cells) {
    span.text = hp_str_trim(span.text);
    bool spaced = count_spaced_cells(span.text) == span.count;
    while (span.count > 1) {
        enum hp_perf_column first = span.columns[0], last = span.columns[--span.count];
        bool ok;
        if (spaced || first < HP_PERF_COMMAND || first == HP_PERF_OTHER) {
            span.columns++;
            ok = set_cell(first, spaced ? take_spaced_cell(&span.text) : hp_str_word(&span.text),
                          cells);
        } else {
            ok = set_cell(
                last, last == HP_PERF_OBJECT ? take_object(&span.text) : hp_last_word(&span.text),
                cells);
        }
        if (!ok)
            return false;
        span.text = hp_str_trim(span.text);
    }
    return span.count ? set_cell(span.columns[0], span.text, cells) : !span.text.len;
}

/* Takes the symbol off the text that follows its mode, leaving the cells after it. */
static struct hp_str take_symbol(struct span *after) {
    struct hp_str text = after->text = hp_str_trim(after->text);
    if (!after->count) {
        after->text.len = 0;
        /* Early versions put a kernel module's name after its symbol. */
        return hp_glob("*  [*]", text) ? take_spaced_cell(&text) : text;
    }
    if (hp_str_has(text, "  "))
        return take_spaced_cell(&after->text);
    for (size_t i = 0; i < after->count; i++)
        hp_last_word(&text);
    after->text = hp_str_from(after->text, text.len);
    return text;
}

static bool read_text(struct span span, struct hp_perf_cells *cells) {
    size_t symbol = 0;
    while (symbol < span.count && span.columns[symbol] != HP_PERF_SYMBOL)
        symbol++;
    if (symbol == span.count)
        return read_span(span, cells);
    ptrdiff_t mode = hp_perf_find_mode(span.text);
    if (mode < 0)
        return false;
    struct span before = {span.columns, symbol,
                          without_address(hp_str_head(span.text, (size_t)mode))};
    struct span after = {span.columns + symbol + 1, span.count - symbol - 1,
                         hp_str_from(span.text, (size_t)mode + 3)};
    cells->kernel = span.text.at[mode + 1] == 'k' || span.text.at[mode + 1] == 'g';
    cells->symbol = take_symbol(&after);
    return cells->symbol.len && read_span(before, cells) && read_span(after, cells);
}

/* The interactive view marks each row as folded or open. */
static struct hp_str without_fold_mark(struct hp_str row) {
    struct hp_str rest = row, first = hp_str_word(&rest);
    return hp_glob("+|-", first) ? rest : row;
}

bool hp_perf_read_row(const struct hp_perf_columns *columns, size_t events, struct hp_str text,
                      hp_buffer *room, struct hp_perf_cells *cells) {
    text = without_fold_mark(respace(text, columns->separator, room));
    cells->command = cells->object = cells->symbol = cells->other = hp_str("");
    cells->kernel = false;
    for (size_t event = 0; event < events; event++)
        cells->figures[event] = (struct hp_perf_figures){{NAN, NAN, NAN, NAN}};
    size_t numbers = hp_perf_first_text(columns);
    for (size_t i = 0; i < numbers; i++)
        for (size_t event = 0; event < events; event++)
            if (!read_number(columns->at[i], hp_str_word(&text), &cells->figures[event]))
                return false;
    return read_text((struct span){columns->at + numbers, columns->len - numbers, text}, cells);
}

static void guess_numbers(struct hp_str *rest, struct hp_perf_columns *found) {
    size_t percents = 0, counts = 0;
    double percent;
    uint64_t count;
    for (struct hp_str after = *rest; found->len < HP_PERF_MOST_COLUMNS - 3; *rest = after) {
        struct hp_str word = hp_str_word(&after);
        if (!counts && hp_perf_read_percent(word, &percent))
            found->at[found->len++] = percents++ ? HP_PERF_OTHER_PERCENT : HP_PERF_SELF;
        else if (percents && counts < 2 && hp_str_to_u64(word, &count))
            found->at[found->len++] = counts++ ? HP_PERF_PERIOD : HP_PERF_SAMPLES;
        else
            break;
    }
    /* --show-cpu-utilization adds two. */
    if (percents && percents % 2 == 0) {
        found->at[0] = HP_PERF_CHILDREN;
        found->at[1] = HP_PERF_SELF;
    }
}

bool hp_perf_guess_columns(struct hp_str row, struct hp_perf_columns *columns) {
    struct hp_perf_columns found = {0};
    row = without_fold_mark(row);
    find_separator(hp_str_from(row, (size_t)(hp_str_find(row, "%") + 1)), &found);
    hp_buffer room = {0};
    row = respace(row, found.separator, &room);
    guess_numbers(&row, &found);
    ptrdiff_t mode = hp_perf_find_mode(row);
    bool ok = found.len && mode >= 0;
    if (ok) {
        struct hp_str text = hp_str_trim(without_address(hp_str_head(row, (size_t)mode)));
        struct hp_str object = take_object(&text);
        if (text.len || (object.len && !hp_glob("[*|*.so|*.so.*|*/*", object)))
            found.at[found.len++] = HP_PERF_COMMAND;
        if (text.len || hp_glob("[*|*.so|*.so.*|*/*", object))
            found.at[found.len++] = HP_PERF_OBJECT;
        found.at[found.len++] = HP_PERF_SYMBOL;
        *columns = found;
    }
    free(room.at);
    return ok;
}

bool hp_perf_has_lone_object(struct hp_str row) {
    struct hp_perf_columns columns;
    return hp_perf_guess_columns(row, &columns) && hp_perf_has_column(&columns, HP_PERF_OBJECT) &&
           !hp_perf_has_column(&columns, HP_PERF_COMMAND);
}
