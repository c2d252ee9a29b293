#include "pickle/link.h"

#include "base/sort.h"
#include "model/path.h"

/* Whether the pickle shows that the method could have run for this type. */
static bool could_have_run(struct hp_str method, unsigned traits) {
    if (hp_glob("__getstate__|__setstate__", method))
        return traits & HP_STATEFUL;
    if (hp_glob("__getnewargs__|__getnewargs_ex__", method))
        return !(traits & HP_REDUCED);
    return traits & HP_REDUCED;
}

/* a.b is a/b.py or a/b/__init__.py; with directories stripped, b.py. */
static bool is_file_of(struct hp_str module, struct hp_str path) {
    if (hp_str_is(module, "__main__"))
        return hp_path_place(path).owner == HP_OWNER_USER;
    if (!hp_str_drop(&path, ".py"))
        return false;
    if (hp_str_is(hp_path_base(path), "__init__"))
        path = hp_path_directory(path);
    for (bool first = true; module.len && (first || path.len); first = false) {
        ptrdiff_t dot = hp_str_find_last(module, ".");
        if (!hp_str_same(hp_str_from(module, (size_t)(dot + 1)), hp_path_base(path)))
            return false;
        module.len = dot < 0 ? 0 : (size_t)dot;
        path = hp_path_directory(path);
    }
    return true;
}

/* Cuts the last part off a dotted name, and gives it. */
static struct hp_str take_last_part(struct hp_str *name) {
    ptrdiff_t dot = hp_str_find_last(*name, ".");
    struct hp_str last = hp_str_from(*name, (size_t)(dot + 1));
    name->len = dot < 0 ? 0 : (size_t)dot;
    return last;
}

static void link_function(const struct hp_anatomy *a, const struct hp_profile *p, hp_function_id f,
                          hp_links *links) {
    struct hp_str owner = hp_name_of(p, f), method = take_last_part(&owner);
    if (!hp_glob("__reduce__|__reduce_ex__|__getstate__|__setstate__|__getnewargs__|"
                 "__getnewargs_ex__",
                 method))
        return;
    struct hp_str class = take_last_part(&owner);
    size_t first = links->len;
    HP_EACH (row, a->types) {
        const struct hp_pickle_type *type = &a->names.types.at[row->type];
        struct hp_str name = hp_type_name(&a->names, row->type);
        struct hp_str module = hp_str_head(name, type->module_len);
        if (row->count && module.len && is_file_of(module, hp_file_of(p, f)) &&
            (class.len ? hp_str_same(class, take_last_part(&name))
                       : could_have_run(method, type->traits)))
            HP_PUSH(*links, {p, f, row->type, row->count, .by_name = class.len > 0});
    }
    for (size_t i = first; i < links->len; i++)
        links->at[i].shared = links->len - first > 1;
}

static int compare_links(const void *left, const void *right) {
    const struct hp_link *a = left, *b = right;
    hp_weight of_a = a->profile->functions.at[a->function].total;
    hp_weight of_b = b->profile->functions.at[b->function].total;
    return HP_ORDER(of_b, of_a)
               ? HP_ORDER(of_b, of_a)
               : HP_ORDER(hp_pair(a->function, a->type), hp_pair(b->function, b->type));
}

void hp_link_classes(const struct hp_anatomy *a, const struct hp_profile *p, hp_links *links) {
    hp_links found = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_kind_of(p, f) == HP_PYTHON && !isnan(p->functions.at[f].total))
            link_function(a, p, f, &found);
    HP_SORT(found, compare_links);
    HP_EACH (link, found)
        HP_PUSH(*links, *link);
    free(found.at);
}
