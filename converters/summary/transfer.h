/*
 * Numbers in LEB128. One function describes a layout for writing and reading, so they cannot
 * differ.
 */
#ifndef CTRACE_TRANSFER_H
#define CTRACE_TRANSFER_H

#include "converters/summary/record_list.h"

struct transfer {
	struct record_list *out; /* NULL when reading */
	const uint8_t *at;
	const uint8_t *end;
	bool is_damaged;
};

/* Writes the value and returns it, or returns the one that it has read. */
uint64_t transfer_number(struct transfer *transfer, uint64_t value);

#define FIELD(transfer, field) ((field) = (typeof(field))transfer_number(transfer, field))

/* A field that is seldom much larger than `base`. */
#define FIELD_AFTER(transfer, field, base)                                                         \
	((field) = (base) + transfer_number(transfer, (field) - (base)))

/* A number of things that each take at least `least_bytes` of the file. */
uint64_t transfer_count(struct transfer *transfer, uint64_t count, size_t least_bytes);

/* Bytes whose number transfer_count() has checked. */
void transfer_bytes(struct transfer *transfer, void *bytes, size_t size);

/* When reading, the list must be empty. */
void transfer_records(struct transfer *transfer, struct record_list *records);

#endif
