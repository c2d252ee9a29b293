/* A source reads either a descriptor or, through a codec, another source. */
#include "io/source.h"

#include "base/buffer.h"
#include "io/backlog.h"
#include "io/codec.h"
#include "io/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum {
    READ_BYTES = 256 * 1024,
    WHOLE_FILE_BYTES = 4 << 20, /* a file up to this size is taken in one read */
    MOST_LAYERS = 6,
    SMALL_RATIO = 4, /* a first guess at how much compressed data expands */
    LEAST_WINDOW_BYTES = 128 << 20,
    REMEMBERED_BYTES = 64 << 20,
    SUSPICIOUS_BYTES = 8 << 20, /* at an implausible ratio, the rest is tried out from here on */
};

static const struct hp_codec *const codecs[] = {
    &hp_gzip_codec,    &hp_zlib_codec,    &hp_joblib_codec,  &hp_bzip2_codec,
    &hp_xz_codec,      &hp_lzma_codec,    &hp_zstd_codec,    &hp_lz4_codec,
    &hp_utf16le_codec, &hp_utf16be_codec, &hp_newline_codec, NULL,
};

struct hp_source {
    const struct hp_limits *limits;
    hp_buffer held;
    size_t start;    /* of the unread bytes in `held` */
    uint64_t pulled; /* from the descriptor or the codec */
    uint64_t line_number;
    bool ended, failed, remembers;
    struct hp_error error;
    struct hp_backlog backlog; /* what it remembers and no longer holds */
    bool ends_with_backlog;

    int fd;
    struct stat opened; /* its size is 0 unless it is a regular file */
    struct hp_extent extent;
    bool borrows; /* its extent, or its inner source */

    struct hp_source *inner;
    const struct hp_source *file; /* the innermost */
    uint64_t origin;              /* in `inner` */
    const struct hp_codec *codec;
    void *state;
    const char *compression;
    hp_buffer beginning; /* of the compressed data */
    bool is_bomb;
};

static atomic_uint_least64_t bytes_read;

uint64_t hp_source_bytes_read(void) {
    return atomic_load_explicit(&bytes_read, memory_order_relaxed);
}

/* Ends the source with the error that is already in it. */
static void fail(struct hp_source *s) {
    s->failed = s->ended = true;
}

uint64_t hp_source_position(const struct hp_source *s) {
    return s->pulled - (s->held.len - s->start);
}

static void end_file(struct hp_source *s) {
    struct stat now;
    s->ended = true;
    if (s->opened.st_size && !s->borrows && fstat(s->fd, &now) == 0 &&
        (now.st_size != s->opened.st_size || now.st_mtim.tv_sec != s->opened.st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != s->opened.st_mtim.tv_nsec)) {
        hp_fail(&s->error,
                "byte %" PRIu64 ": the file changed while it was read; let its writer finish, or "
                "read a copy",
                s->pulled);
        fail(s);
    }
}

static size_t pull_file(struct hp_source *s, char *into, size_t room) {
    struct hp_extent part = hp_extent_part(s->extent, s->pulled, room);
    ssize_t got;
    do
        got = s->borrows ? pread(s->fd, into, part.bytes, (off_t)part.offset)
                         : read(s->fd, into, room);
    while (got < 0 && errno == EINTR);
    if (got < 0) {
        hp_fail(&s->error, "%s", strerror(errno));
        fail(s);
        return 0;
    }
    s->pulled += (uint64_t)got;
    if (!got || (s->opened.st_size && s->pulled >= (uint64_t)s->opened.st_size))
        end_file(s);
    atomic_fetch_add_explicit(&bytes_read, (uint64_t)got, memory_order_relaxed);
    return (size_t)got;
}

