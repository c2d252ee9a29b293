#include "analyze/source/files.h"

#include "model/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_PATH_BYTES = 4096, SHEBANG_BYTES = 128 };

/* Takes over `path`. */
static void consider(hp_candidates *found, char *path, enum hp_likelihood likelihood) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        HP_PUSH(*found, {path, likelihood});
    else
        free(path);
}

static char *join(struct hp_str directory, struct hp_str tail) {
    if (hp_str_is(directory, "."))
        return hp_str_copy(tail);
    hp_str_drop(&directory, "/");
    return hp_format("%.*s/%.*s", HP_STR_ARG(directory), HP_STR_ARG(tail));
}

static bool climbs_out(struct hp_str tail) {
    return hp_glob("../*|*/../*", tail);
}

static void consider_tails(hp_candidates *found, struct hp_str directory, struct hp_str path,
                           size_t shortest, enum hp_likelihood likelihood) {
    for (; path.len && path.len >= shortest; hp_str_field(&path, '/'))
        if (path.at[0] != '/' && !climbs_out(path))
            consider(found, join(directory, path), likelihood);
}

static void consider_mapping(hp_candidates *found, struct hp_str mapping, struct hp_str path) {
    hp_buffer prefix = {0};
    hp_path_normalize(hp_str_field(&mapping, '='), &prefix);
    if (prefix.len && !hp_str_ends(hp_buffer_str(&prefix), "/"))
        hp_buffer_add(&prefix, hp_str("/"));
    if (hp_str_skip(&path, hp_buffer_str(&prefix).at) && !climbs_out(path))
        consider(found, join(mapping.len ? mapping : hp_str("."), path), HP_SAME_FILE);
    free(prefix.at);
}

hp_candidates hp_source_candidates(struct hp_str recorded, const hp_names *roots) {
    hp_candidates found = {0};
    if (!recorded.len || recorded.len > MAX_PATH_BYTES || recorded.at[0] == '<' ||
        memchr(recorded.at, '\0', recorded.len))
        return found;
    hp_buffer normal = {0};
    hp_path_normalize(recorded, &normal);
    struct hp_str path = hp_buffer_str(&normal);

    /* A library's file keeps its package, so that json/decoder.py is never the user's decoder.py.
     */
    struct hp_place place = hp_path_place(recorded);
    bool users = place.owner == HP_OWNER_USER, relative = path.at[0] != '/';
    size_t shortest = users ? 0 : place.relative.len;

    HP_EACH (root, *roots)
        if (strchr(*root, '='))
            consider_mapping(&found, hp_str(*root), path);
    HP_EACH (root, *roots)
        if (!strchr(*root, '='))
            consider_tails(&found, hp_str(**root ? *root : "."), path, shortest,
                           users && strchr(path.at, '/') ? HP_SAME_FILE : HP_LIKELY);
    consider(&found, hp_str_copy(path), relative ? HP_LIKELY : HP_SAME_FILE);
    if (users && !relative)
        consider_tails(&found, hp_str("."), path, 0, HP_JUST_TRIED);
    free(normal.at);
    return found;
}

void hp_candidates_free(hp_candidates *candidates) {
    HP_EACH (candidate, *candidates)
        free(candidate->path);
    free(candidates->at);
}

static bool is_python_script(int fd) {
    char head[SHEBANG_BYTES];
    ssize_t len = pread(fd, head, sizeof head, 0);
    struct hp_str rest = {head, len > 0 ? (size_t)len : 0};
    return hp_glob("#!*python*", hp_str_field(&rest, '\n'));
}

/* A link named x.py must not lead to some other kind of file. */
static bool has_python_name(const char *path) {
    char *real = realpath(path, NULL);
    bool fits = real && hp_glob("*.py|*.pyw", hp_str(real));
    free(real);
    return fits;
}

bool hp_is_python_file(const char *path) {
    hp_buffer text = {0};
    bool is_python = has_python_name(path) || hp_read_python_source(path, &text);
    free(text.at);
    return is_python;
}

bool hp_read_python_source(const char *path, hp_buffer *text) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    bool ok = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
              status.st_size <= MAX_SOURCE_BYTES && (has_python_name(path) || is_python_script(fd));
    if (ok) {
        text->len = (size_t)status.st_size;
        HP_RESERVE(*text, text->len + 1);
        ok = read(fd, text->at, text->len) == status.st_size;
        text->at[text->len] = '\0';
    }
    close(fd);
    return ok;
}
