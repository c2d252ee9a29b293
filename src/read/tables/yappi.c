/* What yappi's print_all writes. It cuts names at the front and counts at the end.
 *
 *   Clock type: CPU
 *   name                                  ncall  tsub      ttot      tavg
 *   ..ib/python3.11/copy.py:128 deepcopy  108..  0.074252  0.188996  0.000017
 *   builtins.id                           21600  0.023341  0.023341  0.000001 */
#include "read/label.h"
#include "read/paste.h"
#include "read/scan.h"
#include "read/tables/rows.h"

#define USUAL_COLUMNS "ncall tsub ttot tavg"

struct row {
    struct hp_str label;
    hp_weight self, total;
    double calls, primitive_calls;
};

static bool parse_calls(struct hp_str cell, struct row *row) {
    bool cut = hp_str_drop(&cell, ".."), recursive = hp_str_has(cell, "/");
    uint64_t calls, primitive = 0;
    if (!hp_str_to_u64(hp_str_field(&cell, '/'), &calls) ||
        (cell.len && !hp_str_to_u64(cell, &primitive)))
        return false;
    row->calls = cut && !recursive ? NAN : (double)calls;
    row->primitive_calls = cut ? NAN : (double)(recursive ? primitive : calls);
    return true;
}

/* `columns` are those after the name, which the caller of print_all can choose. */
static bool parse_row(struct hp_str line, struct hp_str columns, struct row *row) {
    *row = (struct row){.self = NAN, .total = NAN, .calls = NAN, .primitive_calls = NAN};
    while (columns.len) {
        struct hp_str column = hp_last_word(&columns), cell = hp_last_word(&line);
        hp_weight *time = hp_str_is(column, "tsub")   ? &row->self
                          : hp_str_is(column, "ttot") ? &row->total
                                                      : &(hp_weight){0};
        if (hp_str_is(column, "ncall") ? !parse_calls(cell, row)
                                       : !hp_str_has(cell, ".") || !hp_to_seconds(cell, time))
            return false;
    }
    line = hp_str_trim(line);
    hp_str_skip(&line, "> ");
    row->label = line;
    return line.len > 0;
}

/* The end of a folder's name is enough to tell that the code is not the user's. */
static char *restore_path(struct hp_str path) {
    struct hp_str rest = path;
    if (!hp_str_skip(&rest, "..") || !hp_str_has(rest, "/"))
        return hp_str_copy(path);
    struct hp_str cut = hp_str_field(&rest, '/');
    ptrdiff_t version = hp_str_find(cut, "3.");
    char *python = hp_format("python%.*s", HP_STR_ARG(hp_str_from(cut, (size_t)version)));
    char *end = hp_str_copy(cut), *whole;
    if (version >= 0 && hp_str_ends(hp_str(python), end))
        whole = hp_format("../lib/%s/%.*s", python, HP_STR_ARG(rest));
    else if (hp_glob("python3.*/*", rest))
        whole = hp_format("../lib/%.*s", HP_STR_ARG(rest));
    else if (hp_glob("*-packages|packages|ackages|ckages|kages", cut))
        whole = hp_format("../site-packages/%.*s", HP_STR_ARG(rest));
    else
        whole = hp_str_copy(path);
    free(end);
    free(python);
    return whole;
}

/* `builtins.<method 'get' of 'dict' objects>` is whole while it has the first quote. */
static hp_frame_id method_frame(struct hp_profile *p, struct hp_str label) {
    struct hp_str quoted = hp_str_from(label, (size_t)hp_str_find(label, "'"));
    char *whole = hp_format("<method %.*s", HP_STR_ARG(quoted));
    bool cut = hp_str_starts(quoted, "' of ");
    hp_frame_id frame = hp_located_frame(p, cut ? label : hp_str(whole), hp_str("~"), 0);
    free(whole);
    return frame;
}

static hp_frame_id frame_of(struct hp_profile *p, struct hp_str label) {
    struct hp_str place = label, name = hp_last_word(&place);
    if (hp_glob("*' of '*' objects>", label))
        return method_frame(p, label);
    if (!place.len || hp_str_ends(label, " objects>"))
        return hp_located_frame(p, label, hp_str("~"), 0);
    ptrdiff_t colon = hp_str_find_last(place, ":");
    uint64_t line;
    if (colon < 0 || !hp_str_to_u64(hp_str_from(place, (size_t)colon + 1), &line))
        return hp_located_frame(p, name, hp_str(""), 0);
    char *path = restore_path(hp_str_head(place, (size_t)colon));
    hp_frame_id frame = hp_defined_frame(p, name, hp_str(path), (uint32_t)line);
    free(path);
    return frame;
}

static void add_row(struct hp_profile *p, const struct row *printed) {
    size_t known = p->rows.len;
    struct hp_row *row =
        hp_add_printed_row(p, frame_of(p, printed->label), printed->self, printed->total);
    if (p->rows.len > known) {
        row->calls = printed->calls;
        row->primitive_calls = printed->primitive_calls;
    }
}

struct reader {
    const char *clock;
    hp_buffer columns; /* empty in the table of threads */
    struct hp_interner seen;
};

static void take_line(struct reader *r, struct hp_reading *in, struct hp_str line) {
    struct row row;
    if (hp_str_has(line, "Clock type: ")) {
        r->clock = hp_str_has(line, "CPU") ? "CPU time" : "wall time";
    } else if (hp_glob("name *tsub*|name *ttot*|> name *ttot*", hp_str_trim(line))) {
        r->columns.len = 0;
        if (!hp_glob("* tid*|* scnt*", line))
            hp_buffer_add(&r->columns, hp_str_from(line, (size_t)hp_str_find(line, "name ") + 5));
    } else if (r->columns.len && parse_row(line, hp_buffer_str(&r->columns), &row)) {
        /* One profile is often printed twice, in two orders. */
        size_t known = r->seen.strings.len;
        struct hp_measure measure = {"seconds", r->clock, HP_TRACED, HP_FLAT};
        if (hp_intern(&r->seen, line) == known)
            add_row(hp_loaded_profile(in->loaded, measure), &row);
    } else if (r->columns.len && hp_glob("*.py:* * *.* *", line)) {
        hp_skip_this_line(in);
    }
}

static bool read_table(struct hp_reading *in, struct hp_error *err) {
    struct reader r = {0};
    hp_buffer room = {0};
    hp_buffer_add(&r.columns, hp_str(USUAL_COLUMNS));
    bool ok = hp_source_unpack(in->source, err);
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);)
        take_line(&r, in, line);
    HP_EACH (p, in->loaded->profiles)
        hp_infer_total(in, *p, 0);
    hp_interner_free(&r.seen);
    free(r.columns.at);
    free(room.at);
    return ok && (in->loaded->profiles.len ? hp_keep_measured(in, err)
                                           : hp_fail_as_empty(in, "`name " USUAL_COLUMNS "`", err));
}

static bool is_heading_or_row(struct hp_str line) {
    struct row row;
    return hp_glob("name *ncall*tsub*|name *ncall*ttot*", line) ||
           (parse_row(line, hp_str(USUAL_COLUMNS), &row) && hp_glob("*.py:* *", row.label));
}

static enum hp_match probe(struct hp_str head) {
    return hp_any_line(head, is_heading_or_row) ? HP_YES : HP_NO;
}

const struct hp_reader hp_yappi_text_reader = {
    .name = "yappi-text", .probe = probe, .read = read_table};
