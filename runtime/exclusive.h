/* Does the recorder's rarer work with signals blocked, and on a stack of its own. */
#ifndef CTRACE_EXCLUSIVE_H
#define CTRACE_EXCLUSIVE_H

#include "runtime/step.h"

void exclusive_follow(struct probe *probe);

/* A pthread key's destructor. */
void exclusive_end_thread(void *unused);

#endif
