#include "read/pprof/tables.h"

enum { MOST_TYPES = 64 };

bool hp_pprof_split(struct hp_pprof *file, struct hp_error *err) {
    struct hp_cursor c = hp_cursor(file->data);
    for (struct hp_field f; hp_next_field(&c, &f);) {
        if (f.number >= MAPPING && f.number <= FUNCTION)
            *hp_map_at(&file->index[f.number], hp_integer_field(f.bytes, ID)) =
                (uint32_t)file->of[f.number].len;
        if (f.number <= STRING)
            HP_PUSH(file->of[f.number], f.bytes);
        else if (f.number == COMMENT)
            hp_take_integers(f.bytes, &file->comments);
        else if (f.number == DEFAULT_TYPE)
            file->default_type = f.value;
    }
    if (hp_cursor_left(&c))
        return hp_fail(err, "byte %zu: a field of the pprof profile is damaged (truncated copy?)",
                       hp_cursor_offset(&c));
    return file->of[SAMPLE_TYPE].len <= MOST_TYPES ||
           hp_fail(err, "byte 0: the pprof profile has over %d sample types", MOST_TYPES);
}

void hp_pprof_free(struct hp_pprof *file) {
    for (size_t i = 0; i < HP_COUNT(file->of); i++)
        free(file->of[i].at);
    for (size_t i = 0; i < HP_COUNT(file->index); i++)
        hp_map_free(&file->index[i]);
    free(file->comments.at);
}

struct hp_str hp_pprof_item(struct hp_pprof *file, unsigned table, uint64_t index) {
    file->dangling |= index >= file->of[table].len;
    return index < file->of[table].len ? file->of[table].at[index] : hp_str("");
}
