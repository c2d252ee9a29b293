/* What functions and frames are called in exports. `out` is set to printable UTF-8. */
#ifndef HP_EXPORT_NAMES_H
#define HP_EXPORT_NAMES_H

#include "base/buffer.h"
#include "model/profile.h"

#include <stdio.h>

/* The source file, else the shared object, else empty. */
struct hp_str hp_export_file(const struct hp_profile *p, hp_function_id f, hp_buffer *out);

/* The name, marked " [scaled]" when its weights come from another profile. In a pickle it follows
 * the way to it, as in ".items: list". */
struct hp_str hp_frame_name(const struct hp_profile *p, hp_frame_id frame, hp_buffer *out);

/* With its place, as py-spy spells it: "name (file:line)". A `line` of 0 is left out. */
struct hp_str hp_frame_label(const struct hp_profile *p, hp_frame_id frame, uint32_t line,
                             hp_buffer *out);

/* The executing line, else the definition's, else 0. */
static inline uint32_t hp_frame_line(const struct hp_profile *p, hp_frame_id frame) {
    const struct hp_frame *at = &p->frames.at[frame];
    return at->line ? at->line : p->functions.at[at->function].key.line;
}

/* The frames that stacks use, in order of first use, and each frame's index among them. The order
 * of a profile's own frames depends on how it was loaded. The caller frees both. */
hp_ids hp_used_frames(const struct hp_profile *p, uint32_t **index_of);

/* A name for each function, as the C string of its id, for tools that would merge namesakes of
 * one file. `lines_differ` says that the tool tells lines apart. The caller frees the table. */
struct hp_interner hp_distinct_names(const struct hp_profile *p, bool lines_differ);

/* Writes printable text as the content of an XML or HTML element. */
void hp_write_markup(FILE *out, struct hp_str text);

/* The way to a value of a pickle; empty in any other profile. */
static inline struct hp_str hp_step_of(const struct hp_profile *p, const struct hp_frame *frame) {
    return hp_string(p, p->measure.method == HP_STORED ? frame->step : 0);
}

#endif
