#include "converters/readers/lttng/instants.h"

#include "converters/streams/tracker.h"

/*
 * With more waiting, a thread's oldest instant is handed on although its calls have not caught up.
 */
enum {
	MAX_WAITING_INSTANTS = 1 << 16
};

struct waiting_instant {
	int64_t unix_ns;
	uint32_t field_count;
	char texts[]; /* the name, then each field's name and value */
};

/* One thread's waiting instants. The host and the context `vtid` identify the thread. */
struct instant_lane {
	const char *host;
	uint32_t tid; /* 0 if the event does not say */
	uint32_t pid;
	GQueue waiting;
	struct thread *thread; /* while its calls are being read */
	uint32_t depth;
	bool is_suspended;   /* its last call has not returned, but goes on unrecorded */
	struct tracker *own; /* for events that have no calls to go with */
};

struct instants {
	struct consumer consumer;
	struct consumer *next;
	struct run *run;
	struct trace *trace;
	GHashTable *lanes;
	GPtrArray *lanes_by_thread;
};

static guint hash_lane(const void *key)
{
	return ((const struct instant_lane *)key)->tid;
}

static gboolean same_lane(const void *left, const void *right)
{
	const struct instant_lane *a = left, *b = right;

	return a->tid == b->tid && (a->tid || a->pid == b->pid) && strcmp(a->host, b->host) == 0;
}

static struct instant_lane *lane_of(struct instants *instants, struct instant_lane key)
{
	struct instant_lane *lane = g_hash_table_lookup(instants->lanes, &key);

	if (!lane) {
		key.host = g_intern_string(key.host);
		lane = g_memdup2(&key, sizeof key);
		g_hash_table_add(instants->lanes, lane);
	}
	return lane;
}

/*
 * Makes a placeholder thread for events that have no calls. If they have no thread id, the
 * placeholder joins their process where that is known.
 */
static struct tracker *own_tracker(struct instants *instants, struct instant_lane *lane,
				   uint64_t now_ns)
{
	struct run *run = instants->run;
	struct process like = { .pid = lane->pid,
				.image = UINT64_MAX,
				.trace = instants->trace,
				.host = lane->host,
				.program = "other events",
				.begin_ns = now_ns };
	struct process *process = NULL;

	if (lane->own)
		return lane->own;
	for (uint32_t i = 0; !lane->tid && lane->pid && i < run->process_count; i++)
		if (run->processes[i]->trace == like.trace && run->processes[i]->pid == like.pid &&
		    strcmp(run->processes[i]->host, like.host) == 0)
			process = run->processes[i];
	if (!process)
		process = run_process(run, &like);
	struct thread *thread =
		process ? run_thread(run, &(struct thread){ .tid = lane->tid,
							    .process = process,
							    .name = "other events" })
			: NULL;

	return lane->own = thread ? tracker_new(run, thread, instants->next, now_ns) : NULL;
}

static const char *next_text(const char *text)
{
	return text + strlen(text) + 1;
}

static void hand_on_oldest(struct instants *instants, struct instant_lane *lane)
{
	g_autofree struct waiting_instant *waiting = g_queue_pop_head(&lane->waiting);
	struct instant_field *fields = g_new(struct instant_field, waiting->field_count);
	struct instant instant = { .name = waiting->texts,
				   .time_ns = trace_time(instants->trace, waiting->unix_ns),
				   .depth = lane->depth,
				   .field_count = waiting->field_count,
				   .fields = fields };
	const char *text = waiting->texts;

	for (uint32_t i = 0; i < waiting->field_count; i++) {
		fields[i].name = text = next_text(text);
		fields[i].value = text = next_text(text);
	}
	instants->trace->wall_ns = MAX(instants->trace->wall_ns, instant.time_ns);
	if (lane->thread)
		instants->next->instant(instants->next, lane->thread, &instant);
	else if (own_tracker(instants, lane, instant.time_ns))
		tracker_instant(lane->own, &instant);
	g_free(fields);
}

static struct instant_lane *catch_up(struct instants *instants, const struct thread *thread,
				     uint64_t now_ns)
{
	struct instant_lane *lane = instants->lanes_by_thread->pdata[thread->index];

	for (const struct waiting_instant *oldest;
	     (oldest = g_queue_peek_head(&lane->waiting)) &&
	     trace_time(instants->trace, oldest->unix_ns) < now_ns;)
		hand_on_oldest(instants, lane);
	return lane;
}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	struct instants *instants = (struct instants *)self;
	struct instant_lane *lane =
		lane_of(instants, (struct instant_lane){ .host = thread->process->host,
							 .tid = thread->tid,
							 .pid = thread->process->pid });

	if (instants->lanes_by_thread->len <= thread->index)
		g_ptr_array_set_size(instants->lanes_by_thread, (int)thread->index + 1);
	instants->lanes_by_thread->pdata[thread->index] = lane;
	lane->thread = thread;
	lane->depth = 0;
	lane->is_suspended = false;
	if (instants->next->begin_thread)
		instants->next->begin_thread(instants->next, thread);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct instants *instants = (struct instants *)self;

	catch_up(instants, thread, call->begin_ns)->depth = call->depth + 1;
	if (instants->next->enter)
		instants->next->enter(instants->next, thread, call);
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct instants *instants = (struct instants *)self;
	struct instant_lane *lane = catch_up(instants, thread, call->end_ns);

	lane->depth = call->depth;
	if (!(call->flags & CALL_ESTIMATED))
		lane->is_suspended = call->flags & CALL_SUSPENDED;
	if (instants->next->leave)
		instants->next->leave(instants->next, thread, call);
}

