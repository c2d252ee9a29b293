/* Where results and messages go. */
#ifndef HP_CLI_OUTPUT_H
#define HP_CLI_OUTPUT_H

#include "cli/options.h"
#include "report/view.h"

struct cli_output {
    struct hp_view view;
    const char *path; /* as given; NULL for standard output */
    char *target;     /* where the path's links lead */
    char *temporary;  /* NULL when writing directly */
};

/* Opens -o, or standard output. A file is written beside its place and moved there when complete,
 * so a failure leaves an existing one whole. It may not be one of the inputs. */
bool cli_output_open(struct cli_output *out, const struct cli_args *args, struct hp_error *err);

/* Completes the output, or discards it unless `keep`. A closed pipe is no error. */
bool cli_output_close(struct cli_output *out, bool keep, struct hp_error *err);

/* One line on standard error, with control characters made harmless. */
void cli_say(const char *format, ...) HP_PRINTF(1);

/* Says the warnings on standard error, unless the format carries them itself. */
void cli_say_warnings(const struct cli_args *args, const hp_warnings *warnings);

#endif
