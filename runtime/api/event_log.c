/* The writers' half runs inside probes. */
#include "runtime/api/event_log.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "runtime/sys/kernel.h"

enum {
	GATE_OPEN = 1,
	GATE_ONE_WRITER = 2,
	/* A writer has signals blocked and little to do, but a debugger may have stopped it. */
	MAX_PAUSES = 100000, /* some seconds */
};

static struct __attribute__((aligned(64))) {
	uint64_t gate;
	size_t used;
	struct event_log log;
} shared;

static bool wait_for_writers(void)
{
	/* Acquire: what the writers wrote before they left. */
	for (int pauses = 0; __atomic_load_n(&shared.gate, __ATOMIC_ACQUIRE); pauses++) {
		if (pauses == MAX_PAUSES)
			return false;
		kernel_pause_briefly();
	}
	return true;
}

int event_log_new(struct event_log *log, size_t size)
{
	if (!wait_for_writers())
		return -EBUSY;
	*log = (struct event_log){
		.bytes = kernel_map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
		.size = size
	};
	return log->bytes ? 0 : -ENOMEM;
}

void event_log_open(const struct event_log *log)
{
	shared.log = *log;
	__atomic_store_n(&shared.used, EVENT_FIRST_PLACE * EVENT_UNIT_BYTES, __ATOMIC_RELAXED);
	/* Release: a writer that gets in sees this log. */
	__atomic_fetch_or(&shared.gate, GATE_OPEN, __ATOMIC_RELEASE);
}

void event_log_close(struct event_log *log)
{
	__atomic_fetch_and(&shared.gate, ~(uint64_t)GATE_OPEN, __ATOMIC_RELAXED);
	log->has_stragglers = !wait_for_writers();

	size_t used = __atomic_load_n(&shared.used, __ATOMIC_RELAXED);

	log->was_full = used > log->size;
	log->end =
		MIN(used, log->size - sizeof(struct event) + EVENT_UNIT_BYTES) / EVENT_UNIT_BYTES;
}

void event_log_abandon(void)
{
	shared.gate = 0;
}

void event_log_free(struct event_log *log)
{
	if (!log->has_stragglers)
		kernel_free(log->bytes, log->size);
	*log = (struct event_log){ 0 };
}

bool event_log_is_open(void)
{
	return __atomic_load_n(&shared.gate, __ATOMIC_RELAXED) & GATE_OPEN;
}

const struct event_log *event_log_enter(void)
{
	/* So that a stream of latecomers cannot keep the count above zero. */
	if (!event_log_is_open())
		return NULL;
	if (__atomic_fetch_add(&shared.gate, GATE_ONE_WRITER, __ATOMIC_ACQUIRE) & GATE_OPEN &&
	    __atomic_load_n(&shared.used, __ATOMIC_RELAXED) <= shared.log.size)
		return &shared.log;
	event_log_leave();
	return NULL;
}

void event_log_leave(void)
{
	__atomic_fetch_sub(&shared.gate, GATE_ONE_WRITER, __ATOMIC_RELEASE);
}

void *event_log_reserve(size_t bytes)
{
	bytes = roundup(bytes, EVENT_UNIT_BYTES);

	size_t offset = __atomic_fetch_add(&shared.used, bytes, __ATOMIC_RELAXED);

	if (offset + bytes > shared.log.size)
		return NULL;

	struct long_event *event = (struct long_event *)(shared.log.bytes + offset);

	if (bytes > sizeof event->event)
		event->units = bytes / EVENT_UNIT_BYTES;
	return event;
}

void *event_log_reserve_with(size_t bytes, const char *const *texts)
{
	size_t total = bytes;

	for (const char *const *text = texts; *text; text++)
		total += strlen(*text) + 1;

	char *event = event_log_reserve(total);

	for (; event && *texts; texts++) {
		size_t size = strlen(*texts) + 1;

		memcpy(event + bytes, *texts, size);
		bytes += size;
	}
	return event;
}

void event_publish(struct event *event, enum event_type type, uint32_t tid)
{
	/* Release: for a reader that has given up waiting. */
	__atomic_store_n(&event->type_and_tid, tid << 8 | type, __ATOMIC_RELEASE);
}
