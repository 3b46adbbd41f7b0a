/* The masked path does the recorder's rarer work, with signals masked and on a side stack. */
#ifndef CTRACE_MASKED_PATH_H
#define CTRACE_MASKED_PATH_H

#include "runtime/calls/transaction.h"

void masked_handle_probe(struct probe *probe);

/* A pthread key's destructor. */
void masked_end_thread(void *unused);

#endif
