/* The numbers that a recording has for labels, places and operations. All need hp_lock. */
#ifndef HP_INSIDE_LEDGER_NAMES_H
#define HP_INSIDE_LEDGER_NAMES_H

#include "base/buffer.h"

enum { HP_MAX_OPERATIONS = 1000 };

/* A request of that kind and name, inside the label `outer`. */
uint32_t hp_label_for(uint32_t outer, const char *kind, struct hp_str name);

/* A line of the user's code. 0 is for work that no such line started. */
uint32_t hp_place_for(struct hp_str name, struct hp_str file, uint32_t line);

uint32_t hp_operation_for(struct hp_str name);
const char *hp_operation_text(uint32_t operation);

/* Adds a path as the name of a route where no router gives one: few are kept, none with an id. */
void hp_add_guessed_route(hp_buffer *name, struct hp_str path);

/* Adds "^orders/(?P<pk>[^/.]+)/$" as "/orders/<pk>/". False if it has a group without a name, as a
 * pattern has that takes any path. */
bool hp_add_route_of_pattern(hp_buffer *name, struct hp_str pattern);

/* Outputs the definitions that the file lacks. */
void hp_write_names(void);

/* For a forked child, whose file has none. The numbers stay, since hooks remember them. */
void hp_names_are_unwritten(void);

#endif
