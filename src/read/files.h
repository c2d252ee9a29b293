/* Turns the inputs on a command line into a list of files. */
#ifndef HP_READ_FILES_H
#define HP_READ_FILES_H

#include "base/warning.h"

struct hp_file {
    char *path;
    uint64_t bytes; /* 0 for a pipe, and for a folder that is one store */
};

typedef HP_VEC(struct hp_file) hp_files;

/* Directories are walked in name order, each once however it is linked, without hidden entries.
 * Special files in them are left out with a warning, as are unreadable ones under `skip_bad`. */
bool hp_list_files(const hp_names *inputs, bool skip_bad, hp_files *files, hp_warnings *warnings,
                   struct hp_error *err);
void hp_files_free(hp_files *files);

/* If the path is a link to nothing, makes the error say so. */
void hp_explain_broken_link(const char *path, struct hp_error *err);

#endif
