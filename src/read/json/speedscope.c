/* speedscope JSON. scripts/speedscope.py parses it with the interpreter's json.
 *
 *   {"profiles": [{"type": "sampled", "unit": "seconds", "samples": [[0, 1]], "weights": [0.01]},
 *                 {"type": "evented", "events": [{"type": "O", "frame": 0, "at": 0}, ...]}],
 *    "shared": {"frames": [{"name": "main", "file": "app.py", "line": 9}, ...]}} */
#include "base/intern.h"
#include "model/marks.h"
#include "read/flame/title.h"
#include "read/json/script.h"
#include "read/label.h"
#include "read/paste.h"

struct frame {
    struct hp_str name, file;
    uint32_t line;
    const struct hp_profile *added_to;
    hp_frame_id id;
};

struct open_frame {
    uint32_t index;
    hp_node_id node;
};

struct reader {
    struct hp_reading *in;
    struct hp_interner strings;
    HP_VEC(struct frame) frames;
    bool definition_lines;
    bool short_calls_missing;

    /* The profile being read. */
    size_t number;
    struct hp_profile *profile;
    struct hp_unit unit;
    hp_node_id root;
    hp_ids stacks;
    HP_VEC(struct open_frame) open;
    size_t events;
    double first_time;
    hp_weight now;
};

static void take_frame(struct reader *r, struct hp_reply *record) {
    struct frame frame = {.name = hp_keep(&r->strings, hp_reply_text(record))};
    frame.file = hp_keep(&r->strings, hp_reply_text(record));
    frame.line = (uint32_t)hp_reply_number(record);
    HP_PUSH(r->frames, frame);
}

/* HP_NONE for pyinstrument's `[self]`, which is its parent's own time. */
static hp_frame_id add_frame(const struct reader *r, const struct frame *frame) {
    struct hp_profile *p = r->profile;
    if (hp_str_is(frame->name, "[self]"))
        return HP_NONE;
    if (!frame->file.len)
        return hp_label_frame(p, frame->name);
    return (r->definition_lines ? hp_defined_frame : hp_located_frame)(p, frame->name, frame->file,
                                                                       frame->line);
}

static hp_node_id top(const struct reader *r) {
    return r->open.len ? r->open.at[r->open.len - 1].node : r->root;
}

static bool check_index(const struct reader *r, double index, struct hp_error *err) {
    return (index >= 0 && index < (double)r->frames.len && index == (uint32_t)index) ||
           hp_fail(err, "frame %g is not among the %zu in `shared`", index, r->frames.len);
}

static bool push(struct reader *r, uint32_t index, struct hp_error *err) {
    struct frame *frame = &r->frames.at[index];
    if (frame->added_to != r->profile) {
        frame->id = add_frame(r, frame);
        frame->added_to = r->profile;
    }
    hp_node_id node = frame->id == HP_NONE ? top(r) : hp_add_node(r->profile, top(r), frame->id);
    HP_PUSH(r->open, {index, node});
    return hp_within_limit(r->in->limits, HP_LIMIT_DEPTH, r->open.len, err);
}

/* One of several profiles is usually a thread. */
static void start_profile(struct reader *r, struct hp_reply *record) {
    r->unit = hp_unit_named(hp_reply_text(record));
    struct hp_str name = hp_reply_text(record);
    bool among_others = hp_reply_flag(record);
    /* Austin's converter writes both clocks of each thread, which must not be added. */
    const char *clock = hp_str_starts(name, "CPU time profile for ")    ? "CPU time"
                        : hp_str_starts(name, "Wall time profile for ") ? "wall time"
                                                                        : NULL;
    struct hp_measure measure = {r->unit.name, clock, HP_SAMPLED, HP_STACKS};
    struct hp_profile *p = r->profile = hp_loaded_profile(r->in->loaded, measure);
    if (hp_str_ends(name, HP_MARK_ESTIMATED_NAME ")"))
        p->traits |= HP_ESTIMATED;
    r->root = among_others && name.len ? hp_add_node(p, HP_ROOT, hp_add_group(p, name)) : HP_ROOT;
    r->number++;
    r->stacks.len = r->open.len = r->events = 0;
    r->now = 0;
}

/* `text` is `,[1,2,3`. The frames it shares with the stack before need no looking up. */
static bool take_stack(struct reader *r, struct hp_str text, struct hp_error *err) {
    struct hp_str rest = hp_str_trim(text);
    bool ok = hp_str_skip(&rest, ",");
    rest = hp_str_trim(rest);
    ok = ok && hp_str_skip(&rest, "[") && !hp_str_ends(rest, ",");
    size_t depth = 0;
    for (double index; ok && rest.len; depth++) {
        if (!(ok = hp_str_to_double(hp_str_trim(hp_str_field(&rest, ',')), &index)))
            break;
        if (depth < r->open.len && r->open.at[depth].index == index)
            continue;
        r->open.len = depth;
        if (!check_index(r, index, err) || !push(r, (uint32_t)index, err))
            return false;
    }
    if (!ok)
        return hp_fail(err, "a sample is not an array of frame numbers: %.*s]",
                       HP_STR_ARG(hp_str_head(hp_str_from(text, 1), 40)));
    r->open.len = depth;
    HP_PUSH(r->stacks, top(r));
    return true;
}

static bool take_stacks(struct reader *r, struct hp_str record, struct hp_error *err) {
    bool ok = true;
    while (ok && record.len)
        ok = take_stack(r, hp_str_field(&record, ']'), err);
    r->open.len = 0;
    return ok;
}

