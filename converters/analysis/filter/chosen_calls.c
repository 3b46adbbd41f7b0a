#include "converters/analysis/filter/chosen_calls.h"

#include <inttypes.h>

#include "common/events/events.h"
#include "common/format/glob.h"

/* A thread from one beginning to its end. Every reading knows that part by its first entry. */
struct part_key {
	uint64_t begin_ns;
	uint64_t image;
	uint32_t trace, pid, tid, host_hash;
};

struct part {
	struct part_key key;
	struct chosen_cursor calls;
	uint64_t *open; /* the numbers of the open calls, by depth */
	uint32_t room;
	bool was_read_again;
};

struct chosen_calls {
	struct consumer consumer;
	const GPtrArray *globs;
	const GArray *flows;
	GHashTable *parts;
	bool *has_matched; /* for each glob, and then for each flow */
	char *some_caption;
	char *some_flow;
	bool any_cut; /* a chosen call may go on in a piece that has no caption or flow */
};

static struct part_key key_of(const struct thread *thread, const struct call *first)
{
	const struct process *process = thread->process;

	return (struct part_key){ first->begin_ns, process->image, process->trace->index,
				  process->pid,    thread->tid,    g_str_hash(process->host) };
}

static guint hash_part(const void *key)
{
	return g_int64_hash(key) ^ ((const struct part_key *)key)->tid;
}

static gboolean is_same_part(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct part_key)) == 0;
}

static void free_part(void *data)
{
	struct part *part = data;

	serial_set_clear(&part->calls.by_caption);
	serial_set_clear(&part->calls.by_flow);
	g_free(part->open);
	g_free(part);
}

static guint glob_count(const struct chosen_calls *chosen)
{
	return chosen->globs ? chosen->globs->len : 0;
}

static guint flow_count(const struct chosen_calls *chosen)
{
	return chosen->flows ? chosen->flows->len : 0;
}

bool flow_id_parse(const char *text, uint64_t *id)
{
	bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;

	if (*text == '-')
		return g_ascii_string_to_signed(text, 10, INT64_MIN, 0, (gint64 *)id, NULL);
	return g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, UINT64_MAX,
					  id, NULL);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct part *part = thread->data ?: (thread->data = g_new0(struct part, 1));

	(void)self;
	if (!part->calls.entries)
		part->key = key_of(thread, call);
	if (call->depth == part->room)
		part->open = g_renew(uint64_t, part->open, part->room = 2 * part->room + 16);
	part->open[call->depth] = part->calls.entries++;
}

static void choose(struct serial_set *set, uint64_t number)
{
	if (!serial_set_add(set, number))
		g_error("out of memory");
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct chosen_calls *chosen = (struct chosen_calls *)self;
	struct part *part = thread->data;
	char buffer[CAPTION_TEXT_BYTES];
	const char *caption = chosen->globs ? call_caption(call, buffer) : NULL;

	if (caption && !chosen->some_caption)
		chosen->some_caption = g_strdup(caption);
	for (guint i = 0; caption && i < glob_count(chosen); i++) {
		if (!glob_matches(chosen->globs->pdata[i], caption))
			continue;
		chosen->has_matched[i] = true;
		choose(&part->calls.by_caption, part->open[call->depth]);
	}
	if (call->flags & CALL_SUSPENDED)
		chosen->any_cut |=
			serial_set_has(&part->calls.by_caption, part->open[call->depth]) ||
			serial_set_has(&part->calls.by_flow, part->open[call->depth]);
}

static void take_extension(struct consumer *self, struct thread *thread,
			   const struct extension *extension)
{
	struct chosen_calls *chosen = (struct chosen_calls *)self;
	struct part *part = thread->data;
	struct event event;
	uint64_t id;

	if (extension->kind != EXTENSION_FLOW || !extension->depth ||
	    !event_read(extension->kind, extension->bytes, extension->size, &event) ||
	    !flow_id_parse(event.value, &id))
		return;
	if (!chosen->some_flow)
		chosen->some_flow = g_strdup(event.value);
	for (guint i = 0; i < flow_count(chosen); i++) {
		if (g_array_index(chosen->flows, uint64_t, i) != id)
			continue;
		chosen->has_matched[glob_count(chosen) + i] = true;
		choose(&part->calls.by_flow, part->open[extension->depth - 1]);
	}
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	struct part *part = g_steal_pointer(&thread->data);

	if (part && (part->calls.by_caption.pages || part->calls.by_flow.pages))
		g_hash_table_add(((struct chosen_calls *)self)->parts, part);
	else if (part)
		free_part(part);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	const struct chosen_calls *chosen = (const struct chosen_calls *)self;

	return &chosen_calls_new(chosen->globs, chosen->flows, self)->consumer;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct chosen_calls *into = (struct chosen_calls *)self;
	struct chosen_calls *from = (struct chosen_calls *)clone;
	GHashTableIter each;

	(void)shard;
	g_hash_table_iter_init(&each, from->parts);
	for (void *part; g_hash_table_iter_next(&each, &part, NULL);) {
		g_hash_table_iter_steal(&each);
		g_hash_table_add(into->parts, part);
	}
	for (guint i = 0; i < glob_count(into) + flow_count(into); i++)
		into->has_matched[i] |= from->has_matched[i];
	into->any_cut |= from->any_cut;
	into->some_caption = into->some_caption ?: g_steal_pointer(&from->some_caption);
	into->some_flow = into->some_flow ?: g_steal_pointer(&from->some_flow);
	chosen_calls_free(from);
}

