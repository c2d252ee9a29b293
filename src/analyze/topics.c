#include "analyze/topics.h"

#include "model/path.h"

/* Two clients may well be for two services. */
enum { LEAST_REPEATS = 3 };

bool hp_is_own_package(const struct hp_diagnosis *d, hp_function_id f) {
    return d->context.yours[f] &&
           hp_path_place(hp_file_of(d->profile, f)).owner == HP_OWNER_PACKAGE;
}

bool hp_runs_on_import(const struct hp_diagnosis *d, const struct hp_category *category) {
    hp_weight half = category->set.cost.value / 2;
    HP_EACH (outer, d->categories)
        if (outer->traits->runs_modules && outer->set.cost.value >= half &&
            hp_set_within(&outer->set, &category->set).value >= half)
            return true;
    return false;
}

static bool is_worth_keeping(const struct hp_diagnosis *d, const struct hp_category *topic) {
    const struct hp_profile *p = d->profile;
    HP_EACH (f, topic->set.members)
        if (hp_is_own_package(d, *f) && p->functions.at[*f].total >= topic->set.cost.value / 2)
            return false;
    return !topic->traits->set_up ||
           !(topic->outer_calls < LEAST_REPEATS || hp_runs_on_import(d, topic));
}

void hp_weed_topics(struct hp_diagnosis *d) {
    size_t kept = 0;
    HP_EACH (topic, d->topics) {
        if (is_worth_keeping(d, topic))
            d->topics.at[kept++] = *topic;
        else
            hp_category_free(topic);
    }
    d->topics.len = kept;
}
