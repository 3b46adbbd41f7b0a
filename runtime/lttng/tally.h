/*
 * A file in which programs count the events that they offer, so that `record` can tell how many
 * never arrived. LTTng counts those that find its buffers full, but not those that die with their
 * process.
 */
#ifndef CTRACE_LTTNG_TALLY_H
#define CTRACE_LTTNG_TALLY_H

#include <stdatomic.h>
#include <stdint.h>

#define TALLY_VARIABLE "CTRACE_LTTNG_TALLY"

enum {
	TALLY_SLOTS = 63
};

struct tally {
	_Atomic uint32_t processes;
	/* Threads spread over the slots, so that they seldom share a cache line. */
	struct tally_slot {
		_Alignas(64) _Atomic uint64_t events;
		_Atomic uint64_t calls;
	} slots[TALLY_SLOTS];
};

#endif
