/* Puts the part that runs inside the program, src/inside, where the program will load it. */
#ifndef HP_RECORD_RECORDER_H
#define HP_RECORD_RECORDER_H

#include "base/memory.h"
#include "record/directory.h"

struct hp_recorder_settings {
    const char *mode; /* "sample", "trace" or "patch", for inside/scripts/start.py */
    bool keep_payloads;
    hp_names app, hooks;
};

/* Writes scripts of the asset folder `from`, under the names that they import one another by.
 * `names` has white space between them. */
bool hp_write_scripts(const char *folder, const char *from, struct hp_str names,
                      struct hp_error *err);

/* A Python that has the folder on its PYTHONPATH then loads the recorder. */
bool hp_recorder_write(const char *folder, const struct hp_recorder_settings *settings,
                       struct hp_error *err);

/* Writes it into the hidden folder, and changes this process's environment so that every Python
 * started from it loads the recorder. */
bool hp_recorder_install(const struct hp_recording *r, const struct hp_recorder_settings *settings,
                         struct hp_error *err);

/* After the run: takes in what the recorder had to leave in the hidden folder. */
void hp_recorder_collect(const struct hp_recording *r);

#endif
