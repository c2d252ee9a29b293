#include "store/collector.h"

#include "base/sort.h"
#include "base/utf8.h"
#include "pickle/findings.h"
#include "pickle/layout/container.h"
#include "pickle/vet.h"
#include "store/description.h"
#include "store/message.h"
#include "store/place.h"
#include "store/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GLANCE_BYTES = 4096, LONGEST_KEY = 1024 };

static const char *kept(struct hp_collector *c, struct hp_str text) {
    return hp_keep(&c->store->strings, text).at;
}

/* A byte that is not UTF-8 is escaped, so that different keys stay different. */
static void add_key_text(hp_buffer *out, struct hp_str text) {
    for (text = hp_str_head(text, LONGEST_KEY); text.len;) {
        struct hp_str before = text;
        while (text.len && text.at[0] >= ' ' && text.at[0] <= '~')
            text = hp_str_from(text, 1);
        if (text.len < before.len)
            hp_buffer_add(out, hp_str_head(before, before.len - text.len));
        else if (hp_utf8_next(&text) == HP_REPLACEMENT_CHARACTER && before.len - text.len == 1)
            hp_buffer_printf(out, "\\x%02x", (unsigned char)before.at[0]);
        else
            hp_add_printable(out, hp_str_head(before, before.len - text.len));
    }
}

static void set_key(struct hp_collector *c, struct hp_key key) {
    c->key.len = 0;
    hp_buffer_add(&c->key, hp_str(""));
    add_key_text(&c->key, key.name);
    bool both = key.name.len && key.member.len;
    hp_buffer_add(&c->key, hp_str(both ? "[" : ""));
    add_key_text(&c->key, key.member);
    hp_buffer_add(&c->key, hp_str(both ? "]" : ""));
}

static bool fits(const char *pattern, struct hp_str key) {
    return hp_str_is(key, pattern) || hp_glob(pattern, key);
}

/* Sets `c->key`. A list's or a hash's own key picks all its members. */
static bool is_wanted(struct hp_collector *c, struct hp_key key) {
    const char *pattern = c->request->options->key;
    set_key(c, key);
    hp_keys_scanned += !c->is_remote;
    if (pattern && !fits(pattern, hp_buffer_str(&c->key)) && !fits(pattern, key.name)) {
        if (!c->near_key && strstr(c->key.at, pattern))
            c->near_key = hp_str_copy(hp_buffer_str(&c->key));
        return false;
    }
    c->store->is_cut = c->most_keys && c->keys >= c->most_keys;
    c->keys += !c->store->is_cut;
    return !c->store->is_cut;
}

static struct hp_stored *add_value(struct hp_collector *c, struct hp_str what, uint64_t bytes,
                                   uint64_t stored_bytes) {
    struct hp_store *store = c->store;
    HP_PUSH(store->values, {.key = c->key.len ? kept(c, hp_buffer_str(&c->key)) : NULL,
                            .what = kept(c, what),
                            .wrappings = "",
                            .bytes = bytes,
                            .stored_bytes = stored_bytes});
    store->bytes += bytes;
    store->stored_bytes += stored_bytes;
    return &store->values.at[store->values.len - 1];
}

static int compare_values(const void *left, const void *right) {
    const struct hp_stored *a = left, *b = right;
    if (a->bytes != b->bytes)
        return HP_ORDER(b->bytes, a->bytes);
    int order = strcmp(a->key ? a->key : "", b->key ? b->key : "");
    return order ? order : HP_ORDER(a->first_part, b->first_part);
}

struct ranked {
    struct hp_stored value; /* first, so that it compares as one */
    uint32_t index;
};

static void drop_smaller_anatomies(struct hp_collector *c) {
    HP_VEC(struct ranked) ranked = {0};
    HP_EACH (index, c->detailed)
        HP_PUSH(ranked, {c->store->values.at[*index], *index});
    HP_SORT(ranked, compare_values);
    c->detailed.len = 0;
    HP_EACH (row, ranked) {
        if (c->detailed.len < c->request->detailed) {
            HP_PUSH(c->detailed, row->index);
            c->least_detailed_bytes =
                c->detailed.len == c->request->detailed ? row->value.bytes : 0;
        } else {
            hp_anatomy_free(row->value.anatomy);
            c->store->values.at[row->index].anatomy = NULL;
        }
    }
    free(ranked.at);
}

