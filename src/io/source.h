/* An input as a stream of bytes or lines, already decompressed. Text arrives in UTF-8, and with
 * "\n" for line endings unless the first carriage return comes late. Binary data is untouched. */
#ifndef HP_IO_SOURCE_H
#define HP_IO_SOURCE_H

#include "base/limits.h"

struct hp_source;
struct hp_codec;

/* perf script text shrinks by tens, or a few hundred at best; gzip bombs by a thousand. */
enum { HP_PLAUSIBLE_RATIO = 400 };

/* Bytes that can be read in any order: in memory if `at` is set, else in an open file. */
struct hp_extent {
    const char *at;
    int fd;
    uint64_t offset, bytes;
};

static inline struct hp_extent hp_extent_of(struct hp_str bytes) {
    return (struct hp_extent){.at = bytes.len ? bytes.at : "", .bytes = bytes.len};
}

/* Clamps to the whole. */
struct hp_extent hp_extent_part(struct hp_extent whole, uint64_t offset, uint64_t bytes);

/* "-" is standard input. Errors here and below give the cause; the caller adds the file's name. */
struct hp_source *hp_source_open(const char *path, const struct hp_limits *limits,
                                 struct hp_error *err);

/* Takes over the descriptor. */
struct hp_source *hp_source_of_fd(int fd, const struct hp_limits *limits, struct hp_error *err);

/* Gives the bytes as they are, without decompressing or decoding. It borrows the extent. */
struct hp_source *hp_source_of_extent(struct hp_extent extent, const struct hp_limits *limits);

/* Gives what the codec makes of the unread bytes of `inner`, which it borrows. */
struct hp_source *hp_source_through(struct hp_source *inner, const struct hp_codec *codec);
void hp_source_free(struct hp_source *s);

/* The compression that these bytes start with, or NULL. */
const struct hp_codec *hp_find_compression(struct hp_str head);

/* The outermost compression ("gzip", "zlib", "bzip2", "xz", "lzma", "zstd", "lz4"), or NULL. */
const char *hp_source_compression(const struct hp_source *s);

/* Whatever a call returns is borrowed until the next call that reads. */

/* The unread bytes, without consuming them: at least `wanted` unless the input ends first. */
struct hp_str hp_source_peek(struct hp_source *s, size_t wanted);

/* Consumes bytes that were peeked at. */
void hp_source_skip(struct hp_source *s, size_t count);

/* All the unread bytes, without consuming them. Decompressed data that is held like this must fit
 * HP_LIMIT_DECOMPRESSED. Streamed, it may go on for as long as it compresses like real profiles. */
struct hp_str hp_source_rest(struct hp_source *s);

/* For a reader whose memory grows with its input: holds compressed data to that limit too. */
bool hp_source_unpack(struct hp_source *s, struct hp_error *err);

/* Consumes up to `room` bytes into the caller's memory; fewer only at the end. */
size_t hp_source_read(struct hp_source *s, char *into, size_t room);

/* How many bytes have been consumed. */
uint64_t hp_source_position(const struct hp_source *s);

/* Goes back to an earlier position. A pipe can do that only after hp_source_remember, from
 * which on it is kept: 64 MB in memory, and more in a temporary file. */
void hp_source_remember(struct hp_source *s);
bool hp_source_return(struct hp_source *s, uint64_t position, struct hp_error *err);

/* The unread bytes, if they are all in memory or are those of a plain file. */
bool hp_source_extent(const struct hp_source *s, struct hp_extent *extent);

/* The next line without its ending; false at the end. */
bool hp_source_line(struct hp_source *s, struct hp_str *line);
uint64_t hp_source_line_number(const struct hp_source *s);

/* A failure looks like the end of the input, so ask this afterwards. */
bool hp_source_ok(const struct hp_source *s, struct hp_error *err);

/* Bytes taken from files and pipes by all sources so far, for a progress bar. */
uint64_t hp_source_bytes_read(void);

#endif
