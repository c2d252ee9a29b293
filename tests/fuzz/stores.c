/* The libFuzzer target of stores, read and written as by `hotpickle pickle`. The input is one file.
 * With FUZZ_FOLDER, which names an empty folder, it is "\n--NAME\nCONTENTS" for each file of one.
 */
#include "report/pickle/pickle.h"

#include <ftw.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_sums(const struct hp_store *store) {
    uint64_t values = 0, pickles = 0, groups = 0, types = 0;
    HP_EACH (value, store->values) {
        values += value->bytes;
        pickles += value->is_pickle ? value->bytes : 0;
    }
    HP_EACH (group, store->groups)
        groups += group->bytes;
    HP_EACH (row, store->whole->types)
        types += row->self_bytes;
    if (values != store->bytes || groups != values || types != pickles)
        abort();
}

/* The input's size picks one view, which keeps each run short and a failure repeatable. */
static void write_one_view(const char *path, struct hp_store *store, size_t size) {
    static const enum hp_format formats[] = {HP_TEXT, HP_JSON, HP_MARKDOWN, HP_CSV};
    static FILE *sink;
    sink = sink ? sink : fopen("/dev/null", "w");
    struct hp_view view = {sink, formats[size % HP_COUNT(formats)], .limit = 2, .columns = 80};
    struct hp_inspected inspected = {.path = path, .store = store, .anatomy = store->whole};
    hp_write_pickles(&view, &(hp_inspections){&inspected, 1, 1}, &(struct hp_loaded){0});
}

static void inspect(const char *path, size_t size) {
    struct hp_limits limits = hp_default_limits();
    limits.max[HP_LIMIT_DECOMPRESSED] = 1 << 20;
    struct hp_error err;
    bool is_store;
    struct hp_store_options options = {.key = size % 7 ? NULL : "*a*",
                                       .most_keys = size % 5 ? 0 : 2};
    struct hp_store_request request = {path,      hp_open_input(path, &limits, &is_store, &err),
                                       &options,  &limits,
                                       .jobs = 1, .detailed = 2};
    hp_warnings warnings = {0};
    struct hp_store *store = request.source ? hp_read_store(&request, &warnings, &err) : NULL;
    if (store) {
        check_sums(store);
        write_one_view(path, store, size);
    }
    hp_store_free(store);
    hp_warnings_clear(&warnings);
    hp_source_free(request.source);
}

static void inspect_file(struct hp_str input) {
    int fd = memfd_create("input", MFD_CLOEXEC);
    char *path = hp_format("/proc/self/fd/%d", fd);
    if (write(fd, input.at, input.len) >= 0)
        inspect(path, input.len);
    free(path);
    close(fd);
}

/* Returns its path; or NULL, as for a name that could lead out of the folder. */
static char *make_file(const char *folder, struct hp_str name, struct hp_str contents) {
    if (hp_str_has(name, ".."))
        return NULL;
    char *path = hp_format("%s/%.*s", folder, HP_STR_ARG(hp_str_head(name, 200)));
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    if (file) {
        fwrite(contents.at, 1, contents.len, file);
        fclose(file);
    }
    return path;
}

static int remove_inside(const char *path, const struct stat *status, int kind, struct FTW *at) {
    (void)status, (void)kind;
    return at->level ? remove(path) : 0;
}

/* A shelf is known by one of its files, so the first file is tried too. */
static void inspect_folder(const char *folder, struct hp_str input) {
    char *first = NULL;
    for (struct hp_str rest = input; hp_str_skip(&rest, "\n--");) {
        struct hp_str name = hp_str_field(&rest, '\n');
        struct hp_str contents = hp_str_head(rest, (size_t)hp_str_find(rest, "\n--"));
        rest = hp_str_from(rest, contents.len);
        char *path = make_file(folder, name, contents);
        if (first)
            free(path);
        else
            first = path;
    }
    inspect(folder, input.len);
    if (first)
        inspect(first, input.len);
    free(first);
    nftw(folder, remove_inside, 16, FTW_DEPTH | FTW_PHYS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *folder = getenv("FUZZ_FOLDER");
    struct hp_str input = {(const char *)data, size};
    if (folder)
        inspect_folder(folder, input);
    else
        inspect_file(input);
    return 0;
}
