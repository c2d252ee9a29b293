/* pprof's profile.proto, as Datadog, Pyroscope and Go write it. Samples refer to locations, those
 * to functions, and all of them to a table of strings, in any order. Each sample type becomes a
 * profile, and each label with a text becomes a group, `key=value`, at the outer end of a stack. */
#include "model/marks.h"
#include "read/flame/title.h"
#include "read/label.h"
#include "read/paste.h"
#include "read/protobuf.h"
#include "read/symbol.h"

#include <inttypes.h>

enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, COMMENT = 13, DEFAULT_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { ID = 1, MAPPING_FILE = 5 };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE };
enum { MOST_TYPES = 64 };

typedef HP_VEC(struct hp_str) messages;
typedef HP_VEC(uint64_t) integers;

struct file {
    struct hp_str data;
    messages of[STRING + 1];
    struct hp_map index[STRING]; /* from the id of a mapping, location or function */
    integers comments;
    uint64_t default_type;
    bool dangling; /* something refers to what is not there */
};

/* One sample type on its way into a profile. */
struct column {
    struct file *file;
    struct hp_profile *p;
    hp_ids frames;   /* of each location in turn, outermost first, ended by HP_NONE */
    uint32_t *first; /* by location, into `frames` */
    hp_buffer text;
};

static void take_integers(struct hp_str packed, integers *list) {
    struct hp_cursor c = hp_cursor(packed);
    for (uint64_t value; hp_take_varint(&c, &value);)
        HP_PUSH(*list, value);
}

static void integers_of(struct hp_str message, uint64_t number, integers *list) {
    struct hp_cursor c = hp_cursor(message);
    list->len = 0;
    for (struct hp_field f; hp_next_field(&c, &f);)
        if (f.number == number)
            take_integers(f.bytes, list);
}

static bool split(struct file *file, struct hp_error *err) {
    struct hp_cursor c = hp_cursor(file->data);
    for (struct hp_field f; hp_next_field(&c, &f);) {
        if (f.number >= MAPPING && f.number <= FUNCTION)
            *hp_map_at(&file->index[f.number], hp_integer_field(f.bytes, ID)) =
                (uint32_t)file->of[f.number].len;
        if (f.number <= STRING)
            HP_PUSH(file->of[f.number], f.bytes);
        else if (f.number == COMMENT)
            take_integers(f.bytes, &file->comments);
        else if (f.number == DEFAULT_TYPE)
            file->default_type = f.value;
    }
    if (hp_cursor_left(&c))
        return hp_fail(err, "byte %zu: a field of the pprof profile is damaged (truncated copy?)",
                       hp_cursor_offset(&c));
    return file->of[SAMPLE_TYPE].len <= MOST_TYPES ||
           hp_fail(err, "byte 0: the pprof profile has over %d sample types", MOST_TYPES);
}

static struct hp_str item_at(struct file *file, unsigned table, uint64_t index) {
    file->dangling |= index >= file->of[table].len;
    return index < file->of[table].len ? file->of[table].at[index] : hp_str("");
}

static struct hp_str text_of(struct file *file, struct hp_str message, uint64_t number) {
    return item_at(file, STRING, hp_integer_field(message, number));
}

static struct hp_str referred(struct file *file, unsigned table, uint64_t id) {
    return item_at(file, table, hp_map_get(&file->index[table], id));
}

static uint32_t line_of(struct hp_str message, uint64_t number) {
    uint64_t line = hp_integer_field(message, number);
    return line <= UINT32_MAX ? (uint32_t)line : 0;
}

static hp_frame_id frame_of_line(struct column *c, struct hp_str line, bool inlined) {
    struct hp_str function = referred(c->file, FUNCTION, hp_integer_field(line, LINE_FUNCTION));
    struct hp_str name = text_of(c->file, function, FUNCTION_NAME);
    struct hp_str path = text_of(c->file, function, FUNCTION_FILE);
    if (hp_str_is(name, HP_MARK_NO_STACK))
        return HP_NONE;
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
        mapping ? text_of(c->file, referred(c->file, MAPPING, mapping), MAPPING_FILE) : hp_str("");
    c->text.len = 0;
    hp_buffer_printf(&c->text, "0x%" PRIx64, hp_integer_field(location, LOCATION_ADDRESS));
    return hp_symbol_frame(c->p, hp_buffer_str(&c->text), object, false, false);
}

