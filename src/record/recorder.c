#include "record/recorder.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "record/host.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOT_SAMPLED "not-sampled"

static const char *const scripts[] = {"start",  "trace", "totals",   "sample",
                                      "layout", "watch", "requests", "payloads"};

/* An earlier recording here may have been another release's. */
static void empty_compiled_folder(const struct hp_recording *r) {
    char *path = hp_format("%s/compiled", r->hidden);
    mkdir(path, 0777);
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (hp_str_starts(hp_str(entry->d_name), "hotpickle_"))
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    free(path);
}

static bool write_scripts(const struct hp_recording *r, struct hp_error *err) {
    empty_compiled_folder(r);
    bool ok =
        hp_recording_hide(r, "sitecustomize.py", hp_asset("record/scripts/hook.py"), err) &&
        hp_recording_hide(r, "hotpickle_native.so", hp_asset("record/hotpickle_native.so"), err);
    for (size_t i = 0; ok && i < HP_COUNT(scripts); i++) {
        char *asset = hp_format("record/scripts/%s.py", scripts[i]);
        char *name = hp_format("hotpickle_%s.py", scripts[i]);
        ok = hp_recording_hide(r, name, hp_asset(asset), err);
        free(name);
        free(asset);
    }
    return ok;
}

static void add_setting(hp_buffer *text, const char *name, const char *value) {
    hp_buffer_printf(text, "%s%s%c", name, value, '\0');
}

static bool write_settings(const struct hp_recording *r,
                           const struct hp_recorder_settings *settings, struct hp_error *err) {
    hp_buffer text = {0};
    add_setting(&text, settings->sample ? "sample" : "trace", "");
    HP_EACH (prefix, settings->app)
        add_setting(&text, "app=", *prefix);
    if (settings->keep_payloads) {
        add_setting(&text, "keep-payloads", "");
        char *folder = hp_format("%s/" HP_PAYLOADS_FOLDER, r->hidden);
        mkdir(folder, 0700);
        free(folder);
    }
    bool ok = hp_recording_hide(r, "settings", hp_buffer_str(&text), err);
    free(text.at);
    return ok;
}

/* Python imports sitecustomize by itself, and so does every Python that it starts. */
static void put_first_on_python_path(const char *directory) {
    const char *before = getenv("PYTHONPATH");
    char *path = before && *before ? hp_format("%s:%s", directory, before) : NULL;
    setenv("PYTHONPATH", path ? path : directory, 1);
    free(path);
}

bool hp_recorder_install(const struct hp_recording *r, const struct hp_recorder_settings *settings,
                         struct hp_error *err) {
    if (!write_scripts(r, err) || !write_settings(r, settings, err))
        return false;
    char *stale = hp_format("%s/" NOT_SAMPLED, r->hidden); /* from one that outlived a recording */
    unlink(stale);
    free(stale);
    put_first_on_python_path(r->hidden);
    if (settings->sample && hp_host.sampling_variable)
        setenv(hp_host.sampling_variable, "YES", 0);
    return true;
}

/* Each profile follows a line with its process and its length. */
static bool split_spool(const struct hp_recording *r, struct hp_str rest) {
    bool ok = true;
    while (ok && rest.len) {
        struct hp_str line = hp_str_field(&rest, '\n');
        uint64_t pid, length;
        if (!hp_str_to_u64(hp_str_word(&line), &pid) ||
            !hp_str_to_u64(hp_str_word(&line), &length) || length > rest.len)
            return false;
        char *path = hp_format("%s/python-%u-%zu.prof", r->path, (unsigned)pid, rest.len);
        struct hp_error err;
        ok = hp_write_new_file(path, hp_str_head(rest, length), &err);
        rest = hp_str_from(rest, length);
        free(path);
    }
    return ok;
}

static bool say_not_sampled(const struct hp_recording *r, struct hp_str reason) {
    r->say("recorded with cProfile, because the sampler cannot run in %.*s",
           HP_STR_ARG(hp_str_trim(reason)));
    return true;
}

static void take_in(const struct hp_recording *r, const char *name,
                    bool (*use)(const struct hp_recording *r, struct hp_str contents)) {
    char *path = hp_format("%s/%s", r->hidden, name);
    hp_buffer contents = {0};
    if (hp_buffer_add_file(&contents, path, SIZE_MAX) && use(r, hp_buffer_str(&contents)))
        unlink(path);
    else if (access(path, F_OK) == 0)
        r->say("%s: cannot take in all of it, so some processes are left out", path);
    free(contents.at);
    free(path);
}

void hp_recorder_collect(const struct hp_recording *r) {
    take_in(r, "spool", split_spool);
    take_in(r, NOT_SAMPLED, say_not_sampled);
}
