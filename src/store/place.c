#include "store/place.h"

#include "base/buffer.h"
#include "pickle/opcode.h"
#include "store/message.h"
#include "store/wrapping.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 4096, SCHEMA_BYTES = 128 * 1024, SAMPLED_FILES = 16, DEEPEST_MODULE = 12 };

static mode_t mode_of(struct hp_str stem, const char *suffix) {
    char *path = hp_format("%.*s%s", HP_STR_ARG(stem), suffix);
    struct stat status;
    mode_t mode = stat(path, &status) == 0 ? status.st_mode : 0;
    free(path);
    return mode;
}

/* The start of a regular file, in `room`; empty for anything else. */
static struct hp_str head_of(struct hp_str stem, const char *suffix, size_t len, hp_buffer *room) {
    char *path = hp_format("%.*s%s", HP_STR_ARG(stem), suffix);
    int fd = S_ISREG(mode_of(stem, suffix)) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    HP_RESERVE(*room, len);
    ssize_t got = fd < 0 ? 0 : read(fd, room->at, len);
    room->len = got > 0 ? (size_t)got : 0;
    if (fd >= 0)
        close(fd);
    free(path);
    return hp_buffer_str(room);
}

size_t hp_cache_header(struct hp_str head, const char **kind) {
    enum { CACHELIB_BYTES = 4 };
    size_t expiry = hp_expiry_bytes(head);
    struct hp_str value = hp_str_from(head, expiry ? expiry : CACHELIB_BYTES);
    *kind = expiry && hp_find_compression(value) ? "Django file cache" : "cachelib folder";
    if (expiry)
        return hp_find_compression(value) || hp_starts_firmly(value) ? expiry : 0;
    return hp_str_starts(value, "\x80") && hp_starts_firmly(value) ? CACHELIB_BYTES : 0;
}

/* A database that is in use may have its tables only in the log. */
static bool is_diskcache(struct hp_str folder) {
    static const char *const files[] = {"/cache.db", "/cache.db-wal", "/000/cache.db",
                                        "/000/cache.db-wal"};
    hp_buffer room = {0};
    bool found = false;
    for (size_t i = 0; i < HP_COUNT(files) && !found; i++)
        found = hp_str_has(head_of(folder, files[i], SCHEMA_BYTES, &room), " store_time REAL,");
    free(room.at);
    return found;
}

static const char *next_name(DIR *listing) {
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            return entry->d_name;
    return NULL;
}

/* Memory keeps MODULE/.../FUNCTION/HASH/output.pkl, and mostly FUNCTION/func_code.py too. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_MODULE
static bool is_joblib_memory(const char *folder, int depth, int *budget) {
    struct hp_str stem = hp_str(folder);
    if (S_ISREG(mode_of(stem, "/func_code.py")) ||
        (depth > 1 && S_ISREG(mode_of(stem, "/output.pkl")) &&
         S_ISREG(mode_of(stem, "/metadata.json"))))
        return true;
    DIR *listing = depth < DEEPEST_MODULE ? opendir(folder) : NULL;
    size_t count = 0;
    bool all = true;
    for (const char *name; all && (!count || *budget > 0) && (name = next_name(listing)); count++) {
        char *inner = hp_format("%s/%s", folder, name);
        --*budget;
        all = is_joblib_memory(inner, depth + 1, budget);
        free(inner);
    }
    if (listing)
        closedir(listing);
    return all && count;
}

/* Two appended pickles look like an old cachelib's file, but that is named by a hash. */
static bool is_plain_pickle(const char *name, struct hp_str head) {
    enum { SHORTEST_HASH = 32 };
    size_t expiry = hp_expiry_bytes(head);
    return expiry && !hp_find_compression(hp_str_from(head, expiry)) &&
           strspn(name, "0123456789abcdef") < SHORTEST_HASH;
}

