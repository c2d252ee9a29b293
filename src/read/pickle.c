/* Any pickle, or a store of them. One that is a profile is read as that profile; the others become
 * a tree of their bytes, with types for functions. See pickle/opcode.h for a sample. */
#include "pickle/vet.h"
#include "read/pickle_profile.h"
#include "store/profile.h"

static enum hp_match probe(struct hp_str head) {
    enum hp_likeness likeness = hp_store_likeness(head);
    return likeness == HP_SURELY_PICKLE ? HP_YES : likeness == HP_LIKE_PICKLE ? HP_MAYBE : HP_NO;
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct hp_store_request request = {.path = in->path,
                                       .source = in->source,
                                       .options = in->store,
                                       .limits = in->limits,
                                       .jobs = in->jobs,
                                       .keeping = HP_KEEP_PARTS | HP_KEEP_PROFILE};
    struct hp_store *store = hp_read_store(&request, &in->loaded->warnings, err);
    if (!store)
        return false;
    const char *format = store->kind ? NULL : hp_pickled_profile_format(store->whole);
    bool ok = true;
    if (format) {
        in->format = format;
        ok = hp_read_pickled_profile(in, hp_buffer_str(&store->data), store->whole, err);
    } else {
        hp_add_store(store, in->loaded);
    }
    hp_store_free(store);
    return ok;
}

const struct hp_reader hp_pickle_reader = {.name = "pickle", .probe = probe, .read = read_input};
