#include "runtime/hooks/thread_names.h"

#include <sys/prctl.h>

#include "runtime/calls/backend.h"
#include "runtime/store/process.h"
#include "runtime/sys/append.h"
#include "runtime/sys/kernel.h"

enum {
	CHECK_TICKS = 1 << 22, /* about a millisecond */
	/* A pool may rename its threads for each task, and must not wait each time. */
	MAX_REQUESTS_WHILE_RUNNING = 16,
	REQUEST_TIMEOUT_NS = 20000000,
	/* This many are read even after a new name was found, which unprobed code may have set. */
	MIN_THREADS_READ = 16,
	/* Bounds the reads that find no new name, so that thousands of threads start quickly. */
	MAX_NAMES_READ = 16384,
};

struct thread_name {
	const struct recorder *recorder;
	char text[16];
};

static void tell_backends(const struct recorder *own, const struct thread_name *name)
{
	FOR_EACH_BACKEND (backend, own)
		if ((*backend)->rename)
			(*backend)->rename(*backend, name->recorder, name->text);
}

static struct thread_name name_of(const struct recorder *recorder, bool is_own)
{
	struct thread_name name = { recorder, "" };
	char path[64] = "/proc/self/task/";
	char line[sizeof name.text + 1] = "";

	append_text(append_number(path + strlen(path), recorder->tid), "/comm");
	if (is_own)
		kernel_call(SYS_prctl, PR_GET_NAME, line);
	else
		kernel_read_text(path, line, sizeof line);
	for (size_t i = 0; i < sizeof name.text - 1 && line[i] && line[i] != '\n'; i++)
		name.text[i] = line[i];
	return name;
}

/* Returns whether the name is new. */
static bool note_name(struct recorder *recorder, const struct thread_name *name)
{
	bool changed = false;

	for (size_t i = 0; i < sizeof name->text; i++)
		changed |= name->text[i] != recorder->name[i];
	if (!changed || !name->text[0])
		return false;
	__builtin_memcpy(recorder->name, name->text, sizeof name->text);
	return true;
}

static bool note_own(struct recorder *recorder)
{
	struct thread_name name = name_of(recorder, true);
	bool is_new = note_name(recorder, &name);

	if (is_new)
		tell_backends(recorder, &name);
	return is_new;
}

/*
 * Looks for the thread that `own` has just named. The newest is read first, and always, since a
 * thread is mostly named just after it starts.
 */
static void find_named_thread(const struct recorder *own)
{
	static unsigned names_read;
	struct thread_name found[MIN_THREADS_READ];
	unsigned threads_read = 0, count = 0;

	process_lock();
	for (struct recorder *other = wipe_on_fork.recorders; other; other = other->next) {
		if (other == own || other->ended)
			continue;
		found[count] = name_of(other, false);
		if (note_name(other, &found[count]))
			count++;
		else if (names_read < MAX_NAMES_READ)
			names_read++;
		if (names_read == MAX_NAMES_READ || (++threads_read >= MIN_THREADS_READ && count))
			break;
	}
	process_unlock();
	/* Not under the lock, since LTTng may wait. */
	for (unsigned i = 0; i < count; i++)
		tell_backends(own, &found[i]);
}

static bool are_read_here(void)
{
	return process.provider || wipe_on_fork.collection;
}

/* The thread may end soon, and its name is then gone. */
static void ask_writer(const struct recorder *recorder, enum name_request request)
{
	if (!recorder->channel.shared || !recorder->streams[STREAM_MAIN].packet)
		return;
	__atomic_store_n(&recorder->channel.shared->name_request, request, __ATOMIC_RELAXED);
	buffers_await_round(&process.buffers, REQUEST_TIMEOUT_NS);
}

void thread_names_begin(struct recorder *recorder)
{
	recorder->name_requests = 0;
	if (are_read_here())
		kernel_call(SYS_prctl, PR_GET_NAME, recorder->name);
	else
		__builtin_memcpy(recorder->name, process.facts.thread_name, sizeof recorder->name);
}

void thread_names_update(struct recorder *recorder, bool has_named, uint64_t ticks)
{
	/* The provider looks at a running thread's name by itself. */
	bool is_due = wipe_on_fork.collection && ticks - recorder->name_ticks >= CHECK_TICKS;

	if (has_named && recorder->name_requests++ < MAX_REQUESTS_WHILE_RUNNING)
		ask_writer(recorder, NAME_OF_ANY);
	if (!is_due && !(has_named && recorder->backend_count && are_read_here()))
		return;
	recorder->name_ticks = ticks;
	if (!note_own(recorder) && has_named)
		find_named_thread(recorder);
}

void thread_names_end(struct recorder *recorder)
{
	ask_writer(recorder, NAME_AT_END);
	if (are_read_here())
		note_own(recorder);
}
