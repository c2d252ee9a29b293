/* Files that are recognised but not read. Each gets its name, and the way to something that is. */
#include "read/paste.h"

#define RECORD_COLLAPSED "record with `python -m profiling.sampling run --collapsed -o OUT SCRIPT`"

enum { SIGNATURE_BYTES = 4096, PERF_HEADER_BYTES = 16 * 1024 };

struct kind {
    const char *pattern; /* a glob for the start of the file */
    bool (*test)(struct hp_str head);
    enum hp_match match; /* HP_MAYBE leaves it to any reader that finds a profile inside */
    const char *name, *remedy;
};

static bool is_binary(struct hp_str head) {
    head = hp_str_head(head, 64);
    for (size_t i = 0; i < head.len; i++)
        if ((unsigned char)head.at[i] < '\t')
            return true;
    return false;
}

static bool is_tar(struct hp_str head) {
    return hp_str_starts(hp_str_from(head, 257), "ustar") && memchr(head.at, 0, 257);
}

static bool is_utf32(struct hp_str head) {
    return head.len >= 4 &&
           (memcmp(head.at, "\xff\xfe\0\0", 4) == 0 || memcmp(head.at, "\0\0\xfe\xff", 4) == 0);
}

static bool is_not_speedscope(struct hp_str head) {
    return !hp_str_has(head, "speedscope.app");
}

static bool is_perf_diff(struct hp_str head) {
    for (head = hp_str_head(head, PERF_HEADER_BYTES); head.len;)
        if (hp_glob("#*Baseline*Shared Object*|#*Baseline*Symbol*|#*Baseline*Delta*",
                    hp_str_field(&head, '\n')))
            return true;
    return false;
}

