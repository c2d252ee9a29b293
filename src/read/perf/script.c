/*   python 27162  1029.736239:   10101010 cpu-clock:
 *              14538 batch_list_exact+0x228 (inlined)
 *              14538 save_list+0x228 (/usr/lib/python3.12/lib-dynload/_pickle.so)
 *              15166 dump+0xa6 (/usr/lib/python3.12/lib-dynload/_pickle.so)
 *
 * Threads take turns to read a piece that ends between samples, and parse their pieces at once. */
#include "read/perf/script.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "model/merge.h"
#include "read/perf/event.h"
#include "read/perf/line.h"
#include "read/perf/tally.h"
#include "read/symbol.h"

#include <inttypes.h>
#include <pthread.h>

/* Reading is serial, and keeps no more threads than this busy. */
enum { MOST_THREADS = 8 };

enum { SURVEYED_LINES = 400 };

struct survey {
    size_t samples;     /* headers with a frame, or frames in perf's own padding */
    size_t bare_events; /* headers with no frame that could be nothing else */
    size_t known, unknown;
    bool has_objects;
    bool run_together; /* a line holds a whole stack */
};

/* A line within a piece. */
struct position {
    size_t piece;
    uint64_t line;
};

struct script {
    struct hp_reading *in;
    struct hp_perf_layout layout;
    size_t piece_bytes;

    pthread_mutex_t reading; /* guards the source and this group */
    hp_buffer carried;       /* the start of the next piece */
    uint64_t offset;
    HP_VEC(uint64_t) line_counts; /* by piece */
    uint64_t skipped_lines;
    struct position first_skipped, failure; /* line 0 when there is none */
    struct hp_error error;

    pthread_mutex_t pouring;
    struct hp_perf_profiles profiles;
};

/* An address takes 16 columns, after a tab, a space, or a field's space and its own. */
static bool is_padded(struct hp_str text, const struct hp_perf_frame *frame) {
    ptrdiff_t width = frame->digits.at + frame->digits.len - text.at;
    return width == 17 || width == 18;
}

/* A header has an object for its place, and at most one more for a data address. */
static bool holds_a_stack(struct hp_str tail) {
    size_t objects = 0;
    for (struct hp_str word; (word = hp_str_word(&tail)).len;)
        objects += hp_glob("(/*|([*|(inlined)", word);
    return objects > 2;
}

static struct survey survey_lines(struct hp_str head, bool loose) {
    struct survey seen = {0};
    bool after_header = false, timed = false;
    while (head.len && seen.known + seen.unknown < SURVEYED_LINES) {
        struct hp_str text = hp_str_field(&head, '\n');
        struct hp_perf_line line;
        enum hp_perf_line_kind kind = hp_perf_read_line(text, loose, &line);
        struct hp_str place = hp_perf_find_place(line.tail);
        bool placed = kind == HP_PERF_HEADER && hp_perf_read_frame(place, &line.frame);
        timed = kind == HP_PERF_HEADER ? line.has_time : timed;
        if (placed || kind == HP_PERF_FRAME) {
            seen.has_objects = seen.has_objects || line.frame.object.len;
            bool padded = is_padded(placed ? place : text, &line.frame);
            /* A changelog has words that end in a colon, and after a tab "add" is an address. */
            bool telling = timed || hp_glob("/*|[*]", line.frame.object) ||
                           (padded && line.frame.digits.len > 3);
            seen.samples += loose ? padded : (placed || after_header) && telling;
        }
        after_header = kind == HP_PERF_HEADER;
        seen.run_together = seen.run_together || (placed && holds_a_stack(line.tail));
        seen.bare_events +=
            after_header && line.has_thread && line.has_time && line.event.len &&
            (line.has_period || hp_str_has(line.event, ":") || !hp_str_trim(line.tail).len);
        seen.unknown += kind == HP_PERF_UNKNOWN;
        seen.known += kind != HP_PERF_UNKNOWN && kind != HP_PERF_BREAK;
    }
    return seen;
}

static enum hp_match probe(struct hp_str head) {
    struct survey seen = survey_lines(head, false);
    if (seen.samples || seen.bare_events)
        return seen.samples && seen.known > seen.unknown ? HP_YES : HP_MAYBE;
    seen = survey_lines(head, true);
    return seen.samples * 4 > seen.known + seen.unknown ? HP_YES : HP_NO;
}

static struct hp_perf_layout find_layout(struct hp_str head) {
    struct survey strict = survey_lines(head, false), loose = survey_lines(head, true);
    bool is_loose = !strict.samples && !strict.bare_events && loose.samples;
    return (struct hp_perf_layout){is_loose, (is_loose ? loose : strict).has_objects};
}

