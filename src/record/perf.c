#include "record/perf.h"

#include "base/buffer.h"
#include "base/process.h"
#include "record/child.h"
#include "record/host.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

/* Without frame pointers each sample carries a copy of the stack, so there are fewer of them.
 * perf's default of 8 KB ends in the middle of a nested pickle or import. */
static const struct {
    const char *method, *rate;
} unwinding[] = {{"--call-graph=dwarf,49152", "--freq=299"}, {"--call-graph=fp", "--freq=999"}};

#define ONLY_PYTHON "recording only the Python half: "

static const char build_question[] =
    "import sysconfig; get = sysconfig.get_config_var\n"
    "flags = [word for word in (get('PY_CORE_CFLAGS') or '').split() if 'omit-frame-p' in word]\n"
    "if flags[-1:] == ['-fno-omit-frame-pointer']: print('frame-pointers')\n"
    "if get('PY_HAVE_PERF_TRAMPOLINE'): print('trampolines')\n";

/* Starts a program whose input and output are both `*channel`. Returns -1 on failure. */
static pid_t converse(const char *const *argv, int errors, int *channel) {
    int ends[2];
    *channel = -1;
    if (!hp_private_sockets(ends))
        return -1;
    pid_t pid = hp_spawn(argv, (int[]){ends[1], ends[1], errors});
    close(ends[1]);
    *channel = ends[0];
    return pid;
}

static bool hang_up(pid_t pid, int channel) {
    if (channel >= 0)
        close(channel);
    return pid > 0 && hp_wait(pid) == 0;
}

struct hp_perf_run hp_perf_plan(const char *python) {
    int channel;
    char text[64] = "";
    pid_t pid = converse((const char *[]){python, "-S", "-c", build_question, NULL}, -1, &channel);
    if (pid > 0)
        recv(channel, text, sizeof text - 1, MSG_WAITALL);
    hang_up(pid, channel);
    /* Unwinding by DWARF stops at the first trampoline, which loses more than the names give. */
    bool frame_pointers = strstr(text, "frame-pointers") != NULL;
    return (struct hp_perf_run){.frame_pointers = frame_pointers,
                                .python_frames = frame_pointers && strstr(text, "trampolines")};
}

static int open_log(const struct hp_recording *r, int mode) {
    char *path = hp_format("%s/perf.log", r->hidden);
    int log = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
    free(path);
    return log;
}

/* Not every perf has these, so they are dropped from the end until it starts. The first keeps out
 * the mappings that the child has before its exec: it holds our own libpython until then, and perf
 * would unwind the program's by that address. The second compresses the copied stacks. */
static const char *const newer_options[] = {"--synth=no", "-z"};

/* perf starts its workload only once it is sampling, so an echo from `cat` says that it is. */
static bool start(struct hp_perf_run *perf, pid_t target, const struct hp_recording *r,
                  size_t newer_count) {
    char *output = hp_format("--output=%s/perf.data", r->hidden);
    char *follow = hp_format("--pid=%d", (int)target);
    const char *argv[16] = {"perf", "record", "--event=cpu-clock", "--no-buildid", output, follow};
    const char **end = argv + 6;
    *end++ = unwinding[perf->frame_pointers].method;
    *end++ = unwinding[perf->frame_pointers].rate;
    for (size_t i = 0; i < newer_count; i++)
        *end++ = newer_options[i];
    *end++ = "--";
    *end = "cat";
    /* perf inherits the mask, and so outlasts a Ctrl-C that the program survives. */
    sigset_t signals = hp_child_signals(), before;
    int log = open_log(r, O_TRUNC);
    sigprocmask(SIG_BLOCK, &signals, &before);
    perf->pid = converse(argv, log, &perf->leash);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (log >= 0)
        close(log);
    char echo = '\n';
    bool sampling = perf->pid > 0 && send(perf->leash, &echo, 1, MSG_NOSIGNAL) == 1 &&
                    recv(perf->leash, &echo, 1, 0) == 1;
    if (!sampling) {
        hang_up(perf->pid, perf->leash);
        perf->pid = 0;
    }
    free(follow);
    free(output);
    return sampling;
}

