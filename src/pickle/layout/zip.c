#include "pickle/layout/zip.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "io/codec.h"
#include "io/spool.h"

#include <inttypes.h>
#include <unistd.h>

enum { STORED = 0, DEFLATED = 8 };
enum { LOCAL_BYTES = 30, ENTRY_BYTES = 46, END_BYTES = 22, LOCATOR_BYTES = 20, END64_BYTES = 56 };
enum { HELD_BYTES = 16 << 20 };

/* A little-endian field; 0 when it lies outside. */
static uint64_t field(struct hp_str record, size_t offset, size_t width) {
    struct hp_cursor c = hp_cursor(hp_str_from(record, offset));
    uint64_t value = 0;
    hp_cursor_uint(&c, width, &value);
    return value;
}

bool hp_is_zip(struct hp_str head) {
    return hp_str_starts(head, "PK\3\4");
}

/* Where a member's data starts, counted from its local header. */
static uint64_t data_offset(struct hp_str header) {
    return LOCAL_BYTES + field(header, 26, 2) + field(header, 28, 2);
}

bool hp_zip_first(struct hp_str head, struct hp_zip_member *member) {
    *member = (struct hp_zip_member){
        .name = hp_str_head(hp_str_from(head, LOCAL_BYTES), field(head, 26, 2)),
        .stored = hp_extent_of(hp_str_from(head, data_offset(head))),
        .method = field(head, 8, 2),
    };
    return hp_is_zip(head) && head.len >= LOCAL_BYTES;
}

struct listing {
    struct hp_zip *zip;
    const struct hp_limits *limits;
    hp_buffer room;
    uint64_t stored_bytes;
};

/* Valid until the next call; shorter than asked at the archive's end. */
static struct hp_str read_at(struct listing *l, uint64_t offset, size_t len) {
    struct hp_source *part =
        hp_source_of_extent(hp_extent_part(l->zip->archive, offset, len), l->limits);
    HP_RESERVE(l->room, len);
    l->room.len = hp_source_read(part, l->room.at, len);
    hp_source_free(part);
    return hp_buffer_str(&l->room);
}

static bool find_directory(struct listing *l, uint64_t *offset, uint64_t *count) {
    enum { TAIL_BYTES = LOCATOR_BYTES + END_BYTES + UINT16_MAX };
    uint64_t bytes = l->zip->archive.bytes;
    struct hp_str tail = read_at(l, bytes > TAIL_BYTES ? bytes - TAIL_BYTES : 0, TAIL_BYTES);
    ptrdiff_t found = hp_str_find_last(tail, "PK\5\6");
    if (found < 0 || tail.len - (size_t)found < END_BYTES)
        return false;
    size_t end = (size_t)found;
    *count = field(tail, end + 10, 2);
    *offset = field(tail, end + 16, 4);
    struct hp_str locator = hp_str_from(tail, end < LOCATOR_BYTES ? end : end - LOCATOR_BYTES);
    if (!hp_str_starts(locator, "PK\6\7"))
        return true;
    struct hp_str end64 = read_at(l, field(locator, 8, 8), END64_BYTES);
    *count = field(end64, 32, 8);
    *offset = field(end64, 48, 8);
    return hp_str_starts(end64, "PK\6\6");
}

/* ZIP64 keeps, in order, those of the three numbers that did not fit. */
static void widen(struct hp_str extra, uint64_t numbers[3]) {
    while (extra.len && field(extra, 0, 2) != 1)
        extra = hp_str_from(extra, 4 + field(extra, 2, 2));
    for (size_t i = 0, at = 4; i < 3 && extra.len; i++) {
        if (numbers[i] == UINT32_MAX) {
            numbers[i] = field(extra, at, 8);
            at += 8;
        }
    }
}

