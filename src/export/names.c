#include "export/names.h"

#include "base/utf8.h"
#include "model/marks.h"

static void add_name(const struct hp_profile *p, hp_function_id f, hp_buffer *out) {
    struct hp_str name = hp_name_of(p, f);
    hp_add_printable(out, hp_str_trim(name).len ? name : hp_str("[unnamed]"));
    if (p->functions.at[f].scaled)
        hp_buffer_add(out, hp_str(HP_MARK_SCALED));
}

static struct hp_str place_of(const struct hp_profile *p, hp_function_id f) {
    return hp_file_of(p, f).len ? hp_file_of(p, f) : hp_module_of(p, f);
}

struct hp_str hp_export_file(const struct hp_profile *p, hp_function_id f, hp_buffer *out) {
    out->len = 0;
    hp_add_printable(out, place_of(p, f));
    return hp_buffer_str(out);
}

struct hp_str hp_frame_name(const struct hp_profile *p, hp_frame_id frame, hp_buffer *out) {
    out->len = 0;
    hp_add_printable(out, hp_step_of(p, &p->frames.at[frame]));
    if (out->len)
        hp_buffer_add(out, hp_str(": "));
    add_name(p, p->frames.at[frame].function, out);
    return hp_buffer_str(out);
}

struct hp_str hp_frame_label(const struct hp_profile *p, hp_frame_id frame, uint32_t line,
                             hp_buffer *out) {
    hp_function_id f = p->frames.at[frame].function;
    hp_frame_name(p, frame, out);
    if (hp_kind_of(p, f) == HP_KERNEL) {
        hp_buffer_add(out, hp_str("_[k]"));
    } else if (place_of(p, f).len) {
        hp_buffer_add(out, hp_str(" ("));
        hp_add_printable(out, place_of(p, f));
        if (line && hp_file_of(p, f).len)
            hp_buffer_printf(out, ":%u", line);
        hp_buffer_add(out, hp_str(")"));
    }
    return hp_buffer_str(out);
}

hp_ids hp_used_frames(const struct hp_profile *p, uint32_t **index_of) {
    hp_ids used = {0};
    *index_of = hp_new_ids(p->frames.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        hp_frame_id frame = p->nodes.at[n].frame;
        if ((*index_of)[frame] == HP_NONE) {
            (*index_of)[frame] = (uint32_t)used.len;
            HP_PUSH(used, frame);
        }
    }
    return used;
}

/* Each entry is the name, a NUL, and what else the tool goes by. */
struct hp_interner hp_distinct_names(const struct hp_profile *p, bool lines_differ) {
    struct hp_interner names = {0};
    hp_buffer key = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        uint32_t line = hp_line_of(p, f);
        for (uint32_t attempt = 0; names.strings.len == f; attempt++) {
            key.len = 0;
            add_name(p, f, &key);
            if (attempt == 1 && line && !lines_differ)
                hp_buffer_printf(&key, ":%u", line);
            else if (attempt)
                hp_buffer_printf(&key, " #%u", f + attempt);
            hp_buffer_add(&key, (struct hp_str){"", 1});
            hp_add_printable(&key, place_of(p, f));
            hp_buffer_printf(&key, ":%u", lines_differ ? line : 0);
            hp_intern(&names, hp_buffer_str(&key));
        }
    }
    free(key.at);
    return names;
}

void hp_write_markup(FILE *out, struct hp_str text) {
    for (const char *c = text.at; c < text.at + text.len; c++)
        if (*c == '&' || *c == '<' || *c == '>')
            fputs(*c == '&' ? "&amp;" : *c == '<' ? "&lt;" : "&gt;", out);
        else
            putc(*c, out);
}