static void say_how_to_permit(const struct hp_recording *r) {
    char level[16] = "";
    FILE *setting = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    bool strict = setting && fgets(level, sizeof level, setting) && strtol(level, NULL, 10) > 2;
    if (setting)
        fclose(setting);
    r->say(ONLY_PYTHON "perf could not start (its words are in %s/.hotpickle/perf.log). %s",
           r->shown,
           strict ? "Allow it with: sudo sysctl kernel.perf_event_paranoid=2"
                  : "In a container, allow it with: docker run --cap-add PERFMON");
}

void hp_perf_attach(struct hp_perf_run *perf, pid_t target, const struct hp_recording *r) {
    if (!hp_host.has_native_frames) {
        r->say(ONLY_PYTHON "--native needs perf, which only Linux has");
        return;
    }
    if (!hp_is_on_path("perf")) {
        r->say(ONLY_PYTHON "perf is not installed. Debian: sudo apt-get install linux-perf; "
                           "Ubuntu: sudo apt-get install linux-tools-$(uname -r); "
                           "Fedora: sudo dnf install perf");
        return;
    }
    for (size_t dropped = 0; dropped <= HP_COUNT(newer_options); dropped++)
        if (start(perf, target, r, HP_COUNT(newer_options) - dropped))
            return;
    say_how_to_permit(r);
}

/* Returns the bytes copied, or -1. A sample is a line that starts with its thread's name, and then
 * indented ones. Those of the sampler's thread are left out: they are no work of the program's. */
static ssize_t compress_into(const char *path, int from) {
    gzFile file = gzopen(path, "wb1e");
    FILE *text = file ? fdopen(fcntl(from, F_DUPFD_CLOEXEC, 0), "r") : NULL;
    char *line = NULL;
    size_t room = 0;
    ssize_t copied = 0, got = 0;
    for (bool ours = false; text && (got = getline(&line, &room, text)) > 0;) {
        ours = hp_is_space(line[0]) ? ours : hp_str_starts(hp_str(line), "hotpickle ");
        if (!ours && gzwrite(file, line, (unsigned)got) != got)
            break;
        copied += ours ? 0 : got;
    }
    bool whole = text && got < 0 && !ferror(text);
    free(line);
    if (text)
        fclose(text);
    return file && gzclose(file) == Z_OK && whole ? copied : -1;
}

static void save_as_text(const struct hp_recording *r) {
    char *data = hp_format("%s/perf.data", r->hidden);
    char *unfinished = hp_format("%s/" HP_NATIVE_RECORDING, r->hidden);
    char *text = hp_format("%s/" HP_NATIVE_RECORDING, r->path);
    /* Naming inlined functions runs addr2line on every frame, and changes no category. */
    const char *argv[] = {"perf", "script", "--no-inline", "--max-stack=1024", "-i", data, NULL};
    int log = open_log(r, O_APPEND), channel;
    pid_t pid = converse(argv, log, &channel);
    ssize_t bytes = pid > 0 ? compress_into(unfinished, channel) : -1;
    bool ok = hang_up(pid, channel) && bytes >= 0 && (!bytes || rename(unfinished, text) == 0);
    if (!ok)
        r->say("reporting only the Python half: perf's samples could not be saved as text; "
               "see perf.log and perf.data in %s/.hotpickle",
               r->shown);
    else if (!bytes)
        r->say("reporting only the Python half: the program ended before perf took a sample");
    if (ok)
        unlink(data);
    unlink(unfinished);
    if (log >= 0)
        close(log);
    free(text);
    free(unfinished);
    free(data);
}

void hp_perf_finish(struct hp_perf_run *perf, const struct hp_recording *r) {
    if (!perf->pid)
        return;
    hang_up(perf->pid, perf->leash);
    perf->pid = 0;
    save_as_text(r);
}