void hp_add_pickle(struct hp_collector *c, struct hp_anatomy *a, const struct hp_unwrapped *u,
                   uint64_t stored_bytes) {
    enum { SLACK = 64 };
    struct hp_store *store = c->store;
    struct hp_stored *value = add_value(c, hp_describe_pickle(a, &c->text), a->bytes, stored_bytes);
    value->is_pickle = true;
    value->anatomy = a;
    value->wrappings = kept(c, hp_buffer_str(&u->names));
    value->compression = hp_source_compression(u->source);
    value->first_part = store->parts.len;
    store->pickles++;
    if (!store->kind)
        return;
    hp_sum_add(&c->sum, a);
    for (uint32_t n = 1; c->request->keeping & HP_KEEP_PARTS && n < a->nodes.len; n++)
        HP_PUSH(store->parts, {a->nodes.at[n].own.bytes, c->sum.nodes.at[n]});
    value->part_count = (uint32_t)(store->parts.len - value->first_part);
    if (!c->request->detailed || a->bytes < c->least_detailed_bytes) {
        value->anatomy = NULL;
        hp_anatomy_free(a);
        return;
    }
    HP_PUSH(c->detailed, (uint32_t)store->values.len - 1);
    if (c->detailed.len > SLACK && (c->detailed.len - SLACK) / 2 > c->request->detailed)
        drop_smaller_anatomies(c);
}

/* The members of a list or a hash that are not pickles count as one value. */
static void add_other(struct hp_collector *c, struct hp_key key, struct hp_str what,
                      uint64_t bytes) {
    struct hp_store *store = c->store;
    if (!key.name.len || !key.member.len) {
        add_value(c, what, bytes, bytes);
        return;
    }
    set_key(c, (struct hp_key){key.name, hp_str("...")});
    struct hp_stored *earlier = c->others ? &store->values.at[c->others - 1] : NULL;
    if (!earlier || strcmp(earlier->key, c->key.at) != 0) {
        add_value(c, what, bytes, bytes);
        c->others = store->values.len;
        return;
    }
    earlier->what = hp_str_is(what, earlier->what) ? earlier->what : "various";
    earlier->stored_bytes = earlier->bytes += bytes;
    store->bytes += bytes;
    store->stored_bytes += bytes;
}

static void add_unreadable(struct hp_collector *c, uint64_t stored_bytes, const char *why) {
    if (!c->unreadable++)
        c->first_unreadable = hp_format("%s: %s", c->key.len ? c->key.at : "one with no key", why);
    add_value(c, hp_str("unreadable"), stored_bytes, stored_bytes);
}

void hp_collect_unreadable(struct hp_collector *c, struct hp_key key, uint64_t stored_bytes,
                           const char *why) {
    if (is_wanted(c, key))
        add_unreadable(c, stored_bytes, why);
}

struct hp_anatomy *hp_dissect_value(struct hp_collector *c, struct hp_source *source,
                                    bool first_only, struct hp_error *err) {
    const struct hp_store_request *request = c->request;
    uint64_t start = hp_source_position(source);
    bool wants_data = request->keeping & HP_KEEP_DATA && !c->store->pickles;
    if (wants_data) /* so that it can be read again, whatever it comes from */
        hp_source_rest(source);
    struct hp_dissecting how = {request->limits, request->jobs, first_only,
                                c->sum.anatomy ? &c->sum.anatomy->names : NULL};
    struct hp_anatomy *a = hp_dissect(source, &how, err);
    if (!a || !(wants_data || (request->keeping & HP_KEEP_PROFILE && !c->store->kind &&
                               hp_pickled_profile_format(a))))
        return a;
    uint64_t end = hp_source_position(source);
    if (!hp_source_return(source, start, err)) {
        hp_anatomy_free(a);
        return NULL;
    }
    c->store->data.len = 0;
    hp_buffer_add(&c->store->data,
                  hp_str_head(hp_source_rest(source), first_only ? end - start : SIZE_MAX));
    hp_source_skip(source, first_only ? c->store->data.len : 0);
    return a;
}

/* Text can start as protocol 0 does, so only what starts firmly is called damaged. */
static void add_unwrapped(struct hp_collector *c, struct hp_key key, const struct hp_unwrapped *u,
                          uint64_t stored_bytes) {
    struct hp_error err;
    struct hp_str head = hp_str_head(hp_source_peek(u->source, GLANCE_BYTES), GLANCE_BYTES);
    bool is_firm = hp_starts_firmly(head), is_like = hp_pickle_likeness(head) != HP_UNLIKE_PICKLE;
    struct hp_str what = is_firm                     ? hp_str("")
                         : u->is_message && !is_like ? hp_str("message, not pickled")
                                                     : hp_describe_other(head, &c->text);
    struct hp_anatomy *a = is_like ? hp_dissect_value(c, u->source, false, &err) : NULL;
    if (a && (is_firm || !a->trailing_bytes)) {
        hp_add_pickle(c, a, u, stored_bytes);
        return;
    }
    hp_anatomy_free(a);
    if (is_firm)
        add_unreadable(c, stored_bytes, err.message);
    else
        add_other(c, key, what, stored_bytes);
}

