/* Tallies one batch of values on a second thread while the walker makes the next. Batches are
 * tallied in their order and never two at once, so the result is that of a single thread. */
#ifndef HP_PICKLE_RELAY_H
#define HP_PICKLE_RELAY_H

#include "pickle/tree/tally.h"

struct hp_relay;

/* NULL when no thread can be started. */
struct hp_relay *hp_relay_new(struct hp_tallier *t);

/* Both accept NULL. Wait before any other use of the tallier or its tallies. */
void hp_relay_wait(struct hp_relay *relay);
void hp_relay_free(struct hp_relay *relay);

/* Starts hp_tally_values on an idle relay. It takes the array, and leaves in its place one with
 * only the first `kept` values. */
void hp_relay_values(struct hp_relay *relay, struct hp_tally *tally, hp_values *values,
                     uint32_t first, size_t kept);

#endif
