/* Does the recorder's rarer work with signals blocked, and on a stack of its own. */
#ifndef CTRACE_EXCLUSIVE_H
#define CTRACE_EXCLUSIVE_H

#include "runtime/step.h"

void exclusive_follow(struct probe *probe);

/* A pthread key's destructor. */
void exclusive_end_thread(void *unused);

/* Blocks every signal, and returns the mask to restore. */
uint64_t signals_block(void);
void signals_restore(uint64_t mask);

#endif
