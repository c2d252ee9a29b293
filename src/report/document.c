#include "report/document.h"

#include "base/utf8.h"
#include "words/phrase.h"

enum { INDENT = 2, LABEL_WIDTH = 11, BAR_WIDTH = 24, NARROWEST_NAME = 16 };

static void set_style(const struct hp_view *view, enum hp_style style) {
    static const char *const codes[] = {"0", "1", "1", "2", "36"};
    if (view->color)
        fprintf(view->out, "\033[%sm", codes[style]);
}

static void write_markdown(FILE *out, const char *text) {
    for (const char *c = text; *c; c++) {
        /* An underscore inside a word is not emphasis, and names are full of them. */
        bool inner = *c == '_' && c > text && hp_is_alphanumeric(c[-1]) && hp_is_alphanumeric(c[1]);
        /* No escape stops a forge from linking @name or a URL, but an empty comment does. */
        if (c > text && (c[-1] == '@' || (*c == '/' && c[-1] == ':')))
            fputs("<!---->", out);
        if (!inner && strchr("\\`*_[]<>|#~&$!", *c))
            putc('\\', out);
        putc(*c, out);
    }
}

static void write_code_span(FILE *out, const char *text) {
    size_t longest = 0;
    for (const char *c = text; (c = strchr(c, '`')); c += strspn(c, "`"))
        longest = strspn(c, "`") > longest ? strspn(c, "`") : longest;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i <= longest; i++)
            putc('`', out);
        if (!side)
            fprintf(out, longest ? " %s " : "%s", text);
    }
}

/* Text between backticks is code. */
static void write_prose(FILE *out, const char *text) {
    char *copy = hp_str_copy(hp_str(text)), *rest = copy, *start, *end;
    while ((start = strchr(rest, '`')) && (end = strchr(start + 1, '`')) && end > start + 1 &&
           end[1] != '`') {
        *start = *end = '\0';
        write_markdown(out, rest);
        write_code_span(out, start + 1);
        rest = end + 1;
    }
    write_markdown(out, rest);
    free(copy);
}

static void markdown_paragraph(FILE *out, const char *label, enum hp_style style,
                               const char *text) {
    static const char *const before[] = {"", "**", "### ", "> ", ""};
    if (label)
        fprintf(out, *label ? "- **%s** " : "  %s", label);
    else
        fprintf(out, "\n%s", before[style]);
    if (style == HP_CODE)
        write_code_span(out, text);
    else
        write_prose(out, text);
    fputs(!label && style == HP_STRONG ? "**\n" : "\n", out);
}

static void wrap(const struct hp_view *view, struct hp_str text, size_t margin) {
    size_t column = margin;
    for (struct hp_str word; (word = hp_str_word(&text)).len;) {
        size_t width = hp_width(word);
        if (column > margin && column + 1 + width > view->columns) {
            fprintf(view->out, "\n%*s", (int)margin, "");
            column = margin;
        }
        fprintf(view->out, "%s%.*s", column > margin ? " " : "", HP_STR_ARG(word));
        column += width + (column > margin);
    }
}

static void text_paragraph(const struct hp_view *view, const char *label, enum hp_style style,
                           struct hp_str text) {
    size_t margin = label ? INDENT + LABEL_WIDTH : 0;
    if (label) {
        set_style(view, HP_FAINT);
        fprintf(view->out, "%*s%-*s", INDENT, "", LABEL_WIDTH, label);
        set_style(view, HP_PLAIN);
    }
    set_style(view, style);
    if (style == HP_CODE)
        fputs(hp_fit(text, view->columns - margin).at, view->out);
    else
        wrap(view, text, margin);
    set_style(view, HP_PLAIN);
    putc('\n', view->out);
}

__attribute__((format(printf, 4, 0))) static void
write_paragraph(const struct hp_view *view, const char *label, enum hp_style style,
                const char *format, va_list args) {
    hp_buffer raw = {0}, text = {0};
    hp_buffer_vprintf(&raw, format, args);
    hp_add_printable(&text, hp_buffer_str(&raw));
    if (view->format == HP_MARKDOWN)
        markdown_paragraph(view->out, label, style, text.at);
    else if (view->format != HP_CSV)
        text_paragraph(view, label, style, hp_buffer_str(&text));
    free(text.at);
    free(raw.at);
}

void hp_paragraph(const struct hp_view *view, enum hp_style style, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_paragraph(view, NULL, style, format, args);
    va_end(args);
}

void hp_item(const struct hp_view *view, const char *label, enum hp_style style, const char *format,
             ...) {
    va_list args;
    va_start(args, format);
    write_paragraph(view, label, style, format, args);
    va_end(args);
}

void hp_blank_line(const struct hp_view *view) {
    if (view->format == HP_TEXT)
        putc('\n', view->out);
}

struct hp_table hp_table_new(const struct hp_view *view, const char *layout) {
    return (struct hp_table){.view = view, .layout = layout};
}

