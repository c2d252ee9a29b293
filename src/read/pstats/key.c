#include "read/pstats/key.h"

#include "base/buffer.h"

/* "<built-in method __new__ of type object at 0x7f...>" differs between runs of one program. */
static hp_string_id add_label(struct hp_profile *p, struct hp_str label) {
    ptrdiff_t address = hp_str_ends(label, ">") ? hp_str_find(label, " at 0x") : -1;
    if (address < 0)
        return hp_add_string(p, label);
    char *stable = hp_format("%.*s>", (int)address, label.at);
    hp_string_id id = hp_add_string(p, hp_str(stable));
    free(stable);
    return id;
}

hp_function_id hp_pstats_function(struct hp_profile *p, struct hp_str file, uint32_t line,
                                  struct hp_str name) {
    struct hp_function_key key = {.kind = HP_BUILTIN};
    if (!file.len || hp_glob("~|<built-in>", file)) {
        key.name = add_label(p, name);
    } else {
        key.name = hp_add_string(p, name);
        key.file = hp_add_string(p, file);
        key.line = line;
        /* yappi files a builtin under its module's name, and `profile` its own rows likewise. */
        if (line || file.at[0] == '<' || hp_str_has(file, ".py") || hp_str_has(file, "/"))
            key.kind = HP_PYTHON;
    }
    return hp_add_function(p, key);
}
