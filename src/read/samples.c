/* Reads what `record` wrote. model/samples_file.h gives the layout.
 *
 *   hotpickle samples 1	4711
 *   F	p	10	11	get_units	/srv/shop/serializers.py
 *   N	0	0
 *   L	0	route	GET /orders/
 *   S	2	1	3	2988120
 */
#include "model/path.h"
#include "model/samples_file.h"
#include "read/reader.h"

#include <inttypes.h>

enum { MAX_NESTED_LABELS = 32 };

struct stack {
    uint32_t parent, depth;
    hp_frame_id frame;
};

struct label {
    uint32_t path; /* a text of the counts */
    uint32_t depth;
    hp_node_id node;
    bool is_early, is_block;
};

struct early_sample {
    uint32_t stack;
    hp_weight weight;
};

struct process {
    hp_ids frames;
    hp_ids stacks; /* into the parser's, which outlast an X record */
    HP_VEC(struct label) labels;
    HP_VEC(struct hp_calls_key) places;

    /* What it did before its first request is start-up only if one comes. */
    HP_VEC(struct early_sample) early_samples;
    HP_VEC(struct hp_calls) early_calls;
    HP_VEC(struct hp_stretches) early_stretches;
    bool served;

    bool is_open; /* it may have sums that it has not written */
};

struct parser {
    struct hp_reading *in;
    struct hp_profile *p;
    struct hp_str fields;
    const char *fault;
    HP_VEC(struct process) processes;
    struct hp_map process_index, nodes; /* nodes: by a label's node and a stack */
    struct process *current;
    HP_VEC(struct stack) stacks;
    hp_ids pending;
    hp_buffer text;
};

static void require(struct parser *r, bool holds, const char *fault) {
    if (!holds && !r->fault)
        r->fault = fault;
}

static struct hp_str take_text(struct parser *r) {
    struct hp_str text = hp_str_field(&r->fields, '\t');
    require(r, !text.len || !memchr(text.at, 0, text.len), "a name has a NUL byte");
    return text;
}

/* 0 after a fault, so check for one before using it as an index. */
static uint64_t take_below(struct parser *r, uint64_t end) {
    uint64_t value = 0;
    require(r, hp_str_to_u64(take_text(r), &value), "a number is missing");
    require(r, value < end, "a number is out of range");
    return r->fault ? 0 : value;
}

static uint32_t take_line(struct parser *r) {
    return (uint32_t)take_below(r, UINT32_MAX);
}

static double take_amount(struct parser *r) {
    return (double)take_below(r, UINT64_MAX);
}

static struct hp_traffic take_traffic(struct parser *r) {
    struct hp_traffic traffic = {.calls = take_amount(r)};
    traffic.bytes = take_amount(r);
    traffic.unsized = r->fields.len ? take_amount(r) : 0;
    return traffic;
}

static struct label take_label(struct parser *r) {
    return r->current->labels.at[take_below(r, r->current->labels.len)];
}

static void require_operation(struct parser *r, struct hp_str name) {
    require(r, hp_is_operation(name), "an operation's name may only have letters, digits, _ and -");
}

static uint32_t take_operation(struct parser *r) {
    struct hp_str name = take_text(r);
    require_operation(r, name);
    return hp_counts_add_text(&r->p->counts, name);
}

static void read_frame(struct parser *r) {
    struct hp_str kind = take_text(r);
    require(r, hp_glob("p|c|g", kind), "unknown kind of frame");
    struct hp_function_key key = {.kind = hp_str_is(kind, "p") ? HP_PYTHON : HP_BUILTIN,
                                  .line = take_line(r)};
    struct hp_frame frame = {.line = take_line(r)};
    key.name = hp_add_string(r->p, take_text(r));
    key.file = hp_add_string(r->p, take_text(r));
    if (!hp_str_is(kind, "g"))
        frame.function = hp_add_function(r->p, key);
    HP_PUSH(r->current->frames,
            hp_str_is(kind, "g") ? hp_add_gap(r->p) : hp_add_frame(r->p, frame));
}

