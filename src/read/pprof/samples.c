/* pprof's profile.proto, as Datadog, Pyroscope, Google's Cloud Profiler and Go write it. Each
 * sample type becomes a profile. */
#include "model/marks.h"
#include "read/flame/title.h"
#include "read/label.h"
#include "read/pprof/labels.h"
#include "read/symbol.h"

#include <inttypes.h>

#define SAMPLES "samples|sample"

/* One sample type on its way into a profile. */
struct column {
    struct hp_pprof *file;
    struct hp_pprof_labels *labels;
    struct hp_profile *p;
    hp_ids frames;   /* of each location in turn, outermost first, ended by HP_NONE */
    uint32_t *first; /* by location, into `frames` */
    hp_buffer text;
};

static uint32_t line_of(struct hp_str message, uint64_t number) {
    uint64_t line = hp_integer_field(message, number);
    return line <= UINT32_MAX ? (uint32_t)line : 0;
}

static hp_frame_id frame_of_line(struct column *c, struct hp_str line, bool inlined) {
    struct hp_str function =
        hp_pprof_with_id(c->file, FUNCTION, hp_integer_field(line, LINE_FUNCTION));
    struct hp_str name = hp_pprof_text(c->file, function, FUNCTION_NAME);
    struct hp_str path = hp_pprof_text(c->file, function, FUNCTION_FILE);
    if (hp_str_is(name, HP_MARK_NO_STACK))
        return HP_NONE;
    if (!path.len && hp_glob("<* frame omitted>|<* frames omitted>", name)) {
        c->p->traits |= HP_DEPTH_CAPPED;
        return hp_add_gap(c->p);
    }
    if (hp_str_is(path, "<native>")) /* Datadog's word for a builtin */
        path = hp_str("~");
    if (!path.len && hp_glob("<invalid>|<unknown>", name))
        return hp_add_gap(c->p);
    /* hotpickle's export tells functions of one name apart by a label. */
    hp_frame_id id =
        !path.len || hp_glob("* (*:*)", name)
            ? hp_label_frame(c->p, name)
            : hp_defined_frame(c->p, name, path, line_of(function, FUNCTION_START_LINE));
    struct hp_frame frame = c->p->frames.at[id];
    frame.line = hp_kind_of(c->p, frame.function) == HP_BUILTIN ? 0 : line_of(line, LINE_NUMBER);
    frame.inlined = inlined && hp_kind_of(c->p, frame.function) == HP_NATIVE;
    return hp_add_frame(c->p, frame);
}

static hp_frame_id frame_of_address(struct column *c, struct hp_str location) {
    uint64_t mapping = hp_integer_field(location, LOCATION_MAPPING);
    struct hp_str object =
        mapping ? hp_pprof_text(c->file, hp_pprof_with_id(c->file, MAPPING, mapping), MAPPING_FILE)
                : hp_str("");
    c->text.len = 0;
    hp_buffer_printf(&c->text, "0x%" PRIx64, hp_integer_field(location, LOCATION_ADDRESS));
    return hp_symbol_frame(c->p, hp_buffer_str(&c->text), object, false, false);
}

/* A location's lines are the calls inlined there, innermost first. */
static void add_frames(struct column *c, struct hp_str location) {
    hp_messages lines = {0};
    struct hp_cursor cursor = hp_cursor(location);
    for (struct hp_field f; hp_next_field(&cursor, &f);)
        if (f.number == LOCATION_LINE)
            HP_PUSH(lines, f.bytes);
    if (!lines.len)
        HP_PUSH(c->frames, frame_of_address(c, location));
    for (size_t i = lines.len; i--;)
        HP_PUSH(c->frames, frame_of_line(c, lines.at[i], i + 1 < lines.len));
    HP_PUSH(c->frames, HP_NONE);
    free(lines.at);
}

/* Datadog takes the call of any object for a builtin: its own wrappers, and `app(...)` too. */
static bool only_stands_for(const struct hp_profile *p, hp_function_id builtin,
                            hp_function_id callee) {
    struct hp_str type = hp_name_of(p, callee), name = hp_name_of(p, builtin);
    if (hp_kind_of(p, builtin) != HP_BUILTIN || hp_str_starts(name, "<"))
        return false;
    return hp_glob("*/ddtrace/*|*/wrapt/*", hp_file_of(p, callee)) ||
           (hp_str_drop(&type, ".__call__") &&
            hp_str_same(type, hp_str_from(name, (size_t)(hp_str_find_last(name, ".") + 1))));
}