bool hp_collect(struct hp_collector *c, struct hp_key key, struct hp_source *source,
                uint64_t stored_bytes) {
    struct hp_unwrapped u = hp_unwrap(source);
    if (u.label.len)
        key.member = hp_buffer_str(&u.label);
    if (is_wanted(c, key))
        add_unwrapped(c, key, &u, stored_bytes);
    hp_unwrapped_clear(&u);
    return !c->store->is_cut;
}

bool hp_collect_bytes(struct hp_collector *c, struct hp_key key, struct hp_str bytes) {
    struct hp_source *source = hp_source_of_extent(hp_extent_of(bytes), c->request->limits);
    bool more = hp_collect(c, key, source, bytes.len);
    hp_source_free(source);
    return more;
}

static void collect_extent(struct hp_collector *c, struct hp_key key, struct hp_extent extent,
                           bool has_header) {
    struct hp_source *source = hp_source_of_extent(extent, c->request->limits);
    const char *kind;
    struct hp_str head = hp_str_head(hp_source_peek(source, GLANCE_BYTES), GLANCE_BYTES);
    if (has_header)
        hp_source_skip(source, hp_cache_header(head, &kind));
    if (has_header && hp_message_body(head)) /* Its task says more than its file's name. */
        key.name.len = 0;
    hp_collect(c, key, source, extent.bytes);
    hp_source_free(source);
}

bool hp_collect_file(struct hp_collector *c, struct hp_key key, const char *path, uint64_t offset,
                     uint64_t bytes) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0 && errno != ENOENT) /* A cache that is in use drops files as they expire. */
        hp_collect_unreadable(c, key, 0, strerror(errno));
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        struct hp_extent file = {NULL, fd, 0, (uint64_t)status.st_size};
        struct hp_extent part = hp_extent_part(file, offset, bytes);
        if (bytes != UINT64_MAX && part.bytes < bytes)
            hp_collect_unreadable(c, key, part.bytes, "the file ends within it (truncated copy?)");
        else
            collect_extent(c, key, part, bytes == UINT64_MAX);
    }
    if (fd >= 0)
        close(fd);
    return !c->store->is_cut;
}

bool hp_collect_next_pickle(struct hp_collector *c, struct hp_source *source) {
    struct hp_error err;
    if (!is_wanted(c, hp_key(hp_str(""))))
        return !c->store->is_cut;
    struct hp_anatomy *a = hp_dissect_value(c, source, true, &err);
    if (a)
        hp_add_pickle(c, a, &(struct hp_unwrapped){.source = source}, a->bytes);
    else
        add_unreadable(c, 0, err.message);
    return true;
}

static void conclude(struct hp_anatomy *a) {
    hp_build_tables(a);
    hp_find_savings(a);
}

void hp_finish_collecting(struct hp_collector *c) {
    struct hp_store *store = c->store;
    const char *path = c->request->path;
    drop_smaller_anatomies(c);
    HP_SORT(store->values, compare_values);
    store->whole =
        store->kind || !store->pickles ? hp_sum_finish(&c->sum) : store->values.at[0].anatomy;
    conclude(store->whole);
    HP_EACH (value, store->values)
        if (value->anatomy && value->anatomy != store->whole)
            conclude(value->anatomy);
    if (c->unreadable)
        hp_warn(c->warnings, "unreadable-values", "%s: %" PRIu64 " value%s could not be read; %s%s",
                path, c->unreadable, c->unreadable == 1 ? "" : "s",
                c->unreadable == 1 ? "it is " : "the first is ", c->first_unreadable);
    if (store->is_cut)
        hp_warn(c->warnings, "partial",
                "%s: stopped after %" PRIu64 " keys, and there are more; --max-keys 0 reads all",
                path, c->keys);
    hp_warn_about_pickle(store->whole, path, c->warnings);
    free(c->detailed.at);
    free(c->first_unreadable);
    free(c->near_key);
    free(c->key.at);
    free(c->text.at);
}
