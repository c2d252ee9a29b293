/* The file that `record --sample` writes: record/sampler appends to it while the program runs, and
 * read/samples.c reads it. Every release must go on reading every earlier version.
 *
 * It is text: a record a line, with tabs between the fields. A record refers only to earlier ones,
 * so a file that is cut anywhere can be read up to its last whole line, and `cat` merges files.
 *
 *   hotpickle samples VERSION, pid     a process begins, with no definitions
 *   P, pid                             the next records are that process's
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
 *   C, label, operation, place, calls, bytes
 *   B, label, frame, stretches, nanoseconds a coroutine computed, and kept its event loop waiting
 *   K, operation, place, bytes, file        a payload was saved, in the recording's hidden folder
 *
 * Kinds of request and operations have the names in model/requests.h. A reader passes over a record
 * of another letter, and fields after the last that it knows. */
#ifndef HP_MODEL_SAMPLES_FILE_H
#define HP_MODEL_SAMPLES_FILE_H

#define HP_SAMPLES_MAGIC "hotpickle samples "

/* Inside a recording's directory, for whatever is no profile. */
#define HP_HIDDEN_FOLDER ".hotpickle"

enum { HP_SAMPLES_VERSION = 1 };

/* Labels 0 and 1 are for what a process did outside requests, after and before its first. */
enum { HP_SAMPLES_BEFORE_SERVING = 1, HP_SAMPLES_FIRST_LABEL = 2 };

#endif
