/* Gives a run's functions their short names, so that no two different names look alike. */
#ifndef CTRACE_SHORT_NAMES_H
#define CTRACE_SHORT_NAMES_H

#include "converters/model/call.h"

/*
 * Call it before reading into `consumer`. One that cannot be cloned writes as it goes, so each
 * function is then named when it is first called. Otherwise run_finish() names them all together.
 */
void short_names_attach(struct run *run, const struct consumer *consumer);

#endif
