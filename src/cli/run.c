#include "cli/run.h"

#include "cli/config/config.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "python/interpreter.h"

#include <signal.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static void set_up_process(void) {
    /* A closed pipe and a file size limit then show as write errors, which are handled. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    /* Or each file's buffer is unmapped and faulted in again (make bench, the merge case). */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

/* Scripts compare the one line, so only a person is also told which file. */
static void print_version(void) {
    printf("hotpickle %s (Python %s)\n", HP_VERSION, hp_python_version());
    if (isatty(STDOUT_FILENO))
        printf("%s\n", hp_python_executable());
}

static int run(int argc, char **argv, struct cli_args *args, struct hp_error *err) {
    bool command_named;
    if (!cli_parse(argc, argv, args, &command_named, err))
        return (int)err->status;
    if (argc < 2) {
        cli_help(stderr, args->command, true);
        return HP_BAD_USAGE;
    }
    if (args->help || args->version) {
        if (args->help)
            cli_help(stdout, args->command, !command_named);
        else
            print_version();
        struct cli_output out = {.view.out = stdout};
        return cli_output_close(&out, true, err) ? HP_OK : (int)err->status;
    }
    if (!cli_configure(args, err) || !cli_check_args(args, err))
        return (int)err->status;
    return cli_commands[args->command].run(args, err);
}

int cli_run(int argc, char **argv) {
    struct cli_args args;
    struct hp_error err = {0};
    set_up_process();
    int status = run(argc, argv, &args, &err);
    if (status != HP_OK && err.message[0] && status == (int)err.status)
        cli_say("%s", err.message);
    cli_args_free(&args);
    return status;
}
