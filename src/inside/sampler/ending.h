/* Saves the recording when a signal is about to end the process by its default action. The
 * handlers here lie beneath Python's, so the program cannot see them, and any that it sets wins. */
#ifndef HP_INSIDE_SAMPLER_ENDING_H
#define HP_INSIDE_SAMPLER_ENDING_H

/* For the sampler: saves, and then dies of the signal. Does nothing unless it has its default. */
void hp_save_samples_on(int number);

/* For cProfile, which only Python code can save: the signal has a Python handler that does so, but
 * Python runs none during a C call, nor if it falls asleep just after the signal. So the signal
 * comes again and again, and after a second it ends the process, saved or not. */
void hp_insist_on(int number);

/* The Python handler has started, and will end the process itself. */
void hp_stop_insisting(void);

#endif
