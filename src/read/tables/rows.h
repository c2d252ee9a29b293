/* What the readers of printed tables share. */
#ifndef HP_READ_TABLES_ROWS_H
#define HP_READ_TABLES_ROWS_H

#include "read/reader.h"

/* A printed time, from 0 to what a weight may be. */
bool hp_to_seconds(struct hp_str cell, hp_weight *weight);

/* A row of a table without calls. Two that a printer cut to one name may overlap, so their own
 * times add up and their totals do not. NAN is unknown. */
struct hp_row *hp_add_printed_row(struct hp_profile *p, hp_frame_id frame, hp_weight self,
                                  hp_weight total);

/* For a table that prints no total, or only `at_least`. It warns unless the own times add up to
 * the largest figure, which shows that no row is missing. */
void hp_infer_total(struct hp_reading *in, struct hp_profile *p, hp_weight at_least);

#endif
