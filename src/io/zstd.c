/* Zstandard, through the stable streaming interface of libzstd 1.4 and later. */
#include "base/memory.h"
#include "io/codec.h"
#include "io/library.h"

enum { WINDOW_LOG_MAX = 100, LARGEST_WINDOW_LOG = 31, WINDOW_TOO_LARGE = 16 };

struct window {
    const void *at;
    size_t size, used;
};

struct decoder {
    void *context;
    struct {
        void *(*create)(void);
        size_t (*set)(void *context, int parameter, int value);
        size_t (*run)(void *context, struct window *out, struct window *in);
        int (*error_code)(size_t result);
        size_t (*destroy)(void *context);
    } call;
};

static const struct hp_library library = {
    {"libzstd.so.1", "libzstd.1.dylib"},
    "libzstd1 (Debian) or libzstd (Fedora)",
    "zstd -dc",
    {"ZSTD_createDCtx", "ZSTD_DCtx_setParameter", "ZSTD_decompressStream", "ZSTD_getErrorCode",
     "ZSTD_freeDCtx"},
};

/* pzstd puts a skippable frame before each real one. */
static bool matches(struct hp_str head) {
    return HP_HAS_MAGIC(head, "\x28\xb5\x2f\xfd") ||
           (HP_HAS_MAGIC(hp_str_from(head, 1), "\x2a\x4d\x18") && (head.at[0] & 0xf0) == 0x50);
}

static void *start(uint64_t memory, struct hp_error *err) {
    struct decoder d;
    if (!hp_library_load(&library, &d.call, err))
        return NULL;
    if (!(d.context = d.call.create()))
        hp_out_of_memory();
    int log = 63 - __builtin_clzll(memory);
    d.call.set(d.context, WINDOW_LOG_MAX, log < LARGEST_WINDOW_LOG ? log : LARGEST_WINDOW_LOG);
    return memcpy(HP_NEW(struct decoder, 1), &d, sizeof d);
}

static void stop(void *state) {
    struct decoder *d = state;
    d->call.destroy(d->context);
    free(d);
}

static enum hp_step step(void *state, struct hp_flow *flow, struct hp_error *err) {
    struct decoder *d = state;
    struct window in = {flow->in.at, flow->in.len, 0}, out = {flow->out, flow->room, 0};
    size_t result = d->call.run(d->context, &out, &in);
    int code = d->call.error_code(result);
    hp_flow_advance(flow, in.used, out.used);
    if (!code)
        return result ? HP_STEP_MORE : HP_STEP_ENDED;
    hp_fail(err, code == WINDOW_TOO_LARGE ? HP_WINDOW_TOO_LARGE : "a frame is damaged");
    return HP_STEP_FAILED;
}

const struct hp_codec hp_zstd_codec = {"zstd", true, matches, step, start, stop};
