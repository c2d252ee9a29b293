/* Stores that keep each value in a file of its own. */
#include "base/sort.h"
#include "store/message.h"
#include "store/readers.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

typedef HP_VEC(char *) name_list;

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool list_names(const char *folder, name_list *names) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            HP_PUSH(*names, hp_str_copy(hp_str(entry->d_name)));
    closedir(listing);
    HP_SORT(*names, by_bytes);
    return true;
}

static void free_names(name_list *names) {
    HP_EACH (name, *names)
        free(*name);
    free(names->at);
}

/* cachelib's files that are being written, and its count of files under either hash. */
static const char bookkeeping[] =
    "*.__wz_cache|2029240f6d1128be89ddc32729463129|"
    "79bc207ee04a581ab2348ca1f3494e64cd0ec36128735b8c6bc85ddd8fe1938c";

bool hp_read_cache_folder(struct hp_collector *c, const char *folder, struct hp_error *err) {
    name_list names = {0};
    if (!list_names(folder, &names))
        return hp_fail(err, "%s", strerror(errno));
    for (size_t i = 0; i < names.len && !c->store->is_cut; i++) {
        char *path = hp_format("%s/%s", folder, names.at[i]);
        if (!hp_glob(bookkeeping, hp_str(names.at[i])))
            hp_collect_file(c, hp_key(hp_str(names.at[i])), path, 0, UINT64_MAX);
        free(path);
    }
    free_names(&names);
    return true;
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* From {"duration": 0.1, "input_args": {"day": "3", "name": "'x'"}}, appends (day=3, name='x'). */
static bool add_arguments(const struct hp_collector *c, const char *call, hp_buffer *key) {
    enum { METADATA_BYTES = 1 << 20, LONGEST_ARGUMENT = 60 };
    char *path = hp_format("%s/metadata.json", call);
    struct hp_error ignored;
    struct hp_source *source =
        is_file(path) ? hp_source_open(path, c->request->limits, &ignored) : NULL;
    struct hp_str rest =
        source ? hp_member(hp_source_peek(source, METADATA_BYTES), "input_args") : hp_str("");
    bool found = rest.len > 0;
    const char *before = "";
    hp_buffer_add(key, hp_str(found ? "(" : ""));
    for (struct hp_str name, value; hp_next_member(&rest, &name, &value); before = ", ") {
        hp_buffer_printf(key, "%s%.*s=", before, HP_STR_ARG(hp_str_head(name, LONGEST_ARGUMENT)));
        hp_add_unquoted(key, hp_str_head(value, LONGEST_ARGUMENT));
        hp_buffer_add(key, hp_str(value.len > LONGEST_ARGUMENT ? "..." : ""));
    }
    hp_buffer_add(key, hp_str(found ? ")" : ""));
    hp_source_free(source);
    free(path);
    return found;
}

/* MODULE/.../FUNCTION/HASH/output.pkl has the key MODULE.FUNCTION(ARGUMENTS). */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST
static void read_calls(struct hp_collector *c, const char *folder, hp_buffer *key, int depth) {
    enum { DEEPEST = 32 };
    name_list names = {0};
    size_t function_len = key->len;
    list_names(folder, &names);
    for (size_t i = 0; i < names.len && !c->store->is_cut; i++) {
        char *inner = hp_format("%s/%s", folder, names.at[i]);
        char *output = hp_format("%s/output.pkl", inner);
        struct stat status;
        key->len = function_len;
        if (is_file(output)) {
            if (!add_arguments(c, inner, key))
                hp_buffer_printf(key, "(%s)", names.at[i]);
            hp_collect_file(c, hp_key(hp_buffer_str(key)), output, 0, UINT64_MAX);
        } else if (depth < DEEPEST && lstat(inner, &status) == 0 && S_ISDIR(status.st_mode)) {
            if (depth || strcmp(names.at[i], "joblib") != 0)
                hp_buffer_printf(key, "%s%s", key->len ? "." : "", names.at[i]);
            read_calls(c, inner, key, depth + 1);
        }
        free(output);
        free(inner);
    }
    free_names(&names);
}

void hp_read_joblib_memory(struct hp_collector *c, const char *folder) {
    hp_buffer key = {0};
    read_calls(c, folder, &key, 0);
    free(key.at);
}
