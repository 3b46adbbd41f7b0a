#include "helpers/observer/switch_rings.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "common/base/array.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/perf_access.h"

#define PURPOSE "--cpu cannot watch context switches"

enum {
	LARGEST_RING_BYTES = 512 << 10, /* what the kernel lets each user lock, by default */
	LARGEST_RECORD_BYTES = 128,     /* including a PERF_RECORD_LOST that may precede it */
};

/* The kernel's sample_id, which ends every record. */
struct record_id {
	uint32_t pid;
	uint32_t tid;
	uint64_t time_ns;
};

struct ring {
	int cpu;
	int fd;
	struct perf_event_mmap_page *page;
};

struct switch_rings {
	struct ring *rings;
	struct pollfd *watches; /* one for each processor and initial thread */
	uint32_t ring_count;
	uint32_t watch_count;
	size_t ring_bytes;
	struct switch_event *events;
	uint64_t drained_ns;
	uint64_t gap_end_ns;
};

/* Threads can inherit an event that has a ring only if it is bound to one processor. */
static int watch(struct switch_rings *rings, int tid, int cpu)
{
	const struct perf_event_attr wanted = { .type = PERF_TYPE_SOFTWARE,
						.config = PERF_COUNT_SW_DUMMY,
						.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
						.inherit = true,
						.sample_id_all = true,
						.context_switch = true,
						.task = true,
						.comm = true,
						.use_clockid = true,
						.clockid = CLOCK_MONOTONIC };
	int fd = array_make_room(&rings->watches, rings->watch_count, sizeof *rings->watches)
			 ? perf_open(wanted, tid, cpu)
			 : -1;

	if (fd >= 0)
		rings->watches[rings->watch_count++] = (struct pollfd){ fd, POLLIN, 0 };
	return fd;
}

static bool map_rings(struct switch_rings *rings)
{
	size_t bytes = machine_page_bytes() + rings->ring_bytes;

	for (uint32_t i = 0; i < rings->ring_count; i++) {
		struct ring *ring = &rings->rings[i];

		ring->page = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
		if (ring->page == MAP_FAILED) {
			while (i--)
				munmap(rings->rings[i].page, bytes);
			return false;
		}
	}
	return true;
}

static int make_rings(struct switch_rings *rings, int pid, struct error *error)
{
	int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);

	if (!(rings->rings = calloc(cpus, sizeof *rings->rings)))
		return error_set(error, ENOMEM, PURPOSE);
	for (int cpu = 0; cpu < cpus; cpu++) {
		int fd = watch(rings, pid, cpu);

		if (fd >= 0)
			rings->rings[rings->ring_count++] = (struct ring){ cpu, fd, NULL };
		else if (errno != ENODEV) /* ENODEV: the processor is offline */
			return perf_explain(PURPOSE, errno, error);
	}
	for (rings->ring_bytes = LARGEST_RING_BYTES; rings->ring_bytes >= machine_page_bytes();
	     rings->ring_bytes /= 2)
		if (map_rings(rings))
			return 0;
	return error_set(error, 0,
			 PURPOSE ": there is no locked memory left for them; raise 'ulimit -l' or "
				 "kernel.perf_event_mlock_kb");
}

/* A thread that is missed here is reported by the readers. */
static void watch_other_thread(struct switch_rings *rings, int tid)
{
	for (uint32_t i = 0; i < rings->ring_count; i++) {
		int fd = watch(rings, tid, rings->rings[i].cpu);

		if (fd >= 0)
			ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings->rings[i].fd);
	}
}

struct switch_rings *switch_rings_open(int pid, struct error *error)
{
	static struct switch_rings rings;
	struct dirent **threads = NULL;
	char path[32];

	/* Threads are listed first, so that none is watched both directly and by inheritance. */
	snprintf(path, sizeof path, "/proc/%d/task", pid);

	int count = scandir(path, &threads, NULL, NULL);
	int result = make_rings(&rings, pid, error);

	for (int i = 0; i < count; i++) {
		int tid = (int)strtol(threads[i]->d_name, NULL, 10);

		if (result == 0 && tid && tid != pid)
			watch_other_thread(&rings, tid);
		free(threads[i]);
	}
	free(threads);
	return result ? NULL : &rings;
}

bool switch_rings_wait(struct switch_rings *rings, int ms)
{
	poll(rings->watches, rings->watch_count, ms);
	for (uint32_t i = rings->watch_count; i--;)
		if (rings->watches[i].revents & ~POLLIN)
			rings->watches[i] = rings->watches[--rings->watch_count];
	return rings->watch_count;
}