static hp_node_id push_frame(struct hp_profile *p, hp_node_id stack, hp_frame_id frame) {
    if (stack != HP_ROOT && only_stands_for(p, p->frames.at[p->nodes.at[stack].frame].function,
                                            p->frames.at[frame].function))
        stack = p->nodes.at[stack].parent;
    return hp_add_node(p, stack, frame);
}

static hp_node_id push_location(struct column *c, hp_node_id stack, uint64_t id, size_t *depth) {
    uint32_t index = hp_map_get(&c->file->index[LOCATION], id);
    struct hp_str location = hp_pprof_item(c->file, LOCATION, index);
    if (index == HP_NONE)
        return stack;
    if (c->first[index] == HP_NONE) {
        c->first[index] = (uint32_t)c->frames.len;
        add_frames(c, location);
    }
    for (uint32_t i = c->first[index]; i < c->frames.len && c->frames.at[i] != HP_NONE;
         i++, ++*depth)
        stack = push_frame(c->p, stack, c->frames.at[i]);
    return stack;
}

static struct hp_str type_name(struct hp_pprof *file, size_t type) {
    return hp_pprof_text(file, file->of[SAMPLE_TYPE].at[type], TYPE_NAME);
}

static struct hp_unit unit_of(struct hp_pprof *file, size_t type) {
    struct hp_unit unit =
        hp_unit_named(hp_pprof_text(file, file->of[SAMPLE_TYPE].at[type], TYPE_UNIT));
    return hp_glob(SAMPLES, type_name(file, type)) ? (struct hp_unit){"samples", 1} : unit;
}

/* The type that counts the samples of this one: "samples" for "cpu", and "wall-samples" for
 * "wall-time". It is no profile of its own. HP_NONE if there is none. */
static uint32_t counter_of(struct hp_pprof *file, size_t type) {
    struct hp_str stem = type_name(file, type);
    hp_str_drop(&stem, "-time");
    if (strcmp(unit_of(file, type).name, "seconds") != 0)
        return HP_NONE;
    for (uint32_t other = 0; other < file->of[SAMPLE_TYPE].len; other++) {
        struct hp_str name = type_name(file, other);
        if (other != type &&
            (hp_glob(SAMPLES, name) || (hp_str_drop(&name, "-samples") && hp_str_same(name, stem))))
            return other;
    }
    return HP_NONE;
}

static struct hp_profile *profile_for(struct hp_reading *in, struct hp_pprof *file, size_t type) {
    struct hp_str name = type_name(file, type);
    char *own = hp_str_copy(name);
    struct hp_measure measure = {unit_of(file, type).name, own, HP_SAMPLED, HP_STACKS};
    if (hp_glob("cpu|cpu-time|CPU|process_cpu", name))
        measure.event = "CPU time";
    else if (hp_glob("wall|wall-time|WALL", name))
        measure.event = "wall time";
    else if (hp_glob("time|space|count|" SAMPLES, name) || !name.len)
        measure.event = NULL;
    if (hp_glob("inuse_*|heap-*", name))
        measure.method = HP_RETAINED;
    struct hp_profile *p = hp_loaded_profile(in->loaded, measure);
    free(own);
    HP_EACH (comment, file->comments)
        if (hp_str_starts(hp_pprof_item(file, STRING, *comment), HP_MARK_ESTIMATED_NOTE))
            p->traits |= HP_ESTIMATED;
    return p;
}

static bool add_sample(struct column *c, const struct hp_limits *limits, struct hp_str sample,
                       hp_weight weight, hp_integers *locations, struct hp_error *err) {
    hp_node_id stack = hp_pprof_push_labels(c->labels, c->p, sample);
    size_t depth = 0;
    hp_repeated_field(sample, SAMPLE_LOCATIONS, locations);
    for (size_t i = locations->len; i-- && depth <= limits->max[HP_LIMIT_DEPTH];)
        stack = push_location(c, stack, locations->at[i], &depth);
    hp_add_sample(c->p, stack, weight);
    return hp_within_limit(limits, HP_LIMIT_DEPTH, depth, err);
}

