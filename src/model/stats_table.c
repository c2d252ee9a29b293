#include "model/stats_table.h"

void hp_stats_table_free(struct hp_stats_table *table) {
    free(table->keys.at);
    free(table->entries.at);
    hp_interner_free(&table->strings);
    *table = (struct hp_stats_table){0};
}
