#include "read/perf/table.h"

void hp_perf_table_free(struct hp_perf_table *t) {
    hp_interner_free(&t->names);
    free(t->events.at);
    free(t->rows.at);
    free(t->figures.at);
    free(t->branches.at);
    free(t->chains.at);
    free(t->levels.at);
}

void hp_perf_table_clear(struct hp_perf_table *t) {
    hp_perf_table_free(t);
    *t = (struct hp_perf_table){.event_count = NAN, .samples = NAN};
    HP_PUSH(t->events, hp_intern(&t->names, hp_str("")));
}
