/* Reads any number of inputs into one set. */
#ifndef HP_READ_LOAD_H
#define HP_READ_LOAD_H

#include "read/files.h"
#include "read/reader.h"

enum hp_loader { HP_LOADER_AUTO, HP_LOADER_PYTHON, HP_LOADER_NATIVE };

struct hp_load_options {
    const char *format; /* a reader's name, or NULL to go by content */
    enum hp_loader loader;
    unsigned jobs; /* 0 for all cores */
    bool skip_bad;
    struct hp_limits limits;
    struct hp_store_options store;
    hp_names commands; /* borrowed: the patterns of --comm */
};

/* The profiles are left unfinished. The result is the same for any number of jobs. */
bool hp_load(const hp_files *files, const struct hp_load_options *options, struct hp_loaded *loaded,
             struct hp_error *err);

#endif
