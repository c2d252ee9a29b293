/* The part of a recording that runs inside the program: record/scripts and record/sampler. */
#ifndef HP_RECORD_RECORDER_H
#define HP_RECORD_RECORDER_H

#include "base/memory.h"
#include "record/directory.h"

struct hp_recorder_settings {
    bool sample; /* instead of cProfile */
    bool keep_payloads;
    hp_names app;
};

/* Puts the recorder in the hidden folder, and changes this process's environment so that every
 * Python started from it loads the recorder. */
bool hp_recorder_install(const struct hp_recording *r, const struct hp_recorder_settings *settings,
                         struct hp_error *err);

/* After the run: takes in what the recorder had to leave in the hidden folder. */
void hp_recorder_collect(const struct hp_recording *r);

#endif
