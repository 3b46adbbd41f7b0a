/* The listening functions run inside probes. */
#include "runtime/api/collector.h"

#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "runtime/control/collection.h"
#include "runtime/include/ctrace.h"
#include "runtime/store/process.h"
#include "runtime/store/sites.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	SITE_SLOTS = 1 << 16,
	SITE_SLOTS_TRIED = 8,
	COST_ROUNDS = 31,
};

static unsigned wanted;
static uint32_t collections;

/* The places of sites in the log. Only a cache: a site that is not found is written again. */
static uint32_t site_places[SITE_SLOTS];

/* What the log has been told of this thread. */
static __thread struct thread_name {
	uint32_t collection;
	uint32_t tid;
	uint64_t words[2];
} told __attribute__((tls_model("initial-exec")));

/* What this thread's last probe measured of itself while the log was closed. */
static __thread uint64_t unlogged_cost __attribute__((tls_model("initial-exec")));

static void note_name(uint32_t tid)
{
	struct thread_name now = { collections, tid, { 0, 0 } };

	kernel_call(SYS_prctl, PR_GET_NAME, now.words);
	if (told.collection == collections && told.tid == tid && told.words[0] == now.words[0] &&
	    told.words[1] == now.words[1])
		return;
	told = now;

	struct event *event = event_log_reserve_with(offsetof(struct event_texts, texts),
						     (const char *[]){ (char *)now.words, NULL });

	if (event)
		event_publish(event, EVENT_NAME, tid);
}

/* The texts are copied at once, since their library may be gone by the end. */
static struct event_site *write_site(const struct call_notice *call,
				     const struct site_identity *identity)
{
	const struct ctrace_function *function = call->function;
	const char *texts[] = { text_at(&function->name),
				text_at(&function->bare_name),
				text_at(&function->symbol),
				text_at(&function->alias),
				text_at(&function->file),
				text_at(&function->groups),
				text_at(&function->caption),
				call->call_file,
				NULL };
	struct event_site *site = event_log_reserve_with(offsetof(struct event_site, texts), texts);

	if (site) {
		site->identity = *identity;
		site->function = (struct trace_function){ 0, function->line,
							  function_flags_in_trace(function),
							  function->source_hash };
		event_publish(&site->head.event, EVENT_SITE, call->tid);
	}
	return site;
}

static bool same_site(const struct site_identity *a, const struct site_identity *b)
{
	return a->function == b->function && a->call_file == b->call_file &&
	       a->call_line == b->call_line && a->flags == b->flags;
}

/* Returns 0 if the log is full. */
static uint32_t place_of_site(const struct event_log *log, const struct call_notice *call)
{
	struct site_identity identity = {
		__atomic_load_n(&wipe_on_fork.generation, __ATOMIC_RELAXED), call->function,
		call->call_file, call->call_line, call->site_flags
	};
	size_t hash = site_hash((struct site_key){ (uintptr_t)call->function,
						   (uintptr_t)call->call_file + call->call_line });
	uint32_t *slot = NULL;

	for (int i = 0; i < SITE_SLOTS_TRIED; i++) {
		slot = &site_places[(hash + i) % SITE_SLOTS];

		/* Acquire: the site is whole. */
		uint32_t place = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
		const struct event_site *known = (struct event_site *)event_at(log, place);

		if (!place || known->identity.generation != identity.generation)
			break;
		if (same_site(&known->identity, &identity))
			return place;
	}

	const struct event_site *site = write_site(call, &identity);
	uint32_t place = site ? ((const uint8_t *)site - log->bytes) / EVENT_UNIT_BYTES : 0;

	__atomic_store_n(slot, place, __ATOMIC_RELEASE);
	return place;
}

static struct event *write_entry(const struct event_log *log, const struct call_notice *call)
{
	bool has_caption = wanted & CTRACE_FLAG_CAPTION && call->function->caption &&
			   call->type != RECORD_RESUME;
	size_t caption_bytes = has_caption ? call->caption_bytes : 0;
	uint32_t site = place_of_site(log, call);
	struct event_entry *entry =
		site ? event_log_reserve(offsetof(struct event_entry, caption) + caption_bytes)
		     : NULL;

