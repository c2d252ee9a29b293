/* A pprof profile, cut into its tables. Samples refer to locations, those to functions, and all of
 * them to the strings, in any order. */
#ifndef HP_READ_PPROF_TABLES_H
#define HP_READ_PPROF_TABLES_H

#include "base/error.h"
#include "base/map.h"
#include "model/pprof_file.h"
#include "read/pprof/protobuf.h"

typedef HP_VEC(struct hp_str) hp_messages;

struct hp_pprof {
    struct hp_str data;
    hp_messages of[STRING + 1];
    struct hp_map index[STRING]; /* from the id of a mapping, location or function */
    hp_integers comments;
    uint64_t default_type;
    bool dangling; /* something refers to what is not there */
};

/* Fills the tables from `data`. Free them even if it fails. */
bool hp_pprof_split(struct hp_pprof *file, struct hp_error *err);
void hp_pprof_free(struct hp_pprof *file);

/* These give an empty string for what is not there, and set `dangling`. */
struct hp_str hp_pprof_item(struct hp_pprof *file, unsigned table, uint64_t index);

static inline struct hp_str hp_pprof_with_id(struct hp_pprof *file, unsigned table, uint64_t id) {
    return hp_pprof_item(file, table, hp_map_get(&file->index[table], id));
}

/* The string that the message's field refers to. */
static inline struct hp_str hp_pprof_text(struct hp_pprof *file, struct hp_str message,
                                          uint64_t number) {
    return hp_pprof_item(file, STRING, hp_integer_field(message, number));
}

#endif
