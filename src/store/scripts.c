/* Stores that a script reads: SQLite, dbm and Redis. It sends each key with its value, or with the
 * place of its value in a file. */
#include "python/child.h"
#include "python/interpreter.h"
#include "store/progress.h"
#include "store/readers.h"

#include <unistd.h>

enum { USUAL_SERVER_KEYS = 1000000 };

struct listening {
    struct hp_collector *c;
    bool lacks_module; /* another Python may have it */
};

static uint64_t take_count(struct hp_reply *r) {
    double number = hp_reply_number(r);
    return number >= 0 && number < 1e18 ? (uint64_t)number : UINT64_MAX;
}

static bool take_file(struct hp_collector *c, struct hp_reply *r) {
    struct hp_key key = hp_key(hp_reply_text(r));
    char *path = hp_str_copy(hp_reply_text(r));
    uint64_t offset = take_count(r);
    bool more = hp_collect_file(c, key, path, offset, take_count(r));
    free(path);
    return more;
}

static bool take(void *context, struct hp_reply *r, struct hp_error *err) {
    struct listening *to = context;
    struct hp_collector *c = to->c;
    if (hp_reply_is(r, "value")) {
        struct hp_key key = hp_key(hp_reply_text(r));
        key.member = hp_reply_text(r);
        return hp_collect_bytes(c, key, hp_reply_text(r));
    }
    if (hp_reply_is(r, "file"))
        return take_file(c, r);
    if (hp_reply_is(r, "kind")) {
        c->store->kind = hp_keep(&c->store->strings, hp_reply_text(r)).at;
    } else if (hp_reply_is(r, "progress")) {
        hp_keys_scanned = take_count(r);
        hp_keys_expected = take_count(r);
    } else if (hp_reply_is(r, "warning")) {
        hp_reply_warn(r, c->warnings, c->request->path);
    } else if (hp_reply_is(r, "missing")) {
        struct hp_str message = hp_reply_text(r);
        to->lacks_module = true;
        return hp_fail(err, "%.*s", HP_STR_ARG(message));
    }
    return true;
}

/* Tries the user's Python, and then others that may have the module. */
static bool ask_pythons(struct hp_collector *c, const char *script, const char *function,
                        const char *const *arguments, struct hp_error *err) {
    const char *pythons[] = {c->request->options->python, hp_python_executable(),
                             "/usr/bin/python3"};
    bool asked = false;
    for (size_t i = 0; i < HP_COUNT(pythons); i++) {
        struct listening to = {c, false};
        if (!pythons[i] || (i && asked && access(pythons[i], X_OK) != 0))
            continue;
        asked = true;
        if (hp_python_child(pythons[i], script, function, arguments, take, &to, err))
            return true;
        if (!to.lacks_module)
            break;
    }
    return c->store->is_cut;
}

bool hp_read_database(struct hp_collector *c, const char *function, const char *path,
                      struct hp_error *err) {
    /* The libraries behind dbm trust their files, so a damaged one must crash only a child. */
    if (!hp_glob("gnu|berkeley", hp_str(function))) {
        struct listening to = {c, false};
        struct hp_arguments arguments = {0};
        hp_pass_path(&arguments, "path", path);
        bool ok = hp_python_call("databases", function, &arguments, take, &to, err);
        if (!to.lacks_module)
            return ok || c->store->is_cut;
    }
    return ask_pythons(c, "databases", function, (const char *[]){"path", path, NULL}, err);
}

bool hp_read_server(struct hp_collector *c, const char *address, struct hp_error *err) {
    const struct hp_store_options *options = c->request->options;
    struct hp_str rest = hp_str(address), scheme = hp_str_field(&rest, ':');
    if (!hp_glob("redis|rediss|valkey|valkeys|unix|redis+socket", scheme))
        return hp_fail(err,
                       "this is the address of a %.*s server, and only Redis and Valkey are "
                       "read live; %s",
                       HP_STR_ARG(hp_str_head(scheme, 40)),
                       hp_glob("postgres*", scheme)
                           ? "run `psql -At -c 'SELECT key, value FROM TABLE' | hotpickle pickle -`"
                           : "save the values as files, or as lines of base64 or hex");
    if (!options->reveal)
        return hp_fail(err, "only the command reads from servers");
    c->is_remote = true;
    if (options->most_keys < 0)
        c->most_keys = USUAL_SERVER_KEYS;
    const char *arguments[] = {"address", options->reveal(address), "pattern",
                               options->key ? options->key : "*", NULL};
    return ask_pythons(c, "redis_scan", "scan", arguments, err);
}
