/* Whole reports as text, for tests that compare two ways to the same result. */
#ifndef HP_TESTS_REPORTS_H
#define HP_TESTS_REPORTS_H

#include "support.h"

#include "analyze/analysis.h"

#define RECORDINGS "pyfixtures/recordings/"

/* Prepares and analyses a loaded set, as the command does. */
struct hp_analysis *analyze(struct hp_loaded *loaded);

/* Every row and edge of the set as JSON, without the inputs. Clears the set; free the result. */
char *whole_graph(struct hp_loaded *loaded);

#endif