static bool add_type(struct hp_reading *in, struct hp_pprof *file, struct hp_pprof_labels *labels,
                     size_t type, struct hp_error *err) {
    struct column c = {file, labels, profile_for(in, file, type),
                       .first = hp_new_ids(file->of[LOCATION].len)};
    struct hp_unit unit = unit_of(file, type);
    size_t counter = strcmp(unit.name, "samples") == 0 ? type : counter_of(file, type);
    hp_integers values = {0}, locations = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < file->of[SAMPLE].len; i++) {
        struct hp_str sample = file->of[SAMPLE].at[i];
        hp_repeated_field(sample, SAMPLE_VALUES, &values);
        if (values.len != file->of[SAMPLE_TYPE].len || type >= values.len)
            ok = hp_fail(err, "a sample has %zu values for %zu types", values.len,
                         file->of[SAMPLE_TYPE].len);
        else if (values.at[type] > INT64_MAX)
            ok = hp_fail(err, "a value is negative; if this is the difference of two profiles, "
                              "give those to `hotpickle diff`");
        else if (values.at[type])
            ok = add_sample(&c, in->limits, sample, hp_weight_in(unit, (double)values.at[type]),
                            &locations, err);
        if (!ok)
            hp_error_prefix(err, "byte %td", sample.at - file->data.at);
        else if (counter < values.len)
            hp_count_samples(c.p, (double)values.at[counter]);
    }
    free(locations.at);
    free(values.at);
    free(c.text.at);
    free(c.first);
    free(c.frames.at);
    return ok;
}

/* Profiles are listed in this order: the file's default, other times, the rest. -1 for a count. */
static int rank_of(struct hp_pprof *file, size_t type) {
    for (size_t other = 0; other < file->of[SAMPLE_TYPE].len; other++)
        if (counter_of(file, other) == type)
            return -1;
    if (file->default_type &&
        hp_str_same(hp_pprof_item(file, STRING, file->default_type), type_name(file, type)))
        return 0;
    return strcmp(unit_of(file, type).name, "seconds") == 0 ? 1 : 2;
}

static bool read_pprof(struct hp_reading *in, struct hp_error *err) {
    struct hp_pprof file = {.data = hp_source_rest(in->source)};
    bool ok = hp_source_ok(in->source, err) && hp_pprof_split(&file, err);
    struct hp_pprof_labels *labels = ok ? hp_pprof_labels_new(&file, in) : NULL;
    for (int rank = 0; rank <= 2; rank++)
        for (size_t type = 0; ok && type < file.of[SAMPLE_TYPE].len; type++)
            ok = rank_of(&file, type) != rank || add_type(in, &file, labels, type, err);
    if (ok && file.dangling)
        ok = hp_fail(err, "byte 0: the pprof profile refers to a string, function or location "
                          "that it lacks (truncated copy?)");
    hp_pprof_labels_free(labels);
    hp_pprof_free(&file);
    return ok && hp_keep_measured(in, err);
}

/* There is no magic number, but the fields have known numbers and types. */
static enum hp_match probe(struct hp_str head) {
    enum { MESSAGES = 0x087e, NUMBERS = 0xd780, EITHER = 0x2000, FEWEST_FIELDS = 4 };
    struct hp_cursor c = hp_cursor(head);
    size_t fields = 0;
    for (struct hp_field f; hp_next_field(&c, &f); fields++)
        if (f.number > 15 || !((EITHER | (f.has_length ? MESSAGES : NUMBERS)) >> f.number & 1))
            return HP_NO;
    /* The first string is empty, and the first id is 1; text holds neither byte. */
    struct hp_str seen = hp_str_head(head, hp_cursor_offset(&c));
    return fields >= FEWEST_FIELDS && (memchr(seen.at, 0, seen.len) || memchr(seen.at, 1, seen.len))
               ? HP_YES
               : HP_NO;
}

const struct hp_reader hp_pprof_reader = {.name = "pprof", .probe = probe, .read = read_pprof};
