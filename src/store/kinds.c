/* Finds out what kind of store an input is, and has that kind's reader read it. */
#include "base/utf8.h"
#include "io/codec.h"
#include "io/spool.h"
#include "pickle/layout/container.h"
#include "store/patterns.h"
#include "store/place.h"
#include "store/readers.h"
#include "store/signatures.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 256 * 1024 };

enum hp_likeness hp_store_likeness(struct hp_str head) {
    enum hp_likeness likeness = hp_pickle_likeness(head);
    if (likeness == HP_SURELY_PICKLE || hp_find_signature(head) || hp_is_wrapped_pickle(head))
        return HP_SURELY_PICKLE;
    return hp_has_pickle_lines(head) ? HP_LIKE_PICKLE : likeness;
}

/* A library needs a file, so what is piped or compressed is copied to one. */
static bool read_database_file(struct hp_collector *c, const char *function, const char *path,
                               struct hp_source *source, struct hp_error *err) {
    struct stat status;
    if (!hp_source_compression(source) && strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
        S_ISREG(status.st_mode))
        return hp_read_database(c, function, path, err);
    struct hp_extent copy;
    char *copy_path;
    if (!hp_spool(source, &copy, &copy_path, err))
        return false;
    bool ok = hp_read_database(c, function, copy_path, err);
    close(copy.fd);
    unlink(copy_path);
    free(copy_path);
    return ok;
}

/* Where one pickle is needed and no key says which, a file that starts with one gives that. */
static bool takes_first(const struct hp_store_request *request) {
    return request->keeping & HP_KEEP_DATA && !request->options->key;
}

static bool starts_with_pickle(const struct hp_zip *zip, const struct hp_limits *limits) {
    struct hp_unzipping first = hp_unzip(zip->members.at, limits);
    bool found = first.source &&
                 hp_pickle_likeness(hp_source_peek(first.source, HEAD_BYTES)) != HP_UNLIKE_PICKLE;
    hp_unzip_end(&first);
    return found;
}

/* One pickle in an archive is that pickle, as pandas and torch write it. */
static bool is_one_pickle(const struct hp_zip *zip, const struct hp_store_request *request) {
    return hp_is_torch_zip(zip) ||
           (zip->members.len == 1 && !hp_str_ends(zip->members.at[0].name, ".npy")) ||
           (takes_first(request) && starts_with_pickle(zip, request->limits));
}

static bool read_zip(struct hp_collector *c, const struct hp_unwrapped *u, struct hp_error *err) {
    const struct hp_store_request *request = c->request;
    bool wants_data = request->keeping & HP_KEEP_DATA;
    struct hp_str data = wants_data ? hp_source_rest(u->source) : hp_str("");
    struct hp_zip zip;
    bool ok = hp_zip_open(&zip, u->source, request->limits, err);
    if (ok && !is_one_pickle(&zip, request)) {
        hp_read_zip_members(c, &zip);
    } else if (ok) {
        struct hp_anatomy *a = hp_dissect_zip(
            &zip, &(struct hp_dissecting){.limits = request->limits, .jobs = request->jobs}, err);
        if ((ok = a != NULL))
            hp_add_pickle(c, a, u, a->bytes);
        hp_buffer_add(&c->store->data, data);
    }
    hp_zip_close(&zip);
    return ok;
}

static bool read_pickle(struct hp_collector *c, const struct hp_unwrapped *u,
                        struct hp_error *err) {
    struct hp_str head = hp_str_head(hp_source_peek(u->source, HEAD_BYTES), HEAD_BYTES);
    if (hp_is_zip(head))
        return read_zip(c, u, err);
    bool is_unlike = hp_pickle_likeness(head) == HP_UNLIKE_PICKLE;
    if (is_unlike && u->is_message)
        return hp_fail(err, "this is a Celery message whose body is not a pickle");
    if (is_unlike && hp_glob("'*', (0, *)", hp_str_field(&head, '\n')))
        return hp_fail(err, "this is the index of a shelf, and the .dat file with its values is "
                            "not beside it");
    uint64_t start = hp_source_position(u->source);
    struct hp_anatomy *a = hp_dissect_value(c, u->source, false, err);
    if (!a && is_unlike && hp_source_ok(u->source, &(struct hp_error){0}))
        hp_error_prefix(err, "does not look like a pickle");
    if (a && a->padded && !takes_first(c->request) &&
        hp_source_return(u->source, start, &(struct hp_error){0})) {
        hp_anatomy_free(a);
        return hp_read_shelf_blocks(c, u->source, err);
    }
    hp_add_printable(&c->key, hp_buffer_str(&u->label));
    if (a)
        hp_add_pickle(c, a, u, a->bytes);
    return a != NULL;
}

