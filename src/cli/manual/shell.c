/* Completions. Both scripts find the command as parse.c does: it is the first operand, if any. */
#include "cli/manual/manual.h"
#include "cli/options.h"
#include "read/formats.h"

enum completion { NOTHING, FILES, DIRECTORIES, WORDS };

/* For an option's value or a command's operands, as the table spells them. */
static enum completion completion_of(const char *name, const char *value) {
    if (strchr(value, '|') || strcmp(name, "input-format") == 0)
        return WORDS;
    if (hp_glob("*DIR|PREFIX", hp_str(value)))
        return DIRECTORIES;
    return hp_glob("FILE|INPUT", hp_str(value)) ? FILES : NOTHING;
}

static void write_words(FILE *out, const char *value) {
    if (!strchr(value, '|'))
        for (size_t i = 0; hp_reader_at(i); i++)
            fprintf(out, "%s%s", i ? " " : "", hp_reader_at(i)->name);
    else
        for (; *value; value++)
            putc(*value == '|' ? ' ' : *value, out);
}

/* The next option of the command at or after `*index`, or NULL. */
static const struct cli_option *next_option(int command, size_t *index) {
    const struct cli_option *option;
    while ((option = cli_option_at((*index)++)) && !(option->commands >> command & 1))
        continue;
    return option;
}

static void write_spellings(FILE *out, const struct cli_option *option, char separator) {
    if (option->letter)
        fprintf(out, "-%c%c", option->letter, separator);
    fprintf(out, "--%s", option->name);
}

static void write_command_names(FILE *out, char separator) {
    for (int id = 0; id < CLI_COMMAND_COUNT; id++)
        fprintf(out, "%.*s%s", id > 0, &separator, cli_commands[id].name);
}

/* Shell code that sets `command` and `operands` from the words in the array `before`. */
static void write_command_search(FILE *out) {
    fputs("    local command=report operands=0 value= word\n"
          "    for word in \"${before[@]}\"; do\n"
          "        [[ $word == = ]] && value=1 && continue\n"
          "        [[ $value ]] && value= && continue\n"
          "        case $word in\n        ",
          out);
    const struct cli_option *option;
    for (size_t i = 0, written = 0; (option = cli_option_at(i)); i++) {
        if (option->value) {
            fputs(written++ ? "|" : "", out);
            write_spellings(out, option, '|');
        }
    }
    fputs(") value=1 ;;\n        -?*) ;;\n        ", out);
    write_command_names(out, '|');
    fputs(") ((operands++)) || command=$word ;;\n"
          "        *) ((++operands)) ;;\n"
          "        esac\n"
          "    done\n",
          out);
}

static void write_bash_value(FILE *out, const struct cli_option *option) {
    static const char *const actions[] = {
        [NOTHING] = "compopt +o default 2>/dev/null; return",
        [FILES] = "return",
        [DIRECTORIES] = "compopt +o default -o dirnames 2>/dev/null; return",
        [WORDS] = "offered='",
    };
    enum completion completion = completion_of(option->name, option->value);
    fputs("        ", out);
    write_spellings(out, option, '|');
    fprintf(out, ") %s", actions[completion]);
    if (completion == WORDS) {
        write_words(out, option->value);
        putc('\'', out);
    }
    fputs(" ;;\n", out);
}

static void write_bash_command(FILE *out, int id) {
    const struct cli_command *command = &cli_commands[id];
    const struct cli_option *option;
    fprintf(out, "    %s)\n        options='", command->name);
    for (size_t i = 0; (option = next_option(id, &i));)
        fprintf(out, "--%s ", option->name);
    fputs("'\n        case $previous in\n", out);
    for (size_t i = 0; (option = next_option(id, &i));)
        if (option->value)
            write_bash_value(out, option);
    if (completion_of(command->name, command->operands) == WORDS) {
        fputs("        *) [[ $current == -* ]] || offered='", out);
        write_words(out, command->operands);
        fputs("' ;;\n", out);
    }
    fputs("        esac ;;\n", out);
}

