/* Gathers what the profile knows about a call, and lets call_site.py look for it in the source. */
#include "analyze/source/site.h"

#include "analyze/source/files.h"
#include "analyze/source/modules.h"
#include "model/path.h"
#include "python/interpreter.h"

enum { SITES_PER_LIST = 3, WRAPPER_DEPTH = 4, MAX_NEIGHBOURS = 12, MAX_MODULES = 40 };

/* Rows below this share of the profile are not worth reading a file for. */
#define LEAST_SHARE 0.02

/* The arguments of call_site.find, which describes them. */
enum { SOURCE, CALLER, NEIGHBOURS, WANTED, SIBLINGS, MODULES, ARGUMENT_COUNT };

struct call {
    const struct hp_profile *profile;
    hp_function_id caller, callee;
    uint32_t line;
};

/* "NAME<tab>HOME", or only the name: "loads" and "_pickle" for _pickle.loads. */
static void add_callee(hp_buffer *rows, const struct hp_profile *p, hp_function_id f, bool home) {
    hp_buffer builtin = {0};
    struct hp_str name = hp_bare_name(p, f), owner = hp_path_place(hp_file_of(p, f)).relative;
    if (hp_kind_of(p, f) == HP_BUILTIN) {
        hp_builtin_name(p, f, &builtin);
        owner = hp_buffer_str(&builtin);
        name = hp_str_from(owner, (size_t)(hp_str_find_last(owner, ".") + 1));
    }
    hp_buffer_printf(rows, "%.*s%s%s\n", HP_STR_ARG(name), home ? "\t" : "", home ? owner.at : "");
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
static void add_modules(hp_buffer *rows, const struct call *call) {
    const struct hp_profile *p = call->profile;
    hp_modules modules = hp_heaviest_modules(p, 0, MAX_MODULES);
    HP_EACH (module, modules)
        if (module->function != call->caller &&
            module->total <= p->functions.at[call->caller].total)
            hp_buffer_printf(rows, "%s\n", module->name);
    hp_modules_free(&modules);
}

static void add_neighbours(hp_buffer *rows, const struct call *call) {
    const struct hp_profile *p = call->profile;
    size_t count = 0;
    for (hp_function_id f = 0; f < p->functions.len && count < MAX_NEIGHBOURS; f++) {
        if (f == call->caller || !hp_line_of(p, f) ||
            p->functions.at[f].key.file != p->functions.at[call->caller].key.file)
            continue;
        struct hp_str name = hp_bare_name(p, f);
        if (hp_str_starts(name, "<") || hp_str_has(name, "\n"))
            continue;
        hp_buffer_printf(rows, "%.*s\t%u\n", HP_STR_ARG(name), hp_line_of(p, f));
        count++;
    }
}

static void describe(const struct call *call, hp_buffer *arguments) {
    const struct hp_profile *p = call->profile;
    bool sampled = p->measure.method != HP_TRACED || !p->functions.at[call->caller].key.line;
    hp_buffer_printf(&arguments[CALLER], "%d %u %u %.*s", sampled, hp_line_of(p, call->caller),
                     call->line, HP_STR_ARG(hp_bare_name(p, call->caller)));
    add_neighbours(&arguments[NEIGHBOURS], call);
    if (!hp_is_function(p, call->callee))
        return;
    hp_function_id f = call->callee;
    for (int depth = 0; depth < WRAPPER_DEPTH && f != HP_NONE; depth++, f = heaviest_callee(p, f))
        add_callee(&arguments[WANTED], p, f, true);
    HP_EACH_CALLEE (edge, p, call->caller)
        add_callee(&arguments[SIBLINGS], p, edge->callee, false);
    if (starts_import(p, call->callee))
        add_modules(&arguments[MODULES], call);
}

/* NULL when the file lacks the function. Source is a courtesy, so a failure is no error. */
static struct hp_site *search(const char *path, const hp_buffer *arguments, uint64_t *calls) {
    struct hp_str passed[ARGUMENT_COUNT];
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        passed[i] = hp_buffer_str(&arguments[i]);
    hp_buffer answer = {0};
    struct hp_error ignored = {0};
    struct hp_site *site = NULL;
    hp_python_call("call_site", "find", passed, ARGUMENT_COUNT, &answer, &ignored);
    struct hp_str rest = hp_buffer_str(&answer);
    uint64_t line;
    if (hp_str_to_u64(hp_str_field(&rest, ' '), &line) &&
        hp_str_to_u64(hp_str_field(&rest, ' '), calls)) {
        site = HP_NEW(struct hp_site, 1);
        site->path = hp_str_copy(hp_str(path));
        site->line = (uint32_t)line;
        site->others = *calls ? (uint32_t)(*calls - 1) : 0;
        site->changed = hp_str_is(hp_str_field(&rest, ' '), "1");
        site->code = hp_str_copy(rest);
    }
    free(answer.at);
    return site;
}

/* Sets `stale` to a new string when the right file was found and no longer fits the recording. */
static struct hp_site *locate(const struct call *call, const hp_names *roots, char **stale) {
    const struct hp_profile *p = call->profile;
    if (!hp_is_function(p, call->caller) || hp_kind_of(p, call->caller) != HP_PYTHON)
        return NULL;
    hp_candidates candidates = hp_source_candidates(hp_file_of(p, call->caller), roots);
    hp_buffer arguments[ARGUMENT_COUNT] = {0};
    struct hp_site *site = NULL;
    uint64_t calls = 0;
    if (candidates.len)
        describe(call, arguments);
    HP_EACH (candidate, candidates) {
        if (!hp_read_python_source(candidate->path, &arguments[SOURCE]))
            continue;
        site = search(candidate->path, arguments, &calls);
        bool changed = !site || site->changed;
        if (candidate->likelihood == HP_SAME_FILE || !changed ||
            (candidate->likelihood == HP_LIKELY && site)) {
            *stale = changed ? hp_str_copy(hp_str(candidate->path)) : NULL;
            break;
        }
        hp_site_free(site);
        site = NULL;
    }
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        free(arguments[i].at);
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
        if (stale)
            hp_intern(stale_files, hp_str(stale));
        free(stale);
    }
}

void hp_find_sites(struct hp_diagnosis *d, const hp_names *source_roots, hp_warnings *warnings) {
    struct hp_interner stale = {0};
    HP_EACH (category, d->categories) {
        find_in_list(d->profile, &category->blame, source_roots, &stale);
        find_in_list(d->profile, &category->origins, source_roots, &stale);
    }
    if (stale.strings.len)
        hp_warn(warnings, "source-changed",
                "%s%s changed since the recording, so lines are found by function name; record "
                "again, or point --source-root at the recorded version",
                stale.strings.at[0].at, stale.strings.len > 1 ? " and other files have" : " has");
    hp_interner_free(&stale);
}
