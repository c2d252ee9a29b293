#include "analyze/source/modules.h"

#include "model/path.h"
#include "rules/plumbing.h"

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