static void read_stack(struct parser *r) {
    struct process *process = r->current;
    uint32_t parent = process->stacks.at[take_below(r, process->stacks.len)];
    uint64_t frame = take_below(r, process->frames.len);
    uint32_t depth = r->stacks.at[parent].depth + 1;
    require(r, depth <= r->in->limits->max[HP_LIMIT_DEPTH],
            "a stack is too deep; --raise-limit depth=N allows it");
    if (r->fault)
        return;
    HP_PUSH(process->stacks, (uint32_t)r->stacks.len);
    HP_PUSH(r->stacks, {parent, depth, process->frames.at[frame]});
}

/* Labels that recurse stop growing. */
static struct label label_inside(struct parser *r, struct label outer, enum hp_request_kind kind,
                                 struct hp_str name) {
    struct hp_counts *counts = &r->p->counts;
    if (outer.depth == MAX_NESTED_LABELS)
        return outer;
    r->text.len = 0;
    hp_buffer_add(&r->text, hp_counts_text(counts, outer.path));
    hp_path_add_request(&r->text, kind, name);
    uint32_t path = hp_counts_add_text(counts, hp_buffer_str(&r->text));
    hp_counts_label(counts, path);
    return (struct label){path, outer.depth + 1,
                          .node = hp_add_node(r->p, outer.node, hp_add_label(r->p, name))};
}

static void read_label(struct parser *r) {
    struct label label = take_label(r);
    struct hp_str word = take_text(r), name = take_text(r);
    enum hp_request_kind kind;
    label.is_block = hp_str_is(word, HP_SAMPLES_BLOCK);
    if (label.is_block) {
        HP_PUSH(r->current->labels, label);
        return;
    }
    require(r, hp_request_kind_named(word, &kind), "unknown kind of request");
    if (r->fault)
        return;
    HP_PUSH(r->current->labels, label_inside(r, label, kind, name));
    r->current->served = r->current->served || kind != HP_OWN_LABEL;
}

static void read_place(struct parser *r) {
    struct hp_calls_key place = {.path = r->current->labels.at[0].path, .line = take_line(r)};
    place.name = hp_counts_add_text(&r->p->counts, take_text(r));
    place.file = hp_counts_add_text(&r->p->counts, take_text(r));
    HP_PUSH(r->current->places, place);
}

static void add_sample(struct parser *r, hp_node_id label, uint32_t stack, hp_weight weight) {
    hp_node_id node = HP_NONE;
    for (; stack && (node = hp_map_get(&r->nodes, hp_pair(label, stack))) == HP_NONE;
         stack = r->stacks.at[stack].parent)
        HP_PUSH(r->pending, stack);
    node = stack ? node : label;
    while (r->pending.len) {
        stack = r->pending.at[--r->pending.len];
        node = hp_add_node(r->p, node, r->stacks.at[stack].frame);
        *hp_map_at(&r->nodes, hp_pair(label, stack)) = node;
    }
    hp_add_sample(r->p, node, weight);
}

static void read_samples(struct parser *r) {
    struct process *process = r->current;
    struct label label = take_label(r);
    uint32_t stack = process->stacks.at[take_below(r, process->stacks.len)];
    hp_count_samples(r->p, take_amount(r));
    hp_weight weight = take_amount(r);
    if (label.is_early)
        HP_PUSH(process->early_samples, {stack, weight});
    else
        add_sample(r, label.node, stack, weight);
}

static void read_requests(struct parser *r) {
    struct label label = take_label(r);
    if (label.is_block)
        return;
    require(r, label.depth > 0, "requests have no label");
    struct hp_label *sum = hp_counts_label(&r->p->counts, label.path);
    sum->count += take_amount(r);
    sum->lasted_ns += take_amount(r);
}

static void add_calls(struct parser *r, struct hp_calls more, uint32_t path) {
    more.key.path = path;
    hp_add_traffic(&hp_counts_calls(&r->p->counts, more.key)->sum, more.sum);
}

static struct hp_calls_key take_site(struct parser *r) {
    uint32_t operation = take_operation(r);
    struct hp_calls_key key = r->current->places.at[take_below(r, r->current->places.len)];
    key.operation = operation;
    return key;
}

