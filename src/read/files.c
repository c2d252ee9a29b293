#include "read/files.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "store/place.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct walk {
    HP_VEC(char *) pending; /* last first */
    struct hp_interner visited;
    hp_files *files;
    hp_warnings *warnings;
};

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool first_visit(struct walk *w, const struct stat *status) {
    uint64_t identity[] = {status->st_dev, status->st_ino};
    size_t known = w->visited.strings.len;
    return hp_intern(&w->visited, (struct hp_str){(char *)identity, sizeof identity}) == known;
}

static bool enter(struct walk *w, const char *path, struct hp_error *err) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_shown, by_bytes);
    if (count < 0)
        return hp_fail(err, "%s: %s", path, strerror(errno));
    const char *slash = hp_str_ends(hp_str(path), "/") ? "" : "/";
    while (count--) {
        HP_PUSH(w->pending, hp_format("%s%s%s", path, slash, entries[count]->d_name));
        free(entries[count]);
    }
    free(entries);
    return true;
}

void hp_explain_broken_link(const char *path, struct hp_error *err) {
    char target[PATH_MAX];
    ssize_t bytes = readlink(path, target, sizeof target);
    if (bytes < 0 || access(path, F_OK) == 0 || errno != ENOENT)
        return;
    if (hp_str_has((struct hp_str){target, (size_t)bytes}, "/annex/objects/"))
        hp_fail(err, "this is a git-annex link; fetch the file itself with `git annex get FILE`");
    else
        hp_fail(err, "this is a link to %.*s, which does not exist", (int)bytes, target);
}

/* A link such as latest.prof would count its target twice, so files too are visited once. */
static bool visit(struct walk *w, const char *path, struct hp_error *err) {
    struct stat status;
    if (stat(path, &status) != 0) {
        hp_fail(err, "%s", strerror(errno));
        hp_explain_broken_link(path, err);
        hp_error_prefix(err, "%s", path);
        return false;
    }
    if (!first_visit(w, &status))
        return true;
    if (S_ISDIR(status.st_mode) && !hp_is_store_path(path))
        return enter(w, path, err);
    if (hp_is_store_companion(path, NULL))
        return true;
    if (S_ISDIR(status.st_mode))
        HP_PUSH(*w->files, {hp_str_copy(hp_str(path)), 0});
    else if (S_ISREG(status.st_mode))
        HP_PUSH(*w->files, {hp_str_copy(hp_str(path)), (uint64_t)status.st_size});
    else
        hp_warn(w->warnings, "skipped-file", "%s: not a regular file", path);
    return true;
}

static bool walk_directory(const char *path, bool skip_bad, hp_files *files, hp_warnings *warnings,
                           struct hp_error *err) {
    struct walk w = {.files = files, .warnings = warnings};
    size_t before = files->len;
    bool ok = visit(&w, path, err);
    while (w.pending.len) {
        char *next = w.pending.at[--w.pending.len];
        if (ok && !visit(&w, next, err)) {
            ok = skip_bad;
            if (skip_bad)
                hp_warn(warnings, "skipped-file", "%s", err->message);
        }
        free(next);
    }
    free(w.pending.at);
    hp_interner_free(&w.visited);
    return ok && (files->len > before || hp_fail(err, "%s: the directory is empty", path));
}

bool hp_list_files(const hp_names *inputs, bool skip_bad, hp_files *files, hp_warnings *warnings,
                   struct hp_error *err) {
    HP_EACH (input, *inputs) {
        if (hp_is_store_companion(*input, inputs))
            continue;
        struct stat status;
        bool found = strcmp(*input, "-") != 0 && stat(*input, &status) == 0;
        if (!found || !S_ISDIR(status.st_mode))
            HP_PUSH(*files, {hp_str_copy(hp_str(*input)), found ? (uint64_t)status.st_size : 0});
        else if (!walk_directory(*input, skip_bad, files, warnings, err))
            return false;
    }
    return true;
}

void hp_files_free(hp_files *files) {
    HP_EACH (file, *files)
        free(file->path);
    free(files->at);
    *files = (hp_files){0};
}
