/* Reads what `export --to graph` wrote. model/graph_file.h gives the layout.
 *
 *   89 48 50 47 0d 0a 1a 0a  01 00 00 00  5e 00 00 00 00 00 00 00  3c 91 0b d2  01 07 "seconds" ...
 */
#include "base/buffer.h"
#include "base/cursor.h"
#include "model/graph_file.h"
#include "model/identity.h"
#include "read/reader.h"

#include <inttypes.h>
#include <zlib.h>

/* The numbers here are sums over many inputs, each of which kept to HP_MAX_WEIGHT. */
#define MAX_SUM (HP_MAX_WEIGHT * 1e12)

/* After a fault every read gives 0, so callers check `failed` only before they use an id. */
struct parser {
    struct hp_cursor cursor;
    size_t field_at;
    const struct hp_limits *limits;
    struct hp_error *err;
    bool failed;
    uint64_t version;

    /* The profile being read, and its ids by the file's indexes. */
    struct hp_profile *p;
    hp_ids strings, functions, frames, nodes, depths;
};

static void require(struct parser *r, bool holds, const char *fault) {
    if (!holds && !r->failed)
        r->failed = !hp_fail(r->err, "byte %zu: %s", r->field_at, fault);
}

static uint64_t take_varint(struct parser *r) {
    uint64_t value = 0, byte = 0x80;
    r->field_at = hp_cursor_offset(&r->cursor);
    for (unsigned shift = 0; byte & 0x80 && !r->failed; shift += 7) {
        require(r, hp_cursor_uint(&r->cursor, 1, &byte), "the data ends in the middle of a record");
        require(r, shift < 63, "an integer is too long");
        value |= (byte & 0x7f) << shift;
    }
    return r->failed ? 0 : value;
}

static uint32_t take_below(struct parser *r, uint64_t end) {
    uint64_t value = take_varint(r);
    require(r, value < end, "a field is out of range");
    return r->failed ? 0 : (uint32_t)value;
}

static uint32_t take_line(struct parser *r) {
    return take_below(r, (uint64_t)UINT32_MAX + 1);
}

static uint32_t take_id(struct parser *r, const hp_ids *ids) {
    uint32_t index = take_below(r, ids->len);
    return r->failed ? 0 : ids->at[index];
}

static size_t take_length(struct parser *r) {
    uint64_t length = take_varint(r);
    require(r, length <= hp_cursor_left(&r->cursor) && length < HP_NONE,
            "a length is more than the bytes that remain");
    return r->failed ? 0 : length;
}

static struct hp_str take_text(struct parser *r) {
    struct hp_str text = hp_str("");
    hp_cursor_take(&r->cursor, take_length(r), &text);
    return text;
}

/* The caller frees it. */
static char *take_c_string(struct parser *r) {
    struct hp_str text = take_text(r);
    require(r, !memchr(text.at, 0, text.len), "a text holds a NUL byte");
    return hp_str_copy(text);
}

static double take_number(struct parser *r) {
    uint64_t mark = take_varint(r), bits = 0;
    if (mark % 2 == 0)
        return (double)(mark >> 1);
    if (mark == HP_GRAPH_UNKNOWN)
        return NAN;
    double value;
    require(r, mark == HP_GRAPH_DOUBLE && hp_cursor_uint(&r->cursor, 8, &bits), "not a number");
    memcpy(&value, &bits, sizeof value);
    require(r, value >= 0 && value <= MAX_SUM, "a number is negative or too large");
    return r->failed ? 0 : value;
}

static double take_known(struct parser *r) {
    double value = take_number(r);
    require(r, !isnan(value), "a weight is missing");
    return r->failed ? 0 : value;
}

static void read_function(struct parser *r) {
    struct hp_function_key key = {0};
    key.name = take_id(r, &r->strings);
    key.file = take_id(r, &r->strings);
    key.module = take_id(r, &r->strings);
    key.line = take_line(r);
    key.kind = (enum hp_kind)take_below(r, (r->version > 1 ? HP_LABEL : HP_GAP) + 1);
    hp_function_id f = hp_add_function(r->p, key);
    HP_PUSH(r->functions, f);
    r->p->functions.at[f].scaled = take_below(r, 2);
    enum hp_ambiguity ambiguity = (enum hp_ambiguity)take_below(r, HP_FILES_DIFFER + 1);
    if (ambiguity)
        hp_family_of(r->p, f)->ambiguity = ambiguity;
}

static void read_string(struct parser *r) {
    HP_PUSH(r->strings, hp_add_string(r->p, take_text(r)));
}

static void read_frame(struct parser *r) {
    struct hp_frame frame = {.function = take_id(r, &r->functions)};
    frame.line = take_line(r);
    frame.step = take_id(r, &r->strings);
    frame.inlined = take_below(r, 2);
    HP_PUSH(r->frames, hp_add_frame(r->p, frame));
}

