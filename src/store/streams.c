/* Stores whose values lie one after another in a file. */
#include "pickle/layout/container.h"
#include "store/readers.h"

/* The data that a request keeps is the member's own, so it has no container. */
static void mark_as_packed(struct hp_collector *c, struct hp_stored *value,
                           const struct hp_zip_member *member) {
    value->stored_bytes = member->stored.bytes;
    c->store->stored_bytes += member->stored.bytes - member->bytes;
    if (value->anatomy && !value->anatomy->container && !(c->request->keeping & HP_KEEP_DATA))
        value->anatomy->container = "zip";
}

void hp_read_zip_members(struct hp_collector *c, const struct hp_zip *zip) {
    bool is_npz = hp_str_ends(zip->members.at[0].name, ".npy");
    c->store->kind = is_npz ? "numpy .npz archive" : "zip archive";
    for (size_t i = 0; i < zip->members.len && !c->store->is_cut; i++) {
        const struct hp_zip_member *member = &zip->members.at[i];
        struct hp_key key = hp_key(member->name);
        if (hp_str_ends(key.name, "/"))
            continue;
        if (is_npz)
            hp_str_drop(&key.name, ".npy");
        struct hp_unzipping u = hp_unzip(member, c->request->limits);
        size_t before = c->store->values.len;
        if (u.source)
            hp_collect(c, key, u.source, member->bytes);
        else
            hp_collect_unreadable(c, key, member->bytes, HP_UNKNOWN_ZIP_METHOD);
        if (c->store->values.len > before)
            mark_as_packed(c, &c->store->values.at[before], member);
        hp_unzip_end(&u);
    }
}

/* Without its index, a shelf is pickles that each start a block, with zeros or old data between. */
bool hp_read_shelf_blocks(struct hp_collector *c, struct hp_source *source, struct hp_error *err) {
    uint64_t origin = hp_source_position(source);
    c->store->kind = "shelf without its index";
    for (struct hp_str head; (head = hp_source_peek(source, HP_SHELF_BLOCK_BYTES)).len;) {
        uint64_t start = hp_source_position(source);
        if (hp_starts_firmly(hp_str_head(head, HP_SHELF_BLOCK_BYTES)) &&
            !hp_collect_next_pickle(c, source))
            break;
        uint64_t end = hp_source_position(source),
                 into_block = (end - origin) % HP_SHELF_BLOCK_BYTES;
        size_t left = end > start && !into_block ? 0 : HP_SHELF_BLOCK_BYTES - into_block;
        hp_source_skip(source, hp_str_head(hp_source_peek(source, left), left).len);
    }
    hp_warn(c->warnings, "no-index",
            "%s: the shelf's .dir file is not beside it, so the keys are unknown, and deleted or "
            "replaced values may be counted",
            c->request->path);
    return hp_source_ok(source, err);
}
