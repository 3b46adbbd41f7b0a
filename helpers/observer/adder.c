/*
 * The role that adds streams up into summaries, and frees them. All that it knows of the sums is
 * in the files, so it may be killed at any moment, and another may take over.
 */
#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "common/format/switch_file.h"
#include "common/format/writer_list.h"
#include "helpers/observer/followed_processes.h"
#include "helpers/observer/freeing.h"
#include "helpers/observer/kept_files.h"
#include "runtime/session/room.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	BATCH_BYTES = 4 << 20,    /* of one process's streams, at most */
	BACKLOG_BYTES = 64 << 20, /* of all processes together */
	BATCHES_IN_MAX_SIZE = 8,
	KEPT_IN_MAX_SIZE = 2, /* the rest is for the summaries, and the calls that wait */
	USUAL_REST_NS = 20000000,
	REST_NS_PER_BYTE = 8, /* of a batch: a thread that times every call writes that fast */
	REST_NS_PER_STREAM = 300000, /* about thirty times what checking one takes */
	QUIET_MS = 1000,
	QUIET_STEP_MS = 10,
	MAX_FAILURES = 3,
	/* By then, each thread has its state in a block after the marks. */
	MARK_AGE_NS = 2 * SUMMED_REPEAT_NS,
};

struct adder {
	const struct role_lock *lock;
	uint64_t max_size;
	struct followed_processes followed;
	struct catch_up catch_up;
	struct switch_marks marks;
	struct kept_files kept;
	uint64_t marked_ns;
	bool is_finishing;
};

static bool is_in_use(const struct role_lock *lock, enum observer_role role)
{
	struct flock found = observer_lock(role, F_WRLCK);

	return fcntl(lock->fd, F_OFD_GETLK, &found) == 0 && found.l_type == F_RDLCK;
}

/*
 * Once the last process has ended, the trace is often copied or deleted at once, which fails if
 * files change meanwhile. So the adder stays still for a moment, unless `record` is waiting.
 */
static void pause_if_all_have_ended(struct adder *adder)
{
	for (int ms = 0; !adder->is_finishing && !is_in_use(adder->lock, ROLE_WATCHED);
	     ms += QUIET_STEP_MS) {
		if (ms >= QUIET_MS || is_in_use(adder->lock, ROLE_WAITING))
			adder->is_finishing = true;
		else
			poll(NULL, 0, QUIET_STEP_MS);
	}
}

static void set_reader_lock(const struct adder *adder, short type)
{
	struct flock wanted = observer_lock(ROLE_READER, type);

	TEMP_FAILURE_RETRY(fcntl(adder->lock->fd, F_OFD_SETLKW, &wanted));
}

/* Settles with --max-size. */
static void account(const struct adder *adder, uint64_t freed_bytes, uint64_t added_bytes)
{
	room_claim(adder->lock->status, added_bytes, UINT64_MAX);
	room_return(adder->lock->status, freed_bytes);
}

static bool is_final(const struct followed_process *process, const struct summary *summary)
{
	for (uint32_t i = 0; i < summary->bookmark_count; i++)
		if (!summary->bookmarks[i].is_done)
			return false;
	return process->is_over;
}

static uint64_t free_streams(struct followed_process *process, const struct summary *summary)
{
	uint64_t bytes = is_final(process, summary) ? free_counter_files(summary) : 0;

	for (uint32_t i = 0; i < process->stream_count; i++) {
		struct summed_stream *stream = &process->streams[i];
		const struct bookmark *bookmark = summary_bookmark(summary, stream->number);

		bytes += free_stream(stream, bookmark);
		stream->is_last_reading = bookmark->is_done;
	}
	return bytes;
}

