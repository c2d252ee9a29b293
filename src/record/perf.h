/* The native half of a recording. When perf fails, these say how to fix that and carry on. */
#ifndef HP_RECORD_PERF_H
#define HP_RECORD_PERF_H

#include "record/directory.h"

#include <sys/types.h>

struct hp_perf_run {
    bool frame_pointers; /* the interpreter keeps them, so perf need not copy stacks */
    bool python_frames;  /* -X perf works, and stacks can be followed through its trampolines */
    pid_t pid;           /* 0 when perf is not running */
    int leash;           /* perf stops when this is closed */
};

/* Asks the interpreter how it was built. */
struct hp_perf_run hp_perf_plan(const char *python);

/* Returns once perf follows `target` and whatever that starts. */
void hp_perf_attach(struct hp_perf_run *perf, pid_t target, const struct hp_recording *r);

/* Stops perf and saves its samples as text, which needs none of this machine's binaries later. */
void hp_perf_finish(struct hp_perf_run *perf, const struct hp_recording *r);

#endif
