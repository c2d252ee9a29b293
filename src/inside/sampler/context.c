/* A context's variables are in a trie. One kind of node has pairs of a variable and its value, or
 * of NULL and another node; the other kind has only nodes. */
#include "inside/sampler/context.h"

enum {
    CONTEXT_VARIABLES = 3 * HP_WORD,
    PAIRS = 4 * HP_WORD,
    INT_DIGITS = 3 * HP_WORD,
    WIDTH = 32,
    MAX_NODES = 128,
};

uint32_t hp_request_in_context(hp_address context) {
    static struct hp_snapshot snapshot;
    hp_address nodes[MAX_NODES + WIDTH], entries[WIDTH], head[3];
    size_t count = 0;
    snapshot.taken = 0;
    if (context)
        nodes[count++] = hp_peek_word(hp_peek_word(context + CONTEXT_VARIABLES) + HP_OBJECT_BODY);
    for (size_t next = 0; next < count && count <= MAX_NODES; next++) {
        if (!hp_snapshot_read(&snapshot, nodes[next], head, sizeof head))
            continue;
        bool has_pairs = head[1] != (hp_address)hp_layout.array_node_type;
        size_t size = has_pairs ? head[2] : WIDTH;
        hp_address from = nodes[next] + (has_pairs ? PAIRS : HP_OBJECT_BODY);
        if (size > WIDTH || !hp_snapshot_read(&snapshot, from, entries, size * HP_WORD))
            continue;
        for (size_t i = has_pairs; i < size; i += 1 + has_pairs) {
            uint32_t token;
            if (has_pairs && entries[i - 1] == (hp_address)hp_layout.request_variable)
                return hp_peek(entries[i] + INT_DIGITS, &token, sizeof token) ? token : 0;
            if (entries[i] && !(has_pairs && entries[i - 1]))
                nodes[count++] = entries[i];
        }
    }
    return 0;
}
