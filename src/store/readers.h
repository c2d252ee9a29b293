/* The readers of each kind of store. Each names the store's kind, and collects its values. */
#ifndef HP_STORE_READERS_H
#define HP_STORE_READERS_H

#include "pickle/layout/zip.h"
#include "store/collector.h"

/* folders.c */
bool hp_read_cache_folder(struct hp_collector *c, const char *folder, struct hp_error *err);
void hp_read_joblib_memory(struct hp_collector *c, const char *folder);

/* streams.c */
void hp_read_zip_members(struct hp_collector *c, const struct hp_zip *zip);
bool hp_read_shelf_blocks(struct hp_collector *c, struct hp_source *source, struct hp_error *err);

/* lines.c. True for text with a pickle in each of several lines, or in a table. */
bool hp_has_pickle_lines(struct hp_str head);

/* The source's start. Of text, it has enough lines to judge by, if they are not huge. */
struct hp_str hp_peek_lines(struct hp_source *source, size_t least_bytes);
bool hp_read_pickle_lines(struct hp_collector *c, struct hp_source *source, struct hp_error *err);

/* scripts.c. `function` is one of python/scripts/databases.py. */
bool hp_read_database(struct hp_collector *c, const char *function, const char *path,
                      struct hp_error *err);
bool hp_read_server(struct hp_collector *c, const char *address, struct hp_error *err);

#endif
