#include "record/recorder.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "model/samples_file.h"
#include "record/host.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOT_SAMPLED "not-sampled"

static bool write_in(const char *folder, const char *name, struct hp_str bytes,
                     struct hp_error *err) {
    char *path = hp_format("%s/%s", folder, name);
    bool ok = hp_write_new_file(path, bytes, err);
    free(path);
    return ok;
}

bool hp_write_scripts(const char *folder, const char *from, struct hp_str names,
                      struct hp_error *err) {
    bool ok = true;
    for (struct hp_str name; ok && (name = hp_str_word(&names)).len;) {
        char *asset = hp_format("%s%.*s", from, HP_STR_ARG(name));
        char *file = hp_format("hotpickle_%.*s", HP_STR_ARG(name));
        ok = write_in(folder, hp_str_is(name, "shim.py") ? "sitecustomize.py" : file,
                      hp_asset(asset), err);
        free(file);
        free(asset);
    }
    return ok;
}

/* Makes it if need be. An earlier recording here may have been another release's. */
static void empty_compiled_folder(const char *hidden) {
    char *path = hp_format("%s/compiled", hidden);
    mkdir(path, 0777);
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (hp_str_starts(hp_str(entry->d_name), "hotpickle_"))
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    free(path);
}

static void add_setting(hp_buffer *text, const char *name, const char *value) {
    hp_buffer_printf(text, "%s=%s%c", name, value, '\0');
}

static bool write_settings(const char *folder, const struct hp_recorder_settings *settings,
                           struct hp_error *err) {
    hp_buffer text = {0};
    add_setting(&text, "mode", settings->mode);
    HP_EACH (prefix, settings->app) { /* the program may change its directory */
        char *real = **prefix == '.' ? realpath(*prefix, NULL) : NULL;
        add_setting(&text, "app", real ? real : *prefix);
        free(real);
    }
    HP_EACH (hook, settings->hooks)
        add_setting(&text, "hook", *hook);
    if (settings->keep_payloads) {
        add_setting(&text, "keep-payloads", "");
        char *payloads = hp_format("%s/" HP_PAYLOADS_FOLDER, folder);
        mkdir(payloads, 0700);
        free(payloads);
    }
    bool ok = write_in(folder, "settings", hp_buffer_str(&text), err);
    free(text.at);
    return ok;
}

bool hp_recorder_write(const char *folder, const struct hp_recorder_settings *settings,
                       struct hp_error *err) {
    empty_compiled_folder(folder);
    return write_in(folder, "hotpickle_native.so", hp_asset("inside/hotpickle_native.so"), err) &&
           hp_write_scripts(folder, "inside/scripts/", hp_asset("inside/scripts/"), err) &&
           write_in(folder, HP_ANY_REQUEST_FILE, (struct hp_str){"", 1}, err) &&
           write_settings(folder, settings, err);
}

/* The entry twice stands for a variable that was empty; see inside/scripts/children.py. */
static void put_first(const char *variable, const char *entry) {
    const char *before = getenv(variable);
    char *list = before ? hp_format("%s:%s", entry, *before ? before : entry) : NULL;
    setenv(variable, list ? list : entry, 1);
    free(list);
}

bool hp_recorder_install(const struct hp_recording *r, const struct hp_recorder_settings *settings,
                         struct hp_error *err) {
    if (!hp_recorder_write(r->hidden, settings, err))
        return false;
    char *stale = hp_format("%s/" NOT_SAMPLED, r->hidden); /* from one that outlived a recording */
    unlink(stale);
    free(stale);
    put_first("PYTHONPATH", r->hidden); /* Python imports sitecustomize by itself */
#ifdef HP_PRELOAD
    put_first("LD_PRELOAD", HP_PRELOAD);
    /* Python leaves memory behind. greenlet copies the stack, so keep variables off it. */
    put_first("ASAN_OPTIONS", "detect_leaks=0:detect_stack_use_after_return=1");
    setenv("PYTHONMALLOC", "malloc", 0); /* or the use of a freed object goes unseen */
#endif
    if (strcmp(settings->mode, "sample") == 0 && hp_host.sampling_variable)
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
