#include "cli/parse.h"

#include "cli/stores.h"
#include "read/formats.h"
#include "report/view.h"

enum { MAX_JOBS = 1024 };

static void *field_of(struct cli_args *args, const struct cli_option *option) {
    return (char *)args + option->offset;
}

static bool runs_program(const struct cli_args *args) {
    return args->command == CLI_RECORD || args->command == CLI_FIX;
}

static bool applies(const struct cli_option *option, const struct cli_args *args) {
    return option->commands >> args->command & 1;
}

/* Prefers the row for this command, since two commands can give one name different meanings. */
static const struct cli_option *find_option(const struct cli_args *args, struct hp_str name,
                                            char letter) {
    const struct cli_option *option, *found = NULL;
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        if ((letter ? option->letter == letter : hp_str_is(name, option->name)) &&
            (!found || applies(option, args)))
            found = option;
    return found;
}

static bool parse_choice(const struct cli_option *option, const char *value, long *index,
                         struct hp_error *err) {
    *index = 0;
    for (struct hp_str rest = hp_str(option->value); rest.len; ++*index)
        if (hp_str_is(hp_str_field(&rest, '|'), value))
            return true;
    return hp_fail_usage(err, "--%s takes %s, not '%s'", option->name, option->value, value);
}

static bool set_option(struct cli_args *args, const struct cli_option *option, const char *value,
                       struct hp_error *err) {
    void *field = field_of(args, option);
    uint64_t number;
    switch (option->kind) {
    case CLI_FLAG:
        if (!hp_glob("true|false", hp_str(value)))
            return hp_fail_usage(err, "--%s is true or false, not '%s'", option->name, value);
        *(bool *)field = value[0] == 't';
        return true;
    case CLI_TEXT:
        *(const char **)field = value;
        return true;
    case CLI_LIST:
        HP_PUSH(*(hp_names *)field, value);
        return true;
    case CLI_NUMBER:
        if (!hp_str_to_u64(hp_str(value), &number) || number > INT32_MAX)
            return hp_fail_usage(err, "--%s takes a whole number, not '%s'", option->name, value);
        *(long *)field = (long)number;
        return true;
    case CLI_CHOICE:
        break;
    }
    return parse_choice(option, value, field, err);
}

static bool is_set(struct cli_args *args, const struct cli_option *option) {
    void *field = field_of(args, option);
    if (option->kind == CLI_FLAG)
        return *(bool *)field;
    if (field == &args->baselines) /* those on the command line replace a file's */
        return args->typed_baselines;
    if (option->kind == CLI_TEXT)
        return *(const char **)field != NULL;
    return option->kind != CLI_LIST && *(long *)field >= 0;
}

/* To an export, a limit is the number of boxes, and a graph file keeps everything. */
static bool is_meant_for_reports(const struct cli_args *args, const char *name) {
    bool keeps_all = args->to && strcmp(args->to, "graph") == 0;
    return args->command == CLI_EXPORT &&
           hp_glob(keeps_all ? "limit|comm|focus|ignore" : "limit", hp_str(name));
}

bool cli_set_default(struct cli_args *args, const char *name, const char *value,
                     struct hp_error *err) {
    const struct cli_option *option = find_option(args, hp_str(name), 0);
    if (!option)
        return hp_fail_usage(err, "there is no option '%s'", name);
    /* A file that merely lies in the working directory must not run code or replace files. */
    if (hp_glob("trust|test|apply|keep-payloads|prepare|pid|python|output|config|no-config|help|"
                "version|json",
                hp_str(name)))
        return hp_fail_usage(err, "'%s' can be given only on the command line", name);
    bool has_mode = (args->sample || args->trace) && hp_glob("sample|trace", hp_str(name));
    if (!applies(option, args) || is_set(args, option) || has_mode ||
        is_meant_for_reports(args, name))
        return true;
    uint32_t kept = hp_intern(&args->kept, hp_str(value));
    return set_option(args, option, args->kept.strings.at[kept].at, err);
}

/* Splits "--name=value" and "-ovalue"; `value` is NULL when none is attached. */
static const struct cli_option *read_option(const struct cli_args *args, const char *word,
                                            const char **value) {
    if (word[1] != '-') {
        *value = word[2] ? word + 2 : NULL;
        return find_option(args, hp_str(""), word[1]);
    }
    const char *equals = strchr(word, '=');
    *value = equals ? equals + 1 : NULL;
    return find_option(args, (struct hp_str){word + 2, strcspn(word + 2, "=")}, 0);
}

static bool is_option(const char *word) {
    return word[0] == '-' && word[1];
}

