/* Finds the pickles in a file: appended to one another, or inside numpy's or torch's layouts. */
#include "pickle/layout/zip.h"
#include "pickle/machine/walker.h"
#include "pickle/tree/tree.h"

#include <inttypes.h>

#define NPY_MAGIC "\x93NUMPY"
#define TORCH_MAGIC "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19."

enum { GLANCE_BYTES = 4096 };

/* The length of a .npy file's header; 0 unless the array holds objects, and so is pickled. */
static size_t npy_header_bytes(struct hp_str data) {
    struct hp_str rest = data, header;
    if (!hp_str_skip(&rest, NPY_MAGIC) || rest.len < 2)
        return 0;
    struct hp_cursor c = hp_cursor(hp_str_from(rest, 2));
    uint64_t len;
    if (!hp_cursor_uint(&c, rest.at[0] == 1 ? 2 : 4, &len) || !hp_cursor_take(&c, len, &header) ||
        !(hp_str_has(header, "'|O") || hp_str_has(header, "StringDType")))
        return 0;
    return (size_t)(c.at - data.at);
}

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
    hp_buffer room = {0};
    struct hp_str start = hp_zip_unpack(&first, GLANCE_BYTES, &room);
    bool is_pickle = npy_header_bytes(start) || hp_opcodes_likeness(start) == HP_SURELY_PICKLE;
    free(room.at);
    return is_pickle ? HP_SURELY_PICKLE : HP_UNLIKE_PICKLE;
}

enum hp_likeness hp_pickle_likeness(struct hp_str head) {
    if (hp_is_zip(head))
        return zip_likeness(head);
    return npy_header_bytes(head) ? HP_SURELY_PICKLE : hp_opcodes_likeness(head);
}

static struct hp_str unread(const struct hp_walker *w) {
    return (struct hp_str){w->cursor.at, hp_cursor_left(&w->cursor)};
}

/* The magic number, a version, facts about the machine, the object, and the storages' keys. */
static bool walk_legacy_torch(struct hp_walker *w) {
    enum { PICKLES = 5, OBJECT = 3 };
    w->anatomy->container = "torch-legacy";
    w->storage_layout = HP_TRAILING_STORAGES;
    for (int i = 0; i < PICKLES; i++) {
        hp_memo_free(&w->memo);
        if (!hp_walk(w, i == OBJECT))
            return false;
    }
    struct hp_str storages;
    return hp_cursor_take(&w->cursor, w->storage_bytes, &storages) ||
           hp_fail(w->err,
                   "byte %zu: the tensors after opcode STOP need %" PRIu64
                   " bytes, %zu remain (truncated copy?)",
                   hp_cursor_offset(&w->cursor), w->storage_bytes, unread(w).len);
}

/* After a pickle with no signature, the next one's start is enough: it may be cut short. */
static bool has_another_pickle(const struct hp_walker *w) {
    struct hp_str next = hp_str_head(unread(w), GLANCE_BYTES);
    return hp_opcodes_likeness(next) != HP_UNLIKE_PICKLE ||
           (next.len && w->anatomy->oldest_protocol < 2 && hp_opcode_name(next.at[0]));
}

static bool walk_pickles(struct hp_walker *w) {
    do {
        size_t header = npy_header_bytes(unread(w));
        if (header && !w->anatomy->container)
            w->anatomy->container = "npy";
        w->cursor.at += header;
        w->framing_bytes += header;
        if (!w->anatomy->shares_memo)
            hp_memo_free(&w->memo);
        if (!hp_walk(w, true))
            return false;
    } while (npy_header_bytes(unread(w)) || has_another_pickle(w));
    return true;
}

/* What an archive holds besides the pickle. */
struct surroundings {
    const struct hp_limits *limits;
    unsigned jobs;
    const char *container;
    const hp_zip_members *members;
    struct hp_str storage_prefix; /* empty unless it is torch's */
    uint64_t framing_bytes, other_bytes;
};

