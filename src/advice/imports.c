#include "advice/imports.h"

#include "analyze/source/files.h"
#include "analyze/source/modules.h"
#include "model/path.h"
#include "rules/plumbing.h"

enum { MODULES_CONSIDERED = 100, PACKAGES_NAMED = 3 };

/* A package is not worth naming below this part of all importing. */
#define LEAST_PACKAGE_PART 0.1

/* Where nothing shows who imported what: deferring the second of a pair alone saves nothing. */
static const char *const dependencies[][2] = {
    {"boto3", "botocore|s3transfer|urllib3"},
    {"botocore", "urllib3"},
    {"fastapi", "pydantic|starlette"},
    {"flask", "werkzeug|jinja2|click"},
    {"kubernetes", "urllib3|requests|yaml|google"},
    {"matplotlib", "numpy|pyparsing|PIL"},
    {"pandas", "numpy|pyarrow|dateutil|pytz"},
    {"pydantic", "pydantic_core"},
    {"requests", "urllib3|charset_normalizer|chardet"},
    {"scipy", "numpy"},
    {"sklearn", "scipy|numpy|joblib"},
    {"sympy", "mpmath"},
    {"torch", "numpy"},
};

static bool is_users(const struct hp_profile *p, hp_function_id f) {
    return hp_path_place(hp_file_of(p, f)).owner == HP_OWNER_USER;
}

static bool is_in(const struct hp_profile *p, hp_function_id f, const char *package) {
    if (!strstr(hp_file_of(p, f).at, package))
        return false;
    struct hp_str path = hp_path_place(hp_file_of(p, f)).relative;
    return hp_str_skip(&path, package) && hp_glob("/*|\\*|.py", path);
}

/* A package that the run goes on to use would only be imported later. */
static bool is_used(const struct hp_profile *p, const char *package) {
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        /* Most callers are other packages, which this test rules out cheaply. */
        if (hp_kind_of(p, f) != HP_PYTHON || strstr(hp_file_of(p, f).at, "site-packages"))
            continue;
        HP_EACH_CALLEE (edge, p, f)
            if (!hp_is_module(p, edge->callee) && is_in(p, edge->callee, package) && is_users(p, f))
                return true;
    }
    return false;
}

static bool stacks_show_users_import(const struct hp_profile *p, hp_function_id module) {
    HP_EACH (node, p->nodes) {
        if (node->function != module)
            continue;
        hp_node_id above = node->parent;
        while (above != HP_ROOT && !hp_is_module(p, p->nodes.at[above].function))
            above = p->nodes.at[above].parent;
        if (above == HP_ROOT || is_users(p, p->nodes.at[above].function))
            return true;
    }
    return false;
}

static bool source_imports(struct hp_str source, const char *package) {
    while (source.len) {
        struct hp_str line = hp_str_field(&source, '\n'), keyword = hp_str_word(&line);
        while (line.len && hp_glob("import|from", keyword)) {
            struct hp_str item = hp_str_field(&line, ','), name = hp_str_word(&item);
            if (hp_str_is(hp_str_field(&name, '.'), package))
                return true;
        }
    }
    return false;
}

/* The importing file, when it is on disk and no other module of the user's is heavy. */
static bool read_only_importer(const struct hp_subject *subject, const hp_modules *heavy,
                               hp_buffer *source) {
    const hp_function_costs *origins = &subject->category->origins;
    if (!origins->len || !origins->at[0].site)
        return false;
    HP_EACH (module, *heavy)
        if (module->name[0] == '.' && module->function != origins->at[0].function)
            return false;
    return hp_read_python_source(origins->at[0].site->path, source);
}

static bool comes_with(const struct hp_interner *heavier, struct hp_str package) {
    for (size_t i = 0; i < HP_COUNT(dependencies); i++)
        if (hp_glob(dependencies[i][1], package) &&
            hp_interned(heavier, hp_str(dependencies[i][0])) != HP_NONE)
            return true;
    return false;
}

/* With -X importtime, each frame is a module, and the outermost are the program's own imports. */
static hp_packages outermost_imports(const struct hp_profile *p) {
    hp_packages names = {0};
    for (hp_weight below = INFINITY; names.len < PACKAGES_NAMED;) {
        const struct hp_node *best = NULL;
        HP_EACH_CHILD (n, p, HP_ROOT)
            if (p->nodes.at[n].total < below && (!best || p->nodes.at[n].total > best->total))
                best = &p->nodes.at[n];
        if (!best || best->total < LEAST_PACKAGE_PART * p->total)
            break;
        if (!hp_glob("site|encodings", hp_name_of(p, best->function)))
            HP_PUSH(names, hp_str_copy(hp_name_of(p, best->function)));
        below = best->total;
    }
    return names;
}

hp_packages hp_packages_to_defer(const struct hp_subject *subject) {
    const struct hp_profile *p = subject->diagnosis->profile;
    if (p->measure.method == HP_IMPORTS)
        return outermost_imports(p);
    hp_modules heavy = hp_heaviest_modules(
        p, LEAST_PACKAGE_PART * subject->category->set.cost.value, MODULES_CONSIDERED);
    hp_buffer source = {0};
    bool has_stacks = hp_evidence(p)->has_stacks;
    bool has_source = !has_stacks && read_only_importer(subject, &heavy, &source);
    struct hp_interner seen = {0};
    hp_packages names = {0};
    HP_EACH (module, heavy) {
        struct hp_str package = hp_str_head(hp_str(module->name), strcspn(module->name, "."));
        if (names.len == PACKAGES_NAMED || !package.len || hp_interned(&seen, package) != HP_NONE)
            continue;
        char *name = hp_str_copy(package);
        bool standard = hp_path_place(hp_file_of(p, module->function)).owner == HP_OWNER_STDLIB;
        bool direct = has_stacks   ? stacks_show_users_import(p, module->function)
                      : has_source ? source_imports(hp_buffer_str(&source), name)
                                   : !comes_with(&seen, package) && !(standard && seen.strings.len);
        hp_intern(&seen, package);
        if (direct && !is_used(p, name))
            HP_PUSH(names, name);
        else
            free(name);
    }
    hp_interner_free(&seen);
    free(source.at);
    hp_modules_free(&heavy);
    return names;
}
