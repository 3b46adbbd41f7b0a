/*
 * The shared state of an LTTng recording: a file that the traced programs, the forwarder and the
 * supervisor all map. It is in a temporary folder beside the spool, which holds packed recordings
 * until the forwarder has sent them.
 */
#ifndef CTRACE_SESSION_SHM_H
#define CTRACE_SESSION_SHM_H

#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "common/format/lttng_format.h"

#define SESSION_SHM_VARIABLE "CTRACE_LTTNG_SHM"
#define SESSION_SHM_FILE "session_shm"
#define SPOOL_FOLDER "spool"
#define SPOOL_LINK ".spool" /* to it, in the trace's directory while `record --lttng` runs */
#define SESSION_SHM_FROM_SPOOLED_RECORDING "../../" SPOOL_FOLDER "/../" SESSION_SHM_FILE
#define FORWARDER_FILE "ctrace-forwarder"

enum {
	SESSION_SHM_SLOTS = 61,
	/* How long an event of `record --lttng=events` waits for space in LTTng's buffers. */
	EVENT_TIMEOUT_MS = 2000,
};

/*
 * Not every file system can free a part of a file. So a spooled file is written in parts, NAME,
 * NAME.1 and so on, and the forwarder deletes those that it has sent. A stream has a part for each
 * packet. A switch file has one for each SWITCH_PART_BYTES, and its first, with the header, stays.
 */
static inline const char *spool_part_path(char *path, size_t size, const char *name, uint32_t part)
{
	snprintf(path, size, part ? "%s.%u" : "%s", name, part);
	return path;
}

enum {
	SWITCH_PART_BYTES = 64 << 10,
	UNWANTED_ROUND_MS = 250, /* how often the forwarder and the writer wake without a session */
};

enum session_shm_mode {
	SESSION_SHM_OWN_SESSION, /* CTRACE_LTTNG=packed */
	SESSION_SHM_RECORD_PACKED,
	SESSION_SHM_RECORD_EVENTS,
};

struct session_shm {
	uint32_t mode;
	int64_t begin_ns;                /* Unix time, before any record */
	_Atomic uint32_t session_losses; /* enum session_loss */
	_Atomic uint32_t trace_losses;   /* enum trace_loss */
	_Atomic uint32_t modules;        /* with probes */

	/* From the forwarder. */
	_Atomic bool ready;
	_Atomic bool unwanted;   /* no started session has enabled the packed events */
	uint32_t writer_wakeups; /* a futex: it advances when `unwanted` has changed */
	_Atomic uint32_t flushes_done;
	_Atomic uint64_t heartbeat;

	/* To the forwarder. */
	uint32_t flushes_asked; /* a futex */
	_Atomic bool finish;
	struct trace_note reaped; /* set before `finish`; its kind is 0 if `record` itself died */

	/*
	 * Counts of what was handed to LTTng. LTTng counts the events that find its buffers full,
	 * but not those that are lost when their process dies. Threads use different slots, so as
	 * not to share a cache line.
	 */
	struct session_shm_slot {
		_Alignas(64) _Atomic uint64_t events;
		_Atomic uint64_t calls;
		_Atomic int64_t unconfirmed; /* events that may not have reached LTTng */
	} slots[SESSION_SHM_SLOTS];
};

/*
 * Returns NULL on failure. A traced program sets `is_user`, which takes a shared lock to show that
 * it is alive. The mapping keeps that lock, also in forked children and after the program has
 * closed its descriptors.
 */
static inline struct session_shm *session_shm_map(const char *path, bool create, bool is_user)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT | O_EXCL : 0), 0600);
	struct session_shm *shm = MAP_FAILED;

	if (fd < 0)
		return NULL;
	if (is_user)
		flock(fd, LOCK_SH);
	if (create ? posix_fallocate(fd, 0, sizeof(struct session_shm)) == 0
		   : lseek(fd, 0, SEEK_END) == sizeof(struct session_shm))
		shm = mmap(NULL, sizeof(struct session_shm), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			   0);
	close(fd);
	if (shm == MAP_FAILED)
		return NULL;
	if (create)
		shm->begin_ns = (int64_t)system_clock_ns(CLOCK_REALTIME);
	return shm;
}

/* Adds 1 to a futex, and wakes those who wait on it. Returns its new value. */
static inline uint32_t session_shm_advance(uint32_t *word)
{
	uint32_t value = __atomic_add_fetch(word, 1, __ATOMIC_SEQ_CST);

	syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
	return value;
}

#endif
