#include "analyze/callers/ownership.h"

#include "analyze/bounds/upflow.h"
#include "model/path.h"
#include "model/yours.h"
#include "rules/match.h"

enum verdict { UNDECIDED, YES, NO };

bool hp_is_comprehension(const struct hp_profile *p, hp_function_id f) {
    struct hp_str name = hp_name_of(p, f);
    return hp_str_ends(name, "comp>") || hp_str_ends(name, "<genexpr>");
}

static bool stands(struct hp_str file, const hp_names *app, bool packages_too) {
    enum hp_owner owner = packages_too ? hp_path_place(file).owner : HP_OWNER_NOBODY;
    return owner == HP_OWNER_USER || owner == HP_OWNER_PACKAGE || hp_is_yours(file, app);
}

static bool find_standing(const struct hp_profile *p, const hp_names *app, bool packages_too,
                          struct hp_context *context) {
    uint8_t *of_file = HP_NEW(uint8_t, p->strings.strings.len);
    bool any = false;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (hp_kind_of(p, f) != HP_PYTHON)
            continue;
        uint8_t *known = &of_file[p->functions.at[f].key.file];
        if (*known == UNDECIDED)
            *known = stands(hp_file_of(p, f), app, packages_too) ? YES : NO;
        context->yours[f] = *known == YES && !packages_too;
        if (*known == NO || hp_is_comprehension(p, f))
            continue;
        bool wraps =
            hp_glob("wrapper|*_wrapper|wrapper_*|wrapped*|_wrapped*|inner|_inner|decorated*",
                    hp_bare_name(p, f));
        context->standing[f] = wraps ? HP_USERS_WRAPPER : HP_USERS;
        any = true;
    }
    free(of_file);
    return any;
}

/* After strip_dirs, a package's files look just like the user's. */
static bool was_stripped(const struct hp_profile *p) {
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_str_is(hp_file_of(p, f), "__init__.py"))
            return true;
    return false;
}

struct hp_context hp_context_new(const struct hp_profile *p, const hp_names *app) {
    struct hp_context context = {hp_roles(p), HP_NEW(enum hp_standing, p->functions.len),
                                 HP_NEW(bool, p->functions.len), .lost = hp_lost_weight(p)};
    if ((!app->len && was_stripped(p)) || !find_standing(p, app, false, &context))
        context.packages_stand_in = find_standing(p, app, true, &context);
    if (hp_evidence(p)->has_timed_edges)
        context.order = hp_all_in_call_order(p);
    return context;
}

void hp_context_free(struct hp_context *context) {
    free(context->roles);
    free(context->standing);
    free(context->yours);
    free(context->order.at);
}
