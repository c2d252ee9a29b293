/* Takes off what a pickle is wrapped in: text, compression, a prefix, a message, or several. */
#ifndef HP_STORE_WRAPPING_H
#define HP_STORE_WRAPPING_H

#include "base/buffer.h"
#include "io/source.h"

enum { HP_MOST_WRAPPINGS = 8 };

struct hp_unwrapped {
    struct hp_source *source; /* of what is inside; the given one if there is nothing around it */
    hp_buffer names;          /* outermost first, with spaces between */
    hp_buffer label;          /* of a Celery message */
    bool is_message;
    struct hp_source *layers[HP_MOST_WRAPPINGS];
    size_t layer_count;
};

/* Borrows the source until hp_unwrapped_clear. What is inside need not be a pickle. */
struct hp_unwrapped hp_unwrap(struct hp_source *source);
void hp_unwrapped_clear(struct hp_unwrapped *u);

/* True if the start of a file is a pickle with something around it. */
bool hp_is_wrapped_pickle(struct hp_str head);

/* True if it starts with a pickle that is written as text. */
bool hp_is_pickle_as_text(struct hp_str head);

/* The length of a leading pickle of one number or None, as caches write a time; else 0. */
size_t hp_expiry_bytes(struct hp_str head);

#endif