void hp_cell(struct hp_table *table, const char *text) {
    hp_buffer printable = {0};
    hp_add_printable(&printable, hp_str(text));
    HP_PUSH(table->cells, printable.at);
}

void hp_cells(struct hp_table *table, ...) {
    va_list args;
    va_start(args, table);
    for (const char *text; (text = va_arg(args, const char *));)
        hp_cell(table, text);
    va_end(args);
}

void hp_number_cell(struct hp_table *table, double number) {
    hp_cell(table, isnan(number) ? "" : hp_phrase("%.15g", number).at);
}

void hp_bar_cell(struct hp_table *table, double fraction) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    unsigned length = (unsigned)lround(fmin(fmax(fraction, 0), 1) * BAR_WIDTH * 8);
    hp_buffer bar = {0};
    for (unsigned i = 0; i < length / 8; i++)
        hp_buffer_add(&bar, hp_str("█"));
    hp_buffer_add(&bar, hp_str(eighths[length % 8]));
    HP_PUSH(table->cells, bar.at);
}

static void write_csv(const struct hp_table *table, size_t columns) {
    FILE *out = table->view->out;
    for (size_t i = 0; i < table->cells.len; i++) {
        const char *text = table->cells.at[i];
        /* A spreadsheet would run a name that starts like a formula. */
        char first = text[strspn(text, " ")];
        bool formula = table->layout[i % columns] != 'r' && first && strchr("=+-@", first);
        bool quoted = strpbrk(text, ",\";") != NULL;
        fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
        for (; *text; text++)
            fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
        fprintf(out, "%s%c", quoted ? "\"" : "", (i + 1) % columns ? ',' : '\n');
    }
}

static void write_markdown_table(const struct hp_table *table, size_t columns) {
    FILE *out = table->view->out;
    putc('\n', out);
    for (size_t i = 0; i < table->cells.len; i++) {
        fputs("| ", out);
        write_markdown(out, table->cells.at[i]);
        fputs((i + 1) % columns ? " " : " |\n", out);
        if (i + 1 == columns) {
            for (size_t c = 0; c < columns; c++)
                fputs(table->layout[c] == 'r' ? "|--:" : "|---", out);
            fputs("|\n", out);
        }
    }
}

/* Narrows the widest name column, again and again, until the table fits. */
static void measure(const struct hp_table *table, size_t columns, size_t *widths) {
    size_t sum = 0;
    for (size_t i = 0; i < table->cells.len; i++) {
        size_t width = hp_width(hp_str(table->cells.at[i]));
        width = width < table->view->columns ? width : table->view->columns;
        widths[i % columns] = width > widths[i % columns] ? width : widths[i % columns];
    }
    for (size_t c = 0; c < columns; c++)
        sum += widths[c] ? widths[c] + INDENT : 0;
    for (; sum > table->view->columns; sum--) {
        size_t *widest = NULL;
        for (size_t c = 0; c < columns; c++)
            if (table->layout[c] == 'n' && widths[c] > (widest ? *widest : NARROWEST_NAME))
                widest = &widths[c];
        if (!widest)
            break;
        --*widest;
    }
}

static void write_text_row(const struct hp_table *table, size_t columns, const size_t *widths,
                           size_t first) {
    FILE *out = table->view->out;
    size_t blanks = 0; /* held back, so that no line ends in them */
    for (size_t c = 0; c < columns; c++) {
        struct hp_phrase cell = hp_fit(hp_str(table->cells.at[first + c]), widths[c]);
        size_t width = hp_width(hp_str(cell.at));
        size_t padding = widths[c] > width ? widths[c] - width : 0;
        bool right = table->layout[c] == 'r', styled = !first || table->layout[c] == 'b';
        blanks += (widths[c] ? INDENT : 0) + (right ? padding : 0);
        if (width) {
            fprintf(out, "%*s", (int)blanks, "");
            if (styled)
                set_style(table->view, first ? HP_CODE : HP_FAINT);
            fputs(cell.at, out);
            if (styled)
                set_style(table->view, HP_PLAIN);
            blanks = 0;
        }
        blanks += right ? 0 : padding;
    }
    putc('\n', out);
}

static void write_text_table(const struct hp_table *table, size_t columns) {
    size_t widths[HP_MAX_COLUMNS] = {0};
    measure(table, columns, widths);
    bool has_header = false;
    for (size_t c = 0; c < columns && c < table->cells.len; c++)
        has_header = has_header || table->cells.at[c][0];
    for (size_t i = has_header ? 0 : columns; i + columns <= table->cells.len; i += columns)
        write_text_row(table, columns, widths, i);
}

void hp_table_end(struct hp_table *table) {
    size_t columns = strlen(table->layout);
    if (table->view->format == HP_CSV)
        write_csv(table, columns);
    else if (table->view->format == HP_MARKDOWN)
        write_markdown_table(table, columns);
    else
        write_text_table(table, columns);
    HP_EACH (cell, table->cells)
        free(*cell);
    free(table->cells.at);
}
