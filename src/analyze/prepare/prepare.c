#include "analyze/prepare/prepare.h"

#include "analyze/prepare/depth.h"
#include "analyze/prepare/filter.h"
#include "analyze/prepare/restack.h"
#include "analyze/prepare/restore.h"
#include "analyze/requests/narrow.h"
#include "model/merge.h"
#include "model/path.h"
#include "rules/classify.h"

static void replace(struct hp_profile **p, struct hp_profile *by) {
    hp_profile_free(*p);
    *p = by;
}

/* Rows cannot prove that something is absent, so a flat profile keeps its total. */
static struct hp_profile *emptied(const struct hp_profile *p) {
    struct hp_profile *empty = hp_profile_new_like(p);
    empty->total = hp_evidence(p)->shows_all ? 0 : p->total;
    empty->samples = NAN;
    hp_profile_finish(empty);
    return empty;
}

static bool has_commands(const struct hp_profile *p) {
    HP_EACH (row, p->rows)
        if (row->command)
            return true;
    return p->nodes.len > 1 && hp_kind_of(p, p->nodes.at[1].function) == HP_GROUP;
}

/* A profile that knows no commands stays whole, so --comm can narrow the perf half of a pair. */
static bool keep_commands(struct hp_loaded *loaded, const hp_names *patterns,
                          struct hp_error *err) {
    bool found = false;
    HP_EACH (p, loaded->profiles) {
        struct hp_profile *kept = hp_keep_commands(*p, patterns);
        found = found || kept;
        if (!kept && has_commands(*p)) {
            kept = emptied(*p);
            kept->total = 0;
        }
        if (kept)
            replace(p, kept);
    }
    return found || hp_fail_usage(err, "--comm %s matches no command, process or thread here",
                                  patterns->at[0]);
}

/* A category may well be absent, as may a function from one of two runs that are compared. */
static bool match_nothing(struct hp_loaded *loaded, const struct hp_filter *filter, bool within,
                          const char *pattern, struct hp_error *err) {
    bool is_category = hp_is_category(filter->rules, pattern);
    if (within && !is_category && !filter->one_of_two)
        return hp_fail_usage(
            err, "--focus %s matches no category or function; * stands for any text", pattern);
    if (!is_category)
        hp_warn(&loaded->warnings, "no-match", "--%s %s matches no category or function",
                within ? "focus" : "ignore", pattern);
    if (within)
        HP_EACH (p, loaded->profiles)
            replace(p, emptied(*p));
    return true;
}

static bool keep_set(struct hp_loaded *loaded, const struct hp_filter *filter, bool within,
                     struct hp_error *err) {
    const hp_names *patterns = within ? &filter->focus : &filter->ignore;
    const char *first = patterns->at[0];
    size_t matched = 0;
    HP_EACH (p, loaded->profiles) {
        hp_ids functions = {0};
        HP_EACH (pattern, *patterns)
            hp_select(*p, filter->rules, *pattern, &functions);
        if (functions.len) {
            matched++;
            if (!hp_evidence(*p)->shows_all)
                hp_warn(&loaded->warnings, "partial",
                        "this input has no stacks, so --%s only hides rows",
                        within ? "focus" : "ignore");
            struct hp_function_set set = hp_set_new(*p, &functions);
            replace(p, hp_keep_set(&set, within));
            hp_set_free(&set);
        }
        free(functions.at);
    }
    if (within && matched && matched < loaded->profiles.len)
        hp_warn(&loaded->warnings, "no-match",
                "--focus matches in only some profiles; the others are shown whole");
    return matched || match_nothing(loaded, filter, within, first, err);
}

/* From 3.12, cProfile feeds every thread into one stack, which leaves impossible edges. */
static bool threads_are_mixed(const struct hp_profile *p) {
    if (p->measure.method != HP_TRACED)
        return false;
    HP_EACH (function, p->functions)
        if (function->calls > 0 && function->primitive_calls == 0)
            return true;
    HP_EACH (edge, p->edges)
        if (edge->calls == 0 ||
            (hp_str_is(hp_name_of(p, edge->callee), "_bootstrap") &&
             hp_str_is(hp_path_base(hp_file_of(p, edge->callee)), "threading.py")))
            return true;
    return false;
}

bool hp_prepare(struct hp_loaded *loaded, const struct hp_filter *filter, struct hp_error *err) {
    HP_EACH (p, loaded->profiles) {
        hp_profile_unify(p);
        hp_note_depth_limit(*p);
        hp_restack(p, !filter->keep_plumbing);
        hp_profile_finish(*p);
        if (!filter->as_recorded || filter->focus.len || filter->ignore.len)
            hp_restore_builtins(p, filter->rules, filter->source_roots);
        if (threads_are_mixed(*p))
            (*p)->traits |= HP_THREADS_MIXED;
    }
    return hp_keep_requests(loaded, &filter->requests, filter->one_of_two, err) &&
           (!filter->commands.len || keep_commands(loaded, &filter->commands, err)) &&
           (!filter->focus.len || keep_set(loaded, filter, true, err)) &&
           (!filter->ignore.len || keep_set(loaded, filter, false, err));
}
