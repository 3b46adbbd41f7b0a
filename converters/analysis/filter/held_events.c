#include "converters/analysis/filter/held_events.h"

static struct extension *event_at(const struct held_events *held, guint index)
{
	return &g_array_index(held->each, struct extension, index);
}

static void free_bytes(void *event)
{
	g_free((void *)((struct extension *)event)->bytes);
}

void held_events_init(struct held_events *held)
{
	held->each = g_array_new(FALSE, FALSE, sizeof(struct extension));
	g_array_set_clear_func(held->each, free_bytes);
}

void held_events_add(struct held_events *held, const struct extension *event)
{
	struct extension copy = *event;

	copy.bytes = g_memdup2(event->bytes, event->size);
	g_array_append_val(held->each, copy);
}

void held_events_pass(const struct held_events *held, uint32_t depth, struct consumer *consumer,
		      struct thread *thread)
{
	for (guint i = 0; i < held->each->len; i++)
		if (event_at(held, i)->depth == depth)
			consumer->extension(consumer, thread, event_at(held, i));
}

void held_events_drop_deeper(struct held_events *held, uint32_t depth)
{
	while (held->each->len && event_at(held, held->each->len - 1)->depth > depth)
		g_array_set_size(held->each, held->each->len - 1);
}

void held_events_clear(struct held_events *held)
{
	g_array_unref(held->each);
}
