/* Names that hotpickle writes into a profile, and knows again when it reads one. */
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

/* Stands for frames that were lost. */
#define HP_MARK_GAP "[lost frames]"

/* Follows the name of a function whose weights come from another profile. */
#define HP_MARK_SCALED " [scaled]"

/* The sampler ends a stack with one of these, as a built-in function, when no code of it runs. */
#define HP_MARK_GC "<GC>"
#define HP_MARK_WAITING "<waiting>"
#define HP_MARK_GIL "<waiting for the GIL>"
#define HP_MARK_BLOCKING "<blocking the event loop>"
#define HP_MARK_AWAIT "<await>"

#endif
