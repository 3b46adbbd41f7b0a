/*
 * Sends each call as self-describing LTTng events.
 *
 * A reader may get any subset of them: sessions filter, overflow, start late and are cut into
 * snapshots. So each call has a serial number, and an entry names its caller's. Now and then a
 * thread also restates its shadow stack, as function_open events.
 */
#include "runtime/session/lttng_provider.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "common/events/events.h"
#include "common/format/caption.h"
#include "common/format/clock.h"
#include "common/format/lttng_format.h"
#include "common/format/source_path.h"
#include "runtime/lttng/app.h"
#include "runtime/lttng/call_events.h"
#include "runtime/lttng/fd_tracker.h"
#include "runtime/sys/kernel.h"

enum {
	FIRST_STACK_CAPACITY = 256,
	RESTATE_NS = 100000000,
	RESTATE_NS_PER_CALL = 20000, /* keeps a deep stack's share of the time small */
	/* Between events that are closer than this, a thread cannot close all descriptors. */
	FD_CHECK_GAP_NS = 3000,
};

struct sent_call {
	const struct ctrace_function *function; /* NULL if it is not sent */
	const char *call_file;
	uint64_t frame;
	/* A call that is not sent has the serial number and the nesting of its caller. */
	uint64_t serial;
	uint32_t nesting; /* depth + 1 */
	uint32_t call_line;
};

struct thread_sender {
	uint32_t tid;
	uint32_t count;
	uint32_t capacity;
	unsigned seen_epoch;
	unsigned stalls; /* in a row */
	struct sent_call *calls;
	uint64_t first_serial;
	uint64_t serial; /* the last given out */
	uint64_t restated_serial;
	uint64_t restated_ns;
	uint64_t left_ns;
	uint64_t spent_ns;
};

/* The second is for a child of vfork() or clone(), which shares its parent's thread-local data. */
static __thread struct thread_sender senders[2] __attribute__((tls_model("initial-exec")));
static _Atomic uint32_t modes;
static uint32_t own_pid;
static _Atomic uint32_t exiting_tid;
static pthread_key_t thread_end;

static void describe(struct call_event *event, const struct sent_call *call)
{
	const struct ctrace_function *function = call->function;
	const char *name = text_at(&function->name);
	const char *bare_name = text_at(&function->bare_name);
	const char *alias = text_at(&function->alias);

	event->function = *alias ? alias : name;
	event->source_name = *alias ? name : "";
	event->bare_name = bare_name == name || strcmp(bare_name, name) == 0 ? "" : bare_name;
	event->symbol = text_at(&function->symbol);
	event->path = text_at(&function->file);
	event->file = source_path_as_given(event->path);
	event->inline_scopes = function->flags >> CTRACE_FUNCTION_INLINE_SCOPES_SHIFT;
	event->groups = text_at(&function->groups);
	event->line = function->line;
	event->source_hash = function->source_hash;
	event->highlight = function->flags & CTRACE_FUNCTION_HIGHLIGHT;
	event->is_static = function->flags & CTRACE_FUNCTION_STATIC;
	event->is_member = function->flags & CTRACE_FUNCTION_MEMBER;
	event->is_library = function->flags & CTRACE_FUNCTION_LIBRARY;
	event->is_region = function->flags & CTRACE_FUNCTION_REGION;
	event->call_file = call->call_file;
	event->call_line = call->call_line;
	event->frame = call->frame;
	event->call = call->serial;
	event->depth = call->nesting - 1;
}

static void count(uint32_t tid, bool is_call)
{
	if (!app.shm)
		return;
	struct session_shm_slot *slot = &app.shm->slots[tid % SESSION_SHM_SLOTS];

	atomic_fetch_add_explicit(&slot->events, 1, memory_order_relaxed);
	if (is_call)
		atomic_fetch_add_explicit(&slot->calls, 1, memory_order_relaxed);
}

/* Under `record`, events wait for buffer space. A frozen session must not hang the program. */
static bool timed_out(uint64_t since_ns, uint64_t now_ns)
{
	return app.shm && now_ns - since_ns >= EVENT_TIMEOUT_MS * 1000000ULL;
}

