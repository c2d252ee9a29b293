/* Text selected and copied out of a flame graph: each box's title, then what the box displays.
 *
 *   /usr/lib64/python2.7/copy.py:deepcopy:194 (308 samples, 11.71%)
 *   /usr/lib64/pytho..
 *   all (2,630 samples, 100%)
 *
 * The geometry is lost. Boxes of one frame may lie inside one another, so only the largest counts.
 */
#include "read/flame/title.h"
#include "read/label.h"
#include "read/paste.h"

struct reader {
    struct hp_reading *in;
    struct hp_labels labels;
    struct hp_unit unit;
    hp_buffer previous; /* the name in the last title */
    hp_weight total;    /* of the box `all` */
    hp_weight largest;
    double largest_percentage;
};

/* Takes the next title off a line, which holds them all if the line breaks were lost. */
static bool take_title(struct hp_str *rest, struct hp_flame_title *title) {
    *rest = hp_str_trim(*rest);
    for (size_t end = 0;;) {
        ptrdiff_t found = hp_str_find(hp_str_from(*rest, end), "%)");
        if (found < 0)
            return false;
        end += (size_t)found + 2;
        if (hp_parse_flame_title(hp_str_head(*rest, end), title)) {
            *rest = hp_str_from(*rest, end);
            return true;
        }
    }
}

/* Within a line, a name follows what the box before displayed: its name, whole or cut short. */
static struct hp_str without_display(struct hp_str name, struct hp_str previous) {
    size_t same = 0;
    while (same < name.len && same < previous.len && name.at[same] == previous.at[same])
        same++;
    struct hp_str rest = hp_str_from(name, same);
    if (same && (hp_str_skip(&rest, ".. ") || (same == previous.len && hp_str_skip(&rest, " "))))
        return hp_str_trim(rest);
    return same > 1 && name.at[same - 1] == '.' && hp_str_skip(&rest, ". ") ? rest : name;
}

static struct hp_str without_controls(struct hp_str name) {
    while (hp_str_skip(&name, "Flame Graph ") || hp_str_skip(&name, "Reset Zoom ") ||
           hp_str_skip(&name, "Search ") || hp_str_skip(&name, "> "))
        name = hp_str_trim(name);
    return name;
}

static bool add_box(struct reader *r, const struct hp_flame_title *title, struct hp_error *err) {
    struct hp_unit unit = hp_unit_named(title->unit);
    if (!r->labels.profile) {
        r->unit = unit;
        r->labels.profile = hp_loaded_profile(
            r->in->loaded, (struct hp_measure){unit.name, NULL, HP_SAMPLED, HP_FLAT});
    }
    hp_weight weight = hp_weight_in(unit, title->count);
    if (!hp_check_weight(weight, err))
        return false;
    bool root = hp_is_flame_root(title);
    if (strcmp(unit.name, r->unit.name) != 0 || (root && r->total > 0 && r->total != weight))
        return hp_fail(err, "a second flame graph is mixed in; save each in a file of its own");
    if (root) {
        r->total = weight;
        return true;
    }
    if (weight > r->largest) {
        r->largest = weight;
        r->largest_percentage = title->percentage;
    }
    struct hp_profile *p = r->labels.profile;
    hp_frame_id frame = hp_labels_frame(&r->labels, title->name);
    if (hp_is_function(p, p->frames.at[frame].function)) {
        struct hp_row *row = hp_add_row(p, frame, 0);
        row->self = row->calls = row->primitive_calls = NAN;
        row->total = fmax(row->total, weight);
    }
    return true;
}

static bool read_line(struct reader *r, struct hp_str line, struct hp_error *err) {
    r->previous.len = 0;
    for (struct hp_flame_title title; take_title(&line, &title);) {
        title.name = without_controls(without_display(title.name, hp_buffer_str(&r->previous)));
        r->previous.len = 0;
        hp_buffer_add(&r->previous, title.name);
        if (!add_box(r, &title, err))
            return hp_fail_at_line(r->in, err);
    }
    if (hp_str_has(line, " samples") || hp_str_has(line, "%)"))
        hp_skip_this_line(r->in);
    return true;
}

static bool set_total(struct reader *r, struct hp_error *err) {
    struct hp_profile *p = r->labels.profile;
    if (!p || r->largest == 0)
        return hp_fail_as_empty(r->in, "`name (12 samples, 3.4%)`", err);
    p->total = r->total;
    if (p->total == 0) {
        double percentage = fmin(fmax(r->largest_percentage, 0.01), 100);
        p->total = fmax(rint(r->largest * 100 / percentage), r->largest);
        p->traits |= HP_PARTIAL;
        hp_warn(&r->in->loaded->warnings, "total-inferred",
                "%s: the box `all` is missing, so the total was worked out from a percentage",
                r->in->path);
    }
    if (strcmp(r->unit.name, "samples") == 0)
        hp_count_samples(p, p->total);
    return true;
}

static bool read_text(struct hp_reading *in, struct hp_error *err) {
    struct reader r = {.in = in};
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err);
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);)
        ok = read_line(&r, line, err);
    ok = ok && set_total(&r, err);
    free(room.at);
    free(r.previous.at);
    hp_labels_free(&r.labels);
    return ok;
}

/* Prose has brackets like these too, so it takes a unit that is known or the box `all`. */
static enum hp_match probe(struct hp_str head) {
    enum { ENOUGH_TITLES = 3 };
    size_t titles = 0;
    hp_buffer room = {0};
    while (head.len && titles < ENOUGH_TITLES) {
        struct hp_str line = hp_clean_line(hp_str_field(&head, '\n'), &room);
        for (struct hp_flame_title title; take_title(&line, &title);)
            titles += hp_is_flame_root(&title)
                          ? ENOUGH_TITLES
                          : strcmp(hp_unit_named(title.unit).name, "count") != 0;
    }
    free(room.at);
    return titles >= ENOUGH_TITLES ? HP_YES : titles ? HP_MAYBE : HP_NO;
}

const struct hp_reader hp_flame_text_reader = {
    .name = "flame-text", .probe = probe, .read = read_text};
