/* What `python -X importtime` writes. A module follows those that it imported, less indented.
 *
 *   import time: self [us] | cumulative | imported package
 *   import time:       352 |        352 |   _io
 *   import time:    cached |     cached |   sys
 *   import time:       939 |       1812 | _frozen_importlib_external
 *
 * People sort, filter and cut this before they share it. Where the figures do not bear out the
 * order of the lines, no nesting is claimed and the modules become rows. */
#include "read/paste.h"
#include "read/tables/rows.h"

#define MARK "import time:"

enum { ROUNDING_NS = 1000, FEWEST_BARE_LINES = 3 };

struct import {
    hp_frame_id frame;
    hp_weight self, total; /* NAN if the column was cut away */
    size_t depth;
    bool wrapped; /* its name stood on a line of its own, so its depth is not known */

    uint32_t importer; /* HP_NONE at the top, and where the log ends before the importer's line */
    size_t lost_importers;
    hp_weight unexplained; /* its total, less its own time and the totals of its imports */
    size_t imports;
};

typedef HP_VEC(struct import) imports;

static bool to_microseconds(struct hp_str cell, hp_weight *weight) {
    double value = 0;
    bool ok = hp_str_to_double(hp_str_trim(cell), &value);
    *weight = rint(value * 1e3);
    return ok;
}

/* With one figure left, it is the first if the line still has its mark. */
static bool parse_line(struct hp_str cells, bool marked, struct import *import,
                       struct hp_str *name) {
    hp_weight first;
    if (!to_microseconds(hp_str_field(&cells, '|'), &first))
        return false;
    bool both = hp_str_has(cells, "|") || !cells.len;
    import->self = both || marked ? first : NAN;
    import->total = marked ? NAN : first;
    if (both && !to_microseconds(hp_str_field(&cells, '|'), &import->total))
        return false;
    cells = hp_str_field(&cells, '|');
    *name = hp_str_trim(cells);
    size_t indent = (size_t)(name->at - cells.at);
    import->depth = indent ? (indent - 1) / 2 : 0;
    import->wrapped = !name->len;
    return true;
}

static bool is_module_name(struct hp_str name) {
    for (size_t i = 0; i < name.len; i++)
        if (!(name.at[i] == '_' || (i && (name.at[i] == '.' || hp_is_digit(name.at[i]))) ||
              hp_is_letter(name.at[i])))
            return false;
    return name.len > 0;
}

static bool parse_bare_line(struct hp_str line, struct import *import, struct hp_str *name) {
    struct import parsed = {0};
    if (!hp_str_has(line, " | ") || !parse_line(line, false, &parsed, name) ||
        !is_module_name(*name))
        return false;
    *import = parsed;
    return true;
}

/* True when the line completes an import. PowerShell wraps what it redirects at the width of its
 * window, so `import` may come in with the figures of the line before. */
static bool read_import(struct hp_reading *in, struct hp_str line, bool bare, struct import *import,
                        struct hp_str *name) {
    if (import->wrapped) {
        *name = hp_str_trim(line);
        if (!hp_str_has(*name, " "))
            return true;
        hp_skip_line(in, hp_source_line_number(in->source) - 1);
        import->wrapped = false;
    }
    ptrdiff_t mark = hp_str_find(line, MARK);
    if (mark < 0) /* otherwise it is the program's own output */
        return bare && parse_bare_line(line, import, name);
    line = hp_str_trim(hp_str_from(line, (size_t)mark + strlen(MARK)));
    /* PowerShell repeats the heading, cut short. */
    if (hp_glob("self*|se...*|cached*", line))
        return false;
    if (parse_line(line, true, import, name))
        return !import->wrapped;
    hp_skip_this_line(in);
    return false;
}

static bool is_marked_line(struct hp_str line) {
    ptrdiff_t mark = hp_str_find(line, MARK);
    struct hp_str cells = hp_str_from(line, (size_t)mark + strlen(MARK)), name;
    return mark >= 0 && parse_line(cells, true, &(struct import){0}, &name) && name.len;
}

