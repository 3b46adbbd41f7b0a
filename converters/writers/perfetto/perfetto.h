/* Writes a timeline in Perfetto's own format, while the calls are read. */
#ifndef CTRACE_PERFETTO_H
#define CTRACE_PERFETTO_H

#include "converters/writers/calls/call_writer.h"

struct call_writer *perfetto_new(FILE *out);

#endif
