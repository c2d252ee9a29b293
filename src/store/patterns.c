/* Keys are split into words, and grouped word by word from the left. A word stands for any other
 * in its place if it is a number or an id, or if it has more siblings there than keys of its own.
 */
#include "store/patterns.h"

#include "base/sort.h"

enum {
    MOST_WORDS = 16,
    FEWEST_SIBLINGS = 10,
    SHORTEST_HEX = 8,
    SHORTEST_TOKEN = 20,
    LONGEST_WORD = 31
};

static bool is_separator(char c) {
    return c == ':' || c == '/' || c == '|' || c == '.' || c == ',' || c == ';' || c == '=' ||
           c == '?' || c == '&' || c == '#' || c == '@' || c == '[' || c == ']' || c == ' ';
}

/* Takes a word with the separators that follow it. A call's arguments are one word. */
static struct hp_str take_word(struct hp_str *rest, bool is_last) {
    size_t len = 0;
    if (is_last || hp_str_starts(*rest, "("))
        len = rest->len;
    while (len < rest->len && !is_separator(rest->at[len]) && rest->at[len] != '(')
        len++;
    while (len < rest->len && is_separator(rest->at[len]))
        len++;
    struct hp_str word = hp_str_head(*rest, len);
    *rest = hp_str_from(*rest, len);
    return word;
}

static struct hp_str separators_of(struct hp_str word) {
    size_t len = word.len;
    while (len && is_separator(word.at[len - 1]))
        len--;
    return hp_str_from(word, len);
}

/* The length of the UUID, hash or random token that starts the text; else 0. */
static size_t id_length(struct hp_str text) {
    enum { UUID_BYTES = 36 };
    size_t len = 0, digits = 0, hex = 0;
    for (; len < text.len && hp_is_alphanumeric(text.at[len]); len++) {
        digits += hp_is_digit(text.at[len]);
        hex += hp_is_digit(text.at[len]) || (text.at[len] | 0x20) <= 'f';
    }
    if (len == SHORTEST_HEX && hex == len && text.len >= UUID_BYTES && text.at[8] == '-' &&
        text.at[13] == '-' && text.at[18] == '-' && text.at[23] == '-')
        return UUID_BYTES;
    return (hex == len && len >= SHORTEST_HEX) || (len >= SHORTEST_TOKEN && digits > 1) ||
                   len > LONGEST_WORD
               ? len
               : 0;
}

/* Sets `out` to the word with a star for each number and id. */
static void shape_of(struct hp_str word, hp_buffer *out) {
    out->len = 0;
    if (hp_str_starts(word, "(")) {
        hp_buffer_add(out, hp_str("(*)"));
        return;
    }
    for (size_t at = 0; at < word.len;) {
        size_t id =
            at && hp_is_alphanumeric(word.at[at - 1]) ? 0 : id_length(hp_str_from(word, at));
        bool varies = id || hp_is_digit(word.at[at]);
        if (!varies || !hp_str_ends(hp_buffer_str(out), "*"))
            HP_PUSH(*out, varies ? '*' : word.at[at]);
        at += id ? id : 1;
    }
}

/* The keys that are alike so far. */
struct branch {
    uint32_t parent, text; /* the text of its last word */
    uint32_t keys, siblings;
};

struct grouping {
    struct hp_store *store;
    struct hp_str *rests;
    HP_VEC(struct branch) branches;
    struct hp_interner texts;
    struct hp_map index;
    hp_buffer shape;
};

static uint32_t branch_of(struct grouping *g, uint32_t parent, struct hp_str text) {
    uint32_t id = hp_intern(&g->texts, text), *slot = hp_map_at(&g->index, hp_pair(parent, id));
    if (*slot == HP_NONE) {
        *slot = (uint32_t)g->branches.len;
        HP_PUSH(g->branches, {.parent = parent, .text = id});
    }
    return *slot;
}

static uint32_t any_word_branch(struct grouping *g, uint32_t parent, struct hp_str word) {
    g->shape.len = 0;
    hp_buffer_add(&g->shape, hp_str("*"));
    hp_buffer_add(&g->shape, separators_of(word));
    return branch_of(g, parent, hp_buffer_str(&g->shape));
}

