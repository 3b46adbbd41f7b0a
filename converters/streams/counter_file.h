/* Takes a stream's last counts from its counter file: see counter_format.h. */
#ifndef CTRACE_COUNTER_FILE_H
#define CTRACE_COUNTER_FILE_H

#include "converters/streams/decoder.h"

/*
 * Call it where the records of stream number `stream` end. If the stream needs a file that is
 * missing or damaged, the run becomes incomplete.
 */
void counter_file_take(const char *folder, uint32_t stream, struct decoder *decoder,
		       struct run *run);

#endif
