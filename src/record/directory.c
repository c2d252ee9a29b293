#include "record/directory.h"

#include "base/buffer.h"
#include "model/samples_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define RECORDED HP_PYTHON_RECORDINGS "|" HP_NATIVE_RECORDING "|" HP_SPY_RECORDING

static char *name_after_time(void) {
    char name[64];
    time_t now = time(NULL);
    struct tm local;
    size_t len = strftime(name, sizeof name, "hotpickle-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    return hp_str_copy((struct hp_str){name, len});
}

static bool make_directories(char *path) {
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

/* The first visible file whose name does, or does not, match. The caller frees it. */
static char *find_file(const struct hp_recording *r, const char *pattern, bool matching) {
    DIR *directory = opendir(r->path);
    char *found = NULL;
    for (struct dirent *entry; directory && !found && (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && hp_glob(pattern, hp_str(entry->d_name)) == matching)
            found = hp_str_copy(hp_str(entry->d_name));
    if (directory)
        closedir(directory);
    return found;
}

bool hp_recording_has(const struct hp_recording *r, const char *pattern) {
    char *name = find_file(r, pattern, true);
    bool found = name != NULL;
    free(name);
    return found;
}

static bool check_is_ours(const struct hp_recording *r, struct hp_error *err) {
    char *other = find_file(r, access(r->hidden, F_OK) == 0 ? RECORDED : "", false);
    bool ok = !other || hp_fail(err,
                                "%s: it holds %s, which would be read as part of the recording; "
                                "give -o a new or empty directory",
                                r->shown, other);
    free(other);
    return ok;
}

/* Samples name their payloads by the hidden folder that lies beside them. */
static void move_payloads(const struct hp_recording *r, const char *aside) {
    static const char payloads[] = HP_HIDDEN_FOLDER "/" HP_PAYLOADS_FOLDER;
    char *hidden = hp_format("%s/" HP_HIDDEN_FOLDER, aside);
    char *target = hp_format("%s/%s", aside, payloads);
    if (faccessat(r->lock, payloads, F_OK, 0) == 0 && mkdirat(r->lock, hidden, 0777) == 0)
        renameat(r->lock, payloads, r->lock, target);
    free(target);
    free(hidden);
}

static bool set_earlier_aside(const struct hp_recording *r, struct hp_error *err) {
    if (!hp_recording_has(r, RECORDED))
        return true;
    char aside[64];
    unsigned number = 0;
    int made;
    do {
        snprintf(aside, sizeof aside, HP_HIDDEN_FOLDER "/earlier-%u", ++number);
        made = mkdirat(r->lock, aside, 0777);
    } while (made != 0 && errno == EEXIST);
    bool ok = true;
    for (char *name; ok && (name = find_file(r, RECORDED, true)); free(name)) {
        char *target = hp_format("%s/%s", aside, name);
        ok = renameat(r->lock, name, r->lock, target) == 0 ||
             hp_fail(err, "%s: cannot move %s aside: %s", r->shown, name, strerror(errno));
        free(target);
    }
    if (ok)
        move_payloads(r, aside);
    if (ok)
        r->say("the earlier recording is now in %s/%s", r->shown, aside);
    return ok;
}

bool hp_write_new_file(const char *path, struct hp_str bytes, struct hp_error *err) {
    unlink(path);
    FILE *file = fopen(path, "wxe");
    bool ok = file && fwrite(bytes.at, 1, bytes.len, file) == bytes.len;
    return (file && fclose(file) == 0 && ok) ||
           hp_fail(err, "%s: cannot write: %s", path, strerror(errno));
}

bool hp_recording_open(struct hp_recording *r, const char *path, hp_say *say,
                       struct hp_error *err) {
    *r = (struct hp_recording){
        .shown = path ? hp_str_copy(hp_str(path)) : name_after_time(), .lock = -1, .say = say};
    if (!make_directories(r->shown) || !(r->path = realpath(r->shown, NULL)) ||
        (r->lock = open(r->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return hp_fail(err, "%s: cannot record there: %s", r->shown, strerror(errno));
    if (strchr(r->path, ':'))
        return hp_fail(err, "%s: PYTHONPATH cannot name a path with a colon; give -o another",
                       r->path);
    if (flock(r->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return hp_fail(err, "%s: another recording is being made there", r->shown);
    r->hidden = hp_format("%s/" HP_HIDDEN_FOLDER, r->path);
    if (!check_is_ours(r, err))
        return false;
    if (!make_directories(r->hidden))
        return hp_fail(err, "%s: cannot record there: %s", r->shown, strerror(errno));
    return set_earlier_aside(r, err);
}

void hp_recording_close(struct hp_recording *r) {
    if (r->lock >= 0)
        close(r->lock);
    free(r->shown);
    free(r->path);
    free(r->hidden);
}