static void read_calls(struct parser *r) {
    struct label label = take_label(r);
    struct hp_calls more = {.key = take_site(r)};
    more.sum = take_traffic(r);
    if (label.is_early)
        HP_PUSH(r->current->early_calls, more);
    else
        add_calls(r, more, label.path);
}

static void read_strays(struct parser *r) {
    struct hp_operation_row *row = hp_counts_operation(&r->p->counts, take_operation(r));
    hp_add_traffic(&row->stray, take_traffic(r));
}

static void read_missed(struct parser *r) {
    struct hp_str operation = take_text(r), reason = take_text(r);
    if (!hp_str_is(operation, HP_ANY_OPERATION))
        require_operation(r, operation);
    require(r, reason.len > 0, "a reason is missing");
    hp_counts_miss(&r->p->counts, operation, reason);
}

static void open_process(struct parser *r) {
    r->current->is_open = true;
}

static void close_process(struct parser *r) {
    r->current->is_open = false;
}

static void add_stretches(struct parser *r, struct hp_stretches more, uint32_t path) {
    more.key.path = path;
    struct hp_stretches *sum = hp_counts_stretches(&r->p->counts, more.key);
    sum->count += more.count;
    sum->lasted_ns += more.lasted_ns;
}

static void read_stretches(struct parser *r) {
    struct process *process = r->current;
    struct label label = take_label(r);
    uint64_t index = take_below(r, process->frames.len);
    struct hp_stretches more = {.count = take_amount(r)};
    more.lasted_ns = take_amount(r);
    if (r->fault)
        return;
    struct hp_frame frame = r->p->frames.at[process->frames.at[index]];
    more.key.name = hp_counts_add_text(&r->p->counts, hp_name_of(r->p, frame.function));
    more.key.file = hp_counts_add_text(&r->p->counts, hp_file_of(r->p, frame.function));
    more.key.line = frame.line;
    more.key.operation = hp_counts_add_text(&r->p->counts, hp_str(""));
    if (label.is_early)
        HP_PUSH(process->early_stretches, more);
    else
        add_stretches(r, more, label.path);
}

static void read_kept(struct parser *r) {
    struct hp_kept kept = {.key = take_site(r)};
    kept.bytes = take_amount(r);
    struct hp_str file = take_text(r), directory = hp_path_directory(hp_str(r->in->path));
    require(r, !hp_str_has(file, ".."), "a payload lies outside the recording");
    r->text.len = 0;
    hp_buffer_printf(&r->text, "%.*s%s" HP_HIDDEN_FOLDER "/%.*s", HP_STR_ARG(directory),
                     directory.len ? "/" : "", HP_STR_ARG(file));
    kept.saved_as = hp_counts_add_text(&r->p->counts, hp_buffer_str(&r->text));
    hp_counts_keep(&r->p->counts, kept);
}

static void begin_process(struct parser *r) {
    require(r, take_below(r, UINT32_MAX) == HP_SAMPLES_VERSION,
            "this release cannot read that version of the format; upgrade hotpickle");
    *hp_map_at(&r->process_index, take_below(r, UINT32_MAX)) = (uint32_t)r->processes.len;
    HP_PUSH(r->processes, {.served = false});
    r->current = &r->processes.at[r->processes.len - 1];
    uint32_t empty = hp_counts_add_text(&r->p->counts, hp_str(""));
    HP_PUSH(r->current->stacks, 0);
    for (int i = 0; i < HP_SAMPLES_FIRST_LABEL; i++)
        HP_PUSH(r->current->labels,
                {empty, 0, HP_ROOT, .is_early = i == HP_SAMPLES_BEFORE_SERVING});
    HP_PUSH(r->current->places, {.path = empty, .name = empty, .file = empty});
}

static void switch_process(struct parser *r) {
    uint32_t index = hp_map_get(&r->process_index, take_below(r, UINT32_MAX));
    require(r, index != HP_NONE, "that process has not begun");
    r->current = r->fault ? NULL : &r->processes.at[index];
}

static void renumber(struct parser *r) {
    r->current->frames.len = 0;
    r->current->stacks.len = 1;
}

static void never_idle(struct parser *r) {
    r->p->traits |= HP_NEVER_IDLE;
}