struct chosen_calls *chosen_calls_new(const GPtrArray *caption_globs, const GArray *flows,
				      const struct consumer *reader)
{
	struct chosen_calls *chosen = g_new(struct chosen_calls, 1);

	*chosen = (struct chosen_calls){
		.consumer = { .enter = enter,
			      .leave = leave,
			      .extension = take_extension,
			      .end_thread = end_thread,
			      .clone = reader->clone ? clone_consumer : NULL,
			      .merge = merge,
			      .needs_streams = true,
			      .takes_kept = reader->takes_kept },
		.globs = caption_globs,
		.flows = flows,
		.parts = g_hash_table_new_full(hash_part, is_same_part, free_part, NULL),
	};
	chosen->has_matched = g_new0(bool, glob_count(chosen) + flow_count(chosen) + 1);
	return chosen;
}

void chosen_calls_free(struct chosen_calls *chosen)
{
	g_hash_table_unref(chosen->parts);
	g_free(chosen->has_matched);
	g_free(chosen->some_caption);
	g_free(chosen->some_flow);
	g_free(chosen);
}

struct consumer *chosen_calls_consumer(struct chosen_calls *chosen)
{
	return &chosen->consumer;
}

int chosen_calls_require(const struct chosen_calls *chosen, struct error *error)
{
	if (chosen->globs && !chosen->some_caption)
		return error_set(error, 0,
				 "no call has a caption; @ProfileCaption gives a function one, and "
				 "so does 'ctrace record --args'");
	if (chosen->flows && !chosen->some_flow)
		return error_set(error, 0, "the trace has no flows; CTRACE_FLOW(id) marks them");
	for (guint i = 0; i < glob_count(chosen); i++)
		if (!chosen->has_matched[i])
			return error_set(error, 0,
					 "no caption in the trace matches '%s' as a whole; one is "
					 "'%s'",
					 (const char *)chosen->globs->pdata[i],
					 chosen->some_caption);
	for (guint i = 0; i < flow_count(chosen); i++)
		if (!chosen->has_matched[glob_count(chosen) + i])
			return error_set(error, 0, "the trace has no flow %" PRId64 "; one is %s",
					 g_array_index(chosen->flows, int64_t, i),
					 chosen->some_flow);
	return 0;
}

/* Whether some part of a thread that the filter kept has begun elsewhere the second time. */
static bool has_moved(const struct chosen_calls *chosen, const struct run *run)
{
	g_autoptr(GHashTable) missing = g_hash_table_new(NULL, NULL);
	GHashTableIter each;
	bool any = false;

	g_hash_table_iter_init(&each, chosen->parts);
	for (void *part; g_hash_table_iter_next(&each, &part, NULL);)
		if (!((struct part *)part)->was_read_again)
			g_hash_table_add(missing, GUINT_TO_POINTER(((struct part *)part)->key.tid));
	for (uint32_t i = 0; i < run->thread_count; i++)
		any |= run->threads[i]->activity.lasted_ns &&
		       g_hash_table_contains(missing, GUINT_TO_POINTER(run->threads[i]->tid));
	return any;
}

int chosen_calls_finish(const struct chosen_calls *chosen, struct run *run, struct error *error)
{
	bool any_estimate = false;

	if (has_moved(chosen, run))
		return error_set(error, 0,
				 "--caption and --flow read a trace twice, and this one dropped "
				 "calls meanwhile; read a copy from 'ctrace snapshot'");
	for (uint32_t i = 0; i < run->function_count; i++)
		any_estimate |= run->functions[i]->calls_estimated;
	if (any_estimate)
		run_warn(run,
			 "counted calls have no caption or flow, so a count with ~ may have "
			 "calls that others made ('ctrace record --every-call' tells them apart)");
	if (chosen->any_cut)
		run_lose(run, "a fiber switch or a pause has cut some of the chosen calls; their "
			      "later pieces have no caption or flow, and are missing");
	return 0;
}

unsigned chosen_calls_next(const struct chosen_calls *chosen, struct chosen_cursor *cursor,
			   const struct thread *thread, const struct call *call)
{
	if (!cursor->entries) {
		struct part_key key = key_of(thread, call);
		struct part *part = g_hash_table_lookup(chosen->parts, &key);

		if (part) {
			part->was_read_again = true;
			*cursor = (struct chosen_cursor){ part->calls.by_caption,
							  part->calls.by_flow, 0 };
		}
	}

	uint64_t number = cursor->entries++;

	return (serial_set_has(&cursor->by_caption, number) ? IN_CAPTION : 0) |
	       (serial_set_has(&cursor->by_flow, number) ? IN_FLOW : 0);
}
