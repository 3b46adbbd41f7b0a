/* A bar on standard error, once reading has taken a while and if that is a terminal. */
#ifndef CTRACE_PROGRESS_H
#define CTRACE_PROGRESS_H

#include "converters/io/output.h"
#include "converters/model/run.h"

void progress_begin(struct run *run, const struct output *output);
void progress_end(void);

#endif