static bool has_marked_line(struct hp_str head) {
    return hp_str_has(head, MARK) && hp_any_line(head, is_marked_line);
}

static bool collect(struct hp_reading *in, struct hp_profile *p, imports *all,
                    struct hp_error *err) {
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err);
    bool bare = !has_marked_line(hp_source_peek(in->source, HP_PROBE_BYTES));
    struct import import = {0};
    for (struct hp_str line, name; ok && hp_next_pasted_line(in, &room, &line);) {
        if (!read_import(in, line, bare, &import, &name))
            continue;
        /* Threads that import at once are charged for one another, and can leave one below zero. */
        import.self = import.self < 0 ? 0 : import.self;
        ok = (hp_check_weight(fmax(import.self, 0), err) &&
              hp_check_weight(isnan(import.total) ? 0 : import.total, err) &&
              hp_within_limit(in->limits, HP_LIMIT_DEPTH, import.depth, err)) ||
             hp_fail_at_line(in, err);
        struct hp_function_key key = {.name = hp_add_string(p, name), .kind = HP_PYTHON};
        import.frame = hp_add_frame(p, (struct hp_frame){.function = hp_add_function(p, key)});
        HP_PUSH(*all, import);
        import.wrapped = false;
    }
    if (import.wrapped)
        hp_skip_this_line(in);
    free(room.at);
    return ok;
}

/* Read backwards, an importer comes first. Where a paste lost the indentation, an import belongs
 * to the innermost importer that still has time to explain. */
static void find_importers(imports *all) {
    bool indented = false;
    HP_EACH (import, *all)
        indented = indented || import->depth;
    hp_ids open = {0};
    for (uint32_t i = (uint32_t)all->len; i--;) {
        struct import *import = &all->at[i];
        bool by_depth = indented && !import->wrapped;
        for (; open.len; open.len--) {
            const struct import *inner = &all->at[open.at[open.len - 1]];
            if (by_depth ? inner->depth < import->depth : inner->unexplained >= import->total / 2)
                break;
        }
        import->importer = open.len ? open.at[open.len - 1] : HP_NONE;
        import->unexplained = import->total - import->self;
        size_t depth = open.len ? all->at[import->importer].depth + 1 : 0;
        import->depth = by_depth ? import->depth : depth;
        import->lost_importers = import->depth - depth;
        if (open.len) {
            all->at[import->importer].unexplained -= import->total;
            all->at[import->importer].imports++;
        }
        HP_PUSH(open, i);
    }
    free(open.at);
}

static hp_weight beyond_rounding(const struct import *import) {
    bool within = fabs(import->unexplained) <= ROUNDING_NS * (double)(import->imports + 2);
    return within ? 0 : import->unexplained;
}

static bool is_sorted(const imports *all) {
    bool rises[2] = {0}, falls[2] = {0};
    for (size_t i = 1; i < all->len; i++) {
        const struct import *a = &all->at[i - 1], *b = &all->at[i];
        rises[0] |= b->self > a->self;
        falls[0] |= b->self < a->self;
        rises[1] |= b->total > a->total;
        falls[1] |= b->total < a->total;
    }
    return all->len > 2 && (rises[0] != falls[0] || rises[1] != falls[1]);
}

/* A log may lack its start, which leaves the importers of its first line with time to explain, or
 * its end, which leaves the last imports without importers. Imports in threads cost a little. */
static bool nesting_holds(const imports *all) {
    hp_weight own = 0, doubtful = 0, at_start = 0;
    uint32_t around_first = 0;
    size_t least_later = SIZE_MAX;
    for (uint32_t i = 0; i < all->len; i++) {
        const struct import *import = &all->at[i];
        hp_weight rest = beyond_rounding(import);
        own += import->self;
        *(i == around_first && rest > 0 ? &at_start : &doubtful) += fabs(rest);
        around_first = i == around_first ? import->importer : around_first;
    }
    for (size_t i = all->len; i--;) {
        const struct import *import = &all->at[i];
        if (import->lost_importers && least_later < import->depth)
            doubtful += import->total;
        least_later = import->depth < least_later ? import->depth : least_later;
    }
    return doubtful + (is_sorted(all) ? at_start : 0) <= own / 50;
}

