#include "runtime/hooks/threads.h"

#include <linux/kcmp.h>
#include <pthread.h>

#include "runtime/calls/commit.h"
#include "runtime/calls/counting.h"
#include "runtime/calls/site_index.h"
#include "runtime/hooks/switching.h"
#include "runtime/hooks/thread_names.h"
#include "runtime/repair/stacks.h"
#include "runtime/store/buffered_stream.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/libc_call.h"

enum {
	KEYS_WITHOUT_MALLOC = 32, /* glibc allocates room for later keys */
	MAX_ENDED_CHECKED = 8,
	OTHER_STACK_BYTES = 64 << 10,
};

static pthread_key_t end_key;
static bool watches_ends;
/* Unlike the list in `wipe_on_fork`, a child inherits it. */
static const struct recorder *last_listed;

void threads_watch_for_ends(void (*destructor)(void *))
{
	watches_ends =
		pthread_key_create(&end_key, destructor) == 0 && end_key < KEYS_WITHOUT_MALLOC;
}

static bool has_lost_thread(const struct recorder *recorder)
{
	return recorder->tid_word
		       ? !kernel_word_equals((uintptr_t)recorder->tid_word, recorder->tid)
		       : kernel_thread_is_gone(recorder->tid);
}

/* A thread that has run our destructor may still run others, so it must be gone as well. */
static bool is_free(const struct recorder *recorder)
{
	return recorder->ended && has_lost_thread(recorder);
}

static void enlist(struct recorder *recorder)
{
	recorder->next = wipe_on_fork.recorders;
	last_listed = wipe_on_fork.recorders = recorder;
}

/* The thread that has forked may not be the child's first to come here, and must not count. */
void threads_begin_image(void)
{
	if (wipe_on_fork.generation)
		return;
	switching_cut_off(last_listed);
	last_listed = NULL;
	wipe_on_fork.thread_mask = process.forks_go_unseen ? 0 : UINT64_MAX;
	process_advance_generation();
	switching_update();
}

/* An image's thread-local data is cleared before the thread's last probes. */
static struct recorder *find_own_ended(uint32_t tid)
{
	for (struct recorder *each = wipe_on_fork.recorders; each; each = each->next)
		if (each->ended && each->tid == tid && !has_lost_thread(each))
			return each;
	return NULL;
}

static struct recorder *claim(void)
{
	struct recorder *recorder;
	unsigned checked = 0;

	for (recorder = wipe_on_fork.recorders; recorder; recorder = recorder->next)
		if (recorder->ended && checked++ < MAX_ENDED_CHECKED && is_free(recorder))
			break;
	if (recorder) {
		recorder->ended = false;
		recorder->tid = 0;
		recorder->byte_limit = 0;
	} else if ((recorder = recorder_new())) {
		recorder->image = wipe_on_fork.image;
		recorder->channel.owner = recorder->image.number;
		enlist(recorder);
	}
	return recorder;
}

struct recorder *threads_claim_recorder(uint32_t tid)
{
	process_lock();
	threads_begin_image();

	struct recorder *recorder = process.is_image ? find_own_ended(tid) : NULL;

	if (!recorder)
		recorder = claim();
	process_unlock();
	return recorder;
}

/* As after a fork, or a new attachment. */
static bool has_old_image(const struct recorder *owner)
{
	return !wipe_on_fork.generation ||
	       owner->image.begin_ticks != wipe_on_fork.image.begin_ticks ||
	       owner->image.pid != wipe_on_fork.image.pid;
}

/*
 * Whether the probe's task runs on a stack of its own, as a child of clone() does. A child of
 * vfork() just continues its parent's calls.
 */
static bool runs_beside(const struct recorder *owner, const struct probe *probe)
{
	const struct open_call *innermost = &owner->shadow_stack[position_depth(owner->position)];
	/* From the frame's bottom, since the other stack may be an array in that frame. */
	uintptr_t bottom =
		innermost->frame - (innermost->site ? innermost->site->frame_distance : 0);

	return probe->hook == CTRACE_HOOK_ENTER &&
	       !modules_find(*machine_return_slot(probe->stack, probe->argument) - 1).module &&
	       bottom - probe->stack > OTHER_STACK_BYTES;
}

