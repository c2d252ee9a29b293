/* Gathers what the profile knows about a call, and lets call_site.py look for it in the source. */
#include "analyze/source/site.h"

#include "analyze/source/changes.h"
#include "analyze/source/files.h"
#include "analyze/source/modules.h"
#include "model/path.h"
#include "python/call.h"

enum { SITES_PER_LIST = 3, WRAPPER_DEPTH = 4, MAX_NEIGHBOURS = 12, MAX_MODULES = 40 };

/* Rows below this share of the profile are not worth reading a file for. */
#define LEAST_SHARE 0.02

struct call {
    const struct hp_profile *profile;
    hp_function_id caller, callee;
    uint32_t line;
};

struct hp_str hp_called_name(const struct hp_profile *p, hp_function_id f, hp_buffer *builtin) {
    if (hp_kind_of(p, f) != HP_BUILTIN)
        return hp_bare_name(p, f);
    hp_builtin_name(p, f, builtin);
    struct hp_str whole = hp_buffer_str(builtin);
    return hp_str_from(whole, (size_t)(hp_str_find_last(whole, ".") + 1));
}

/* The name and its home, or only the name: "loads" and "_pickle" for _pickle.loads. */
static void add_callee(struct hp_arguments *rows, const struct hp_profile *p, hp_function_id f,
                       bool home) {
    hp_buffer builtin = {0};
    struct hp_str name = hp_called_name(p, f, &builtin);
    struct hp_str owner =
        builtin.len ? hp_buffer_str(&builtin) : hp_path_place(hp_file_of(p, f)).relative;
    if (home)
        hp_pass_list(rows, NULL);
    hp_pass_text(rows, NULL, name);
    if (home) {
        hp_pass_text(rows, NULL, owner);
        hp_end_list(rows);
    }
    free(builtin.at);
}

static hp_function_id heaviest_callee(const struct hp_profile *p, hp_function_id f) {
    const struct hp_edge *best = NULL;
    HP_EACH_CALLEE (edge, p, f)
        if (edge->callee != f && (!best || edge->total > best->total))
            best = edge;
    return best ? best->callee : HP_NONE;
}

static bool starts_import(const struct hp_profile *p, hp_function_id f) {
    return hp_glob("<module>|_find_and_load*|_handle_fromlist|*__import__*|PyImport_Import*",
                   hp_name_of(p, f));
}

/* A module that took longer than this whole call was loaded by some other. */
static void add_modules(struct hp_arguments *rows, const struct call *call) {
    const struct hp_profile *p = call->profile;
    hp_modules modules = hp_heaviest_modules(p, 0, MAX_MODULES);
    HP_EACH (module, modules)
        if (module->function != call->caller &&
            module->total <= p->functions.at[call->caller].total)
            hp_pass_text(rows, NULL, hp_str(module->name));
    hp_modules_free(&modules);
}

static void add_neighbours(struct hp_arguments *rows, const struct call *call) {
    const struct hp_profile *p = call->profile;
    size_t count = 0;
    for (hp_function_id f = 0; f < p->functions.len && count < MAX_NEIGHBOURS; f++) {
        if (f == call->caller || !hp_line_of(p, f) ||
            p->functions.at[f].key.file != p->functions.at[call->caller].key.file)
            continue;
        struct hp_str name = hp_bare_name(p, f);
        if (hp_str_starts(name, "<"))
            continue;
        hp_pass_list(rows, NULL);
        hp_pass_text(rows, NULL, name);
        hp_pass_integer(rows, NULL, hp_line_of(p, f));
        hp_end_list(rows);
        count++;
    }
}

static void describe_caller(const struct call *call, struct hp_arguments *a) {
    const struct hp_profile *p = call->profile;
    hp_pass_text(a, "name", hp_bare_name(p, call->caller));
    hp_pass_integer(a, "first", hp_line_of(p, call->caller));
    hp_pass_integer(a, "executing", call->line);
    hp_pass_flag(a, "sampled",
                 p->measure.method != HP_TRACED || !p->functions.at[call->caller].key.line);
    hp_pass_list(a, "neighbours");
    add_neighbours(a, call);
    hp_end_list(a);
}

static void describe_callee(const struct call *call, struct hp_arguments *a) {
    const struct hp_profile *p = call->profile;
    bool known = hp_is_function(p, call->callee);
    hp_function_id f = known ? call->callee : HP_NONE;
    hp_pass_list(a, "wanted");
    for (int depth = 0; depth < WRAPPER_DEPTH && f != HP_NONE; depth++, f = heaviest_callee(p, f))
        add_callee(a, p, f, true);
    hp_end_list(a);
    hp_pass_list(a, "siblings");
    if (known)
        HP_EACH_CALLEE (edge, p, call->caller)
            add_callee(a, p, edge->callee, false);
    hp_end_list(a);
    hp_pass_list(a, "modules");
    if (known && starts_import(p, call->callee))
        add_modules(a, call);
    hp_end_list(a);
}

struct found {
    struct hp_site *site; /* NULL when the file lacks the function */
    uint32_t calls;
};

