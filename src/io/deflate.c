/* gzip, zlib, the bare deflate of zip archives, and the "ZF0x1f4   " header that joblib put before
 * zlib data until 0.10. */
#include "base/memory.h"
#include "io/codec.h"

#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

enum { EITHER_HEADER = 32, JOBLIB_HEADER_BYTES = 21 };

static bool is_gzip(struct hp_str head) {
    return HP_HAS_MAGIC(head, "\x1f\x8b");
}

/* The header of levels 2 to 5, "x^", could also start a line of text. */
static bool is_zlib(struct hp_str head) {
    return HP_HAS_MAGIC(head, "x\x01") || HP_HAS_MAGIC(head, "x\x9c") ||
           HP_HAS_MAGIC(head, "x\xda") || (HP_HAS_MAGIC(head, "x^") && !hp_looks_like_text(head));
}

static bool is_joblib(struct hp_str head) {
    return HP_HAS_MAGIC(head, "ZF0x") && head.len > JOBLIB_HEADER_BYTES;
}

static bool has_no_signature(struct hp_str head) {
    (void)head;
    return false;
}

static void *start_with(int window_bits) {
    z_stream *z = HP_NEW(z_stream, 1);
    if (inflateInit2(z, window_bits) != Z_OK)
        hp_out_of_memory();
    return z;
}

static void *start(uint64_t memory, struct hp_error *err) {
    (void)memory, (void)err;
    return start_with(MAX_WBITS + EITHER_HEADER);
}

static void *start_bare(uint64_t memory, struct hp_error *err) {
    (void)memory, (void)err;
    return start_with(-MAX_WBITS);
}

static void stop(void *state) {
    inflateEnd(state);
    free(state);
}

static enum hp_step inflate_some(void *state, struct hp_flow *flow, struct hp_error *err) {
    z_stream *z = state;
    z->next_in = (const Bytef *)flow->in.at;
    z->avail_in = flow->in.len < UINT_MAX ? (uInt)flow->in.len : UINT_MAX;
    z->next_out = (Bytef *)flow->out;
    z->avail_out = flow->room < UINT_MAX ? (uInt)flow->room : UINT_MAX;
    int status = inflate(z, Z_NO_FLUSH);
    hp_flow_advance(flow, (size_t)((const char *)z->next_in - flow->in.at),
                    (size_t)((char *)z->next_out - flow->out));
    if (status == Z_OK || status == Z_BUF_ERROR)
        return HP_STEP_MORE;
    if (status == Z_STREAM_END)
        return HP_STEP_ENDED;
    hp_fail(err, "%s", z->msg ? z->msg : zError(status));
    return HP_STEP_FAILED;
}

static enum hp_step inflate_joblib(void *state, struct hp_flow *flow, struct hp_error *err) {
    const z_stream *z = state;
    if (!z->total_in && is_joblib(flow->in)) {
        flow->in = hp_str_from(flow->in, JOBLIB_HEADER_BYTES);
        hp_str_skip(&flow->in, " "); /* Python 2 wrote one byte more */
    }
    return inflate_some(state, flow, err);
}

const struct hp_codec hp_gzip_codec = {"gzip", true, is_gzip, inflate_some, start, stop};
const struct hp_codec hp_zlib_codec = {"zlib", true, is_zlib, inflate_some, start, stop};
const struct hp_codec hp_joblib_codec = {"zlib", true, is_joblib, inflate_joblib, start, stop};
const struct hp_codec hp_deflate_codec = {"deflate",    true,       has_no_signature,
                                          inflate_some, start_bare, stop};
