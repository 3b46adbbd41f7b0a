#include "runtime/thread_names.h"

#include <sys/prctl.h>

#include "runtime/append.h"
#include "runtime/clock.h"
#include "runtime/kernel.h"
#include "runtime/process.h"

enum {
	CHECK_TICKS = 1 << 22, /* about a millisecond */
	/* A pool may rename its threads for each task, and the status file must stay small. */
	MAX_NOTES_WHILE_RUNNING = 16,
	/* Threads that are read even after a new name was found, which unprobed code may have set.
	 */
	MIN_THREADS_READ = 16,
	/* Unchanged names that a process reads, so that thousands of threads still start quickly.
	 */
	MAX_NAMES_READ = 16384,
};

/* Returns whether the name is new. It ends at a zero byte or a newline. */
static bool note_name(struct recorder *recorder, const char *name, bool is_final)
{
	struct trace_note note = { .kind = NOTE_THREAD_NAME,
				   .pid = recorder->image.pid,
				   .tid = recorder->tid,
				   .pid_namespace = recorder->image.pid_namespace,
				   .ticks = clock_ticks() };
	bool changed = false;

	for (size_t i = 0; i < sizeof note.name - 1 && name[i] && name[i] != '\n'; i++)
		note.name[i] = name[i];
	for (size_t i = 0; i < sizeof note.name; i++)
		changed |= note.name[i] != recorder->name[i];
	if (!changed || !note.name[0] || !process.recording.status)
		return false;
	if (is_final || recorder->name_notes++ < MAX_NOTES_WHILE_RUNNING) {
		__builtin_memcpy(recorder->name, note.name, sizeof note.name);
		recording_note(&process.recording, &note);
	}
	return true;
}

static bool note_own(struct recorder *recorder, bool is_final)
{
	char name[sizeof recorder->name] = "";

	kernel_call(SYS_prctl, PR_GET_NAME, name);
	return note_name(recorder, name, is_final);
}

static bool note_other(struct recorder *recorder, bool is_final)
{
	char path[64] = "/proc/self/task/";
	char name[sizeof recorder->name + 1];

	append_text(append_number(path + strlen(path), recorder->tid), "/comm");
	kernel_read_text(path, name, sizeof name);
	return note_name(recorder, name, is_final);
}

/* Newest first, since a thread is mostly named just after it starts. That one is always read. */
static void find_named_thread(const struct recorder *own)
{
	static unsigned names_read;
	unsigned threads_read = 0;
	bool is_found = false;

	process_lock();
	for (struct recorder *other = unforked.recorders; other; other = other->next) {
		if (other == own || other->ended)
			continue;
		if (note_other(other, false))
			is_found = true;
		else if (names_read < MAX_NAMES_READ)
			names_read++;
		if (names_read == MAX_NAMES_READ ||
		    (++threads_read >= MIN_THREADS_READ && is_found))
			break;
	}
	process_unlock();
}

void thread_names_update(struct recorder *recorder, bool has_named, uint64_t ticks)
{
	if (!recorder->stream.packet || (!has_named && ticks - recorder->name_ticks < CHECK_TICKS))
		return;
	recorder->name_ticks = ticks;
	if (!note_own(recorder, false) && has_named)
		find_named_thread(recorder);
}

void thread_names_note_own(struct recorder *recorder)
{
	note_own(recorder, true);
}

void thread_names_note_all(void)
{
	process_lock();
	for (struct recorder *recorder = unforked.recorders; recorder; recorder = recorder->next)
		if (!recorder->ended)
			note_other(recorder, true);
	process_unlock();
}