static void recaption(struct consumer *self, struct thread *thread, struct call *call,
		      const struct extension *cause)
{
	struct consumer *next = ((struct instants *)self)->next;

	next->recaption(next, thread, call, cause);
}

static void charge(struct consumer *self, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	struct consumer *next = ((struct instants *)self)->next;

	next->charge(next, thread, measure, amount, time_ns);
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	struct instants *instants = (struct instants *)self;
	struct instant_lane *lane = instants->lanes_by_thread->pdata[thread->index];
	bool id_goes_on = thread->process->fate == PROCESS_REPLACED || lane->is_suspended;

	catch_up(instants, thread, id_goes_on ? thread->end_ns : UINT64_MAX);
	if (lane->thread == thread)
		lane->thread = NULL;
	if (instants->next->end_thread)
		instants->next->end_thread(instants->next, thread);
}

static void pass_pause(struct consumer *self, struct thread *thread, const struct instant *pause)
{
	struct instants *instants = (struct instants *)self;

	catch_up(instants, thread, pause->time_ns);
	if (instants->next->pause)
		instants->next->pause(instants->next, thread, pause);
}

static void pass_extension(struct consumer *self, struct thread *thread,
			   const struct extension *extension)
{
	struct instants *instants = (struct instants *)self;

	catch_up(instants, thread, extension->time_ns);
	if (instants->next->extension)
		instants->next->extension(instants->next, thread, extension);
}

static void pass_sample(struct consumer *self, struct thread *thread,
			const struct thread_sample *sample)
{
	struct instants *instants = (struct instants *)self;

	catch_up(instants, thread, sample->time_ns);
	instants->next->sample(instants->next, thread, sample);
}

static void pass_state(struct consumer *self, struct thread *thread, const struct state_span *span)
{
	struct consumer *next = ((struct instants *)self)->next;

	next->state(next, thread, span);
}

struct instants *instants_new(struct run *run, struct trace *trace, struct consumer *next)
{
	struct instants *instants = g_new(struct instants, 1);

	*instants =
		(struct instants){ .consumer = { .begin_thread = begin_thread,
						 .pause = pass_pause,
						 .extension = pass_extension,
						 .enter = enter,
						 .leave = leave,
						 .recaption = next->recaption ? recaption : NULL,
						 .charge = next->charge ? charge : NULL,
						 .sample = next->sample ? pass_sample : NULL,
						 .state = next->state ? pass_state : NULL,
						 .end_thread = end_thread,
						 .cuts_ns = { next->cuts_ns[0], next->cuts_ns[1] },
						 .takes_sums = next->takes_sums },
				   .next = next,
				   .run = run,
				   .trace = trace,
				   .lanes = g_hash_table_new_full(hash_lane, same_lane, g_free,
								  NULL),
				   .lanes_by_thread = g_ptr_array_new() };
	return instants;
}

struct consumer *instants_consumer(struct instants *instants)
{
	return instants->next->instant ? &instants->consumer : instants->next;
}

static struct waiting_instant *describe(const bt_event *event, int64_t unix_ns)
{
	const bt_field *payload = bt_event_borrow_payload_field_const(event);
	const bt_field_class *class = payload ? bt_field_borrow_class_const(payload) : NULL;
	const char *name = bt_event_class_get_name(bt_event_borrow_class_const(event));
	g_autoptr(GString) texts = g_string_append_c(g_string_new(name), 0);
	uint32_t count = 0;

	for (uint64_t i = 0; class && i < bt_field_class_structure_get_member_count(class); i++) {
		name = bt_field_class_structure_member_get_name(
			bt_field_class_structure_borrow_member_by_index_const(class, i));
		/* LTTng's name for the length of the sequence that follows. */
		if (*name == '_' && g_str_has_suffix(name, "_length"))
			continue;
		g_string_append_len(texts, name, (gssize)strlen(name) + 1);
		field_format(bt_field_structure_borrow_member_field_by_index_const(payload, i),
			     texts);
		g_string_append_c(texts, 0);
		count++;
	}
	struct waiting_instant *waiting = g_malloc(sizeof *waiting + texts->len);

	waiting->unix_ns = unix_ns;
	waiting->field_count = count;
	memcpy(waiting->texts, texts->str, texts->len);
	return waiting;
}

void instants_add(struct instants *instants, const bt_event *event, int64_t unix_ns)
{
	if (!instants->next->instant)
		return;
	const bt_trace *trace = bt_stream_borrow_trace_const(bt_event_borrow_stream_const(event));
	const bt_field *context = bt_event_borrow_common_context_field_const(event);
	struct instant_lane key = { .host = environment_text(trace, "hostname"),
				    .tid = field_number(context, "vtid"),
				    .pid = field_number(context, "vpid") };

	if (!key.pid)
		key.pid = environment_number(trace, "vpid");
	struct instant_lane *lane = lane_of(instants, key);

	g_queue_push_tail(&lane->waiting, describe(event, unix_ns));
	if (lane->waiting.length > MAX_WAITING_INSTANTS)
		hand_on_oldest(instants, lane);
}

void instants_finish(struct instants *instants)
{
	GHashTableIter lanes;

	g_hash_table_iter_init(&lanes, instants->lanes);
	for (struct instant_lane *lane; g_hash_table_iter_next(&lanes, (void **)&lane, NULL);) {
		while (lane->waiting.length)
			hand_on_oldest(instants, lane);
		if (lane->own)
			tracker_finish(lane->own, 0);
	}
	g_hash_table_unref(instants->lanes);
	g_ptr_array_unref(instants->lanes_by_thread);
	g_free(instants);
}