static bool take_site(void *context, struct hp_reply *r, struct hp_error *err) {
    (void)err;
    struct found *found = context;
    struct hp_site *site = found->site = HP_NEW(struct hp_site, 1);
    site->line = (uint32_t)hp_reply_number(r);
    found->calls = (uint32_t)hp_reply_number(r);
    site->others = found->calls ? found->calls - 1 : 0;
    site->changed = hp_reply_flag(r);
    site->only_mentions = hp_reply_flag(r);
    site->code = hp_str_copy(hp_reply_text(r));
    site->facts = hp_str_copy(hp_reply_text(r));
    site->argument = hp_str_copy(hp_reply_text(r));
    site->followed_call = (uint32_t)hp_reply_number(r);
    return true;
}

/* Source is a courtesy, so a failure is no error. */
static struct hp_site *search(const struct call *call, const char *path, struct hp_str source,
                              uint32_t *calls) {
    struct hp_arguments arguments = {0};
    hp_pass_bytes(&arguments, "data", source);
    describe_caller(call, &arguments);
    describe_callee(call, &arguments);
    struct found found = {0};
    hp_python_call("call_site", "find", &arguments, take_site, &found, &(struct hp_error){0});
    if (found.site)
        found.site->path = hp_str_copy(hp_str(path));
    *calls = found.calls;
    return found.site;
}

/* Sets `stale` to a new string when the right file was found and no longer fits the recording. */
static struct hp_site *locate(const struct call *call, const hp_names *roots, char **stale) {
    const struct hp_profile *p = call->profile;
    if (!hp_is_function(p, call->caller) || hp_kind_of(p, call->caller) != HP_PYTHON)
        return NULL;
    hp_candidates candidates = hp_source_candidates(hp_file_of(p, call->caller), roots);
    hp_buffer source = {0};
    struct hp_site *site = NULL;
    uint32_t calls = 0;
    HP_EACH (candidate, candidates) {
        if (!hp_read_python_source(candidate->path, &source))
            continue;
        site = search(call, candidate->path, hp_buffer_str(&source), &calls);
        bool changed = !site || site->changed;
        if (candidate->likelihood == HP_SAME_FILE || !changed ||
            (candidate->likelihood == HP_LIKELY && site)) {
            *stale = changed ? hp_str_copy(hp_str(candidate->path)) : NULL;
            break;
        }
        hp_site_free(site);
        site = NULL;
    }
    free(source.at);
    hp_candidates_free(&candidates);
    if (calls || call->callee == HP_NONE)
        return site;
    hp_site_free(site);
    return NULL;
}

struct hp_site *hp_site_new(const struct hp_profile *p, hp_function_id caller,
                            hp_function_id callee, uint32_t line, const hp_names *source_roots) {
    char *stale = NULL;
    struct hp_site *site = locate(&(struct call){p, caller, callee, line}, source_roots, &stale);
    free(stale);
    return site;
}

void hp_site_free(struct hp_site *site) {
    if (!site)
        return;
    free(site->path);
    free(site->code);
    free(site->facts);
    free(site->argument);
    free(site);
}

static void find_in_list(const struct hp_profile *p, hp_function_costs *list, const hp_names *roots,
                         struct hp_interner *stale_files) {
    for (size_t i = 0; i < list->len && i < SITES_PER_LIST; i++) {
        struct hp_function_cost *row = &list->at[i];
        if (hp_share(p, row->cost.value) < LEAST_SHARE)
            break;
        char *stale = NULL;
        row->site = locate(&(struct call){p, row->function, row->next, row->line}, roots, &stale);
        if (row->site && row->other_lines > row->site->others)
            row->site->others = row->other_lines;
        if (stale)
            hp_intern(stale_files, hp_str(stale));
        free(stale);
    }
}

/* Following a value is slow, and advice asks about one call only. */
static void follow_main_call(const struct hp_diagnosis *d, const struct hp_category *c,
                             const hp_names *roots) {
    const struct hp_function_cost *call = hp_main_call_of(d, c);
    hp_follow_changes(d, roots, call ? call->site : NULL);
}

void hp_find_sites(struct hp_diagnosis *d, const hp_names *source_roots, hp_warnings *warnings) {
    struct hp_interner stale = {0};
    HP_EACH (category, d->categories) {
        find_in_list(d->profile, &category->blame, source_roots, &stale);
        find_in_list(d->profile, &category->origins, source_roots, &stale);
        follow_main_call(d, category, source_roots);
    }
    d->imported = hp_imported_at_top(d->profile, d->context.yours, source_roots);
    HP_EACH (topic, d->topics) {
        find_in_list(d->profile, &topic->origins, source_roots, &stale);
        follow_main_call(d, topic, source_roots);
    }
    if (stale.strings.len)
        hp_warn(warnings, "source-changed",
                "%s%s changed since the recording, so lines are found by function name; record "
                "again, or point --source-root at the recorded version",
                stale.strings.at[0].at, stale.strings.len > 1 ? " and other files have" : " has");
    hp_interner_free(&stale);
}