/* Tells a forked child from a task that the child started with clone() before its first probe. */
static bool shares_memory_with_fork(const struct recorder *owner, uint32_t tid)
{
	long parent = kernel_call(SYS_getppid);

	return tid != kernel_call(SYS_getpid) || (parent && parent != owner->image.pid &&
						  kernel_call(SYS_kcmp, tid, parent, KCMP_VM) == 0);
}

struct recorder *threads_recorder_of(struct recorder *owner, uint32_t tid,
				     const struct probe *probe)
{
	if (!owner->tid || owner->tid == tid)
		return owner;
	/* A new thread may get an old one's stack, and an image's thread-local data with it. */
	if (process.is_image && owner->image.forks == wipe_on_fork.image.forks &&
	    wipe_on_fork.generation && has_lost_thread(owner)) {
		owner->tid = 0;
		return owner;
	}

	struct recorder *sharer = owner->tls_sharers;

	while (sharer && (sharer->tid != tid || sharer->image.attachments != process.attachments))
		sharer = sharer->next;
	if (sharer)
		return sharer;
	if (!runs_beside(owner, probe) ||
	    (has_old_image(owner) && !shares_memory_with_fork(owner, tid)))
		return owner;
	if (!(sharer = recorder_new())) {
		process_lose(LOSS_NO_MEMORY);
		return NULL;
	}
	sharer->shares_tls = true;
	sharer->image = kernel_call(SYS_getpid) == owner->image.pid
				? owner->image
				: process_begin_image(UINT64_MAX);
	sharer->channel.owner = sharer->image.number;
	sharer->next = owner->tls_sharers;
	owner->tls_sharers = sharer;
	/* The fast path cannot tell the two tasks apart, so both now take the masked path. */
	owner->byte_limit = 0;
	return sharer;
}

static void watch_for_end(void *recorder)
{
	pthread_setspecific(end_key, recorder);
}

static void prepare_for_lttng(void *recorder)
{
	((struct recorder *)recorder)->lttng.stack_bottom = process.provider->prepare_thread();
}

static void watch_this_thread(struct recorder *recorder)
{
	if (watches_ends)
		libc_call(watch_for_end, recorder);
	if (process.provider && process.provider->prepare_thread)
		cancellation_hold_for(prepare_for_lttng, recorder);
}

static void take_thread(struct recorder *recorder, uint32_t tid)
{
	recorder->tid = tid;
	for (int slot = 0; slot < STREAM_SLOTS; slot++)
		recorder->streams[slot].has_thread = false;
	recorder->tid_word =
		process.facts.tid_offset && !recorder->shares_tls
			? (const uint32_t *)(machine_thread_pointer() + process.facts.tid_offset)
			: NULL;
	recorder->restartable = commit_suits_thread() && !recorder->shares_tls;
	thread_names_begin(recorder);
}

/* After a fork, the open calls go on in the child's own stream. An attachment knows of none. */
static void leave_image(struct recorder *recorder, uint32_t tid)
{
	struct process_image before = recorder->image;

	for (int slot = 0; slot < STREAM_SLOTS; slot++)
		stream_abandon(&recorder->streams[slot]);
	counter_table_abandon(&recorder->counting.table);
	recorder->counting.is_in_stream = false;
	recorder->commit.decoy_packet = NULL;
	process_lock();
	threads_begin_image();
	if (before.forks != wipe_on_fork.image.forks)
		enlist(recorder);
	recorder->image = wipe_on_fork.image;
	recorder->channel = (struct channel){ .owner = recorder->image.number };
	process_unlock();
	if (recorder->tid)
		take_thread(recorder, tid);
	if (before.attachments == recorder->image.attachments)
		return;
	recorder->missed_calls = true;
	recorder->broken = false;
	recorder->tls_sharers = NULL;
	recorder->counting.unreported_calls = recorder->counting.calls_in_packet = 0;
	sites_forget_stale(&recorder->sites);
	site_index_renew(&recorder->sites);
}

