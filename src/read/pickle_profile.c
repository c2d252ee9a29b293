/* Adds the records that python/scripts/unpickle.py makes of a pickled profile. */
#include "read/pickle_profile.h"

#include "model/path.h"
#include "pickle/vet.h"
#include "python/call.h"
#include "read/lines/lines.h"
#include "read/pstats/file.h"
#include "read/pstats/key.h"

#include <inttypes.h>

struct record {
    struct hp_reply *reply;
    bool bad; /* some number was negative, too large or not one */
};

static double take_number(struct record *r, double most) {
    double number = hp_reply_number(r->reply);
    if (number >= 0 && number <= most)
        return number;
    r->bad = true;
    return 0;
}

static hp_weight take_seconds(struct record *r) {
    return hp_weight_of_seconds(take_number(r, HP_MAX_WEIGHT / 1e9));
}

static uint32_t take_line(struct record *r) {
    return (uint32_t)take_number(r, UINT32_MAX);
}

static hp_function_id take_function(struct record *r, struct hp_profile *p) {
    struct hp_str file = hp_reply_text(r->reply);
    uint32_t line = take_line(r);
    return hp_pstats_function(p, file, line, hp_reply_text(r->reply));
}

static struct hp_profile *table_of(struct hp_loaded *loaded, enum hp_method method) {
    return hp_loaded_profile(
        loaded, (struct hp_measure){.unit = "seconds", .method = method, .evidence = HP_FLAT});
}

/* Stats.get_stats_profile rounds to milliseconds, and keeps one function of each name. */
static void add_total(struct hp_loaded *loaded, struct record *r) {
    struct hp_profile *p = table_of(loaded, HP_TRACED);
    p->total += take_seconds(r);
    p->rounding = hp_weight_of_seconds(0.0005);
    p->traits |= HP_PARTIAL;
}

static void add_function(struct hp_loaded *loaded, struct record *r) {
    struct hp_profile *p = table_of(loaded, HP_TRACED);
    struct hp_row *row = hp_function_row(p, take_function(r, p));
    row->self += take_seconds(r);
    row->total += take_seconds(r);
    row->calls += take_number(r, HP_MAX_WEIGHT);
    row->primitive_calls += take_number(r, HP_MAX_WEIGHT);
}

static void add_line(struct hp_loaded *loaded, struct record *r) {
    struct hp_profile *p = table_of(loaded, HP_LINES);
    struct hp_timed_line line = {.function = take_function(r, p), .code = hp_str("")};
    line.number = take_line(r);
    line.weight = take_seconds(r);
    hp_add_timed_line(p, line);
}

/* tracemalloc knows no function names, so each line stands for itself. */
static bool add_allocations(struct hp_reading *in, struct record *r, struct hp_error *err) {
    struct hp_profile *p = hp_loaded_profile(
        in->loaded,
        (struct hp_measure){.unit = "bytes", .method = HP_RETAINED, .evidence = HP_STACKS});
    hp_weight bytes = take_number(r, HP_MAX_WEIGHT);
    hp_node_id node = HP_ROOT;
    uint64_t depth = 0;
    for (; hp_reply_has_more(r->reply) && depth <= in->limits->max[HP_LIMIT_DEPTH]; depth++) {
        struct hp_str file = hp_reply_text(r->reply);
        uint32_t line = take_line(r);
        char *name = hp_format("%.*s:%" PRIu32, HP_STR_ARG(hp_path_base(file)), line);
        struct hp_function_key key = {
            .name = hp_add_string(p, hp_str(name)), .file = hp_add_string(p, file), .line = line};
        struct hp_frame frame = {.function = hp_add_function(p, key), .line = line};
        node = hp_add_node(p, node, hp_add_frame(p, frame));
        free(name);
    }
    hp_add_sample(p, node, bytes);
    return hp_within_limit(in->limits, HP_LIMIT_DEPTH, depth, err);
}

static bool add_record(void *context, struct hp_reply *reply, struct hp_error *err) {
    struct hp_reading *in = context;
    struct record r = {reply, false};
    if (hp_reply_is(reply, "stats"))
        return hp_read_pstats_bytes(in, hp_reply_text(reply), err);
    if (hp_reply_is(reply, "total"))
        add_total(in->loaded, &r);
    else if (hp_reply_is(reply, "function"))
        add_function(in->loaded, &r);
    else if (hp_reply_is(reply, "line"))
        add_line(in->loaded, &r);
    else if (!add_allocations(in, &r, err))
        return false;
    return !r.bad || hp_fail(err, "byte 0: the pickled profile is damaged: it holds a number that "
                                  "is negative, not finite or too large");
}

bool hp_read_pickled_profile(struct hp_reading *in, struct hp_str data, const struct hp_anatomy *a,
                             struct hp_error *err) {
    const char *format = in->format;
    if (!hp_vet_pickle(a, in->limits, err))
        return false;
    struct hp_arguments arguments = {0};
    hp_pass_bytes(&arguments, "data", data);
    hp_pass_text(&arguments, "format_name", hp_str(format));
    hp_pass_integer(&arguments, "streams", a->streams);
    hp_pass_flag(&arguments, "shares_memo", a->shares_memo);
    bool ok = hp_python_call("unpickle", "load", &arguments, add_record, in, err);
    if (ok && strcmp(format, "lprof") == 0) {
        hp_warn_of_nested_lines(in);
        ok = in->loaded->profiles.len ||
             hp_fail(err, "the profile is empty: no line was timed; mark functions with @profile, "
                          "or run `kernprof -l -p SCRIPT SCRIPT`");
    }
    in->format = format;
    in->loader = "python";
    return ok;
}
