/* Celery's messages, and the little of JSON that it takes to look into them.
 *
 *   {"body": "gASV...", "content-type": "application/x-python-serialize",
 *    "headers": {"task": "shop.tasks.catalog", "id": "5f0c..."}, "properties": {...}}
 */
#ifndef HP_STORE_MESSAGE_H
#define HP_STORE_MESSAGE_H

#include "base/buffer.h"

/* The offset of the quote that opens a message's body; 0 if this is no message. */
size_t hp_message_body(struct hp_str head);

/* Appends "TASK:ID", or as much of it as the whole message has. */
void hp_add_message_label(hp_buffer *out, struct hp_str message);

/* Takes the next member off the text of an object. Its value keeps any quotes, and may be cut. */
bool hp_next_member(struct hp_str *object, struct hp_str *name, struct hp_str *value);

/* Empty if there is no such member. */
struct hp_str hp_member(struct hp_str object, const char *name);

/* Appends a JSON string without its quotes and simple escapes. */
void hp_add_unquoted(hp_buffer *out, struct hp_str string);

#endif
