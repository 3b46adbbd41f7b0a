/*
 * Prints the call tree, with a line for each call in the order of entry. A line starts with the
 * duration, so it waits in its thread's queue until the call ends. When the queues are full, the
 * oldest lines are printed anyway, and a call among them that is still open gets a second line when
 * it ends.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/events/events.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/calls/call_writer.h"
#include "converters/writers/calls/replay_lines.h"

/* For all threads together. */
enum {
	MAX_WAITING_BYTES = 32 << 20
};

/* A thread's lines are numbered from 0. Those from `first` to `end` wait, in a ring. */
struct queue {
	const struct thread *thread;
	struct replay_line *ring;
	size_t capacity; /* a power of two */
	uint64_t first;
	uint64_t end;
	char *last_stack; /* the calls that were left unfinished, or NULL */
	struct queue *next;
};

struct replay {
	struct call_writer writer;
	struct replay_printer printer;
	struct queue *queues;
	size_t waiting_bytes;
	int failure;
	char caption[CAPTION_TEXT_BYTES];
};

static void fail(struct replay *replay, int cause)
{
	if (!replay->failure)
		replay->failure = cause;
	replay->writer.consumer.stop = true;
}

static struct replay_line *line_at(const struct queue *queue, uint64_t number)
{
	return &queue->ring[number & (queue->capacity - 1)];
}

static size_t bytes_of(const struct replay_line *line)
{
	return sizeof(*line) + (line->text ? strlen(line->text) : 0) +
	       (line->values ? sizeof(*line->values) : 0);
}

static void print_oldest(struct replay *replay, struct queue *queue, uint64_t count)
{
	while (count--) {
		struct replay_line *line = line_at(queue, queue->first++);

		if (!replay->failure)
			replay_print_line(&replay->printer, queue->thread, line);
		if (ferror_unlocked(replay->printer.ansi.out))
			fail(replay, errno ? errno : EIO);
		replay->waiting_bytes -= bytes_of(line);
		free(line->text);
		free(line->values);
	}
}

static bool grow(struct queue *queue)
{
	struct queue old = *queue;
	size_t capacity = old.capacity ? 2 * old.capacity : 64;
	struct replay_line *ring = reallocarray(NULL, capacity, sizeof(*ring));

	if (!ring)
		return false;
	queue->ring = ring;
	queue->capacity = capacity;
	for (uint64_t number = old.first; number < old.end; number++)
		*line_at(queue, number) = *line_at(&old, number);
	free(old.ring);
	return true;
}

/* Takes ownership of the line's text. */
static void push(struct replay *replay, struct queue *queue, const struct replay_line *line)
{
	if (replay->waiting_bytes >= MAX_WAITING_BYTES)
		for (struct queue *each = replay->queues; each; each = each->next)
			print_oldest(replay, each, (each->end - each->first + 3) / 4);
	if (queue->end - queue->first == queue->capacity && !grow(queue)) {
		free(line->text);
		fail(replay, ENOMEM);
		return;
	}
	*line_at(queue, queue->end++) = *line;
	replay->waiting_bytes += bytes_of(line);
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct replay *replay = (struct replay *)consumer;
	struct queue *queue = thread->data = malloc(sizeof(*queue));

	if (!queue) {
		fail(replay, ENOMEM);
		return;
	}
	*queue = (struct queue){ .thread = thread, .next = replay->queues };
	replay->queues = queue;
}

static struct replay_line line_of(const struct call *call, enum replay_line_kind kind)
{
	return (struct replay_line){
		.site = call->site, .depth = call->depth, .flags = call->flags, .kind = kind
	};
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct replay *replay = (struct replay *)consumer;
	struct queue *queue = thread->data;
	struct replay_line line = line_of(call, LINE_OPEN_CALL);

	if (replay->failure)
		return;
	if (call_caption(call, replay->caption) && !(line.text = strdup(replay->caption)))
		fail(replay, ENOMEM);
	call->data.number = queue->end;
	push(replay, queue, &line);
}

static void set_caption(struct replay *replay, struct replay_line *line, const struct call *call)
{
	if (!call_caption(call, replay->caption))
		return;
	replay->waiting_bytes -= bytes_of(line);
	free(line->text);
	if (!(line->text = strdup(replay->caption)))
		fail(replay, ENOMEM);
	replay->waiting_bytes += bytes_of(line);
}

