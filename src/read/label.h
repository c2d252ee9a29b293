/* Turns the frame labels of samplers and flame graphs into frames.
 *
 *   deepcopy (copy.py:136)           py-spy; also `save (_pickle.c:4408)` and `free (libc.so.6)`
 *   copy.py:deepcopy:136             Austin, pyflame, profiling.sampling
 *   copy.py:118:deepcopy             flameprof
 *   <built-in method _pickle.dumps>  cProfile; also `copy.py:118(deepcopy)`
 *   vfs_read_[k]   libc.so.1`free    stackcollapse, DTrace
 *   tid:25932   P26048   T0:26048    processes and threads */
#ifndef HP_READ_LABEL_H
#define HP_READ_LABEL_H

#include "model/profile.h"

/* A process or thread gives a group. A sampler's line goes in the frame, not the function. */
hp_frame_id hp_label_frame(struct hp_profile *p, struct hp_str label);

/* The same for a source that has the parts apart. `file` may be a shared object. */
hp_frame_id hp_located_frame(struct hp_profile *p, struct hp_str name, struct hp_str file,
                             uint32_t line);

/* The same with the line of the function's definition as well. Either may be 0. */
hp_frame_id hp_function_frame(struct hp_profile *p, struct hp_str name, struct hp_str file,
                              uint32_t defined, uint32_t executing);

static inline hp_frame_id hp_defined_frame(struct hp_profile *p, struct hp_str name,
                                           struct hp_str file, uint32_t line) {
    return hp_function_frame(p, name, file, line, 0);
}

/* True for the forms that prose does not take by chance: all of the above but a bare symbol. */
bool hp_is_structured_label(struct hp_str label);

struct hp_pstats_label {
    struct hp_str file, name;
    uint32_t line;
};

/* Takes `file:line(name)` off the front of `rest`. */
bool hp_take_pstats_label(struct hp_str *rest, struct hp_pstats_label *label);

/* Remembers each label's frame. Start from `{.profile = p}`. */
struct hp_labels {
    struct hp_profile *profile;
    struct hp_interner seen;
    hp_ids frames;
};

void hp_labels_free(struct hp_labels *labels);
hp_frame_id hp_labels_frame(struct hp_labels *labels, struct hp_str label);

/* The stack `parent` with the label's frame on top. */
hp_node_id hp_labels_push(struct hp_labels *labels, hp_node_id parent, struct hp_str label);

#endif
