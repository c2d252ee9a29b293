/* Finds the reader for an input. */
#ifndef HP_READ_FORMATS_H
#define HP_READ_FORMATS_H

#include "read/reader.h"

/* The first reader that is sure, else the first that might be right, else NULL. */
const struct hp_reader *hp_detect_reader(struct hp_str head);

const struct hp_reader *hp_reader_named(const char *name);

/* The readers that can be named, in the order they are tried; NULL past the last. */
const struct hp_reader *hp_reader_at(size_t index);

#endif
