#include "cli/options.h"

#include "cli/commands/commands.h"
#include "report/view.h"

const struct cli_command cli_commands[CLI_COMMAND_COUNT] = {
    {"report", "INPUT...", "Say which functions to change, why, and how",
     "hotpickle api.prof\n"
     "hotpickle profiles/ --app /srv/api\n"
     "hotpickle api.prof perf.txt --format html -o report.html\n"
     "perf script | hotpickle -",
     1, SIZE_MAX, cli_report},
    {"top", "INPUT...", "List the functions",
     "hotpickle top api.prof --sort total --limit 40\n"
     "hotpickle top perf.txt --comm gunicorn --format csv",
     1, SIZE_MAX, cli_report},
    {"explain", "WHAT INPUT...", "Show one category or function: callers, callees, paths, source",
     "hotpickle explain deepcopy api.prof\n"
     "hotpickle explain 'catalog.py:normalize*' api.prof",
     2, SIZE_MAX, cli_explain},
    {"diff", "BEFORE AFTER", "Show what changed, by category, caller and function",
     "hotpickle diff before.prof after.prof\n"
     "hotpickle diff monday/ tuesday/ --normalize --format markdown",
     2, 2, cli_diff},
    {"check", "INPUT...", "Exit 1 when a budget is exceeded",
     "hotpickle check --max deepcopy=10% --max import=300ms api.prof\n"
     "hotpickle check --baseline main.prof --max total=+5% api.prof\n"
     "hotpickle check --max size=2MB cache.pkl",
     1, SIZE_MAX, cli_check},
    {"export", "INPUT...", "Convert to another tool's format",
     "hotpickle export --to speedscope -o api.json api.prof\n"
     "hotpickle export --to pstats -o merged.prof profiles/",
     1, SIZE_MAX, cli_export},
    {"pickle", "INPUT...",
     "Show what fills a pickle, a cache or a queue, without running any of it",
     "hotpickle pickle cache.pkl\n"
     "hotpickle pickle redis://localhost/0 --key 'user:*:cart'\n"
     "hotpickle pickle cache.pkl api.prof",
     1, SIZE_MAX, cli_pickle},
    {"measure", "PICKLE", "Time loading, dumping and copying a pickle; this runs its code",
     "hotpickle measure --trust cache.pkl\n"
     "hotpickle measure --trust --python .venv/bin/python cache.pkl",
     1, 1, cli_measure},
    {"record", "-- SCRIPT [ARGS...]", "Run a Python program, record it, and report",
     "hotpickle record -o run -- job.py --all\n"
     "hotpickle record -o run -- gunicorn app:app\n"
     "hotpickle record -o run --pid 4711 --duration 30\n"
     "hotpickle record -o run --native -- -m myapp.worker",
     0, SIZE_MAX, cli_record},
    {"fix", "-- SCRIPT [ARGS...]",
     "Make a checked, timed patch; the program runs several times, with its side effects",
     "hotpickle fix -- job.py --all\n"
     "hotpickle fix --test 'pytest -q' --apply -- job.py\n"
     "hotpickle fix --format markdown -- -m pytest tests/test_orders.py",
     1, SIZE_MAX, cli_fix},
    {"manual", "man|bash|zsh", "Print the man page, or completions for a shell",
     "hotpickle manual man | man -l -\n"
     "source <(hotpickle manual bash)",
     1, 1, cli_manual},
};

#define ON(command) (1U << CLI_##command)
#define AT(field) offsetof(struct cli_args, field)

enum {
    EVERY = (1U << CLI_COMMAND_COUNT) - 1,
    WRITING = EVERY & ~ON(MANUAL),
    SHOWING = WRITING & ~ON(EXPORT),
    READING = WRITING & ~ON(MEASURE) & ~ON(RECORD) & ~ON(FIX),
    ANALYZING = WRITING & ~ON(PICKLE) & ~ON(FIX),
};

