/* Joins a pickle's classes to the time that a profile saw in their pickling methods. */
#ifndef HP_PICKLE_LINK_H
#define HP_PICKLE_LINK_H

#include "model/profile.h"
#include "pickle/anatomy.h"

struct hp_link {
    const struct hp_profile *profile;
    hp_function_id function;
    uint32_t type;
    uint64_t count; /* of its instances in the pickle */
    bool by_name;   /* the profile names the class; otherwise only the module's file agrees */
    bool shared;    /* other classes of that module fit as well */
};

typedef HP_VEC(struct hp_link) hp_links;

/* Appends the links to a finished profile, costliest first. */
void hp_link_classes(const struct hp_anatomy *a, const struct hp_profile *p, hp_links *links);

#endif
