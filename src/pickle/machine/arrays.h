/* numpy's arrays and torch's tensors: their dtypes and shapes, and data outside the opcodes. */
#ifndef HP_PICKLE_ARRAYS_H
#define HP_PICKLE_ARRAYS_H

#include "pickle/machine/machine.h"

/* The places in the state of an array. */
enum { HP_ARRAY_SHAPE = 1, HP_ARRAY_DTYPE = 2, HP_ARRAY_DATA = 4 };

static inline bool hp_is_size(const struct hp_value *value) {
    return value->kind == HP_V_INTEGER && !(value->detail & 1);
}

/* From numpy.dtype("f8", ...). */
void hp_make_dtype(struct hp_value *result, struct hp_str code);

/* Takes from numpy's state for a dtype what its name leaves out. */
void hp_complete_dtype(const struct hp_walker *w, struct hp_value *dtype,
                       const struct hp_value *state);

/* The detail of an array; see hp_pack_words. A tensor's `dtype` is its storage. */
uint64_t hp_array_detail(struct hp_walker *w, const struct hp_value *dtype,
                         const struct hp_value *shape);
void hp_complete_array(struct hp_walker *w, struct hp_value *array, const struct hp_value *state);

/* The detail of each column in a DataFrame's block, whose shape is (columns, rows). */
uint64_t hp_column_detail(struct hp_walker *w, uint64_t block_detail);

/* Consumes the data that follows joblib's wrapper, or sets `pickled` if that is a pickle. `small`
 * gets the data if it is small, valid until the feed moves. */
bool hp_take_inline_array(struct hp_walker *w, struct hp_value *array, const struct hp_value *state,
                          bool *pickled, struct hp_str *small);

/* If `id` is one of torch's persistent ids, makes `result` that storage. */
bool hp_claim_storage(struct hp_walker *w, const struct hp_value *id, struct hp_value *result);

#endif
