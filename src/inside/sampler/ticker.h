/* The sampling thread. It is no Python thread and never takes the GIL, so it sees a long C call
 * while that runs, and the program does not stop for it. It uses no signal and no timer. */
#ifndef HP_INSIDE_SAMPLER_TICKER_H
#define HP_INSIDE_SAMPLER_TICKER_H

#include <stdbool.h>

/* Begins this process's recording, which is then paused once. Call it again in a forked child. */
bool hp_ticker_begin(const char *directory);

/* Takes many samples again, for work that begins now. A service gets fewer, since it will go on. */
void hp_ticker_start_over(bool is_service);

/* These nest, and need the GIL. While paused, everything is saved and the thread does not exist.
 * `ends` says that the process is about to. */
void hp_ticker_pause(bool ends);
void hp_ticker_resume(void);

/* Has the thread save everything, and waits a moment for that. Safe in a signal handler. */
void hp_ticker_save_now(void);

#endif
