/* Copies one profile's contents into another that is still being built. */
#ifndef HP_MODEL_MERGE_H
#define HP_MODEL_MERGE_H

#include "model/profile.h"

bool hp_same_measure(const struct hp_measure *a, const struct hp_measure *b);

/* Adds all of `from`, which may be finished. The order of merges does not change the result. */
void hp_profile_merge(struct hp_profile *into, const struct hp_profile *from);

/* Replaces an unfinished profile by one in which twins (model/identity.h) are one function. */
void hp_profile_unify(struct hp_profile **p);

/* A profile with no weights, but the measure, traits, sample count and exact counts of `like`. */
struct hp_profile *hp_profile_new_like(const struct hp_profile *like);

/* Translates ids, adding each function and frame to `into` when it is first asked for. */
struct hp_copier {
    struct hp_profile *into;
    const struct hp_profile *from;
    const hp_function_id *twins; /* may be NULL */
    uint32_t *strings, *functions, *frames;
};

struct hp_copier hp_copier_new(struct hp_profile *into, const struct hp_profile *from);
void hp_copier_free(struct hp_copier *c);
hp_function_id hp_copy_function(struct hp_copier *c, hp_function_id f);
hp_frame_id hp_copy_frame(struct hp_copier *c, hp_frame_id frame);

/* Add the row or edge with its weights and counts multiplied by `factor`. */
void hp_copy_row(struct hp_copier *c, const struct hp_row *row, double factor);
void hp_copy_edge(struct hp_copier *c, const struct hp_edge *edge, double factor);

#endif
