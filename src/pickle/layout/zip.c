#include "pickle/layout/zip.h"

#include "base/cursor.h"

#define ZLIB_CONST
#include <zlib.h>

enum { STORED = 0, DEFLATED = 8 };
enum { LOCAL_BYTES = 30, ENTRY_BYTES = 46, END_BYTES = 22, LOCATOR_BYTES = 20 };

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

bool hp_zip_first(struct hp_str head, struct hp_zip_member *member) {
    uint64_t name_len = field(head, 26, 2), extra_len = field(head, 28, 2);
    *member = (struct hp_zip_member){
        .name = hp_str_head(hp_str_from(head, LOCAL_BYTES), name_len),
        .stored = hp_str_from(head, LOCAL_BYTES + name_len + extra_len),
        .method = field(head, 8, 2),
    };
    return hp_is_zip(head) && head.len >= LOCAL_BYTES;
}

static bool find_directory(struct hp_str archive, uint64_t *offset, uint64_t *count) {
    struct hp_str tail = hp_str_from(
        archive, archive.len > END_BYTES + UINT16_MAX ? archive.len - END_BYTES - UINT16_MAX : 0);
    ptrdiff_t found = hp_str_find_last(tail, "PK\5\6");
    if (found < 0 || tail.len - (size_t)found < END_BYTES)
        return false;
    size_t end = archive.len - tail.len + (size_t)found;
    *count = field(archive, end + 10, 2);
    *offset = field(archive, end + 16, 4);
    struct hp_str locator = hp_str_from(archive, end < LOCATOR_BYTES ? end : end - LOCATOR_BYTES);
    if (!hp_str_starts(locator, "PK\6\7"))
        return true;
    struct hp_str end64 = hp_str_from(archive, field(locator, 8, 8));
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

bool hp_zip_list(struct hp_str archive, hp_zip_members *members, struct hp_error *err) {
    uint64_t offset, count, stored_bytes = 0;
    if (!find_directory(archive, &offset, &count))
        return hp_fail(err, "byte %zu: the zip archive ends without a directory (truncated copy?)",
                       archive.len);
    for (struct hp_str entry = hp_str_from(archive, offset); count; count--) {
        uint64_t name_len = field(entry, 28, 2), extra_len = field(entry, 30, 2);
        uint64_t numbers[] = {field(entry, 24, 4), field(entry, 20, 4), field(entry, 42, 4)};
        widen(hp_str_head(hp_str_from(entry, ENTRY_BYTES + name_len), extra_len), numbers);
        struct hp_zip_member member;
        if (entry.len < ENTRY_BYTES || !hp_str_starts(entry, "PK\1\2") ||
            !hp_zip_first(hp_str_from(archive, numbers[2]), &member) ||
            member.stored.len < numbers[1] || (stored_bytes += numbers[1]) > archive.len ||
            (member.method == STORED && numbers[0] != numbers[1]))
            return hp_fail(err, "byte %zu: the zip archive's directory is damaged",
                           archive.len - entry.len);
        member.bytes = numbers[0];
        member.stored.len = numbers[1];
        HP_PUSH(*members, member);
        entry = hp_str_from(entry, ENTRY_BYTES + name_len + extra_len + field(entry, 32, 2));
    }
    return true;
}

struct hp_str hp_zip_unpack(const struct hp_zip_member *member, uint64_t wanted, hp_buffer *room) {
    enum { STEP_BYTES = 1 << 20 };
    if (member->method == STORED)
        return hp_str_head(member->stored, wanted);
    z_stream z = {0};
    room->len = 0;
    if (member->method != DEFLATED || inflateInit2(&z, -MAX_WBITS) != Z_OK)
        return hp_str("");
    for (int status = Z_OK; status == Z_OK && room->len < wanted; room->len = z.total_out) {
        struct hp_str input = hp_str_head(hp_str_from(member->stored, z.total_in), STEP_BYTES);
        z.next_in = (const Bytef *)input.at;
        z.avail_in = (uInt)input.len;
        z.avail_out = (uInt)(wanted - room->len < STEP_BYTES ? wanted - room->len : STEP_BYTES);
        HP_RESERVE(*room, room->len + z.avail_out);
        z.next_out = (Bytef *)room->at + room->len;
        status = inflate(&z, Z_NO_FLUSH);
    }
    inflateEnd(&z);
    return hp_buffer_str(room);
}
