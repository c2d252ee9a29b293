/* The file that `record` writes: inside/ledger appends to it while the program runs, and
 * read/samples.c reads it. Every release must go on reading every earlier version.
 *
 * It is text: a record a line, with tabs between the fields. A record refers only to earlier ones,
 * so a file that is cut anywhere can be read up to its last whole line, and `cat` merges files.
 *
 *   hotpickle samples VERSION, pid     a process begins, with no definitions
 *   P, pid                             the next records are that process's
 *   A                                  all waits count, since the file has only one block
 *
 * Definitions are numbered in their order, each kind by itself:
 *
 *   F, kind, first line, line, name, file   a frame, from 0: p(ython), c (built-in) or g(ap)
 *   N, stack, frame                         a stack, from 1: another and one frame; 0 is empty
 *   L, label, kind, name                    a label, from 2: a request inside another label
 *   W, line, name, file                     a place in the user's code, from 1; 0 is none
 *   X                                       frames and stacks are numbered afresh
 *
 * Sums add to earlier ones:
 *
 *   S, label, stack, samples, nanoseconds
 *   R, label, requests that ended, nanoseconds
 *   C, label, operation, place, calls, bytes, and optionally unsized
 *   B, label, frame, stretches, nanoseconds a coroutine computed, and kept its event loop waiting
 *   K, operation, place, bytes, file        a payload was saved, in the recording's hidden folder
 *
 * What may be missing:
 *
 *   U, operation, calls, bytes, unsized     any request may lack up to this much
 *   M, operation, reason                    any number of its calls may have been missed
 *   O                                       from here on, the process may have unwritten sums
 *   E                                       it has written them all
 *
 * Kinds of request have the names in model/requests.h. An L record may also have the kind `block`,
 * for hotpickle.profile(): that label means the same as the one around it, and its R records are
 * passed over. A request inside label 1 is inside no other. An R record may count no request and
 * still have time, for a streamed body that goes on after its request has returned.
 *
 * An operation is any name of letters, digits, `_` and `-`. A C record with no calls says only that
 * the operation was being counted. `unsized` is how many of the calls had a payload of unknown
 * size, which makes `bytes` a lower bound.
 *
 * The calls of a U record are also in C records with label 0 or 1. They were made outside any
 * request while one was in progress in that process, on behalf of one that had ended, or by a
 * process without requests after another's first. In an M record,
 * the operation `*` stands for any, and for requests themselves; the reason is a clause in plain
 * words, such as "the recorder ran out of memory, and stopped". A process whose last O has no E
 * after it was killed or is still running. One that has neither is whole.
 *
 * A reader passes over a record of another letter, and fields after the last that it knows. */
#ifndef HP_MODEL_SAMPLES_FILE_H
#define HP_MODEL_SAMPLES_FILE_H

#define HP_SAMPLES_MAGIC "hotpickle samples "

#define HP_SAMPLES_BLOCK "block"

/* Inside a recording's directory, for whatever is no profile. */
#define HP_HIDDEN_FOLDER ".hotpickle"

/* In that folder: one byte that the processes share, which the first request sets. */
#define HP_ANY_REQUEST_FILE "any-request"

enum { HP_SAMPLES_VERSION = 1 };

/* Labels 0 and 1 are for what a process did outside requests, after and before its first. */
enum { HP_SAMPLES_BEFORE_SERVING = 1, HP_SAMPLES_FIRST_LABEL = 2 };

#endif
