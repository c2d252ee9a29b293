#include "rules/classify.h"

#include "model/path.h"
#include "rules/plumbing.h"

void hp_rules_free(struct hp_rules *rules) {
    free(rules->list.at);
    hp_interner_free(&rules->strings);
}

/* The user's rules, then the built-in ones; NULL past the last. */
static const struct hp_rule *rule_at(const struct hp_rules *rules, size_t index) {
    size_t own = rules ? rules->list.len : 0;
    return index < own ? &rules->list.at[index] : hp_builtin_rule(index - own);
}

static hp_ids *members_of(hp_classification *classified, const char *category, const char *part) {
    HP_EACH (members, *classified)
        if (strcmp(members->category, category) == 0 &&
            (members->part && part ? strcmp(members->part, part) == 0 : members->part == part))
            return &members->functions;
    HP_PUSH(*classified, {.category = category, .part = part});
    return &classified->at[classified->len - 1].functions;
}

static void add(hp_classification *classified, const char *category, const char *part,
                hp_function_id f) {
    hp_ids *functions = members_of(classified, category, NULL);
    HP_PUSH(*functions, f);
    if (part) {
        functions = members_of(classified, category, part);
        HP_PUSH(*functions, f);
    }
}

static bool is_import_machinery(const struct hp_profile *p, hp_function_id f) {
    return hp_glob("*importlib*|*_bootstrap*|*zipimport*|*pkgutil.py|*runpy*", hp_file_of(p, f));
}

/* marshal decodes every imported module, so it is deserialisation only when others call it. */
static void classify_marshal(const struct hp_profile *p, const struct hp_matcher *matcher,
                             hp_classification *classified) {
    static const char *const uses[][2] = {{"deserialize", "marshal.load|marshal.loads"},
                                          {"serialize", "marshal.dump|marshal.dumps"}};
    for (size_t i = 0; i < HP_COUNT(uses); i++) {
        hp_ids found = {0};
        hp_match(matcher, &(struct hp_pattern){.name = uses[i][1]}, &found);
        HP_EACH (f, found) {
            hp_weight importing = 0, other = 0;
            HP_EACH_CALLER (edge, p, *f)
                *(is_import_machinery(p, edge->caller) ? &importing : &other) += edge->total;
            if (other > importing * 100)
                add(classified, uses[i][0], "marshal", *f);
        }
        free(found.at);
    }
}

/* perf can give no object for a function that it calls inlined, and then a name such as `save`
 * counts only if the pickle module calls it. */
static const char *pickle_category_of(const struct hp_profile *p, hp_function_id f) {
    if (hp_kind_of(p, f) != HP_NATIVE || hp_module_of(p, f).len ||
        !hp_glob("save|save_*|load|load_*", hp_name_of(p, f)))
        return NULL;
    HP_EACH_CALLER (edge, p, f)
        if (hp_str_starts(hp_module_of(p, edge->caller), "_pickle.") ||
            hp_str_starts(hp_name_of(p, edge->caller), "_pickle_"))
            return hp_name_of(p, f).at[0] == 's' ? "pickle" : "unpickle";
    return NULL;
}

/* Python 2 has no import frames, and some samplers hide them. A module's body then appears right
 * beneath the function that imports it, where a script's is beneath whatever runs scripts. */
static bool is_imported_body(const struct hp_profile *p, hp_function_id f) {
    if (hp_kind_of(p, f) != HP_PYTHON || !hp_is_module(p, f) ||
        hp_str_starts(hp_file_of(p, f), "<") || hp_str_ends(hp_file_of(p, f), "__main__.py") ||
        hp_str_has(hp_file_of(p, f), "ipykernel_"))
        return false;
    bool imported = hp_str_is(hp_path_base(hp_file_of(p, f)), "__init__.py");
    HP_EACH_CALLER (edge, p, f) {
        if (hp_glob("*run*|*exec*|*eval*", hp_bare_name(p, edge->caller)) ||
            hp_glob("<string>", hp_file_of(p, edge->caller)) ||
            hp_kind_of(p, edge->caller) != HP_PYTHON || is_import_machinery(p, edge->caller))
            return false;
        imported = true;
    }
    return imported;
}

hp_classification hp_classify(const struct hp_profile *p, const struct hp_matcher *matcher,
                              const struct hp_rules *rules) {
    hp_classification classified = {0};
    hp_ids found = {0};
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = rule_at(rules, i)); i++) {
        found.len = 0;
        hp_match(matcher, &rule->pattern, &found);
        HP_EACH (f, found)
            add(&classified, rule->category, rule->part, *f);
    }
    free(found.at);
    classify_marshal(p, matcher, &classified);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        bool imported =
            p->measure.method == HP_IMPORTS ? hp_is_function(p, f) : is_imported_body(p, f);
        const char *category = imported ? "import" : pickle_category_of(p, f);
        if (category)
            add(&classified, category, NULL, f);
    }
    return classified;
}

void hp_classification_free(hp_classification *classified) {
    HP_EACH (members, *classified)
        free(members->functions.at);
    free(classified->at);
}

static bool is_named(const char *category, const char *part, const char *name) {
    struct hp_str rest = hp_str(name);
    return hp_str_is(hp_str_field(&rest, '/'), category) && hp_str_is(rest, part ? part : "");
}

bool hp_is_category(const struct hp_rules *rules, const char *name) {
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = rule_at(rules, i)); i++)
        if (is_named(rule->category, NULL, name) || is_named(rule->category, rule->part, name))
            return true;
    return false;
}

bool hp_is_hidden(const struct hp_profile *p, const char *category) {
    if (!hp_glob("gc|alloc|lock", hp_str(category)) || hp_has_kind(p, HP_NATIVE))
        return false;
    return category[0] != 'g' || hp_interned(&p->strings, hp_str("<GC>")) == HP_NONE;
}

void hp_select(const struct hp_profile *p, const struct hp_rules *rules, const char *what,
               hp_ids *found) {
    if (!hp_is_category(rules, what)) {
        for (hp_function_id f = 0; f < p->functions.len; f++)
            if (hp_is_function(p, f) && hp_function_fits(p, f, what))
                HP_PUSH(*found, f);
        return;
    }
    struct hp_matcher *matcher = hp_matcher_new(p);
    hp_classification classified = hp_classify(p, matcher, rules);
    HP_EACH (members, classified)
        if (is_named(members->category, members->part, what))
            HP_EACH (f, members->functions)
                HP_PUSH(*found, *f);
    hp_classification_free(&classified);
    hp_matcher_free(matcher);
}
