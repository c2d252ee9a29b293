#include "support.h"

#include <stdio.h>
#include <unistd.h>

void check_near(double actual, double expected, const char *file, int line) {
    if (!(fabs(actual - expected) <= 1e-9 * fmax(1, fabs(expected))))
        fail_msg("%s:%d: %.12g is not %.12g", file, line, actual, expected);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part))
        fail_msg("%s:%d: \"%s\" is not in \"%s\"", file, line, part, text);
}

bool load_bytes(struct hp_str bytes, const char *format, struct hp_loaded *loaded,
                struct hp_error *err) {
    char path[] = "/tmp/hotpickle-test-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, bytes.at, bytes.len), bytes.len);
    close(fd);
    struct hp_load_options options = {.format = format, .limits = hp_default_limits()};
    bool ok = hp_load(&(hp_files){&(struct hp_file){path, bytes.len}, 1, 1}, &options, loaded, err);
    unlink(path);
    return ok;
}

const struct hp_profile *load_text(const char *text, struct hp_loaded *loaded) {
    struct hp_error err;
    if (!load_bytes(hp_str(text), NULL, loaded, &err))
        fail_msg("%s", err.message);
    HP_EACH (p, loaded->profiles) {
        hp_profile_finish(*p);
        if ((*p)->measure.evidence == HP_STACKS)
            assert_near((*p)->nodes.at[HP_ROOT].total, (*p)->total);
    }
    return loaded->profiles.at[0];
}

hp_function_id function_id(const struct hp_profile *p, const char *name) {
    hp_function_id found = 0;
    size_t count = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (hp_is_function(p, f) && hp_str_is(hp_name_of(p, f), name)) {
            found = f;
            count++;
        }
    }
    if (count != 1)
        fail_msg("%zu functions are named %s", count, name);
    return found;
}

const struct hp_function *function_named(const struct hp_profile *p, const char *name) {
    return &p->functions.at[function_id(p, name)];
}

bool has_warning(const hp_warnings *warnings, const char *id) {
    HP_EACH (warning, *warnings)
        if (strcmp(warning->id, id) == 0)
            return true;
    return false;
}