static bool read_source(struct hp_collector *c, const char *path, struct hp_source *source,
                        struct hp_error *err) {
    struct hp_str head = hp_str_head(hp_source_peek(source, HEAD_BYTES), HEAD_BYTES);
    if (!head.len)
        return hp_source_ok(source, err) && hp_fail(err, "the file is empty");
    bool has_octal = hp_looks_like_text(head) && hp_str_has(head, "\\200\\00");
    const struct hp_signature *known = hp_find_signature(head);
    if (known)
        return known->function ? read_database_file(c, known->function, path, source, err)
                               : hp_fail(err, "byte 0: this is %s; %s", known->name, known->remedy);
    if (hp_has_pickle_lines(hp_peek_lines(source, HEAD_BYTES)))
        return hp_read_pickle_lines(c, source, err);
    struct hp_unwrapped u = hp_unwrap(source);
    bool ok = read_pickle(c, &u, err);
    if (!ok && has_octal)
        hp_fail(err, "this is PostgreSQL's old escape format; `SET bytea_output = 'hex'` first");
    else if (!ok && u.names.len && !u.is_message)
        hp_error_prefix(err, "inside %s", u.names.at);
    hp_unwrapped_clear(&u);
    return ok;
}

static bool read_beside(struct hp_collector *c, const char *path, struct hp_error *err) {
    struct hp_source *source = hp_source_open(path, c->request->limits, err);
    bool ok = source && read_source(c, path, source, err);
    hp_source_free(source);
    return ok;
}

static bool read_place(struct hp_collector *c, struct hp_store_place place, struct hp_error *err) {
    const char *path = c->request->path;
    c->store->kind = place.name;
    switch (place.kind) {
    case HP_SERVER:
        return hp_read_server(c, path, err);
    case HP_DUMB_SHELF:
        return hp_read_database(c, "dumb", place.file, err);
    case HP_SUFFIXED_DBM:
        return read_beside(c, place.file, err);
    case HP_DISKCACHE:
        return hp_read_database(c, "diskcache", path, err);
    case HP_JOBLIB_MEMORY:
        hp_read_joblib_memory(c, path);
        return true;
    case HP_CACHE_FOLDER:
        return hp_read_cache_folder(c, path, err);
    default:
        return read_source(c, path, c->request->source, err);
    }
}

static bool has_wanted_key(const struct hp_collector *c, struct hp_error *err) {
    const char *key = c->request->options->key;
    if (!key || c->store->values.len)
        return true;
    if (c->near_key)
        return hp_fail(err, "no key is '%s', but one is '%s'; a pattern can have *", key,
                       c->near_key);
    return hp_fail(err, "no key fits '%s'; a pattern can have *, as in '*%s*'", key, key);
}

static bool is_sqlite_file(const char *path) {
    char head[sizeof HP_SQLITE_MAGIC];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool found = pread(fd, head, sizeof head, 0) == sizeof head &&
                 memcmp(head, HP_SQLITE_MAGIC, sizeof head) == 0;
    close(fd);
    return found;
}

struct hp_source *hp_open_input(const char *path, const struct hp_limits *limits, bool *is_store,
                                struct hp_error *err) {
    *is_store = hp_is_store_path(path);
    struct hp_source *source = *is_store ? NULL : hp_source_open(path, limits, err);
    if (source || (!*is_store && !is_sqlite_file(path)))
        return source;
    /* A source refuses a file that changes while it is read, as a database in use does. SQLite
     * reads it by its path, so the signature is all that is needed here. */
    struct hp_str head = {HP_SQLITE_MAGIC, *is_store ? 0 : sizeof HP_SQLITE_MAGIC};
    return hp_source_of_extent(hp_extent_of(head), limits);
}

struct hp_store *hp_read_store(const struct hp_store_request *request, hp_warnings *warnings,
                               struct hp_error *err) {
    struct hp_store *store = HP_NEW(struct hp_store, 1);
    long most_keys = request->options->most_keys;
    hp_warnings own = {0};
    struct hp_collector c = {.request = request,
                             .store = store,
                             .warnings = &own,
                             .most_keys = most_keys > 0 ? (uint64_t)most_keys : 0};
    struct hp_store_place place = hp_locate_store(request->path);
    bool ok = read_place(&c, place, err) && has_wanted_key(&c, err);
    hp_finish_collecting(&c);
    free(place.file);
    for (size_t i = 0; ok && i < own.len; i++)
        hp_warn(warnings, own.at[i].id, "%s", own.at[i].message);
    hp_warnings_clear(&own);
    if (!ok) {
        hp_store_free(store);
        return NULL;
    }
    *err = (struct hp_error){0};
    hp_group_keys(store);
    return store;
}

void hp_store_free(struct hp_store *store) {
    if (!store)
        return;
    HP_EACH (value, store->values)
        if (value->anatomy != store->whole)
            hp_anatomy_free(value->anatomy);
    hp_anatomy_free(store->whole);
    free(store->values.at);
    free(store->groups.at);
    free(store->parts.at);
    free(store->data.at);
    hp_interner_free(&store->strings);
    free(store);
}
