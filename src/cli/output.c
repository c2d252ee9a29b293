#include "cli/output.h"

#include "base/utf8.h"
#include "model/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIN_COLUMNS = 60, MAX_COLUMNS = 120, WARNINGS_SAID = 20, MOST_LINKS = 40 };
enum { COLOR_ALWAYS = 1, COLOR_NEVER };

static const char *volatile unfinished;

void cli_say(const char *format, ...) {
    hp_buffer raw = {0}, text = {0};
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(&raw, format, args);
    va_end(args);
    hp_add_printable(&text, hp_buffer_str(&raw));
    fprintf(stderr, "hotpickle: %s\n", text.at);
    free(text.at);
    free(raw.at);
}

void cli_say_warnings(const struct cli_args *args, const hp_warnings *warnings) {
    if (args->format == HP_JSON || args->format == HP_HTML || args->format == HP_MARKDOWN)
        return;
    for (size_t i = 0; i < warnings->len && i < WARNINGS_SAID; i++)
        cli_say("%s: %s", warnings->at[i].id, warnings->at[i].message);
    if (warnings->len > WARNINGS_SAID)
        cli_say("%zu more warnings; --json lists them all", warnings->len - WARNINGS_SAID);
}

static unsigned terminal_columns(FILE *out) {
    struct winsize size;
    uint64_t columns = HP_USUAL_COLUMNS;
    const char *wanted = getenv("COLUMNS");
    if ((!wanted || !hp_str_to_u64(hp_str(wanted), &columns)) &&
        ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col)
        columns = size.ws_col;
    return (unsigned)fmax(MIN_COLUMNS, fmin((double)columns, MAX_COLUMNS));
}