static void recaption(struct consumer *consumer, struct thread *thread, struct call *call,
		      const struct extension *cause)
{
	struct replay *replay = (struct replay *)consumer;
	struct queue *queue = thread->data;

	(void)cause;
	if (!replay->failure && call->data.number >= queue->first)
		set_caption(replay, line_at(queue, call->data.number), call);
}

static void complete_line(struct replay *replay, struct replay_line *line, const struct call *call)
{
	line->flags = call->flags;
	line->total_ns = call->total_ns;
	if (!(call->flags & CALL_MEASURED))
		return;

	struct call_values values = call_values_of(call);

	line->values = call_values_copy(&values);
	if (line->values)
		replay->waiting_bytes += sizeof(values);
	else
		fail(replay, ENOMEM);
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct replay *replay = (struct replay *)consumer;
	struct queue *queue = thread->data;

	if (replay->failure)
		return;
	if ((call->flags & CALL_UNFINISHED) && !queue->last_stack)
		queue->last_stack = replay_describe_last_stack(call);

	if (call_is_brief_piece(call) && call->data.number + 1 == queue->end &&
	    queue->first < queue->end) {
		replay->waiting_bytes -= bytes_of(line_at(queue, --queue->end));
		free(line_at(queue, queue->end)->text);
		return;
	}
	if (call->data.number < queue->first) {
		struct replay_line line = line_of(call, LINE_RETURN);

		call->data.number = queue->end;
		push(replay, queue, &line);
		/* Its first line was printed before it had a result. */
		if (!replay->failure && call->flags & CALL_CAPTIONED &&
		    call->caption->form == CAPTION_OF_EXTENSION)
			set_caption(replay, line_at(queue, call->data.number), call);
	} else {
		line_at(queue, call->data.number)->kind = LINE_CALL;
	}
	if (!replay->failure)
		complete_line(replay, line_at(queue, call->data.number), call);
}

static void take_instant(struct consumer *consumer, struct thread *thread,
			 const struct instant *instant)
{
	struct replay *replay = (struct replay *)consumer;
	struct replay_line line = { .depth = instant->depth, .kind = LINE_INSTANT };

	if (replay->failure)
		return;
	line.text = replay_describe_instant(instant);
	if (line.text)
		push(replay, thread->data, &line);
	else
		fail(replay, ENOMEM);
}

static void take_extension(struct consumer *consumer, struct thread *thread,
			   const struct extension *given)
{
	char *text = ((struct replay *)consumer)->caption;

	if (extension_describe(given->kind, given->bytes, given->size, text))
		take_instant(consumer, thread, &(struct instant){ text, .depth = given->depth });
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	struct replay *replay = (struct replay *)consumer;
	struct queue *queue = thread->data;
	struct queue **link = &replay->queues;

	if (!queue)
		return;
	print_oldest(replay, queue, queue->end - queue->first);
	if (queue->last_stack && !replay->failure)
		replay_print_last_stack(&replay->printer, thread, queue->last_stack);
	while (*link != queue)
		link = &(*link)->next;
	*link = queue->next;
	free(queue->last_stack);
	free(queue->ring);
	free(queue);
	thread->data = NULL;
}

static int finish(struct call_writer *writer, struct run *run)
{
	struct replay *replay = (struct replay *)writer;

	call_status_warn_of_counted(run);
	if (!replay->failure)
		replay_print_warnings(&replay->printer, run);
	return replay->failure;
}

static void free_replay(struct call_writer *writer)
{
	free(writer);
}

struct call_writer *replay_new(FILE *out, bool colour)
{
	struct replay *replay = calloc(1, sizeof(*replay));

	if (!replay)
		return NULL;
	replay->writer = (struct call_writer){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .recaption = recaption,
			      .instant = take_instant,
			      .pause = take_instant,
			      .extension = take_extension,
			      .end_thread = end_thread },
		.finish = finish,
		.free = free_replay,
	};
	replay->printer = (struct replay_printer){ .ansi = { out, colour } };
	return &replay->writer;
}
