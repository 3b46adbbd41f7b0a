/* What the recorder calls, and the ends of the process. */
#include "runtime/session/lttng_provider.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <lttng/urcu/urcu-ust.h>
#include <pthread.h>

#include "runtime/lttng/app.h"
#include "runtime/lttng/calls.h"
#include "runtime/lttng/counts.h"
#include "runtime/lttng/delivery.h"
#include "runtime/lttng/dropped_calls.h"
#include "runtime/lttng/fd_tracker.h"
#include "runtime/lttng/last_thread.h"
#include "runtime/lttng/queue.h"
#include "runtime/lttng/sampler.h"
#include "runtime/lttng/ust/sigmask_hook.h"
#include "runtime/sys/kernel.h"

enum {
	FIRST_EVENT_TICKS = 1000,
	FADING_EVENTS = 64,
	EXIT_WAIT_MS = 100,
};

/* Its counts are sent as it exits, and may be lost if it ends in another way. */
static _Atomic bool is_counting;
/* A library that was loaded after this one runs its destructors after LTTng-UST's. */
static bool expects_late_calls;

/* A stack that the program has allocated may have no guard page to show where it ends. */
static uintptr_t prepare_thread(void)
{
	pthread_attr_t attributes;
	void *bottom = NULL;
	size_t bytes;

	app_prepare_thread();
	if (kernel_call(SYS_gettid) != kernel_call(SYS_getpid) &&
	    pthread_getattr_np(pthread_self(), &attributes) == 0) {
		pthread_attr_getstack(&attributes, &bottom, &bytes);
		pthread_attr_destroy(&attributes);
	}
	return (uintptr_t)bottom;
}

/* A wait or an interrupt must not count as the cost of an event. */
static void note_cost(const struct sender *sender)
{
	struct event_queue *queue = sender->queue;
	int64_t known = queue->event_ticks ?: FIRST_EVENT_TICKS;
	int64_t ticks = (int64_t)(queue->left_ticks - sender->paused_since);

	if (sender->events == 1 && ticks > 0)
		known += (MIN(ticks, 2 * known) - known) / FADING_EVENTS;
	queue->event_ticks = known;
}

static void report_losses(struct event_queue *queue, uint32_t tid)
{
	const char *cause =
		queue->losses & LOSS_FORMAT_LIMIT
			? "a thread's calls nest too deeply, or come from too many sites"
			: "the program ran out of memory, and a thread sent no more calls";

	if (!queue->losses)
		cause = "a handler without probes jumped out of an event, so calls may be missing";
	queue->losses = 0;
	delivery_doubt(tid, 1);
	if (!app.exiting_tid)
		lttng_ust_tracepoint(ctrace, warning, cause);
}

/* The recording ends where the process begins to exit, as it does for any thread that runs on. */
static bool has_ended_for(const struct sender *sender)
{
	return app.exiting_tid && !(expects_late_calls && sender->tid == app.exiting_tid);
}

static void send(struct event_queue *queue)
{
	struct sender *sender = queue->sender ?: (queue->sender = sender_new(queue));

	if (!sender) {
		queue->losses |= LOSS_NO_MEMORY;
		report_losses(queue, 0);
		return;
	}
	senders_add(sender);
	atomic_store_explicit(&sender->is_sending, true, memory_order_relaxed);
	if (has_ended_for(sender))
		app_in_lttng_code = 1;
	if (!app_in_lttng_code)
		fd_tracker_await_reconnect();
	note_cost(sender);
	queue_send(sender);
	if (!app_in_lttng_code && (queue->losses || sender->was_cut_off)) {
		sender->was_cut_off = false;
		report_losses(queue, sender->tid);
	}
	atomic_store_explicit(&sender->is_sending, false, memory_order_release);
}

static bool send_quickly(struct event_queue *queue)
{
	struct sender *sender = queue->sender;
	int type, saved_errno = errno;

	if (!sender)
		return false;
	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &type);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &sender->cancel_state);
	sender->holds_cancellation = true;
	send(queue);
	sender->holds_cancellation = false;
	errno = saved_errno;
	pthread_setcancelstate(sender->cancel_state, NULL);
	/* The thread may be cancelled here, and recover() then finds nothing amiss. */
	if (type != PTHREAD_CANCEL_DEFERRED)
		pthread_setcanceltype(type, NULL);
	return true;
}

