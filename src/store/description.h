/* A few words for what a key's value is. The result may lie in the buffer that is given. */
#ifndef HP_STORE_DESCRIPTION_H
#define HP_STORE_DESCRIPTION_H

#include "pickle/anatomy.h"

/* Such as "DataFrame" or "list of Product". */
struct hp_str hp_describe_pickle(const struct hp_anatomy *a, hp_buffer *out);

/* Such as "JSON" or "binary data", from the start of a value that is no pickle. */
struct hp_str hp_describe_other(struct hp_str head, hp_buffer *room);

#endif