static bool add_member(struct listing *l, struct hp_source *directory) {
    struct hp_str entry = hp_source_peek(directory, ENTRY_BYTES);
    uint64_t name_len = field(entry, 28, 2), extra_len = field(entry, 30, 2);
    size_t len = ENTRY_BYTES + name_len + extra_len + field(entry, 32, 2);
    entry = hp_source_peek(directory, len);
    uint64_t numbers[] = {field(entry, 24, 4), field(entry, 20, 4), field(entry, 42, 4)};
    widen(hp_str_head(hp_str_from(entry, ENTRY_BYTES + name_len), extra_len), numbers);
    struct hp_str header = read_at(l, numbers[2], LOCAL_BYTES);
    if (entry.len < len || !hp_str_starts(entry, "PK\1\2") || !hp_is_zip(header))
        return false;
    struct hp_zip_member member = {
        .name = hp_keep(&l->zip->names, hp_str_head(hp_str_from(entry, ENTRY_BYTES), name_len)),
        .stored = hp_extent_part(l->zip->archive, numbers[2] + data_offset(header), numbers[1]),
        .bytes = numbers[0],
        .method = field(header, 8, 2),
    };
    if (member.stored.bytes < numbers[1] || (member.method == STORED && numbers[0] != numbers[1]) ||
        (l->stored_bytes += numbers[1]) > l->zip->archive.bytes)
        return false;
    HP_PUSH(l->zip->members, member);
    hp_source_skip(directory, len);
    return true;
}

static bool list_members(struct listing *l, struct hp_error *err) {
    uint64_t offset, count;
    if (!find_directory(l, &offset, &count))
        return hp_fail(
            err, "byte %" PRIu64 ": the zip archive ends without a directory (truncated copy?)",
            l->zip->archive.bytes);
    struct hp_source *directory =
        hp_source_of_extent(hp_extent_part(l->zip->archive, offset, UINT64_MAX), l->limits);
    while (count && add_member(l, directory))
        count--;
    offset += hp_source_position(directory);
    hp_source_free(directory);
    if (count)
        return hp_fail(err, "byte %" PRIu64 ": the zip archive's directory is damaged", offset);
    HP_EACH (member, l->zip->members)
        if (member->bytes / HP_PLAUSIBLE_RATIO > member->stored.bytes &&
            !hp_within_limit(l->limits, HP_LIMIT_DECOMPRESSED, member->bytes, err))
            return false;
    return l->zip->members.len || hp_fail(err, "byte 0: the zip archive lists no members");
}

/* The directory comes last. Where no copy can even be started, the archive is held, however large.
 */
static bool hold_or_copy(struct hp_zip *zip, struct hp_source *source, struct hp_error *err) {
    uint64_t start = hp_source_position(source);
    hp_source_peek(source, HELD_BYTES);
    if (hp_source_extent(source, &zip->archive))
        return true;
    zip->is_copy = hp_spool(source, &zip->archive, NULL, err);
    if (zip->is_copy || hp_source_position(source) != start)
        return zip->is_copy;
    hp_source_rest(source);
    return hp_source_ok(source, err) && hp_source_extent(source, &zip->archive);
}

bool hp_zip_open(struct hp_zip *zip, struct hp_source *source, const struct hp_limits *limits,
                 struct hp_error *err) {
    *zip = (struct hp_zip){0};
    if (!hp_source_extent(source, &zip->archive) && !hold_or_copy(zip, source, err))
        return false;
    struct listing l = {.zip = zip, .limits = limits};
    bool ok = list_members(&l, err);
    free(l.room.at);
    return ok;
}

void hp_zip_close(struct hp_zip *zip) {
    if (zip->is_copy)
        close(zip->archive.fd);
    free(zip->members.at);
    hp_interner_free(&zip->names);
}

struct hp_unzipping hp_unzip(const struct hp_zip_member *member, const struct hp_limits *limits) {
    if (member->method != STORED && member->method != DEFLATED)
        return (struct hp_unzipping){0};
    struct hp_source *stored = hp_source_of_extent(member->stored, limits);
    return member->method == STORED
               ? (struct hp_unzipping){stored, NULL}
               : (struct hp_unzipping){hp_source_through(stored, &hp_deflate_codec), stored};
}

void hp_unzip_end(struct hp_unzipping *u) {
    hp_source_free(u->source);
    hp_source_free(u->stored);
}
