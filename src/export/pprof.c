/* pprof's profile.proto, gzipped. Each frame is a location, and a function too: pprof merges
 * functions that are alike, and a pickle's frames of one type have different names. Requests, and
 * groups named `key=value`, are labels instead. */
#include "base/utf8.h"
#include "export/bytes.h"
#include "export/export.h"
#include "export/names.h"
#include "model/marks.h"
#include "model/pprof_file.h"

#define ZLIB_CONST
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16, GZIP_WINDOW = 15 + 16 };

struct writer {
    FILE *out;
    z_stream zip;
    hp_buffer pending, message, inner;
    struct hp_interner strings;
    enum hp_request_kind *kinds;
};

static void put_integer(hp_buffer *b, unsigned field, uint64_t value) {
    hp_put_varint(b, field << 3);
    hp_put_varint(b, value);
}

static void put_bytes(hp_buffer *b, unsigned field, struct hp_str bytes) {
    hp_put_varint(b, field << 3 | 2);
    hp_put_counted(b, bytes);
}

static void compress_pending(struct writer *w, int flush) {
    Bytef chunk[CHUNK_BYTES];
    w->zip.next_in = (const Bytef *)w->pending.at;
    w->zip.avail_in = (uInt)w->pending.len;
    do {
        w->zip.next_out = chunk;
        w->zip.avail_out = sizeof chunk;
        deflate(&w->zip, flush);
        fwrite(chunk, 1, sizeof chunk - w->zip.avail_out, w->out);
    } while (!w->zip.avail_out);
    w->pending.len = 0;
}

static void end_inner(struct writer *w, unsigned field) {
    put_bytes(&w->message, field, hp_buffer_str(&w->inner));
    w->inner.len = 0;
}

static void end_message(struct writer *w, unsigned field) {
    put_bytes(&w->pending, field, hp_buffer_str(&w->message));
    w->message.len = 0;
    if (w->pending.len > CHUNK_BYTES)
        compress_pending(w, Z_NO_FLUSH);
}

static uint32_t string(struct writer *w, struct hp_str text) {
    hp_buffer printable = {0};
    hp_add_printable(&printable, text);
    uint32_t id = hp_intern(&w->strings, hp_buffer_str(&printable));
    free(printable.at);
    return id;
}

static void put_location(struct writer *w, uint32_t id, struct hp_str name, struct hp_str file,
                         uint32_t start_line, uint32_t line) {
    put_integer(&w->message, ID, id);
    put_integer(&w->message, FUNCTION_NAME, string(w, name));
    put_integer(&w->message, FUNCTION_FILE, string(w, file));
    put_integer(&w->message, FUNCTION_START_LINE, start_line);
    end_message(w, FUNCTION);
    put_integer(&w->message, ID, id);
    put_integer(&w->message, LOCATION_MAPPING, 1);
    put_integer(&w->inner, LINE_FUNCTION, id);
    put_integer(&w->inner, LINE_NUMBER, line);
    end_inner(w, LOCATION_LINE);
    end_message(w, LOCATION);
}

/* pprof's reports go by name alone, so each file's "__init__" would become one row. */
static void put_locations(struct writer *w, const struct hp_profile *p, const hp_ids *frames) {
    hp_buffer name = {0}, file = {0};
    uint32_t *namesakes = HP_NEW(uint32_t, p->strings.strings.len);
    HP_EACH (function, p->functions)
        namesakes[function->key.name]++;
    for (uint32_t i = 0; i < frames->len; i++) {
        hp_function_id f = p->frames.at[frames->at[i]].function;
        const struct hp_function_key *key = &p->functions.at[f].key;
        if (namesakes[key->name] > 1)
            hp_frame_label(p, frames->at[i], key->line, &name);
        else
            hp_frame_name(p, frames->at[i], &name);
        put_location(w, i + 1, hp_buffer_str(&name), hp_export_file(p, f, &file), key->line,
                     hp_frame_line(p, frames->at[i]));
    }
    put_location(w, (uint32_t)frames->len + 1, hp_str(HP_MARK_NO_STACK), hp_str(""), 0, 0);
    free(namesakes);
    free(file.at);
    free(name.at);
}

/* A process is a group too, and its command line can hold `=`. */
static bool is_keyed_group(const struct hp_profile *p, hp_function_id f) {
    struct hp_str value = hp_name_of(p, f);
    return hp_kind_of(p, f) == HP_GROUP && hp_str_find(value, "=") > 0 &&
           !hp_str_ends(value, "=") && !hp_str_has(hp_str_field(&value, '='), "\"");
}

/* Only the number that would be printed just so: "007" is a text. pprof drops a bare 0. */
static bool to_number(struct hp_str text, uint64_t *number) {
    bool negative = hp_str_skip(&text, "-");
    if (hp_str_starts(text, "0") || !hp_str_to_u64(text, number) || *number > INT64_MAX)
        return false;
    *number = negative ? -*number : *number;
    return true;
}

static void put_label(struct writer *w, struct hp_str key, struct hp_str value, bool may_count) {
    struct hp_str digits = value;
    bool is_size = hp_str_drop(&digits, " bytes");
    uint64_t number;
    put_integer(&w->inner, LABEL_KEY, string(w, key));
    if (may_count && to_number(digits, &number)) {
        put_integer(&w->inner, LABEL_NUMBER, number);
        put_integer(&w->inner, LABEL_UNIT, is_size ? string(w, hp_str("bytes")) : 0);
    } else {
        put_integer(&w->inner, LABEL_TEXT, string(w, value));
    }
    end_inner(w, SAMPLE_LABEL);
}