static const struct kind kinds[] = {
    {"version https://git-lfs.*", NULL, HP_YES, "a Git LFS pointer",
     "fetch the file itself with `git lfs install && git lfs pull`"},
    {"/annex/objects/*|*.git/annex/objects/*", NULL, HP_MAYBE, "a git-annex pointer",
     "fetch the file itself with `git annex get FILE`"},
    {"*", is_perf_diff, HP_YES, "the output of perf diff",
     "compare the recordings themselves with `hotpickle diff perf.data.old perf.data`"},
    {"MOJ*", is_binary, HP_YES, "Austin's binary MOJO format",
     "convert it with `mojo2austin FILE OUT` (pip install austin-python)"},
    {"HCAT*|TACH*", is_binary, HP_YES, "the binary format of Python's sampling profiler",
     "convert it with `python -m profiling.sampling replay --collapsed -o OUT FILE`"},
    {"memray*", is_binary, HP_YES, "a memray capture",
     "view it with `memray flamegraph FILE`, or save a tracemalloc snapshot for hotpickle"},
    {"{*\"meta\"*\"run_id\"*\"sample_interval_usec\"*", NULL, HP_YES,
     "the JSON Lines (jsonl) output of Python's sampling profiler", RECORD_COLLAPSED},
    {"{*\"meta\"*\"interval\"*\"startTime\"*", is_not_speedscope, HP_YES,
     "a Gecko profile, for the Firefox Profiler", RECORD_COLLAPSED},
    {"{*\"schema\"*\"inputs\"*\"profiles\"*|{*\"schema\"*\"pickles\"*|{*\"schema\"*\"before\"*",
     is_not_speedscope, HP_YES, "hotpickle's own JSON report",
     "give the files that it was made from; `hotpickle export --to graph` saves what can be read "
     "again"},
    {"{*\"nodes\"*\"callFrame\"*", is_not_speedscope, HP_YES, "a V8 CPU profile",
     "open it with `npx speedscope FILE` and give what its Export button saves"},
    {"*Python v*\nThread * (active*|*Python v*\nThread * (idle)*|[*\"thread_id\"*\"owns_gil\"*",
     NULL, HP_MAYBE, "the output of py-spy dump, which is one sample",
     "record with `py-spy record --format raw -o OUT --pid PID`"},
    {"*Performance counter stats for*", NULL, HP_MAYBE,
     "the output of perf stat, which counts events but not where they happen",
     "record with `perf record --call-graph dwarf,32768 -F 99 PROGRAM`"},
    {"# To display the perf.data header info*", NULL, HP_MAYBE, "a perf report without rows",
     "run `perf report --stdio` again, and see whether it says that there are no samples"},
    {"Analysis of sampling * every *|Sampling process * for *", NULL, HP_YES,
     "the output of macOS's sample",
     "convert it with `inferno-collapse-sample FILE > OUT` (cargo install inferno)"},
    {"Flat profile:*|*index *% time *self *children *called*", NULL, HP_MAYBE, "gprof's text",
     "record with `perf record --call-graph dwarf,32768 -F 99 PROGRAM`"},
    {"CPU *ID *FUNCTION:NAME*", NULL, HP_YES, "the output of DTrace",
     "convert it with `stackcollapse.pl FILE > OUT`, from the FlameGraph project"},
    {"PK\x03\x04*|PK\x05\x06*", NULL, HP_MAYBE, "a zip archive",
     "unpack it with `unzip FILE -d DIR` and give the directory"},
    {"*", is_tar, HP_YES, "a tar archive",
     "unpack it with `mkdir DIR && tar -xf FILE -C DIR` and give the directory"},
    {"7z\xbc\xaf*", NULL, HP_YES, "a 7-Zip archive",
     "unpack it with `7z x FILE -oDIR` and give the directory"},
    {"\x02\x21\x4c\x18*", NULL, HP_YES, "in the legacy LZ4 format",
     "run `lz4 -dc FILE | hotpickle -`"},
    {"*", is_utf32, HP_YES, "UTF-32 text", "run `iconv -f UTF-32 -t UTF-8 FILE | hotpickle -`"},
    {"\177ELF*", NULL, HP_YES, "an ELF program or library",
     "profile it with `perf record --call-graph dwarf,32768 -F 99 PROGRAM` and give perf.data"},
    {"\x89PNG*|\xff\xd8\xff*|%PDF-*", NULL, HP_YES, "a picture or PDF",
     "give the SVG or the profile that it shows"},
    {"<!doctype html>*<title>Tachyon Profiler*", NULL, HP_YES,
     "a page of Python's sampling profiler", RECORD_COLLAPSED},
    {"<!DOCTYPE html*|<!doctype html*|<html*", NULL, HP_MAYBE, "an HTML page",
     "give the profile that it shows; if it is a download, save the raw file instead"},
    {"digraph *", NULL, HP_MAYBE, "a Graphviz drawing", "give the profile that it was made from"},
    {"#!*python*|import *|from * import *|def *(*:*|*\nimport *|*\ndef *(*:\n*", NULL, HP_MAYBE,
     "Python source, not a profile", "profile it with `hotpickle record -o DIR -- FILE`"},
};

static const struct kind *identify(struct hp_str head) {
    struct hp_str start = hp_str_head(hp_after_fence(head), SIGNATURE_BYTES);
    for (size_t i = 0; i < HP_COUNT(kinds); i++)
        if (hp_glob(kinds[i].pattern, start) && (!kinds[i].test || kinds[i].test(head)))
            return &kinds[i];
    return NULL;
}

static enum hp_match probe(struct hp_str head) {
    const struct kind *kind = identify(head);
    return kind ? kind->match : HP_NO;
}

static bool refuse(struct hp_reading *in, struct hp_error *err) {
    const struct kind *kind =
        identify(hp_str_head(hp_source_peek(in->source, HP_PROBE_BYTES), HP_PROBE_BYTES));
    if (!kind)
        return hp_fail(err, "byte 0: not one of the formats that are only recognised");
    return hp_fail(err, "byte 0: this is %s; %s", kind->name, kind->remedy);
}

const struct hp_reader hp_unsupported_reader = {
    .name = "unsupported", .probe = probe, .read = refuse, .only_refuses = true};
