/* The layers that can wrap an input: compression, then a text encoding, then line endings. */
#ifndef HP_IO_CODEC_H
#define HP_IO_CODEC_H

#include "base/limits.h"

/* A step gets at least this much input, unless it is the last, and at least this much room. */
enum { HP_CODEC_MARGIN = 64 };

/* A step moves `in` and `out` past what it used. */
struct hp_flow {
    struct hp_str in;
    bool last; /* nothing follows `in` */
    char *out;
    size_t room;
};

enum hp_step { HP_STEP_MORE, HP_STEP_ENDED, HP_STEP_FAILED };

struct hp_codec {
    const char *name;
    bool compresses;
    bool (*matches)(struct hp_str head);
    enum hp_step (*step)(void *state, struct hp_flow *flow, struct hp_error *err);

    /* For a codec that has state. `start` may hold `memory` bytes for its window; NULL is failure.
     */
    void *(*start)(uint64_t memory, struct hp_error *err);
    void (*stop)(void *state);
};

extern const struct hp_codec hp_gzip_codec, hp_zlib_codec, hp_joblib_codec, hp_deflate_codec;
extern const struct hp_codec hp_bzip2_codec, hp_xz_codec, hp_lzma_codec, hp_zstd_codec,
    hp_lz4_codec;
extern const struct hp_codec hp_utf16le_codec, hp_utf16be_codec, hp_newline_codec;

static inline void hp_flow_advance(struct hp_flow *flow, size_t used, size_t written) {
    flow->in = hp_str_from(flow->in, used);
    flow->out += written;
    flow->room -= written;
}

#define HP_WINDOW_TOO_LARGE                                                                        \
    "its window is over the limit; raise it with --raise-limit decompressed=N"

/* For string literals, which may hold NUL. */
#define HP_HAS_MAGIC(head, magic)                                                                  \
    ((head).len >= sizeof(magic) - 1 && memcmp((head).at, magic, sizeof(magic) - 1) == 0)

/* True when the first bytes hold no control characters but those of terminals. */
bool hp_looks_like_text(struct hp_str head);

#endif
