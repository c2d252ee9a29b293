/* The part of a recording that runs inside the program: the files of record/scripts. */
#ifndef HP_RECORD_RECORDER_H
#define HP_RECORD_RECORDER_H

#include "record/directory.h"

/* Puts the recorder in the hidden folder, and changes this process's environment so that every
 * Python started from it loads the recorder. */
bool hp_recorder_install(const struct hp_recording *r, struct hp_error *err);

#endif
