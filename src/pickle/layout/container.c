#include "pickle/layout/container.h"

#include "pickle/layout/npy.h"
#include "pickle/machine/walker.h"
#include "pickle/tree/tree.h"

#include <inttypes.h>

#define TORCH_MAGIC "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19."

enum { GLANCE_BYTES = 4096 };

static bool is_legacy_torch(struct hp_str data) {
    enum { HEADER_BYTES = 11 }; /* PROTO, and FRAME from protocol 4 */
    return hp_str_starts(data, "\x80") &&
           hp_str_has(hp_str_head(data, HEADER_BYTES + strlen(TORCH_MAGIC)), TORCH_MAGIC);
}

static enum hp_likeness zip_likeness(struct hp_str head) {
    struct hp_zip_member first;
    if (!hp_zip_first(head, &first))
        return HP_UNLIKE_PICKLE;
    if (hp_glob("*/data.pkl|*/data/0|*/.data/*", first.name) ||
        (hp_str_ends(first.name, "/version") && hp_str_has(head, "/data.pkl")))
        return HP_SURELY_PICKLE;
    struct hp_limits limits = hp_default_limits();
    struct hp_unzipping member = hp_unzip(&first, &limits);
    struct hp_str start = member.source ? hp_source_peek(member.source, GLANCE_BYTES) : hp_str("");
    bool is_pickle = hp_is_npy(start) ||
                     hp_opcodes_likeness(hp_str_head(start, GLANCE_BYTES)) == HP_SURELY_PICKLE;
    hp_unzip_end(&member);
    return is_pickle ? HP_SURELY_PICKLE : HP_UNLIKE_PICKLE;
}

enum hp_likeness hp_pickle_likeness(struct hp_str head) {
    if (hp_is_zip(head))
        return zip_likeness(head);
    return hp_pickled_npy_header(head) ? HP_SURELY_PICKLE : hp_opcodes_likeness(head);
}

static struct hp_str glance(struct hp_walker *w) {
    return hp_str_head(hp_feed_peek(&w->feed, GLANCE_BYTES), GLANCE_BYTES);
}

static size_t npy_header_bytes(struct hp_walker *w) {
    return hp_is_npy(glance(w)) ? hp_pickled_npy_header(hp_feed_peek(&w->feed, HP_NPY_GLANCE_BYTES))
                                : 0;
}

/* The magic number, a version, facts about the machine, the object, and the storages' keys. */
static bool walk_legacy_torch(struct hp_walker *w) {
    enum { PICKLES = 5, OBJECT = 3 };
    w->anatomy->container = "torch-legacy";
    w->storage_layout = HP_TRAILING_STORAGES;
    for (int i = 0; i < PICKLES; i++) {
        hp_forget_objects(w);
        if (!hp_walk(w, i == OBJECT))
            return false;
    }
    uint64_t offset = hp_feed_offset(&w->feed);
    uint64_t passed = hp_feed_pass(&w->feed, w->storage_bytes, NULL);
    return passed == w->storage_bytes ||
           hp_fail(w->err,
                   "byte %" PRIu64 ": the tensors after opcode STOP need %" PRIu64
                   " bytes, %" PRIu64 " remain (truncated copy?)",
                   offset, w->storage_bytes, passed);
}

/* After a pickle with no signature, the next one's start is enough: it may be cut short. */
static bool has_another_pickle(struct hp_walker *w) {
    struct hp_str next = glance(w);
    return hp_opcodes_likeness(next) != HP_UNLIKE_PICKLE ||
           (next.len && w->anatomy->oldest_protocol < 2 && hp_opcode_name(next.at[0]));
}

static bool walk_pickles(struct hp_walker *w, bool first_only) {
    do {
        size_t header = npy_header_bytes(w);
        if (header && !w->anatomy->container)
            w->anatomy->container = "npy";
        w->feed.cursor.at += header;
        w->framing_bytes += header;
        if (!w->anatomy->shares_memo)
            hp_forget_objects(w);
        if (!hp_walk(w, true))
            return false;
    } while (!first_only && (npy_header_bytes(w) || has_another_pickle(w)));
    return true;
}

/* Consumes what follows the last pickle, and sees whether any block of it starts another. */
static void pass_trailing_bytes(struct hp_walker *w) {
    struct hp_anatomy *a = w->anatomy;
    for (uint64_t passed = 1; passed; a->trailing_bytes += passed) {
        uint64_t into_block = hp_feed_offset(&w->feed) % HP_SHELF_BLOCK_BYTES;
        passed = hp_feed_pass(&w->feed, a->padded ? UINT64_MAX : HP_SHELF_BLOCK_BYTES - into_block,
                              NULL);
        a->padded |= !a->container && hp_starts_firmly(glance(w));
    }
}

/* What an archive holds besides the pickle. */
struct surroundings {
    const struct hp_dissecting *how;
    const char *container;
    const struct hp_zip *zip;
    struct hp_str storage_prefix; /* empty unless it is torch's */
    uint64_t framing_bytes, other_bytes;
};

static void list_storages(struct hp_walker *w, const struct surroundings *around) {
    w->storage_layout = HP_LISTED_STORAGES;
    HP_EACH (member, around->zip->members) {
        struct hp_str name = member->name, prefix = around->storage_prefix;
        struct hp_str key = hp_str_from(name, prefix.len);
        if (hp_str_same(hp_str_head(name, prefix.len), prefix) && hp_str_skip(&key, "/") &&
            hp_intern(&w->storage_keys, key) == w->storages.len)
            HP_PUSH(w->storages, {.bytes = member->bytes});
    }
}

