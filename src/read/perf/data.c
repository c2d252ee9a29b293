/* perf.data, which begins "PERFILE2". Only perf can name its addresses, so `perf script` reads it.
 */
#include "base/buffer.h"
#include "base/process.h"
#include "io/temporary.h"
#include "read/perf/event.h"
#include "read/perf/script.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 256 * 1024, COMPLAINT_BYTES = 4096 };

static enum hp_match probe(struct hp_str head) {
    return hp_glob("PERFILE2|2ELIFREP|PERFFILE", hp_str_head(head, 8)) ? HP_YES : HP_NO;
}

/* A file that is gone once it is closed; -1 on failure. */
static int open_scratch(struct hp_error *err) {
    int fd = hp_temporary_file(NULL);
    if (fd < 0)
        hp_fail_to_copy(err, errno);
    return fd;
}

static bool copy_source(struct hp_source *source, int fd, struct hp_error *err) {
    for (struct hp_str part; (part = hp_source_peek(source, COPY_BYTES)).len;) {
        ssize_t written = write(fd, part.at, part.len);
        if (written < 0 && errno != EINTR)
            return hp_fail(err, "cannot write a temporary copy for perf: %s", strerror(errno));
        hp_source_skip(source, written > 0 ? (size_t)written : 0);
    }
    return hp_source_ok(source, err) && lseek(fd, 0, SEEK_SET) == 0;
}

/* perf seeks, so what comes from a pipe or a decompressor is copied first. */
static int open_seekable(const struct hp_reading *in, struct hp_error *err) {
    struct stat file;
    if (!hp_source_compression(in->source) && strcmp(in->path, "standard input") != 0 &&
        stat(in->path, &file) == 0 && S_ISREG(file.st_mode)) {
        int fd = open(in->path, O_RDONLY | O_CLOEXEC);
        if (fd >= 0)
            return fd;
    }
    int fd = open_scratch(err);
    if (fd < 0 || copy_source(in->source, fd, err))
        return fd;
    close(fd);
    return -1;
}

/* What perf wrote to standard error, on one line. The caller frees it. */
static char *read_complaint(int fd) {
    char text[COMPLAINT_BYTES];
    ssize_t len = pread(fd, text, sizeof text, 0);
    struct hp_str rest = {text, len > 0 ? (size_t)len : 0};
    hp_buffer line = {0};
    for (struct hp_str word; line.len < 200 && (word = hp_str_word(&rest)).len;)
        hp_buffer_printf(&line, "%s%.*s", line.len ? " " : "", HP_STR_ARG(word));
    return line.at ? line.at : hp_str_copy(hp_str("it gave no reason"));
}

static bool check_outcome(struct hp_reading *in, int status, int complaints, struct hp_error *err) {
    char *complaint = read_complaint(complaints);
    if (status == 0 && strstr(complaint, " and lost "))
        hp_warn(&in->loaded->warnings, "lost-samples",
                "%s: perf lost samples; " HP_PERF_LOSS_REMEDY, in->path);
    if (status != 0)
        hp_fail(err, "byte 0: `perf script` could not read this perf.data (status %d): %s", status,
                complaint);
    free(complaint);
    return status == 0;
}

/* Takes over `output`. */
static bool read_output(struct hp_reading *in, pid_t perf, int output, int complaints,
                        struct hp_error *err) {
    struct hp_reading text = *in;
    text.source = hp_source_of_fd(output, in->limits, err);
    bool ok = text.source && hp_read_perf_script(&text, HP_PERF_PIECE_BYTES, err) &&
              hp_source_ok(text.source, err);
    if (!ok) {
        hp_error_prefix(err, "in the output of `perf script`");
        kill(perf, SIGKILL);
    }
    hp_source_free(text.source);
    in->skipped_lines = text.skipped_lines;
    in->first_skipped_line = text.first_skipped_line;
    int status = hp_wait(perf);
    return ok && check_outcome(in, status, complaints, err);
}

static bool run_perf(struct hp_reading *in, int data, int complaints, struct hp_error *err) {
    /* --force lets it read a file that root recorded; "-i -" would refuse to seek. */
    static const char *const command[] = {"perf", "script", "--force", "-i", "/dev/stdin", NULL};
    int ends[2];
    if (!hp_private_pipe(ends))
        return hp_fail(err, "cannot start perf: %s", strerror(errno));
    pid_t perf = hp_spawn(command, (int[]){data, ends[1], complaints});
    int cause = errno;
    close(ends[1]);
    if (perf >= 0)
        return read_output(in, perf, ends[0], complaints, err);
    close(ends[0]);
    if (cause != ENOENT)
        return hp_fail(err, "cannot start perf: %s", strerror(cause));
    return hp_fail(err, "this is a perf.data file, and perf is not installed here; install it "
                        "(linux-perf or linux-tools-generic), or run `perf script > perf.txt` "
                        "where it was recorded and give that file");
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    int data = open_seekable(in, err);
    if (data < 0)
        return false;
    int complaints = open_scratch(err);
    bool ok = complaints >= 0 && run_perf(in, data, complaints, err);
    if (complaints >= 0)
        close(complaints);
    close(data);
    return ok;
}

const struct hp_reader hp_perf_data_reader = {
    .name = "perf-data", .probe = probe, .read = read_input};
