#include "advice/imports.h"

#include "advice/editable.h"
#include "advice/import_log.h"
#include "analyze/source/modules.h"
#include "base/sort.h"
#include "model/path.h"
#include "rules/plumbing.h"

enum { MODULES_CONSIDERED = 100, PACKAGES_NAMED = 3 };

/* A package is not worth naming below this part of all importing. */
#define LEAST_PACKAGE_PART 0.1
#define SPANNING_PART 0.8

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

/* pytest keeps its code in _pytest. */
static bool is_in(const struct hp_profile *p, hp_function_id f, const char *package) {
    if (!strstr(hp_file_of(p, f).at, package))
        return false;
    struct hp_str path = hp_path_place(hp_file_of(p, f)).relative;
    hp_str_skip(&path, package[0] == '_' ? "" : "_");
    return hp_str_skip(&path, package) && hp_glob("/*|\\*|.py", path);
}

/* A package that the run goes on to use, or that runs the program, would only be imported later. */
static bool is_used(const struct hp_diagnosis *d, const char *package) {
    const struct hp_profile *p = d->profile;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (hp_is_module(p, f) && hp_str_ends(hp_file_of(p, f), "__main__.py") &&
            is_in(p, f, package))
            return true;
        if (!d->context.yours[f])
            continue;
        HP_EACH_CALLEE (edge, p, f)
            if (!hp_is_module(p, edge->callee) &&
                (is_in(p, edge->callee, package) ||
                 (hp_kind_of(p, edge->callee) == HP_BUILTIN &&
                  strstr(hp_name_of(p, edge->callee).at, package))))
                return true;
        HP_EACH_CALLER (edge, p, f)
            if (!hp_is_module(p, f) && is_in(p, edge->caller, package))
                return true;
    }
    return false;
}

static void add(hp_packages *packages, struct hp_str name, hp_weight weight, bool can_defer) {
    HP_EACH (package, *packages) {
        if (hp_str_is(name, package->name)) {
            package->can_defer = weight > package->weight ? can_defer : package->can_defer;
            package->weight += weight;
            return;
        }
    }
    HP_PUSH(*packages, {hp_str_copy(name), weight, can_defer});
}

/* Empty unless it is the body of a library's module. */
static struct hp_str package_loaded_by(const struct hp_diagnosis *d, hp_function_id f) {
    if (!hp_is_module(d->profile, f) || d->context.yours[f])
        return hp_str("");
    struct hp_place place = hp_path_place(hp_file_of(d->profile, f));
    bool named = !hp_str_starts(place.relative, "<") && !hp_str_ends(place.relative, "__main__.py");
    return named ? hp_place_package(place) : hp_str("");
}

static bool imported_by_users_module(const struct hp_diagnosis *d,
                                     const struct hp_category *imports, hp_node_id n) {
    const struct hp_profile *p = d->profile;
    while ((n = p->nodes.at[n].parent) != HP_ROOT) {
        hp_function_id f = p->nodes.at[n].function;
        if (hp_kind_of(p, f) == HP_PYTHON && (hp_is_module(p, f) || !imports->set.is_member[f]))
            return hp_is_module(p, f) && hp_is_editable(d, f);
    }
    return false;
}

static void find_in_stacks(const struct hp_diagnosis *d, const struct hp_category *imports,
                           hp_packages *found) {
    const struct hp_node *nodes = d->profile->nodes.at;
    HP_EACH (entry, imports->set.entries) {
        for (hp_node_id n = *entry; n < nodes[*entry].end;) {
            struct hp_str package = package_loaded_by(d, nodes[n].function);
            if (package.len)
                add(found, package, nodes[n].total, imported_by_users_module(d, imports, n));
            n = package.len ? nodes[n].end : n + 1;
        }
    }
}

static bool comes_with(const struct hp_interner *heavier, struct hp_str package) {
    for (size_t i = 0; i < HP_COUNT(dependencies); i++)
        if (hp_glob(dependencies[i][1], package) &&
            hp_interned(heavier, hp_str(dependencies[i][0])) != HP_NONE)
            return true;
    return false;
}

/* Edges do not say which module imports which. Without source, a package is taken to be the user's
 * import only if a module of theirs spans nearly all importing, every heavier package is theirs
 * too, and their times leave room for it beside them. */
static void find_in_rows(const struct hp_diagnosis *d, const struct hp_category *imports,
                         hp_packages *found) {
    const struct hp_profile *p = d->profile;
    hp_weight whole = imports->set.cost.value, room = whole * 1.01;
    hp_modules heavy = hp_heaviest_modules(p, LEAST_PACKAGE_PART * whole, MODULES_CONSIDERED);
    struct hp_interner seen = {0};
    bool spanned = false, likely = !hp_imports_are_deferred(d, imports);
    HP_EACH (module, heavy) {
        spanned |= d->context.yours[module->function] && module->total >= SPANNING_PART * whole;
        struct hp_str package = package_loaded_by(d, module->function);
        if (!package.len || hp_interned(&seen, package) != HP_NONE)
            continue;
        bool standard = hp_path_place(hp_file_of(p, module->function)).owner == HP_OWNER_STDLIB;
        bool nested =
            comes_with(&seen, package) || (standard && seen.strings.len) || module->total > room;
        hp_intern(&seen, package);
        if (nested)
            continue;
        room -= module->total;
        likely = likely && spanned && !strchr(module->name, '.');
        add(found, package, module->total, d->imported ? hp_glob(d->imported, package) : likely);
    }
    hp_interner_free(&seen);
    hp_modules_free(&heavy);
}

/* A log does not show what the run goes on to use. */
static void find_in_log(const struct hp_profile *p, hp_packages *found) {
    hp_ids nodes = hp_programs_imports(p);
    HP_EACH (n, nodes)
        add(found, hp_logged_package(p, *n), p->nodes.at[*n].total, true);
    free(nodes.at);
}

static int heavier_first(const void *left, const void *right) {
    const struct hp_package *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : strcmp(a->name, b->name);
}

hp_packages hp_heavy_packages(const struct hp_diagnosis *d) {
    const struct hp_category *imports = NULL;
    HP_EACH (category, d->categories)
        imports = !imports && category->traits->runs_modules ? category : imports;
    hp_packages found = {0};
    if (!imports)
        return found;
    if (d->profile->measure.method == HP_IMPORTS)
        find_in_log(d->profile, &found);
    else if (hp_evidence(d->profile)->has_stacks)
        find_in_stacks(d, imports, &found);
    else
        find_in_rows(d, imports, &found);
    HP_SORT(found, heavier_first);
    while (found.len > PACKAGES_NAMED ||
           (found.len &&
            found.at[found.len - 1].weight < LEAST_PACKAGE_PART * imports->set.cost.value))
        free(found.at[--found.len].name);
    HP_EACH (package, found)
        package->can_defer = package->can_defer && !is_used(d, package->name);
    return found;
}

void hp_packages_free(hp_packages *packages) {
    HP_EACH (package, *packages)
        free(package->name);
    free(packages->at);
}

bool hp_imports_are_deferred(const struct hp_diagnosis *d, const struct hp_category *imports) {
    const struct hp_function_cost *origin = imports->origins.at;
    return imports->origins.len && d->context.yours[origin->function] &&
           !hp_is_module(d->profile, origin->function) &&
           origin->cost.value >= imports->set.cost.value / 2;
}
