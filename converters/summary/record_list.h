/* Records in memory, in the form that decoder_feed() takes. */
#ifndef CTRACE_RECORD_LIST_H
#define CTRACE_RECORD_LIST_H

#include "common/format/record.h"

/* Empty when zeroed. free() its bytes. */
struct record_list {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
};

void record_list_add_bytes(struct record_list *list, const void *bytes, size_t size);

/* Adds the record with another time. Its type must have no block of bytes. */
void record_list_add(struct record_list *list, const struct record *record, uint64_t ticks);

#endif