/* `labels` has their functions, innermost first. A request that was read from a label has that
 * label's group further out. */
static void put_labels(struct writer *w, const struct hp_profile *p, const hp_ids *labels) {
    bool keyed = false;
    for (size_t i = labels->len; i--;) {
        struct hp_str value = hp_name_of(p, labels->at[i]);
        if (hp_kind_of(p, labels->at[i]) == HP_GROUP) {
            struct hp_str key = hp_str_field(&value, '=');
            put_label(w, key, value, true);
            keyed = true;
        } else if (!keyed) {
            put_label(w, hp_str(hp_request_kind_name(w->kinds[labels->at[i]])), value, false);
        }
    }
}

/* By function. Start-up has no label of its own in pprof. */
static enum hp_request_kind *kinds_of_requests(const struct hp_exporting *e) {
    const struct hp_profile *p = e->stacks.profile;
    enum hp_request_kind *kinds = HP_NEW(enum hp_request_kind, p->functions.len);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        const struct hp_request *request =
            hp_kind_of(p, f) == HP_LABEL
                ? hp_request_named(&e->stacks.diagnosis->requests, hp_name_of(p, f))
                : NULL;
        kinds[f] = request && request->kind != HP_BEFORE_SERVING ? request->kind : HP_OWN_LABEL;
    }
    return kinds;
}

static void put_stacks(struct writer *w, const struct hp_exporting *e) {
    const struct hp_profile *p = e->stacks.profile;
    uint32_t *index_of;
    hp_ids frames = hp_used_frames(p, &index_of), labels = {0};
    struct hp_rounder rounder = {0};
    put_locations(w, p, &frames);
    for (hp_node_id leaf = 0; leaf < p->nodes.len; leaf++) {
        if (p->nodes.at[leaf].self <= 0)
            continue;
        labels.len = 0;
        for (hp_node_id n = leaf; n != HP_ROOT; n = p->nodes.at[n].parent) {
            hp_function_id f = p->nodes.at[n].function;
            if (hp_kind_of(p, f) == HP_LABEL || is_keyed_group(p, f))
                HP_PUSH(labels, f);
            else
                hp_put_varint(&w->inner, index_of[p->nodes.at[n].frame] + 1);
        }
        if (!w->inner.len)
            hp_put_varint(&w->inner, frames.len + 1);
        end_inner(w, SAMPLE_LOCATIONS);
        put_labels(w, p, &labels);
        put_integer(&w->message, SAMPLE_VALUES,
                    (uint64_t)hp_round_next(&rounder, p->nodes.at[leaf].self * e->scale));
        end_message(w, SAMPLE);
    }
    free(labels.at);
    free(frames.at);
    free(index_of);
}

/* The name that the type had in a pprof file. perf's events and millionths go by their unit. */
static const char *type_of_event(const struct hp_exporting *e) {
    const struct hp_profile *p = e->stacks.profile;
    const char *event = p->measure.event;
    if (!event || p->traits & HP_UNWOUND || e->stacks.unfolded ||
        !hp_glob("nanoseconds|bytes|count", hp_str(e->unit)))
        return NULL;
    return strcmp(event, "CPU time") == 0    ? "cpu"
           : strcmp(event, "wall time") == 0 ? "wall"
                                             : event;
}

static void put_header(struct writer *w, const struct hp_exporting *e) {
    const struct hp_profile *p = e->stacks.profile;
    bool is_size = strcmp(e->unit, "bytes") == 0, has_unit = is_size || hp_is_timed(p);
    const char *type = type_of_event(e);
    type = type ? type : is_size ? "space" : has_unit ? "time" : e->unit;
    string(w, hp_str(""));
    put_integer(&w->message, TYPE_NAME, string(w, hp_str(type)));
    put_integer(&w->message, TYPE_UNIT, string(w, hp_str(has_unit ? e->unit : "count")));
    end_message(w, SAMPLE_TYPE);

    /* Without this, pprof goes looking for a binary to take symbols from. */
    put_integer(&w->message, ID, 1);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        put_integer(&w->message, field, 1);
    end_message(w, MAPPING);
    if (hp_stacks_caveat(&e->stacks))
        put_integer(&w->pending, COMMENT, string(w, hp_str(hp_stacks_caveat(&e->stacks))));
}

static void write_pprof(const struct hp_exporting *e) {
    struct writer w = {.out = e->out, .kinds = kinds_of_requests(e)};
    if (deflateInit2(&w.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        hp_out_of_memory();
    put_header(&w, e);
    put_stacks(&w, e);
    HP_EACH (text, w.strings.strings) {
        hp_buffer_add(&w.message, *text);
        end_message(&w, STRING);
    }
    compress_pending(&w, Z_FINISH);
    deflateEnd(&w.zip);
    hp_interner_free(&w.strings);
    free(w.pending.at);
    free(w.message.at);
    free(w.inner.at);
    free(w.kinds);
}

const struct hp_exporter hp_pprof_exporter = {"pprof", write_pprof, .needs_stacks = true,
                                              .needs_integers = true, .binary = true};
