#include "read/load.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "model/identity.h"
#include "read/formats.h"

#include <inttypes.h>
#include <stdatomic.h>

/* From this many files on, the interpreter's cost per object outweighs everything else. */
enum { BULK_FILES = 16 };

/* Each worker takes a run of neighbouring files, so merging the runs keeps the inputs' order. */
struct run {
    size_t start, end;
    struct hp_loaded loaded;
    bool failed;
    struct hp_error error;
};

struct loading {
    const hp_files *files;
    const struct hp_load_options *options;
    unsigned jobs_per_file;
    struct run *runs;
    atomic_size_t failed_at; /* a file that failed; those after it need not be read */
};

static const char *shown_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static const struct hp_reader *choose_reader(struct hp_source *source, const char *format,
                                             struct hp_error *err) {
    struct hp_str head = hp_str_head(hp_source_peek(source, HP_PROBE_BYTES), HP_PROBE_BYTES);
    if (!hp_str_trim(head).len && head.len < HP_PROBE_BYTES) {
        hp_fail(err, "the file is empty");
        return NULL;
    }
    const struct hp_reader *reader = format ? hp_reader_named(format) : hp_detect_reader(head);
    if (!reader)
        hp_fail(err,
                "%s: not a profile or pickle in any known format; if it is one, name the format "
                "with --input-format",
                memchr(head.at, 0, head.len) ? "byte 0" : "line 1");
    return reader;
}

static bool note_input(struct hp_loaded *own, struct hp_error *err) {
    HP_EACH (profile, own->profiles) {
        struct hp_profile *p = *profile;
        p->input_count = 1;
        for (hp_function_id f = 0; f < p->functions.len; f++)
            if (hp_kind_of(p, f) == HP_PYTHON)
                hp_note_function(p, f);
    }
    return own->profiles.len || hp_fail(err, "the profile is empty: it holds no samples or rows");
}

static bool run_reader(const struct hp_reader *reader, struct hp_reading *in,
                       struct hp_loaded *loaded, struct hp_error *err) {
    struct hp_loaded own = {0};
    in->loaded = reader->adds_in_place ? loaded : &own;
    in->format = reader->name;
    in->loader = "native";
    bool ok = reader->read(in, err) && hp_source_ok(in->source, err) &&
              (reader->adds_in_place || note_input(&own, err));
    if (ok)
        hp_loaded_merge(loaded, &own);
    hp_loaded_clear(&own);
    in->loaded = NULL;
    return ok;
}

static bool load_file(const struct loading *all, const char *path, struct hp_loaded *loaded,
                      struct hp_error *err) {
    const struct hp_load_options *options = all->options;
    bool is_store;
    struct hp_reading in = {
        .path = shown_name(path),
        .source = hp_open_input(path, &options->limits, &is_store, err),
        .store = &options->store,
        .limits = &options->limits,
        .commands = options->commands,
        .jobs = all->jobs_per_file,
        .only_python = options->loader == HP_LOADER_PYTHON,
    };
    in.prefer_python =
        in.only_python || (options->loader == HP_LOADER_AUTO && all->files->len < BULK_FILES);
    const struct hp_reader *reader = is_store    ? hp_reader_named("pickle")
                                     : in.source ? choose_reader(in.source, options->format, err)
                                                 : NULL;
    bool ok = reader && run_reader(reader, &in, loaded, err);
    if (ok) {
        HP_PUSH(loaded->inputs, {hp_str_copy(hp_str(path)), in.format, in.loader});
        HP_EACH (p, loaded->profiles)
            if (!(*p)->first_input)
                (*p)->first_input = hp_add_string(*p, hp_str(path));
        if (in.skipped_lines)
            hp_warn(&loaded->warnings, "skipped-lines",
                    "%s: skipped %" PRIu64 " line%s that did not read as %s, first line %" PRIu64,
                    in.path, in.skipped_lines, in.skipped_lines == 1 ? "" : "s", in.format,
                    in.first_skipped_line);
    } else {
        /* A failed source is the real cause of whatever the reader made of its early end. */
        if (in.source)
            hp_source_ok(in.source, err);
        else
            hp_explain_broken_link(path, err);
        hp_error_prefix(err, "%s", in.path);
    }
    hp_source_free(in.source);
    return ok;
}

static void load_run(void *shared, unsigned index) {
    struct loading *all = shared;
    struct run *run = &all->runs[index];
    for (size_t i = run->start; i < run->end && i < all->failed_at; i++) {
        if (load_file(all, all->files->at[i].path, &run->loaded, &run->error))
            continue;
        if (!all->options->skip_bad) {
            run->failed = true;
            all->failed_at = i;
            return;
        }
        hp_warn(&run->loaded.warnings, "skipped-file", "%s", run->error.message);
    }
}

static void divide(const hp_files *files, struct run *runs, unsigned count) {
    uint64_t left = 0;
    HP_EACH (file, *files)
        left += file->bytes + 1;
    size_t next = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t fair = left / (count - i), taken = 0;
        runs[i].start = next;
        while (next < files->len && (!taken || taken + files->at[next].bytes / 2 < fair))
            taken += files->at[next++].bytes + 1;
        runs[i].end = next;
        left -= taken;
    }
}

/* Splitting by file leaves cores idle when one file is most of the work; it gets them all. */
static unsigned count_workers(const hp_files *files, unsigned jobs) {
    uint64_t sum = 0, largest = 0;
    HP_EACH (file, *files) {
        sum += file->bytes;
        largest = file->bytes > largest ? file->bytes : largest;
    }
    if (largest >= sum - sum / 4)
        return 1;
    return files->len < jobs ? (unsigned)files->len : jobs;
}

bool hp_load(const hp_files *files, const struct hp_load_options *options, struct hp_loaded *loaded,
             struct hp_error *err) {
    unsigned jobs = options->jobs ? options->jobs : hp_core_count();
    unsigned workers = count_workers(files, jobs);
    struct loading all = {files, options, jobs / workers, HP_NEW(struct run, workers), SIZE_MAX};
    divide(files, all.runs, workers);
    hp_parallel(workers, load_run, &all);
    bool ok = true;
    for (struct run *run = all.runs; run < all.runs + workers; run++) {
        if (ok && run->failed) {
            *err = run->error;
            ok = false;
        }
        if (ok)
            hp_loaded_merge(loaded, &run->loaded);
        hp_loaded_clear(&run->loaded);
    }
    if (ok && !loaded->inputs.len)
        ok = hp_fail(err, "%s; no input is left to read",
                     loaded->warnings.len ? loaded->warnings.at[0].message : "nothing was given");
    free(all.runs);
    return ok;
}