static void add_stacks(struct hp_profile *p, const imports *all) {
    hp_node_id *nodes = HP_NEW(hp_node_id, all->len);
    for (size_t i = all->len; i--;) {
        const struct import *import = &all->at[i];
        hp_node_id node = import->importer == HP_NONE ? HP_ROOT : nodes[import->importer];
        for (size_t lost = import->lost_importers; lost; lost--)
            node = hp_add_node(p, node, hp_add_gap(p));
        nodes[i] = hp_add_node(p, node, import->frame);
        hp_add_sample(p, nodes[i], import->self);
    }
    for (uint32_t i = 0; i != HP_NONE; i = all->at[i].importer) {
        if (beyond_rounding(&all->at[i]) > 0) {
            hp_add_sample(p, hp_add_node(p, nodes[i], hp_add_gap(p)), all->at[i].unexplained);
            p->traits |= HP_PARTIAL;
        }
    }
    free(nodes);
}

static void add_rows(struct hp_reading *in, struct hp_profile *p, const imports *all,
                     hp_weight at_one_depth) {
    p->measure.evidence = HP_FLAT;
    HP_EACH (import, *all)
        hp_add_printed_row(p, import->frame, import->self, import->total);
    hp_infer_total(in, p, at_one_depth);
    p->traits &= ~(unsigned)HP_PARTIAL; /* this says more than the usual warning */
    hp_warn(&in->loaded->warnings, "partial",
            "%s: the log was sorted or cut, so it does not show which module imports which; give "
            "it as Python wrote it",
            in->path);
}

/* Imports of one depth cannot overlap, so the total is at least this. */
static hp_weight most_at_one_depth(const imports *all) {
    size_t deepest = 0;
    HP_EACH (import, *all)
        deepest = import->depth > deepest ? import->depth : deepest;
    hp_weight *sums = HP_NEW(hp_weight, deepest + 1), most = 0;
    HP_EACH (import, *all)
        if (deepest && !import->wrapped)
            most = fmax(most, sums[import->depth] += fmax(import->total, 0));
    free(sums);
    return most;
}

static bool read_imports(struct hp_reading *in, struct hp_error *err) {
    struct hp_profile *p =
        hp_loaded_profile(in->loaded, (struct hp_measure){"seconds", NULL, HP_IMPORTS, HP_STACKS});
    imports all = {0};
    bool ok = collect(in, p, &all, err);
    if (ok && all.len) {
        hp_weight at_one_depth = most_at_one_depth(&all);
        find_importers(&all);
        if (nesting_holds(&all))
            add_stacks(p, &all);
        else
            add_rows(in, p, &all, at_one_depth);
    }
    free(all.at);
    return ok &&
           (p->total > 0 || hp_fail_as_empty(in, "`import time: SELF | CUMULATIVE | MODULE`", err));
}

/* Without their mark, the lines could be any table: so they must be most of the text, and nest. */
static bool is_bare_log(struct hp_str head) {
    size_t lines = 0, imported = 0, nested = 0;
    hp_buffer room = {0};
    for (struct import import; head.len && lines <= 2 * imported + 2 * FEWEST_BARE_LINES; lines++) {
        struct hp_str name;
        if (parse_bare_line(hp_clean_line(hp_str_field(&head, '\n'), &room), &import, &name)) {
            imported++;
            nested += import.depth > 0;
        }
    }
    free(room.at);
    return imported >= FEWEST_BARE_LINES && nested && !head.len;
}

static enum hp_match probe(struct hp_str head) {
    return has_marked_line(head) || hp_str_has(head, "cumulative | imported package") ||
                   is_bare_log(head)
               ? HP_YES
               : HP_NO;
}

const struct hp_reader hp_importtime_reader = {
    .name = "importtime", .probe = probe, .read = read_imports};