static bool save(struct adder *adder, struct followed_process *process, struct summary *summary)
{
	uint64_t old_bytes = summary->file_bytes;

	/* No free can follow, and the paths have the sums of the leaks. */
	if (is_final(process, summary) && !summary->waiting_change_count) {
		free(summary->blocks.slots);
		summary->blocks = (struct open_blocks){ 0 };
	}
	pause_if_all_have_ended(adder);
	if (summary_write_draft(summary, ".") < 0)
		return false;
	set_reader_lock(adder, F_WRLCK);

	bool is_saved = summary_publish_draft(".", process->key) == 0;

	if (is_saved)
		account(adder, old_bytes + free_streams(process, summary), summary->file_bytes);
	set_reader_lock(adder, F_UNLCK);
	/* The slow calls that wait will not be written again and again, as the rest is. */
	process->summary_bytes = summary->file_bytes;
	for (uint32_t i = 0; i < summary->kept.waiting_count; i++)
		process->summary_bytes -= summary->kept.waiting[i].excerpt.size;
	return is_saved;
}

/*
 * Only excerpts that have been saved may be moved, since they refer to the summary's definitions.
 * If the adder is killed before it saves again they are moved twice, which readers allow for.
 */
static bool move_excerpts(struct adder *adder, struct summary *summary)
{
	kept_files_open(&adder->kept);

	uint64_t old_bytes = adder->kept.bytes;

	set_reader_lock(adder, F_WRLCK);

	bool is_moved = kept_files_add(&adder->kept, &summary->kept.finished);

	account(adder, old_bytes, adder->kept.bytes);
	set_reader_lock(adder, F_UNLCK);
	summary->kept.finished.size = 0;
	return is_moved;
}

/* What it fails to add up stays as it is, for the readers to add up or to report. */
static void add_up(struct adder *adder, struct followed_process *process)
{
	struct summary summary = { 0 };
	struct error ignored;

	adder->catch_up.limits = kept_files_limits(&adder->kept);

	bool is_saved = process->failures < MAX_FAILURES &&
			summary_load(&summary, ".", process->key, &ignored) == 0 &&
			catch_up_with(&adder->catch_up, &summary, process->streams,
				      process->stream_count, process->end_ticks) &&
			summary.definitions.size && save(adder, process, &summary);

	if (is_saved && summary.kept.finished.size && move_excerpts(adder, &summary))
		save(adder, process, &summary);
	summary_clear(&summary);
	process->failures = is_saved ? 0 : process->failures + 1;
	process->summed_bytes = process->stream_bytes;
	for (uint32_t i = process->stream_count; i--;) {
		if (process->streams[i].is_last_reading) {
			process->streams[i] = process->streams[--process->stream_count];
			process->summed_bytes = 0;
		}
	}
}

static uint64_t batch_bytes(const struct adder *adder)
{
	uint64_t backlog_bytes = MIN(BACKLOG_BYTES, adder->max_size / BATCHES_IN_MAX_SIZE);

	return MIN(BATCH_BYTES, backlog_bytes / MAX(adder->followed.process_count, 1));
}

static bool is_due(const struct adder *adder, const struct followed_process *process)
{
	for (uint32_t i = 0; i < process->stream_count; i++)
		if (process->streams[i].is_last_reading)
			return true;
	if (!process->stream_count)
		return process->is_over;
	/* A large summary is rewritten less often, so that this stays a small part of the work. */
	return adder->catch_up.frees_switches ||
	       process->stream_bytes >
		       process->summed_bytes + MAX(batch_bytes(adder), 2 * process->summary_bytes);
}

/*
 * The heap's changes are added up in order of time, so only as far as no thread's are missing. A
 * record that is stamped earlier but not yet written is of a request that is still under way.
 */
static void flush_for_heap(struct adder *adder)
{
	const struct followed_process *process = adder->followed.first;

	while (process && !is_due(adder, process))
		process = process->next;
	if (!process || !(adder->lock->status->modes & MODE_MEMORY))
		return;

	uint64_t ticks = clock_checked_ticks();

	if (!writer_list_flush(".").is_late)
		adder->catch_up.flushed_ticks = ticks;
	followed_processes_find(&adder->followed, &adder->catch_up);
}