static void read_node(struct parser *r) {
    uint32_t distance = take_below(r, r->nodes.len + 1);
    require(r, distance > 0, "a stack is its own parent");
    hp_frame_id frame = take_id(r, &r->frames);
    hp_weight self = take_known(r);
    if (r->failed)
        return;
    size_t parent = r->nodes.len - distance;
    hp_node_id node = hp_add_node(r->p, r->nodes.at[parent], frame);
    r->p->nodes.at[node].self += self;
    HP_PUSH(r->nodes, node);
    HP_PUSH(r->depths, r->depths.at[parent] + 1);
    r->failed = !hp_within_limit(r->limits, HP_LIMIT_DEPTH, r->depths.at[parent] + 1, r->err);
    if (r->failed)
        hp_error_prefix(r->err, "byte %zu", r->field_at);
}

static void read_row(struct parser *r) {
    hp_frame_id frame = take_id(r, &r->frames);
    struct hp_row *row = hp_add_row(r->p, frame, take_id(r, &r->strings));
    row->self += take_number(r);
    row->total += take_number(r);
    row->calls += take_number(r);
    row->primitive_calls += take_number(r);
}

static void read_edge(struct parser *r) {
    hp_function_id caller = take_id(r, &r->functions);
    struct hp_edge *edge = hp_add_edge(r->p, caller, take_id(r, &r->functions));
    edge->self += take_number(r);
    edge->total += take_number(r);
    edge->calls += take_number(r);
    edge->primitive_calls += take_number(r);
}

static uint32_t take_counts_text(struct parser *r) {
    char *text = take_c_string(r);
    uint32_t id = hp_counts_add_text(&r->p->counts, hp_str(text));
    free(text);
    return id;
}

static uint32_t take_path(struct parser *r) {
    uint32_t path = take_counts_text(r);
    enum hp_request_kind kind;
    for (struct hp_str rest = hp_counts_text(&r->p->counts, path), name; rest.len;)
        require(r, hp_path_next_request(&rest, &kind, &name), "unknown kind of request");
    return path;
}

static uint32_t take_operation(struct parser *r, bool may_be_any) {
    struct hp_str name = take_text(r);
    require(r, hp_is_operation(name) || (may_be_any && hp_str_is(name, HP_ANY_OPERATION)),
            "an operation has no proper name");
    return hp_counts_add_text(&r->p->counts, name);
}

static struct hp_traffic take_traffic(struct parser *r) {
    struct hp_traffic traffic = {.calls = take_known(r)};
    traffic.bytes = take_known(r);
    traffic.unsized = r->version > 3 ? take_known(r) : 0;
    return traffic;
}

static struct hp_calls_key take_key(struct parser *r) {
    struct hp_calls_key key = {.path = take_path(r)};
    key.operation = take_operation(r, false);
    key.name = take_counts_text(r);
    key.file = take_counts_text(r);
    key.line = take_line(r);
    return key;
}

static void read_label(struct parser *r) {
    struct hp_label *label = hp_counts_label(&r->p->counts, take_path(r));
    label->count += take_number(r);
    label->lasted_ns += take_number(r);
}

static void read_calls(struct parser *r) {
    struct hp_calls *row = hp_counts_calls(&r->p->counts, take_key(r));
    hp_add_traffic(&row->sum, take_traffic(r));
}

static void read_kept(struct parser *r) {
    struct hp_kept kept = {.key = take_key(r)};
    kept.bytes = take_known(r);
    kept.saved_as = take_counts_text(r);
    hp_counts_keep(&r->p->counts, kept);
}

static void read_stretches(struct parser *r) {
    struct hp_calls_key key = take_key(r);
    key.operation = hp_counts_add_text(&r->p->counts, hp_str(""));
    struct hp_stretches *row = hp_counts_stretches(&r->p->counts, key);
    row->count += take_known(r);
    row->lasted_ns += take_known(r);
}

static void read_strays(struct parser *r) {
    struct hp_operation_row *row = hp_counts_operation(&r->p->counts, take_operation(r, false));
    hp_add_traffic(&row->stray, take_traffic(r));
}

static void read_missed(struct parser *r) {
    struct hp_counts *c = &r->p->counts;
    uint32_t operation = take_operation(r, true), reason = take_counts_text(r);
    hp_counts_miss(c, hp_counts_text(c, operation), hp_counts_text(c, reason));
}

static void read_each(struct parser *r, size_t count, void (*read_one)(struct parser *r)) {
    for (; count && !r->failed; count--)
        read_one(r);
}

static void read_measure(struct parser *r, struct hp_loaded *loaded) {
    char *unit = take_c_string(r), *event = take_c_string(r);
    require(r, unit[0], "a profile has no unit");
    struct hp_measure measure = {.unit = unit, .event = event[0] ? event : NULL};
    measure.method = (enum hp_method)take_below(r, HP_STORED + 1);
    measure.evidence = (enum hp_evidence)take_below(r, HP_FLAT + 1);
    r->p = hp_loaded_profile(loaded, measure);
    require(r, !r->p->input_count, "two profiles measure the same thing");
    free(unit);
    free(event);
}

