#include "analyze/requests/narrow.h"

#include "analyze/bounds/evidence.h"
#include "model/marks.h"
#include "model/merge.h"
#include "model/path.h"
#include "rules/match.h"

/* A thread that waits in one of these has nothing to do, or waits for work that another thread or
 * process is being sampled on. */
static const char idle_files[] =
    "queue.py|threading.py|selectors.py|socketserver.py|asyncio/*|concurrent/futures/*|"
    "multiprocessing/*|billiard/*|gevent/*|eventlet/hubs/*|kombu/*|gunicorn/*|uvloop/*|execnet/*";
static const char idle_builtins[] =
    "_queue.SimpleQueue.get|select.*|*socket._accept|_signal.pause|_signal.sig*wait*|posix.wait*";

/* A thread in one of these that is not waiting has been woken, and is still without a CPU. */
static const char sleeping_builtins[] =
    "*.lock.acquire|*.SemLock.acquire|*.SemLock.__enter__|*._ThreadHandle.join|time.sleep";

/* What is known about a node from the frames above it. */
enum { LABELLED = 1, STARTING = 2, WANTED = 4, SIDE_THREAD = 8, RUNS_PROGRAM = 16 };

struct narrowing {
    const struct hp_profile *p;
    const hp_names *patterns;
    bool is_service; /* it has routes, tasks or tests */
    bool keeps_start_up;
    hp_buffer text;
};

bool hp_request_fits(const char *pattern, struct hp_str name) {
    static const char *const separators[] = {" /", "::", "."};
    if (hp_str_is(name, pattern) || hp_glob(pattern, name))
        return true;
    for (size_t i = 0; i < HP_COUNT(separators); i++) {
        ptrdiff_t at = (i ? hp_str_find_last : hp_str_find)(name, separators[i]);
        if (at >= 0)
            return hp_glob(pattern, hp_str_from(name, (size_t)at + (i == 1 ? 2 : 1)));
    }
    return false;
}

static bool is_asked_for(const struct narrowing *n, struct hp_str name) {
    HP_EACH (pattern, *n->patterns)
        if (hp_request_fits(*pattern, name))
            return true;
    return false;
}

static bool is_wanted_path(struct hp_str path, const void *narrowing) {
    const struct narrowing *n = narrowing;
    enum hp_request_kind kind;
    for (struct hp_str name; hp_path_next_request(&path, &kind, &name);) {
        if (is_asked_for(n, name))
            return true;
        if (kind == HP_BEFORE_SERVING && !n->keeps_start_up)
            return false;
    }
    return !n->patterns->len;
}

static bool is_service(const struct hp_counts *counts) {
    enum hp_request_kind kind;
    HP_EACH (label, counts->labels)
        for (struct hp_str path = hp_counts_text(counts, label->path), name;
             hp_path_next_request(&path, &kind, &name);)
            if (kind != HP_OWN_LABEL)
                return true;
    return false;
}

static struct hp_str library_file(const struct hp_profile *p, hp_function_id f) {
    struct hp_place place = hp_path_place(hp_file_of(p, f));
    return place.owner == HP_OWNER_USER ? hp_str("") : place.relative;
}

static unsigned facts_of(const struct narrowing *n, hp_function_id f, unsigned above) {
    const struct hp_profile *p = n->p;
    struct hp_str name = hp_name_of(p, f);
    if (hp_kind_of(p, f) == HP_LABEL)
        return (hp_str_is(name, HP_START_UP_LABEL) ? STARTING : LABELLED) |
               (is_asked_for(n, name) ? WANTED : 0);
    /* A server's master process never has a first request, but it too starts by importing. */
    if (n->is_service && !(above & LABELLED) && hp_str_is(name, "_find_and_load"))
        return STARTING | (is_asked_for(n, hp_str(HP_START_UP_LABEL)) ? WANTED : 0);
    if (hp_glob("wait|communicate", name) && hp_str_is(library_file(p, f), "subprocess.py"))
        return RUNS_PROGRAM;
    return hp_str_is(name, "_bootstrap_inner") ? SIDE_THREAD : 0;
}

/* Empty unless the node is a built-in function. Valid until the next call. */
static struct hp_str builtin_at(struct narrowing *n, hp_node_id id) {
    if (id == HP_ROOT || hp_kind_of(n->p, n->p->nodes.at[id].function) != HP_BUILTIN)
        return hp_str("");
    hp_builtin_name(n->p, n->p->nodes.at[id].function, &n->text);
    return hp_buffer_str(&n->text);
}

/* Empty unless the node is a function of a library. */
static struct hp_str library_at(const struct hp_profile *p, hp_node_id id) {
    return id == HP_ROOT ? hp_str("") : library_file(p, p->nodes.at[id].function);
}

/* A client library awaits its sockets through asyncio's events too, so the caller matters. */
static bool awaits_work(const struct hp_profile *p, hp_node_id id) {
    return hp_str_is(hp_name_of(p, p->nodes.at[id].function), "serve_forever") ||
           (hp_glob("asyncio/queues.py|asyncio/locks.py", library_at(p, id)) &&
            !library_at(p, p->nodes.at[id].parent).len);
}

