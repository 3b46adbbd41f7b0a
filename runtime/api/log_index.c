#include "runtime/api/log_index.h"

#include <sys/param.h>

#include "common/base/array.h"
#include "common/base/search_tree.h"

/* The first entry of one function in one frame. */
struct beginning {
	const void *function;
	uint32_t frame;
	const struct event_entry *entry;
};

static int compare_threads(const void *left, const void *right)
{
	return (int)((const struct indexed_thread *)left)->tid -
	       (int)((const struct indexed_thread *)right)->tid;
}

static int compare_beginnings(const void *left, const void *right)
{
	const struct beginning *a = left, *b = right;

	if (a->frame != b->frame)
		return a->frame < b->frame ? -1 : 1;
	return (a->function > b->function) - (a->function < b->function);
}

static struct beginning beginning_of(const struct event_log *log, const struct event_entry *entry)
{
	const struct event_site *site = (struct event_site *)event_at(log, entry->head.number);

	return (struct beginning){ site->identity.function, entry->frame, entry };
}

static struct indexed_thread *thread_of(struct log_index *index, uint32_t tid)
{
	struct indexed_thread key = { .tid = tid, .name = "" };
	struct indexed_thread **known = tfind(&key, &index->by_tid, compare_threads);
	struct indexed_thread *thread;

	if (known)
		return *known;
	if (!array_make_room(&index->threads, index->thread_count, sizeof(void *)) ||
	    !(thread = add_copy(&key, sizeof key, &index->by_tid, compare_threads)))
		return NULL;
	return index->threads[index->thread_count++] = thread;
}

static bool add_event(struct log_index *index, const struct event *event, uint32_t place)
{
	struct indexed_thread *thread = thread_of(index, event_tid(event));

	if (!thread || !array_make_room(&thread->places, thread->count, sizeof place))
		return false;
	thread->places[thread->count++] = place;
	if (event_type(event) == EVENT_NAME)
		thread->name = ((const struct event_texts *)event)->texts;
	index->has_fibers |= event_type(event) == EVENT_SUSPEND;
	index->last_ticks = MAX(index->last_ticks, event->ticks);
	return true;
}

static bool note_beginnings(struct log_index *index, const struct event_log *log, uint32_t end)
{
	for (uint32_t place = EVENT_FIRST_PLACE; place < end;
	     place += event_units(event_at(log, place))) {
		if (event_type(event_at(log, place)) != EVENT_ENTRY)
			continue;

		struct beginning key =
			beginning_of(log, (struct event_entry *)event_at(log, place));

		if (!tfind(&key, &index->beginnings, compare_beginnings) &&
		    !add_copy(&key, sizeof key, &index->beginnings, compare_beginnings))
			return false;
	}
	return true;
}

bool log_index_make(struct log_index *index, const struct event_log *log)
{
	uint32_t place = EVENT_FIRST_PLACE;

	*index = (struct log_index){ 0 };
	for (; place < log->end && event_type(event_at(log, place));
	     place += event_units(event_at(log, place)))
		if (!add_event(index, event_at(log, place), place))
			return false;
	return !index->has_fibers || note_beginnings(index, log, place);
}

bool log_index_saw_begin(const struct log_index *index, const struct event_log *log,
			 const struct event_entry *resumed)
{
	struct beginning key = beginning_of(log, resumed);
	struct beginning **first = tfind(&key, &index->beginnings, compare_beginnings);

	return first && (*first)->entry < resumed;
}

void log_index_free(struct log_index *index)
{
	for (uint32_t i = 0; i < index->thread_count; i++)
		free(index->threads[i]->places);
	free(index->threads);
	tdestroy(index->by_tid, free);
	tdestroy(index->beginnings, free);
}