/* A location's lines are the calls inlined there, innermost first. */
static void add_frames(struct column *c, struct hp_str location) {
    messages lines = {0};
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

static hp_node_id push_location(struct column *c, hp_node_id stack, uint64_t id, size_t *depth) {
    uint32_t index = hp_map_get(&c->file->index[LOCATION], id);
    struct hp_str location = item_at(c->file, LOCATION, index);
    if (index == HP_NONE)
        return stack;
    if (c->first[index] == HP_NONE) {
        c->first[index] = (uint32_t)c->frames.len;
        add_frames(c, location);
    }
    for (uint32_t i = c->first[index]; i < c->frames.len && c->frames.at[i] != HP_NONE;
         i++, ++*depth)
        stack = hp_add_node(c->p, stack, c->frames.at[i]);
    return stack;
}

/* Labels with numbers are times and ids, which would give each sample a stack of its own. */
static hp_node_id push_labels(struct column *c, struct hp_str sample) {
    hp_node_id stack = HP_ROOT;
    struct hp_cursor cursor = hp_cursor(sample);
    for (struct hp_field f; hp_next_field(&cursor, &f);) {
        if (f.number != SAMPLE_LABEL || !hp_integer_field(f.bytes, LABEL_TEXT))
            continue;
        struct hp_str key = text_of(c->file, f.bytes, LABEL_KEY);
        struct hp_str text = text_of(c->file, f.bytes, LABEL_TEXT);
        c->text.len = 0;
        hp_buffer_printf(&c->text, "%.*s=%.*s", HP_STR_ARG(key), HP_STR_ARG(text));
        stack = hp_add_node(c->p, stack, hp_add_group(c->p, hp_buffer_str(&c->text)));
    }
    return stack;
}

static struct hp_str type_name(struct file *file, size_t type) {
    return text_of(file, file->of[SAMPLE_TYPE].at[type], TYPE_NAME);
}

static struct hp_unit unit_of(struct file *file, size_t type) {
    struct hp_unit unit = hp_unit_named(text_of(file, file->of[SAMPLE_TYPE].at[type], TYPE_UNIT));
    return hp_str_is(type_name(file, type), "samples") ? (struct hp_unit){"samples", 1} : unit;
}

/* The type that counts the samples of this one: "samples" for "cpu", and "wall-samples" for
 * "wall-time". It is no profile of its own. HP_NONE if there is none. */
static uint32_t counter_of(struct file *file, size_t type) {
    struct hp_str stem = type_name(file, type);
    hp_str_drop(&stem, "-time");
    if (strcmp(unit_of(file, type).name, "seconds") != 0)
        return HP_NONE;
    for (uint32_t other = 0; other < file->of[SAMPLE_TYPE].len; other++) {
        struct hp_str name = type_name(file, other);
        if (other != type && (hp_str_is(name, "samples") ||
                              (hp_str_drop(&name, "-samples") && hp_str_same(name, stem))))
            return other;
    }
    return HP_NONE;
}

static struct hp_profile *profile_for(struct hp_reading *in, struct file *file, size_t type) {
    struct hp_str name = type_name(file, type);
    char *own = hp_str_copy(name);
    struct hp_measure measure = {unit_of(file, type).name, own, HP_SAMPLED, HP_STACKS};
    if (hp_glob("cpu|cpu-time|CPU|process_cpu", name))
        measure.event = "CPU time";
    else if (hp_glob("wall|wall-time|WALL", name))
        measure.event = "wall time";
    else if (hp_glob("time|space|samples|count", name) || !name.len)
        measure.event = NULL;
    if (hp_glob("inuse_*|heap-*", name))
        measure.method = HP_RETAINED;
    struct hp_profile *p = hp_loaded_profile(in->loaded, measure);
    free(own);
    HP_EACH (comment, file->comments)
        if (hp_str_starts(item_at(file, STRING, *comment), HP_MARK_ESTIMATED_NOTE))
            p->traits |= HP_ESTIMATED;
    return p;
}

static bool add_sample(struct column *c, const struct hp_limits *limits, struct hp_str sample,
                       hp_weight weight, integers *locations, struct hp_error *err) {
    hp_node_id stack = push_labels(c, sample);
    size_t depth = 0;
    integers_of(sample, SAMPLE_LOCATIONS, locations);
    for (size_t i = locations->len; i-- && depth <= limits->max[HP_LIMIT_DEPTH];)
        stack = push_location(c, stack, locations->at[i], &depth);
    hp_add_sample(c->p, stack, weight);
    return hp_within_limit(limits, HP_LIMIT_DEPTH, depth, err);
}

static bool add_type(struct hp_reading *in, struct file *file, size_t type, struct hp_error *err) {
    struct column c = {file, profile_for(in, file, type),
                       .first = hp_new_ids(file->of[LOCATION].len)};
    struct hp_unit unit = unit_of(file, type);
    size_t counter = strcmp(unit.name, "samples") == 0 ? type : counter_of(file, type);
    integers values = {0}, locations = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < file->of[SAMPLE].len; i++) {
        struct hp_str sample = file->of[SAMPLE].at[i];
        integers_of(sample, SAMPLE_VALUES, &values);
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
static int rank_of(struct file *file, size_t type) {
    for (size_t other = 0; other < file->of[SAMPLE_TYPE].len; other++)
        if (counter_of(file, other) == type)
            return -1;
    if (file->default_type &&
        hp_str_same(item_at(file, STRING, file->default_type), type_name(file, type)))
        return 0;
    return strcmp(unit_of(file, type).name, "seconds") == 0 ? 1 : 2;
}

static bool read_pprof(struct hp_reading *in, struct hp_error *err) {
    struct file file = {.data = hp_source_rest(in->source)};
    bool ok = hp_source_ok(in->source, err) && split(&file, err);
    for (int rank = 0; rank <= 2; rank++)
        for (size_t type = 0; ok && type < file.of[SAMPLE_TYPE].len; type++)
            ok = rank_of(&file, type) != rank || add_type(in, &file, type, err);
    if (ok && file.dangling)
        ok = hp_fail(err, "byte 0: the pprof profile refers to a string, function or location "
                          "that it lacks (truncated copy?)");
    for (size_t i = 0; i < HP_COUNT(file.of); i++)
        free(file.of[i].at);
    for (size_t i = 0; i < HP_COUNT(file.index); i++)
        hp_map_free(&file.index[i]);
    free(file.comments.at);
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