static void add_up_those_due(struct adder *adder)
{
	for (struct followed_process **link = &adder->followed.first, *process;
	     (process = *link);) {
		bool was_due = is_due(adder, process);

		if (was_due)
			add_up(adder, process);
		if (was_due && !process->stream_count && process->is_over)
			followed_process_drop(link);
		else
			link = &process->next;
	}
}

static void free_marked_switches(struct adder *adder)
{
	pause_if_all_have_ended(adder);
	set_reader_lock(adder, F_WRLCK);
	account(adder, free_switches(&adder->marks), 0);
	set_reader_lock(adder, F_UNLCK);
}

/*
 * What the check finds is acted on in the next round. By then `record` has noted how the process
 * ended, and its last streams have been found.
 */
static void run_round(struct adder *adder)
{
	bool are_marks_due = adder->lock->status->modes & MODE_CPU &&
			     monotonic_ns() - adder->marked_ns > MARK_AGE_NS;

	followed_processes_find(&adder->followed, &adder->catch_up);
	adder->catch_up.frees_switches = are_marks_due && adder->marks.bytes > batch_bytes(adder);
	flush_for_heap(adder);
	add_up_those_due(adder);
	if (adder->catch_up.frees_switches)
		free_marked_switches(adder);
	catch_up_clear(&adder->catch_up);
	if (are_marks_due) {
		switch_marks_set(&adder->marks);
		adder->marked_ns = monotonic_ns();
	}
	followed_processes_check(&adder->followed, false);
}

/* `record` wakes it when the program has ended. */
static void rest(const struct adder *adder)
{
	uint32_t *claimed = &adder->lock->status->streams_claimed;
	uint64_t rest_ns = MAX(MIN(USUAL_REST_NS, batch_bytes(adder) * REST_NS_PER_BYTE),
			       (adder->followed.stream_count + 1ULL) * REST_NS_PER_STREAM);

	for (const struct followed_process *each = adder->followed.first; each; each = each->next)
		if (each->stream_bytes > each->summed_bytes + 2 * batch_bytes(adder) &&
		    is_due(adder, each))
			return;
	kernel_wait(claimed, *claimed, rest_ns);
}

/* Adds up all that is left. A process may begin meanwhile, which is then followed as usual. */
static void finish(struct adder *adder)
{
	if (adder->lock->status->modes & MODE_CPU) {
		switch_files_await(".");
		switch_marks_set(&adder->marks);
		adder->marked_ns = monotonic_ns();
	}
	followed_processes_find(&adder->followed, &adder->catch_up);
	followed_processes_check(&adder->followed, !is_in_use(adder->lock, ROLE_WATCHED));
	run_round(adder);
	if (!adder->followed.first && !is_in_use(adder->lock, ROLE_WATCHED))
		free_marked_switches(adder);
}

/* Another observer that is exiting has the lock for a moment. */
static bool take_last_turn(const struct role_lock *lock)
{
	while (!role_lock_none_watched(lock)) {
		if (is_in_use(lock, ROLE_WATCHED))
			return false;
		poll(NULL, 0, 1);
	}
	return true;
}

void adder_run(const struct role_lock *lock, uint64_t max_size)
{
	struct adder adder = { lock, max_size, .followed.lock = lock, .catch_up.folder = ".",
			       .kept.room_bytes = max_size / KEPT_IN_MAX_SIZE };

	clock_join(lock->status);
	report_startup("");
	do {
		for (adder.is_finishing = false; !adder.is_finishing;
		     pause_if_all_have_ended(&adder)) {
			run_round(&adder);
			rest(&adder);
		}
		finish(&adder);
	} while (!take_last_turn(lock));
	followed_processes_clear(&adder.followed);
	free(adder.marks.files);
	free(adder.kept.ranks);
}
