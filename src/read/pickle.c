/* Any pickle. One that holds a profile is read as that profile; any other becomes a tree of its
 * bytes, with types for functions. See pickle/opcode.h for a sample. */
#include "pickle/vet.h"
#include "read/pickle_profile.h"

static enum hp_match probe(struct hp_str head) {
    enum hp_likeness likeness = hp_pickle_likeness(head);
    return likeness == HP_SURELY_PICKLE ? HP_YES : likeness == HP_LIKE_PICKLE ? HP_MAYBE : HP_NO;
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct hp_str data = hp_source_rest(in->source);
    struct hp_anatomy *a =
        hp_source_ok(in->source, err) ? hp_dissect(data, in->limits, in->jobs, err) : NULL;
    if (!a)
        return false;
    const char *format = hp_pickled_profile_format(a);
    bool ok = true;
    if (format) {
        in->format = format;
        ok = hp_read_pickled_profile(in, data, a, err);
    } else {
        hp_add_byte_tree(a, in->loaded);
    }
    hp_warn_about_pickle(a, in->path, in->loaded);
    hp_anatomy_free(a);
    return ok;
}

const struct hp_reader hp_pickle_reader = {.name = "pickle", .probe = probe, .read = read_input};
