#include "inside/ledger/output.h"

#include "model/samples_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    char *path;
    int descriptor;
    struct stat identity;
    hp_buffer pending;
    size_t heading_bytes; /* of `pending`: the line that says whose the others are */
    bool failed;
} file = {.descriptor = -1};

static bool is_still_open(void) {
    struct stat now;
    return fstat(file.descriptor, &now) == 0 && now.st_ino == file.identity.st_ino &&
           now.st_dev == file.identity.st_dev;
}

int hp_open_high(const char *path, int flags) {
    enum { USUAL_LIMIT = 1024 };
    struct rlimit limit;
    bool is_low = getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < USUAL_LIMIT;
    int low = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    int high = fcntl(low, F_DUPFD_CLOEXEC, (is_low ? (int)limit.rlim_cur : USUAL_LIMIT) * 3 / 4);
    if (high >= 0)
        close(low);
    return high < 0 ? low : high;
}

static bool open_file(const char *path, int flags) {
    int descriptor = hp_open_high(path, flags);
    if (descriptor < 0)
        return false;
    if (descriptor != file.descriptor && is_still_open())
        close(file.descriptor);
    file.descriptor = descriptor;
    return fstat(descriptor, &file.identity) == 0;
}

/* A process that has replaced itself, or has the id of an earlier one, appends to that file. */
bool hp_output_begin(const char *directory) {
    char *path = hp_format("%s/python-%d.samples", directory, (int)getpid());
    if (open_file(path, O_CREAT)) {
        free(file.path);
        file.path = path;
    } else {
        free(path);
    }
    file.pending = (hp_buffer){0};
    hp_output_line("P\t%d", (int)getpid());
    file.heading_bytes = file.pending.len;
    return hp_output_descriptor() >= 0 &&
           dprintf(file.descriptor, HP_SAMPLES_MAGIC "%d\t%d\n", HP_SAMPLES_VERSION, getpid()) > 0;
}

int hp_output_descriptor(void) {
    return is_still_open() || (file.path && open_file(file.path, 0)) ? file.descriptor : -1;
}

const char *hp_output_path(void) {
    return file.path;
}

void hp_output_last_words(int descriptor, const char *reason) {
    char text[256];
    int len = snprintf(text, sizeof text, "P\t%d\nM\t*\t%s\nE\n", (int)getpid(), reason);
    file.failed = file.failed || write(descriptor, text, (size_t)len) != len;
}

void hp_output_line(const char *format, ...) {
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(&file.pending, format, args);
    va_end(args);
    hp_buffer_add(&file.pending, hp_str("\n"));
}

void hp_output_lines(struct hp_str lines) {
    hp_buffer_add(&file.pending, lines);
}

/* After a write that fails, as on a full disk, later lines would refer to ones that are missing. */
void hp_output_flush(int descriptor) {
    if (file.pending.len > file.heading_bytes && !file.failed)
        file.failed =
            write(descriptor, file.pending.at, file.pending.len) != (ssize_t)file.pending.len;
    file.pending.len = file.heading_bytes;
}

void hp_record_add_text(hp_buffer *record, struct hp_str text) {
    hp_buffer_add(record, hp_str("\t"));
    hp_buffer_add(record, text);
    for (char *c = record->at + record->len - text.len; c < record->at + record->len; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
}
