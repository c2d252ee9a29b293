#include "rules/traits.h"

static const struct hp_traits *find(const struct hp_rules *rules, const char *category) {
    HP_EACH (traits, rules->traits)
        if (strcmp(traits->name, category) == 0)
            return traits;
    return NULL;
}

const struct hp_traits *hp_traits_in(const struct hp_rules *rules, const char *category) {
    static const struct hp_traits usual = {
        .call = "call", .calls = "calls", .inner_calls = "inner calls"};
    const struct hp_traits *traits = rules ? find(rules, category) : NULL;
    traits = traits ? traits : find(&hp_builtin_rules, category);
    return traits ? traits : &usual;
}
