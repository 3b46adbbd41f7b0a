#include "converters/analysis/locks/lock_wait.h"

#include <inttypes.h>

#include "converters/names/shorten.h"

struct lock_id lock_id_of(const struct thread *thread, uint64_t address)
{
	const struct process *process = thread->process;

	return (struct lock_id){ address, process->image, process->trace->index, process->pid };
}

guint lock_id_hash(const void *id)
{
	return g_int64_hash(&((const struct lock_id *)id)->address) ^
	       ((const struct lock_id *)id)->pid;
}

gboolean lock_id_equal(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct lock_id)) == 0;
}

struct lock_span lock_span_of(const struct thread *thread, const struct call *call,
			      const struct lock_step *step)
{
	const struct trace_lock *fields = &step->event.fields;

	return (struct lock_span){ .lock = lock_id_of(thread, fields->address),
				   .name = step->event.name,
				   .scope = fields->scope,
				   .kind = fields->kind,
				   .owner = fields->owner,
				   .begin_ns = call->begin_ns,
				   .end_ns = call->end_ns,
				   .wait_ns = call->total_ns,
				   .is_unfinished =
					   call->flags & (CALL_UNFINISHED | CALL_SUSPENDED) };
}

struct lock_party lock_party_of(const struct thread *thread, const struct call *call,
				const struct lock_step *step)
{
	struct lock_party party = { thread->tid, step->event.fields.line, step->event.file,
				    .thread = g_intern_string(thread->name) };
	char caption[CAPTION_TEXT_BYTES];

	call = lock_step_caller(step, call);
	for (uint32_t up = 0; call && up <= MIN(call->depth, PARTY_FRAMES - 1); up++) {
		const struct function *function = (call - up)->function;
		g_autofree char *brief = name_ending(function, 2);

		party.functions[up] = g_intern_string(function->name);
		party.brief_names[up] = g_intern_string(*function->alias ? function->alias : brief);
		if (!party.caption && call_caption_so_far(call - up, caption)) {
			party.caption = g_strdup(caption);
			party.captioned = up;
		}
	}
	party.has_more_callers = call && call->depth >= PARTY_FRAMES;
	return party;
}

struct lock_wait *lock_wait_new(const struct lock_span *span, struct lock_party waiter)
{
	return g_memdup2(&(struct lock_wait){ *span, .waiter = waiter }, sizeof(struct lock_wait));
}

void lock_wait_free(void *wait)
{
	for (struct lock_wait *each = wait, *cause; each; each = cause) {
		cause = each->cause;
		g_free(each->waiter.caption);
		g_free(each->holder.caption);
		g_free(each);
	}
}

const char *lock_span_label(const struct lock_span *span)
{
	if (*span->name)
		return span->name;

	g_autofree char *label = g_strdup_printf("%s at 0x%" PRIx64, lock_kind_names[span->kind],
						 span->lock.address);

	return g_intern_string(label);
}