/* The start of the last whole line at which no sample goes on, or 0. */
static size_t find_cut(struct hp_str text, bool loose) {
    ptrdiff_t end = hp_str_find_last(text, "\n");
    while (end > 0) {
        ptrdiff_t before = hp_str_find_last(hp_str_head(text, (size_t)end), "\n");
        if (before < 0)
            break;
        const char *newline = text.at + before;
        struct hp_str candidate = {newline + 1, (size_t)(text.at + end - newline - 1)};
        struct hp_perf_line line;
        enum hp_perf_line_kind kind =
            newline[1] == '\t' ? HP_PERF_FRAME : hp_perf_read_line(candidate, loose, &line);
        end = before;
        if (kind == HP_PERF_HEADER || kind == HP_PERF_BREAK)
            return (size_t)end + 1;
    }
    return 0;
}

static void keep_earliest(struct position *kept, struct position other) {
    if (!kept->line || other.piece < kept->piece)
        *kept = other;
}

static void fail_at(struct script *s, struct position where, const struct hp_error *err) {
    keep_earliest(&s->failure, where);
    if (s->failure.piece == where.piece)
        s->error = *err;
}

/* Call with the `reading` lock. Leaves `room` empty when there is nothing more to do. */
static void read_piece(struct script *s, hp_buffer *room) {
    room->len = 0;
    if (s->failure.line)
        return;
    hp_buffer_add(room, hp_buffer_str(&s->carried));
    size_t cut = 0;
    for (size_t wanted = s->piece_bytes; !cut; wanted = room->len) {
        HP_RESERVE(*room, room->len + wanted);
        size_t got = hp_source_read(s->in->source, room->at + room->len, wanted);
        room->len += got;
        cut = got < wanted ? room->len : find_cut(hp_buffer_str(room), s->layout.loose);
        struct hp_error err;
        if (got < wanted)
            break;
        if (!cut && !hp_within_limit(s->in->limits, HP_LIMIT_LINE, room->len, &err)) {
            hp_error_prefix(&err, "the sample does not end");
            fail_at(s, (struct position){s->line_counts.len, 1}, &err);
            room->len = 0;
            return;
        }
    }
    s->carried.len = 0;
    hp_buffer_add(&s->carried, hp_str_from(hp_buffer_str(room), cut));
    room->len = cut;
}

/* False when the profiles have become too many. */
static bool pour(struct script *s, struct hp_perf_tally *tally, struct hp_error *err) {
    pthread_mutex_lock(&s->pouring);
    hp_perf_tally_pour(tally, &s->profiles);
    bool ok = s->profiles.loaded.profiles.len <= HP_PERF_MOST_PROFILES;
    pthread_mutex_unlock(&s->pouring);
    return ok ||
           hp_fail(err, "more than %d different events (damaged file?)", HP_PERF_MOST_PROFILES);
}

static void work(void *shared, unsigned thread) {
    (void)thread;
    struct script *s = shared;
    struct hp_perf_tally *tally = hp_perf_tally_new(s->layout, s->in->limits);
    hp_buffer room = {0};
    struct hp_error err;
    pthread_mutex_lock(&s->reading);
    for (read_piece(s, &room); room.len; read_piece(s, &room)) {
        struct hp_perf_piece piece = {.text = hp_buffer_str(&room), .offset = s->offset};
        size_t index = s->line_counts.len;
        HP_PUSH(s->line_counts, 0);
        s->offset += room.len;
        pthread_mutex_unlock(&s->reading);

        bool ok = hp_perf_tally_add(tally, &piece, &err) &&
                  (!hp_perf_tally_is_full(tally) || pour(s, tally, &err));

        pthread_mutex_lock(&s->reading);
        s->line_counts.at[index] = piece.lines;
        s->skipped_lines += piece.skipped_lines;
        if (piece.skipped_lines)
            keep_earliest(&s->first_skipped, (struct position){index, piece.first_skipped_line});
        if (!ok)
            fail_at(s, (struct position){index, piece.lines}, &err);
    }
    pthread_mutex_unlock(&s->reading);
    pour(s, tally, &err);
    hp_perf_tally_free(tally);
    free(room.at);
}

static uint64_t line_number(const struct script *s, struct position where) {
    for (size_t i = 0; i < where.piece; i++)
        where.line += s->line_counts.at[i];
    return where.line;
}

