#include "advice/import_log.h"

#include "model/path.h"

/* The entry module has this part of all that is imported, and its own package this little of it. */
#define ENTRY_PART 0.8
#define OWN_PART 0.5

/* The interpreter imports these before any program. */
static const char at_start_up[] =
    "site|encodings|_frozen_importlib*|zipimport|io|_io|abc|codecs|marshal|posix|nt|winreg|time|"
    "_signal|runpy|sitecustomize|usercustomize|_distutils_hack";

struct hp_str hp_logged_package(const struct hp_profile *p, hp_node_id n) {
    struct hp_str name = hp_name_of(p, p->nodes.at[n].function);
    return hp_str_field(&name, '.');
}

/* Passes through the modules of `entry`, and through the gap that a cut log starts with. */
static hp_ids outermost_but(const struct hp_profile *p, struct hp_str entry) {
    hp_ids found = {0};
    for (hp_node_id n = 1; n < p->nodes.len;) {
        struct hp_str package = hp_logged_package(p, n);
        bool passed = !hp_is_function(p, p->nodes.at[n].function) || hp_str_same(package, entry);
        if (!passed && !hp_glob(at_start_up, package))
            HP_PUSH(found, n);
        n = passed ? n + 1 : p->nodes.at[n].end;
    }
    return found;
}

static hp_weight total_of(const struct hp_profile *p, const hp_ids *nodes,
                          const struct hp_str *package) {
    hp_weight sum = 0;
    HP_EACH (n, *nodes)
        if (!package || hp_str_same(hp_logged_package(p, *n), *package))
            sum += p->nodes.at[*n].total;
    return sum;
}

hp_ids hp_programs_imports(const struct hp_profile *p) {
    hp_ids top = outermost_but(p, hp_str(""));
    const hp_node_id *heaviest = top.at;
    HP_EACH (n, top)
        heaviest = p->nodes.at[*n].total > p->nodes.at[*heaviest].total ? n : heaviest;
    if (!heaviest)
        return top;
    struct hp_str entry = hp_logged_package(p, *heaviest);
    hp_weight all = total_of(p, &top, NULL);
    if (hp_path_place(entry).owner != HP_OWNER_USER || total_of(p, &top, &entry) < ENTRY_PART * all)
        return top;
    hp_ids beneath = outermost_but(p, entry);
    bool mostly_others = total_of(p, &beneath, NULL) >= (1 - OWN_PART) * all;
    free(mostly_others ? top.at : beneath.at);
    return mostly_others ? beneath : top;
}
