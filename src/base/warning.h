/* Warnings flow forward: each stage copies those of the stage before it, and adds its own. */
#ifndef HP_BASE_WARNING_H
#define HP_BASE_WARNING_H

#include "base/error.h"
#include "base/memory.h"

struct hp_warning {
    char *id, *message;
};

/* Zeroed is empty. */
typedef HP_VEC(struct hp_warning) hp_warnings;

/* `id` is one of those in docs/reference/json.md. */
void hp_warn(hp_warnings *warnings, const char *id, const char *format, ...) HP_PRINTF(3);

hp_warnings hp_warnings_copy(const hp_warnings *warnings);

/* Adds those of `other` that `warnings` lacks, with "label: " before each. */
void hp_warnings_adopt(hp_warnings *warnings, const hp_warnings *other, const char *label);

/* Releases the contents and leaves the list empty. */
void hp_warnings_clear(hp_warnings *warnings);

#endif