static bool wants_color(long choice, FILE *out) {
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (choice == COLOR_ALWAYS || choice == COLOR_NEVER)
        return choice == COLOR_ALWAYS;
    return isatty(fileno(out)) && !(no_color && *no_color) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool is_same_file(const char *path, const struct stat *status) {
    struct stat other;
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
           other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

static bool is_input(const struct cli_args *args, const struct stat *status) {
    hp_names inputs = {0};
    for (size_t i = args->command == CLI_EXPLAIN; i < args->operands.len; i++)
        HP_PUSH(inputs, args->operands.at[i]);
    HP_EACH (rules, args->rule_files)
        HP_PUSH(inputs, *rules);
    HP_EACH (baseline, args->baselines)
        HP_PUSH(inputs, *baseline);
    if (args->config)
        HP_PUSH(inputs, args->config);
    hp_files files = {0};
    hp_warnings ignored = {0};
    struct hp_error unused;
    hp_list_files(&inputs, true, &files, &ignored, &unused);
    bool found = false;
    HP_EACH (file, files)
        found = found || is_same_file(file->path, status);
    hp_warnings_clear(&ignored);
    hp_files_free(&files);
    free(inputs.at);
    return found;
}

static int folder_length(const char *path) {
    return (int)(strlen(path) - hp_path_base(hp_str(path)).len);
}

/* The next run would read the output as one more input. */
static void warn_if_among_inputs(const struct cli_args *args, const char *path) {
    char *folder = hp_format("%.*s.", folder_length(path), path);
    struct stat status;
    if (hp_path_base(hp_str(path)).at[0] != '.' && stat(folder, &status) == 0)
        HP_EACH (operand, args->operands)
            if (is_same_file(*operand, &status))
                cli_say("%s is inside the input %s, and would be read with it next time", path,
                        *operand);
    free(folder);
}

/* Running out of memory exits on the spot. */
static void remove_at_exit(void) {
    if (unfinished)
        unlink(unfinished);
}

static void remove_unfinished(int signal_number) {
    remove_at_exit();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void remove_on_signals(const char *path) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    static bool arranged;
    unfinished = path;
    for (size_t i = 0; !arranged && i < HP_COUNT(fatal); i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            signal(fatal[i], remove_unfinished);
    }
    arranged = arranged || atexit(remove_at_exit) == 0;
}

/* The descriptor of this process that the path names, as /dev/fd/1 does; otherwise -1. */
static int descriptor_named(const char *path) {
    char *folder = hp_format("%.*s.", folder_length(path), path);
    struct stat own;
    uint64_t number;
    bool named = hp_str_to_u64(hp_path_base(hp_str(path)), &number) && number <= INT_MAX &&
                 stat("/dev/fd", &own) == 0 && is_same_file(folder, &own);
    free(folder);
    return named ? (int)number : -1;
}

/* Where the links lead, whether or not a file is there yet. NULL for a loop. */
static char *follow_links(const char *path) {
    char *at = hp_str_copy(hp_str(path)), next[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t len = descriptor_named(at) < 0 ? readlink(at, next, sizeof next) : -1;
        if (len <= 0)
            return at;
        char *link = at;
        at = hp_format("%.*s%.*s", next[0] == '/' ? 0 : folder_length(link), link, (int)len, next);
        free(link);
    }
    free(at);
    errno = ELOOP;
    return NULL;
}

/* Opening it anew would lose its position, and that the shell is appending. */
static FILE *open_descriptor(int fd) {
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "w");
    if (copy >= 0 && !file) {
        close(copy);
        errno = EBADF;
    }
    return file;
}

static FILE *open_beside(struct cli_output *out, const struct stat *existing) {
    if (existing && access(out->target, W_OK) != 0)
        return NULL;
    out->temporary = hp_format("%.*s.hotpickle-XXXXXX", folder_length(out->target), out->target);
    remove_on_signals(out->temporary);
    int fd = mkostemp(out->temporary, O_CLOEXEC);
    if (fd < 0) {
        unfinished = NULL;
        return NULL;
    }
    mode_t mask = umask(0);
    umask(mask);
    fchmod(fd, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fdopen(fd, "w");
}

static bool open_file(struct cli_output *out, const struct cli_args *args, struct hp_error *err) {
    struct stat status;
    bool exists = stat(out->path, &status) == 0;
    if (exists && S_ISREG(status.st_mode) && is_input(args, &status))
        return hp_fail(err, "%s: refusing to overwrite an input; give -o another name", out->path);
    out->target = follow_links(out->path);
    int fd = out->target ? descriptor_named(out->target) : -1;
    out->view.out = !out->target ? NULL
                    : fd >= 0    ? open_descriptor(fd)
                    : exists && !S_ISREG(status.st_mode)
                        ? fopen(out->path, "we")
                        : open_beside(out, exists ? &status : NULL);
    if (out->view.out) {
        warn_if_among_inputs(args, out->path);
        return true;
    }
    hp_fail(err, "%s: cannot write: %s", out->path, strerror(errno));
    free(out->temporary);
    free(out->target);
    return false;
}

bool cli_output_open(struct cli_output *out, const struct cli_args *args, struct hp_error *err) {
    bool to_file = args->output && args->command != CLI_RECORD && strcmp(args->output, "-") != 0;
    *out = (struct cli_output){.view.out = stdout, .path = to_file ? args->output : NULL};
    if (to_file && !open_file(out, args, err))
        return false;
    out->view.format = (enum hp_format)args->format;
    out->view.sort = args->sort < 0 ? HP_BY_SELF : (enum hp_sort)args->sort;
    out->view.limit = args->limit;
    out->view.stacks = args->stacks;
    out->view.columns = terminal_columns(out->view.out);
    out->view.color = args->format == HP_TEXT && wants_color(args->color, out->view.out);
    return true;
}

bool cli_output_close(struct cli_output *out, bool keep, struct hp_error *err) {
    FILE *file = out->view.out;
    int failure = fflush(file) != 0 || ferror(file) ? (errno ? errno : EIO) : 0;
    if (out->path && fclose(file) != 0 && !failure)
        failure = errno;
    if (out->temporary && keep && !failure && rename(out->temporary, out->target) != 0)
        failure = errno;
    if (out->temporary && (!keep || failure))
        unlink(out->temporary);
    unfinished = NULL;
    free(out->temporary);
    free(out->target);
    if (keep && failure && failure != EPIPE)
        return hp_fail(err, "%s: cannot write: %s", out->path ? out->path : "standard output",
                       strerror(failure));
    return keep;
}
