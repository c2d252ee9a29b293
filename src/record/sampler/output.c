#include "record/sampler/output.h"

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

/* Far above the numbers that the program's own files get, so that those stay as they were. */
static int lowest_descriptor(void) {
    enum { USUAL_LIMIT = 1024 };
    struct rlimit limit;
    bool is_low = getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < USUAL_LIMIT;
    return (is_low ? (int)limit.rlim_cur : USUAL_LIMIT) * 3 / 4;
}

static bool open_file(const char *path, int flags) {
    int low = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    if (low < 0)
        return false;
    if (is_still_open())
        close(file.descriptor);
    file.descriptor = fcntl(low, F_DUPFD_CLOEXEC, lowest_descriptor());
    if (file.descriptor < 0)
        file.descriptor = low;
    else
        close(low);
    return fstat(file.descriptor, &file.identity) == 0;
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