static bool waits_for_work(struct narrowing *n, hp_node_id id, unsigned facts) {
    struct hp_str builtin = builtin_at(n, id);
    if (hp_glob(idle_builtins, builtin) ||
        (facts & SIDE_THREAD && hp_str_is(builtin, "time.sleep")))
        return true;
    return hp_glob(idle_files, library_at(n->p, builtin.len ? n->p->nodes.at[id].parent : id));
}

/* Outside requests, a service only ever waits for one. A script's waits are its own, unless they
 * are for a queue, a worker or a connection, or are the sleep of a thread in the background. */
static bool is_idle(struct narrowing *n, hp_node_id leaf, unsigned facts) {
    const struct hp_node *node = &n->p->nodes.at[leaf];
    struct hp_str mark = hp_name_of(n->p, node->function);
    bool awaits = hp_str_is(mark, HP_MARK_AWAIT);
    if (facts & LABELLED || n->p->traits & HP_NEVER_IDLE || node->parent == HP_ROOT)
        return false;
    if (!awaits && !hp_str_is(mark, HP_MARK_WAITING)) {
        struct hp_str builtin = builtin_at(n, leaf);
        if (!hp_glob(sleeping_builtins, builtin))
            return hp_glob(idle_builtins, builtin);
        return n->is_service || waits_for_work(n, leaf, facts);
    }
    if (n->is_service)
        return true;
    if (facts & RUNS_PROGRAM) /* which has samples of its own if it is a Python */
        return n->p->input_count > 1;
    return awaits ? awaits_work(n->p, node->parent) : waits_for_work(n, node->parent, facts);
}

static struct hp_profile *narrowed(struct narrowing *n) {
    const struct hp_profile *p = n->p;
    struct hp_copier c = hp_copier_new(hp_profile_new_like(p), p);
    hp_node_id *copies = HP_NEW(hp_node_id, p->nodes.len);
    uint8_t *facts = HP_NEW(uint8_t, p->nodes.len);
    for (hp_node_id id = 1; id < p->nodes.len; id++) {
        const struct hp_node *node = &p->nodes.at[id];
        facts[id] =
            (uint8_t)(facts[node->parent] | facts_of(n, node->function, facts[node->parent]));
        copies[id] = hp_add_node(c.into, copies[node->parent], hp_copy_frame(&c, node->frame));
        if (node->self <= 0 || is_idle(n, id, facts[id]))
            continue;
        if (n->patterns->len ? facts[id] & WANTED : n->keeps_start_up || !(facts[id] & STARTING))
            hp_add_sample(c.into, copies[id], node->self);
        else if (!n->patterns->len)
            c.into->start_up += node->self;
    }
    if (!n->patterns->len)
        hp_add_sample(c.into, HP_ROOT, p->nodes.at[HP_ROOT].self);
    /* Samples weigh about the same. */
    c.into->samples = p->total > 0 ? rint(p->samples * c.into->total / p->total) : p->samples;
    hp_counts_clear(&c.into->counts);
    hp_counts_merge(&c.into->counts, &p->counts, is_wanted_path, n);
    hp_copier_free(&c);
    free(facts);
    free(copies);
    hp_profile_finish(c.into);
    return c.into;
}

static void narrow(struct hp_profile **p, const hp_names *patterns) {
    struct narrowing n = {*p, patterns, is_service(&(*p)->counts), .keeps_start_up = false};
    struct hp_profile *kept = narrowed(&n);
    if (kept->total <= 0 && kept->start_up > 0) { /* its requests were too short to be seen */
        hp_profile_free(kept);
        n.keeps_start_up = true;
        kept = narrowed(&n);
    }
    free(n.text.at);
    hp_profile_free(*p);
    *p = kept;
}

bool hp_keep_requests(struct hp_loaded *loaded, const hp_names *patterns, bool may_lack,
                      struct hp_error *err) {
    size_t labelled = 0, matched = 0;
    HP_EACH (p, loaded->profiles) {
        bool has_labels = (*p)->counts.labels.len > 0;
        if (((*p)->traits & HP_HAS_COUNTS || (has_labels && patterns->len)) &&
            hp_evidence(*p)->has_stacks)
            narrow(p, has_labels ? patterns : &(hp_names){0});
        labelled += has_labels;
        matched += (*p)->counts.labels.len > 0;
    }
    if (!patterns->len)
        return true;
    if (!labelled)
        return hp_fail_usage(
            err,
            "--request %s: this input has no requests; `hotpickle record` records those of the "
            "frameworks that it has hooks for, and of hotpickle.request()",
            patterns->at[0]);
    if (!matched && !may_lack)
        return hp_fail_usage(err, "--request %s matches no request; * stands for any text",
                             patterns->at[0]);
    if (!matched)
        hp_warn(&loaded->warnings, "no-match", "--request %s matches no request", patterns->at[0]);
    if (labelled < loaded->profiles.len)
        hp_warn(&loaded->warnings, "no-match",
                "only some profiles have requests; --request leaves the others whole");
    return true;
}
