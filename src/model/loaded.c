#include "model/loaded.h"

#include "base/buffer.h"
#include "model/merge.h"

void hp_loaded_clear(struct hp_loaded *loaded) {
    HP_EACH (profile, loaded->profiles)
        hp_profile_free(*profile);
    HP_EACH (input, loaded->inputs)
        free(input->path);
    free(loaded->profiles.at);
    free(loaded->inputs.at);
    hp_warnings_clear(&loaded->warnings);
    *loaded = (struct hp_loaded){0};
}

static struct hp_profile *find(const struct hp_loaded *loaded, const struct hp_measure *measure) {
    HP_EACH (profile, loaded->profiles)
        if (hp_same_measure(&(*profile)->measure, measure))
            return *profile;
    return NULL;
}

struct hp_profile *hp_loaded_profile(struct hp_loaded *loaded, struct hp_measure measure) {
    struct hp_profile *p = find(loaded, &measure);
    if (!p) {
        p = hp_profile_new(measure);
        HP_PUSH(loaded->profiles, p);
    }
    return p;
}

void hp_loaded_merge(struct hp_loaded *into, struct hp_loaded *from) {
    HP_EACH (profile, from->profiles) {
        struct hp_profile *same = find(into, &(*profile)->measure);
        if (same) {
            hp_profile_merge(same, *profile);
        } else {
            HP_PUSH(into->profiles, *profile);
            *profile = NULL;
        }
    }
    HP_EACH (input, from->inputs)
        HP_PUSH(into->inputs, *input);
    HP_EACH (warning, from->warnings)
        HP_PUSH(into->warnings, *warning);
    from->inputs.len = from->warnings.len = 0;
    hp_loaded_clear(from);
}