	if (!entry)
		return NULL;
	entry->head.number = site;
	entry->frame = call->frame;
	entry->has_caption = has_caption;
	entry->caption_bytes = caption_bytes;
	memcpy(entry->caption, call->caption, caption_bytes);
	return &entry->head.event;
}

static void take_call(const struct call_notice *call, uint64_t ticks)
{
	static const uint8_t types[] = {
		[RECORD_ENTRY] = EVENT_ENTRY,   [RECORD_REENTRY] = EVENT_REENTRY,
		[RECORD_RESUME] = EVENT_RESUME, [RECORD_INFERRED_EXIT] = EVENT_INFERRED,
		[RECORD_EXIT] = EVENT_EXIT,     [RECORD_SUSPEND] = EVENT_SUSPEND,
	};
	const struct event_log *log = event_log_enter();
	enum event_type type = types[call->type];
	bool opens = type < EVENT_EXIT;

	if (!log)
		return;
	/* A thread is often named after its first function has begun. */
	if (told.collection != collections || told.tid != call->tid || (!opens && !call->depth))
		note_name(call->tid);

	struct event *event = opens ? write_entry(log, call) : event_log_reserve(sizeof *event);

	if (event) {
		event->ticks = ticks;
		event->detail = call->depth;
		event_publish(event, type, call->tid);
	}
	event_log_leave();
}

static void take_block(enum trace_record_type type, const struct trace_block *block, uint32_t tid,
		       uint64_t ticks)
{
	if (!event_log_enter())
		return;

	struct event_block *event = event_log_reserve(sizeof *event);

	if (event) {
		event->head.event.ticks = ticks;
		event->block = *block;
		event_publish(&event->head.event,
			      type == RECORD_ALLOCATE ? EVENT_ALLOCATE : EVENT_FREE, tid);
	}
	event_log_leave();
}

void collector_note_cost(uint32_t tid, uint64_t ticks)
{
	struct event *event = wanted & CTRACE_FLAG_TIME ? event_log_reserve(sizeof *event) : NULL;

	if (!event)
		return;
	/* A page fault here is part of the cost, so it comes before the clock is read. */
	*(volatile uint64_t *)&event->ticks = ticks;
	*(volatile uint32_t *)&event->detail = 0;

	uint64_t now = clock_ticks();

	event->detail = MIN(MAX(now, ticks) - ticks, UINT32_MAX);
	event_publish(event, EVENT_PROBE, tid);
}

static void end_step(uint32_t tid, uint64_t ticks)
{
	if (event_log_enter()) {
		collector_note_cost(tid, ticks);
		event_log_leave();
	} else {
		unlogged_cost = clock_ticks() - ticks;
	}
}

uint64_t collector_time_hidden_cost(void)
{
	uint64_t hidden[COST_ROUNDS];

	for (int round = 0; round < COST_ROUNDS; round++) {
		uint64_t before = clock_ticks();

		collection_probe_nothing();

		uint64_t whole = clock_ticks() - before;
		uint64_t cost = whole - MIN(unlogged_cost, whole);
		int at = round;

		for (; at && hidden[at - 1] > cost; at--)
			hidden[at] = hidden[at - 1];
		hidden[at] = cost;
	}
	return hidden[COST_ROUNDS / 2];
}

void collector_prepare(unsigned flags)
{
	wanted = flags;
	collections++;
	for (size_t i = 0; i < SITE_SLOTS; i++)
		if (site_places[i])
			site_places[i] = 0;
}

int collector_begin(bool watches_heap)
{
	static const struct collector plain = { .call = take_call, .step_ended = end_step };
	static const struct collector with_heap = { .call = take_call,
						    .heap = take_block,
						    .step_ended = end_step };

	return collection_begin(watches_heap ? &with_heap : &plain);
}
