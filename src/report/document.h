/* Paragraphs and tables, written as terminal text, Markdown or CSV, so that each command lays its
 * result out once. All text is escaped for the format: names from inputs can be passed as they are.
 * CSV keeps only the tables, and should get one. */
#ifndef HP_REPORT_DOCUMENT_H
#define HP_REPORT_DOCUMENT_H

#include "base/buffer.h"
#include "report/view.h"

enum hp_style {
    HP_PLAIN,
    HP_STRONG, /* the verdict */
    HP_HEADING,
    HP_FAINT, /* notes and warnings */
    HP_CODE,  /* a line of source; never wrapped */
};

/* Wrapped to the view's width. */
void hp_paragraph(const struct hp_view *view, enum hp_style style, const char *format, ...)
    HP_PRINTF(3);

/* An indented paragraph with a short label hanging before it; the label may be empty. */
void hp_item(const struct hp_view *view, const char *label, enum hp_style style, const char *format,
             ...) HP_PRINTF(4);

void hp_blank_line(const struct hp_view *view);

enum { HP_MAX_COLUMNS = 16 };

struct hp_table {
    const struct hp_view *view;
    const char *layout;
    HP_VEC(char *) cells;
};

/* `layout` has a letter per column: 'r' for a number, 'l' for text, 'n' for a name that may be
 * shortened to fit, 'b' for a bar. The first row of cells is the header; one that is all empty is
 * not printed on a terminal. */
struct hp_table hp_table_new(const struct hp_view *view, const char *layout);
void hp_cell(struct hp_table *table, const char *text);

/* Cells up to the first NULL. */
void hp_cells(struct hp_table *table, ...) __attribute__((sentinel));

/* For CSV: at full precision, and empty when unknown. */
void hp_number_cell(struct hp_table *table, double number);
void hp_bar_cell(struct hp_table *table, double fraction);

/* Writes the table and releases it. */
void hp_table_end(struct hp_table *table);

#endif