static void add_bytes(struct hp_walker *w, uint32_t type, uint64_t bytes) {
    if (!bytes)
        return;
    uint32_t spot = hp_tally_spot(w->tally, 0, &(struct hp_spot){.type = type, .role = HP_AS_ROOT});
    w->tally->spots.at[spot].own.bytes += bytes;
}

struct attempt {
    struct hp_anatomy *anatomy; /* NULL on failure */
    uint64_t failed_at;
    bool may_share_memo;
};

static void finish(struct hp_walker *w, const struct surroundings *around, bool legacy) {
    struct hp_anatomy *a = w->anatomy;
    if (!around->how->first_only)
        pass_trailing_bytes(w);
    hp_feed_peek(&w->feed, 0);
    a->names.known = NULL;
    a->bytes = w->feed.offset + around->framing_bytes + around->other_bytes;
    a->repeats_missed = w->tallier.forgot;
    a->depth = w->tally->depth;
    add_bytes(w, HP_T_FRAMING, w->framing_bytes + around->framing_bytes);
    add_bytes(w, HP_T_OTHER_DATA,
              a->trailing_bytes + around->other_bytes - (legacy ? 0 : w->storage_bytes));
    hp_finish_anatomy(a, &w->tally, &w->texts);
}

static struct attempt attempt(struct hp_source *source, const struct surroundings *around,
                              bool shares_memo, struct hp_error *err) {
    struct hp_anatomy *a = hp_anatomy_new();
    a->container = around->container;
    a->shares_memo = shares_memo;
    a->names.known = around->how->known;
    struct hp_walker w;
    hp_walker_init(&w, a, source, around->how->limits, err);
    w.jobs = around->how->jobs;
    if (around->storage_prefix.len)
        list_storages(&w, around);
    bool legacy = !around->zip && is_legacy_torch(glance(&w));
    bool ok = legacy ? walk_legacy_torch(&w) : walk_pickles(&w, around->how->first_only);
    if (ok)
        finish(&w, around, legacy);
    struct attempt result = {.anatomy = a};
    bool readable = hp_source_ok(source, err); /* if not, that is why the pickle ends early */
    if (!ok || !readable) {
        result = (struct attempt){NULL, w.failed_at, readable && a->streams && !legacy};
        hp_anatomy_free(a);
    }
    hp_walker_free(&w);
    return result;
}

/* Nothing says whether appended pickles came from one Pickler, which numbers its memo on from one
 * to the next. If they did, reading them as separate soon fails. */
static struct hp_anatomy *dissect(struct hp_source *source, const struct surroundings *around,
                                  struct hp_error *err) {
    uint64_t start = hp_source_position(source);
    hp_source_remember(source);
    struct attempt separate = attempt(source, around, false, err);
    if (separate.anatomy || !separate.may_share_memo)
        return separate.anatomy;
    if (!hp_source_return(source, start, err)) {
        hp_error_prefix(err, "these pickles may share objects, and must be read twice");
        return NULL;
    }
    struct hp_error shared_error;
    struct attempt shared = attempt(source, around, true, &shared_error);
    if (shared.anatomy)
        *err = (struct hp_error){0};
    else if (shared.failed_at > separate.failed_at)
        *err = shared_error;
    return shared.anatomy;
}

/* NAME/data.pkl, or NULL. */
static const struct hp_zip_member *torch_member(const struct hp_zip *zip) {
    HP_EACH (member, zip->members) {
        struct hp_str name = member->name;
        hp_str_field(&name, '/');
        if (hp_str_is(name, "data.pkl"))
            return member;
    }
    return NULL;
}

bool hp_is_torch_zip(const struct hp_zip *zip) {
    return torch_member(zip) != NULL;
}

struct hp_anatomy *hp_dissect_zip(const struct hp_zip *zip, const struct hp_dissecting *how,
                                  struct hp_error *err) {
    const struct hp_zip_member *pickled = torch_member(zip);
    struct surroundings around = {how, "zip", zip, .framing_bytes = zip->archive.bytes};
    if (pickled) {
        around.container = "torch-zip";
        around.storage_prefix = hp_str_head(pickled->name, pickled->name.len - strlen(".pkl"));
    } else {
        pickled = zip->members.at;
    }
    HP_EACH (member, zip->members) {
        around.framing_bytes -= member->stored.bytes;
        around.other_bytes += member == pickled ? 0 : member->bytes;
    }
    struct hp_unzipping member = hp_unzip(pickled, how->limits);
    struct hp_anatomy *a = member.source ? dissect(member.source, &around, err) : NULL;
    if (!member.source)
        hp_fail(err, HP_UNKNOWN_ZIP_METHOD);
    if (!a)
        hp_error_prefix(err, "member %.*s", HP_STR_ARG(hp_str_head(pickled->name, 80)));
    else if (!around.storage_prefix.len)
        a->unread_members = zip->members.len - 1;
    hp_unzip_end(&member);
    return a;
}

struct hp_anatomy *hp_dissect(struct hp_source *source, const struct hp_dissecting *how,
                              struct hp_error *err) {
    struct hp_str head = hp_source_peek(source, HP_NPY_GLANCE_BYTES);
    if (hp_is_npy(head) && !hp_pickled_npy_header(head)) {
        hp_buffer array = {0};
        hp_describe_npy(&array, head);
        hp_fail(err, "byte 0: this .npy file is a plain array, %s, with no pickle in it", array.at);
        free(array.at);
        return NULL;
    }
    if (!hp_is_zip(head))
        return dissect(source, &(struct surroundings){.how = how}, err);
    struct hp_zip zip;
    struct hp_anatomy *a =
        hp_zip_open(&zip, source, how->limits, err) ? hp_dissect_zip(&zip, how, err) : NULL;
    hp_zip_close(&zip);
    return a;
}
