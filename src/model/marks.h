/* What an export writes to say that its numbers are estimates, and a reader knows it by. */
#ifndef HP_MODEL_MARKS_H
#define HP_MODEL_MARKS_H

/* The first frame of a folded stack. */
#define HP_MARK_ESTIMATED_FRAME "[estimated stacks]"

/* Ends the brackets in the name of a speedscope profile. */
#define HP_MARK_ESTIMATED_NAME ", estimated stacks"

/* Starts the note under a flame graph. */
#define HP_MARK_ESTIMATED_NOTE "These stacks are estimated"

/* The only frame of a sample that has none, where a format needs one. */
#define HP_MARK_NO_STACK "[no stack]"

/* Follows the name of a function whose weights come from another profile. */
#define HP_MARK_SCALED " [scaled]"

#endif
