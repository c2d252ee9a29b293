#include "fix/fix.h"

#include "base/asset.h"
#include "base/process.h"
#include "python/reply.h"
#include "record/child.h"
#include "record/command.h"
#include "record/recorder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLED_BASE = 128, OPEN_FOLDERS = 16 };

static bool write_scripts(const char *folder, struct hp_error *err) {
    struct hp_str shared = hp_str("records.py syntax.py known.py project.py flow.py");
    return hp_recorder_write(folder, &(struct hp_recorder_settings){.mode = "patch"}, err) &&
           hp_write_scripts(folder, "python/scripts/", shared, err) &&
           hp_write_scripts(folder, "inside/probes/", hp_asset("inside/probes/"), err) &&
           hp_write_scripts(folder, "fix/scripts/", hp_asset("fix/scripts/"), err);
}

static bool run_scripts(const char *folder, const struct hp_fix_options *options,
                        const hp_names *program, int *status, struct hp_error *err) {
    char *self = hp_command_path();
    HP_VEC(char *) words = {0};
    HP_PUSH(words, hp_str_copy(hp_str(hp_python_in(program, options->python))));
    HP_PUSH(words, hp_format("%s/hotpickle_fix.py", folder));
    HP_PUSH(words, hp_format("hotpickle=%s", self ? self : "hotpickle"));
    HP_PUSH(words, hp_format("test=%s", options->test ? options->test : ""));
    HP_PUSH(words, hp_format("timeout=%ld", options->timeout_seconds));
    HP_PUSH(words, hp_format("apply=%d", options->apply));
    HP_EACH (prefix, options->app)
        HP_PUSH(words, hp_format("app=%s", *prefix));
    HP_PUSH(words, hp_str_copy(hp_str("--")));
    HP_EACH (word, *program)
        HP_PUSH(words, *word ? hp_str_copy(hp_str(*word)) : NULL);
    struct hp_child child = {0};
    bool ok = hp_child_hold(&child, (const char *const *)words.at, true, err) &&
              hp_child_run(&child, err);
    *status = child.status;
    HP_EACH (word, words)
        free(*word);
    free(words.at);
    free(self);
    return ok;
}

static char *take_text(struct hp_reply *r) {
    return hp_str_copy(hp_reply_text(r));
}

static void take_timing(struct hp_reply *r, struct hp_fix_timing *timing) {
    double *fields[] = {&timing->before_seconds, &timing->after_seconds, &timing->low,
                        &timing->high, &timing->rounds};
    for (size_t i = 0; i < HP_COUNT(fields); i++)
        *fields[i] = hp_reply_number(r);
}

static struct hp_candidate take_candidate(struct hp_reply *r) {
    struct hp_candidate c = {.file = take_text(r)};
    c.line = hp_reply_number(r);
    c.share = hp_reply_number(r);
    c.id = take_text(r);
    c.why = take_text(r);
    if (hp_reply_has_more(r)) {
        c.confirm = take_text(r);
        c.equal_values = hp_reply_number(r);
        take_timing(r, &c.timing);
    }
    return c;
}

static bool take(struct hp_reply *r, struct hp_fixes *fixes, struct hp_error *err) {
    if (hp_reply_is(r, "patch")) {
        HP_PUSH(fixes->patches, take_candidate(r));
    } else if (hp_reply_is(r, "rejected")) {
        HP_PUSH(fixes->rejected, take_candidate(r));
    } else if (hp_reply_is(r, "timing")) {
        take_timing(r, &fixes->timing);
    } else if (hp_reply_is(r, "diff")) {
        hp_buffer_add(&fixes->diff, hp_reply_text(r));
    } else if (hp_reply_is(r, "warning")) {
        char *id = take_text(r);
        struct hp_str message = hp_reply_text(r);
        hp_warn(&fixes->warnings, id, "%.*s", HP_STR_ARG(message));
        free(id);
    } else if (hp_reply_is(r, "done")) {
        fixes->runs = hp_reply_number(r);
        fixes->by_cpu = hp_reply_flag(r);
        fixes->complete = true;
    } else if (hp_reply_is(r, "applied")) {
        fixes->applied = true;
    } else {
        struct hp_str message = hp_reply_text(r);
        return hp_fail(err, "%.*s", HP_STR_ARG(message));
    }
    return true;
}

static bool read_result(const char *folder, struct hp_fixes *fixes, struct hp_error *err) {
    char *path = hp_format("%s/result", folder);
    hp_buffer all = {0};
    hp_buffer_add_file(&all, path, SIZE_MAX);
    bool ok = true;
    struct hp_str rest = hp_buffer_str(&all);
    for (struct hp_reply r; ok && hp_next_reply(&rest, &r);)
        ok = take(&r, fixes, err);
    free(all.at);
    free(path);
    return ok;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static bool work_in(const char *folder, const struct hp_fix_options *options,
                    const hp_names *program, struct hp_fixes *fixes, struct hp_error *err) {
    int status = 0;
    if (!write_scripts(folder, err) || !run_scripts(folder, options, program, &status, err))
        return false;
    if (WIFSIGNALED(status) || WEXITSTATUS(status) > KILLED_BASE) {
        fixes->signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - KILLED_BASE;
        return hp_fail(err, "stopped (%s); no file was changed", strsignal(fixes->signal));
    }
    return read_result(folder, fixes, err) &&
           (fixes->complete ||
            hp_fail(err, "%s gave no result, and no file was changed; is it CPython 3.9 or later?",
                    hp_python_in(program, options->python)));
}

bool hp_fix(const struct hp_fix_options *options, struct hp_fixes *fixes, struct hp_error *err) {
    const char *temporary = getenv("TMPDIR");
    char *folder =
        hp_format("%s/hotpickle-fix-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    hp_names program = {0};
    fixes->tested = options->test != NULL;
    bool ok = hp_command_line(&options->command, options->python, &program, err) &&
              (mkdtemp(folder) || hp_fail(err, "%s: %s", folder, strerror(errno)));
    if (ok) {
        ok = work_in(folder, options, &program, fixes, err);
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    free(program.at);
    free(folder);
    return ok;
}

static void free_candidates(hp_candidates *candidates) {
    HP_EACH (c, *candidates) {
        char *texts[] = {c->id, c->file, c->why, c->confirm};
        for (size_t i = 0; i < HP_COUNT(texts); i++)
            free(texts[i]);
    }
    free(candidates->at);
}

void hp_fixes_clear(struct hp_fixes *fixes) {
    free_candidates(&fixes->patches);
    free_candidates(&fixes->rejected);
    free(fixes->diff.at);
    hp_warnings_clear(&fixes->warnings);
    *fixes = (struct hp_fixes){0};
}
