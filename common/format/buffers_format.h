/*
 * The buffers are shared memory between the recorded processes and a writer, which moves their
 * records to files. A process maps them once, at its start, and its children inherit them. So
 * recording needs no file, descriptor or privilege from then on.
 *
 *   gate page | header | processes | channels | owners | units
 *
 * Any process can write anywhere in them, so neither side takes an index or a size on trust. There
 * is no lock, since a process may die at any moment.
 */
#ifndef CTRACE_BUFFERS_FORMAT_H
#define CTRACE_BUFFERS_FORMAT_H

#include <stdbool.h>

#include "common/format/counter_format.h"
#include "common/format/trace_format.h"

enum {
	BUFFERS_UNIT_BYTES = 4096,
	BUFFERS_HEADER_AT = 64 << 10, /* after the largest page of any processor */
	BUFFERS_LISTED_MODULES = 512,
	COUNTER_LEVELS = 3,
	MAX_TIMER_SAMPLES = 6,
	MAX_STACKED_ADDRESSES = 16,
};

/* The low bits of `control`. The rest count its changes. */
enum buffers_state {
	BUFFERS_ABSENT, /* also once an attached recording has ended, or the writer has died */
	BUFFERS_RECORDING,
	BUFFERS_PAUSED,
	BUFFERS_STATES = 4
};

/* For a stream that has no calls, and so is written even during a pause. */
#define CONTROL_OF_ANY_STRETCH 0

/* Each thread's calls under way then resume at its next probe, and not before. */
#define RESUMED_AT_NEXT_PROBE UINT64_MAX

enum pause_request {
	REQUEST_NONE,
	REQUEST_PAUSE,
	REQUEST_RESUME,
	REQUEST_DETACH,
};

/* The epoch moves in its high half, so that a process can add its own generation to it. */
#define BUFFERS_ONE_EPOCH (1ULL << 32)

/* CLOCK_REALTIME minus two other clocks. A time namespace shifts those, but not that one. */
struct clock_offsets {
	int64_t monotonic_ns;
	int64_t boot_ns;
};

struct buffers_header {
	/* From the writer. Each timed probe reads the epoch, so this line seldom changes. */
	uint64_t epoch;         /* advances after each change that the threads must notice */
	uint64_t token;         /* random: the kernel gives a segment's id out again */
	uint64_t resumed_ticks; /* when the last pause ended; 0, or RESUMED_AT_NEXT_PROBE */
	uint32_t control;       /* a change ends all streams */
	char rest_of_line[36];
	/* The writer's thread id, as a robust futex, which the kernel clears if it dies. */
	uint32_t writer_tid;
	struct clock_offsets clock_offsets;
	uint32_t waking_unit; /* a process that claims a higher one wakes the writer */
	uint32_t frees;       /* counts the blocks that the writer has freed */
	uint32_t answered;    /* the value of `asked` before its last whole round */
	uint32_t flushed;     /* the same for `flushes_asked` */

	/* From the processes. */
	uint32_t asked;         /* the writer sleeps on it */
	uint32_t flushes_asked; /* a flush also looks for dead processes, and saves the counters */
	uint32_t pause_request;
	uint32_t is_exhausted;  /* a thread has waited for room in vain, so no other need wait */
	uint32_t process_count; /* these two only grow: no later entry is in use */
	uint32_t channel_count;
	/* As in struct trace_status. The writer adds its own losses. */
	uint32_t losses;
	uint32_t modes;
	uint32_t modules;
	uint64_t first_stop_ticks;
	uint32_t listed[BUFFERS_LISTED_MODULES]; /* hashes of modules whose functions are listed */
};

/* One program image. Its number, from 1, marks all that it owns. */
struct buffers_process {
	uint32_t pid; /* 0 if the entry is free */
	uint32_t pid_namespace;
	uint64_t begin_ticks; /* set last */
	uint64_t exit_ticks;  /* when it called exit(), or 0 */
	bool follows_exec;    /* so any earlier image of this process is gone */
};

enum name_request {
	NAME_OF_ANY = 1, /* the thread has named itself or another */
	NAME_AT_END,
};

/* The packets of one recorder, in a list of blocks. They make one stream after another. */
struct buffers_channel {
	uint32_t owner; /* 0 if the entry is free */
	uint32_t first_block;
	/* Each is larger than the last, and their values add up. */
	uint32_t counter_blocks[COUNTER_LEVELS];
	uint32_t tid;
	char name[16]; /* the thread's, as its stream has it */
	uint32_t name_request;
	bool is_closed;       /* it will have no more blocks */
	uint32_t listed_hash; /* if it lists a module's functions */
};

/* A block is some units in a row. One with a packet begins like this; 0 stands for no block. */
struct packet_block {
	uint32_t next; /* once it is set, the process is done with this block */
	uint32_t units;
	uint32_t holders; /* whoever takes it to 0 frees the block */
	uint32_t control; /* as it was when the stream began */
	enum block_role {
		BLOCK_CONTINUES,
		BLOCK_BEGINS_STREAM,
		BLOCK_REPLACES, /* a copy of the packet before it, which goes on here */
	} role;
	char rest_of_line[44];
	/* The writer fills in its numbers and checksum. A stream's link to the one before is 0. */
	struct trace_packet packet;
};

/* Where the kernel's timer has found the thread, and the addresses of code nearest on its stack. */
struct timer_sample {
	uint64_t address;
	uint64_t stacked[MAX_STACKED_ADDRESSES];
	uint8_t indexes[MAX_STACKED_ADDRESSES]; /* in words above the stack pointer */
	uint32_t stacked_count;
	uint32_t words_seen; /* nothing is known of the stack from here up */
};

/* A thread's counters, and how the sampler asks it for samples. */
struct counter_block {
	/* MAX_COUNTERS while probes may count. The sampler makes it 0 to ask. */
	uint64_t limit;
	uint64_t asked_ticks; /* when the sampler asked; the recorder makes it 0 as it answers */
	uint32_t interval_ns; /* from the sampler: see struct trace_sample */
	uint32_t tid;         /* of the thread that wants timer samples, or 0 */
	/* The sampler sets the rest before it asks. */
	uint32_t timer_period_ns; /* 0 if the thread has no timer */
	uint32_t timer_sample_count;
	uint64_t unused[4];
	struct timer_sample timer_samples[MAX_TIMER_SAMPLES];
	uint64_t counters[];
};

static inline uint32_t counter_block_units(int level)
{
	return (const uint32_t[COUNTER_LEVELS]){ 2, 16, 129 }[level];
}

static inline uint32_t counter_block_capacity(int level)
{
	uint32_t room =
		(counter_block_units(level) * BUFFERS_UNIT_BYTES - sizeof(struct counter_block)) /
		sizeof(uint64_t);

	return room < MAX_COUNTERS ? room : MAX_COUNTERS;
}

#endif
