/* What `python -X importtime` writes. A module follows those that it imported, less indented.
 *
 *   import time: self [us] | cumulative | imported package
 *   import time:       352 |        352 |   _io
 *   import time:    cached |     cached |   sys
 *   import time:       939 |       1812 | _frozen_importlib_external */
#include "read/paste.h"

#define MARK "import time:"

struct import {
    hp_frame_id frame;
    hp_weight self, total;
    size_t depth;
    bool wrapped; /* its name stood on a line of its own, so its depth is not known */
};

typedef HP_VEC(struct import) imports;

struct importer {
    hp_node_id node;
    hp_weight unexplained; /* its cumulative time, less its own and that of the imports seen */
};

static bool to_microseconds(struct hp_str cell, hp_weight *weight) {
    double value = 0;
    bool ok = hp_str_to_double(hp_str_trim(cell), &value);
    *weight = rint(value * 1e3);
    return ok;
}

static bool parse_line(struct hp_str cells, struct import *import, struct hp_str *name) {
    if (!to_microseconds(hp_str_field(&cells, '|'), &import->self) ||
        !to_microseconds(hp_str_field(&cells, '|'), &import->total))
        return false;
    cells = hp_str_field(&cells, '|');
    *name = hp_str_trim(cells);
    size_t indent = (size_t)(name->at - cells.at);
    import->depth = indent ? (indent - 1) / 2 : 0;
    import->wrapped = !name->len;
    return true;
}

/* True when the line completes an import. PowerShell wraps what it redirects at the width of its
 * window, so `import` may come in with the figures of the line before. */
static bool read_import(struct hp_reading *in, struct hp_str line, struct import *import,
                        struct hp_str *name) {
    if (import->wrapped) {
        *name = hp_str_trim(line);
        if (!hp_str_has(*name, " "))
            return true;
        hp_skip_line(in, hp_source_line_number(in->source) - 1);
        import->wrapped = false;
    }
    ptrdiff_t mark = hp_str_find(line, MARK);
    line = hp_str_trim(hp_str_from(line, (size_t)mark + strlen(MARK)));
    /* Other lines are the program's own output. PowerShell repeats the heading, cut short. */
    if (mark < 0 || hp_glob("self*|se...*|cached*", line))
        return false;
    if (parse_line(line, import, name))
        return !import->wrapped;
    hp_skip_this_line(in);
    return false;
}

static bool collect(struct hp_reading *in, struct hp_profile *p, imports *all,
                    struct hp_error *err) {
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err);
    struct import import = {0};
    for (struct hp_str line, name; ok && hp_next_pasted_line(in, &room, &line);) {
        if (!read_import(in, line, &import, &name))
            continue;
        /* Threads that import at once are charged for one another, and can leave one below zero. */
        import.self = fmax(import.self, 0);
        ok = (hp_check_weight(import.self, err) && hp_check_weight(import.total, err) &&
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
static void add_stacks(struct hp_profile *p, const imports *all) {
    enum { ROUNDING_NS = 1000 };
    bool indented = false;
    HP_EACH (import, *all)
        indented = indented || import->depth;
    HP_VEC(struct importer) open = {0};
    HP_PUSH(open, {HP_ROOT, INFINITY});
    for (size_t i = all->len; i--;) {
        const struct import *import = &all->at[i];
        while (open.len > 1 && (indented && !import->wrapped
                                    ? open.len > import->depth + 1
                                    : open.at[open.len - 1].unexplained < import->total / 2))
            open.len--;
        /* The program ended before the importer did. */
        while (open.len <= import->depth)
            HP_PUSH(open, {hp_add_node(p, open.at[open.len - 1].node, hp_add_gap(p)), INFINITY});
        struct importer *importer = &open.at[open.len - 1];
        hp_node_id node = hp_add_node(p, importer->node, import->frame);
        importer->unexplained -= import->total - ROUNDING_NS;
        hp_add_sample(p, node, import->self);
        HP_PUSH(open, {node, import->total - import->self});
    }
    free(open.at);
}

static bool read_imports(struct hp_reading *in, struct hp_error *err) {
    struct hp_profile *p =
        hp_loaded_profile(in->loaded, (struct hp_measure){"seconds", NULL, HP_IMPORTS, HP_STACKS});
    imports all = {0};
    bool ok = collect(in, p, &all, err);
    if (ok)
        add_stacks(p, &all);
    free(all.at);
    return ok &&
           (p->total > 0 || hp_fail_as_empty(in, "`import time: SELF | CUMULATIVE | MODULE`", err));
}

static enum hp_match probe(struct hp_str head) {
    hp_buffer room = {0};
    enum hp_match match = HP_NO;
    for (ptrdiff_t mark; match != HP_YES && (mark = hp_str_find(head, MARK)) >= 0;) {
        head = hp_str_from(head, (size_t)mark + strlen(MARK));
        struct hp_str line = hp_clean_line(hp_str_field(&head, '\n'), &room), name;
        if ((parse_line(line, &(struct import){0}, &name) && name.len) ||
            hp_str_has(line, "self [us]"))
            match = HP_YES;
    }
    free(room.at);
    return match;
}

const struct hp_reader hp_importtime_reader = {
    .name = "importtime", .probe = probe, .read = read_imports};
