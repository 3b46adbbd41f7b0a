/*
 * Between the recorder and the LTTng provider. The provider is a library of its own, because
 * loading LTTng-UST starts threads.
 *
 * A thread writes ordinary records into its queue, and at once has the provider send them as
 * events. So the probes of a signal handler may add records while others are being sent.
 */
#ifndef CTRACE_LTTNG_PROVIDER_H
#define CTRACE_LTTNG_PROVIDER_H

#include <stdbool.h>

#include "common/format/buffers_format.h"

#define PROVIDER_FILE "libctrace-lttng.so.1"
#define PROVIDER_SYMBOL "ctrace_lttng_provider"

struct event_block {
	struct event_block *next; /* once it is set, this packet gets no more records */
	size_t bytes;
	struct trace_packet packet;
};

/* One recorder's records, stream after stream. */
struct event_queue {
	/* What has been sent. */
	struct event_block *block;
	uint32_t sent_bytes;
	uint64_t sent_ticks;

	/* From the recorder. */
	uint64_t probe_ticks; /* of the probe that sends; a record may tell of an earlier time */
	uint64_t left_ticks;  /* when the program went on after the last sending; 0 if unknown */
	uint32_t losses;      /* enum trace_loss; the provider clears what it has reported */
	struct counter_block *counters; /* NULL unless the thread has counted calls */
	_Atomic bool is_counting;
	/* Where the open call at that level, from 1, has its frame. It uses no vector register. */
	uintptr_t (*frame_at)(const struct event_queue *queue, uint32_t level);

	/* From the provider. */
	struct sender *sender;
	bool has_dropped;     /* a filter has lately dropped an event, so skip() may succeed */
	uint32_t event_ticks; /* what an event has lately cost */
};

struct provider_host {
	bool may_count;
	uint64_t (*asking_ticks)(void); /* for counter_block.asked_ticks */
	bool (*has_modules)(void);      /* whose destructors are still to run */
};

/*
 * Unless it says otherwise, a function runs with signals masked and cancellation disabled, on a
 * 256 KiB stack, and may change errno.
 */
struct provider {
	const volatile int *wanted[4];
	/* Before the first probe. Returns whether send_quickly() may be used. */
	bool (*start)(const struct provider_host *host);
	/*
	 * For a thread's first probe, wanted or not. It may call malloc(), which send() would
	 * otherwise do at some worse moment: in a signal handler, or in the program's allocator.
	 * Returns the lowest address of the thread's stack, or 0 if that stack can grow.
	 */
	uintptr_t (*prepare_thread)(void);
	void (*send)(struct event_queue *queue);
	/*
	 * These two run on the program's stack, with signals enabled, and return whether they have
	 * emptied the queue. The second takes only calls that a filter drops, and uses no vector
	 * register.
	 */
	bool (*send_quickly)(struct event_queue *queue);
	bool (*skip)(struct event_queue *queue);
	/* After a signal handler has jumped out of either. Returns whether events may be lost. */
	bool (*recover)(struct event_queue *queue);
	/* Whether every session that takes the thread's calls would take their counts too. */
	bool (*takes_counts)(uint32_t pid);
	/* Any thread of the process has a new name. */
	void (*rename)(uint32_t pid, uint32_t tid, const char *name);
};

static inline bool provider_wanted(const struct provider *provider)
{
	return *provider->wanted[0] | *provider->wanted[1] | *provider->wanted[2] |
	       *provider->wanted[3];
}

#endif
