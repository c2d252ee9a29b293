#include "cli/stores.h"

#include "cli/programs.h"

/* Each address as it is shown, and then as it was given. They last as long as the process. */
static hp_names addresses;

static const char *reveal(const char *shown) {
    for (size_t i = 0; i < addresses.len; i += 2)
        if (strcmp(addresses.at[i], shown) == 0)
            return addresses.at[i + 1];
    return shown;
}

/* Up to the last @, since people do not always escape what is in a password. */
static void add_without_login(hp_buffer *out, struct hp_str rest) {
    ptrdiff_t at = hp_str_find_last(rest, "@"), colon = hp_str_find(rest, ":");
    if (at > 0) {
        hp_buffer_add(out, hp_str_head(rest, colon >= 0 && colon < at ? (size_t)colon + 1 : 0));
        hp_buffer_add(out, hp_str("***"));
    }
    hp_buffer_add(out, hp_str_from(rest, at > 0 ? (size_t)at : 0));
}

static const char *without_password(const char *input) {
    struct hp_str address = hp_str(input);
    ptrdiff_t scheme = hp_str_find(address, "://"), query = hp_str_find(address, "password=");
    if (scheme < 0)
        return input;
    size_t start = (size_t)scheme + strlen("://");
    struct hp_str rest = hp_str_from(hp_str_head(address, (size_t)query), start);
    hp_buffer shown = {0};
    hp_buffer_add(&shown, hp_str_head(address, start));
    if (query >= 0 && hp_str_has(hp_str_from(address, (size_t)query), "@")) {
        /* Either password can have the other's mark in it, so both places are hidden. */
        hp_buffer_add(&shown, hp_str_head(rest, (size_t)(hp_str_find(rest, ":") + 1)));
        hp_buffer_add(&shown, hp_str("***"));
    } else {
        add_without_login(&shown, rest);
        hp_buffer_add(&shown, hp_str(query < 0 ? "" : "password=***"));
    }
    while (strcmp(reveal(shown.at), shown.at) != 0 && strcmp(reveal(shown.at), input) != 0)
        hp_buffer_add(&shown, hp_str("*")); /* Two addresses must not become one. */
    HP_PUSH(addresses, shown.at);
    HP_PUSH(addresses, input);
    return shown.at;
}

void cli_prepare_stores(struct cli_args *args) {
    if (args->command > CLI_MEASURE) /* The operands are a program's own. */
        return;
    HP_EACH (operand, args->operands)
        *operand = without_password(*operand);
    HP_EACH (baseline, args->baselines)
        *baseline = without_password(*baseline);
    char *python = cli_user_python(args);
    args->load.store = (struct hp_store_options){args->key, args->most_keys,
                                                 hp_keep(&args->kept, hp_str(python)).at, reveal};
    free(python);
}
