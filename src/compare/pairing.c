#include "compare/pairing.h"

#include "model/identity.h"
#include "model/path.h"
#include "rules/match.h"

/* Each round pairs what the earlier ones left. Functions that share a key pair up in the order of
 * their lines, if both sides have equally many: edits move lines but seldom reorder them. */
enum round { BY_PATH, BY_PATH_AND_LINE, BY_PATH_AND_CALLS, BY_BASE_NAME, ROUNDS };

static const char *const moved_files[][2] = {
    {"sre_compile.py", "re/_compiler.py"}, {"sre_parse.py", "re/_parser.py"},
    {"re.py", "re/__init__.py"},           {"copy_reg.py", "copyreg.py"},
    {"pathlib/_local.py", "pathlib.py"},   {"pathlib/__init__.py", "pathlib.py"},
};

static void add_place(const struct hp_profile *p, hp_function_id f, enum round round,
                      hp_buffer *key) {
    hp_buffer path = {0};
    hp_portable_path(hp_file_of(p, f), &path);
    struct hp_str place = hp_buffer_str(&path);
    for (size_t i = 0; i < HP_COUNT(moved_files); i++)
        if (hp_str_is(place, moved_files[i][0]))
            place = hp_str(moved_files[i][1]);
    hp_buffer_add(key, round == BY_BASE_NAME ? hp_path_base(place) : place);
    /* libpython3.11.so and libpython3.12.so are the same place. */
    struct hp_str module = hp_module_of(p, f);
    for (size_t i = 0; round != BY_BASE_NAME && i < module.len; i++)
        if (!hp_is_digit(module.at[i]))
            hp_buffer_add(key, hp_str_head(hp_str_from(module, i), 1));
    free(path.at);
}

static void make_key(const struct hp_profile *p, hp_function_id f, enum round round,
                     hp_buffer *key) {
    const struct hp_function *function = &p->functions.at[f];
    key->len = 0;
    if (function->key.kind == HP_BUILTIN) {
        hp_builtin_name(p, f, key);
        struct hp_str name = hp_buffer_str(key);
        if (hp_str_skip(&name, "builtins.")) {
            memmove(key->at, name.at, name.len);
            key->len = name.len;
        }
    } else {
        hp_buffer_add(key, round == BY_BASE_NAME ? hp_bare_name(p, f) : hp_name_of(p, f));
        hp_buffer_printf(key, "\n%d", function->key.kind);
        add_place(p, f, round, key);
    }
    if (round == BY_PATH_AND_LINE || round == BY_PATH_AND_CALLS)
        hp_buffer_printf(key, "\n%.0f",
                         round == BY_PATH_AND_LINE ? function->key.line : function->calls);
}

static void pair_round(const struct hp_profile *const sides[2], hp_function_id *partners[2],
                       enum round round) {
    struct group {
        hp_ids on[2];
    };
    HP_VEC(struct group) groups = {0};
    struct hp_interner keys = {0};
    hp_buffer key = {0};
    for (int side = 0; side < 2; side++) {
        for (hp_function_id f = 0; f < sides[side]->functions.len; f++) {
            if (partners[side][f] != HP_NONE)
                continue;
            make_key(sides[side], f, round, &key);
            uint32_t id = hp_intern(&keys, hp_buffer_str(&key));
            if (id >= groups.len)
                HP_PUSH(groups, {0});
            HP_PUSH(groups.at[id].on[side], f);
        }
    }
    HP_EACH (group, groups) {
        size_t count = group->on[0].len;
        bool sure = count == group->on[1].len && (round != BY_BASE_NAME || count == 1);
        for (size_t i = 0; sure && i < count; i++) {
            partners[0][group->on[0].at[i]] = group->on[1].at[i];
            partners[1][group->on[1].at[i]] = group->on[0].at[i];
        }
        free(group->on[0].at);
        free(group->on[1].at);
    }
    free(groups.at);
    free(key.at);
    hp_interner_free(&keys);
}

void hp_pair_functions(const struct hp_profile *const sides[2], hp_function_id *partners[2]) {
    for (int side = 0; side < 2; side++)
        partners[side] = hp_new_ids(sides[side]->functions.len);
    for (int round = 0; round < ROUNDS; round++)
        pair_round(sides, partners, (enum round)round);
}
