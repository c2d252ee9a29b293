/* The ways in which bytes are written as text.
 *
 *   base64   gASVBQAAAAAAAACMAWGULg==          in either alphabet, over any number of lines
 *   hex      \x80049505  0x8004  X'8004'  80 04
 *   quoted   b'\x80\x04\x95'  "\x80\x04"       as Python, redis-cli and JSON write
 */
#ifndef HP_STORE_CODECS_H
#define HP_STORE_CODECS_H

#include "io/codec.h"

/* Each ends at the first character that cannot be its own, and ignores the rest. */
extern const struct hp_codec hp_base64_codec, hp_hex_codec, hp_quoted_codec;

#endif