/* Choices are in the order of their enums. */
static const struct cli_option options[] = {
    {"max", 0, CLI_LIST, "WHAT=LIMIT", ON(CHECK), AT(budgets),
     "A budget on a category, total or size: 10%, 300ms, 1000calls, 2MB, or growth such as +5%; "
     "also queries=20, copies=+0 or bytes=50kB for each request"},
    {"baseline", 0, CLI_LIST, "INPUT", ON(CHECK), AT(baselines),
     "What growth is measured against; with several, growth within their spread is undecided"},
    {"normalize", 0, CLI_FLAG, NULL, ON(DIFF) | ON(CHECK), AT(normalize),
     "Scale the earlier run to the later one's total"},
    {"to", 0, CLI_TEXT, "folded|speedscope|pprof|callgrind|dot|svg|pstats|graph", ON(EXPORT),
     AT(to), "The format to write"},
    {"profile", 0, CLI_NUMBER, "N", ON(EXPORT), AT(profile),
     "Which profile, from 1, when the inputs measure different things"},
    {"trust", 0, CLI_FLAG, NULL, ON(MEASURE), AT(trust), "Agree to run the code in the pickle"},
    {"timeout", 0, CLI_NUMBER, "SECONDS", ON(MEASURE), AT(timeout_seconds),
     "Stop measuring after this long"},
    {"memory", 0, CLI_NUMBER, "MB", ON(MEASURE), AT(memory_mb),
     "The most memory that measuring may use"},
    {"python", 0, CLI_TEXT, "FILE", READING | ON(MEASURE) | ON(RECORD) | ON(FIX), AT(python),
     "The Python whose environment to use (default: the active one)"},
    {"sample", 0, CLI_FLAG, NULL, ON(RECORD), AT(sample),
     "Sample the program, for true shares, requests and payloads at little cost (the default)"},
    {"trace", 0, CLI_FLAG, NULL, ON(RECORD), AT(trace),
     "Time every call with cProfile instead, and save .prof files"},
    {"prepare", 0, CLI_FLAG, NULL, ON(RECORD), AT(prepare),
     "Only put the recorder into the directory, as the Python package does"},
    {"keep-payloads", 0, CLI_FLAG, NULL, ON(RECORD), AT(keep_payloads),
     "Save each line's largest pickle, private data included"},
    {"pid", 0, CLI_NUMBER, "PID", ON(RECORD), AT(pid),
     "Record a process that is already running, with py-spy"},
    {"duration", 0, CLI_NUMBER, "SECONDS", ON(RECORD), AT(duration_seconds),
     "How long to record it (default: until Ctrl-C)"},
    {"native", 0, CLI_FLAG, NULL, ON(RECORD), AT(native), "Record with perf as well"},
    {"test", 0, CLI_TEXT, "COMMAND", ON(FIX), AT(test),
     "A shell command that must pass with each patch"},
    {"apply", 0, CLI_FLAG, NULL, ON(FIX), AT(apply), "Write the patches into your files"},
    {"timeout", 0, CLI_NUMBER, "SECONDS", ON(FIX), AT(timeout_seconds),
     "Stop any one run after this long"},
    {"sort", 0, CLI_CHOICE, "self|total|calls", ON(REPORT) | ON(TOP), AT(sort),
     "The order of functions"},

    {"format", 0, CLI_CHOICE, HP_FORMAT_NAMES, SHOWING, AT(format), "How to write the result"},
    {"json", 0, CLI_FLAG, NULL, SHOWING, AT(json), "The same as --format json"},
    {"stacks", 0, CLI_FLAG, NULL, ON(REPORT) | ON(RECORD), AT(stacks),
     "In JSON, also list every stack that was recorded"},
    {"output", 'o', CLI_TEXT, "FILE", WRITING & ~ON(RECORD), AT(output),
     "Write the result here instead of to standard output"},
    {"output", 'o', CLI_TEXT, "DIR", ON(RECORD), AT(output), "Save the recording here"},
    {"limit", 0, CLI_NUMBER, "N", WRITING, AT(limit), "Rows per list; 0 for all"},
    {"color", 0, CLI_CHOICE, "auto|always|never", SHOWING, AT(color),
     "By default only on a terminal, and not when NO_COLOR is set"},

    {"app", 0, CLI_LIST, "PREFIX", ANALYZING | ON(FIX), AT(analysis.app),
     "A path or package that counts as your own code"},
    {"source-root", 0, CLI_LIST, "[RECORDED=]DIR", ANALYZING, AT(analysis.source_roots),
     "Where the recorded source files are on this machine"},
    {"no-source", 0, CLI_FLAG, NULL, ANALYZING, AT(no_source), "Do not read source files"},
    {"comm", 0, CLI_LIST, "NAME", ANALYZING, AT(filter.commands),
     "Keep only this command, process or thread"},
    {"request", 0, CLI_LIST, "NAME", ANALYZING, AT(filter.requests),
     "Keep only this route, task, test or label of a sampled recording"},
    {"focus", 0, CLI_LIST, "PATTERN", ANALYZING, AT(filter.focus),
     "Keep only time spent with a matching function on the stack"},
    {"ignore", 0, CLI_LIST, "PATTERN", ANALYZING, AT(filter.ignore),
     "Drop time spent with a matching function on the stack"},
    {"keep-plumbing", 0, CLI_FLAG, NULL, ANALYZING, AT(filter.keep_plumbing),
     "Keep the interpreter's own frames in stacks that have Python frames"},
    {"rules", 0, CLI_LIST, "FILE", ANALYZING, AT(rule_files), "Add your own categories and rules"},

    {"input-format", 0, CLI_TEXT, "NAME", READING, AT(input_format),
     "Read the inputs as this format instead of going by their content"},
    {"loader", 0, CLI_CHOICE, "auto|python|native", READING, AT(loader),
     "What loads .prof files: the embedded interpreter or the C walker"},
    {"key", 0, CLI_TEXT, "PATTERN", READING | ON(MEASURE), AT(key),
     "Read only this key of a store, or the keys that fit a pattern with *"},
    {"max-keys", 0, CLI_NUMBER, "N", READING, AT(most_keys),
     "Stop after this many keys of a store; 0 for all (default: a million for Redis, else all)"},
    {"skip-bad", 0, CLI_FLAG, NULL, READING, AT(skip_bad),
     "Warn about a file that cannot be read instead of stopping"},
    {"jobs", 'j', CLI_NUMBER, "N", WRITING, AT(jobs), "Threads to use (default: all cores)"},
    {"raise-limit", 0, CLI_LIST, "NAME=N", WRITING, AT(raised_limits),
     "Allow an input past a safety limit; the refusal names it"},
    {"config", 0, CLI_TEXT, "FILE", WRITING, AT(config),
     "Take defaults from here instead of the nearest setup.cfg or pyproject.toml"},
    {"no-config", 0, CLI_FLAG, NULL, WRITING, AT(no_config), "Read no configuration file"},
    {"help", 'h', CLI_FLAG, NULL, EVERY, AT(help), "Show this help"},
    {"version", 0, CLI_FLAG, NULL, EVERY, AT(version), "Show the version"},
};

const struct cli_option *cli_option_at(size_t index) {
    return index < HP_COUNT(options) ? &options[index] : NULL;
}
