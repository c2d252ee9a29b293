/* hotpickle: where a Python program's time goes, from any profile of it.
 *
 * Compile with `pkg-config --cflags --libs hotpickle`. This header is the whole public interface.
 * The library may start an embedded Python, unless one is running already; a caller that runs one
 * must not hold its lock. If memory runs out, it prints a message and exits with status 3.
 * The caller's locale changes nothing that the library reads or writes. */
#ifndef HOTPICKLE_H
#define HOTPICKLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HP_VERSION "1.0.0"

/* The values are the command's exit codes. */
enum hp_status { HP_OK = 0, HP_OVER_BUDGET = 1, HP_BAD_USAGE = 2, HP_BAD_INPUT = 3 };

/* Filled by a function that fails. The message names the file, the position and the cause. */
struct hp_error {
    enum hp_status status;
    char message[4096];
};

/* The analysis of some inputs. Every string below is borrowed from it. */
struct hp_report;

/* Reads and analyses files or directories as the command does by default. NULL on failure. */
struct hp_report *hp_report_open(const char *const *paths, size_t count, struct hp_error *err);

/* Accepts NULL. */
void hp_report_free(struct hp_report *report);

/* Inputs that measure the same thing in the same way form one profile. */
struct hp_profile_summary {
    const char *unit;     /* "seconds", "samples", "bytes", or an event's name */
    const char *evidence; /* "stacks", "edges" or "flat" */
    double total;         /* in the unit */
};

/* Shares are fractions of the profile's total, and low <= share <= high. */
struct hp_category_summary {
    const char *name;
    const char *certainty; /* "exact", "bounded", "at-least" or "estimate" */
    double share, low, high;
    const char *caller; /* the function that enters it most; NULL unless that is proven */
};

/* Each fills its summary and returns true, or returns false when an index is past the last.
 * Categories come costliest first. */
bool hp_report_profile(const struct hp_report *report, size_t profile,
                       struct hp_profile_summary *summary);
bool hp_report_category(const struct hp_report *report, size_t profile, size_t category,
                        struct hp_category_summary *summary);

/* Writes the whole report as "text", "json", "markdown", "csv" or "html". JSON has everything,
 * warnings included. */
bool hp_report_write(const struct hp_report *report, const char *format, FILE *out,
                     struct hp_error *err);

#ifdef __cplusplus
}
#endif

#endif