/* `first_call` is 0 if the event only reports a new name. */
static void send_thread(uint32_t pid, uint32_t tid, uint64_t first_call, const char *name)
{
	struct thread_event event = {
		.pid = pid,
		.tid = tid,
		.parent_pid = (uint32_t)kernel_call(SYS_getppid),
		.image = app.image,
		.modes = modes,
		.first_call = first_call,
		.thread_name = name,
		.program = app.program,
		.command_line = app.command_line,
		.options = app.options,
	};

	lttng_ust_do_tracepoint(ctrace, thread, &event);
}

static void send_own_thread(const struct thread_sender *sender, const struct call_event *call)
{
	char name[16] = "";

	if (!lttng_ust_tracepoint_enabled(ctrace, thread))
		return;
	kernel_call(SYS_prctl, PR_GET_NAME, name);
	send_thread(call->pid, call->tid, sender->first_serial, name);
}

static bool should_restate(const struct thread_sender *sender, uint64_t now_ns)
{
	uint64_t entries = sender->serial - sender->restated_serial;

	return sender->seen_epoch != app.session_epoch ||
	       now_ns - sender->restated_ns >
		       RESTATE_NS + (uint64_t)RESTATE_NS_PER_CALL * sender->count ||
	       (entries >= RESTATE_ENTRIES && entries >= 8ULL * sender->count);
}

static void restate(struct thread_sender *sender, struct call_event event, uint64_t now_ns)
{
	sender->seen_epoch = app.session_epoch;
	sender->restated_serial = sender->serial;
	send_own_thread(sender, &event);
	for (uint32_t i = 0; i < sender->count; i++) {
		if (!sender->calls[i].function)
			continue;
		describe(&event, &sender->calls[i]);
		lttng_ust_tracepoint(ctrace, function_open, &event);
		event.caller = event.call;
		if (timed_out(now_ns, monotonic_ns()))
			break;
	}
	sender->restated_ns = monotonic_ns();
}

