/* The directory of a recording: profiles to be read, and a hidden folder for everything else. */
#ifndef HP_RECORD_DIRECTORY_H
#define HP_RECORD_DIRECTORY_H

#include "base/error.h"
#include "base/str.h"

#define HP_PYTHON_RECORDINGS "python-*.prof|python-*.samples"
#define HP_NATIVE_RECORDING "perf.txt.gz"
#define HP_SPY_RECORDING "py-spy.json"
#define HP_PAYLOADS_FOLDER "payloads" /* in the hidden one */

/* Receives what the user should hear at once, while the recording goes on. */
typedef void hp_say(const char *format, ...) HP_PRINTF(1);

struct hp_recording {
    char *shown;         /* as the user would write it */
    char *path, *hidden; /* absolute, since the program may change directory */
    int lock;
    hp_say *say;
};

/* Makes the directory, named after the time when `path` is NULL.
 * Nothing is deleted: an earlier recording moves into the hidden folder, and a directory with
 * other files is refused. Close it afterwards even if this fails. */
bool hp_recording_open(struct hp_recording *r, const char *path, hp_say *say, struct hp_error *err);

/* Replaces a file of that name without writing into it, since a program may have it loaded. */
bool hp_write_new_file(const char *path, struct hp_str bytes, struct hp_error *err);

/* Whether a file's name matches the pattern. */
bool hp_recording_has(const struct hp_recording *r, const char *pattern);

void hp_recording_close(struct hp_recording *r);

#endif