/* Samples without frames are empty stacks only where their event has call chains at all. */
static struct hp_profile *as_rows(const struct hp_profile *bare) {
    struct hp_measure measure = bare->measure;
    measure.evidence = HP_FLAT;
    struct hp_profile *p = hp_profile_new(measure);
    hp_frame_id unknown = hp_symbol_frame(p, hp_str(""), hp_str(""), false, false);
    HP_EACH (node, bare->nodes) {
        struct hp_str command = node->frame == HP_NONE
                                    ? hp_str("")
                                    : hp_name_of(bare, bare->frames.at[node->frame].function);
        if (node->self > 0)
            hp_perf_add_own_weight(p, unknown, hp_add_string(p, command), node->self);
    }
    p->samples = bare->samples;
    return p;
}

/* perf prints no object for save.constprop.0, but does for the same function's other copies. */
static bool restore_objects(struct hp_profile *p) {
    const hp_function_id several = HP_NONE - 1;
    hp_function_id *with_object = hp_new_ids(p->strings.strings.len);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        const struct hp_function_key *key = &p->functions.at[f].key;
        if (key->module && !hp_glob("[unknown]|0x*", hp_name_of(p, f)))
            with_object[key->name] = with_object[key->name] == HP_NONE ? f : several;
    }
    bool changed = false;
    HP_EACH (frame, p->frames) {
        const struct hp_function_key *key = &p->functions.at[frame->function].key;
        if (key->kind == HP_NATIVE && !key->module && with_object[key->name] < several) {
            frame->function = with_object[key->name];
            changed = true;
        }
    }
    free(with_object);
    return changed;
}

static struct hp_profile *settle(struct hp_profile *p) {
    struct hp_profile *settled;
    if (p->measure.evidence == HP_STACKS && !(p->traits & HP_UNWOUND)) {
        settled = as_rows(p);
    } else if (restore_objects(p)) {
        /* Frames have become equal, and a copy makes them one. */
        hp_map_free(&p->node_index);
        settled = hp_profile_new(p->measure);
        hp_profile_merge(settled, p);
    } else {
        return p;
    }
    hp_profile_free(p);
    return settled;
}

/* Events come out in the order of their first samples, whichever thread met them. */
static void hand_over(struct hp_perf_profiles *from, struct hp_loaded *into) {
    uint64_t *offsets = from->first_offsets.at;
    while (from->loaded.profiles.len) {
        size_t first = 0, last = --from->loaded.profiles.len;
        for (size_t i = 1; i <= last; i++)
            first = offsets[i] < offsets[first] ? i : first;
        struct hp_loaded one = {0};
        HP_PUSH(one.profiles, settle(from->loaded.profiles.at[first]));
        hp_loaded_merge(into, &one);
        from->loaded.profiles.at[first] = from->loaded.profiles.at[last];
        offsets[first] = offsets[last];
    }
}

bool hp_read_perf_script(struct hp_reading *in, size_t piece_bytes, struct hp_error *err) {
    struct hp_str head = hp_str_head(hp_source_peek(in->source, HP_PROBE_BYTES), HP_PROBE_BYTES);
    struct script s = {.in = in,
                       .layout = find_layout(head),
                       .piece_bytes = piece_bytes,
                       .reading = PTHREAD_MUTEX_INITIALIZER,
                       .pouring = PTHREAD_MUTEX_INITIALIZER};
    unsigned threads = in->jobs < MOST_THREADS ? in->jobs : MOST_THREADS;
    hp_parallel(threads && head.len >= piece_bytes ? threads : 1, work, &s);
    bool ok = !s.failure.line;
    if (ok) {
        in->skipped_lines = s.skipped_lines;
        in->first_skipped_line = line_number(&s, s.first_skipped);
        hand_over(&s.profiles, in->loaded);
    } else {
        *err = s.error;
        hp_error_prefix(err, "line %" PRIu64, line_number(&s, s.failure));
    }
    hp_loaded_clear(&s.profiles.loaded);
    free(s.profiles.first_offsets.at);
    free(s.line_counts.at);
    free(s.carried.at);
    return ok;
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct hp_str head = hp_str_head(hp_source_peek(in->source, HP_PROBE_BYTES), HP_PROBE_BYTES);
    if (survey_lines(head, false).run_together)
        return hp_fail(err, "line 1: this perf script has lost its line breaks; copy the file "
                            "itself, not a page that shows it");
    return hp_read_perf_script(in, HP_PERF_PIECE_BYTES, err) &&
           (in->loaded->profiles.len || !in->skipped_lines ||
            hp_fail(err, "line %" PRIu64 ": not a sample of perf script, and none follows",
                    in->first_skipped_line));
}

const struct hp_reader hp_perf_script_reader = {
    .name = "perf-script", .probe = probe, .read = read_input};
