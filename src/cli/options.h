/* The commands and their options: one table for parsing, --help, the man page and completions. */
#ifndef HP_CLI_OPTIONS_H
#define HP_CLI_OPTIONS_H

#include "analyze/analysis.h"
#include "analyze/prepare/prepare.h"
#include "read/load.h"

enum cli_command_id {
    CLI_REPORT,
    CLI_TOP,
    CLI_EXPLAIN,
    CLI_DIFF,
    CLI_CHECK,
    CLI_EXPORT,
    CLI_PICKLE,
    CLI_MEASURE,
    CLI_RECORD,
    CLI_FIX,
    CLI_MANUAL,
    CLI_COMMAND_COUNT
};

/* Strings are borrowed from argv or from `kept`. */
struct cli_args {
    enum cli_command_id command;
    hp_names operands;

    /* Choices are indexes into the option's list; numbers are -1 when not given. */
    long format, sort, loader, limit, jobs, color;
    const char *output, *input_format, *config;
    bool json, stacks, skip_bad, no_config, no_source, help, version;
    hp_names rule_files, raised_limits;
    struct hp_filter filter;
    struct hp_analysis_options analysis;

    bool normalize;       /* diff, check */
    bool typed_baselines; /* check: they came from the command line */
    hp_names budgets;     /* check */
    size_t typed_budgets; /* how many of those came from the command line */
    hp_names baselines;   /* check */
    const char *to;       /* export */
    long profile;         /* export */

    const char *key; /* stores */
    long most_keys;

    bool trust;                                         /* measure */
    bool sample, trace, prepare, keep_payloads, native; /* record */
    long timeout_seconds, memory_mb;                    /* measure */
    const char *python;                                 /* measure, record */
    long pid, duration_seconds;                         /* record */

    const char *test; /* fix */
    bool apply;       /* fix */

    struct hp_load_options load; /* worked out from the above by cli_check_args */
    struct hp_interner kept;
};

enum cli_option_kind { CLI_FLAG, CLI_TEXT, CLI_LIST, CLI_NUMBER, CLI_CHOICE };

struct cli_option {
    const char *name; /* without dashes */
    char letter;      /* or 0 */
    enum cli_option_kind kind;
    const char *value; /* "FILE", "N" or "a|b|c"; NULL for a flag */
    unsigned commands; /* a bit per command id */
    size_t offset;     /* in struct cli_args */
    const char *help;
};

struct cli_command {
    const char *name, *operands, *summary;
    const char *examples; /* a command per line */
    size_t min_operands, max_operands;

    /* Returns the exit status. If it fills `err`, that is printed. */
    int (*run)(const struct cli_args *args, struct hp_error *err);
};

extern const struct cli_command cli_commands[CLI_COMMAND_COUNT];

/* NULL past the last. */
const struct cli_option *cli_option_at(size_t index);

#endif