/* Unless some backend has wanted the calls all the time, the probes have been off meanwhile. */
static void leave_stretch(struct recorder *recorder, bool has_stream_ended)
{
	struct stream *stream = &recorder->streams[STREAM_MAIN];

	if (has_stream_ended && stream->storage == &buffered_storage)
		stream_abandon(stream);
	if (recorder->lttng.is_wanted &&
	    (recorder->lttng.pauses != process.lttng_pauses || !process.writes_files))
		stream_abandon(recorder_lttng_stream(recorder));

	bool has_stream = false;

	for (int slot = 0; slot < STREAM_SLOTS; slot++)
		has_stream |= recorder->streams[slot].packet != NULL;
	recorder->missed_calls |= !has_stream;
}

static void catch_up_with_changes(struct recorder *recorder)
{
	process_lock();
	switching_follow_writer();

	uint32_t control = process.control;

	process_unlock();
	if (recorder->control != control || recorder->lttng.pauses != process.lttng_pauses)
		leave_stretch(recorder, recorder->control != control);
	recorder->lttng.pauses = process.lttng_pauses;
	recorder->control = control;
	/* The buffers may have room again. */
	if (process.writes_files)
		recorder->streams[STREAM_MAIN].stopped = false;
	sites_forget_stale(&recorder->sites);
	slots_free(&recorder->counting.table, NULL);
	if (!recorder->shares_tls)
		instructions_catch_up(&recorder->instructions, false);
}

static void catch_up_with_process(struct recorder *recorder, uint32_t tid)
{
	if (!recorder->shares_tls && has_old_image(recorder))
		leave_image(recorder, tid);
	if (!recorder->tid) {
		take_thread(recorder, tid);
		stacks_find_own(recorder);
		if (!recorder->shares_tls)
			instructions_catch_up(&recorder->instructions, true);
		/* What stopped the previous thread may have passed, and its calls have ended. */
		for (int slot = 0; slot < STREAM_SLOTS; slot++)
			recorder->streams[slot].stopped = false;
		recorder->broken = false;
		recorder->missed_calls = true;
		if (!recorder->shares_tls)
			watch_this_thread(recorder);
	}

	/* Read first, so that all else is at least as new. */
	uint64_t stamp = process_stamp();

	if (recorder->stamp != stamp)
		catch_up_with_changes(recorder);
	recorder->stamp = stamp;
}

static void update_backends(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;

	if (recorder->broken)
		process.has_given_up = true;
	recorder->backend_count = 0;
	for (int i = 0; i < MAX_BACKENDS && !recorder->broken; i++) {
		const struct backend *backend = process.backends[i];

		if (!backend)
			continue;
		/* It is listed during its update, which may resume calls. */
		recorder->backends[recorder->backend_count++] = backend;
		if (!backend->update(backend, tx))
			recorder->backend_count--;
	}
}

bool threads_catch_up(struct transaction *tx, struct recorder *recorder, uint32_t tid,
		      uint64_t ticks)
{
	catch_up_with_process(recorder, tid);
	transaction_begin_masked(tx, recorder, MAX(ticks, recorder->image.begin_ticks));
	if (recorder->missed_calls) {
		counting_stop(recorder);
		tx->depth = 0;
		instructions_take(&recorder->instructions);
	}
	update_backends(tx);
	recorder->missed_calls = !recorder->backend_count;
	return !recorder->missed_calls;
}

void threads_end_thread(struct transaction *tx)
{
	struct recorder *recorder = tx->recorder;

	counting_stop(recorder);
	counting_flush(tx);
	transaction_close_to(tx, 0, RECORD_INFERRED_EXIT);
	transaction_write(tx, &(struct record_draft){ .type = RECORD_THREAD_END });
	thread_names_end(recorder);
	recorder->ended = true;
}

/* Threads that still run keep their streams open: they may be in the middle of a probe. */
void threads_end_process(struct recorder *own)
{
	process_lock();
	for (struct recorder *recorder = wipe_on_fork.recorders; recorder;
	     recorder = recorder->next) {
		if (!has_old_image(recorder) && (recorder == own || is_free(recorder))) {
			struct transaction tx;

			transaction_begin_masked(&tx, recorder, 0);
			counting_end_stream(&tx);
			buffered_stream_finish(&recorder->streams[STREAM_MAIN]);
			counting_stop(recorder);
			transaction_end_masked(&tx);
		}
	}
	process_unlock();
}