static bool make_room(struct thread_sender *sender, uint32_t count)
{
	if (count <= sender->capacity)
		return true;
	uint32_t capacity = count < FIRST_STACK_CAPACITY ? FIRST_STACK_CAPACITY : 2 * count;
	size_t bytes = capacity * sizeof *sender->calls;
	long calls = sender->calls ? kernel_call(SYS_mremap, sender->calls,
						 sender->capacity * sizeof *sender->calls, bytes,
						 MREMAP_MAYMOVE)
				   : kernel_call(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE,
						 MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (calls < 0)
		return false;
	if (!sender->calls)
		pthread_setspecific(thread_end, sender);
	sender->calls = (struct sent_call *)calls;
	sender->capacity = capacity;
	return true;
}

static void free_calls(void *unused)
{
	(void)unused;
	for (struct thread_sender *sender = senders; sender < senders + 2; sender++) {
		kernel_free(sender->calls, sender->capacity * sizeof *sender->calls);
		sender->calls = NULL;
		sender->capacity = sender->count = 0;
	}
}

static struct sent_call innermost(const struct thread_sender *sender)
{
	return sender->count ? sender->calls[sender->count - 1] : (struct sent_call){ 0 };
}

/* Sets the stack to `depth` calls, padding it with unsent calls if events were missed. */
static void align_depth(struct thread_sender *sender, uint32_t depth)
{
	while (sender->count < depth) {
		struct sent_call unknown = innermost(sender);

		unknown.function = NULL;
		sender->calls[sender->count++] = unknown;
	}
	sender->count = depth;
}

static void send_opening(struct thread_sender *sender, const struct call_notice *call,
			 struct call_event event)
{
	struct sent_call caller = innermost(sender);
	struct sent_call opened = {
		.function = call->function,
		.call_file = source_path_as_given(call->call_file),
		.call_line = call->call_line,
		.frame = call->frame,
		.serial = ++sender->serial,
		.nesting = caller.nesting + 1,
	};
	char caption[CAPTION_TEXT_BYTES];

	describe(&event, &opened);
	event.caller = caller.serial;
	event.folded = call->type == RECORD_REENTRY;
	if (call->caption_bytes || (call->function->caption && !call->function->value_count)) {
		caption_format(text_at(&call->function->caption), call->caption,
			       call->caption_bytes, caption, sizeof caption);
		event.caption = caption;
	}
	count(event.tid, call->type != RECORD_RESUME);
	if (call->type == RECORD_RESUME)
		lttng_ust_tracepoint(ctrace, function_resume, &event);
	else
		lttng_ust_tracepoint(ctrace, function_entry, &event);
	if (event.folded) {
		count(event.tid, false);
		lttng_ust_tracepoint(ctrace, function_exit, &event);
	} else {
		sender->calls[sender->count++] = opened;
	}
}

static void send_closing(struct thread_sender *sender, const struct call_notice *call,
			 struct call_event *event)
{
	const struct sent_call *closed = &sender->calls[--sender->count];

	if (!closed->function)
		return;
	describe(event, closed);
	event->inferred = call->type == RECORD_INFERRED_EXIT;
	count(event->tid, false);
	if (call->type == RECORD_SUSPEND)
		lttng_ust_tracepoint(ctrace, function_suspend, event);
	else
		lttng_ust_tracepoint(ctrace, function_exit, event);
}

static struct thread_sender *sender_of(uint32_t pid, uint32_t tid, uint64_t now_ns)
{
	struct thread_sender *sender = &senders[pid != own_pid];

	/* From the clock, so that serial numbers keep rising over exec and a reused thread id. */
	if (sender->tid != tid)
		*sender = (struct thread_sender){ .tid = tid,
						  .calls = sender->calls,
						  .capacity = sender->capacity,
						  .seen_epoch = app.session_epoch - 1,
						  .first_serial = now_ns + 1,
						  .serial = now_ns };
	return sender;
}

/* One call of the provider, from begin_emission() to end_emission(). */
struct emission {
	struct thread_sender *sender;
	uint64_t begin_ns;
};

static void count_unconfirmed(uint32_t tid, int change)
{
	if (app.shm)
		atomic_fetch_add_explicit(&app.shm->slots[tid % SESSION_SHM_SLOTS].unconfirmed,
					  change, memory_order_relaxed);
}

/* Returns false if the event, which then counts as lost, cannot be sent. */
static bool begin_emission(struct emission *emission, uint32_t pid, uint32_t tid, uint32_t room)
{
	count_unconfirmed(tid, 1);
	emission->begin_ns = monotonic_ns();
	emission->sender = sender_of(pid, tid, emission->begin_ns);
	if ((app.shm && app.shm->session_losses & SESSION_STALLED) ||
	    !make_room(emission->sender, room))
		return false;
	if (emission->begin_ns - emission->sender->left_ns > FD_CHECK_GAP_NS ||
	    !fd_tracker_was_enabled || !events_are_enabled())
		fd_tracker_await_reconnect();
	return true;
}

static void end_emission(const struct emission *emission, uint32_t cost_ns)
{
	struct thread_sender *sender = emission->sender;

	if (!exiting_tid && events_are_enabled())
		count_unconfirmed(sender->tid, -1);
	sender->left_ns = monotonic_ns();
	sender->spent_ns += sender->left_ns - emission->begin_ns + cost_ns;
	/* A single timeout may only mean that the program was stopped and continued. */
	sender->stalls = timed_out(emission->begin_ns, sender->left_ns) ? sender->stalls + 1 : 0;
	if (sender->stalls == 2)
		app.shm->session_losses |= SESSION_STALLED;
}

static void restate_if_due(const struct emission *emission, const struct call_event *event)
{
	if (should_restate(emission->sender, emission->begin_ns))
		restate(emission->sender, *event, emission->begin_ns);
}

static struct call_event blank_event(const struct emission *emission, uint32_t pid, uint32_t tid)
{
	return (struct call_event){ .pid = pid,
				    .tid = tid,
				    .program_ns = emission->begin_ns - emission->sender->spent_ns,
				    .caption = "" };
}

static void emit(const struct call_notice *call)
{
	bool opens = call->type == RECORD_ENTRY || call->type == RECORD_REENTRY ||
		     call->type == RECORD_RESUME;
	struct emission emission;

	if (app_in_lttng_code)
		return;
	/* It then begins like a new thread, so readers end its old calls at their last event. */
	if (call->follows_pause)
		senders[call->pid != own_pid].tid = 0;
	if (!begin_emission(&emission, call->pid, call->tid, call->depth + 1)) {
		count(call->tid, opens);
		return;
	}
	struct call_event event = blank_event(&emission, call->pid, call->tid);

	align_depth(emission.sender, call->depth + !opens);
	restate_if_due(&emission, &event);
	if (!opens)
		send_closing(emission.sender, call, &event);
	else if (!(call->site_flags & SITE_CONTINUES_CALLER))
		send_opening(emission.sender, call, event);
	end_emission(&emission, call->cost_ns);
}

static void measure(enum trace_record_type type, uint32_t pid, uint32_t tid, uint64_t serial,
		    uint64_t amount)
{
	struct emission emission;

	if (type == RECORD_MODE && atomic_exchange(&modes, (uint32_t)amount) != amount)
		app.session_epoch++; /* so that each thread resends its thread event */
	if (type == RECORD_MODE || app_in_lttng_code || tid == exiting_tid)
		return;
	count(tid, false);
	if (!begin_emission(&emission, pid, tid, 0))
		return;
	struct call_event blank = blank_event(&emission, pid, tid);
	struct measure_event event = { pid, tid, innermost(emission.sender).serial, serial,
				       amount };

	restate_if_due(&emission, &blank);
	if (type == RECORD_ALLOCATE)
		lttng_ust_tracepoint(ctrace, allocate, &event);
	else if (type == RECORD_FREE)
		lttng_ust_tracepoint(ctrace, free, &event);
	else
		lttng_ust_tracepoint(ctrace, instructions, &event);
	end_emission(&emission, 0);
}

static void extend(uint32_t pid, uint32_t tid, struct trace_extension head, const uint8_t *bytes)
{
	struct emission emission;
	char text[CAPTION_TEXT_BYTES];

	if (app_in_lttng_code || tid == exiting_tid)
		return;
	count(tid, false);
	if (!begin_emission(&emission, pid, tid, 0))
		return;
	struct call_event blank = blank_event(&emission, pid, tid);
	struct extension_event event = { pid,
					 tid,
					 head.kind,
					 head.size,
					 bytes,
					 innermost(emission.sender).serial,
					 extension_describe(head.kind, bytes, head.size, text)
						 ? text
						 : "" };

	restate_if_due(&emission, &blank);
	lttng_ust_tracepoint(ctrace, extension, &event);
	end_emission(&emission, 0);
}

static void rename_thread(uint32_t pid, uint32_t tid, const char *name)
{
	struct emission emission;

	if (app_in_lttng_code || exiting_tid ||
	    !begin_emission(&emission, pid, (uint32_t)kernel_call(SYS_gettid), 0))
		return;
	if (lttng_ust_tracepoint_enabled(ctrace, thread))
		send_thread(pid, tid, 0, name);
	end_emission(&emission, 0);
}

static void note_pid(void)
{
	own_pid = (uint32_t)kernel_call(SYS_getpid);
}

__attribute__((constructor)) static void begin(void)
{
	pthread_key_create(&thread_end, free_calls);
	note_pid();
	pthread_atfork(NULL, NULL, note_pid);
	app_init();
}

/* LTTng-UST's destructor runs next. What it frees must not be recorded as the program's. */
__attribute__((destructor)) static void end(void)
{
	exiting_tid = (uint32_t)kernel_call(SYS_gettid);
}

__attribute__((visibility("default"))) const struct provider ctrace_lttng_provider = {
	.wanted = { &lttng_ust_tracepoint_ctrace___function_entry.state,
		    &lttng_ust_tracepoint_ctrace___function_exit.state, &app.has_shm,
		    &fd_tracker_was_enabled },
	.prepare_thread = app_prepare_thread,
	.emit = emit,
	.measure = measure,
	.extend = extend,
	.rename = rename_thread,
};