/* Records are made of 64-bit words, and may wrap around the ring's end. */
static void copy_out(const struct switch_rings *rings, const struct ring *ring, uint64_t position,
		     void *to, size_t bytes)
{
	const char *data = (const char *)ring->page + machine_page_bytes();

	for (size_t done = 0; done < bytes; done += sizeof(uint64_t))
		memcpy((char *)to + done, data + ((position + done) & (rings->ring_bytes - 1)),
		       sizeof(uint64_t));
}

/* A thread that forks or execs is running; after an exec, it may be so under a new tid. */
static struct switch_event event_of(const struct perf_event_header *header,
				    const struct record_id *id)
{
	struct switch_event event = { id->pid, id->tid, id->time_ns, .state = STATE_RUNNING };
	bool is_switch = header->type == PERF_RECORD_SWITCH;

	event.was_running = !is_switch || header->misc & PERF_RECORD_MISC_SWITCH_OUT;
	event.is_last = header->type == PERF_RECORD_EXIT;
	if (is_switch && header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		event.state = STATE_PREEMPTED;
	else if (event.is_last || (is_switch && event.was_running))
		event.state = STATE_BLOCKED;
	return event;
}

static uint64_t ring_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Returns the time up to which nothing was dropped, or UINT64_MAX. */
static uint64_t drain_ring(struct switch_rings *rings, const struct ring *ring, uint64_t until_ns,
			   uint32_t *count)
{
	uint64_t old_tail = ring->page->data_tail, tail = old_tail;
	uint64_t last_ns = rings->drained_ns;

	for (uint64_t head = ring_head(ring); tail < head;) {
		struct perf_event_header header = { 0 };
		struct record_id id = { 0 };

		copy_out(rings, ring, tail, &header, sizeof header);
		copy_out(rings, ring, tail + header.size - sizeof id, &id, sizeof id);
		if (id.time_ns > until_ns)
			break;
		tail += header.size;
		if (header.type == PERF_RECORD_LOST || id.time_ns < rings->gap_end_ns ||
		    (int32_t)id.tid <= 0)
			continue;
		if (!array_make_room(&rings->events, *count, sizeof *rings->events))
			exit(1);
		rings->events[*count] = event_of(&header, &id);
		rings->events[*count].order = *count;
		++*count;
		last_ns = id.time_ns;
	}
	/*
	 * The kernel reports a loss only with the next record that fits, which may be too late. So
	 * a ring that was nearly full counts as overflowed.
	 */
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_SEQ_CST);
	return ring_head(ring) - old_tail + LARGEST_RECORD_BYTES > rings->ring_bytes ? last_ns
										     : UINT64_MAX;
}

static int compare_events(const void *left, const void *right)
{
	const struct switch_event *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

/* Drops all events after `begin_ns`: any thread may have lost records in the full ring. */
static void skip_gap(struct switch_rings *rings, struct switch_batch *batch, uint64_t begin_ns)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < batch->count; i++)
		if (rings->events[i].time_ns <= begin_ns)
			rings->events[kept++] = rings->events[i];
	for (uint32_t i = 0; i < rings->ring_count; i++)
		__atomic_store_n(&rings->rings[i].page->data_tail, ring_head(&rings->rings[i]),
				 __ATOMIC_SEQ_CST);
	batch->count = kept;
	batch->gap_begin_ns = begin_ns;
	batch->gap_end_ns = rings->gap_end_ns = rings->drained_ns = clock_host_ns();
}

/*
 * A thread finishes each record before it reads the clock for the next. So a batch that ends at a
 * given time has all earlier events of its threads, whichever rings they were in.
 */
struct switch_batch switch_rings_drain(struct switch_rings *rings, uint64_t until_ns)
{
	struct switch_batch batch = { 0 };
	uint64_t complete_until_ns = UINT64_MAX;

	for (uint32_t i = 0; i < rings->ring_count; i++) {
		uint64_t complete_ns = drain_ring(rings, &rings->rings[i], until_ns, &batch.count);

		complete_until_ns = MIN(complete_until_ns, complete_ns);
	}
	rings->drained_ns = until_ns;
	if (complete_until_ns != UINT64_MAX)
		skip_gap(rings, &batch, complete_until_ns);
	batch.events = rings->events;
	if (batch.count)
		qsort(batch.events, batch.count, sizeof *batch.events, compare_events);
	return batch;
}
