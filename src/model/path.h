/* What a source file's path says about whose code it is. */
#ifndef HP_MODEL_PATH_H
#define HP_MODEL_PATH_H

#include "base/buffer.h"

enum hp_owner {
    HP_OWNER_USER,
    HP_OWNER_PACKAGE,
    HP_OWNER_STDLIB,
    HP_OWNER_NOBODY, /* generated code such as "<string>", or no file at all */
};

struct hp_place {
    enum hp_owner owner;
    struct hp_str relative; /* a library's path without its install prefix; otherwise all of it */
};

struct hp_place hp_path_place(struct hp_str path);

/* The name that a library's file is imported under first, such as "yaml"; otherwise empty. */
struct hp_str hp_place_package(struct hp_place place);

/* Both take either kind of slash. The directory has no slash at its end. */
struct hp_str hp_path_base(struct hp_str path);
struct hp_str hp_path_directory(struct hp_str path);

/* Sets `out` to the path with forward slashes, and "<frozen a.b>" as "a/b.py". */
void hp_path_normalize(struct hp_str path, hp_buffer *out);

#endif
