#include "model/yours.h"

#include "model/path.h"

#include <limits.h>

static bool is_under(struct hp_str path, struct hp_str prefix) {
    while (hp_str_drop(&prefix, "/"))
        continue;
    for (; path.len; hp_str_field(&path, '/')) {
        struct hp_str rest = hp_str_from(path, prefix.len);
        if (hp_str_same(hp_str_head(path, prefix.len), prefix) &&
            (!rest.len || rest.at[0] == '/' || hp_str_is(rest, ".py")))
            return true;
    }
    return false;
}

/* A project's directory often holds its virtual environment, which is not the project's code. */
static bool is_in_app(struct hp_str file, const char *prefix) {
    struct hp_place place = hp_path_place(file);
    bool reaches_library = hp_glob("*-packages*|*lib/python*", hp_str(prefix));
    hp_buffer path = {0}, wanted = {0};
    hp_path_normalize(reaches_library ? file : place.relative, &path);
    char resolved[PATH_MAX];
    const char *real = prefix[0] == '.' ? realpath(prefix, resolved) : NULL;
    hp_path_normalize(hp_str(real ? real : prefix), &wanted);
    bool found = is_under(hp_buffer_str(&path), hp_buffer_str(&wanted)) ||
                 (real && place.owner == HP_OWNER_USER && path.at[0] != '/');
    free(wanted.at);
    free(path.at);
    return found;
}

/* A console script such as bin/gunicorn lies outside site-packages, but is not the user's. */
static bool is_launcher(struct hp_str file) {
    return hp_str_is(hp_path_base(hp_path_directory(file)), "bin") && !hp_str_ends(file, ".py");
}

bool hp_is_yours(struct hp_str file, const hp_names *app) {
    HP_EACH (prefix, *app)
        if (is_in_app(file, *prefix))
            return true;
    return !app->len && hp_path_place(file).owner == HP_OWNER_USER && !is_launcher(file);
}
