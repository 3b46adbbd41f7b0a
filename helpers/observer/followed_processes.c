#include "helpers/observer/followed_processes.h"

#include <errno.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "converters/summary/allocate.h"
#include "runtime/sys/clock.h"

/* How long a process may take to begin a stream. One that takes longer is left to the readers. */
#define GRACE_NS (5ULL * NS_PER_SECOND)

enum {
	RECENT_STREAMS = 256
};

/* Its number has been claimed, but its first records are not there yet. */
struct unread_stream {
	uint32_t number;
	uint64_t since_ns;
};

static void follow(struct followed_processes *followed, const struct summed_stream *stream)
{
	struct followed_process *process = followed->first;

	while (process && summary_compare_keys(&process->key, &stream->key))
		process = process->next;
	if (!process) {
		process = must_have(malloc(sizeof *process));
		*process = (struct followed_process){ followed->first, stream->key,
						      .active_ns = monotonic_ns() };
		followed->first = process;
	}
	*(struct summed_stream *)must_append(&process->streams, &process->stream_count,
					     sizeof *stream) = *stream;
}

/* Returns false if the stream cannot be read yet. */
static bool try_stream(struct followed_processes *followed, struct catch_up *catch_up,
		       uint32_t number)
{
	struct summed_stream stream;
	enum stream_kind kind = catch_up_identify(catch_up, number, &stream);

	if (kind == STREAM_SUMMED)
		follow(followed, &stream);
	return kind != STREAM_UNREADABLE;
}

static void find_streams(struct followed_processes *followed, struct catch_up *catch_up)
{
	uint32_t claimed =
		__atomic_load_n(&followed->lock->status->streams_claimed, __ATOMIC_RELAXED);
	uint64_t now_ns = monotonic_ns();

	/* Most of an old recording's streams are gone for good, so those get one try. */
	if (!followed->next_stream)
		for (; followed->next_stream + RECENT_STREAMS < claimed; followed->next_stream++)
			try_stream(followed, catch_up, followed->next_stream);
	for (; followed->next_stream < claimed; followed->next_stream++)
		*(struct unread_stream *)must_append(&followed->unread, &followed->unread_count,
						     sizeof *followed->unread) =
			(struct unread_stream){ followed->next_stream, now_ns };
	for (uint32_t i = followed->unread_count; i--;) {
		struct unread_stream *unread = &followed->unread[i];

		if (try_stream(followed, catch_up, unread->number) ||
		    now_ns - unread->since_ns > GRACE_NS)
			*unread = followed->unread[--followed->unread_count];
	}
}

/* A process in another PID namespace has only its signs of life, as its pid is not unique. */
static void take_note(struct followed_processes *followed, const struct trace_note *note)
{
	if (note->kind == NOTE_THREAD_NAME ||
	    (note->kind != NOTE_PROCESS_REAPED && note->pid_namespace))
		return;
	for (struct followed_process *process = followed->first; process; process = process->next) {
		if (process->key.pid != note->pid || process->key.image >= note->ticks)
			continue;
		if (!process->end_ticks)
			process->end_ticks = note->ticks;
		/* Destructors may run after the note of exit(). */
		process->is_over |= note->kind != NOTE_PROCESS_END;
	}
}

void followed_processes_find(struct followed_processes *followed, struct catch_up *catch_up)
{
	int fd = open(TRACE_STATUS_FILE, O_RDONLY);
	/*
	 * A process that has ended by now has all its streams, so they are found before its note.
	 */
	off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	struct trace_note note;

	find_streams(followed, catch_up);
	for (off_t at = (off_t)(sizeof(struct trace_status) + followed->notes_read * sizeof note);
	     at < size && pread(fd, &note, sizeof note, at) == sizeof note; at += sizeof note) {
		take_note(followed, &note);
		followed->notes_read++;
	}
	if (fd >= 0)
		close(fd);
}

/* A zombie counts as dead. */
static bool has_died(uint32_t pid)
{
	struct pollfd pidfd = { .fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };

	if (pidfd.fd < 0)
		return errno == ESRCH;

	bool died = poll(&pidfd, 1, 0) > 0;

	close(pidfd.fd);
	return died;
}

/* Returns the file's size. The writer holds a lock on a stream that may grow. */
static uint64_t check_stream(struct summed_stream *stream)
{
	int fd = summed_stream_open(".", stream->number, O_RDONLY);

	if (fd < 0) {
		stream->is_last_reading |= errno == ENOENT;
		return 0;
	}
	stream->is_last_reading |= flock(fd, LOCK_EX | LOCK_NB) == 0;

	off_t size = lseek(fd, 0, SEEK_END);

	close(fd);
	return size;
}

static void check_process(const struct role_lock *lock, struct followed_process *process)
{
	uint64_t ticks = process->end_ticks ? process->end_ticks : clock_checked_ticks();
	const struct sign_of_life sign = { ticks, ~ticks };

	if (process->stream_count)
		process->active_ns = monotonic_ns();
	process->is_over |=
		has_died(process->key.pid) || monotonic_ns() - process->active_ns > GRACE_NS;
	process->stream_bytes = 0;
	for (uint32_t i = 0; i < process->stream_count; i++) {
		struct summed_stream *stream = &process->streams[i];

		process->stream_bytes += check_stream(stream);
		if (process->end_ticks || (!process->is_over && !stream->is_last_reading))
			(void)!pwrite(lock->fd, &sign, sizeof sign,
				      sign_of_life_offset(stream->number));
	}
}

void followed_processes_check(struct followed_processes *followed, bool are_all_over)
{
	followed->process_count = followed->stream_count = 0;
	for (struct followed_process *process = followed->first; process; process = process->next) {
		process->is_over |= are_all_over;
		check_process(followed->lock, process);
		followed->process_count++;
		followed->stream_count += process->stream_count;
	}
}

void followed_process_drop(struct followed_process **link)
{
	struct followed_process *process = *link;

	*link = process->next;
	free(process->streams);
	free(process);
}

void followed_processes_clear(struct followed_processes *followed)
{
	while (followed->first)
		followed_process_drop(&followed->first);
	free(followed->unread);
}
