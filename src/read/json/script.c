#include "read/json/script.h"

#include "read/label.h"
#include "read/paste.h"

enum { SLICE_BYTES = 256 * 1024 };

static struct hp_str next_slice(void *source) {
    struct hp_str slice = hp_str_head(hp_source_peek(source, SLICE_BYTES), SLICE_BYTES);
    hp_source_skip(source, slice.len);
    return slice;
}

bool hp_read_json(struct hp_reading *in, const char *script, hp_take_reply *take, void *context,
                  struct hp_error *err) {
    struct hp_str head = hp_source_peek(in->source, HP_PROBE_BYTES);
    if (hp_glob("```*|~~~*", hp_str_trim(head)))
        hp_source_skip(in->source, (size_t)(hp_after_fence(head).at - head.at));
    in->loader = "python";
    if (!hp_source_unpack(in->source, err))
        return false;
    struct hp_arguments arguments = {0};
    hp_pass_stream(&arguments, "read", next_slice, in->source);
    hp_pass_integer(&arguments, "longest_value", in->limits->max[HP_LIMIT_LINE]);
    return hp_python_call(script, "load", &arguments, take, context, err) &&
           hp_keep_measured(in, err);
}

struct tree {
    struct hp_reading *in;
    struct hp_profile *profile;
    hp_ids frames;
};

static bool add_seconds(struct hp_profile *p, hp_node_id stack, double seconds,
                        struct hp_error *err) {
    hp_weight weight = hp_weight_of_seconds(seconds);
    hp_add_sample(p, stack, weight);
    return hp_check_weight(weight, err);
}

static bool take_profile(struct tree *t, struct hp_reply *r, struct hp_error *err) {
    enum hp_method method = hp_reply_flag(r) ? HP_TRACED : HP_SAMPLED;
    char *clock = hp_str_copy(hp_reply_text(r));
    t->profile = hp_loaded_profile(
        t->in->loaded, (struct hp_measure){"seconds", *clock ? clock : NULL, method, HP_STACKS});
    free(clock);
    double samples = hp_reply_number(r);
    if (samples <= HP_MAX_WEIGHT)
        hp_count_samples(t->profile, samples);
    return add_seconds(t->profile, HP_ROOT, hp_reply_number(r), err);
}

static hp_frame_id take_frame(struct hp_profile *p, struct hp_reply *r) {
    struct hp_str kind = hp_reply_text(r), name = hp_reply_text(r), file = hp_reply_text(r);
    uint32_t defined = (uint32_t)hp_reply_number(r), executing = (uint32_t)hp_reply_number(r);
    if (hp_str_is(kind, "group"))
        return hp_add_group(p, name);
    if (hp_str_is(kind, "gap")) {
        p->traits |= HP_PARTIAL;
        return hp_add_gap(p);
    }
    if (hp_str_is(kind, "label"))
        return hp_label_frame(p, name);
    if (hp_str_is(kind, "builtin"))
        return hp_located_frame(p, name, hp_str("~"), 0);
    return hp_function_frame(p, name, file, defined, executing);
}

static bool take_stacks(struct tree *t, struct hp_reply *r, struct hp_error *err) {
    struct hp_str parents = hp_reply_text(r), frames = hp_reply_text(r), own = hp_reply_text(r);
    size_t count = own.len / sizeof(double);
    hp_node_id *nodes = HP_NEW(hp_node_id, count + 1);
    uint32_t *depths = HP_NEW(uint32_t, count + 1);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        size_t parent = (size_t)hp_double_at(parents, i), frame = (size_t)hp_double_at(frames, i);
        nodes[i + 1] = hp_add_node(t->profile, nodes[parent], t->frames.at[frame]);
        depths[i + 1] = depths[parent] + 1;
        ok = hp_within_limit(t->in->limits, HP_LIMIT_DEPTH, depths[i + 1], err) &&
             add_seconds(t->profile, nodes[i + 1], hp_double_at(own, i), err);
    }
    free(depths);
    free(nodes);
    return ok;
}

static bool take_record(void *context, struct hp_reply *r, struct hp_error *err) {
    struct tree *t = context;
    if (hp_reply_is(r, "profile"))
        return take_profile(t, r, err);
    if (hp_reply_is(r, "stacks"))
        return take_stacks(t, r, err);
    if (hp_reply_is(r, "frame"))
        HP_PUSH(t->frames, take_frame(t->profile, r));
    else
        hp_reply_warn(r, &t->in->loaded->warnings, t->in->path);
    return true;
}

bool hp_read_json_stacks(struct hp_reading *in, const char *script, struct hp_error *err) {
    struct tree t = {.in = in};
    bool ok = hp_read_json(in, script, take_record, &t, err);
    free(t.frames.at);
    return ok;
}
