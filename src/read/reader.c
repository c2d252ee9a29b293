#include "read/reader.h"

bool hp_keep_measured(struct hp_reading *in, struct hp_error *err) {
    size_t kept = 0;
    HP_EACH (p, in->loaded->profiles) {
        if ((*p)->total > 0)
            in->loaded->profiles.at[kept++] = *p;
        else
            hp_profile_free(*p);
    }
    in->loaded->profiles.len = kept;
    return kept || hp_fail(err, "the profile is empty: it holds no samples");
}

bool hp_check_weight(double weight, struct hp_error *err) {
    if (weight >= 0 && weight <= HP_MAX_WEIGHT)
        return true;
    return hp_fail(err, "the weight %g is %s", weight,
                   isnan(weight) ? "not a number"
                   : weight < 0  ? "negative"
                                 : "too large");
}
