#include "cli/manual/manual.h"
#include "cli/options.h"

static const char opening[] =
    ".TH HOTPICKLE 1 \"\" \"hotpickle " HP_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "hotpickle \\- say where a Python program's time goes, and what to change\n"
    ".SH SYNOPSIS\n"
    "\\fBhotpickle\\fR [\\fICOMMAND\\fR] [\\fIOPTION\\fR...] \\fIINPUT\\fR...\n"
    ".SH DESCRIPTION\n"
    "hotpickle reads profiles of a Python program and says how much time goes to pickling,\n"
    "copying, decoding, importing and the like, which line causes it, and what to change.\n"
    ".PP\n"
    "An \\fIINPUT\\fR is a profile or a pickle, a directory of them, or \\fB\\-\\fR for standard\n"
    "input.\nIts format is found from its content.\n"
    "Results go to standard output, and messages to standard error.\n"
    "The default command is \\fBreport\\fR.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone, perhaps with warnings.\n"
    ".TP\n.B 1\nA budget of \\fBcheck\\fR is exceeded.\n"
    ".TP\n.B 2\nWrong usage.\n"
    ".TP\n.B 3\nAn input cannot be read, or the output cannot be written.\n"
    ".PP\nWhen its program fails, \\fBrecord\\fR ends with that program's status or signal.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nWhen set, text has no colour unless \\fB\\-\\-color always\\fR is given.\n"
    ".TP\n.B COLUMNS\nThe width of text.\n"
    ".TP\n.B VIRTUAL_ENV\nWhose Python \\fBrecord\\fR and \\fBmeasure\\fR run.\n"
    ".SH SEE ALSO\n"
    ".BR perf (1),\n.BR python3 (1)\n";

/* Writes text that stays as typed, so that it can be pasted into a shell. */
static void write_literal(FILE *out, struct hp_str text) {
    fputs("\\&", out);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.at[i];
        const char *escape = c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : NULL;
        if (escape)
            fputs(escape, out);
        else
            putc(c, out);
    }
}

static void write_option(FILE *out, const struct cli_option *option) {
    fputs(".TP\n\\fB", out);
    if (option->letter)
        fprintf(out, "\\-%c\\fR, \\fB", option->letter);
    fputs("\\-\\-", out);
    write_literal(out, hp_str(option->name));
    if (option->value) {
        fputs("\\fR \\fI", out);
        write_literal(out, hp_str(option->value));
    }
    fputs("\\fR\n", out);
    write_literal(out, hp_str(option->help));
    fputs(option->kind == CLI_LIST ? ".\nMay be repeated.\n" : ".\n", out);
}

static void write_command(FILE *out, int id) {
    const struct cli_command *command = &cli_commands[id];
    fprintf(out, ".SS \"hotpickle %s ", command->name);
    write_literal(out, hp_str(command->operands));
    fputs("\"\n", out);
    write_literal(out, hp_str(command->summary));
    fputs(".\n.PP\n.RS\n.nf\n", out);
    for (struct hp_str rest = hp_str(command->examples); rest.len; putc('\n', out))
        write_literal(out, hp_str_field(&rest, '\n'));
    fputs(".fi\n.RE\n", out);
    const struct cli_option *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        if (option->commands == 1U << id)
            write_option(out, option);
}

/* Names the commands that take the option or those that do not, whichever are fewer. */
static void write_scope(FILE *out, unsigned commands) {
    unsigned most = __builtin_popcount(commands) > CLI_COMMAND_COUNT / 2;
    const char *before = most ? "Not for " : "For ";
    bool any = false;
    for (int id = 0; id < CLI_COMMAND_COUNT; id++) {
        if ((commands >> id & 1) != most) {
            fprintf(out, "%s\\fB%s\\fR", any ? ", " : before, cli_commands[id].name);
            any = true;
        }
    }
    fputs(any ? ".\n" : "", out);
}

void cli_write_man_page(FILE *out) {
    fputs(opening, out);
    for (int id = 0; id < CLI_COMMAND_COUNT; id++)
        write_command(out, id);
    fputs(".SH SHARED OPTIONS\n", out);
    const struct cli_option *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++) {
        if (__builtin_popcount(option->commands) > 1) {
            write_option(out, option);
            write_scope(out, option->commands);
        }
    }
    fputs(closing, out);
}