static void read_record(struct parser *r, struct hp_str line) {
    static const struct {
        const char *letter;
        void (*read)(struct parser *r);
    } records[] = {
        {"S", read_samples},  {"N", read_stack},     {"F", read_frame},    {"C", read_calls},
        {"R", read_requests}, {"P", switch_process}, {"L", read_label},    {"W", read_place},
        {"K", read_kept},     {"B", read_stretches}, {"X", renumber},      {"U", read_strays},
        {"M", read_missed},   {"O", open_process},   {"E", close_process}, {"A", never_idle}};
    r->fields = line;
    if (hp_str_skip(&r->fields, HP_SAMPLES_MAGIC)) {
        begin_process(r);
        return;
    }
    struct hp_str letter = take_text(r);
    require(r, r->current && letter.len == 1, "not a record of hotpickle's samples");
    for (size_t i = 0; i < HP_COUNT(records) && !r->fault; i++)
        if (hp_str_is(letter, records[i].letter))
            records[i].read(r);
}

static void end_process(struct parser *r, struct process *process) {
    struct label label = process->labels.at[0];
    if (process->served)
        label = label_inside(r, label, HP_BEFORE_SERVING, hp_str(HP_START_UP_LABEL));
    HP_EACH (sample, process->early_samples)
        add_sample(r, label.node, sample->stack, sample->weight);
    HP_EACH (calls, process->early_calls)
        add_calls(r, *calls, label.path);
    HP_EACH (stretches, process->early_stretches)
        add_stretches(r, *stretches, label.path);
    if (process->is_open)
        hp_counts_miss(&r->p->counts, hp_str(HP_ANY_OPERATION), hp_str(HP_REASON_OPEN));
    free(process->frames.at);
    free(process->stacks.at);
    free(process->labels.at);
    free(process->places.at);
    free(process->early_samples.at);
    free(process->early_calls.at);
    free(process->early_stretches.at);
}

/* The next line if it is whole: the last may be cut short, and its numbers with it. */
static bool next_line(struct parser *r, struct hp_str *line, bool *cut) {
    for (size_t wanted = 1;; wanted = line->len + 1) {
        *line = hp_source_peek(r->in->source, wanted);
        const char *end = line->len ? memchr(line->at, '\n', line->len) : NULL;
        if (end) {
            line->len = (size_t)(end - line->at);
            return true;
        }
        require(r, line->len <= r->in->limits->max[HP_LIMIT_LINE],
                "the line is too long; --raise-limit line=N allows it");
        *cut = line->len > 0;
        if (line->len < wanted || r->fault)
            return false;
    }
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct hp_measure measure = {"seconds", NULL, HP_SAMPLED, HP_STACKS};
    struct parser r = {.in = in, .p = hp_loaded_profile(in->loaded, measure)};
    r.p->traits |= HP_HAS_COUNTS;
    hp_count_samples(r.p, 0);
    HP_PUSH(r.stacks, {0});
    uint64_t number = 1;
    bool cut = false;
    for (struct hp_str line; next_line(&r, &line, &cut); number++, cut = false) {
        read_record(&r, line);
        if (r.fault)
            break;
        hp_source_skip(in->source, line.len + 1);
    }
    if (cut && !r.fault) {
        hp_counts_miss(&r.p->counts, hp_str(HP_ANY_OPERATION), hp_str(HP_REASON_CUT));
        hp_warn(&in->loaded->warnings, "partial",
                "%s: the file ends in the middle of line %" PRIu64 "; what is before that was read",
                in->path, number);
    }
    HP_EACH (process, r.processes)
        end_process(&r, process);
    free(r.processes.at);
    free(r.stacks.at);
    free(r.pending.at);
    free(r.text.at);
    hp_map_free(&r.process_index);
    hp_map_free(&r.nodes);
    return !r.fault || hp_fail(err, "line %" PRIu64 ": %s", number, r.fault);
}

static enum hp_match probe(struct hp_str head) {
    return hp_str_starts(head, HP_SAMPLES_MAGIC) ? HP_YES : HP_NO;
}

const struct hp_reader hp_samples_reader = {.name = "samples", .probe = probe, .read = read_input};