void cli_write_bash_completion(FILE *out) {
    fputs("# Completion of hotpickle for bash. With nothing on offer, bash completes file names.\n"
          "_hotpickle() {\n"
          "    local before=(\"${COMP_WORDS[@]:1:COMP_CWORD-1}\") options= offered=\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
          "    [[ $current == = ]] && current=\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
          "    COMPREPLY=()\n"
          "    [[ \" ${before[*]} \" == *' -- '* ]] && return\n",
          out);
    write_command_search(out);
    fputs("    case $command in\n", out);
    for (int id = 0; id < CLI_COMMAND_COUNT; id++)
        write_bash_command(out, id);
    fputs("    esac\n"
          "    if [[ $offered ]]; then\n"
          "        COMPREPLY=($(compgen -W \"$offered\" -- \"$current\"))\n"
          "    elif [[ $current == -* ]]; then\n"
          "        COMPREPLY=($(compgen -W \"$options\" -- \"$current\"))\n"
          "    elif ((operands == 0)); then\n"
          "        compopt -o filenames 2>/dev/null\n"
          "        mapfile -t COMPREPLY < <(compgen -W '",
          out);
    write_command_names(out, ' ');
    fputs("' -f -- \"$current\")\n"
          "    fi\n"
          "}\n"
          "complete -o default -F _hotpickle hotpickle\n",
          out);
}

/* For use inside single quotes, in a specification of _arguments. */
static void write_zsh_text(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", out);
        else if (strchr("[]:\\", *text))
            putc('\\', out);
        putc(*text, out);
    }
}

static void write_zsh_action(FILE *out, enum completion completion, const char *value) {
    static const char *const actions[] = {
        [NOTHING] = " ", [FILES] = "_files", [DIRECTORIES] = "_files -/", [WORDS] = "("};
    putc(':', out);
    write_zsh_text(out, value);
    fprintf(out, ":%s", actions[completion]);
    if (completion == WORDS) {
        write_words(out, value);
        putc(')', out);
    }
}

static void write_zsh_option(FILE *out, const struct cli_option *option, bool by_letter) {
    fprintf(out, "        '%s", option->kind == CLI_LIST ? "*" : "");
    if (by_letter)
        fprintf(out, "-%c%s[", option->letter, option->value ? "+" : "");
    else
        fprintf(out, "--%s%s[", option->name, option->value ? "=" : "");
    write_zsh_text(out, option->help);
    putc(']', out);
    if (option->value)
        write_zsh_action(out, completion_of(option->name, option->value), option->value);
    fputs("'\n", out);
}

static void write_zsh_command(FILE *out, int id) {
    const struct cli_command *command = &cli_commands[id];
    const struct cli_option *option;
    fprintf(out, "    %s) specs=(\n", command->name);
    for (size_t i = 0; (option = next_option(id, &i));) {
        write_zsh_option(out, option, false);
        if (option->letter)
            write_zsh_option(out, option, true);
    }
    bool words = completion_of(command->name, command->operands) == WORDS;
    fputs("        '*", out);
    write_zsh_action(out, words ? WORDS : FILES, command->operands);
    fputs("'\n    ) ;;\n", out);
}

void cli_write_zsh_completion(FILE *out) {
    fputs("#compdef hotpickle\n"
          "_hotpickle() {\n"
          "    local -a specs before=(\"${(@)words[2,CURRENT-1]}\") known=(\n",
          out);
    for (int id = 0; id < CLI_COMMAND_COUNT; id++) {
        fprintf(out, "        '%s:", cli_commands[id].name);
        write_zsh_text(out, cli_commands[id].summary);
        fputs("'\n", out);
    }
    fputs("    )\n", out);
    write_command_search(out);
    fputs("    case $command in\n", out);
    for (int id = 0; id < CLI_COMMAND_COUNT; id++)
        write_zsh_command(out, id);
    fputs("    esac\n"
          "    local result=1\n"
          "    [[ $operands == 0 && -z $value ]] && _describe command known && result=0\n"
          "    _arguments -S $specs && result=0\n"
          "    return result\n"
          "}\n"
          "if [[ $zsh_eval_context[-1] == loadautofunc ]]; then\n"
          "    _hotpickle \"$@\"\n"
          "else\n"
          "    compdef _hotpickle hotpickle\n"
          "fi\n",
          out);
}