/* Goes by a sample of the files. Some may be half written, or not pickles. */
static const char *cache_folder_kind(const char *folder) {
    DIR *listing = opendir(folder);
    hp_buffer room = {0}, file = {0};
    const char *kind = NULL, *name, *found;
    size_t values = 0, others = 0;
    while (values < SAMPLED_FILES && others <= 1 + values && (name = next_name(listing))) {
        file.len = 0;
        hp_buffer_printf(&file, "%s/%s", folder, name);
        struct hp_str head = head_of(hp_buffer_str(&file), "", HEAD_BYTES, &room);
        if (!hp_cache_header(head, &found) || is_plain_pickle(name, head))
            found = hp_message_body(head) ? "folder of Celery messages" : NULL;
        kind = found ? found : kind;
        values += found != NULL;
        others += S_ISDIR(mode_of(hp_buffer_str(&file), "")) ? SAMPLED_FILES : !found && head.len;
    }
    if (listing)
        closedir(listing);
    free(room.at);
    free(file.at);
    return values > 2 * others ? kind : NULL;
}

static struct hp_store_place locate_folder(const char *path) {
    if (is_diskcache(hp_str(path)))
        return (struct hp_store_place){.kind = HP_DISKCACHE};
    if (is_joblib_memory(path, 0, &(int){200}))
        return (struct hp_store_place){.kind = HP_JOBLIB_MEMORY, .name = "joblib Memory folder"};
    const char *name = cache_folder_kind(path);
    return (struct hp_store_place){.kind = name ? HP_CACHE_FOLDER : HP_PLAIN_PATH, .name = name};
}

/* Its index has lines such as: 'key', (512, 17554) */
static bool is_dumb_shelf(struct hp_str stem) {
    if (!S_ISREG(mode_of(stem, ".dat")) || !S_ISREG(mode_of(stem, ".dir")))
        return false;
    hp_buffer room = {0};
    struct hp_str index = head_of(stem, ".dir", HEAD_BYTES, &room);
    bool found = !index.len || hp_glob("'*', (*|\"*\", (*", index);
    free(room.at);
    return found;
}

static struct hp_store_place shelf(enum hp_place_kind kind, struct hp_str stem,
                                   const char *suffix) {
    return (struct hp_store_place){kind, hp_format("%.*s%s", HP_STR_ARG(stem), suffix), NULL};
}

struct hp_store_place hp_locate_store(const char *path) {
    struct hp_str stem = hp_str(path);
    if (hp_str_is(stem, "-"))
        return (struct hp_store_place){0};
    mode_t mode = mode_of(stem, "");
    if (S_ISDIR(mode))
        return locate_folder(path);
    if (!mode && hp_str_has(stem, "://"))
        return (struct hp_store_place){.kind = HP_SERVER};
    if (mode && !hp_str_drop(&stem, ".dat") && !hp_str_drop(&stem, ".dir") &&
        !hp_str_drop(&stem, ".bak"))
        return (struct hp_store_place){0};
    if (is_dumb_shelf(stem))
        return shelf(HP_DUMB_SHELF, stem, ".dat");
    if ((!mode || hp_str_ends(hp_str(path), ".dir")) && S_ISREG(mode_of(stem, ".pag")))
        return shelf(HP_SUFFIXED_DBM, stem, ".pag");
    if (!mode && S_ISREG(mode_of(stem, ".db")))
        return shelf(HP_SUFFIXED_DBM, stem, ".db");
    return (struct hp_store_place){0};
}

bool hp_is_store_path(const char *path) {
    struct hp_store_place place = hp_locate_store(path);
    free(place.file);
    return place.kind != HP_PLAIN_PATH;
}

static char *main_file_of(const char *path) {
    struct hp_str stem = hp_str(path);
    if (hp_str_drop(&stem, "-wal") || hp_str_drop(&stem, "-shm") || hp_str_drop(&stem, "-journal"))
        return S_ISREG(mode_of(stem, "")) ? hp_str_copy(stem) : NULL;
    return hp_glob("*.dir|*.bak", stem) ? hp_locate_store(path).file : NULL;
}

bool hp_is_store_companion(const char *path, const hp_names *among) {
    char *main_file = main_file_of(path);
    bool found = main_file && !among;
    for (size_t i = 0; main_file && !found && i < among->len; i++)
        found = strcmp(among->at[i], main_file) == 0;
    free(main_file);
    return found;
}