static bool take_samples(struct reader *r, struct hp_reply *record, struct hp_error *err) {
    struct hp_str weights = hp_reply_text(record), stacks = hp_reply_text(record);
    uint32_t stack;
    size_t count = stacks.len / sizeof stack;
    bool counts_samples = strcmp(r->unit.name, "samples") == 0;
    for (size_t i = 0; i < count; i++) {
        double number = hp_double_at(weights, i);
        hp_weight weight = hp_weight_in(r->unit, number);
        memcpy(&stack, stacks.at + i * sizeof stack, sizeof stack);
        if (!hp_check_weight(number, err) || !hp_check_weight(weight, err))
            return false;
        if (stack < r->stacks.len)
            hp_add_sample(r->profile, r->stacks.at[stack], weight);
        hp_count_samples(r->profile, counts_samples ? weight : 1);
    }
    return true;
}

static hp_node_id left_out(const struct reader *r) {
    r->profile->traits |= HP_PARTIAL;
    return hp_add_node(r->profile, top(r), hp_add_gap(r->profile));
}

/* Where the time until the next event goes. */
static hp_node_id running(const struct reader *r) {
    struct hp_profile *p = r->profile;
    hp_frame_id frame = r->open.len ? r->frames.at[r->open.at[r->open.len - 1].index].id : HP_NONE;
    if (!r->short_calls_missing || frame == HP_NONE ||
        hp_kind_of(p, p->frames.at[frame].function) != HP_PYTHON)
        return top(r);
    return left_out(r);
}

static bool take_lost(struct reader *r, double amount, struct hp_error *err) {
    hp_weight weight = hp_weight_in(r->unit, amount);
    hp_add_sample(r->profile, left_out(r), weight);
    return hp_check_weight(weight, err);
}

static bool take_event(struct reader *r, char kind, double index, double time,
                       struct hp_error *err) {
    if (!r->events++)
        r->first_time = time;
    hp_weight now = hp_weight_in(r->unit, time - r->first_time);
    if (now < r->now)
        return hp_fail(err, "its time, %g, is before that of the event before", time);
    if (!hp_check_weight(now, err) || !check_index(r, index, err))
        return false;
    if (now > r->now)
        hp_add_sample(r->profile, running(r), now - r->now);
    r->now = now;
    if (kind == 'O')
        return push(r, (uint32_t)index, err);
    if (kind != 'C')
        return hp_fail(err, "its `type` is neither O nor C");
    if (!r->open.len || r->open.at[r->open.len - 1].index != index)
        return hp_fail(err, "it closes frame %g, which is not the innermost open one", index);
    r->open.len--;
    return true;
}

static bool take_events(struct reader *r, struct hp_reply *record, struct hp_error *err) {
    struct hp_str times = hp_reply_text(record), frames = hp_reply_text(record);
    struct hp_str kinds = hp_reply_text(record);
    for (size_t i = 0; i < kinds.len; i++) {
        if (!take_event(r, kinds.at[i], hp_double_at(frames, i), hp_double_at(times, i), err)) {
            hp_error_prefix(err, "event %zu", r->events);
            return false;
        }
    }
    return true;
}

static bool take_record(void *context, struct hp_reply *record, struct hp_error *err) {
    struct reader *r = context;
    bool ok = true;
    if (hp_reply_is(record, "frame"))
        take_frame(r, record);
    else if (hp_reply_is(record, "definition-lines"))
        r->definition_lines = true;
    else if (hp_reply_is(record, "short-calls-missing"))
        r->short_calls_missing = true;
    else if (hp_reply_is(record, "profile"))
        start_profile(r, record);
    else if (hp_reply_is(record, "stacks"))
        ok = take_stacks(r, hp_reply_text(record), err);
    else if (hp_reply_is(record, "samples"))
        ok = take_samples(r, record, err);
    else if (hp_reply_is(record, "events"))
        ok = take_events(r, record, err);
    else if (hp_reply_is(record, "lost"))
        ok = take_lost(r, hp_reply_number(record), err);
    else if (r->open.len)
        ok = hp_fail(err, "it ends with frames still open (an unfinished recording?)");
    if (!ok)
        hp_error_prefix(err, "profile %zu", r->number);
    return ok;
}

static bool read_json(struct hp_reading *in, struct hp_error *err) {
    struct reader r = {.in = in};
    bool ok = hp_read_json(in, "speedscope", take_record, &r, err);
    hp_interner_free(&r.strings);
    free(r.frames.at);
    free(r.stacks.at);
    free(r.open.at);
    return ok;
}

static enum hp_match probe(struct hp_str head) {
    head = hp_after_fence(head);
    if (!hp_str_starts(head, "{") && !hp_str_starts(head, "//"))
        return HP_NO;
    if (hp_str_has(head, "speedscope.app/file-format-schema"))
        return HP_YES;
    /* The schema is optional, and may come after everything else. */
    bool likely = hp_glob("*\"shared\"*\"frames\"*|*\"profiles\"*\"evented\"*|"
                          "*\"profiles\"*\"weights\"*|*\"profiles\"*\"events\"*|"
                          "*\"profiles\"*\"samples\"*",
                          head);
    return likely ? HP_YES : HP_NO;
}

const struct hp_reader hp_speedscope_reader = {
    .name = "speedscope", .probe = probe, .read = read_json};
