#include "analyze/source/modules.h"

#include "analyze/source/files.h"
#include "base/sort.h"
#include "model/path.h"
#include "rules/plumbing.h"

/* A module below this share of the profile imports nothing that is worth deferring. */
#define LEAST_SHARE 0.03

static int heavier_first(const void *a, const void *b) {
    const struct hp_module *x = a, *y = b;
    return x->total != y->total ? HP_ORDER(y->total, x->total) : HP_ORDER(x->function, y->function);
}

static char *dotted_name(struct hp_str file) {
    struct hp_place place = hp_path_place(file);
    hp_buffer path = {0};
    hp_path_normalize(place.relative, &path);
    struct hp_str stem = hp_buffer_str(&path);
    hp_str_skip(&stem, "/");
    if (!hp_str_drop(&stem, "/__init__.py"))
        hp_str_drop(&stem, ".py");
    char *name = hp_format("%s%.*s", place.owner == HP_OWNER_USER ? "." : "", HP_STR_ARG(stem));
    for (char *at = name; (at = strchr(at, '/')); at++)
        *at = '.';
    free(path.at);
    return name;
}

hp_modules hp_heaviest_modules(const struct hp_profile *p, hp_weight least, size_t most) {
    hp_modules modules = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_is_module(p, f) && p->functions.at[f].total > least &&
            hp_glob("*.py*|<frozen *", hp_file_of(p, f)))
            HP_PUSH(modules, {f, p->functions.at[f].total, NULL});
    HP_SORT(modules, heavier_first);
    modules.len = modules.len < most ? modules.len : most;
    HP_EACH (module, modules)
        module->name = dotted_name(hp_file_of(p, module->function));
    return modules;
}

void hp_modules_free(hp_modules *modules) {
    HP_EACH (module, *modules)
        free(module->name);
    free(modules->at);
}

/* An import that is indented may be in a function, so it does not count. */
static void add_imports(struct hp_str source, hp_buffer *out) {
    while (source.len) {
        struct hp_str line = hp_str_field(&source, '\n');
        bool is_from = hp_str_skip(&line, "from ");
        for (bool more = is_from || hp_str_skip(&line, "import "); more;
             more = line.len && !is_from) {
            struct hp_str item = hp_str_field(&line, ','), name = hp_str_word(&item);
            name = hp_str_field(&name, '.');
            if (name.len)
                hp_buffer_printf(out, "%s%.*s", out->len ? "|" : "", HP_STR_ARG(name));
        }
    }
}

char *hp_imported_at_top(const struct hp_profile *p, const bool *yours,
                         const hp_names *source_roots) {
    hp_buffer names = {0}, source = {0};
    bool complete = true, any = false;
    for (hp_function_id f = 0; complete && f < p->functions.len; f++) {
        if (!yours[f] || !hp_is_module(p, f) || hp_share(p, p->functions.at[f].total) < LEAST_SHARE)
            continue;
        hp_candidates found = hp_source_candidates(hp_file_of(p, f), source_roots);
        any = complete = found.len && found.at[0].likelihood != HP_JUST_TRIED &&
                         hp_read_python_source(found.at[0].path, &source);
        if (complete)
            add_imports(hp_buffer_str(&source), &names);
        hp_candidates_free(&found);
    }
    char *result = any ? hp_str_copy(hp_buffer_str(&names)) : NULL;
    free(source.at);
    free(names.at);
    return result;
}