/* The command is the first operand, so shared options may stand before it. */
static int find_command(int argc, char **argv, struct cli_args *args) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (is_option(argv[i])) {
            const char *value;
            const struct cli_option *option = read_option(args, argv[i], &value);
            i += option && option->kind != CLI_FLAG && !value;
            continue;
        }
        for (int id = 0; id < CLI_COMMAND_COUNT; id++) {
            if (strcmp(argv[i], cli_commands[id].name) == 0) {
                args->command = (enum cli_command_id)id;
                return i;
            }
        }
        break;
    }
    return 0;
}

static bool take_option(char **argv, int *i, struct cli_args *args, struct hp_error *err) {
    const char *word = argv[*i], *value, *command = cli_commands[args->command].name;
    const struct cli_option *option = read_option(args, word, &value);
    if (!option)
        return hp_fail_usage(err, "there is no option %s; see hotpickle %s --help", word, command);
    if (!applies(option, args))
        return hp_fail_usage(err, "%s does not take --%s; see hotpickle %s --help", command,
                             option->name, command);
    if (!value)
        value = option->kind == CLI_FLAG ? "true" : argv[++*i];
    if (!value)
        return hp_fail_usage(err, "%s needs a value: %s", word, option->value);
    return set_option(args, option, value, err);
}

bool cli_parse(int argc, char **argv, struct cli_args *args, bool *command_named,
               struct hp_error *err) {
    *args = (struct cli_args){0};
    const struct cli_option *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        if (option->kind == CLI_NUMBER || option->kind == CLI_CHOICE)
            *(long *)field_of(args, option) = -1;
    int command_at = find_command(argc, argv, args);
    *command_named = command_at > 0;
    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        if (i == command_at)
            continue;
        /* As with python itself, what follows the script or -m belongs to the recorded program. */
        bool recorded = runs_program(args) && (!is_option(argv[i]) || strcmp(argv[i], "-m") == 0);
        options_ended = options_ended || recorded;
        if (options_ended || !is_option(argv[i]))
            HP_PUSH(args->operands, argv[i]);
        else if (strcmp(argv[i], "--") == 0)
            options_ended = true;
        else if (!take_option(argv, &i, args, err))
            return false;
    }
    args->typed_budgets = args->budgets.len;
    args->typed_baselines = args->baselines.len;
    return true;
}

static bool check_input_format(const char *name, struct hp_error *err) {
    if (!name || hp_reader_named(name))
        return true;
    hp_buffer names = {0};
    for (size_t i = 0; hp_reader_at(i); i++)
        hp_buffer_printf(&names, "%s%s", i ? "|" : "", hp_reader_at(i)->name);
    hp_fail_usage(err, "--input-format takes %s, not '%s'", names.at, name);
    free(names.at);
    return false;
}

bool cli_check_args(struct cli_args *args, struct hp_error *err) {
    const struct cli_command *command = &cli_commands[args->command];
    if (args->operands.len < command->min_operands || args->operands.len > command->max_operands)
        return hp_fail_usage(err, "usage: hotpickle %s [OPTION...] %s; see hotpickle %s --help",
                             command->name, command->operands, command->name);
    size_t standard_inputs = 0;
    HP_EACH (baseline, args->baselines)
        standard_inputs += strcmp(*baseline, "-") == 0;
    HP_EACH (operand, args->operands)
        standard_inputs += strcmp(*operand, "-") == 0;
    if (standard_inputs > 1 && !runs_program(args))
        return hp_fail_usage(err, "standard input can be read only once");
    args->format = args->json ? HP_JSON : args->format < 0 ? HP_TEXT : args->format;
    args->filter.one_of_two = args->command == CLI_DIFF || args->baselines.len;
    args->filter.rules = &args->analysis.rules;
    args->filter.source_roots = args->no_source ? NULL : &args->analysis.source_roots;
    args->filter.as_recorded = args->command == CLI_EXPORT || args->command == CLI_TOP;
    args->analysis.find_sites = !args->no_source;
    args->load = (struct hp_load_options){
        .format = args->input_format,
        .loader = args->loader < 0 ? HP_LOADER_AUTO : (enum hp_loader)args->loader,
        .jobs = args->jobs < 0 ? 0 : (unsigned)(args->jobs < MAX_JOBS ? args->jobs : MAX_JOBS),
        .skip_bad = args->skip_bad,
        .limits = hp_default_limits(),
    };
    args->analysis.jobs = args->load.jobs;
    cli_prepare_stores(args);
    HP_EACH (setting, args->raised_limits)
        if (!hp_limits_raise(&args->load.limits, *setting, err))
            return false;
    return check_input_format(args->input_format, err);
}

void cli_args_free(struct cli_args *args) {
    const struct cli_option *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        if (option->kind == CLI_LIST)
            free(((hp_names *)field_of(args, option))->at);
    free(args->operands.at);
    hp_rules_free(&args->analysis.rules);
    hp_interner_free(&args->kept);
}
