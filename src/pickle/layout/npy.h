/* The header of numpy's .npy files.
 *
 *   \x93NUMPY \x01\x00 \x76\x00 {'descr': '<f8', 'fortran_order': False, 'shape': (20, 300), }
 */
#ifndef HP_PICKLE_NPY_H
#define HP_PICKLE_NPY_H

#include "base/buffer.h"

enum { HP_NPY_GLANCE_BYTES = 128 * 1024 };

bool hp_is_npy(struct hp_str head);

/* The header's length; 0 unless the array is of objects, and so is pickled. */
size_t hp_pickled_npy_header(struct hp_str head);

/* Appends such as "float64[20, 300]". */
void hp_describe_npy(hp_buffer *out, struct hp_str head);

#endif