/* What the analysis takes for granted about each kind of evidence. */
static void check_shape(struct parser *r) {
    const struct hp_profile *p = r->p;
    hp_weight in_stacks = 0;
    HP_EACH (node, p->nodes)
        in_stacks += node->self;
    require(r, p->nodes.len == 1 || (!p->edges.len && p->measure.evidence != HP_EDGES),
            "a profile has both stacks and edges");
    require(r, p->measure.evidence != HP_STACKS || fabs(in_stacks - p->total) <= p->total * 1e-6,
            "the stacks do not add up to the total");
}

static void read_profile(struct parser *r, struct hp_loaded *loaded) {
    read_measure(r, loaded);
    struct hp_profile *p = r->p;
    p->traits = take_below(r, UINT16_MAX);
    p->input_count = take_below(r, INT32_MAX);
    require(r, p->input_count > 0, "a profile has no inputs");
    p->total = take_known(r);
    p->samples = take_number(r);
    p->rounding = take_known(r);
    r->strings.len = r->functions.len = r->frames.len = r->nodes.len = r->depths.len = 0;
    read_each(r, take_length(r), read_string);
    read_each(r, take_length(r), read_function);
    read_each(r, take_length(r), read_frame);
    size_t node_count = take_length(r);
    p->nodes.at[HP_ROOT].self = take_known(r);
    HP_PUSH(r->nodes, HP_ROOT);
    HP_PUSH(r->depths, 0);
    read_each(r, node_count, read_node);
    read_each(r, take_length(r), read_row);
    read_each(r, take_length(r), read_edge);
    if (r->version > 1) {
        read_each(r, take_length(r), read_label);
        read_each(r, take_length(r), read_calls);
        read_each(r, take_length(r), read_kept);
    }
    if (r->version > 2)
        read_each(r, take_length(r), read_stretches);
    if (r->version > 3) {
        read_each(r, take_length(r), read_strays);
        read_each(r, take_length(r), read_missed);
    }
    check_shape(r);
}

static void read_body(struct parser *r, struct hp_loaded *loaded) {
    size_t count = take_length(r);
    require(r, count > 0, "the file holds no profile");
    for (; count && !r->failed; count--)
        read_profile(r, loaded);
    for (count = take_length(r); count && !r->failed; count--) {
        char *id = take_c_string(r), *message = take_c_string(r);
        require(r, id[0] && !id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-")],
                "a warning has no proper id");
        hp_warn(&loaded->warnings, id, "%s", message);
        free(id);
        free(message);
    }
    r->field_at = hp_cursor_offset(&r->cursor);
    require(r, !hp_cursor_left(&r->cursor), "bytes are left over after the last record");
}

static bool take_part(struct hp_cursor *file, struct parser *r, struct hp_error *err) {
    size_t start = hp_cursor_offset(file);
    struct hp_str bytes;
    uint64_t version, length, checksum;
    if (!hp_cursor_take(file, sizeof HP_GRAPH_MAGIC - 1, &bytes) ||
        !hp_str_is(bytes, HP_GRAPH_MAGIC))
        return hp_fail(err, "byte %zu: not the start of a hotpickle graph", start);
    if (!hp_cursor_uint(file, 4, &version) || !hp_cursor_uint(file, 8, &length) ||
        !hp_cursor_uint(file, 4, &checksum))
        return hp_fail(err, "byte %zu: the header is cut short (truncated copy?)", start);
    if (version < 1 || version > HP_GRAPH_VERSION)
        return hp_fail(err,
                       "byte %zu: graph format %" PRIu64 " is not one that this release reads "
                       "(up to %d); upgrade hotpickle",
                       start, version, HP_GRAPH_VERSION);
    if (!hp_cursor_take(file, length, &bytes))
        return hp_fail(err,
                       "byte %zu: the graph needs %" PRIu64 " bytes, %zu remain (truncated copy?)",
                       hp_cursor_offset(file), length, hp_cursor_left(file));
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION /* a fuzzer would never get past this */
    if (crc32_z(0, (const Bytef *)bytes.at, bytes.len) != checksum)
        return hp_fail(err, "byte %zu: the checksum does not match (damaged copy?)", start);
#endif
    r->version = version;
    r->cursor = (struct hp_cursor){file->start, bytes.at, file->at};
    return true;
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct hp_cursor file = hp_cursor(hp_source_rest(in->source));
    struct parser r = {.limits = in->limits, .err = err, .failed = !hp_source_ok(in->source, err)};
    struct hp_loaded all = {0}, part = {0};
    while (!r.failed && hp_cursor_left(&file)) {
        r.failed = !take_part(&file, &r, err);
        if (!r.failed)
            read_body(&r, &part);
        if (!r.failed)
            hp_loaded_merge(&all, &part);
    }
    if (!r.failed)
        hp_loaded_merge(in->loaded, &all);
    hp_loaded_clear(&part);
    hp_loaded_clear(&all);
    free(r.strings.at);
    free(r.functions.at);
    free(r.frames.at);
    free(r.nodes.at);
    free(r.depths.at);
    return !r.failed;
}

static enum hp_match probe(struct hp_str head) {
    return hp_str_starts(head, HP_GRAPH_MAGIC) ? HP_YES : HP_NO;
}

const struct hp_reader hp_graph_reader = {
    .name = "graph", .probe = probe, .read = read_input, .adds_in_place = true};
