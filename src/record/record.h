/* Runs a program under one or more back ends, each of which leaves files in the directory. */
#ifndef HP_RECORD_RECORD_H
#define HP_RECORD_RECORD_H

#include "record/recorder.h"
#include "record/spy.h"

struct hp_record_options {
    const char *directory; /* NULL to name it after the time */
    const char *python;
    hp_names command; /* a script, Python's own options or a program, and then the arguments */
    struct hp_recorder_settings recorder;
    bool native;
    bool quiet; /* the program's standard output goes to standard error */
    hp_say *say;
};

/* Fails only if the program could not be started. `status` is as waitpid gives it.
 * Close `r` afterwards in either case. */
bool hp_record(const struct hp_record_options *options, struct hp_recording *r, int *status,
               struct hp_error *err);

/* Only puts the recorder into the directory, for a program that loads it by itself. */
bool hp_record_prepare(const struct hp_record_options *options, struct hp_error *err);

/* Records a process that is already running; `options` gives only the directory and `say`. */
bool hp_record_running(const struct hp_record_options *options, const struct hp_spy_options *spy,
                       struct hp_recording *r, struct hp_error *err);

/* Fails, with the likely cause, if the run left nothing to report on. */
bool hp_record_check_saved(const struct hp_recording *r, int status, struct hp_error *err);

#endif
