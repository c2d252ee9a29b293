#include "store/description.h"

#include "io/codec.h"
#include "pickle/layout/npy.h"

static uint32_t heaviest_child(const struct hp_anatomy *a, uint32_t parent) {
    uint32_t best = 0;
    for (uint32_t n = parent + 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        if (node->parent == parent && node->own.count &&
            (!best || node->total_bytes > a->nodes.at[best].total_bytes))
            best = n;
    }
    return best;
}

struct hp_str hp_describe_pickle(const struct hp_anatomy *a, hp_buffer *out) {
    uint32_t root = heaviest_child(a, 0), item = heaviest_child(a, root);
    const struct hp_pickle_node *node = &a->nodes.at[item];
    hp_describe_node(a, root, out);
    if (item && a->nodes.at[root].type <= HP_T_SET && node->total_bytes > a->bytes / 2 &&
        hp_str_is(a->steps.strings.at[node->step], "[*]")) {
        hp_buffer items = {0};
        hp_describe_node(a, item, &items);
        hp_buffer_add(out, hp_str(" of "));
        hp_buffer_add(out, hp_buffer_str(&items));
        free(items.at);
    }
    return hp_buffer_str(out);
}

struct hp_str hp_describe_other(struct hp_str head, hp_buffer *room) {
    double number;
    if (hp_is_npy(head)) {
        room->len = 0;
        hp_buffer_add(room, hp_str("ndarray "));
        hp_describe_npy(room, head);
        return hp_buffer_str(room);
    }
    if (!hp_looks_like_text(head) || (head.len && (head.at[0] & 0xc0) == 0x80) ||
        hp_glob("\\x*|\\\\x*", hp_str_head(head, 3)))
        return hp_str("binary data");
    if (hp_glob("{\"*|{}|[*", hp_str_head(head, 2)))
        return hp_str("JSON");
    return hp_str(hp_str_to_double(head, &number) ? "number" : "text");
}
