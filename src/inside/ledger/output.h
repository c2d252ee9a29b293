/* The process's file of samples, whose format is in model/samples_file.h. */
#ifndef HP_INSIDE_LEDGER_OUTPUT_H
#define HP_INSIDE_LEDGER_OUTPUT_H

#include "base/buffer.h"

/* Starts this process's part of the recording, in a new file of `directory`. A forked child that
 * may not make one, having dropped its privileges, goes on in its parent's. */
bool hp_output_begin(const char *directory);

/* A descriptor for appending to the file, far above the numbers that the program's own files get,
 * so that those stay as they were; or -1. */
int hp_open_high(const char *path, int flags);

/* The file's descriptor, opened again if the program has closed it; or -1. */
int hp_output_descriptor(void);

const char *hp_output_path(void);

/* Appends one record at once, with no memory. For when the recorder has to stop. */
void hp_output_last_words(int descriptor, const char *reason);

/* The rest is for the sampling thread alone. */

/* Adds a line, or whole lines, to what the next hp_output_flush writes. */
void hp_output_line(const char *format, ...) HP_PRINTF(1);
void hp_output_lines(struct hp_str lines);

/* Appends them in a single write, so that processes can share a file. */
void hp_output_flush(int descriptor);

/* Adds a tab and the text to a record, with no character that would end the field. */
void hp_record_add_text(hp_buffer *record, struct hp_str text);

#endif
