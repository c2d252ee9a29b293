/* Records a process that is already running, by having py-spy read it. */
#ifndef HP_RECORD_SPY_H
#define HP_RECORD_SPY_H

#include "record/directory.h"

struct hp_spy_options {
    long pid;
    long seconds; /* 0 or less: until Ctrl-C, or until the process ends */
    bool native;
};

/* The py-spy beside this command or on PATH, if it can be pointed at that process. The caller
 * frees it. NULL on failure. */
char *hp_spy_find(const struct hp_spy_options *options, struct hp_error *err);

bool hp_spy_record(const char *spy, const struct hp_spy_options *options,
                   const struct hp_recording *r, struct hp_error *err);

#endif