static void list_storages(struct hp_walker *w, const struct surroundings *around) {
    w->storage_layout = HP_LISTED_STORAGES;
    HP_EACH (member, *around->members) {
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

static struct attempt attempt(struct hp_str data, const struct surroundings *around,
                              bool shares_memo, struct hp_error *err) {
    struct hp_anatomy *a = HP_NEW(struct hp_anatomy, 1);
    hp_names_init(&a->names);
    a->container = around->container;
    a->shares_memo = shares_memo;
    a->bytes = data.len + around->framing_bytes + around->other_bytes;
    struct hp_walker w;
    hp_walker_init(&w, a, data, around->limits, err);
    w.jobs = around->jobs;
    if (around->storage_prefix.len)
        list_storages(&w, around);
    bool legacy = !around->members && is_legacy_torch(data);
    struct attempt result = {.anatomy = a};
    if (legacy ? walk_legacy_torch(&w) : walk_pickles(&w)) {
        a->trailing_bytes = unread(&w).len;
        a->repeats_missed = w.tallier.forgot;
        a->depth = w.tally->depth;
        add_bytes(&w, HP_T_FRAMING, w.framing_bytes + around->framing_bytes);
        add_bytes(&w, HP_T_OTHER_DATA,
                  a->trailing_bytes + around->other_bytes - (legacy ? 0 : w.storage_bytes));
        hp_finish_anatomy(a, &w.tally, data);
    } else {
        result = (struct attempt){NULL, w.failed_at, a->streams && !legacy};
        hp_anatomy_free(a);
    }
    hp_walker_free(&w);
    return result;
}

/* Nothing says whether appended pickles came from one Pickler, which numbers its memo on from one
 * to the next. If they did, reading them as separate soon fails. */
static struct hp_anatomy *dissect(struct hp_str data, const struct surroundings *around,
                                  struct hp_error *err) {
    struct attempt separate = attempt(data, around, false, err);
    if (separate.anatomy || !separate.may_share_memo)
        return separate.anatomy;
    struct hp_error shared_error;
    struct attempt shared = attempt(data, around, true, &shared_error);
    if (shared.anatomy)
        *err = (struct hp_error){0};
    else if (shared.failed_at > separate.failed_at)
        *err = shared_error;
    return shared.anatomy;
}

/* torch's NAME/data.pkl, or else the first member. */
static const struct hp_zip_member *pickled_member(const hp_zip_members *members) {
    HP_EACH (member, *members) {
        struct hp_str name = member->name;
        hp_str_field(&name, '/');
        if (hp_str_is(name, "data.pkl"))
            return member;
    }
    return members->at;
}

static struct hp_anatomy *dissect_zip(struct hp_str archive, const struct hp_limits *limits,
                                      unsigned jobs, struct hp_error *err) {
    hp_zip_members members = {0};
    hp_buffer room = {0};
    struct hp_anatomy *a = NULL;
    if (!hp_zip_list(archive, &members, err))
        goto done;
    const struct hp_zip_member *pickled = pickled_member(&members);
    if (!pickled) {
        hp_fail(err, "byte 0: the zip archive lists no members");
        goto done;
    }
    struct surroundings around = {limits, jobs, "zip", &members, .framing_bytes = archive.len};
    if (hp_str_ends(pickled->name, "/data.pkl")) {
        around.container = "torch-zip";
        around.storage_prefix = hp_str_head(pickled->name, pickled->name.len - strlen(".pkl"));
    }
    HP_EACH (member, members) {
        if (member->bytes > member->stored.len &&
            !hp_within_limit(limits, HP_LIMIT_DECOMPRESSED, member->bytes, err))
            goto done;
        around.framing_bytes -= member->stored.len;
        around.other_bytes += member == pickled ? 0 : member->bytes;
    }
    struct hp_str data = hp_zip_unpack(pickled, pickled->bytes, &room);
    if (data.len < pickled->bytes)
        hp_fail(err, "byte %zu: cannot unpack it: damaged, or not compressed with deflate",
                data.len);
    else
        a = dissect(data, &around, err);
    if (!a)
        hp_error_prefix(err, "member %.*s", HP_STR_ARG(hp_str_head(pickled->name, 80)));
    else if (!around.storage_prefix.len)
        a->unread_members = members.len - 1;
done:
    free(room.at);
    free(members.at);
    return a;
}

struct hp_anatomy *hp_dissect(struct hp_str data, const struct hp_limits *limits, unsigned jobs,
                              struct hp_error *err) {
    if (hp_is_zip(data))
        return dissect_zip(data, limits, jobs, err);
    if (hp_str_starts(data, NPY_MAGIC) && !npy_header_bytes(data)) {
        hp_fail(err, "byte 0: this .npy file holds no objects, so there is no pickle in it");
        return NULL;
    }
    return dissect(data, &(struct surroundings){.limits = limits, .jobs = jobs}, err);
}
