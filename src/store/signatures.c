#include "store/signatures.h"

#include "pickle/opcode.h"

#define MAGIC(offset, bytes)                                                                       \
    offset, {                                                                                      \
        bytes, sizeof(bytes) - 1                                                                   \
    }

static const struct hp_signature signatures[] = {
    {MAGIC(0, HP_SQLITE_MAGIC "\0"), .function = "sqlite"},
    {MAGIC(1, "\x9a\x57\x13"), .function = "gnu"},
    {MAGIC(0, "\x13\x57\x9a"), .function = "gnu"},
    {MAGIC(12, "\x61\x15\x06\0"), .function = "berkeley"},
    {MAGIC(12, "\0\x06\x15\x61"), .function = "berkeley"},
    {MAGIC(0, "\0\x06\x15\x61"), .function = "berkeley"},
    {MAGIC(12, "\x62\x31\x05\0"), .name = "a Berkeley DB B-tree",
     .remedy = "save its values as files"},
    {MAGIC(0, "REDIS00"), .name = "a Redis snapshot (RDB)",
     .remedy = "serve a copy with `redis-server --dir DIR --dbfilename FILE --port 6390`, and give "
               "redis://localhost:6390"},
    {MAGIC(0, "VALKEY0"), .name = "a Valkey snapshot (RDB)",
     .remedy = "serve a copy with `valkey-server --dir DIR --dbfilename FILE --port 6390`, and "
               "give redis://localhost:6390"},
    {MAGIC(0, "*2\r\n$6\r\nSELECT"), .name = "a Redis append-only file",
     .remedy = "give the server's redis:// address"},
    {MAGIC(0, "*2\n$6\nSELECT"), .name = "a Redis append-only file",
     .remedy = "give the server's redis:// address"},
    {MAGIC(0, "\x37\x7f\x06"), .name = "SQLite's write-ahead log",
     .remedy = "give the database beside it"},
    {MAGIC(16, "\xde\xc0\xef\xbe"), .name = "an LMDB database",
     .remedy = "save its values as files"},
    {MAGIC(0, "FS21\0"), .name = "a ZODB file storage",
     .remedy = "ZODB's `analyze` script sizes its records"},
    {MAGIC(0, "FS30\0"), .name = "a ZODB file storage",
     .remedy = "ZODB's `analyze` script sizes its records"},
    {MAGIC(0, "PGDMP"), .name = "a PostgreSQL dump",
     .remedy = "run `pg_restore --data-only --table TABLE -f - FILE | hotpickle pickle -`"},
    {MAGIC(0, "PGCOPY\n\xff"), .name = "PostgreSQL's binary COPY format",
     .remedy = "copy the rows as text or CSV"},
    {MAGIC(0, "\x89HDF\r\n"), .name = "an HDF5 file", .remedy = "`h5ls -rv FILE` sizes its parts"},
    {MAGIC(0, "PAR1\x15"), .name = "a Parquet file", .remedy = "it is not made of pickles"},
    {MAGIC(0, "ARROW1\0"), .name = "an Arrow or Feather file",
     .remedy = "it is not made of pickles"},
    {MAGIC(4, "\0\0\0\0{\""), .name = "a safetensors file", .remedy = "it is not made of pickles"},
};

const struct hp_signature *hp_find_signature(struct hp_str head) {
    if (hp_starts_firmly(head))
        return NULL;
    for (const struct hp_signature *s = signatures; s < signatures + HP_COUNT(signatures); s++)
        if (hp_str_same(hp_str_head(hp_str_from(head, s->offset), s->magic.len), s->magic))
            return s;
    return NULL;
}
