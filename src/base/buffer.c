#include "base/buffer.h"

#include <errno.h>
#include <stdio.h>

void hp_buffer_add(hp_buffer *b, struct hp_str bytes) {
    HP_RESERVE(*b, b->len + bytes.len + 1);
    if (bytes.len)
        memcpy(b->at + b->len, bytes.at, bytes.len);
    b->len += bytes.len;
    b->at[b->len] = '\0';
}

void hp_buffer_vprintf(hp_buffer *b, const char *format, va_list args) {
    va_list measure;
    va_copy(measure, args);
    int len = vsnprintf(NULL, 0, format, measure);
    va_end(measure);
    if (len < 0)
        hp_out_of_memory();
    HP_RESERVE(*b, b->len + (size_t)len + 1);
    vsnprintf(b->at + b->len, (size_t)len + 1, format, args);
    b->len += (size_t)len;
}

void hp_buffer_printf(hp_buffer *b, const char *format, ...) {
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(b, format, args);
    va_end(args);
}

char *hp_format(const char *format, ...) {
    hp_buffer b = {0};
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(&b, format, args);
    va_end(args);
    return b.at;
}

char *hp_str_copy(struct hp_str s) {
    hp_buffer b = {0};
    hp_buffer_add(&b, s);
    return b.at;
}

bool hp_buffer_add_file(hp_buffer *b, const char *path, size_t most) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char block[BUFSIZ];
    while (b->len <= most && !feof(file) && !ferror(file))
        hp_buffer_add(b, (struct hp_str){block, fread(block, 1, sizeof block, file)});
    bool ok = !ferror(file);
    int cause = errno;
    fclose(file);
    errno = cause;
    return ok;
}