/* Moves each key one word on. False when no key has any left. */
static bool advance(struct grouping *g, bool is_last) {
    struct hp_stored *values = g->store->values.at;
    struct step {
        struct hp_str word;
        uint32_t own, any;
    } *steps = HP_NEW(struct step, g->store->values.len);
    bool moved = false;
    for (size_t i = 0; i < g->store->values.len; i++) {
        struct step *step = &steps[i];
        if (!(step->word = take_word(&g->rests[i], is_last)).len)
            continue;
        shape_of(step->word, &g->shape);
        step->own = branch_of(g, values[i].group, hp_buffer_str(&g->shape));
        step->any = any_word_branch(g, values[i].group, step->word);
        g->branches.at[step->any].siblings += !g->branches.at[step->own].keys++;
        moved = true;
    }
    for (size_t i = 0; i < g->store->values.len; i++) {
        const struct step *step = &steps[i];
        if (!step->word.len)
            continue;
        uint32_t siblings = g->branches.at[step->any].siblings;
        bool is_rare = siblings >= FEWEST_SIBLINGS && g->branches.at[step->own].keys < siblings;
        values[i].group = is_rare ? step->any : step->own;
    }
    free(steps);
    return moved;
}

/* Where all keys of a group have the same word, as with Django's version, that word is shown. */
struct naming {
    struct hp_str first_key;
    uint32_t branch, differing; /* a bit for each word */
};

static void compare_words(struct naming *group, struct hp_str key) {
    struct hp_str first = group->first_key;
    for (int i = 0; key.len; i++)
        if (!hp_str_same(take_word(&key, i == MOST_WORDS - 1),
                         take_word(&first, i == MOST_WORDS - 1)))
            group->differing |= 1U << i;
}

static const char *pattern_of(struct grouping *g, const struct naming *group) {
    uint32_t texts[MOST_WORDS], count = 0;
    for (uint32_t b = group->branch; b; b = g->branches.at[b].parent)
        texts[count++] = g->branches.at[b].text;
    g->shape.len = 0;
    struct hp_str key = group->first_key;
    for (uint32_t i = 0; i < count; i++) {
        struct hp_str word = take_word(&key, i == MOST_WORDS - 1);
        hp_buffer_add(&g->shape,
                      group->differing >> i & 1 ? g->texts.strings.at[texts[count - 1 - i]] : word);
    }
    return count ? hp_keep(&g->store->strings, hp_buffer_str(&g->shape)).at : "(no key)";
}

static struct hp_str key_of(const struct hp_stored *value) {
    return hp_str(value->key ? value->key : "");
}

static void gather(struct grouping *g) {
    struct hp_store *store = g->store;
    uint32_t *group_of = hp_new_ids(g->branches.len);
    HP_VEC(struct naming) names = {0};
    HP_EACH (value, store->values) {
        uint32_t *id = &group_of[value->group];
        if (*id == HP_NONE) {
            *id = (uint32_t)names.len;
            HP_PUSH(names, {key_of(value), value->group, 0});
            HP_PUSH(store->groups, {.largest = (uint32_t)(value - store->values.at)});
        }
        compare_words(&names.at[*id], key_of(value));
        store->groups.at[*id].count++;
        store->groups.at[*id].bytes += value->bytes;
        value->group = *id;
    }
    for (size_t i = 0; i < names.len; i++)
        store->groups.at[i].pattern = pattern_of(g, &names.at[i]);
    free(names.at);
    free(group_of);
}

static int compare_groups(const void *left, const void *right) {
    const struct hp_key_group *a = left, *b = right;
    return a->bytes != b->bytes ? HP_ORDER(b->bytes, a->bytes) : HP_ORDER(a->largest, b->largest);
}

static void rank_groups(struct hp_store *store) {
    HP_SORT(store->groups, compare_groups);
    uint32_t *rank = hp_new_ids(store->groups.len);
    for (uint32_t i = 0; i < store->groups.len; i++)
        rank[store->values.at[store->groups.at[i].largest].group] = i;
    HP_EACH (value, store->values)
        value->group = rank[value->group];
    free(rank);
}

void hp_group_keys(struct hp_store *store) {
    struct grouping g = {.store = store, .rests = HP_NEW(struct hp_str, store->values.len)};
    HP_PUSH(g.branches, {0});
    for (size_t i = 0; i < store->values.len; i++)
        g.rests[i] = key_of(&store->values.at[i]);
    for (int word = 1; word <= MOST_WORDS && advance(&g, word == MOST_WORDS);)
        word++;
    gather(&g);
    rank_groups(store);
    free(g.rests);
    free(g.branches.at);
    free(g.shape.at);
    hp_interner_free(&g.texts);
    hp_map_free(&g.index);
}