/* Otherwise LTTng-UST would wait for this thread for ever, when a session or the process ends. */
static void leave_event(struct sender *sender)
{
	if (lttng_ust_urcu_read_ongoing())
		lttng_ust_urcu_read_unlock();
	if (sender->counts_holder == HELD_BY_THREAD)
		counts_unlock(sender);
	sender->is_sending = false;
}

static bool recover(struct event_queue *queue)
{
	struct sender *sender = queue->sender;

	if (sender)
		dropped_calls_undo(sender);
	if (!sender || !sender->holds_cancellation)
		return false;
	leave_event(sender);
	pthread_setcancelstate(sender->cancel_state, NULL);
	sender->holds_cancellation = false;
	sender->was_cut_off = true;
	return true;
}

static bool takes_counts(uint32_t pid)
{
	if (app_in_lttng_code || app.exiting_tid || !counts_suit_sessions() || !sampler_wake(pid))
		return false;
	if (!atomic_exchange(&is_counting, true))
		delivery_doubt(pid, 1);
	return true;
}

static void rename_thread(uint32_t pid, uint32_t tid, const char *name)
{
	if (app_in_lttng_code || app.exiting_tid || delivery_has_stalled())
		return;
	fd_tracker_await_reconnect();
	calls_send_name(pid, tid, name);
}

/* Whether the program has replaced any function that is called on the way of an event. */
static bool may_call_program(void)
{
	static const char *const names[] = {
		"memcpy",       "memmove",         "memset",     "memchr",
		"strlen",       "strnlen",         "strcmp",     "strncmp",
		"strstr",       "strchr",          "snprintf",   "clock_gettime",
		"sched_getcpu", "getpid",          "syscall",    "write",
		"poll",         "pthread_sigmask", "sigpending", "pthread_setcancelstate",
	};
	void *libc = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);

	for (size_t i = 0; libc && i < sizeof names / sizeof *names; i++)
		if (dlsym(RTLD_DEFAULT, names[i]) != dlsym(libc, names[i]))
			return true;
	return !libc;
}

static void begin_child(void)
{
	app.pid = (uint32_t)kernel_call(SYS_getpid);
	is_counting = false;
	senders_forget();
	last_thread_watch();
	app_in_lttng_code++;
	if (app.host.may_count)
		sampler_start();
	app_in_lttng_code--;
}

static bool start(const struct provider_host *host)
{
	app.host = *host;
	begin_child();
	pthread_atfork(NULL, NULL, begin_child);
	return PROBE_IS_X86_64 && !may_call_program() && sigmask_hook_install();
}

/* LTTng-UST's destructor runs next. No thread must be inside an event when the process goes. */
__attribute__((destructor)) static void end(void)
{
	uint32_t tid = (uint32_t)kernel_call(SYS_gettid);
	int waited_ms = 0;

	for (struct sender *sender = senders_first(); sender; sender = sender->next)
		if (sender->tid == tid && sender->is_sending)
			leave_event(sender);
	expects_late_calls = app.host.has_modules && app.host.has_modules();
	app.exiting_tid = tid;
	for (struct sender *sender = senders_first(); sender; sender = sender->next)
		for (; sender->is_sending && waited_ms < EXIT_WAIT_MS; waited_ms++)
			kernel_sleep(NS_PER_SECOND / 1000);
	if (is_counting && app.pid == kernel_call(SYS_getpid)) {
		uint64_t mask = signals_mask();

		app_in_lttng_code++;
		counts_send_all(NULL, true);
		app_in_lttng_code--;
		signals_restore(mask);
		delivery_doubt(app.pid, -1);
	}
	app.has_shut_down = true;
}

__attribute__((visibility("default"))) const struct provider ctrace_lttng_provider = {
	.wanted = { &lttng_ust_tracepoint_ctrace___function_entry.state,
		    &lttng_ust_tracepoint_ctrace___function_exit.state, &app.has_shm,
		    &fd_tracker_was_enabled },
	.start = start,
	.prepare_thread = prepare_thread,
	.send = send,
	.send_quickly = send_quickly,
	.skip = dropped_calls_skip,
	.recover = recover,
	.takes_counts = takes_counts,
	.rename = rename_thread,
};
