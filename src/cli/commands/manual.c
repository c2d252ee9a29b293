#include "cli/manual/manual.h"

#include "cli/commands/commands.h"
#include "cli/output.h"

static const struct {
    const char *name;
    void (*write)(FILE *out);
} manuals[] = {
    {"man", cli_write_man_page},
    {"bash", cli_write_bash_completion},
    {"zsh", cli_write_zsh_completion},
};

int cli_manual(const struct cli_args *args, struct hp_error *err) {
    const char *wanted = args->operands.at[0];
    for (size_t i = 0; i < HP_COUNT(manuals); i++) {
        if (strcmp(wanted, manuals[i].name) != 0)
            continue;
        struct cli_output out;
        if (!cli_output_open(&out, args, err))
            return (int)err->status;
        manuals[i].write(out.view.out);
        return cli_output_close(&out, true, err) ? HP_OK : (int)err->status;
    }
    hp_fail_usage(err, "manual takes %s, not '%s'", cli_commands[CLI_MANUAL].operands, wanted);
    return (int)err->status;
}