static void start_codec(struct hp_source *s) {
    uint64_t memory = s->limits->max[HP_LIMIT_DECOMPRESSED] / 2;
    memory = memory > LEAST_WINDOW_BYTES ? memory : LEAST_WINDOW_BYTES;
    if (s->state)
        s->codec->stop(s->state);
    if (s->codec->start && !(s->state = s->codec->start(memory, &s->error)))
        fail(s);
}

static void fail_in_codec(struct hp_source *s) {
    if (hp_source_ok(s->inner, &s->error))
        hp_error_prefix(&s->error, "byte %" PRIu64 ": cannot read the %s data",
                        hp_source_position(s->inner), s->codec->name);
    fail(s);
}

static struct hp_source *wrap(struct hp_source *inner, const struct hp_codec *codec) {
    struct hp_source *s = HP_NEW(struct hp_source, 1);
    s->limits = inner->limits;
    s->inner = inner;
    s->file = inner->file;
    s->origin = hp_source_position(inner);
    s->codec = codec;
    s->compression = !inner->compression && codec->compresses ? codec->name : inner->compression;
    start_codec(s);
    return s;
}

static void fail_as_bomb(struct hp_source *s) {
    hp_within_limit(s->limits, HP_LIMIT_DECOMPRESSED, UINT64_MAX, &s->error);
    hp_error_prefix(&s->error, "byte %" PRIu64, hp_source_position(s->file));
    s->is_bomb = true;
    fail(s);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than MOST_LAYERS, and a trial has no trial of its own

/* Decompressing and discarding reaches the limit many times sooner than a reader would. */
static bool proves_to_be_bomb(struct hp_source *s) {
    struct hp_source *copy = HP_NEW(struct hp_source, 1);
    *copy = (struct hp_source){.limits = s->limits,
                               .held = s->beginning,
                               .pulled = s->beginning.len,
                               .ended = true,
                               .fd = -1,
                               .file = copy};
    s->beginning = (hp_buffer){0};
    struct hp_source *trial = wrap(copy, s->codec);
    while (!trial->ended)
        hp_source_skip(trial, hp_source_peek(trial, 1).len);
    bool is_bomb = trial->is_bomb;
    hp_source_free(trial);
    return is_bomb;
}

static void check_expansion(struct hp_source *s) {
    if (!s->codec->compresses || s->pulled / HP_PLAUSIBLE_RATIO <= hp_source_position(s->file))
        return;
    if (s->pulled > s->limits->max[HP_LIMIT_DECOMPRESSED] ||
        (s->pulled > SUSPICIOUS_BYTES && s->beginning.len && proves_to_be_bomb(s)))
        fail_as_bomb(s);
}

/* Compressed files can be joined end to end, and padded with zeros. */
static void next_member(struct hp_source *s) {
    struct hp_str rest = hp_source_peek(s->inner, HP_CODEC_MARGIN);
    while (rest.len && !rest.at[0]) {
        size_t zeros = 1;
        while (zeros < rest.len && !rest.at[zeros])
            zeros++;
        hp_source_skip(s->inner, zeros);
        rest = hp_source_peek(s->inner, HP_CODEC_MARGIN);
    }
    if (!rest.len) {
        s->ended = true;
        s->failed = !hp_source_ok(s->inner, &s->error);
    } else if (s->codec->matches(rest)) {
        start_codec(s);
    } else {
        hp_fail(&s->error, "something else follows its end");
        fail_in_codec(s);
    }
}

static size_t pull_decoded(struct hp_source *s, char *into, size_t room) {
    struct hp_str in = hp_source_peek(s->inner, HP_CODEC_MARGIN);
    struct hp_flow flow = {in, s->inner->ended, into, room < READ_BYTES ? room : READ_BYTES};
    enum hp_step step = s->codec->step(s->state, &flow, &s->error);
    size_t used = in.len - flow.in.len, written = (size_t)(flow.out - into);
    hp_source_skip(s->inner, used);
    s->pulled += written;
    if (step == HP_STEP_MORE && !used && !written) {
        hp_fail(&s->error, "it ends early (truncated copy?)");
        step = HP_STEP_FAILED;
    }
    if (step == HP_STEP_FAILED)
        fail_in_codec(s);
    else if (step == HP_STEP_ENDED)
        next_member(s);
    if (!s->failed)
        check_expansion(s);
    return written;
}

static size_t pull_backlog(struct hp_source *s, char *into, size_t room) {
    ptrdiff_t got = hp_backlog_read(&s->backlog, s->pulled, into, room);
    if (got <= 0) {
        hp_fail_to_copy(&s->error, got ? errno : EIO);
        fail(s);
        return 0;
    }
    s->pulled += (uint64_t)got;
    s->ended = s->ends_with_backlog && s->pulled == s->backlog.end;
    return (size_t)got;
}

/* May give nothing although more follows. */
static size_t pull(struct hp_source *s, char *into, size_t room) {
    if (s->pulled < s->backlog.end)
        return pull_backlog(s, into, room);
    return s->inner ? pull_decoded(s, into, room) : pull_file(s, into, room);
}

static void add_to_backlog(struct hp_source *s) {
    hp_backlog_add(&s->backlog, s->pulled - s->held.len, hp_buffer_str(&s->held));
}

/* Moves what must be remembered to the backlog. False if it has to stay in memory. */
static bool can_let_go(struct hp_source *s) {
    if (!s->remembers)
        return true;
    if (s->held.len < REMEMBERED_BYTES && !s->backlog.end && !s->backlog.lost)
        return false;
    add_to_backlog(s);
    bool has_no_file = s->backlog.lost && s->held.len >= REMEMBERED_BYTES;
    return !has_no_file || s->pulled >= s->limits->max[HP_LIMIT_DECOMPRESSED];
}

static void make_room(struct hp_source *s, size_t wanted) {
    if (s->start && can_let_go(s)) {
        s->held.len -= s->start;
        memmove(s->held.at, s->held.at + s->start, s->held.len);
        s->start = 0;
    }
    uint64_t size = (uint64_t)s->opened.st_size, room = READ_BYTES;
    if (size > s->pulled && (wanted == SIZE_MAX || size <= WHOLE_FILE_BYTES))
        room = size - s->pulled;
    else if (s->inner && s->inner->pulled < READ_BYTES / SMALL_RATIO &&
             s->inner->ended) /* as a store's values are */
        room = s->pulled + s->inner->pulled * (s->codec->compresses ? SMALL_RATIO : 1) +
               HP_CODEC_MARGIN;
    size_t had = s->held.cap;
    HP_RESERVE(s->held, s->held.len + room);
    if (s->held.cap != had)
        hp_prefer_huge_pages(s->held.at, s->held.cap);
}

struct hp_str hp_source_peek(struct hp_source *s, size_t wanted) {
    while (s->held.len - s->start < wanted && !s->ended) {
        make_room(s, wanted);
        s->held.len += pull(s, s->held.at + s->held.len, s->held.cap - s->held.len);
        uint64_t most = s->limits->max[HP_LIMIT_DECOMPRESSED];
        if (s->compression && wanted > most && s->held.len > most && !s->failed)
            fail_as_bomb(s);
    }
    return (struct hp_str){s->held.at ? s->held.at + s->start : "", s->held.len - s->start};
}

static bool return_in_backlog(struct hp_source *s, uint64_t position, struct hp_error *err) {
    add_to_backlog(s);
    if (s->backlog.lost || position < s->backlog.start)
        return hp_fail_to_copy(err, s->backlog.lost ? s->backlog.lost : ESPIPE);
    s->ends_with_backlog |= s->ended;
    s->pulled = position;
    s->held.len = s->start = 0;
    s->ended = false;
    return true;
}

bool hp_source_return(struct hp_source *s, uint64_t position, struct hp_error *err) {
    if (!hp_source_ok(s, err))
        return false;
    if (position >= s->pulled - s->held.len) {
        s->start = s->held.len - (s->pulled - position);
        return true;
    }
    if (s->remembers)
        return return_in_backlog(s, position, err);
    if (s->inner && !hp_source_return(s->inner, s->origin, err))
        return false;
    if (!s->inner && !s->borrows && lseek(s->fd, -(off_t)(s->pulled - position), SEEK_CUR) < 0)
        return hp_fail(err, "%s", strerror(errno));
    s->pulled = s->inner ? 0 : position;
    s->held.len = s->start = 0;
    s->ended = false;
    if (s->inner)
        start_codec(s);
    for (uint64_t left; (left = position - hp_source_position(s)) && hp_source_peek(s, 1).len;)
        hp_source_skip(s, hp_str_head(hp_source_peek(s, 1), left).len);
    return hp_source_ok(s, err);
}

// NOLINTEND(misc-no-recursion)

void hp_source_remember(struct hp_source *s) {
    s->remembers = !s->file->opened.st_size;
}

const struct hp_codec *hp_find_compression(struct hp_str head) {
    for (size_t i = 0; codecs[i]->compresses; i++)
        if (codecs[i]->matches(head))
            return codecs[i];
    return NULL;
}

static const struct hp_codec *find_codec(struct hp_source *s) {
    struct hp_str head = hp_source_peek(s, READ_BYTES);
    if (hp_str_skip(&head, "\xef\xbb\xbf"))
        hp_source_skip(s, 3);
    for (size_t i = 0; !s->failed && codecs[i]; i++)
        if (codecs[i]->matches(head))
            return codecs[i];
    return NULL;
}

/* Keeps enough of the compressed data to tell whether it is a bomb. */
static void keep_beginning(struct hp_source *s) {
    uint64_t wanted = s->limits->max[HP_LIMIT_DECOMPRESSED] / HP_PLAUSIBLE_RATIO;
    if (s->codec->compresses && wanted <= WHOLE_FILE_BYTES)
        hp_buffer_add(&s->beginning, hp_str_head(hp_source_peek(s->inner, wanted), wanted));
}

struct hp_source *hp_source_of_fd(int fd, const struct hp_limits *limits, struct hp_error *err) {
    struct hp_source *s = HP_NEW(struct hp_source, 1);
    s->fd = fd;
    s->limits = limits;
    s->file = s;
    if (fstat(fd, &s->opened) != 0 || !S_ISREG(s->opened.st_mode))
        s->opened.st_size = 0;
    const struct hp_codec *codec;
    for (int layers = 0; s->codec != &hp_newline_codec && (codec = find_codec(s)); layers++) {
        if (layers == MOST_LAYERS) {
            hp_fail(&s->error, "byte 0: it is compressed over and over; unpack it first");
            fail(s);
            break;
        }
        s = wrap(s, codec);
        keep_beginning(s);
    }
    if (hp_source_ok(s, err))
        return s;
    hp_source_free(s);
    return NULL;
}

struct hp_source *hp_source_open(const char *path, const struct hp_limits *limits,
                                 struct hp_error *err) {
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        return hp_source_of_fd(fd, limits, err);
    hp_fail(err, "%s", strerror(errno));
    return NULL;
}

struct hp_extent hp_extent_part(struct hp_extent whole, uint64_t offset, uint64_t bytes) {
    offset = offset < whole.bytes ? offset : whole.bytes;
    whole.offset += offset;
    whole.bytes = bytes < whole.bytes - offset ? bytes : whole.bytes - offset;
    return whole;
}

struct hp_source *hp_source_of_extent(struct hp_extent extent, const struct hp_limits *limits) {
    struct hp_source *s = HP_NEW(struct hp_source, 1);
    s->limits = limits;
    s->file = s;
    s->extent = extent;
    s->borrows = true;
    s->fd = extent.fd;
    s->opened.st_size = (off_t)extent.bytes;
    if (extent.at) {
        s->held = (hp_buffer){(char *)extent.at + extent.offset, extent.bytes, 0};
        s->pulled = extent.bytes;
        s->ended = true;
    }
    return s;
}

struct hp_source *hp_source_through(struct hp_source *inner, const struct hp_codec *codec) {
    struct hp_source *s = wrap(inner, codec);
    s->borrows = true;
    keep_beginning(s);
    return s;
}

bool hp_source_extent(const struct hp_source *s, struct hp_extent *extent) {
    uint64_t position = hp_source_position(s), size = (uint64_t)s->opened.st_size;
    if (s->ended) {
        *extent = hp_extent_part(hp_extent_of(hp_buffer_str(&s->held)), s->start, UINT64_MAX);
        return !s->failed;
    }
    if (s->inner || !size)
        return false;
    uint64_t before = s->borrows ? 0 : (uint64_t)lseek(s->fd, 0, SEEK_CUR) - s->pulled;
    struct hp_extent whole = s->borrows ? s->extent : (struct hp_extent){NULL, s->fd, 0, size};
    *extent = hp_extent_part(whole, before + position, UINT64_MAX);
    return true;
}

void hp_source_free(struct hp_source *s) {
    for (struct hp_source *inner; s; s = inner) {
        inner = s->borrows ? NULL : s->inner;
        if (s->state)
            s->codec->stop(s->state);
        if (!s->inner && !s->borrows && s->fd >= 0)
            close(s->fd);
        hp_backlog_close(&s->backlog);
        free(s->beginning.at);
        if (!s->extent.at)
            free(s->held.at);
        free(s);
    }
}

const char *hp_source_compression(const struct hp_source *s) {
    return s->compression;
}

void hp_source_skip(struct hp_source *s, size_t count) {
    s->start += count;
}

struct hp_str hp_source_rest(struct hp_source *s) {
    struct hp_str rest = hp_source_peek(s, SIZE_MAX);
    return hp_str_head(rest, s->failed ? 0 : rest.len);
}

bool hp_source_unpack(struct hp_source *s, struct hp_error *err) {
    if (s->compression)
        hp_source_rest(s);
    return hp_source_ok(s, err);
}

size_t hp_source_read(struct hp_source *s, char *into, size_t room) {
    size_t len = 0;
    while (len < room && (s->start < s->held.len || !s->ended)) {
        if (s->start == s->held.len && room - len >= HP_CODEC_MARGIN) {
            len += pull(s, into + len, room - len);
            continue;
        }
        struct hp_str part = hp_str_head(hp_source_peek(s, 1), room - len);
        memcpy(into + len, part.at, part.len);
        s->start += part.len;
        len += part.len;
    }
    return len;
}

bool hp_source_line(struct hp_source *s, struct hp_str *line) {
    for (size_t searched = 0; !s->failed;) {
        struct hp_str rest = hp_source_peek(s, searched + 1);
        const char *end = memchr(rest.at + searched, '\n', rest.len - searched);
        *line = end ? hp_str_head(rest, (size_t)(end - rest.at)) : rest;
        if (line->len > s->limits->max[HP_LIMIT_LINE]) {
            hp_within_limit(s->limits, HP_LIMIT_LINE, line->len, &s->error);
            hp_error_prefix(&s->error, "line %" PRIu64, s->line_number + 1);
            fail(s);
        } else if (end || rest.len == searched) {
            s->start += line->len + (end != NULL);
            s->line_number += rest.len > 0;
            hp_str_drop(line, "\r");
            return rest.len > 0;
        }
        searched = rest.len;
    }
    return false;
}

uint64_t hp_source_line_number(const struct hp_source *s) {
    return s->line_number;
}

bool hp_source_ok(const struct hp_source *s, struct hp_error *err) {
    if (s->failed)
        *err = s->error;
    return !s->failed;
}
