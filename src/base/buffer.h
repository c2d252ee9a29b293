/* A growing byte string, always NUL-terminated once written to. free(b.at) releases it. */
#ifndef HP_BASE_BUFFER_H
#define HP_BASE_BUFFER_H

#include "base/error.h"
#include "base/memory.h"
#include "base/str.h"

#include <stdarg.h>

typedef HP_VEC(char) hp_buffer;

void hp_buffer_add(hp_buffer *b, struct hp_str bytes);
void hp_buffer_printf(hp_buffer *b, const char *format, ...) HP_PRINTF(2);
void hp_buffer_vprintf(hp_buffer *b, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Adds a file's contents, and stops once the buffer has more than `most`. False with errno set. */
bool hp_buffer_add_file(hp_buffer *b, const char *path, size_t most);

static inline struct hp_str hp_buffer_str(const hp_buffer *b) {
    return (struct hp_str){b->at ? b->at : "", b->len};
}

/* Both return a new string that the caller frees. */
char *hp_format(const char *format, ...) HP_PRINTF(1) __attribute__((returns_nonnull));
char *hp_str_copy(struct hp_str s) __attribute__((returns_nonnull));

#endif
